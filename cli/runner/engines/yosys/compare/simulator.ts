// Runs a machine 32 times at once, one run in each bit of a number.
import { AND, type Bit, nodeOf } from "../model/graph.ts";
import type { Machine, State } from "./machine.ts";

export const ALL = -1;
export const POWER_UP = -1;
/** A leaf's value in a step, or at `POWER_UP` that of a state with no initial value. */
export type Stimulus = (step: number, node: number) => number;

export class Simulator {
  step = 0;
  readonly #values: Int32Array;
  /** Set where a value depends on no unknown and on no power-up. */
  readonly #known: Int32Array;
  readonly #gates: Int32Array;
  readonly #states: [number, State][];
  readonly #free: number[];
  readonly #drive: Stimulus;

  constructor(machine: Machine, partners: Map<number, number>, stimulus: Stimulus, ignoresInit = false) {
    const { graph, leaves } = machine;
    this.#drive = (step, node) => stimulus(step, partners.get(node) ?? node);
    [this.#values, this.#known] = [new Int32Array(graph.size), new Int32Array(graph.size).fill(ALL)];
    const gates = [];
    for (let node = 1; node < graph.size; node++)
      if (graph.kinds[node] === AND) gates.push(node, graph.left[node] ?? 0, graph.right[node] ?? 0);
    this.#gates = Int32Array.from(gates);
    this.#states = machine.states();
    this.#free = [...leaves].flatMap(([node, { kind }]) => (kind === "state" ? [] : node));
    for (const [node, leaf] of leaves) {
      const init = leaf.kind === "state" && !(ignoresInit && leaf.side) ? leaf.init : undefined;
      this.#values[node] = init === undefined ? this.#drive(POWER_UP, node) : -Number(init);
      if (init === undefined && leaf.kind !== "input") this.#known[node] = 0;
    }
  }

  value(bit: Bit): number {
    return (this.#values[nodeOf(bit)] ?? 0) ^ -(bit & 1);
  }

  known(bit: Bit): number {
    return this.#known[nodeOf(bit)] ?? 0;
  }

  /** Works out this step. `forced` signals are high, whatever the stimulus says. */
  settle(forced: Bit[] = []): void {
    const [values, known, gates] = [this.#values, this.#known, this.#gates];
    for (const node of this.#free) values[node] = this.#drive(this.step, node);
    for (const bit of forced) values[nodeOf(bit)] = (bit & 1) - 1;
    for (let at = 0; at < gates.length; at += 3) {
      const node = gates[at] ?? 0;
      const left = gates[at + 1] ?? 0;
      const right = gates[at + 2] ?? 0;
      const a = (values[left >> 1] ?? 0) ^ -(left & 1);
      const b = (values[right >> 1] ?? 0) ^ -(right & 1);
      const knowsA = known[left >> 1] ?? 0;
      const knowsB = known[right >> 1] ?? 0;
      values[node] = a & b;
      known[node] = (knowsA & knowsB) | (knowsA & ~a) | (knowsB & ~b);
    }
  }

  advance(): void {
    const values = this.#states.map(([, { next }]) => this.value(next));
    const known = this.#states.map(([, { next }]) => this.known(next));
    this.#states.forEach(([node], at) => {
      this.#values[node] = values[at] ?? 0;
      this.#known[node] = known[at] ?? 0;
    });
    this.step++;
  }
}

/** The simulator's `known` as gates and states of the machine itself, so that a solver can ask for it. */
export function addKnownLogic(machine: Machine): (bit: Bit) => Bit {
  const { graph, leaves } = machine;
  const known = new Int32Array(graph.size).fill(1);
  const knownOf = (bit: Bit) => known[nodeOf(bit)] ?? 0;
  const added: State[] = [];
  for (let node = 1; node < known.length; node++) {
    const leaf = leaves.get(node);
    if (leaf?.kind === "state") {
      const state = { ...leaf, side: undefined, init: leaf.init !== undefined };
      added.push(state);
      known[node] = machine.add(state);
    } else if (leaf) known[node] = Number(leaf.kind === "input");
    else if (graph.kinds[node] === AND) {
      const [a, b] = [graph.left[node] ?? 0, graph.right[node] ?? 0];
      const [knowsA, knowsB] = [knownOf(a), knownOf(b)];
      known[node] = graph.any([
        graph.and(knowsA, knowsB),
        graph.and(knowsA, a ^ 1),
        graph.and(knowsB, b ^ 1),
      ]);
    }
  }
  for (const state of added) state.next = knownOf(state.next);
  return knownOf;
}
