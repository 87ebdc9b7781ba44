// What the solver is given: both designs in one graph, and a bit that is true when they differ.
import { type Bit, Graph, nodeOf, not } from "../model/graph.ts";
import type { Run } from "../model/run.ts";
import { Copy } from "./copy.ts";
import type { Machine, State } from "./machine.ts";
import type { Match } from "./matching.ts";
import { POWER_UP, type Stimulus } from "./simulator.ts";
import type { Opening } from "./stimuli.ts";

export interface Claim {
  /** It is never true. */
  bad: Bit;
  /** Steps with which every run begins. `bad` does not count in them. */
  opening?: Opening;
  /** About one step from any state, which can prove the claim but never refute it. */
  isInductive?: boolean;
}

/**
 * States that are `alike` become one, so the logic behind them is shared too. That they start with the same
 * value, and take the same next one, becomes part of the claim.
 */
export class Miter {
  readonly graph = new Graph();
  readonly goal: Bit;
  readonly #machine: Machine;
  readonly #partners: Match["partners"];
  readonly #opening: Opening;
  /** The free bit for a leaf: at power-up, in each step of the opening, and in all later steps. */
  readonly #choices = new Map<string, Bit>();

  constructor(machine: Machine, { partners, alike }: Match, { bad, opening = [], isInductive }: Claim) {
    const { graph } = this;
    [this.#machine, this.#partners, this.#opening] = [machine, partners, opening];
    const startOf = this.#afterOpening();
    const [failures, later]: [Bit[], (() => void)[]] = [[], []];

    const copy: Copy = this.#step(opening.length, (node, state) => {
      const source = partners.get(node) ?? node;
      const partner = machine.leaves.get(source);
      if (alike.has(node) && partner?.kind === "state") {
        failures.push(graph.and(graph.isFirst, graph.xor(startOf(node, state), startOf(source, partner))));
        later.push(() => failures.push(graph.xor(copy.of(state.next), copy.of(partner.next))));
        return copy.of(source * 2);
      }
      if (isInductive) return graph.free("initial");
      const next = graph.wire();
      later.push(() => graph.drive(next, copy.of(state.next)));
      return graph.register(startOf(node, state), () => next);
    });

    failures.push(copy.of(bad));
    for (let task = later.pop(); task; task = later.pop()) task();
    this.goal = graph.any(failures);
  }

  /** After the run's end, the inputs stay as they are. */
  stimulusOf({ nodes, steps }: Run): Stimulus {
    const columns = new Map(nodes.map((node, at) => [node, at]));
    const { length } = this.#opening;
    return (step, node) => {
      const choice = this.#choices.get(`${Math.min(step, length)} ${node}`);
      const digits = steps[Math.min(Math.max(step - length, 0), steps.length - 1)];
      const isChosen = choice !== undefined && digits?.[columns.get(nodeOf(choice)) ?? -1] === "1";
      return -Number(this.#forced(step, node) ?? isChosen);
    };
  }

  /** The opening is worked out beforehand, so that a register that it resets starts at a constant. */
  #afterOpening(): (node: number, state: State) => Bit {
    let valueOf = (node: number, { init }: State) =>
      init === undefined ? this.#choice(POWER_UP, node) : Number(init);
    for (const step of this.#opening.keys()) {
      const copy = this.#step(step, valueOf);
      valueOf = (_, { next }) => copy.of(next);
    }
    return valueOf;
  }

  #step(step: number, stateOf: (node: number, state: State) => Bit): Copy {
    return new Copy(this.#machine.graph, this.graph, (node) => {
      const leaf = this.#machine.leaves.get(node);
      return leaf?.kind === "state"
        ? stateOf(node, leaf)
        : Number(this.#forced(step, node) ?? this.#choice(step, node));
    });
  }

  #forced(step: number, node: number): boolean | undefined {
    const bits = this.#opening[step] ?? [];
    return bits.includes(node * 2) ? true : bits.includes(not(node * 2)) ? false : undefined;
  }

  #choice(step: number, node: number): Bit {
    const key = `${step} ${this.#partners.get(node) ?? node}`;
    const choice = this.#choices.get(key) ?? this.graph.free("input");
    this.#choices.set(key, choice);
    return choice;
  }
}
