// The checks on a netlist. Yosys's own `runChecks` gives no driver's place, takes a tri-state bus for a
// conflict, and follows whole words through some cells, so that it sees loops where there are none.
import { isBlackbox, Logic, type Output, outputPort, outputsOf } from "./logic.ts";
import { findCycles } from "./loops.ts";
import { type Bit, bitsOf, type Cell, type Netlist, type Wire, X, Z } from "./rtlil.ts";

/** What the netlist knows of a statement that drives a signal. */
export interface Driver {
  signal: string;
  /** A place in the statement, or in its block. */
  source?: string;
  /** The signal that it only copies. */
  copies?: string;
  /** Whether the driver is an input port of the top. */
  isInput?: boolean;
}

export interface Finding {
  code: "multiple-drivers" | "combinational-loop" | "undriven" | "latch";
  signal: string;
  /** The bits concerned, as the source numbers them. Empty for a signal of one bit. */
  bits: number[];
  /** For a loop, one for each signal in it, in the order in which a change travels. */
  drivers: Driver[];
  /** Nothing uses the value that the signal keeps, so it may be only an intermediate value. */
  isUnread?: boolean;
}

export function runChecks(netlist: Netlist): Finding[] {
  const checks = new Checks(netlist);
  return [...checks.conflicts(), ...checks.loops(), ...checks.undriven(), ...checks.latches()];
}

class Checks {
  readonly #netlist: Netlist;
  readonly #logic: Logic;
  readonly #named: (Wire & { name: string })[];
  readonly #readers = new Map<Wire, Set<Cell>>();
  readonly #isUsed: Uint8Array;

  constructor(netlist: Netlist) {
    this.#netlist = netlist;
    this.#logic = new Logic(netlist);
    this.#named = [...new Set(netlist.wires)].filter(isNamed);
    this.#isUsed = new Uint8Array(netlist.wires.length);
    for (const cell of netlist.cells) {
      for (const [port, bits] of Object.entries(cell.ports)) {
        if (!isBlackbox(cell) && port === outputPort(cell)) continue;
        let last: Wire | undefined;
        for (const bit of bits) {
          this.#isUsed[bit] = 1;
          const wire = netlist.wires[bit];
          if (wire && wire !== last)
            this.#readers.set(wire, (this.#readers.get(wire) ?? new Set()).add(cell));
          last = wire;
        }
      }
    }
    for (const bit of netlist.topPorts.flatMap(bitsOf)) this.#isUsed[bit] = 1;
  }

  conflicts(): Finding[] {
    const logic = this.#logic;
    return this.#named.flatMap((wire): Finding[] => {
      const drivers = new Map<Cell | undefined, Driver>();
      const bits = bitsOf(wire).filter((bit) => {
        const needed = logic.isTopInput(bit) ? 1 : 2;
        if (logic.driversOf(bit).length < needed) return false;
        const firm = logic.driversOf(bit).filter((output) => !logic.canFloat(output));
        if (firm.length < needed) return false;
        if (needed === 1) drivers.set(undefined, { signal: wire.name, isInput: true });
        for (const output of firm)
          if (!drivers.has(output.cell)) drivers.set(output.cell, this.#describe(wire.name, output));
        return true;
      });
      if (bits.length === 0) return [];
      const finding = about("multiple-drivers", wire, bits);
      return [{ ...finding, drivers: [...drivers.values()], isUnread: !this.#isRead(wire) }];
    });
  }

  loops(): Finding[] {
    const logic = this.#logic;
    const { wires } = this.#netlist;
    const inputsOf = (output: Output) => logic.inputsOf(output).filter((input) => input > Z);
    const edgesOf = (bit: Bit) => (logic.valueOf(bit) === X ? logic.driversOf(bit).flatMap(inputsOf) : []);
    const findings = new Map<string, Finding>();
    for (const cycle of findCycles(wires.length, edgesOf)) {
      const drivers = cycle.flatMap((bit, at) => {
        const name = wires[bit]?.name;
        const output = logic.driversOf(bit).find((each) => inputsOf(each).includes(cycle.at(at - 1) ?? X));
        return name !== undefined && output ? [this.#describe(name, output)] : [];
      });
      // Each bit of a vector has a cycle of its own.
      const key = [...new Set(drivers.map(({ signal }) => signal))].toSorted().join(" ");
      const signal = drivers[0]?.signal;
      if (signal !== undefined && !findings.has(key))
        findings.set(key, { code: "combinational-loop", signal, bits: [], drivers });
    }
    return [...findings.values()];
  }

  undriven(): Finding[] {
    return this.#named.flatMap((wire) => {
      const bits = bitsOf(wire).filter((bit) => this.#isUsed[bit] && this.#logic.isUndriven(bit));
      return bits.length === 0 ? [] : [about("undriven", wire, bits)];
    });
  }

  latches(): Finding[] {
    const logic = this.#logic;
    return this.#named.flatMap((wire): Finding[] => {
      const latch = bitsOf(wire)
        .flatMap((bit) => logic.driversOf(bit))
        .find(({ cell }) => cell.type === "$dlatch" && logic.valueOf(cell.ports.EN?.[0] ?? X) === X);
      if (!latch) return [];
      const drivers = [this.#describe(wire.name, latch)];
      return [{ ...about("latch", wire, []), drivers, isUnread: !this.#isRead(wire) }];
    });
  }

  /** An assignment is a buffer with no place, so the place is that of what it is assigned. */
  #describe(signal: string, { cell, index }: Output): Driver {
    if (cell.source !== undefined) return { signal, source: cell.source };
    const input = cell.ports.A?.[index] ?? X;
    const copies = this.#netlist.wires[input]?.name;
    const [before] = this.#logic.driversOf(input);
    return copies === undefined && before ? this.#describe(signal, before) : { signal, copies };
  }

  /** Whether its value reaches anything but itself. */
  #isRead(wire: Wire): boolean {
    if (wire.direction) return true;
    const reached = new Set([wire]);
    for (const each of reached) {
      for (const cell of this.#readers.get(each) ?? []) {
        const outputs = outputsOf(cell);
        if (outputs.length === 0 && cell.type !== "$print") return true;
        for (const next of outputs.map((bit) => this.#netlist.wires[bit])) {
          if (next !== wire && isNamed(next)) return true;
          if (next) reached.add(next);
        }
      }
    }
    return false;
  }
}

const isNamed = (wire: Wire | undefined): wire is Wire & { name: string } => wire?.name !== undefined;

function about(code: Finding["code"], wire: Wire & { name: string }, bits: Bit[]): Finding {
  const { name, first, width, offset, upto } = wire;
  const indexes = bits.map((bit) => offset + (upto ? width - 1 - (bit - first) : bit - first));
  return { code, signal: name, bits: width === 1 ? [] : indexes, drivers: [] };
}
