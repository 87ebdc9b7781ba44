// Makes the model of a netlist. What the design leaves open is the solver's choice, so that the model can do
// all that the design can: a proof holds whatever an `x`, an undriven wire or a black box turns out to be.
import { type Bit, FALSE, FREE, Graph, nodeOf, not, Unmodelled, type Word } from "./graph.ts";
import { type Cell, type Netlist, numberOf } from "./netlist.ts";
import { Nets, type Signal } from "./nets.ts";
import { isRegister, memoryOf, type Parts, readFrom, registerOf } from "./storage.ts";
import { inCycles, inInstants, type Timing } from "./timing.ts";

export interface CircuitOptions {
  /** Makes a step an instant even where there is one clock. */
  isMulticlock?: boolean;
  /** The cells that only watch the design. Their clocks count among its clocks. */
  isProbe?: (cell: Cell) => boolean;
  /** The registers of `$past` that start at what the declarations give their expression. */
  startsAsDeclared?: (cell: Cell) => boolean;
}

const MAX_SHOWN_WORDS = 256;

export class Circuit implements Parts {
  readonly graph = new Graph();
  readonly timing: Timing;
  /** Whether a step is a cycle of `clock`, or else an instant. */
  readonly isInCycles: boolean;
  /** The input whose rise ends each cycle, if there is one. */
  readonly clock: Bit | undefined;
  /** The clocks that come straight from inputs. */
  readonly inputClocks: Bit[];
  readonly signals: Signal[];
  readonly netlist: Netlist;
  readonly #nets: Nets;

  constructor(
    netlist: Netlist,
    { isProbe = () => false, startsAsDeclared = () => false, isMulticlock }: CircuitOptions = {},
  ) {
    this.netlist = netlist;
    const { graph } = this;
    const nets = (this.#nets = new Nets(graph, netlist));
    this.signals = nets.signals;
    const cells = Object.values(netlist.cells);
    const stateful = cells.filter((cell) => isRegister(cell) || cell.type.startsWith("$mem"));
    const outputOf = ({ type, connections }: Cell) => connections[type === "$memrd_v2" ? "DATA" : "Q"] ?? [];
    // State is added last, since the logic shows what the clocks are. Until then it has stand-ins.
    const outputs = new Map(stateful.map((cell) => [cell, outputOf(cell).map(() => graph.wire())]));
    for (const [cell, word] of outputs) nets.connect(outputOf(cell), word);
    const globalClocks = nets.addLogic(cells.filter((cell) => !outputs.has(cell)));

    const clocked = [...stateful, ...cells.filter(isProbe)];
    const clocks = new Set(clocked.flatMap((cell) => this.clocksOf(cell)).map((bit) => nets.sourceOf(bit)));
    const [clock] = clocks;
    const data = clocked.flatMap((cell) =>
      ["D", "AD", "ALOAD", "EN", "ADDR", "ARGS", "A", ...(cell.type === "$memwr_v2" ? ["DATA"] : [])].flatMap(
        (name) => this.port(cell, name),
      ),
    );
    const isPlain = (bit: Bit) =>
      graph.kinds[nodeOf(bit)] === FREE && !graph.cone(data, false).includes(nodeOf(bit));
    this.isInCycles = clock === undefined || (!isMulticlock && clocks.size === 1 && isPlain(clock));
    this.clock = this.isInCycles ? clock : undefined;
    this.inputClocks = [...clocks].filter((bit) => graph.kinds[nodeOf(bit)] === FREE);
    this.timing = this.isInCycles
      ? inCycles(graph)
      : inInstants(graph, (bit) => globalClocks.has(nets.sourceOf(bit)));

    const settle = (cell: Cell, word: Word) =>
      outputs.get(cell)?.forEach((wire, at) => graph.drive(wire, word[at] ?? FALSE));
    const registers = stateful.filter(isRegister);
    const asDeclared = nets.declaredValues(registers.filter(startsAsDeclared));
    for (const cell of registers) {
      const initial = asDeclared.get(cell) ?? nets.initialValues(outputOf(cell));
      settle(cell, registerOf(this, cell, initial));
    }
    const ports = Map.groupBy(stateful, ({ parameters }) => parameters.MEMID?.replace(/^\\/, ""));
    for (const [name, memory] of Object.entries(netlist.memories)) {
      const own = ports.get(name) ?? [];
      const words = memoryOf(this, memory, own);
      for (const cell of own.filter(({ type }) => type === "$memrd_v2"))
        settle(cell, readFrom(graph, words, memory.start_offset, this.port(cell, "ADDR")));
      for (const [at, bits] of words.slice(0, MAX_SHOWN_WORDS).entries())
        this.signals.push({
          name: `${name}[${memory.start_offset + at}]`,
          bits,
          range: `[${bits.length - 1}:0]`,
        });
      ports.delete(name);
    }
    const isStray = [...ports.keys()].some((name) => name !== undefined);
    if (isStray || stateful.some((cell) => cell.type === "$memrd_v2" && numberOf(cell, "CLK_ENABLE") === 1))
      throw new Unmodelled("Yosys gives a memory port of an unknown form");
  }

  port(cell: Cell, name: string): Word {
    return this.#nets.port(cell, name);
  }

  control(cell: Cell, name: string): Bit | undefined {
    const [bit] = this.port(cell, name);
    return bit === undefined || cell.parameters[`${name}_POLARITY`]?.endsWith("1") ? bit : not(bit);
  }

  /** The bits at whose rise a cell acts. */
  clocksOf(cell: Cell): Bit[] {
    const clock = cell.type === "$memrd_v2" ? undefined : this.control(cell, "CLK");
    if (clock !== undefined) return [clock];
    return this.port(cell, "TRG").map((bit, at) =>
      cell.parameters.TRG_POLARITY?.at(-1 - at) === "1" ? bit : not(bit),
    );
  }
}
