// Reads a stored waveform, a block at a time.
import { LRUCache } from "lru-cache";
import { MiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { asBuffer } from "../base/text.ts";
import { ByteReader, countUpTo } from "./byte-list.ts";
import type { Unrecorded } from "./recording.ts";
import {
  type Contents,
  readBlock,
  readContents,
  readJson,
  type SliceHead,
  sliceHead,
  type StoredBytes,
} from "./stored-form.ts";
import { entriesOf, Track } from "./track.ts";
import type { Variable } from "./vcd-header.ts";
import type { Activity, Change, Slice, Waveform } from "./waveform.ts";

/** For each of the three caches. A comparison has two waveforms open. */
const CACHE_BYTES = 6 * MiB;
const OBJECT_BYTES = 300;
const CHANGES_BETWEEN_PAUSES = 2048;

/** A value that is larger than the cache still gets in, or each use would read it again. */
const cache = <Value extends object>(sizeOf: (value: Value) => number) =>
  new LRUCache<number, Value>({
    maxSize: CACHE_BYTES,
    sizeCalculation: (value) => Math.min(OBJECT_BYTES + sizeOf(value), CACHE_BYTES / 2),
  });

export class StoredWaveform implements Waveform {
  readonly timescale: string | null;
  readonly startTime: number | null;
  readonly endTime: number;
  readonly stop: Contents["stop"];
  readonly hasAllSignals: boolean;
  readonly contents: Contents;
  readonly stored: StoredBytes;
  readonly #heads = cache<SliceHead>(({ gaps, blocks }) => 80 * (gaps.length + blocks.length));
  readonly #blocks = cache<{ bytes: Uint8Array; entries: Uint32Array }>(
    ({ bytes, entries }) => bytes.length + entries.byteLength,
  );
  readonly #tracks = cache<Track>(({ count, bytes }) => OBJECT_BYTES + 12 * count + bytes.length);

  constructor(stored: StoredBytes) {
    this.stored = stored;
    this.contents = readContents(stored);
    this.timescale = this.contents.timescale;
    this.startTime = this.contents.startTime;
    this.endTime = this.contents.endTime;
    this.stop = this.contents.stop;
    this.hasAllSignals = this.contents.lacksSignals === null;
  }

  *signals(): Generator<Variable> {
    for (const page of this.contents.signals) {
      for (const line of asBuffer(readBlock(this.stored, page)).toString("latin1").split("\n")) {
        const [name, width, range = "", type, net, code = ""] = line.split("\t");
        if (!name) continue;
        const variable: Variable = { name, width: Number(width), range, net: Number(net), code };
        if (type === "real" || type === "event") variable.type = type;
        yield variable;
      }
    }
  }

  *gaps(from: number, to: number): Generator<Unrecorded, undefined> {
    const slices = this.sliceNumbers(from, to);
    const [first, last] = [slices[0], slices.at(-1)];
    if (first === undefined || last === undefined) return;
    // Most recordings have no gap, and the last slice tells that of all the others.
    const hasEarlier = this.head(last).earlierGap >= (this.contents.sliceTimes[first] ?? 0);
    for (const slice of hasEarlier ? slices : [last]) {
      for (const [start, end, why] of this.head(slice).gaps)
        if (start <= to && (end ?? from) >= from) yield { from: start, to: end, why };
    }
  }

  *valueAt(net: number, time: number): Work<Change | undefined> {
    const slice = countUpTo(this.contents.sliceTimes, time) - 1;
    if (slice < 0 || time > this.endTime) return undefined;
    if (!this.#tracks.has(this.#keyOf(net, slice))) yield;
    let track = this.track(net, slice);
    if (track.countUpTo(time) === 0 && track.slicesBack > 0)
      track = this.track(net, slice - track.slicesBack);
    const count = track.countUpTo(time);
    if (count === 0) return undefined;
    const change = track.change(count - 1);
    if (track.isEvent) return change.time === time ? change : undefined;
    const isKept = track.isConstant && change.time === this.startTime;
    return isKept || change.time > this.#lastGap(slice, time) ? change : undefined;
  }

  *changes(net: number, from: number, to: number): Generator<Change | undefined, undefined> {
    for (const slice of this.sliceNumbers(from, to)) {
      const track = this.track(net, slice);
      for (let number = track.countUpTo(from - 1), end = track.countUpTo(to); number < end;) {
        yield track.change(number++);
        if (number % CHANGES_BETWEEN_PAUSES === 0) yield undefined;
      }
      yield undefined;
    }
  }

  *hasUnknown(net: number, from: number, to: number): Work<boolean> {
    for (const slice of this.sliceNumbers(from, to)) {
      if (!this.#tracks.has(this.#keyOf(net, slice))) yield;
      if (this.track(net, slice).hasUnknown(from, to)) return true;
    }
    return false;
  }

  slices(from: number, to: number): Slice[] {
    const { sliceTimes } = this.contents;
    return this.sliceNumbers(from, to).map((slice) => ({
      from: sliceTimes[slice] ?? 0,
      to: (sliceTimes[slice + 1] ?? this.endTime + 1) - 1,
    }));
  }

  activity(net: number, { from }: Slice): Activity {
    return this.#readTrack(net, countUpTo(this.contents.sliceTimes, from) - 1);
  }

  mayHave(net: number, bits: string, { from }: Slice): boolean {
    const { sliceTimes } = this.contents;
    const slice = countUpTo(sliceTimes, from) - 1;
    const track = this.#readTrack(net, slice);
    const earlier = slice - track.slicesBack;
    // A net may lack a value before its first change, and after a gap.
    if (earlier === slice || this.#lastGap(slice, Infinity) >= (sliceTimes[earlier] ?? 0)) return true;
    return track.mayTake(bits) || this.#readTrack(net, earlier).mayTake(bits);
  }

  sliceNumbers(from: number, to: number): number[] {
    if (from > Math.min(to, this.endTime)) return [];
    const first = Math.max(countUpTo(this.contents.sliceTimes, from) - 1, 0);
    return Array.from(
      { length: countUpTo(this.contents.sliceTimes, to) - first },
      (_, index) => first + index,
    );
  }

  head(slice: number): SliceHead {
    const place = this.contents.slices[slice];
    if (!place) throw new RangeError("The waveform has no such slice.");
    return through(this.#heads, slice, () => readJson(this.stored, place, sliceHead));
  }

  track(net: number, slice: number): Track {
    return through(this.#tracks, this.#keyOf(net, slice), () => {
      const track = this.#readTrack(net, slice);
      track.detach();
      return track;
    });
  }

  #keyOf(net: number, slice: number): number {
    return net * this.contents.slices.length + slice;
  }

  #readTrack(net: number, slice: number): Track {
    const { firstNets, blocks } = this.head(slice);
    const number = countUpTo(firstNets, net) - 1;
    const place = blocks[number];
    if (!place) throw new RangeError("The waveform has no such net.");
    const block = through(this.#blocks, place[0], () => {
      const bytes = readBlock(this.stored, place);
      return { bytes, entries: entriesOf(bytes) };
    });
    const start = block.entries[net - (firstNets[number] ?? 0)];
    if (start === undefined) throw new RangeError("The waveform has no such net.");
    return new Track(new ByteReader(block.bytes, start), this.contents.sliceTimes[slice] ?? 0);
  }

  /** When the last gap up to a time began, or -1. */
  #lastGap(slice: number, time: number): number {
    const { gaps, earlierGap } = this.head(slice);
    return gaps.findLast(([from]) => from <= time)?.[0] ?? earlierGap;
  }
}

function through<Value extends object>(kept: LRUCache<number, Value>, key: number, read: () => Value): Value {
  let value = kept.get(key);
  if (!value) kept.set(key, (value = read()));
  return value;
}
