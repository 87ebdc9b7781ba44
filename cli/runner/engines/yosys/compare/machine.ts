// Gates with inputs and state. Each state is a free bit of the graph, so that two can still be made one.
import { Graph, FALSE, type Bit, nodeOf } from "../model/graph.ts";
import { Copy } from "./copy.ts";

/** `before` is the design at `against`. */
export type Side = "before" | "after";

export interface State {
  kind: "state";
  /** Undefined for the comparison's own state. */
  side?: Side;
  /** The register, and which bit of it. */
  name: string;
  bit: string;
  /** Undefined if it powers up with any value. */
  init?: boolean;
  next: Bit;
}

/** An `unknown` takes any value in each step: an `x`, an undriven wire or a black box's output. */
export type Leaf = { kind: "input" | "unknown" } | State;

export class Machine {
  readonly graph = new Graph();
  /** By node. A free bit that is not listed is an unknown. */
  readonly leaves = new Map<number, Leaf>();

  add(leaf: Leaf): Bit {
    const bit = this.graph.free(leaf.kind === "unknown" ? "x" : "input");
    this.leaves.set(nodeOf(bit), leaf);
    return bit;
  }

  readonly input = (): Bit => this.add({ kind: "input" });
  readonly unknown = (): Bit => this.add({ kind: "unknown" });

  states(): [number, State][] {
    return [...this.leaves].flatMap(([node, leaf]) => (leaf.kind === "state" ? [[node, leaf]] : []));
  }
}

/** The part of a machine that can ever affect the signals that are taken from it, without wires. */
export class Cone {
  readonly machine = new Machine();
  /** The nodes of the first combinational loop that was met. An unknown value cuts each. */
  loop: number[] | undefined;
  readonly #copy: Copy;
  readonly #pending: [copy: State, next: Bit][] = [];

  constructor(from: Machine) {
    const onLeaf = (node: number) => {
      const leaf = from.leaves.get(node) ?? { kind: "unknown" };
      if (leaf.kind !== "state") return this.machine.add(leaf);
      const copy = { ...leaf, next: FALSE };
      this.#pending.push([copy, leaf.next]);
      return this.machine.add(copy);
    };
    this.#copy = new Copy(from.graph, this.machine.graph, onLeaf, (nodes) => {
      this.loop ??= nodes;
      return this.machine.unknown();
    });
  }

  has(bit: Bit): boolean {
    return this.#copy.has(bit);
  }

  readonly take = (bit: Bit): Bit => {
    const taken = this.#copy.of(bit);
    for (let each = this.#pending.pop(); each; each = this.#pending.pop())
      each[0].next = this.#copy.of(each[1]);
    return taken;
  };
}
