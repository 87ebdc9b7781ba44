// What a waveform says of some signals over a range of time: their values, and where it has none.
import { z } from "zod";
import type { Work } from "../base/pacer.ts";
import { clip } from "../base/text.ts";
import type { Recording, Unrecorded } from "./recording.ts";
import { type DumpGap, readChanges, type ValueChange, type Variable, type VcdPosition } from "./vcd.ts";

export const valueChange = z.object({
  time: z.int(),
  signal: z.string(),
  value: z.string(),
  hex: z.string().optional(),
});
export type WaveEntry = z.output<typeof valueChange> | Unrecorded;

/** Where to read on: an offset, the time there, and how many entries from there were given already. */
export const position = z.tuple([z.int(), z.int(), z.int()]);
export type WavePosition = z.output<typeof position>;
/** The offset of the entries at `from`, which come from no one place in the file. */
export const OPENING = -1;
const CLOSING = -2;

type Placed = [WaveEntry, offset: number, time: number];

export interface WaveQuery {
  signals: Variable[];
  from: number;
  to: number;
}

/** The entries after a position, each with its own position. It yields undefined where its caller may pause. */
export function* waveEntries(
  recording: Recording,
  query: WaveQuery,
  [offset, time, given]: WavePosition,
): Generator<[WaveEntry, WavePosition] | void> {
  let last: WavePosition = [offset, time, 0];
  for (const placed of placedEntries(recording, query, offset, time)) {
    if (!placed) {
      yield;
      continue;
    }
    const [entry, at, now] = placed;
    last = [at, now, at === last[0] ? last[2] + 1 : 1];
    if (at !== offset || last[2] > given) yield [entry, last];
  }
}

function* placedEntries(
  recording: Recording,
  query: WaveQuery,
  offset: number,
  time: number,
): Generator<Placed | void> {
  const { vcd, headerEnd, start, endTime } = recording;
  const { signals, from, to } = query;
  if (offset === OPENING && start && from < start.time)
    yield [{ from: 0, to: start.time - 1, why: "before_start" }, OPENING, 0];

  if (offset !== CLOSING && start && to >= start.time) {
    const byCode = Map.groupBy(signals, ({ code }) => code);
    const place = offset === OPENING ? { offset: headerEnd, time: start.time } : { offset, time };
    // A whole file is read to its last word, which shows a last time that is not the latest.
    const items = readChanges(
      vcd,
      byCode,
      place,
      recording.stop === "after_end" ? to : Math.min(to, endTime),
    );
    let next = yield* nextOf(items);
    if (offset === OPENING) {
      const opening = new Opening(Math.max(from, start.time), start);
      for (; next && next.time <= opening.time; next = yield* nextOf(items)) opening.read(next);
      for (const entry of opening.entries(signals, recording)) yield entry && [entry, OPENING, 0];
    }
    if (next) yield* laterEntries(next, items, byCode);
  }

  const { stop } = recording;
  // An open range asks for the whole simulation, which a waveform that did not stop early holds.
  if (!start || (to > endTime && (stop !== "after_end" || to !== Infinity)))
    yield [{ from: start ? endTime + 1 : 0, to: null, why: stop }, CLOSING, 0];
}

type Items = Iterator<ValueChange | DumpGap | undefined, undefined>;

function* nextOf(items: Items): Work<ValueChange | DumpGap | undefined> {
  for (let next = items.next(); ; next = items.next()) {
    if (next.done || next.value) return next.value;
    yield;
  }
}

function* laterEntries(
  first: ValueChange | DumpGap,
  rest: Items,
  byCode: Map<string, Variable[]>,
): Generator<Placed | void> {
  // Events that may have fired are held back until their time step ends, since a firing in it settles the doubt.
  const doubts = new Map<Variable, Placed>();
  let offset = first.offset;
  for (let item: ValueChange | DumpGap | undefined = first; item; item = yield* nextOf(rest)) {
    if (item.offset !== offset || "resumes" in item) {
      yield* doubts.values();
      doubts.clear();
    }
    offset = item.offset;
    const { time } = item;
    if ("resumes" in item) {
      yield [gapEntry(item), offset, time];
      continue;
    }
    for (const signal of byCode.get(item.code) ?? []) {
      if (signal.type !== "event" || isFiring(item)) {
        doubts.delete(signal);
        yield [entryFor(signal, time, item.value), offset, time];
      } else if (hidesFiring(item)) doubts.set(signal, [eventUnknown(signal, time), offset, time]);
    }
  }
  yield* doubts.values();
}

