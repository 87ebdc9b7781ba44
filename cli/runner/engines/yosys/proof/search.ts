// Finds out which goals can be true. Each is judged alone: one that can be true is never assumed false.
import { type Bit, type Graph, not, REGISTER, TRUE } from "../model/graph.ts";
import { firstSteps, type Run } from "../model/run.ts";
import type { Solver } from "../model/solver.ts";

export interface Reached {
  run: Run;
  step: number;
}

/** Induction this deep settles most designs whose authors have stated their invariants. */
const SHALLOW = 4;
const DEEP = 300;
const QUICK_SECONDS = 2;

/** True from a step on. */
export function fromStep(graph: Graph, step: number): Bit {
  let bit: Bit = TRUE;
  for (let count = 0; count < step; count++) bit = graph.previous(bit);
  return bit;
}

export class Search {
  readonly reached = new Map<Bit, Reached>();
  /** The goals that are false in every step of every run. */
  readonly impossible = new Set<Bit>();
  /** The other goals are false in this many first steps. */
  clearSteps = 0;
  readonly #graph: Graph;
  readonly #solve: Solver;
  readonly #goals: Bit[];
  readonly #secondsAfterRun: number;
  #deadline: number;

  /** Once a run is found, the search goes on for at most `secondsAfterRun`. */
  constructor(graph: Graph, solve: Solver, goals: Bit[], seconds: number, secondsAfterRun = seconds) {
    this.#secondsAfterRun = secondsAfterRun;
    [this.#graph, this.#solve, this.#goals] = [graph, solve, [...new Set(goals)]];
    this.#deadline = Date.now() + seconds * 1000;
  }

  get open(): Bit[] {
    return this.#goals.filter((goal) => !this.reached.has(goal) && !this.impossible.has(goal));
  }

  /** Finds the shortest run to each goal within so many steps. `share` is of the time that is left. */
  async within(steps: number, share = 1): Promise<void> {
    while (this.open.length > 0 && this.clearSteps < steps) {
      const { run, clearSteps } = await this.#solve({
        goal: this.#withLemmas(this.#graph.any(this.open)),
        steps: { from: this.clearSteps, to: steps },
        seconds: this.#secondsLeft * share,
      });
      this.clearSteps = run ? run.steps.length - 1 : Math.min(clearSteps, steps);
      if (!run) return;
      this.#record(run);
    }
  }

  /** As `within`, for goals of which most are false. What induction proves is spared a long search. */
  async upTo(steps: number): Promise<void> {
    if (steps > 2 * SHALLOW) await this.#induct(SHALLOW);
    await this.within(steps);
  }

  /** Decides all goals, as far as the time allows. Induction goes as deep as `depth`. */
  async always(depth: number): Promise<void> {
    await this.#induct(SHALLOW);
    await this.#reach(this.open, Math.min(QUICK_SECONDS, this.#secondsLeft));
    for (let steps = SHALLOW; steps < depth;) await this.#induct((steps = Math.min(4 * steps, depth)));
    // A counter can hide a failure far down, where a plain search finds it sooner.
    await this.within(DEEP, 1 / 6);
    await this.#reach(this.open, this.#secondsLeft / (this.open.length > 1 ? 2 : 1));
    // One hard goal must not keep the others open.
    for (const [at, goal] of (this.open.length > 1 ? this.open : []).entries())
      await this.#reach([goal], this.#secondsLeft / Math.max(this.open.length - at, 1));
  }

  get #secondsLeft(): number {
    return (this.#deadline - Date.now()) / 1000;
  }

  #record(run: Run): void {
    this.#deadline = Math.min(this.#deadline, Date.now() + this.#secondsAfterRun * 1000);
    for (const [goal, step] of firstSteps(this.#graph, run, this.open))
      this.reached.set(goal, { run: { ...run, steps: run.steps.slice(0, step + 1) }, step });
  }

  /** A goal that is only of interest while what was proved holds, which spares the solver from finding that again. */
  #withLemmas(goal: Bit): Bit {
    const graph = this.#graph;
    const broken = graph.any([...this.impossible]);
    return graph.all([goal, not(broken), not(graph.wasEver(broken))]);
  }

  /** Proves the most goals that are false after any `steps` steps in which all of them were. */
  async #induct(steps: number): Promise<void> {
    if (this.clearSteps === 0 && this.open.length > 0) await this.#inductAtOnce(steps);
    await this.within(steps, 1 / 3);
    const graph = this.#graph;
    for (let goals = this.open; goals.length > 0 && this.clearSteps >= steps;) {
      const [loose, some] = [graph.size, graph.any(goals)];
      const goal = this.#withLemmas(graph.all([some, not(graph.wasEver(some)), fromStep(graph, steps)]));
      const question = { goal, loose, steps: { from: steps, to: steps + 1 }, seconds: this.#secondsLeft / 3 };
      const { run, clearSteps } = await this.#solve(question);
      if (clearSteps > steps) for (const each of goals) this.impossible.add(each);
      if (!run) return;
      const broken = firstSteps(graph, run, goals);
      goals = goals.filter((each) => !broken.has(each));
    }
  }

  /**
   * Starting the solver takes longer than most inductions, so the base and the step are first tried as one
   * question: is a goal first true after `steps` steps from any state, or sooner from the real start?
   */
  async #inductAtOnce(steps: number): Promise<void> {
    const [graph, goals] = [this.#graph, this.open];
    const [some, loose] = [graph.any(goals), graph.size];
    const registers = graph.cone([some]).filter((node) => graph.kinds[node] === REGISTER);
    // At the real start, every register of the graph is zero.
    const starts = graph.all([not(fromStep(graph, 1)), ...registers.map((node) => not(2 * node))]);
    const counts = graph.any([starts, graph.wasEver(starts), fromStep(graph, steps)]);
    const { run, clearSteps } = await this.#solve({
      goal: graph.all([some, not(graph.wasEver(some)), counts]),
      loose,
      steps: { from: 0, to: steps + 1 },
      seconds: Math.min(QUICK_SECONDS, this.#secondsLeft / 3),
    });
    this.clearSteps = Math.min(run ? run.steps.length - 1 : clearSteps, steps);
    if (run && run.steps.length <= steps) this.#record(run);
    if (clearSteps > steps) for (const each of goals) this.impossible.add(each);
  }

  /** Property-directed reachability finds invariants of its own, and runs of any length. */
  async #reach(goals: Bit[], seconds: number): Promise<void> {
    for (;;) {
      const open = this.open.filter((goal) => goals.includes(goal));
      if (open.length === 0) return;
      const goal = this.#withLemmas(this.#graph.any(open));
      const { run, clearSteps } = await this.#solve({ goal, seconds: Math.min(seconds, this.#secondsLeft) });
      if (clearSteps === Infinity) for (const each of open) this.impossible.add(each);
      if (!run) return;
      // Its run need not be the shortest.
      await this.within(run.steps.length, 1 / 10);
      this.#record(run);
    }
  }
}
