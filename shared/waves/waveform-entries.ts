// What a waveform says about some signals over a range of time, as one list that can be read from any place on.
import { z } from "zod";
import type { Work } from "../base/pacer.ts";
import { clip } from "../base/text.ts";
import type { Unrecorded } from "./recording.ts";
import { StoredVcd, type WrittenValue } from "./stored-vcd.ts";
import type { StoredWaveform } from "./stored-waveform.ts";
import type { Variable } from "./vcd-header.ts";

export const valueChange = z.object({
  time: z.int(),
  signal: z.string(),
  value: z.string(),
  hex: z.string().optional(),
});
export type WaveEntry = z.output<typeof valueChange> | Unrecorded;

/** Where to read on: a time step, and how many entries from there were given already. */
export const position = z.tuple([z.int(), z.int()]);
export type WavePosition = z.output<typeof position>;
/** In place of a step, for the entries at `from`, which come from no one step. */
export const OPENING = -1;
const CLOSING = -2;

type Placed = [WaveEntry, step: number];

export interface WaveQuery {
  signals: Variable[];
  from: number;
  to: number;
}

/** The entries after a position, each with its own position. It yields undefined where its caller may pause. */
export function* waveEntries(
  waveform: StoredWaveform,
  query: WaveQuery,
  [step, given]: WavePosition,
): Generator<[WaveEntry, WavePosition] | void> {
  let last: WavePosition = [step, 0];
  for (const placed of placedEntries(waveform, query, step)) {
    if (!placed) {
      yield;
      continue;
    }
    const [entry, at] = placed;
    last = [at, at === last[0] ? last[1] + 1 : 1];
    yield at !== step || last[1] > given ? [entry, last] : undefined;
  }
}

function* placedEntries(waveform: StoredWaveform, query: WaveQuery, step: number): Generator<Placed | void> {
  const { startTime, endTime, stop } = waveform;
  const { signals, from, to } = query;
  if (step === OPENING && startTime !== null && from < startTime)
    yield [{ from: 0, to: startTime - 1, why: "before_start" }, OPENING];

  if (step !== CLOSING && startTime !== null && to >= startTime) {
    const first = Math.max(from, startTime);
    if (step === OPENING)
      for (const entry of openingEntries(waveform, signals, first)) yield entry && [entry, OPENING];
    yield* laterEntries(waveform, { signals, from: step === OPENING ? first + 1 : step, to });
  }

  // An open range asks for the whole simulation, which a waveform that did not stop early holds.
  if (startTime === null || (to > endTime && (stop !== "after_end" || to !== Infinity)))
    yield [{ from: startTime === null ? 0 : endTime + 1, to: null, why: stop }, CLOSING];
}

/** What is known at one time, from all that came up to it. */
function* openingEntries(
  waveform: StoredWaveform,
  signals: Variable[],
  time: number,
): Generator<WaveEntry | void> {
  const [gap] = waveform.gaps(time, time);
  if (gap) yield gap;
  const [fired, mayHaveFired] = [new Set<Variable>(), new Set<Variable>()];
  const events = signals.filter(({ type }) => type === "event");
  for (const written of events.length > 0 ? new StoredVcd(waveform).values(events, time, time) : []) {
    if (written && isFiring(written)) fired.add(written.signal);
    if (written && hidesFiring(written)) mayHaveFired.add(written.signal);
    yield;
  }
  for (const signal of signals) {
    if (signal.type === "event") {
      if (fired.has(signal)) yield entryFor(signal, time, "1");
      else if (mayHaveFired.has(signal)) yield eventUnknown(signal, time);
      continue;
    }
    const held = yield* waveform.valueAt(signal.net, time);
    if (held) yield entryFor(signal, time, held.value);
    else if (!gap) {
      const next = yield* firstTimeAfter(waveform, signal, time);
      yield { signal: signal.name, from: time, to: next === undefined ? null : next - 1, why: "no_value" };
    }
  }
}

function* firstTimeAfter(
  waveform: StoredWaveform,
  { net }: Variable,
  time: number,
): Work<number | undefined> {
  for (const slice of waveform.sliceNumbers(time + 1, waveform.endTime)) {
    const next = waveform
      .track(net, slice)
      .mentions()
      .find((each) => each > time);
    if (next !== undefined) return next;
    yield;
  }
  return undefined;
}

function* laterEntries(waveform: StoredWaveform, { signals, from, to }: WaveQuery): Generator<Placed | void> {
  // Events that may have fired are held back until their time step ends, since a firing in it settles the doubt.
  const doubts = new Map<Variable, Placed>();
  let step = from;
  /** A gap comes after the values of the step in which it begins. */
  function* endStepsBefore(time: number): Generator<Placed | void> {
    yield* doubts.values();
    doubts.clear();
    for (const gap of waveform.gaps(step, time - 1)) if (gap.from >= step) yield [gap, gap.from];
    step = time;
  }
  for (const written of new StoredVcd(waveform).values(signals, from, to)) {
    if (!written) {
      yield;
      continue;
    }
    const { signal, time, value } = written;
    if (time > step) yield* endStepsBefore(time);
    if (signal.type !== "event" || isFiring(written)) {
      doubts.delete(signal);
      yield [entryFor(signal, time, value), time];
    } else if (hidesFiring(written)) doubts.set(signal, [eventUnknown(signal, time), time]);
  }
  yield* endStepsBefore(to + 1);
}

/** Icarus writes a 1 for every event in a checkpoint, whether or not it fired. */
const isFiring = ({ value, restatedBy }: WrittenValue) => value === "1" && !restatedBy;

/** An event may have fired in the same time step, just before recording began. */
const hidesFiring = ({ restatedBy }: WrittenValue) => restatedBy === "$dumpvars" || restatedBy === "$dumpon";

const eventUnknown = ({ name: signal }: Variable, time: number): Unrecorded => ({
  signal,
  from: time,
  to: time,
  why: "event_unknown",
});

function entryFor(
  { name: signal, width }: Variable,
  time: number,
  held: string,
): z.output<typeof valueChange> {
  // A real number or a string has no bits to show.
  if (held.startsWith("=")) return { time, signal, value: clip(held.slice(1), 1000) };
  // A net is as wide as its widest signal.
  const value = held.slice(-Math.max(width, 1));
  if (width < 2 || /[^01]/.test(value)) return { time, signal, value };
  const hex = BigInt(`0b${value}`).toString(16);
  return { time, signal, value, hex: hex.padStart(Math.ceil(width / 4), "0") };
}
