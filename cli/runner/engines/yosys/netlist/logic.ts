// What each bit of a netlist depends on within one clock cycle, once constants are taken into account.
import { type Bit, bitsOf, type Cell, type Netlist, ONE, X, Z, ZERO } from "./rtlil.ts";

/** One bit of a cell's output. */
export interface Output {
  cell: Cell;
  index: number;
}

const BITWISE = new Set(["$buf", "$pos", "$not", "$and", "$or", "$xor", "$xnor"]);
const CARRYING = new Set(["$add", "$sub", "$neg", "$mul"]);
const MUXES = new Set(["$mux", "$pmux", "$bwmux", "$bmux"]);
const TRISTATES = new Set(["$tribuf", "$_TBUF_"]);
const ONE_BIT_RESULT = /^\$(?:logic_|reduce_|(?:eq|ne)x?$|[lg][te]$)/;

export const isBlackbox = ({ type }: Cell): boolean => !type.startsWith("$");
export const outputPort = ({ type, ports }: Cell): string =>
  type.startsWith("$memrd") ? "DATA" : "Q" in ports ? "Q" : "Y";
/** Which of a black box's ports are outputs may be a guess, so it is taken to have none. */
export const outputsOf = (cell: Cell): Bit[] =>
  isBlackbox(cell) ? [] : (cell.ports[outputPort(cell)] ?? []);

export class Logic {
  readonly #drivers: (Output[] | undefined)[];
  /** Bits that a black box or the world outside may drive. */
  readonly #external = new Set<Bit>();
  readonly #inputs: Set<Bit>;
  /** One more than each value that is known, so that 0 is "not looked at". */
  readonly #values: Uint8Array;
  readonly #floats = new Map<Bit, boolean>();

  constructor({ cells, wires, topPorts }: Netlist) {
    this.#drivers = Array.from({ length: wires.length });
    this.#values = new Uint8Array(wires.length);
    for (const cell of cells) {
      outputsOf(cell).forEach((bit, index) => {
        const others = this.#drivers[bit];
        if (others) others.push({ cell, index });
        else if (bit > Z) this.#drivers[bit] = [{ cell, index }];
      });
      if (isBlackbox(cell)) for (const bit of Object.values(cell.ports).flat()) this.#external.add(bit);
    }
    for (const bit of topPorts.filter(({ direction }) => direction !== "output").flatMap(bitsOf))
      this.#external.add(bit);
    this.#inputs = new Set(topPorts.filter(({ direction }) => direction === "input").flatMap(bitsOf));
  }

  isTopInput(bit: Bit): boolean {
    return this.#inputs.has(bit);
  }

  driversOf(bit: Bit): Output[] {
    return this.#drivers[bit] ?? [];
  }

  isUndriven(bit: Bit): boolean {
    return bit > Z && !this.#drivers[bit] && !this.#external.has(bit);
  }

