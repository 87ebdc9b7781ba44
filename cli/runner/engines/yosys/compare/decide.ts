// Decides whether two designs are equal, by the cheapest means that is sound.
import { setImmediate as turn } from "node:timers/promises";
import type { Answer, Solver } from "../model/solver.ts";
import { type Graph, FALSE, type Bit, nodeOf, TRUE } from "../model/graph.ts";
import { type Match, matchStates, matchUnknowns } from "./matching.ts";
import { type Claim, Miter } from "./miter.ts";
import type { Pair } from "./pair.ts";
import { addKnownLogic } from "./simulator.ts";
import { findResets, NEVER_RESET, type Opening, openingOf, randomStimulus, type Reset } from "./stimuli.ts";
import { type Counterexample, signaturesOf, watch, type Watched } from "./watch.ts";

/** Random simulation stops after this many gates, or steps. */
const [MAX_WORK, MAX_STEPS] = [20_000_000, 2000];
/** After this many wrong guesses at equal registers, the solver gets none. */
const MAX_GUESSES = 3;
/** A solver's run goes on for so many steps, in which a wrong register may reach an output. */
const RUN_ON = 16;

export interface Effort {
  solverOf: (graph: Graph) => Solver;
  /** What the next question may take. */
  seconds: () => number;
  /** How many steps to search where there is no proof. */
  depth: number;
}

const isProof = ({ clearSteps }: Answer) => clearSteps === Infinity;

export type Decision =
  /** With `resets`, only once those have been applied. */
  | { verdict: "equal"; resets: Reset[] }
  | { verdict: "different"; counterexample: Counterexample; partners: Match["partners"] }
  /** No counterexample is `steps` long or shorter. */
  | { verdict: "unclear"; steps: number; doubtful: string[]; unmatched: string[] };

export class Comparison {
  readonly #pair: Pair;
  readonly #effort: Effort;
  readonly #doubtful = new Set<string>();
  #match: Match = { partners: new Map(), alike: new Set(), from: 0 };
  #counterexample: Counterexample | undefined;

  constructor(pair: Pair, effort: Effort) {
    [this.#pair, this.#effort] = [pair, effort];
  }

  async decide(): Promise<Decision> {
    const pair = this.#pair;
    const resets = findResets(pair);
    await this.#simulate(resets, []);
    const canProve = pair.unmatchedBoxes.length === 0;
    const bad = pair.differs([...pair.outputs, ...pair.boxInputs]);
    let steps = 0;
    if (canProve && !this.#counterexample && this.#doubtful.size === 0) {
      const step = await this.#ask(new Miter(pair.machine, this.#match, { bad, isInductive: true }));
      const answer = isProof(step) ? step : await this.#settle({ bad });
      if (isProof(answer)) return { verdict: "equal", resets: [] };
      if (!answer.run) return this.#without(answer.clearSteps);
    }
    if (this.#counterexample) return this.#without(steps);

    // They may differ only in what they do from a state that no reset leaves them in.
    // A box could remember what it was given before then.
    const isEqualOnceReset =
      !pair.hasBoxes && resets.length > 0 && (await this.#provesOnceReset(bad, resets));
    if (isEqualOnceReset && !pair.hasInitialValues) return { verdict: "equal", resets };
    if (!this.#counterexample) {
      const known = addKnownLogic(pair.machine);
      const counts = (before: Bit, after: Bit) =>
        pair.machine.graph.and(known(before), pair.hasBoxes ? known(after) : TRUE);
      const answer = await this.#settle({ bad: pair.differs(pair.outputs, counts) });
      if (isProof(answer) && isEqualOnceReset) return { verdict: "equal", resets };
      steps = answer.clearSteps;
    }
    return this.#without(steps);
  }

  async #provesOnceReset(bad: Bit, resets: Reset[]): Promise<boolean> {
    const fromPowerUp = this.#match;
    const opening = openingOf(
      this.#pair,
      resets.map(({ active }) => active),
    );
    await this.#simulate(resets, opening);
    const isProved = !this.#counterexample && isProof(await this.#settle({ bad, opening }, false));
    if (!this.#counterexample) this.#match = fromPowerUp;
    return isProved;
  }

  /** The decision when there is no proof. */
  #without(steps: number): Decision {
    const [counterexample, { partners, alike }] = [this.#counterexample, this.#match];
    if (counterexample) return { verdict: "different", counterexample, partners };
    const matched = new Set([...alike].flatMap((node) => [node, partners.get(node)]));
    const states = this.#pair.machine
      .states()
      .filter(([node, { side, name }]) => side && name && !matched.has(node));
    const unmatched = new Set([...this.#pair.unmatchedBoxes, ...states.map(([, { name }]) => name)]);
    return { verdict: "unclear", steps, doubtful: [...this.#doubtful], unmatched: [...unmatched] };
  }

  /** With an `opening`, every run begins with it, and registers are matched by what they do afterwards. */
  async #simulate(resets: Reset[], opening: Opening): Promise<void> {
    const pair = this.#pair;
    const { machine, outputs, boxInputs, boxOutputs } = pair;
    const work = machine.graph.size + 20 * machine.leaves.size;
    const steps = Math.max(Math.min(Math.floor(MAX_WORK / work), MAX_STEPS), 4);
    const from = opening.length;
    const stimulus = randomStimulus(pair, resets, opening.length > 0 ? 0 : NEVER_RESET);
    // Each part can take a second, and the runner must renew its lease meanwhile.
    await turn();
    this.#match = matchStates(machine, signaturesOf(pair, stimulus, from, from + Math.ceil(steps / 4)), from);
    const { partners } = this.#match;
    for (const [after, before] of boxOutputs) partners.set(nodeOf(after), nodeOf(before));
    const signals = [...outputs, ...boxInputs].flatMap(({ before, after }) =>
      before.map((bit, at): [Bit, Bit] => [bit, after[at] ?? FALSE]),
    );
    matchUnknowns(machine, partners, signals);
    await turn();
    this.#learn(watch(pair, this.#match, stimulus, steps));
    await turn();
  }

  #learn({ counterexample, doubtful, parted }: Watched): void {
    this.#counterexample ??= counterexample;
    for (const name of doubtful) this.#doubtful.add(name);
    for (const node of parted) this.#match.alike.delete(node);
  }

  /** Asks again while the answer only shows that two registers are not alike after all. */
  async #settle(claim: Claim, searches = true): Promise<Answer> {
    for (let guess = 1; ; guess++) {
      const alike = new Set(guess > MAX_GUESSES ? [] : this.#match.alike);
      const miter = new Miter(this.#pair.machine, { ...this.#match, alike }, claim);
      let answer = await this.#ask(miter);
      if (!answer.run && !isProof(answer) && searches) answer = await this.#ask(miter, this.#effort.depth);
      if (!answer.run) return answer;
      const steps = answer.run.steps.length + RUN_ON;
      this.#learn(watch(this.#pair, this.#match, miter.stimulusOf(answer.run), steps));
      if (this.#counterexample || [...alike].every((node) => this.#match.alike.has(node))) return answer;
    }
  }

  /** Without a `depth`, it tries for a proof. */
  #ask({ graph, goal }: Miter, depth?: number): Promise<Answer> {
    const { solverOf, seconds } = this.#effort;
    const steps = depth === undefined ? undefined : { from: 0, to: depth };
    return solverOf(graph)({ goal, steps, seconds: seconds(), merges: true });
  }
}
