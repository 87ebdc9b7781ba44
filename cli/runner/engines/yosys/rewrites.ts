// Small changes to the text that the front end lowers. Each keeps every line where it is.
import { Code } from "../../../../shared/rtl/code.ts";
import { tokenize } from "../../../../shared/rtl/tokenize.ts";

/**
 * The front end makes a loop of an `always_comb` that keeps a value, where other tools make a latch.
 * It also knows `full_case` only as an attribute, and not as a comment.
 */
export function asSynthesisReads(text: string, isPlainVerilog: boolean): string {
  return (isPlainVerilog ? text : withQuickCases(text))
    .replaceAll(/(?<![\w$`\\]|`define[ \t]{1,20})always_comb(?![\w$])/g, "always @*  ")
    .replaceAll(
      /(?<![\w$`\\]|(?:unique0?|priority)\s{1,80})case[xz]?\s*\([^;/]{0,500}?\)\s*\/[/*]\s*(?:synopsys|synthesis|pragma)\b[\w \t]{0,80}\bfull_case\b/g,
      "(* full_case *) $&",
    );
}

/**
 * Gives each clocked block one edge, by joining its signals. The front end lowers a block with several only
 * if it is one `if` and `else`, but which signal is a reset means nothing to the checks.
 */
export function withOneEdge(text: string): string {
  return text.replaceAll(/@\s*\(\s*(?:pos|neg)edge\b[^();]{0,1000}\)/g, (events) =>
    /\biff\b/.test(events)
      ? events
      : events.replaceAll(
          /(\bor|,)(\s*)(?:pos|neg)edge\b/g,
          (_, joint: string, space: string) => `${" ".repeat(joint.length)}${space}&&     `,
        ),
  );
}

/** The words that the checks see of a memory. */
export const MAX_WORDS = 16_384;
const BOUND = String.raw`((?:[\w \t$\x60'+*()<>.-]|::|/(?![/*])){1,200})`;
const MEMORY = new RegExp(
  String.raw`\[${BOUND}(?::${BOUND})?\](?=\s{0,80};)(?<=\b(?:reg|logic|bit)\b[^;=]{0,200}[\s\]]\w{1,200}\s{0,80}\[[^[]{1,402})`,
  "g",
);

/** The front end spends memory on each bit of a RAM, whose depth means nothing to the checks. */
export function withShallowMemories(text: string): string {
  const last = MAX_WORDS - 1;
  const bound = (own: string, other: string) => `((${own})>(${other})+${last}?(${other})+${last}:(${own}))`;
  return text.replaceAll(MEMORY, (range, left: string, right?: string) => {
    if (Number(left) <= last && Number(right ?? 0) <= last) return range;
    return right === undefined ? `[${bound(left, "1")}]` : `[${bound(left, right)}:${bound(right, left)}]`;
  });
}

/** The front end takes a `celldefine module for a black box, through which no loop would show. */
export const withOpenCells = (text: string): string => text.replaceAll(/`celldefine\b/g, " ".repeat(11));

/** The kinds of net that have a value with no driver. */
export const SELF_DRIVEN = /^(?:supply[01]|tri[01]|trireg)$/;

/** The front end stops at such a net. To the checks it is a wire. */
export const withPlainNets = (text: string): string =>
  text.replaceAll(/(?<![\w$`\\.])(?:supply[01]|tri[01]|trireg)(?=\s*[\w[\\])(?![\w$])/g, (kind) =>
    "wire".padEnd(kind.length),
  );

const WIDE_PATTERN = /'[bB][01?xzXZ_]{0,200}[?xzXZ][?xzXZ_]{11}/;

/**
 * To find latches, the front end works out which values a `casez` covers, in time that can double with each
 * wildcard. A case with a default covers them all, and as `case … inside` it is spared the work.
 */
function withQuickCases(text: string): string {
  if (!WIDE_PATTERN.test(text)) return text;
  const code = new Code(tokenize(text));
  const open: { at: number; isFull: boolean }[] = [];
  const chosen: number[] = [];
  for (let at = 0; at < code.length; at++) {
    const [word, last] = [code.at(at), open.at(-1)];
    if (/^case[xz]?$/.test(word)) open.push({ at, isFull: /^(?:unique|priority)$/.test(code.at(at - 1)) });
    if (word === "default" && last) last.isFull = true;
    if (word !== "endcase" || !last) continue;
    open.pop();
    const items = text.slice(code.offset(last.at), code.offset(at));
    // To `inside` an x is a wildcard too.
    const differs = code.at(last.at) === "casez" && /'[bB][01?zZ_]*[xX][\w?]*\s*[:,]/.test(items);
    const isWide = WIDE_PATTERN.test(items) && !differs;
    if (last.isFull && isWide && code.at(last.at) !== "case" && code.isClosed(last.at + 1))
      chosen.push(last.at);
  }
  let [rewritten, from] = ["", 0];
  for (const at of chosen.toSorted((a, b) => a - b)) {
    const [start, end] = [code.offset(at), code.offset(code.next(at + 1) - 1) + 1];
    rewritten += `${text.slice(from, start)}case ${text.slice(start + "casez".length, end)} inside `;
    from = end;
  }
  return rewritten + text.slice(from);
}
