// A clock's rising edges, as Verilog's `posedge` has them: from 0 to anything else, and from x or z to 1.
import { invalidArgument } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { type Chosen, chooseOne } from "../choose.ts";
import type { Waveform } from "../waveform.ts";
import { type Reading, Track } from "./track.ts";

export function* chooseClock(waveform: Waveform, name: string): Work<Chosen> {
  const clock = yield* chooseOne(waveform, name, "clock");
  if (clock.width === 1 && !clock.signal.type) return clock;
  const advice = clock.signal.type ? "" : ` Select one, as in ${clock.name}[0].`;
  throw invalidArgument("clock", `A clock is one bit, and ${clock.name} is not.${advice}`);
}

const levelOf = (bit: string) => (bit === "0" || bit === "l" ? 0 : bit === "1" || bit === "h" ? 2 : 1);

/** The edges in one recorded stretch. Its first value is no edge, as nothing is known before it. */
export class Edges {
  readonly #reading: Reading;
  readonly #clock: Chosen;
  readonly #track: Track;

  constructor(reading: Reading, clock: Chosen) {
    this.#reading = reading;
    this.#clock = clock;
    this.#track = new Track(reading, clock);
  }

  /** The first edge from one time to another. `from` must be later than the edge that was last given. */
  *first(from: number, to = this.#reading.stretch.to): Work<number | undefined> {
    const track = this.#track;
    const { stretch, meter } = this.#reading;
    let before: string | undefined;
    if (from > to) return undefined;
    for (let time = Math.max(from - 1, stretch.from); time <= to; time = track.until) {
      if (!track.step(time)) yield* track.goTo(time);
      if (before && track.value && levelOf(track.value) > levelOf(before)) return time;
      before = track.value;
      if (meter.isDue()) yield;
    }
    return undefined;
  }

  /** The last edge before a time. A waveform is read forwards, so this tries ever longer ranges. */
  *lastBefore(time: number): Work<number | undefined> {
    const { stretch } = this.#reading;
    for (let [to, length] = [time - 1, 1024]; to > stretch.from; to -= length, length *= 32) {
      const edges = new Edges(this.#reading, this.#clock);
      let last: number | undefined;
      for (let edge = yield* edges.first(to - length + 1, to); edge !== undefined;) {
        last = edge;
        edge = yield* edges.first(edge + 1, to);
      }
      if (last !== undefined) return last;
    }
    return undefined;
  }
}
