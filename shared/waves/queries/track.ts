// Follows a signal forwards in time, and reads only the slices in which it is asked for.
import type { Work } from "../../base/pacer.ts";
import { bitsOf, type Chosen } from "../choose.ts";
import type { Change, Waveform } from "../waveform.ts";
import type { Stretch } from "./coverage.ts";

const UNITS_BETWEEN_PAUSES = 4000;
/** A seek takes about as long as reading this many changes. */
const SEEK_COST = 32;
/** Opening a slice takes this, and more for each of the net's changes in it. */
const SLICE_COST = 2000;

/** Counts a query's work, in units of about one change read, so that it can pause and stop. */
export class Meter {
  spent = 0;
  #pausedAt = 0;

  /** True once for each stretch of work. */
  isDue(): boolean {
    if (this.spent - this.#pausedAt < UNITS_BETWEEN_PAUSES) return false;
    this.#pausedAt = this.spent;
    return true;
  }
}

/** What the tracks of one recorded stretch share. */
export interface Reading {
  waveform: Waveform;
  stretch: Stretch;
  meter: Meter;
}

export class Track {
  /** At the time that was last gone to. Undefined if the signal has none there. */
  value: string | undefined;
  /** The value holds at least until just before this time. */
  until = 0;
  readonly #reading: Reading;
  readonly #chosen: Chosen;
  readonly #cost: number;
  #changes: Iterator<Change | undefined, undefined> | undefined;
  /** The change at `until`. */
  #next: Change | undefined;
  /** The last time that `#changes` covers. */
  #end = -1;
  /** Whether the last `step` met so many changes that a seek is quicker. */
  #isFarBehind = false;

  constructor(reading: Reading, chosen: Chosen) {
    this.#reading = reading;
    this.#chosen = chosen;
    this.#cost = 1 + (chosen.signal.width >> 6);
  }

  /** Goes to a time, no earlier than the last. False if that takes a pause or a seek: then use `goTo`. */
  step(time: number): boolean {
    if (time > this.#end) return false;
    const { meter } = this.#reading;
    for (let steps = 0; this.until <= time; steps++) {
      if (this.#next) this.value = bitsOf(this.#chosen, this.#next.value);
      this.#next = undefined;
      this.#isFarBehind = steps === SEEK_COST;
      if (this.#isFarBehind) return false;
      meter.spent += this.#cost;
      const next = this.#changes?.next();
      if (!next || next.done) this.until = this.#end + 1;
      else if (!next.value) return false;
      else {
        this.#next = next.value;
        this.until = next.value.time;
      }
    }
    return true;
  }

  *goTo(time: number): Work<void> {
    do {
      if (time > this.#end || this.#isFarBehind) yield* this.#seek(time);
      if (this.#reading.meter.isDue()) yield;
    } while (!this.step(time));
  }

  *#seek(time: number): Work<void> {
    const { waveform, stretch, meter } = this.#reading;
    const { net } = this.#chosen.signal;
    const [slice = stretch] = waveform.slices(time, time);
    // The value at the end of one slice is the value before the next.
    const goesOn = this.#changes && this.until > this.#end && slice.from === this.until;
    meter.spent += SEEK_COST;
    if (time > this.#end) meter.spent += SLICE_COST + (waveform.activity(net, slice).count >> 2);
    if (!goesOn) {
      const found = yield* waveform.valueAt(net, time);
      this.value = found && bitsOf(this.#chosen, found.value);
    }
    const from = goesOn ? slice.from : time + 1;
    this.#end = Math.min(slice.to, stretch.to);
    this.#changes = from <= this.#end ? waveform.changes(net, from, this.#end) : [].values();
    [this.#next, this.until, this.#isFarBehind] = [undefined, from - 1, false];
  }
}

/** Takes VHDL's weak values for 0 and 1, and its other values for x. */
export const fourState = (bits: string): string =>
  /[^01xz]/.test(bits)
    ? bits
        .replaceAll("l", "0")
        .replaceAll("h", "1")
        .replaceAll(/[^01z]/g, "x")
    : bits;
