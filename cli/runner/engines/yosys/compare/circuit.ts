// One design's netlist as gates, registers and boxes.
import { chosen } from "../model/arithmetic.ts";
import type { Cell, Net, Netlist } from "../model/netlist.ts";
import { operate } from "../model/operators.ts";
import { isRegister } from "../model/storage.ts";
import { FALSE, type Bit, not, TRUE, type Word } from "../model/graph.ts";
import type { Machine } from "./machine.ts";
import { lowerMemory } from "./memories.ts";
import { Nets } from "./nets.ts";
import { active, type Box, initOf, type Register, wordOf } from "./parts.ts";

export interface Lowered {
  netlist: Netlist;
  /** A black box's declaration, which must be the same on both sides. */
  declarationOf(module: string): string;
}

export interface Signal {
  name: string;
  bits: Word;
  /** As in `[7:0]`, or empty. */
  range: string;
  isPort?: boolean;
  /** For an output, when each bit is `z`. */
  floats?: Word;
}

export class Circuit {
  readonly registers: Register[] = [];
  readonly boxes: Box[] = [];
  readonly signals: Signal[] = [];
  /** What can be seen at each port that the design drives. */
  readonly outputs = new Map<string, Word>();
  readonly nets: Nets;
  readonly #machine: Machine;
  readonly #declared = new Map<Net, Pick<Register, "name" | "bit" | "init">>();