/** Icarus writes a 1 for every event in a checkpoint, whether or not it fired. */
const isFiring = ({ value, restatedBy }: ValueChange) => value === "1" && !restatedBy;

/** An event may have fired in the same time step, just before recording began. */
const hidesFiring = ({ restatedBy }: ValueChange) => restatedBy === "$dumpvars" || restatedBy === "$dumpon";

const eventUnknown = ({ name: signal }: Variable, time: number): Unrecorded => ({
  signal,
  from: time,
  to: time,
  why: "event_unknown",
});

const gapEntry = ({ time, resumes, isUnreadable }: DumpGap): Unrecorded => ({
  from: time,
  to: resumes === null ? null : resumes - 1,
  why: isUnreadable ? "unreadable" : "dump_off",
});

/** What is known at one time, from all that came up to it. */
class Opening {
  readonly time: number;
  readonly #start: VcdPosition;
  readonly #last = new Map<string, ValueChange>();
  readonly #fired = new Set<string>();
  readonly #mayHaveFired = new Set<string>();
  #gap: DumpGap | undefined;

  constructor(time: number, start: VcdPosition) {
    this.time = time;
    this.#start = start;
  }

  read(item: ValueChange | DumpGap): void {
    if ("resumes" in item) {
      if ((item.resumes ?? Infinity) > this.time) this.#gap = item;
      // Only parameters, which come before the start, keep their values across a gap.
      for (const [code, { offset, restatedBy }] of this.#last)
        if (offset >= this.#start.offset || restatedBy !== "$dumpall") this.#last.delete(code);
    } else {
      this.#last.set(item.code, item);
      if (item.time === this.time && isFiring(item)) this.#fired.add(item.code);
      if (item.time === this.time && hidesFiring(item)) this.#mayHaveFired.add(item.code);
    }
  }

  *entries(signals: Variable[], recording: Recording): Generator<WaveEntry | void> {
    const { time } = this;
    if (this.#gap) yield gapEntry(this.#gap);
    const lacking = signals.filter(({ type, code }) => type !== "event" && !this.#last.has(code));
    const firstTimes = this.#gap ? undefined : yield* firstTimesAfter(time, lacking, recording);
    for (const signal of signals) {
      const last = this.#last.get(signal.code);
      if (signal.type === "event") {
        if (this.#fired.has(signal.code)) yield entryFor(signal, time, "1");
        else if (this.#mayHaveFired.has(signal.code)) yield eventUnknown(signal, time);
      } else if (last) yield entryFor(signal, time, last.value);
      else if (firstTimes) {
        const first = firstTimes.get(signal.code);
        yield {
          signal: signal.name,
          from: time,
          to: first === undefined ? null : first - 1,
          why: "no_value",
        };
      }
    }
  }
}

/** When each of these signals next gets a value, by its code. */
function* firstTimesAfter(time: number, signals: Variable[], { vcd, start, endTime }: Recording) {
  const waiting = new Set(signals.map(({ code }) => code));
  const times = new Map<string, number>();
  if (waiting.size === 0 || !start) return times;
  for (const item of readChanges(vcd, waiting, start, endTime)) {
    if (!item) yield;
    if (!item || "resumes" in item || item.time <= time) continue;
    times.set(item.code, item.time);
    waiting.delete(item.code);
    if (waiting.size === 0) break;
  }
  return times;
}

export function entryFor(
  { name: signal, width }: Variable,
  time: number,
  written: string,
): z.output<typeof valueChange> {
  // A real number or a string has no bits to show.
  if (/^[rs]/i.test(written)) return { time, signal, value: clip(unescaped(written.slice(1)), 1000) };
  // PyMTL writes `b0b101`.
  const digits = written
    .replace(/^b(?:0b)?/i, "")
    .slice(-Math.max(width, 1))
    .toLowerCase();
  const bits = digits.replaceAll(/[^01zuwlh-]/g, "x") || "x";
  // A dump leaves out leading zeros, and repeats of a leading x or z.
  const value = bits.padStart(width, bits.startsWith("1") ? "0" : bits.charAt(0));
  if (width < 2 || /[^01]/.test(value)) return { time, signal, value };
  const hex = BigInt(`0b${value}`).toString(16);
  return { time, signal, value, hex: hex.padStart(Math.ceil(width / 4), "0") };
}

/** A string's spaces and other special bytes are written as in C. */
const unescaped = (text: string) =>
  text.replaceAll(/\\([0-3][0-7]{2}|["'?\\])/g, (_, escape: string) =>
    escape.length === 1 ? escape : String.fromCharCode(Number.parseInt(escape, 8)),
  );
