// Cuts a condition out of the line that it stands in. A decision knows its line, but not its column.
const KEYWORD = /\b(?:if|case[xz]?|while|for|repeat)\s*\(/g;
const LABEL = /^((?:[^:;?([]|::|\[[^\]]*\]|\([^)]*\))+?)\s*:(?!:)/;

/** Each keyword with its parentheses, and a case item's labels. Undefined if the text ends inside one. */
function conditionsIn(text: string): string[] | undefined {
  const found: string[] = [];
  for (const { 0: opening, index } of text.matchAll(KEYWORD)) {
    let end = index + opening.length;
    for (let depth = 1; depth > 0; end++) {
      if (end >= text.length) return undefined;
      depth += Number(text[end] === "(") - Number(text[end] === ")");
    }
    found.push(text.slice(index, end));
  }
  const label = LABEL.exec(text)?.[1];
  return label && !/\b(?:if|case[xz]?|begin|end)\b/.test(label) ? [label, ...found] : found;
}

/** The condition that reads these names. If several of the line's may be meant, it gives the names instead. */
export function conditionText(line: string, names: string[]): string {
  const all = line.endsWith("…") ? undefined : conditionsIn(line);
  const [only, second] = (all ?? []).filter((condition) => {
    const words = new Set(condition.match(/[\w$]+/g));
    return condition.includes("`") || names.every((name) => words.has(name));
  });
  if (only && !second) return only;
  if (all && all.length > 1) return `the condition on ${[...new Set(names)].join(", ")}`;
  return all?.[0] ?? line.replace(/\s*:?\s*\bbegin(?:\s*:\s*\w+)?$/, "");
}