  /** `inputs` are the ports that the outside drives. Both designs share them, and the machine. */
  constructor(machine: Machine, lowered: Lowered, inputs: Map<string, Word>, xFloats: boolean) {
    const { netlist } = lowered;
    const nets = new Nets(machine, xFloats);
    [this.#machine, this.nets] = [machine, nets];
    this.#addSignals(netlist);
    for (const [name, { direction, bits }] of Object.entries(netlist.ports)) {
      inputs.get(name)?.forEach((outside, at) => {
        if (direction === "input") nets.drive(bits[at] ?? "x", outside);
        else nets.driveFromOutside(bits[at] ?? "x", outside);
      });
      if (direction !== "input") this.outputs.set(name, this.#seen(bits, direction === "inout"));
    }

    const memoryOf = ({ type, parameters }: Cell) =>
      type.startsWith("$mem") ? parameters.MEMID?.replace(/^\\/, "") : undefined;
    const byMemory = Map.groupBy(Object.values(netlist.cells), memoryOf);
    const memories = new Map(Object.entries(netlist.memories));
    for (const [name, memory] of memories) {
      const { registers, boxes, words } = lowerMemory(machine, nets, name, memory, byMemory.get(name) ?? []);
      for (const register of registers) this.registers.push(register);
      this.boxes.push(...boxes);
      for (const [at, bits] of words.entries())
        this.signals.push({
          name: `${name}[${memory.start_offset + at}]`,
          bits,
          range: `[${bits.length - 1}:0]`,
        });
    }
    for (const [name, cell] of Object.entries(netlist.cells)) {
      if (memories.has(memoryOf(cell) ?? "") || /^\$(?:print|check|scopeinfo)$/.test(cell.type)) continue;
      if (!cell.type.startsWith("$")) this.#addBox(name, cell, lowered.declarationOf(cell.type));
      else if (isRegister(cell)) this.#addRegister(cell);
      else this.#addOperator(cell);
    }
    // A variable that nothing assigns keeps its initial value.
    for (const [net, { init }] of this.#declared)
      if (init !== undefined && !nets.isDriven(net)) nets.drive(net, Number(init));
    nets.connect();
  }

  /** The names of the signals whose wires are among some nodes. */
  namesAmong(nodes: number[]): string[] {
    return this.nets.among(nodes).flatMap((net) => this.#declared.get(net)?.name || []);
  }

  #addSignals({ netnames, ports }: Netlist): void {
    const { value, floats } = this.nets;
    for (const [name, { bits, attributes, hide_name: isHidden, offset, upto }] of Object.entries(netnames)) {
      for (const [bit, net] of bits.entries()) {
        const [init, known] = [initOf(attributes.init?.at(-1 - bit)), this.#declared.get(net)];
        if (known?.name) known.init ??= init;
        else this.#declared.set(net, { name: isHidden ? "" : name, bit, init: init ?? known?.init });
      }
      if (isHidden) continue;
      const ends = [offset + bits.length - 1, offset];
      const range = bits.length === 1 ? "" : `[${(upto ? ends.toReversed() : ends).join(":")}]`;
      const direction = ports[name]?.direction;
      const signal = { name, bits: bits.map(value), range, isPort: direction !== undefined };
      this.signals.push(direction === "output" ? { ...signal, floats: bits.map(floats) } : signal);
    }
  }

  /** The level of each bit while it is driven, and then whether it floats. */
  #seen(bits: Net[], isInout: boolean): Word {
    const { value } = this.nets;
    const floats = isInout ? this.nets.released : this.nets.floats;
    return [...bits.map((bit) => this.#machine.graph.and(value(bit), not(floats(bit)))), ...bits.map(floats)];
  }

  #portsOf({ connections }: Cell) {
    return (name: string): Word => (connections[name] ?? []).map(this.nets.value);
  }

  #addOperator(cell: Cell): void {
    const { Y = [] } = cell.connections;
    for (const [at, value] of this.#outputOf(cell, Y.length).entries())
      this.nets.drive(Y[at] ?? "x", value, () => this.#floats(cell, at));
  }

  #outputOf(cell: Cell, width: number): Word {
    const [{ graph, unknown }, port] = [this.#machine, this.#portsOf(cell)];
    if (cell.type === "$tribuf")
      return chosen(graph, port("EN")[0] ?? FALSE, port("A"), wordOf(width, unknown));
    if (cell.type !== "$pmux" || "parallel_case" in cell.attributes) return operate(graph, cell, port);
    // These items cannot overlap. An unknown for that case would only upset the matching of the real ones.
    const items = port("B");
    return port("S").reduce(
      (rest, select, at) => chosen(graph, select, items.slice(at * width, (at + 1) * width), rest),
      port("A"),
    );
  }

  /** A `z` passes through assignments and choices. Any other operator makes an `x` of it. */
  #floats({ type, connections: { A = [], B = [], S = [], EN = [] } }: Cell, at: number): Bit {
    const [{ graph }, { floats, value }] = [this.#machine, this.nets];
    if (!/^\$(?:buf|tribuf|p?mux)$/.test(type)) return FALSE;
    const passed = S.reduce<Bit>(
      (rest, select, item) => graph.mux(value(select), floats(B[item * A.length + at] ?? "0"), rest),
      floats(A[at] ?? "0"),
    );
    return graph.mux(value(EN[0] ?? "1"), passed, TRUE);
  }

  #addRegister(cell: Cell): void {
    const { graph } = this.#machine;
    const port = this.#portsOf(cell);
    const pin = (name: string) => (name in cell.connections ? active(cell, name, port) : undefined);
    const [clock, enable = TRUE, load] = [pin("CLK"), pin("EN"), pin("ALOAD")];
    const [data, loaded] = [port("D"), port("AD")];
    cell.connections.Q?.forEach((net, at) => {
      const [q, d] = [graph.wire(), data[at] ?? FALSE];
      this.nets.drive(net, q);
      this.registers.push({
        ...(this.#declared.get(net) ?? { name: "", bit: at }),
        q,
        ...(clock === undefined
          ? { load: { when: enable, value: d } }
          : { clocked: { clock, d: graph.mux(enable, d, q) } }),
        ...(load !== undefined && { load: { when: load, value: loaded[at] ?? FALSE } }),
      });
    });
  }

  #addBox(
    name: string,
    { type, parameters, connections, port_directions: ways }: Cell,
    declaration: string,
  ): void {
    const ports = Object.entries(connections).toSorted(([a], [b]) => (a < b ? -1 : 1));
    const inputs = ports.flatMap(([port, nets]) =>
      ways?.[port] === "output" ? [] : this.#seen(nets, ways?.[port] !== "input"),
    );
    const outputs = ports.flatMap(([port, nets]) =>
      (ways?.[port] === "input" ? [] : nets).map((net) => {
        const value = this.#machine.unknown();
        // At an inout, the box is the outside.
        if (ways?.[port] === "output") this.nets.drive(net, value);
        else this.nets.driveFromOutside(net, value);
        return value;
      }),
    );
    const shape = ports.map(([port, { length }]) => [port, length]);
    const settings = Object.entries(parameters).map(String).toSorted();
    this.boxes.push({ name, kind: JSON.stringify([type, declaration, settings, shape]), inputs, outputs });
  }
}
