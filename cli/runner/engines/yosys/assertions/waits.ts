// A block that waits on its way. The front end drops its delays and events and runs it all at once, so a model
// with such a block is not the design.
import { type Directive, tokenize } from "../../../../../shared/rtl/tokenize.ts";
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

/** The tasks and macros, of any of a design's files, that wait or use one that does. A macro has its text. */
export type Waiters = Map<string, Tokens | undefined>;

const startsOf = (tokens: Tokens, pattern: RegExp) =>
  tokens.flatMap((token, at) => (pattern.test(token) ? [at] : []));

export function waitersIn(files: { tokens: Tokens; directives?: Directive[] }[]): Waiters {
  const tasks = files.flatMap(({ tokens }) =>
    startsOf(tokens, /^task$/)
      .map((at) => tokens.slice(at, past(tokens, at, "endtask")))
      .filter((body) => body.includes("endtask"))
      .map((body) => ({
        body,
        name: body[body.findIndex((token) => token === "(" || token === ";") - 1] ?? "",
      })),
  );
  const macros = files.flatMap(({ directives = [] }) =>
    directives.flatMap(({ text }) => {
      const [head, name] = /^`define\s+([\w$]+)(?:\([^)]*\))?/.exec(text) ?? [];
      return head ? { name: `\`${name}`, body: tokenize(text.slice(head.length)).texts } : [];
    }),
  );
  const units = [...tasks, ...macros];
  const waiters: Waiters = new Map();
  const add = ({ name, body }: (typeof units)[number]) =>
    waiters.set(name, name.startsWith("`") ? body : undefined);
  units.filter(({ body }) => waits(body)).forEach(add);
  for (const waiter of waiters.keys()) units.filter(({ body }) => body.includes(waiter)).forEach(add);
  return waiters;
}

/** By where it starts, each block that assigns and waits, or calls a task that waits. */
export function waitingBlocks(written: Tokens, waiters: Waiters): Map<number, Tokens> {
  const expand = (token: string) => waiters.get(token) ?? [token];
  const tokens = written.flatMap(expand);
  const origins = written.flatMap((token, at) => expand(token).map(() => at));
  const blocks = new Map<number, Tokens>();
  for (const at of startsOf(tokens, /^(?:initial|always(?:_ff)?)$/)) {
    const block = tokens.slice(at, statementEnd(tokens, at + 1));
    const [first = 0, last = first] = [origins[at], origins[at + block.length - 1]];
    if ((waits(block) && assigns(block)) || block.some((token) => waiters.has(token)))
      blocks.set(first, written.slice(first, last + 1));
  }
  return blocks;
}

/** Like `waitersIn`, for sources whose macros are not expanded. */
export const waitersInTexts = (sources: string[]): Waiters =>
  waitersIn(
    sources.map((source) => tokenize(source)).map(({ texts, directives }) => ({ tokens: texts, directives })),
  );

/** Puts a mark in the place of each such block. Lines and directives stay where they are. */
export function withWaitsMarked(text: string, waiters: Waiters): string {
  const { texts, starts } = tokenize(text);
  let [rewritten, from] = ["", 0];
  for (const [at, block] of waitingBlocks(texts, waiters)) {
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
