// Parts a VCD's changes into slices of time.
import { MiB } from "../base/limits.ts";
import type { BlockWriter, Contents, Place, SliceHead } from "./stored-form.ts";
import { TrackWriter } from "./track-writer.ts";
import { type ChangeListener, ChangeReader } from "./vcd-changes.ts";
import type { NetCodes } from "./vcd-words.ts";

export interface SliceSizes {
  /** A slice holds this much of the VCD, or up to three times as much. */
  sliceBytes: number;
  /** Each net costs every slice a few bytes, so many nets make slices longer. */
  sliceBytesPerNet: number;
  blockBytes: number;
  markBytes: number;
}

const MAX_SLICE_BYTES = 8 * MiB;

export class SliceWriter implements ChangeListener {
  readonly reader: ChangeReader;
  readonly #out: BlockWriter;
  readonly #tracks: TrackWriter;
  readonly #sizes: SliceSizes;
  readonly #sliceBytes: number;
  readonly #times: number[] = [];
  readonly #heads: Place[] = [];
  #earlierGap = -1;

  // The current slice. The first begins at the recording's start, which is not known at once.
  #from: number | undefined;
  #offset: number;
  #gaps: SliceHead["gaps"] = [];
  #marks: [time: number, offset: number][] = [];
  /** Once it is full, it ends at a multiple of this. Runs that are alike then have the same slices. */
  #grain: number | undefined;

  /** `offset` is where the changes begin in the VCD. */
  constructor(out: BlockWriter, codes: NetCodes, shapes: number[], offset: number, sizes: SliceSizes) {
    this.reader = new ChangeReader(codes, this);
    this.#out = out;
    this.#tracks = new TrackWriter(shapes);
    this.#offset = offset;
    this.#sizes = sizes;
    this.#sliceBytes = Math.max(
      sizes.sliceBytes,
      Math.min(shapes.length * sizes.sliceBytesPerNet, MAX_SLICE_BYTES),
    );
  }

  change(net: number, text: Uint8Array, start: number, end: number): void {
    this.#tracks.write(net, text, start, end, this.reader);
  }

  gap(from: number, resumes: number): void {
    this.#gaps.push([from, resumes - 1, "dump_off"]);
  }

  step(next: number, offset: number): void {
    const { time, offSince } = this.reader;
    const from = this.#endStep();
    // A gap lies within one slice, and between two marks.
    if (offSince !== undefined) return;
    const size = offset - this.#offset;
    if (size >= this.#sliceBytes) {
      const grain =
        size >= 3 * this.#sliceBytes ? 1 : (this.#grain ??= 2 ** Math.floor(Math.log2(next - from)));
      const boundary = next - (next % grain);
      if (boundary > time) {
        this.#endSlice(from, offset);
        this.#from = boundary;
        return;
      }
    }
    if (offset - (this.#marks.at(-1)?.[1] ?? this.#offset) >= this.#sizes.markBytes)
      this.#marks.push([next, offset]);
  }

  /** `lacksChanges` says that the file may lack some of its last step, whose values are then unknown. */
  end(
    offset: number,
    lacksChanges: boolean,
  ): Pick<Contents, "startTime" | "endTime" | "sliceTimes" | "slices"> {
    const { startTime, time, lastTime, offSince, unreadableFrom } = this.reader;
    const endTime = lastTime - Number(lacksChanges);
    if (startTime === undefined || startTime > endTime)
      return { startTime: null, endTime: Math.max(endTime, 0), sliceTimes: [], slices: [] };
    if (time <= endTime) this.#endStep();
    const lost = offSince ?? unreadableFrom ?? Infinity;
    if (lost <= endTime)
      this.#gaps.push([lost, null, unreadableFrom === undefined ? "dump_off" : "unreadable"]);
    const from = this.#from ?? startTime;
    if (from <= endTime) this.#endSlice(from, offset);
    return { startTime, endTime, sliceTimes: this.#times, slices: this.#heads };
  }

  /** Gives the slice's first time. */
  #endStep(): number {
    const { startTime = 0, time, offSince, unreadableFrom } = this.reader;
    const from = this.#from ?? startTime;
    this.#tracks.endStep(time - from, offSince === time || unreadableFrom === time, time === startTime);
    return from;
  }

  #endSlice(from: number, offset: number): void {
    const marks = this.#out.addJson({
      times: [from, ...this.#marks.map(([time]) => time)],
      offsets: [this.#offset, ...this.#marks.map(([, at]) => at), offset],
    });
    const blocks = this.#tracks.endSlice(this.#out, this.#sizes.blockBytes);
    const head: SliceHead = { ...blocks, gaps: this.#gaps, earlierGap: this.#earlierGap, marks };
    this.#times.push(from);
    this.#heads.push(this.#out.addJson(head));
    this.#earlierGap = this.#gaps.at(-1)?.[0] ?? this.#earlierGap;
    [this.#offset, this.#gaps, this.#marks, this.#grain] = [offset, [], [], undefined];
  }
}
