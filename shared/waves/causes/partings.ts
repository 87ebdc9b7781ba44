// Finds when each net first differs between two runs. Times count the finer of their two units.
import { invalidArgument } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { asBuffer } from "../../base/text.ts";
import { timeIn } from "../time.ts";
import type { Change, Slice, Waveform } from "../waveform.ts";
import type { Pair } from "./pairs.ts";

/** How many changes one call may read, which takes some seconds. */
const MAX_CHANGES = 30_000_000;
const COST_OF_OPENING = 20;
/** Once this many nets have parted, later partings are of no interest. */
const ENOUGH = 60;

export interface Scaled {
  waveform: Waveform;
  /** How many common units its own unit has. */
  scale: number;
}

export interface Parting extends Pair {
  time: number;
  value: string;
  expected: string;
}

export type Agreement = (value: string, expected: string) => boolean;

export function scalesOf({ timescale: ours }: Waveform, { timescale: theirs }: Waveform): [number, number] {
  if (ours === theirs) return [1, 1];
  if (ours === null || theirs === null)
    throw invalidArgument(
      "against",
      "Only one of the waveforms states its unit of time, so they cannot be compared.",
    );
  return [Math.max(timeIn(theirs, ours, "against"), 1), Math.max(timeIn(ours, theirs, "against"), 1)];
}

/** Vectors of two widths are compared as numbers. Against a run with two states, `x` and `z` match anything. */
export function agreement(ignoresXz: boolean): Agreement {
  return (value, expected) => {
    if (value === expected) return true;
    if (value.startsWith("=") || expected.startsWith("="))
      return Number(value.slice(1)) === Number(expected.slice(1));
    if (value.length === expected.length && !ignoresXz) return false;
    const width = Math.max(value.length, expected.length);
    const widen = (bits: string) => bits.padStart(width, /^[xz]/.exec(bits)?.[0] ?? "0");
    const [a, b] = [widen(value), widen(expected)];
    return Array.from(a).every((bit, at) => bit === b[at] || (ignoresXz && /[xz]/.test(bit + b.charAt(at))));
  };
}

/** The stretches from a time on that both runs recorded. */
export function sharedStretches(runs: Scaled[], from: number): Slice[] {
  let start = Math.max(from, ...runs.map(({ waveform, scale }) => (waveform.startTime ?? Infinity) * scale));
  const end = Math.min(...runs.map(({ waveform, scale }) => waveform.endTime * scale));
  const gaps = runs.flatMap(({ waveform, scale }) =>
    Array.from(waveform.gaps(0, waveform.endTime), (gap) => ({
      from: gap.from * scale,
      resumes: ((gap.to ?? Infinity) + 1) * scale,
    })),
  );
  const stretches: Slice[] = [];
  for (const gap of [...gaps.toSorted((a, b) => a.from - b.from), { from: Infinity, resumes: Infinity }]) {
    const to = Math.min(gap.from - 1, end);
    if (start <= to) stretches.push({ from: start, to });
    start = Math.max(start, gap.resumes);
  }
  return stretches;
}

export class PartingSearch {
  readonly #runs: [Scaled, Scaled];
  readonly #agree: Agreement;
  #read = 0;

  constructor(runs: [Scaled, Scaled], agree: Agreement) {
    this.#runs = runs;
    this.#agree = agree;
  }

  /** The earliest partings, in order. `reached` is the last time compared, if the limit of work ended the search. */
  *find(pairs: Pair[], stretches: Slice[]): Work<{ partings: Parting[]; reached?: number }> {
    for (const stretch of stretches) {
      for (let from = stretch.from; from <= stretch.to;) {
        if (this.#read > MAX_CHANGES) return { partings: [], reached: from - 1 };
        const slices = this.#runs.map(({ waveform, scale }) => {
          const time = Math.floor(from / scale);
          return waveform.slices(time, time)[0];
        });
        const ends = this.#runs.map(({ scale }, at) => ((slices[at]?.to ?? Infinity) + 1) * scale - 1);
        const to = Math.min(stretch.to, ...ends);
        const partings = yield* this.#within(pairs, { from, to }, from === stretch.from ? [] : slices);
        if (partings.length > 0) return { partings };
        from = to + 1;
      }
    }
    return { partings: [] };
  }

  /** `slices` are given if the runs are known to agree just before the range. */
  *#within(pairs: Pair[], { from, to }: Slice, slices: (Slice | undefined)[]): Work<Parting[]> {
    const partings: Parting[] = [];
    let nextSort = ENOUGH;
    const byTime = (a: Parting, b: Parting) => a.time - b.time;
    for (const [index, pair] of pairs.entries()) {
      if (index % 100 === 0) yield;
      this.#read++;
      const parting = this.#isAlike(pair, slices) ? undefined : yield* this.#first(pair, from, to);
      if (!parting || partings.push(parting) < nextSort) continue;
      to = partings.toSorted(byTime)[ENOUGH - 1]?.time ?? to;
      nextSort *= 2;
    }
    return partings.filter(({ time }) => time <= to).toSorted(byTime);
  }

  #isAlike({ signal, other }: Pair, [ourSlice, theirSlice]: (Slice | undefined)[]): boolean {
    if (!ourSlice || !theirSlice) return false;
    const [ours, theirs] = this.#runs;
    const a = ours.waveform.activity(signal.net, ourSlice);
    const b = theirs.waveform.activity(other.net, theirSlice);
    if (a.count === 0 && b.count === 0) return true;
    const isSameSlice = ourSlice.from === theirSlice.from && ourSlice.to === theirSlice.to;
    const isSameForm = isSameSlice && ours.scale === theirs.scale && signal.width === other.width;
    return isSameForm && asBuffer(a.bytes).equals(b.bytes);
  }

  *#first(pair: Pair, from: number, to: number): Work<Parting | undefined> {
    const isEvent = pair.signal.type === "event" || pair.other.type === "event";
    const ours = yield* Track.open(this.#runs[0], pair.signal.net, from, to);
    const theirs = yield* Track.open(this.#runs[1], pair.other.net, from, to);
    this.#read += COST_OF_OPENING;
    for (let time = from; time <= to; time = Math.min(ours.nextTime, theirs.nextTime)) {
      if (isEvent) ours.value = theirs.value = "0";
      const [value, expected] = [ours.advance(time), theirs.advance(time)];
      if (value !== undefined && expected !== undefined && !this.#agree(value, expected))
        return { ...pair, time, value, expected };
      if (++this.#read % 2000 === 0) yield;
    }
    return undefined;
  }
}

/** One net's value as time goes on. */
class Track {
  value: string | undefined;
  nextTime = -1;
  #next: Change | undefined;
  readonly #changes: Iterator<Change | undefined, undefined>;
  readonly #scale: number;

  static *open({ waveform, scale }: Scaled, net: number, from: number, to: number): Work<Track> {
    const first = yield* waveform.valueAt(net, Math.floor(from / scale));
    const changes = waveform.changes(net, Math.ceil(from / scale), Math.floor(to / scale));
    return new Track(first?.value, changes, scale);
  }

  constructor(value: string | undefined, changes: Iterator<Change | undefined, undefined>, scale: number) {
    this.value = value;
    this.#changes = changes;
    this.#scale = scale;
  }

  advance(time: number): string | undefined {
    while (this.nextTime <= time) {
      this.value = this.#next?.value ?? this.value;
      const step = this.#changes.next();
      this.#next = step.value;
      this.nextTime = step.done ? Infinity : step.value ? step.value.time * this.#scale : -1;
    }
    return this.value;
  }
}