  /** `ZERO` or `ONE` for a bit that never changes, and otherwise `X`. */
  valueOf(bit: Bit): Bit {
    if (bit <= Z) return bit === Z ? X : bit;
    if (this.#values[bit] === 0) {
      // A loop that leads back here finds the value unknown.
      this.#values[bit] = X + 1;
      const [driver, second] = this.driversOf(bit);
      if (driver && !second && !this.#external.has(bit)) this.#values[bit] = this.#evaluate(driver) + 1;
    }
    return (this.#values[bit] ?? 0) - 1;
  }

  /** Whether a driver can let go of its net, so that it may share it with others. */
  canFloat(output: Output): boolean {
    const { type, source, ports } = output.cell;
    if (TRISTATES.has(type)) return true;
    // Only a pullup or pulldown gives a constant a place of its own.
    if (type === "$buf" && source !== undefined && (ports.A?.[0] ?? X) <= ONE) return true;
    const passed = MUXES.has(type) ? this.#choices(output) : type === "$buf" ? operands(output) : [];
    return passed.some((bit) => this.#bitFloats(bit));
  }

  /** A latch that is always open, as under `full_case`, is a wire. */
  isOpenLatch({ type, ports }: Cell): boolean {
    return type === "$dlatch" && this.valueOf(ports.EN?.[0] ?? X) === ONE;
  }

  /** The bits whose change reaches this output with no clock edge. */
  inputsOf(output: Output): Bit[] {
    const { cell, index } = output;
    const { A = [], B = [], S = [], Y = [], D = [], ADDR = [] } = cell.ports;
    if (BITWISE.has(cell.type)) return operands(output);
    if (MUXES.has(cell.type))
      return [...this.#choices(output), ...(cell.type === "$bwmux" ? S.slice(index, index + 1) : S)];
    if (cell.type === "$demux") return [A[index % A.length] ?? X, ...S];
    if (CARRYING.has(cell.type)) return [...operands(output), Y[index - 1] ?? X];
    if (cell.type.startsWith("$memrd")) return cell.parameters.CLK_ENABLE === "1" ? [] : ADDR;
    if ("Q" in cell.ports) return this.isOpenLatch(cell) ? D.slice(index, index + 1) : [];
    // A bus that is both read and driven would always look like a loop.
    if (TRISTATES.has(cell.type)) return [];
    const distance = /^\$s?sh[lr]$/.test(cell.type) ? this.#numberOf(B) : undefined;
    if (distance !== undefined) {
      const from = cell.type.endsWith("l") ? index - distance : index + distance;
      return [A[from] ?? (from > 0 && cell.parameters.A_SIGNED === "1" ? (A.at(-1) ?? X) : X)];
    }
    // Every bit depends on all inputs. To save edges, the later bits point only at the first.
    return index === 0 ? [...A, ...B, ...S] : Y.slice(0, 1);
  }

  #bitFloats(bit: Bit): boolean {
    if (bit <= Z) return bit === Z;
    const known = this.#floats.get(bit);
    if (known !== undefined) return known;
    this.#floats.set(bit, false);
    const floats = !this.isTopInput(bit) && this.driversOf(bit).every((driver) => this.canFloat(driver));
    this.#floats.set(bit, floats);
    return floats;
  }

  #numberOf(bits: Bit[]): number | undefined {
    const values = bits.map((bit) => this.valueOf(bit));
    return values.includes(X) ? undefined : values.reduce((sum, value, at) => sum + (value && 2 ** at), 0);
  }

  /** The data bits that a multiplexer can pass on. */
  #choices({ cell: { type, ports }, index }: Output): Bit[] {
    const { A = [], B = [], S = [], Y = [] } = ports;
    if (type === "$bmux") {
      const chosen = this.#numberOf(S);
      if (chosen !== undefined) return [A[chosen * Y.length + index] ?? X];
      return Array.from({ length: A.length / Y.length }, (_, word) => A[word * Y.length + index] ?? X);
    }
    const choices = [A[index] ?? X];
    for (const [word, select] of (type === "$bwmux" ? S.slice(index, index + 1) : S).entries()) {
      const [value, bit] = [this.valueOf(select), B[word * Y.length + index] ?? X];
      if (value === ONE) return [bit];
      if (value !== ZERO) choices.push(bit);
    }
    return choices;
  }

  #evaluate(output: Output): Bit {
    const { type, ports } = output.cell;
    const values = (bits: Bit[] = []) => bits.map((bit) => this.valueOf(bit));
    if (MUXES.has(type)) {
      // An `x` is a case that cannot arise.
      const [first = X, ...others] = values(this.#choices(output).filter((bit) => bit !== X));
      return others.every((value) => value === first) ? first : X;
    }
    if (BITWISE.has(type)) {
      const [a = X, b = X] = values(operands(output));
      if (type === "$and") return all([a, b]);
      if (type === "$or") return any([a, b]);
      if (type === "$xor" || type === "$xnor") return type === "$xor" ? differ(a, b) : not(differ(a, b));
      return type === "$not" ? not(a) : a;
    }
    if (!ONE_BIT_RESULT.test(type)) return X;
    if (output.index > 0) return ZERO;
    const [a, b] = [values(ports.A), values(ports.B)];
    if (type === "$logic_and") return all([any(a), any(b)]);
    if (type === "$logic_or") return any([any(a), any(b)]);
    if (type === "$logic_not") return not(any(a));
    if (type === "$reduce_and") return all(a);
    if (type === "$reduce_or" || type === "$reduce_bool") return any(a);
    if ((type !== "$eq" && type !== "$ne") || a.length !== b.length) return X;
    const unequal = any(a.map((value, at) => differ(value, b[at] ?? X)));
    return type === "$ne" ? unequal : not(unequal);
  }
}

/** The bits of `A` and `B` in an output's own column. */
function operands({ cell: { ports, parameters }, index }: Output): Bit[] {
  const extended = (bits: Bit[], signed?: string) =>
    bits[index] ?? (signed === "1" ? (bits.at(-1) ?? X) : ZERO);
  const a = extended(ports.A ?? [], parameters.A_SIGNED);
  return ports.B ? [a, extended(ports.B, parameters.B_SIGNED)] : [a];
}

const not = (value: Bit) => (value === X ? X : ONE - value);
const any = (values: Bit[]) => (values.includes(ONE) ? ONE : values.includes(X) ? X : ZERO);
const all = (values: Bit[]) => (values.includes(ZERO) ? ZERO : values.includes(X) ? X : ONE);
const differ = (a: Bit, b: Bit) => (a === X || b === X ? X : a ^ b);
