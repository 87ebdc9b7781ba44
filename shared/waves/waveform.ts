// A recorded waveform as its queries see it, whatever form it is stored in.
import type { Work } from "../base/pacer.ts";
import type { Recording, Unrecorded } from "./recording.ts";

export interface Signal {
  /** The whole dotted name, without its range. */
  name: string;
  width: number;
  /** Such as `[7:4]`, or the empty text. */
  range: string;
  /** The type is absent for a bit or a vector. */
  type?: "real" | "event";
  /** Signals that the simulator wrote under one identifier code share a net, and so all their values. */
  net: number;
}

export interface Change {
  time: number;
  /**
   * Every bit in lower case, most significant first, as `0`, `1`, `x`, `z` or VHDL's `u`, `w`, `l`, `h` and `-`.
   * A real or a string is its text behind `=`. An event's firing is `1`.
   */
  value: string;
}

/** A stretch of time that is stored as one piece, with both ends included. It holds a few MiB of the VCD. */
export interface Slice {
  from: number;
  to: number;
}

/** What a net did in one slice. It costs no reading of single changes. */
export interface Activity {
  /** How many of its changes lie in the slice. */
  count: number;
  /**
   * The changes as they are stored. If two waveforms have a slice with the same ends, and two nets of one width have
   * equal bytes in it, they have the same changes there. Unequal bytes prove nothing.
   */
  bytes: Uint8Array;
}

export interface Waveform {
  /** The unit of all times, such as `10ps`. */
  readonly timescale: string | null;
  /** The first recorded time, or null if there is none. */
  readonly startTime: number | null;
  readonly endTime: number;
  /** Why there is nothing after `endTime`. */
  readonly stop: Recording["stop"];
  /** False if the file ended among its declarations, or had more than are kept. */
  readonly hasAllSignals: boolean;

  /** In the order of their declarations. They are read afresh for each use, so that they need not be held. */
  signals(): Iterable<Signal>;
  /** The stretches between `startTime` and `endTime` in which recording was off, that touch this range. */
  gaps(from: number, to: number): Iterable<Unrecorded>;
  /**
   * A net's value at the end of a time step, with the time since which it has held. Undefined if it has none:
   * before its first value, in a gap, or after the end.
   */
  valueAt(net: number, time: number): Work<Change | undefined>;
  /**
   * A net's changes from one time to another, both included: its value at the end of each time step in which
   * that differs from before. It gives undefined now and then, where its caller may pause.
   */
  changes(net: number, from: number, to: number): Iterator<Change | undefined, undefined>;
  /** Whether one of those changes has bits that are neither 0 nor 1, and not `z` in all. It is quicker than `changes`. */
  hasUnknown(net: number, from: number, to: number): Work<boolean>;
  /**
   * The slices that touch a range, in order and without holes. Runs that are alike mostly have the same slices.
   * Only a few stay in memory, so to read many nets, finish one slice before the next.
   */
  slices(from: number, to: number): Slice[];
  activity(net: number, slice: Slice): Activity;
  /**
   * False only if a net has a value all through a slice, and that is never these bits, of 0 and 1, nor VHDL's
   * weak form of them. It is much quicker than reading the changes.
   */
  mayHave(net: number, bits: string, slice: Slice): boolean;
}
