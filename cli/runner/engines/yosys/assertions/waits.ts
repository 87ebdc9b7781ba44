// A block that waits on its way. The front end drops its delays and events and runs it all at once, so a model
// with such a block is not the design.
import { tokenize } from "../../../../../shared/rtl/tokenize.ts";
import { assigns, outermost, past, statementEnd, type Tokens } from "./tokens.ts";

/** A wire of this name stands for such a block, and is in the netlist only if the design has the block. */
const MARK = "bondpad$waits";
export const markOf = (id: number): string => `${MARK}${id}`;
export const isMarked = (netnames: object, id?: number): boolean =>
  Object.keys(netnames).some((name) => (id === undefined ? name.includes(MARK) : name.endsWith(markOf(id))));

/** A block that an event starts may put off what it assigns, as in `q <= #1 d`. It may not pause in between. */
function waits(block: Tokens): boolean {
  const hasEvent = block[0] !== "initial" && block[1] === "@";
  return outermost(block).some((at) =>
    block[at] === "#"
      ? block[at + 1] !== "0" && (!hasEvent || /^(?:;|end|endcase)$/.test(block[at - 1] ?? ""))
      : /^(?:@|wait)$/.test(block[at] ?? "") && !(hasEvent && at === 1),
  );
}

/** By where it starts, each block that assigns and waits, or calls a task of its file that waits. */
export function waitingBlocks(tokens: Tokens): Map<number, Tokens> {
  const starts = (pattern: RegExp) => tokens.flatMap((token, at) => (pattern.test(token) ? [at] : []));
  const tasks = starts(/^task$/).map((at) => {
    const body = tokens.slice(at, past(tokens, at, "endtask"));
    return { body, name: body[body.findIndex((token) => token === "(" || token === ";") - 1] ?? "" };
  });
  const slow = new Set(
    tasks.filter(({ body }) => body.includes("endtask") && waits(body)).map(({ name }) => name),
  );
  for (const task of slow) for (const { name, body } of tasks) if (body.includes(task)) slow.add(name);
  return new Map(
    starts(/^(?:initial|always(?:_ff)?)$/)
      .map((at): [number, Tokens] => [at, tokens.slice(at, statementEnd(tokens, at + 1))])
      .filter(([, block]) => (waits(block) && assigns(block)) || block.some((token) => slow.has(token))),
  );
}

/** Puts a mark in the place of each such block. Lines and directives stay where they are. */
export function withWaitsMarked(text: string): string {
  const { texts, starts } = tokenize(text);
  let [rewritten, from] = ["", 0];
  for (const [at, block] of waitingBlocks(texts)) {
    // The sides of an `ifdef can each begin the same block.
    if ((starts[at] ?? 0) < from || block.slice(1).some((token) => /^(?:always|initial$)/.test(token)))
      continue;
    for (const [index, token] of block.entries()) {
      const start = starts[at + index] ?? from;
      rewritten += text.slice(from, start) + (index === 0 ? `wire ${markOf(at)};` : "");
      from = start + token.length;
    }
  }
  return rewritten + text.slice(from);
}
