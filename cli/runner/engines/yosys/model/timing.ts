// What a step of the model is. With one clock it is a cycle. With any other clocking it is an instant at which
// each input may change, clocks too, so that every order of edges is tried.
import { type Bit, FALSE, type Graph, not, TRUE } from "./graph.ts";

export interface Timing {
  /** Whether the step has a rising edge of a clock. */
  ticks(clock: Bit): Bit;
  /** The value that such an edge sees. */
  sampled(bit: Bit): Bit;
  /** A stored bit. `next` gives what it holds after the edges, and `shown` what comes out meanwhile. */
  stored(initial: Bit, next: (held: Bit) => Bit, shown?: (held: Bit) => Bit): Bit;
}

export const inCycles = (graph: Graph): Timing => ({
  ticks: () => TRUE,
  sampled: (bit) => bit,
  stored: (initial, next, shown = (held) => held) => shown(graph.register(initial, next)),
});

/** `isGlobal` tells the clock that ticks in every step, which formal tools offer. */
export function inInstants(graph: Graph, isGlobal: (clock: Bit) => boolean): Timing {
  const earlier = new Map<Bit, Bit>();
  const sampled = (bit: Bit) => {
    const value = earlier.get(bit) ?? (bit <= TRUE ? bit : graph.previous(bit));
    earlier.set(bit, value);
    return value;
  };
  return {
    ticks: (clock) => (isGlobal(clock) ? not(graph.isFirst) : graph.and(clock, sampled(not(clock)))),
    sampled,
    stored(initial, next, shown = (held) => held) {
      let value = FALSE;
      graph.register(initial, (held) => (value = shown(next(held))));
      return value;
    },
  };
}
