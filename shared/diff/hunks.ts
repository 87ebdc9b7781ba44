// Two texts' difference as the hunks of a unified diff. Each character stands for one byte, so any encoding comes through.
import { Buffer } from "node:buffer";
import type { Work } from "../base/pacer.ts";
import { asBuffer } from "../base/text.ts";
import { Differ, type LineSpan } from "./histogram.ts";
import { numberLines, type Text, within } from "./lines.ts";
import { commonEnds } from "./myers.ts";

/** The most comparisons for one file (under a second), and how many a file still gets once its call's budget is spent. */
const [MAX_COMPARISONS, MIN_COMPARISONS] = [5e7, 1e5];

export interface HunkOptions {
  /** The comparisons that a call has left, for all its files. */
  budget?: { left: number };
  /** Writes a range of one line as `3,1`, where Git writes `3`. */
  fullRanges?: boolean;
  /** How many unchanged lines stand around a change. */
  context?: number;
}

/** `isCoarse`: the search ran out, so all between the first and the last change stands as replaced. */
export function* unifiedHunks(
  before: Uint8Array,
  after: Uint8Array,
  { budget = { left: MAX_COMPARISONS }, fullRanges = false, context = 3 }: HunkOptions = {},
): Work<{ bytes: Buffer; isCoarse: boolean }> {
  function charge(reported: number): number {
    // A merge gives up where it might part from Git. A patch is right either way.
    const cost = reported === Infinity ? 0 : reported;
    budget.left -= cost;
    return cost;
  }

  const numbers = new Map<string, number>();
  const old = yield* within(Infinity, numberLines(before, numbers), charge);
  const next = yield* within(Infinity, numberLines(after, numbers), charge);
  if (!old || !next) throw new TypeError("Numbering lines has no limit");
  const least = MIN_COMPARISONS + 20 * (old.lines.length + next.lines.length);
  const search = new Differ(numbers.size).diff(old.lines, next.lines);
  const spans = yield* within(Math.max(Math.min(budget.left, MAX_COMPARISONS), least), search, charge);
  const text = yield* written(old, next, spans ?? oneSpan(old.lines, next.lines), fullRanges, context);
  return { bytes: Buffer.from(text, "latin1"), isCoarse: !spans };
}

function oneSpan(old: Int32Array, next: Int32Array): LineSpan[] {
  const [start, trail] = commonEnds(old, next);
  const [end, newEnd] = [old.length - trail, next.length - trail];
  return start < Math.max(end, newEnd) ? [{ start, end, newStart: start, newEnd }] : [];
}

function marked(mark: string, text: Text, start: number, end: number): string {
  if (start === end) return "";
  const lines = asBuffer(text.slice(start, end)).toString("latin1");
  const note = lines.endsWith("\n") ? "" : "\n\\ No newline at end of file\n";
  return mark + lines.slice(0, -1).replaceAll("\n", `\n${mark}`) + lines.slice(-1) + note;
}

function* written(
  old: Text,
  next: Text,
  spans: LineSpan[],
  fullRanges: boolean,
  context: number,
): Work<string> {
  const range = (start: number, count: number) =>
    count === 1 && !fullRanges ? start + 1 : `${count > 0 ? start + 1 : start},${count}`;
  let [text, body] = ["", ""];
  let first: LineSpan | undefined;
  for (const [at, span] of spans.entries()) {
    const { start, end, newStart, newEnd } = span;
    first ??= span;
    const lead = Math.min(context, first.start);
    if (span === first) body = marked(" ", old, start - lead, start);
    body += marked("-", old, start, end) + marked("+", next, newStart, newEnd);
    yield;
    const following = spans[at + 1]?.start ?? Infinity;
    if (following - end <= 2 * context) {
      body += marked(" ", old, end, following);
      continue;
    }
    const trail = Math.min(context, old.lines.length - end);
    const from = range(first.start - lead, end - first.start + lead + trail);
    const to = range(first.newStart - lead, newEnd - first.newStart + lead + trail);
    text += `@@ -${from} +${to} @@\n${body}${marked(" ", old, end, end + trail)}`;
    first = undefined;
  }
  return text;
}
