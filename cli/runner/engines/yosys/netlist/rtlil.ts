// Reads Yosys's text form of a netlist, line by line, and joins its modules into one flat design.

/** A number for each bit of each wire. The four values of a constant come first. */
export type Bit = number;
export const [ZERO, ONE, X, Z] = [0, 1, 2, 3];

export interface Wire {
  /** As in `u_core.gen[0].sum`. Undefined for one that Yosys made. */
  name?: string;
  first: Bit;
  width: number;
  /** The index that the source gives to the first bit, and whether the others count down from it. */
  offset: number;
  upto: boolean;
  direction?: string;
}

export interface Cell {
  /** As in `$mux`. A black box's starts with a backslash. */
  type: string;
  /** As in `file:3.5-3.9`. A plain assignment has none. */
  source?: string;
  parameters: Record<string, string>;
  /** Lowest bit first. */
  ports: Record<string, Bit[]>;
}

export interface Netlist {
  cells: Cell[];
  /** The wire that each bit belongs to. */
  wires: (Wire | undefined)[];
  topPorts: Wire[];
}

interface Module {
  wires: Map<string, Wire>;
  cells: (Cell & { name: string })[];
  isBlackbox: boolean;
}

const CONSTANTS: Record<string, Bit> = { 0: ZERO, 1: ONE, z: Z };

export function bitsOf({ first, width }: Pick<Wire, "first" | "width">): Bit[] {
  const bits = [];
  for (let at = 0; at < width; at++) bits.push(first + at);
  return bits;
}

export class RtlilReader {
  readonly #wires: Netlist["wires"] = [undefined, undefined, undefined, undefined];
  readonly #modules = new Map<string, Module>();
  #top: Module | undefined;
  #module: Module = { wires: new Map(), cells: [], isBlackbox: false };
  #cell: Cell | undefined;
  /** The attributes read so far, which belong to the next statement. */
  #attributes: Record<string, string> = {};

  read(line: string): void {
    const words = line.trim().split(" ");
    const [keyword, first = "", second = ""] = words;
    if (keyword === "attribute") {
      this.#attributes[first] = second;
      return;
    }
    if (keyword === "module") {
      this.#module = { wires: new Map(), cells: [], isBlackbox: "\\blackbox" in this.#attributes };
      this.#modules.set(first, this.#module);
      if ("\\top" in this.#attributes) this.#top = this.#module;
    } else if (keyword === "wire") this.#addWire(words);
    else if (keyword === "cell") {
      const source = this.#attributes["\\src"]?.slice(1).split(/["|]/, 1)[0];
      const cell = { type: first, name: second.slice(1), source, parameters: {}, ports: {} };
      this.#module.cells.push(cell);
      this.#cell = cell;
    } else if (keyword === "end") this.#cell = undefined;
    else if (keyword === "parameter" && this.#cell) this.#cell.parameters[first.slice(1)] = second;
    else if (keyword === "connect" && this.#cell)
      this.#cell.ports[first.slice(1)] = this.#signals(words.slice(2))[0] ?? [];
    else if (keyword === "connect") {
      const [to = [], from = []] = this.#signals(words.slice(1));
      this.#module.cells.push({ ...buffer(from, to), name: "" });
    }
    this.#attributes = {};
  }

  /** Undefined if there was no top. */
  netlist(): Netlist | undefined {
    if (!this.#top) return undefined;
    const cells: Cell[] = [];
    this.#flatten(this.#top, "", new Map(), cells);
    const topPorts = [...this.#top.wires.values()].filter(({ direction }) => direction);
    return { cells, wires: this.#wires, topPorts };
  }

  #addWire(words: string[]): void {
    const id = words.at(-1) ?? "";
    const number = (word: string) =>
      words.includes(word) ? Number(words[words.indexOf(word) + 1]) : undefined;
    const wire = {
      name: id.startsWith("\\") ? id.slice(1) : undefined,
      first: this.#wires.length,
      width: number("width") ?? 1,
      offset: number("offset") ?? 0,
      upto: words.includes("upto"),
      direction: words.find((word) => word === "input" || word === "output" || word === "inout"),
    };
    for (let count = 0; count < wire.width; count++) this.#wires.push(wire);
    this.#module.wires.set(id, wire);
  }

  /** Each of `\a`, `\a [3:1]`, `2'01`, `7` and `{ … }` is one signal. */
  #signals(words: string[]): Bit[][] {
    const signals: Bit[][] = [];
    let opened = 0;
    for (const [at, word] of words.entries()) {
      if (word === "{") opened = signals.length;
      else if (word === "}") signals.push(signals.splice(opened).toReversed().flat());
      else if (word !== "" && !word.startsWith("[")) signals.push(this.#chunk(word, words[at + 1] ?? ""));
    }
    return signals;
  }

  #chunk(word: string, next: string): Bit[] {
    const wire = this.#module.wires.get(word);
    if (wire && !next.startsWith("[")) return bitsOf(wire);
    if (wire) {
      const [high = 0, low = high] = next.slice(1, -1).split(":").map(Number);
      return bitsOf({ first: wire.first + low, width: high - low + 1 });
    }
    const [width = "", digits] = word.split(/'s?/);
    if (digits === undefined) return Array.from({ length: 32 }, (_, at) => (Number(word) >> at) & 1);
    return Array.from({ length: Number(width) }, (_, at) => CONSTANTS[digits.at(-1 - at) ?? ""] ?? X);
  }

  /** The front end keeps apart only a module with an inout port, and writes it out for each instance. */
  #flatten(module: Module, prefix: string, outer: Map<Bit, Bit>, cells: Cell[]): void {
    for (const wire of module.wires.values()) wire.name &&= prefix + wire.name;
    for (const cell of module.cells) {
      if (outer.size > 0)
        for (const [port, bits] of Object.entries(cell.ports))
          cell.ports[port] = bits.map((bit) => outer.get(bit) ?? bit);
      const inner = this.#modules.get(cell.type);
      if (!inner || inner.isBlackbox) {
        cells.push(cell);
        continue;
      }
      const shared = new Map<Bit, Bit>();
      for (const [port, bits] of Object.entries(cell.ports)) {
        const wire = inner.wires.get(`\\${port}`);
        if (wire?.direction === "input") cells.push(buffer(bits, bitsOf(wire)));
        else if (wire?.direction === "output") cells.push(buffer(bitsOf(wire), bits));
        else if (wire) bits.forEach((bit, at) => shared.set(wire.first + at, bit));
      }
      this.#flatten(inner, `${prefix}${cell.name}.`, shared, cells);
    }
  }
}

const buffer = (from: Bit[], to: Bit[]): Cell => ({
  type: "$buf",
  parameters: {},
  ports: { A: from, Y: to },
});
