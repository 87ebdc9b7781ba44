// Edits that keep a design's behaviour, so that a diff does not give its one fault away.
import { randomFor } from "../../faults/random.ts";
import { expressionsOf, isName, isNumber, isOnOneLine, spanOf } from "./expressions.ts";

const MIRRORED = new Map([
  ...["&", "|", "^", "+", "&&", "||", "==", "!="].map((operator) => [operator, operator]),
  ["<", ">"],
  [">", "<"],
]);
const COMMENTS = ["checked", "see the specification", "timing matters here", "keep in step with the docs"];

/** The two sides of `a OP b`, where neither has an operator outside brackets. */
function sidesOf(tokens) {
  const outer = [];
  for (let at = 0; at < tokens.length; at = (tokens[at].closer ?? tokens[at].at) - tokens[0].at + 1)
    if (!isName(tokens[at]) && !isNumber(tokens[at]) && !tokens[at].closer) outer.push(at);
  const [at] = outer;
  if (outer.length !== 1 || at === 0 || !MIRRORED.has(tokens[at].text)) return undefined;
  return [tokens.slice(0, at), tokens[at].text, tokens.slice(at + 1)];
}

/** Other ways to write an expression, with the same value at the same width, also for `x` and `z`. */
function rewritesOf(source, { role, tokens }) {
  const textOf = (some) => spanOf(source, some).text;
  const text = textOf(tokens);
  if (role === "port" || text.startsWith("'")) return [];
  const rewrites = [`(${text})`];
  if (role === "condition") rewrites.push(`!(!(${text}))`, `(${text}) && 1'b1`, `1'b0 || (${text})`);

  const [left, operator, right] = sidesOf(tokens) ?? [];
  if (left) rewrites.push([textOf(right), MIRRORED.get(operator), textOf(left)].join(" "));
  if (operator === "&&" || operator === "||")
    rewrites.push(`!(!${textOf(left)} ${operator === "&&" ? "||" : "&&"} !${textOf(right)})`);

  const [, width, base, digits] = /^(\d+)'([bh])([\da-f]+)$/i.exec(text) ?? [];
  if (width) rewrites.push(`${width}'d${BigInt((/b/i.test(base) ? "0b" : "0x") + digits)}`);
  // Parentheses are the easiest to see through, so they are the rarest where there is a choice.
  return [...rewrites, ...rewrites.slice(1)];
}

/**
 * Rewrites a third of the expressions, and re-spaces, comments and moves lines. The choices for a line depend
 * only on the seed and its number, so a file and its mutant differ in the one line afterwards too.
 * `lineOf` gives a line's new number.
 */
export function withHarmlessEdits(source, seed) {
  const { expressions } = expressionsOf(source);
  const onOneLine = expressions.filter((expression) => isOnOneLine(expression.tokens));
  let rewritten = source;
  for (const [line, same] of Map.groupBy(onOneLine.toReversed(), (each) => each.tokens[0].line)) {
    const random = randomFor("rewrite", seed, line);
    for (const expression of same) {
      const rewrites = rewritesOf(source, expression);
      if (rewrites.length === 0 || !random.chance(1 / 3)) continue;
      const { start, end } = spanOf(source, expression.tokens);
      rewritten = rewritten.slice(0, start) + random.pick(rewrites) + rewritten.slice(end);
    }
  }

  const lines = [];
  const numbers = rewritten.split("\n").map((original, index, originals) => {
    const random = randomFor("layout", seed, index);
    let line = original;
    // A macro's body ends at the first line with no backslash.
    if (![line, originals[index - 1] ?? ""].some((each) => each.trimEnd().endsWith("\\"))) {
      if (random.chance(0.1)) lines.push(random.pick(["", `// ${random.pick(COMMENTS)}`]));
      if (random.chance(0.3) && !/["`]/.test(line))
        line = ` ${line.replaceAll(/ +/g, " ").replaceAll(",", ", ")}`;
      if (random.chance(0.15)) line = line.replace(/;(?=\s*$)/, `; // ${random.pick(COMMENTS)}`);
    }
    return lines.push(line);
  });
  return { source: lines.join("\n"), lineOf: (line) => numbers[line - 1] };
}
