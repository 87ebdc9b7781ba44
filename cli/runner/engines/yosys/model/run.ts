// A run of the model: the solver's choices, and all that follows from them.
import { AND, type Bit, FREE, type Freedom, type Graph, nodeOf, REGISTER, WIRE } from "./graph.ts";

export interface Run {
  /** The free nodes that were chosen, and the registers whose start was. */
  nodes: number[];
  /** For each step, a digit for each of those nodes. */
  steps: string[];
}

export const UNKNOWN = 2;

export interface Replay {
  /** The choices to take as unknown, which shows whether a value depends on them. */
  unknown?: Freedom[];
  /** A clock to move: each step is then given twice, with it high and then low. */
  clock?: Bit;
}

/** Yields for each step a function that gives 0, 1 or `UNKNOWN` for any of `bits`, until the next step. */
export function* replay(graph: Graph, run: Run, bits: Bit[], { unknown = [], clock }: Replay = {}) {
  const { kinds, left, right } = graph;
  const cone = graph.cone(bits);
  const registers = cone.filter((node) => kinds[node] === REGISTER);
  const gates = cone.filter((node) => kinds[node] === AND || kinds[node] === WIRE);
  const open = cone.filter((node) => unknown.some((why) => graph.freedoms.get(node) === why));
  const values = new Uint8Array(graph.size);
  const valueOf = (bit: Bit = 0): number => {
    const value = values[nodeOf(bit)] ?? 0;
    return value === UNKNOWN ? value : value ^ (bit & 1);
  };
  for (const [step, digits] of run.steps.entries()) {
    for (const [at, node] of run.nodes.entries())
      if (kinds[node] === FREE || (step === 0 && node > 0)) values[node] = Number(digits[at] === "1");
    for (const node of open) values[node] = UNKNOWN;
    for (const level of clock === undefined ? [0] : [Number(step > 0), 0]) {
      if (clock !== undefined) values[nodeOf(clock)] = level ^ (clock & 1);
      for (const node of gates) {
        const [a, b] = [valueOf(left[node]), kinds[node] === AND ? valueOf(right[node]) : 1];
        values[node] = a === 0 || b === 0 ? 0 : Math.max(a, b);
      }
      yield valueOf;
    }
    const next = registers.map((node) => valueOf(left[node]));
    for (const [at, node] of registers.entries()) values[node] = next[at] ?? 0;
  }
}

/** For each of `bits`, the first step of a run in which it is surely true. */
export function firstSteps(graph: Graph, run: Run, bits: Bit[], options?: Replay): Map<Bit, number> {
  const found = new Map<Bit, number>();
  let step = 0;
  for (const valueOf of replay(graph, run, bits, options)) {
    for (const bit of bits) if (valueOf(bit) === 1 && !found.has(bit)) found.set(bit, step);
    step++;
  }
  return found;
}
