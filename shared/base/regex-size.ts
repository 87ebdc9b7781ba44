// Compiling a regular expression cannot pause, so its cost is estimated from its source first.

const MAX_EXPANDED_LENGTH = 20_000;
/** RE2JS looks at each character of a range for its other case, about 30,000 in a millisecond. */
const MAX_FOLDED = 2_000_000;
/** How many characters a class such as `\pL` is counted as. */
const UNICODE_CLASS = 10_000;

export function isCostlyToCompile(source: string, ignoreCase = false): boolean {
  const folds = ignoreCase || /\(\?[a-zA-Z]*i/.test(source);
  return expandedLength(source) > MAX_EXPANDED_LENGTH || (folds && foldedCount(source) > MAX_FOLDED);
}

const TOKEN = /\\Q.*?(?:\\E|$)|\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\{\d+,?\d*\}|./gs;

/** About how many characters an expression has with its repetitions written out. */
function expandedLength(query: string): number {
  const outer: number[] = [];
  let [total, last] = [0, 0];
  for (const token of query.match(TOKEN) ?? []) {
    const count = /^\{(?:\d+,(?=\d))?(\d+),?\}$/.exec(token)?.[1];
    if (token === "(") outer.push(total);
    else if (token === ")") last = total - (outer.pop() ?? total);
    // RE2 refuses a count over 1,000, with a message that says so.
    else if (count) total += last * (Math.min(Math.max(Number(count), 1), 1000) - 1);
    else total += last = token.startsWith("\\Q") ? token.length : 1;
  }
  return total;
}

const RANGE = /(\\x\{[\da-f]+\}|.)-(\\x\{[\da-f]+\}|.)/gisu;
/** No character above this has another case. */
const LAST_CASED = 0x1e943;

function foldedCount(source: string): number {
  const codeOf = (end: string) =>
    Math.min(end.length > 2 ? Number.parseInt(end.slice(3), 16) : (end.codePointAt(0) ?? 0), LAST_CASED);
  let count = (source.match(/\\p/gi)?.length ?? 0) * UNICODE_CLASS;
  for (const [, low = "", high = ""] of source.matchAll(RANGE))
    count += Math.max(codeOf(high) - codeOf(low), 0);
  return count;
}
