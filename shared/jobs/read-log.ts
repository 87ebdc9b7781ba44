// `jobs.log`: a log's lines from a place on, or those that match a query.
import { z } from "zod";
import { invalidArgument } from "../base/errors.ts";
import { KiB, MiB } from "../base/limits.ts";
import { Lines } from "../base/lines.ts";
import type { Work } from "../base/pacer.ts";
import { wireCost } from "../base/response-budget.ts";
import { decode, formatCount } from "../base/text.ts";
import type { Cursor } from "../call/paging.ts";
import { matcherFor, type Query } from "../sources/matchers.ts";
import { around } from "../sources/search.ts";
import { endOf, type StoredLog } from "./stored-log.ts";

const MAX_LINES = 100;
const MAX_LINE_LENGTH = 1000;
/** A page ends with the first match that takes it past this, and that match's context must still fit a response. */
const PAGE_COST = 24 * KiB;
const CONTEXT_LINE_LENGTH = 300;
const MAX_SEARCHED_BYTES = 64 * MiB;

export const logLine = z.object({ line: z.int(), text: z.string(), match: z.literal(true).optional() });

interface Request extends Partial<Query> {
  context?: number;
  startLine?: number;
}

class Page {
  readonly lines: z.output<typeof logLine>[] = [];
  #cost = 0;

  add(line: z.output<typeof logLine>): void {
    this.lines.push(line);
    this.#cost += wireCost(line);
  }

  get isFull(): boolean {
    return this.lines.length >= MAX_LINES || this.#cost > PAGE_COST;
  }
}

export function* readLog(log: StoredLog, { query, startLine = 1, ...request }: Request, cursor: Cursor) {
  const { totalLines, note } = log;
  if (startLine === 0 || startLine > Math.max(totalLines, 1))
    throw invalidArgument(
      "startLine",
      `This log has ${formatCount(totalLines)} lines. Count them from 1, or from -1 at its end.`,
    );
  const from =
    cursor.position(z.int()) ?? (startLine > 0 ? startLine : Math.max(totalLines + 1 + startLine, 1));
  const page = new Page();
  const next = query ? yield* search(log, { ...request, query }, from, page) : read(log, from, page);
  return { lines: page.lines, totalLines, note, nextCursor: next > totalLines ? null : cursor.seal(next) };
}

/** Gives the line at which the next page begins. */
function read(log: StoredLog, from: number, page: Page): number {
  let line = log.nextKept(from);
  for (; line <= log.totalLines && !page.isFull; line = log.nextKept(line + 1))
    page.add({ line, text: around(log.text(line) ?? "", 0, MAX_LINE_LENGTH) });
  return line;
}

/** Gives the line at which the search goes on. */
function* search(
  log: StoredLog,
  { context = 0, ...query }: Request & Query,
  from: number,
  page: Page,
): Work<number> {
  const find = matcherFor(query);
  let searched = 0;
  function show(line: number, column: number): void {
    // The last match's context may already hold this line.
    while ((page.lines.at(-1)?.line ?? 0) >= line) page.lines.pop();
    for (
      let each = Math.max(line - context, (page.lines.at(-1)?.line ?? 0) + 1);
      each <= Math.min(line + context, log.totalLines);
      each++
    ) {
      const text = log.text(each);
      if (text === undefined) continue;
      if (each === line)
        page.add({ line, text: around(text, column, MAX_LINE_LENGTH), ...(context > 0 && { match: true }) });
      else page.add({ line: each, text: around(text, 0, CONTEXT_LINE_LENGTH) });
    }
  }

  for (const block of log.blocks.filter((each) => endOf(each) > from)) {
    if (searched > MAX_SEARCHED_BYTES) return block.firstLine;
    const text = decode(block.bytes());
    const lines = new Lines(text);
    searched += text.length;
    let last = 0;
    yield;
    for (const hit of find(text, lines.start(Math.max(from - block.firstLine, 0) + 1), "the log")) {
      yield;
      if (!hit) continue;
      const number = lines.numberAt(hit.offset);
      const line = block.firstLine + number - 1;
      if (line === last) continue;
      // A match without a length is where the expression's budget ran out.
      if (hit.length === undefined || page.isFull) return line;
      show((last = line), hit.offset - lines.start(number));
    }
  }
  return log.totalLines + 1;
}
