// Simulates both designs, and notes where they part. Every counterexample comes from here, the solver's too.
import { FALSE } from "../model/graph.ts";
import type { Match } from "./matching.ts";
import type { Compared, Pair } from "./pair.ts";
import { ALL, Simulator, type Stimulus } from "./simulator.ts";
import { NEVER_RESET } from "./stimuli.ts";

export interface Counterexample {
  /** It gives all 32 runs the same values. */
  stimulus: Stimulus;
  /** The last step, counted from 0. */
  step: number;
  outputs: string[];
  /** False if the new design's output is right for some power-up values or values of an `x`. */
  isCertain: boolean;
}

export interface Watched {
  counterexample?: Counterexample;
  /** The outputs that differed while `before` had no defined value, and the boxes whose inputs differed. */
  doubtful: Set<string>;
  /** The states that were thought alike, and differed. */
  parted: Set<number>;
}

/** A difference counts only where `before` is defined, since it then shows whatever that design powered up with. */
export function watch(
  pair: Pair,
  { partners, alike, from }: Match,
  stimulus: Stimulus,
  steps: number,
): Watched {
  const simulator = new Simulator(pair.machine, partners, stimulus);
  const found: Watched = { doubtful: new Set(), parted: new Set() };
  const runsOf = ({ before, after }: Compared) => {
    const runs = { any: 0, real: 0, certain: 0 };
    before.forEach((bit, at) => {
      const other = after[at] ?? FALSE;
      const differ = simulator.value(bit) ^ simulator.value(other);
      runs.any |= differ;
      runs.real |= differ & simulator.known(bit);
      runs.certain |= differ & simulator.known(bit) & simulator.known(other);
    });
    return runs;
  };
  // A box may never give the value that was chosen for it.
  const grades = pair.hasBoxes ? (["certain"] as const) : (["certain", "real"] as const);
  while (simulator.step < steps && !found.counterexample?.isCertain) {
    simulator.settle();
    const seen = pair.outputs.map((output) => ({ name: output.name, ...runsOf(output) }));
    for (const grade of grades) {
      const runs = seen.reduce((sum, each) => sum | each[grade], 0);
      if (runs === 0 || (found.counterexample && grade === "real")) continue;
      const run = 31 - Math.clz32(runs & ~NEVER_RESET || runs);
      found.counterexample = {
        stimulus: (step, node) => ((stimulus(step, node) >> run) & 1 ? ALL : 0),
        step: simulator.step,
        outputs: seen.flatMap((each) => ((each[grade] >> run) & 1 ? each.name : [])),
        isCertain: grade === "certain",
      };
    }
    for (const { name, any } of seen) if (any) found.doubtful.add(name);
    for (const box of pair.boxInputs) if (runsOf(box).any) found.doubtful.add(box.name);
    simulator.advance();
    for (const node of simulator.step < from ? [] : alike)
      if (simulator.value(node * 2) !== simulator.value((partners.get(node) ?? 0) * 2))
        found.parted.add(node);
  }
  return found;
}

/** A hash of what each state does, with every unknown and every power-up value at zero. */
export function signaturesOf({ machine }: Pair, stimulus: Stimulus, from: number, steps: number): Int32Array {
  const isInput = (node: number) => machine.leaves.get(node)?.kind === "input";
  const simulator = new Simulator(machine, new Map(), (step, node) =>
    isInput(node) ? stimulus(step, node) : 0,
  );
  const [signatures, states] = [new Int32Array(machine.graph.size), machine.states()];
  while (simulator.step < steps) {
    simulator.settle();
    simulator.advance();
    for (const [node] of simulator.step < from ? [] : states) {
      const mixed = Math.imul((signatures[node] ?? 0) ^ simulator.value(node * 2), 0x9e3779b1);
      signatures[node] = mixed ^ (mixed >>> 15);
    }
  }
  return signatures;
}
