// How a step relates to the clocks. It is a cycle if one edge of one input clocks everything, and otherwise
// any one change of the inputs, clocks among them.
import { type Graph, FALSE, type Bit, nodeOf, not, TRUE } from "../model/graph.ts";
import type { Machine, Side, State } from "./machine.ts";
import type { Register } from "./parts.ts";

export type Registers = [Side, Register][];

export interface Cycles {
  /** Rises at the end of a step. Undefined if nothing is clocked. */
  clock?: Bit;
  /** Whether it does. An asynchronous reset can come and go between two edges, so then this is an input. */
  tick: Bit;
}

/** What a clock pin is wired to, through any inverters. */
export function sourceOf(graph: Graph, pin: Bit): Bit {
  const seen = new Set<number>();
  let bit = pin;
  for (; !seen.has(bit); bit = (graph.driverOf(bit) ?? bit & ~1) ^ (bit & 1)) seen.add(bit);
  return bit;
}

export const clocksOf = ({ graph }: Machine, registers: Registers): Bit[] => {
  const pins = new Set(registers.flatMap(([, { clocked }]) => clocked?.clock ?? []));
  return [...new Set(Array.from(pins, (pin) => sourceOf(graph, pin)))];
};

function stateOf(machine: Machine, side: Side, { name, bit }: Register, role: string, init?: boolean) {
  const state: State = { kind: "state", side, name, bit: `${bit}${role}`, init, next: FALSE };
  return [machine.add(state), state] as const;
}

const loaded = (graph: Graph, { load }: Register, otherwise: Bit) =>
  load ? graph.mux(load.when, load.value, otherwise) : otherwise;

/** Undefined if cycles would hide something. The caller must also see that nothing reads the clock as data. */
export function connectByCycle(machine: Machine, registers: Registers): Cycles | undefined {
  const { graph } = machine;
  const [clock, ...others] = clocksOf(machine, registers);
  if (others.length > 0 || (clock !== undefined && machine.leaves.get(nodeOf(clock))?.kind !== "input"))
    return undefined;
  if (registers.some(([, { clocked, load }]) => load && !clocked)) return undefined;
  const tick = registers.some(([, { load }]) => load) ? machine.input() : TRUE;
  for (const [side, register] of registers) {
    const [held, state] = stateOf(machine, side, register, "", register.init);
    graph.drive(register.q, loaded(graph, register, held));
    state.next = loaded(graph, register, graph.mux(tick, register.clocked?.d ?? held, held));
  }
  return { clock, tick };
}

/** At an edge, a flip-flop takes what its input was in the step before. The first step has no edge. */
export function connectByChange(machine: Machine, registers: Registers): void {
  const { graph } = machine;
  const edges = new Map<Bit, Bit>();
  const edgeOf = (side: Side, register: Register, clock: Bit) => {
    const known = edges.get(clock);
    if (known !== undefined) return known;
    const [was, state] = stateOf(machine, side, register, " clock", true);
    state.next = clock;
    // Both designs see the same edges of an input.
    if (machine.leaves.get(nodeOf(clock))?.kind === "input") state.side = undefined;
    edges.set(clock, graph.and(clock, not(was)));
    return graph.and(clock, not(was));
  };
  for (const [side, register] of registers) {
    const { q, init, clocked } = register;
    const [held, state] = stateOf(machine, side, register, "", init);
    state.next = q;
    let value = held;
    if (clocked) {
      const [sampled, sample] = stateOf(machine, side, register, " input", false);
      sample.next = loaded(graph, register, clocked.d);
      value = graph.mux(edgeOf(side, register, sourceOf(graph, clocked.clock)), sampled, held);
    }
    graph.drive(q, loaded(graph, register, value));
  }
}
