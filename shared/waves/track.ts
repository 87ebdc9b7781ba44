// One net's records in one slice.
import { ByteReader, countUpTo } from "./byte-list.ts";
import { IS_CONSTANT, IS_EVENT, WIDTH_UNIT } from "./stored-form.ts";
import { finderOf, readValue, skipUnknown, skipValue } from "./stored-value.ts";
import type { Activity, Change } from "./waveform.ts";

/** Where each net's entry begins in a block. */
export function entriesOf(block: Uint8Array): Uint32Array {
  const starts: number[] = [];
  for (const reader = new ByteReader(block); reader.at < block.length;) {
    starts.push(reader.at);
    for (let field = 0; field < 3; field++) reader.number();
    const length = reader.number();
    reader.at += length;
  }
  return Uint32Array.from(starts);
}

export class Track implements Activity {
  readonly width: number;
  readonly isEvent: boolean;
  readonly isConstant: boolean;
  /** How many slices back its last earlier change lies, or 0 if it has none. */
  readonly slicesBack: number;
  readonly count: number;
  bytes: Uint8Array;
  readonly #from: number;
  #index: { times: Float64Array; starts: Uint32Array } | undefined;

  /** `from` is the slice's first time. */
  constructor(entry: ByteReader, from: number) {
    const shape = entry.number();
    this.width = Math.floor(shape / WIDTH_UNIT);
    this.isEvent = (shape & IS_EVENT) > 0;
    this.isConstant = (shape & IS_CONSTANT) > 0;
    this.slicesBack = entry.number();
    const [count, length] = [entry.number(), entry.number()];
    this.bytes = entry.bytes.subarray(entry.at, entry.at + length);
    this.count = Math.min(count, this.bytes.length);
    this.#from = from;
  }

  /** Lets go of its block, which a cache of tracks would otherwise keep in memory uncounted. */
  detach(): void {
    this.bytes = new Uint8Array(this.bytes);
  }

  /** How many of its changes come no later than a time. */
  countUpTo(time: number): number {
    return time < this.#from ? 0 : countUpTo((this.#index ??= this.#readIndex()).times, time);
  }

  change(number: number): Change {
    const { times, starts } = (this.#index ??= this.#readIndex());
    const value = readValue(new ByteReader(this.bytes, starts[number]), this.width);
    return { time: times[number] ?? 0, value };
  }

  /** Whether one of its changes may be to these bits. */
  mayTake(bits: string): boolean {
    const isNext = finderOf(bits);
    for (const reader = new ByteReader(this.bytes); reader.at < this.bytes.length;) {
      reader.number();
      if (isNext(reader)) return true;
    }
    return false;
  }

  /** Whether a change from one time to another is to an unknown value. */
  hasUnknown(from: number, to: number): boolean {
    const { starts } = (this.#index ??= this.#readIndex());
    const reader = new ByteReader(this.bytes);
    for (let number = this.countUpTo(from - 1), end = this.countUpTo(to); number < end; number++) {
      reader.at = starts[number] ?? 0;
      if (skipUnknown(reader)) return true;
    }
    return false;
  }

  /** The steps in which the file names this net, with a change or without. */
  *mentions(): Generator<number, undefined> {
    const reader = new ByteReader(this.bytes);
    for (let time = this.#from; reader.at < this.bytes.length; skipValue(reader))
      yield (time += reader.number());
  }

  #readIndex() {
    const [times, starts] = [new Float64Array(this.count), new Uint32Array(this.count)];
    const reader = new ByteReader(this.bytes);
    for (let time = this.#from, found = 0; found < this.count && reader.at < this.bytes.length;) {
      times[found] = time += reader.number();
      starts[found] = reader.at;
      if (skipValue(reader)) found++;
    }
    return { times, starts };
  }
}
