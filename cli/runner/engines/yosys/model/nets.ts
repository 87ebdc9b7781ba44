// A netlist's nets, and the logic that drives them.
import { AND, type Bit, FALSE, type Graph, nodeOf, not, TRUE, type Word } from "./graph.ts";
import type { Cell, Net, Netlist } from "./netlist.ts";
import { operate } from "./operators.ts";
import { startingAt } from "./storage.ts";

export interface Signal {
  /** From below the top, with a dot after each scope. */
  name: string;
  bits: Word;
  range: string;
}

/** The attributes of wires whose values come from the model itself. */
const SPECIAL = ["anyconst", "anyseq", "gclk", "initstate"];

export class Nets {
  readonly graph: Graph;
  readonly signals: Signal[] = [];
  readonly #netlist: Netlist;
  readonly #wires = new Map<Net, Bit>();
  readonly #drivers = new Map<Net, { value: Bit; enable: Bit }[]>();
  readonly #declared = new Map<Net, string | undefined>();

  constructor(graph: Graph, netlist: Netlist) {
    this.graph = graph;
    this.#netlist = netlist;
  }

  bit(net: Net): Bit {
    if (typeof net === "string") return net === "0" ? FALSE : net === "1" ? TRUE : this.graph.free("x");
    const wire = this.#wires.get(net) ?? this.graph.wire();
    this.#wires.set(net, wire);
    return wire;
  }

  port({ connections }: Cell, name: string): Word {
    return (connections[name] ?? []).map((net) => this.bit(net));
  }

  initialValues(nets: Net[]): Word {
    return nets.map((net) => startingAt(this.graph, this.#declared.get(net)));
  }

  connect(nets: Net[], values: Word, enable: Bit = TRUE): void {
    for (const [at, net] of nets.entries())
      this.#drivers.set(net, [...(this.#drivers.get(net) ?? []), { value: values[at] ?? FALSE, enable }]);
  }

  /** Drives every net, and gives the clocks that tick in each step. */
  addLogic(cells: Cell[]): Set<Bit> {
    const [graph, netlist] = [this.graph, this.#netlist];
    const boxed = new Set<Net>();
    for (const cell of cells) {
      const { Y = [] } = cell.connections;
      if (!cell.type.startsWith("$"))
        for (const net of Object.values(cell.connections).flat()) boxed.add(net);
      else if (cell.type === "$tribuf") this.connect(Y, this.port(cell, "A"), this.port(cell, "EN")[0]);
      else if (!/^\$(?:print|check|scopeinfo)$/.test(cell.type))
        this.connect(
          Y,
          operate(graph, cell, (name) => this.port(cell, name)),
        );
    }
    for (const { direction, bits } of Object.values(netlist.ports)) {
      const open = bits.filter(
        (net) => direction === "input" || (direction === "inout" && !this.#drivers.has(net)),
      );
      this.connect(
        open,
        open.map(() => graph.free("input")),
      );
    }

    const globalClocks = new Set<Bit>();
    for (const [name, { bits, attributes, hide_name, offset, upto }] of Object.entries(netlist.netnames)) {
      const special = SPECIAL.find((each) => each in attributes);
      for (const [at, net] of bits.entries()) {
        if (!hide_name || attributes.init)
          this.#declared.set(net, attributes.init?.at(-1 - at) ?? this.#declared.get(net));
        if (!special) continue;
        let value = special === "initstate" ? graph.isFirst : graph.free("input");
        if (special === "anyconst") value = graph.register(value, (held) => held);
        if (special === "gclk") globalClocks.add(value);
        this.#drivers.set(net, [{ value, enable: TRUE }]);
      }
      const ends = [offset + bits.length - 1, offset];
      const range = bits.length === 1 ? "" : `[${(upto ? ends.toReversed() : ends).join(":")}]`;
      if (!hide_name) this.signals.push({ name, bits: bits.map((net) => this.bit(net)), range });
    }

    const used = Object.values(netlist.cells).flatMap(({ connections }) => Object.values(connections).flat());
    for (const net of new Set([...used, ...this.#wires.keys()]))
      if (typeof net === "number") graph.drive(this.bit(net), this.#resolved(net, boxed.has(net)));
    return globalClocks;
  }

  /** A net has any value while its drivers disagree, or none acts. */
  #resolved(net: Net, isBoxed: boolean): Bit {
    const { graph } = this;
    const drivers = this.#drivers.get(net) ?? [];
    const [only] = drivers;
    if (!only) return graph.free(isBoxed ? "black box" : "undriven");
    if (drivers.length === 1 && only.enable === TRUE) return only.value;
    const high = graph.any(drivers.map(({ value, enable }) => graph.and(enable, value)));
    const low = graph.any(drivers.map(({ value, enable }) => graph.and(enable, not(value))));
    return graph.mux(graph.xor(high, low), high, graph.free("x"));
  }

  /** The bit that another is only a name for. */
  sourceOf(bit: Bit): Bit {
    const seen = new Set<Bit>();
    let source = bit;
    while (!seen.has(source)) {
      seen.add(source);
      source = (this.graph.driverOf(source) ?? source & ~1) ^ (source & 1);
    }
    return source;
  }

  /** Before the first edge, `$past` sees each variable at its declared value, or else at some one value. */
  declaredValues(cells: Cell[]): Map<Cell, Word> {
    const { graph } = this;
    if (cells.length === 0) return new Map();
    const values = new Map<number, Bit>();
    for (const [net, value] of this.#declared)
      if (typeof net === "number") values.set(nodeOf(this.bit(net)), startingAt(graph, value));
    const earlier = new Map<number, Bit | undefined>();
    for (const cell of cells) {
      const data = this.port(cell, "D");
      for (const [at, bit] of this.port(cell, "Q").entries()) earlier.set(nodeOf(bit), data[at]);
    }
    const valueOf = (bit: Bit): Bit => {
      const node = nodeOf(bit);
      if (node === 0) return bit;
      const [kind, left = FALSE, right = FALSE] = [graph.kinds[node], graph.left[node], graph.right[node]];
      const source = earlier.get(node) ?? graph.driverOf(bit);
      const value =
        values.get(node) ??
        (source !== undefined
          ? valueOf(source)
          : kind === AND
            ? graph.and(valueOf(left), valueOf(right))
            : graph.free("initial"));
      values.set(node, value);
      return value ^ (bit & 1);
    };
    return new Map(cells.map((cell) => [cell, this.port(cell, "D").map(valueOf)]));
  }
}
