// The logic that follows every attempt of a property at once.
import { type Bit, FALSE, type Graph, not, type Word } from "../model/graph.ts";
import { automatonOf, type State } from "./automaton.ts";
import type { Property, Sequence } from "./property.ts";
import { Unsupported } from "./tokens.ts";

export class Monitor {
  /** Each is true when an attempt gets past all the left sides of implications. */
  readonly triggers: Bit[] = [];
  readonly #graph: Graph;
  readonly #operands: Word;
  readonly #tick: Bit;
  readonly #isEnabled: Bit;

  /** What its methods give counts only at a `tick`. While it is not enabled, all attempts end. */
  constructor(graph: Graph, operands: Word, tick: Bit, isEnabled: Bit) {
    this.#graph = graph;
    this.#operands = operands;
    this.#tick = tick;
    this.#isEnabled = isEnabled;
  }

  /** When an attempt that began at `start` fails. */
  fails(property: Property, start: Bit): Bit {
    if (property.form === "implies") return this.fails(property.effect, this.#matches(property.cause, start));
    if (property.form === "and")
      return this.#graph.any(property.sides.map((side) => this.fails(side, start)));
    this.triggers.push(start);
    return property.form === "not" ? this.#matches(property.body, start) : this.#misses(property, start);
  }

  /** When an attempt succeeds, other than for want of a left side. */
  succeeds(property: Property, start: Bit): Bit {
    if (property.form === "and" || property.form === "not")
      throw new Unsupported(`a cover has "${property.form}" or an if`);
    if (property.form !== "implies") return this.#matches(property, start);
    const { first, last, states } = automatonOf(this.#graph, property.cause, this.#operands);
    if ([first, last, ...states.map(({ next }) => next)].some(({ length }) => length > 1))
      throw new Unsupported("a cover has an implication whose left side can match in several ways");
    return this.succeeds(property.effect, this.#matches(property.cause, start));
  }

  /** Any match counts, so the attempts can share their states. */
  #matches(sequence: Sequence, start: Bit): Bit {
    const graph = this.#graph;
    const { first, last, states } = automatonOf(graph, sequence, this.#operands);
    const passes = new Map(states.map((state) => [state, graph.wire()]));
    const arrivals = this.#arrivals(passes);
    for (const [state, wire] of passes) {
      const isActive = graph.or(
        first.includes(state) ? start : FALSE,
        this.#delayed(arrivals.get(state) ?? FALSE),
      );
      graph.drive(wire, graph.and(isActive, state.test));
    }
    return graph.any(last.map((state) => passes.get(state) ?? FALSE));
  }

  /** One attempt's match must not excuse another, so each age of an attempt has states of its own. */
  #misses(sequence: Sequence, start: Bit): Bit {
    const graph = this.#graph;
    const { first, last, isEndless, isOptional } = automatonOf(graph, sequence, this.#operands);
    if (isEndless) throw new Unsupported("it can wait for ever, which no finite run can refute");
    if (isOptional) throw new Unsupported("its sequence can match no cycles at all");
    let missed = first.length === 0 ? start : FALSE;
    for (let active = new Map(first.map((state) => [state, start])); active.size > 0;) {
      const passes = new Map([...active].map(([state, bit]) => [state, graph.and(bit, state.test)]));
      const isOpen = not(graph.any(last.map((state) => passes.get(state) ?? FALSE)));
      const arrivals = this.#arrivals(passes);
      const isStuck = graph.and(graph.any([...active.values()]), not(graph.any([...arrivals.values()])));
      missed = graph.or(missed, graph.and(isOpen, isStuck));
      active = new Map([...arrivals].map(([state, bit]) => [state, this.#delayed(graph.and(bit, isOpen))]));
    }
    return missed;
  }

  #arrivals(passes: Map<State, Bit>): Map<State, Bit> {
    const arrivals = new Map<State, Bit>();
    for (const [{ next }, bit] of passes)
      for (const state of next) arrivals.set(state, this.#graph.or(arrivals.get(state) ?? FALSE, bit));
    return arrivals;
  }

  #delayed(bit: Bit): Bit {
    const graph = this.#graph;
    if (bit === FALSE) return FALSE;
    return graph.register(FALSE, (held) => graph.and(this.#isEnabled, graph.mux(this.#tick, bit, held)));
  }
}
