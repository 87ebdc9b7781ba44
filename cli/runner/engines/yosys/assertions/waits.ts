// An `initial` block that waits. The front end drops its delays and events, and takes its last values for the
// first ones, so a model with such a block is not the design.
import { tokenize } from "../../../../../shared/rtl/tokenize.ts";
import { assigns, statementEnd, type Tokens } from "./tokens.ts";

/** A wire of this name stands for such a block, and is in the netlist only if the design has the block. */
const MARK = "bondpad$waits";
export const markOf = (id: number): string => `${MARK}${id}`;
export const isMarked = (netnames: object, id?: number): boolean =>
  Object.keys(netnames).some((name) => (id === undefined ? name.includes(MARK) : name.endsWith(markOf(id))));

export function assignsAndWaits(block: Tokens): boolean {
  const waits = (token: string, at: number) =>
    /^(?:@|wait)$/.test(token) || (token === "#" && block[at + 1] !== "0");
  return block[0] === "initial" && block.some(waits) && assigns(block);
}

/** Puts a mark in the place of each such block. Lines and directives stay where they are. */
export function withWaitsMarked(text: string): string {
  if (!text.includes("initial")) return text;
  const { texts, starts } = tokenize(text);
  let [rewritten, from] = ["", 0];
  for (let at = texts.indexOf("initial"); at >= 0; at = texts.indexOf("initial", at + 1)) {
    const block = texts.slice(at, statementEnd(texts, at + 1));
    // The tokenizer gives `<=` as two tokens, and its `=` is enough.
    if (!assignsAndWaits(block) || (starts[at] ?? 0) < from) continue;
    for (const [index, token] of block.entries()) {
      const start = starts[at + index] ?? from;
      rewritten += text.slice(from, start) + (index === 0 ? `wire ${markOf(at)};` : "");
      from = start + token.length;
    }
  }
  return rewritten + text.slice(from);
}
