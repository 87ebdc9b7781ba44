// Both designs in one machine, on the same inputs, with all that must be equal between them.
import { listSome } from "../../../../../shared/base/text.ts";
import { FALSE, type Bit, nodeOf, TRUE, Unmodelled, type Word } from "../model/graph.ts";
import { Circuit, type Lowered } from "./circuit.ts";
import { Cone, Machine, type Side } from "./machine.ts";
import { pairUp } from "./matching.ts";
import { clocksOf, connectByChange, connectByCycle, type Cycles, type Registers } from "./timing.ts";
import { wordOf } from "./parts.ts";

export const SIDES = ["before", "after"] as const;

export interface Compared extends Record<Side, Word> {
  name: string;
}

export class Pair {
  readonly circuits: Record<Side, Circuit>;
  /** Takes the circuits' signals into `machine`. */
  readonly cone: Cone;
  readonly machine: Machine;
  readonly inputs: Map<string, Word>;
  readonly outputs: Compared[];
  readonly boxInputs: Compared[];
  /** The unknowns that matched boxes give, each of `after` with its like of `before`. */
  readonly boxOutputs: [Bit, Bit][];
  readonly unmatchedBoxes: string[];
  /** Undefined if a step is a change of the inputs. */
  readonly cycles: Cycles | undefined;
  /** The inputs that clock something directly. */
  readonly clocks: Bit[];

  /** The two must have the same ports. */
  constructor(designs: Record<Side, Lowered>, xFloats: boolean) {
    const wired = new Machine();
    const driven = Object.entries(designs.after.netlist.ports).filter(
      ([, { direction }]) => direction !== "output",
    );
    const inputs = new Map(driven.map(([name, { bits }]) => [name, wordOf(bits.length, wired.input)]));
    const before = new Circuit(wired, designs.before, inputs, xFloats);
    const after = new Circuit(wired, designs.after, inputs, xFloats);
    this.circuits = { before, after };
    const registers: Registers = SIDES.flatMap((side) =>
      this.circuits[side].registers.map((register): Registers[number] => [side, register]),
    );

    const boxes = pairUp(before.boxes, after.boxes, [({ name, kind }) => name + kind, ({ kind }) => kind]);
    const matched = new Set(boxes.flat());
    this.unmatchedBoxes = [...before.boxes, ...after.boxes].flatMap((box) =>
      matched.has(box) ? [] : box.name,
    );
    const outputs = Array.from(after.outputs, ([name, bits]) => ({
      name,
      before: before.outputs.get(name) ?? [],
      after: bits,
    }));
    const boxInputs = boxes.map(([a, b]) => ({ name: b.name, before: a.inputs, after: b.inputs }));
    const coneOf = () => {
      const cone = new Cone(wired);
      for (const side of SIDES) for (const each of [...outputs, ...boxInputs]) each[side].forEach(cone.take);
      return cone;
    };

    let cycles = connectByCycle(wired, registers);
    let cone = cycles && coneOf();
    if (!cone || (cycles?.clock !== undefined && cone.has(cycles.clock))) {
      connectByChange(wired, registers);
      [cycles, cone] = [undefined, coneOf()];
    }
    [this.cone, this.machine] = [cone, cone.machine];
    this.#requirePlainNets();

    const { take } = cone;
    const taken = (each: Compared) => ({
      name: each.name,
      before: each.before.map(take),
      after: each.after.map(take),
    });
    [this.outputs, this.boxInputs] = [outputs.map(taken), boxInputs.map(taken)];
    this.inputs = new Map(Array.from(inputs, ([name, bits]) => [name, bits.map(take)]));
    this.boxOutputs = boxes.flatMap(([a, b]) =>
      b.outputs.map((bit, at): [Bit, Bit] => [take(bit), take(a.outputs[at] ?? FALSE)]),
    );
    this.clocks = clocksOf(wired, registers)
      .filter((clock) => wired.leaves.get(nodeOf(clock))?.kind === "input")
      .map(take);
    this.cycles = cycles && { clock: this.clocks[0], tick: take(cycles.tick) };
  }

  get hasBoxes(): boolean {
    return SIDES.some((side) => this.circuits[side].boxes.length > 0);
  }

  get hasInitialValues(): boolean {
    return SIDES.some((side) =>
      this.circuits[side].registers.some(({ q, init }) => init !== undefined && this.cone.has(q)),
    );
  }

  /** `counts` says when a difference in a bit matters. */
  differs(compared: Compared[], counts: (before: Bit, after: Bit) => Bit = () => TRUE): Bit {
    const { graph } = this.machine;
    const bitsOf = ({ before, after }: Compared) =>
      before.map((bit, at) => graph.and(graph.xor(bit, after[at] ?? FALSE), counts(bit, after[at] ?? FALSE)));
    return graph.any(compared.flatMap(bitsOf));
  }

  /** What a loop or a fight between drivers settles to depends on delays and strengths. */
  #requirePlainNets(): void {
    const { cone } = this;
    const refuse = (nodes: number[], problem: string) => {
      const names = SIDES.flatMap((side) => this.circuits[side].namesAmong(nodes));
      throw new Unmodelled(`${problem} ${listSome([...new Set(names)], 5, 300) || "a wire"}`);
    };
    if (cone.loop) refuse(cone.loop, "a combinational loop runs through");
    const fought = SIDES.flatMap((side) => this.circuits[side].nets.shared).filter(
      ({ value, floats }) => cone.has(value) && floats.filter((each) => cone.take(each) === FALSE).length > 1,
    );
    if (fought.length > 0)
      refuse(
        fought.map(({ value }) => nodeOf(value)),
        "more than one driver is always on for",
      );
  }
}
