import type { Bit } from "./graph.ts";
import type { Run } from "./run.ts";

/** Can `goal` ever be true? */
export interface Question {
  goal: Bit;
  /** The goal is known to be false before `from`, and is looked for before `to`. Without this, in all steps. */
  steps?: { from: number; to: number };
  /** The registers among this many first nodes start at any value. */
  loose?: number;
  /** First merges the signals that are always equal, which pays when the circuit holds two like designs. */
  merges?: boolean;
  seconds: number;
}

export interface Answer {
  /** A run whose last step has the goal true. */
  run?: Run;
  /** Otherwise, in how many steps it is surely false. `Infinity` is a proof. */
  clearSteps: number;
}

export type Solver = (question: Question) => Promise<Answer>;
