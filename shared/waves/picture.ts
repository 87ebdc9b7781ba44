// What the viewer draws: a signal's values, reduced to at most one entry for each column of the screen.
import type { Work } from "../base/pacer.ts";
import { wireCost } from "../base/response-budget.ts";
import { clip } from "../base/text.ts";
import type { Signal, Waveform } from "./waveform.ts";

/** After this many changes in one column, it is cheaper to seek to the column's end than to read on. */
const CHANGES_BEFORE_SEEKING = 256;
const STEPS_BETWEEN_PAUSES = 2000;

/** A value of null is unrecorded. */
interface Level {
  time: number;
  value: string | null;
}
/** The value at `from`, then each change up to `to`. It gives undefined where it has only worked. */
type Levels = (from: number, to: number) => Iterable<Level | void>;

/**
 * `[time, value]` is one change. `[time, value, until, hasUnknown]` is several, from `time` to `until`, which end
 * in that value. A value is `h` and hex digits, `b` and bits (one bit stands for all), or `=` and text.
 */
export type Entry = [number, string | null] | [number, string | null, number, boolean];

export interface Frame {
  from: number;
  to: number;
  columns: number;
}

/** What one reply may still spend. */
export interface Budget {
  bytes: number;
  steps: number;
}

/** A net's values, with null wherever nothing was recorded. Starts at the time since which the first has held. */
export const levelsOf = (waveform: Waveform, signal: Signal): Levels =>
  function* (from, to) {
    const { startTime, endTime } = waveform;
    let time = Math.max(from, startTime ?? Infinity);
    if (time > from) yield { time: 0, value: null };
    const last = Math.min(to, endTime);
    for (const gap of time <= last ? waveform.gaps(time, last) : []) {
      if (gap.from > time) yield* recorded(waveform, signal, time, gap.from - 1, time === from);
      yield { time: gap.from, value: null };
      time = (gap.to ?? Infinity) + 1;
    }
    if (time <= last) yield* recorded(waveform, signal, time, last, time === from);
    if (to > endTime && startTime !== null) yield { time: endTime + 1, value: null };
  };

function* recorded(waveform: Waveform, { net, type }: Signal, from: number, to: number, isFirst: boolean) {
  const isEvent = type === "event";
  if (isEvent) yield { time: from, value: "0" };
  else {
    const held = yield* waveform.valueAt(net, from);
    yield { time: held && isFirst ? held.time : from, value: held?.value ?? null };
  }
  const first = isEvent ? from : from + 1;
  if (first > to) return;
  const changes = waveform.changes(net, first, to);
  for (let next = changes.next(); !next.done; next = changes.next()) {
    yield next.value;
    // An event is drawn as a pulse of one unit.
    if (isEvent && next.value && next.value.time < to) yield { time: next.value.time + 1, value: "0" };
  }
}

/** Stands for a value in a level that only tells how far the reading has come. */
const UNCHANGED = "";

/** One run, in a walk through two. */
interface Side {
  rest: Iterator<Level | void>;
  next: Level;
  value: string | null;
}

/** 1 while both runs have a value and the two differ, and otherwise 0. */
export const differenceOf = (own: Levels, other: Levels): Levels =>
  function* (from, to) {
    const sides = [own, other].map((levels): Side => ({
      rest: levels(from, to)[Symbol.iterator](),
      next: { time: -Infinity, value: null },
      value: null,
    }));
    let shown;
    for (let time = from; time <= to; time = Math.min(...sides.map(({ next }) => next.time))) {
      for (const side of sides) {
        while (side.next.time <= time) {
          side.value = side.next.value;
          const step = side.rest.next();
          if (step.done) side.next = { time: Infinity, value: null };
          else if (step.value) side.next = step.value;
          else yield;
        }
      }
      const [first, second] = sides.map(({ value }) => value);
      const value = first !== null && second !== null && first !== second ? "1" : "0";
      yield value === shown ? { time, value: UNCHANGED } : { time, value };
      shown = value;
    }
  };

function encode(value: string | null): string | null {
  if (value === null) return null;
  if (value.startsWith("=")) return clip(value, 500);
  if (/^[01]+$/.test(value)) return `h${BigInt(`0b${value}`).toString(16)}`;
  return `b${value.replace(/^(.)\1+$/, "$1")}`;
}

/** A bus that lets go is no cause for alarm, so `z` in every bit does not count. */
const isUnknown = (value: string | null) => value !== null && !/^(=|[01]+$|z+$)/.test(value);

/** The changes in one column, or in several neighbours that are all crowded. */
interface Cluster extends Level {
  until: number;
  column: number;
  count: number;
  hasUnknown: boolean;
}

/**
 * `next` is the time from which to ask again, if the budget ended first. `hasUnknownIn` looks through the changes
 * that a seek passes over.
 */
export function* pictureOf(
  levels: Levels,
  { from, to, columns }: Frame,
  budget: Budget,
  hasUnknownIn?: (from: number, to: number) => Work<boolean>,
): Work<{ entries: Entry[]; next?: number }> {
  const columnWidth = (to - from + 1) / columns;
  const entries: Entry[] = [];
  let closed: Cluster | undefined;
  let open: Cluster | undefined;

  function store({ time, value, until, count, hasUnknown }: Cluster) {
    const entry: Entry = count > 1 ? [time, encode(value), until, hasUnknown] : [time, encode(value)];
    entries.push(entry);
    budget.bytes -= wireCost(entry);
  }

  /** Crowded neighbours become one entry, so that a clock costs next to nothing. A lone pulse stays apart. */
  function close(cluster: Cluster) {
    const joins = closed && closed.count > 2 && cluster.count > 2 && closed.column + 1 === cluster.column;
    if (closed && joins && closed.hasUnknown === cluster.hasUnknown)
      closed = { ...cluster, time: closed.time };
    else {
      if (closed) store(closed);
      closed = cluster;
    }
  }

  function finish(next?: number) {
    if (open) close(open);
    if (closed) store(closed);
    return { entries, ...(next !== undefined && { next }) };
  }

  for (let start: number | undefined = from; start !== undefined;) {
    const stream = levels(start, to);
    start = undefined;
    for (const level of stream) {
      if (--budget.steps % STEPS_BETWEEN_PAUSES === 0 || !level) yield;
      if (!level) continue;
      const { time, value } = level;
      const column = time <= from ? -1 : Math.floor((time - from) / columnWidth);
      const isSpent = budget.bytes < 0 || budget.steps < 0;
      if (isSpent && open && time > Math.max(from, open.until)) return finish(time);
      if (value === UNCHANGED) continue;
      if (open && time <= Math.max(from, open.until)) {
        // A later word on the same time, as when reading starts again after a seek.
        open.value = value;
      } else if (open?.column === column) {
        open.hasUnknown ||= isUnknown(open.value) || isUnknown(value);
        open.value = value;
        open.until = time;
        if (++open.count !== CHANGES_BEFORE_SEEKING) continue;
        start = Math.max(time, Math.min(to, Math.ceil(from + (column + 1) * columnWidth) - 1));
        if (hasUnknownIn) open.hasUnknown ||= yield* hasUnknownIn(time, start);
        break;
      } else {
        if (open) close(open);
        open = { time, value, until: time, column, count: 1, hasUnknown: false };
      }
    }
  }
  return finish();
}
