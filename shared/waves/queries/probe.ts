// Reads a condition's signals only when it asks for them, so that a search skips what cannot change the result.
import type { Work } from "../../base/pacer.ts";
import type { Chosen } from "../choose.ts";
import { type Reading, Track } from "./track.ts";

/** `?` where a value that would decide it was not recorded. */
export type Truth = string;
export type Test = (probe: Probe) => Truth;

export interface Operand {
  chosen: Chosen;
  /** Whether a function such as `$rose` reads its earlier value too. */
  looksBack: boolean;
}

interface Sampled {
  track: Track;
  looksBack: boolean;
  /** The times for which the two values were last read. */
  readAt: number;
  pastReadAt: number;
  now: string | undefined;
  past: string | undefined;
}

export class Probe {
  /** None of the signals that the last test read changes before this time. */
  until = 0;
  /** Whether the last test read a signal that differs from its earlier value. */
  sawChange = false;
  /** Whether the last test ruled out all times before `until`, without reading a signal. */
  hasSkipped = false;
  readonly #reading: Reading;
  readonly #sampled: Sampled[];
  #time = 0;
  #pastTime = 0;
  /** A track that could not be read without a pause. The test is run again once it has been. */
  #behind: { track: Track; time: number } | undefined;

  constructor(reading: Reading, operands: Operand[]) {
    this.#reading = reading;
    this.#sampled = operands.map(({ chosen, looksBack }) => ({
      track: new Track(reading, chosen),
      looksBack,
      readAt: -1,
      pastReadAt: -1,
      now: undefined,
      past: undefined,
    }));
  }

  /** Neither time may be earlier than the `time` of the last test, unless both are that time. */
  try(test: Test, time: number, pastTime: number): Truth | undefined {
    this.#time = time;
    this.#pastTime = pastTime;
    this.#behind = undefined;
    this.until = this.#reading.stretch.to + 1;
    this.sawChange = false;
    this.hasSkipped = false;
    const truth = test(this);
    return this.#behind ? undefined : truth;
  }

  /** What to do after a `try` that gave nothing. */
  *catchUp(test: Test): Work<Truth> {
    for (;;) {
      if (this.#behind) yield* this.#behind.track.goTo(this.#behind.time);
      const truth = this.try(test, this.#time, this.#pastTime);
      if (truth) return truth;
    }
  }

  get time(): number {
    return this.#time;
  }

  skipTo(time: number): void {
    this.until = Math.min(this.until, time);
    this.hasSkipped = true;
  }

  spend(units: number): void {
    this.#reading.meter.spent += units;
  }

  value(operand: number, isPast = false): string | undefined {
    const sampled = this.#sampled[operand];
    if (!sampled || this.#behind) return undefined;
    const { track, looksBack } = sampled;
    if (sampled.readAt !== this.#time) {
      if (looksBack && sampled.pastReadAt !== this.#time) {
        if (!this.#reach(track, this.#pastTime)) return undefined;
        sampled.past = track.value;
        sampled.pastReadAt = this.#time;
      }
      if (!this.#reach(track, this.#time)) return undefined;
      sampled.now = track.value;
      sampled.readAt = this.#time;
    }
    if (track.until < this.until) this.until = track.until;
    const past = looksBack && this.#pastTime !== this.#time ? sampled.past : sampled.now;
    if (past !== sampled.now) this.sawChange = true;
    return isPast ? past : sampled.now;
  }

  #reach(track: Track, time: number): boolean {
    if (!track.step(time)) this.#behind = { track, time };
    return !this.#behind;
  }
}
