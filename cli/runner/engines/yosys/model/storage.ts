// Flip-flops, latches and memories.
import { hasValue } from "./arithmetic.ts";
import { type Bit, FALSE, type Graph, not, TRUE, Unmodelled, type Word } from "./graph.ts";
import { type Cell, type Netlist, numberOf } from "./netlist.ts";
import type { Timing } from "./timing.ts";

export interface Parts {
  graph: Graph;
  timing: Timing;
  port(cell: Cell, name: string): Word;
  /** A clock, an enable or a reset, as a bit that is true when it acts. Undefined if the cell has none. */
  control(cell: Cell, name: string): Bit | undefined;
}

export const isRegister = ({ type }: Cell): boolean => /^\$(?:(?:al)?dffe?|dlatch)$/.test(type);

/** The value at a flip-flop's or a latch's port `Q`. */
export function registerOf(parts: Parts, cell: Cell, initial: Word): Word {
  const { graph, timing } = parts;
  const [clock, enable = TRUE, load = FALSE] = ["CLK", "EN", "ALOAD"].map((name) =>
    parts.control(cell, name),
  );
  const loaded = parts.port(cell, "AD");
  return parts.port(cell, "D").map((data, at) => {
    const start = initial[at] ?? FALSE;
    if (clock === undefined) {
      const through = (held: Bit) => graph.mux(enable, data, held);
      return through(graph.register(start, through));
    }
    const reset = (value: Bit) => graph.mux(load, loaded[at] ?? FALSE, value);
    const takes = graph.and(timing.ticks(clock), timing.sampled(graph.or(enable, load)));
    return timing.stored(start, (held) => graph.mux(takes, timing.sampled(reset(data)), held), reset);
  });
}

/** A memory's words. `cells` are its ports and its initial values. A write outside it is lost. */
export function memoryOf(parts: Parts, memory: Netlist["memories"][string], cells: Cell[]): Word[] {
  const { graph, timing } = parts;
  const { width, size, start_offset: first } = memory;
  if (first < 0) throw new Unmodelled("an array has a negative index");
  const ofType = (type: string, order: string) =>
    cells.filter((cell) => cell.type === type).toSorted((a, b) => numberOf(a, order) - numberOf(b, order));

  const initial = new Map<number, string | number>();
  for (const { connections } of ofType("$meminit_v2", "PRIORITY")) {
    const { ADDR = [], DATA = [], EN = [] } = connections;
    const start = (Number.parseInt(ADDR.toReversed().join("") || "0", 2) - first) * width;
    for (const [at, value] of DATA.entries()) if (EN[at % width] === "1") initial.set(start + at, value);
  }
  const writes = ofType("$memwr_v2", "PORTID").map((cell) => {
    const clock = parts.control(cell, "CLK");
    const seen = (name: string) => parts.port(cell, name).map((bit) => timing.sampled(bit));
    if (clock === undefined || numberOf(cell, "CLK_ENABLE") === 0 || seen("DATA").length !== width)
      throw new Unmodelled("a memory is written without a clock");
    const enables = seen("EN").map((bit) => graph.and(timing.ticks(clock), bit));
    const winsOver = (port: number) => cell.parameters.PRIORITY_MASK?.at(-1 - port) === "1";
    return { address: seen("ADDR"), data: seen("DATA"), enables, winsOver };
  });

  return Array.from({ length: size }, (_word, index) => {
    const hits = writes.map(({ address }) => hasValue(graph, address, first + index));
    return Array.from({ length: width }, (_bit, at) => {
      const acting = writes.map(({ enables }, port) => graph.and(hits[port] ?? FALSE, enables[at] ?? FALSE));
      const next = (held: Bit) =>
        writes.reduce((value, { data, winsOver }, port) => {
          const bit = data[at] ?? FALSE;
          // Two blocks that write different values at once are in a race.
          const rival = graph.any(acting.slice(0, port).filter((_, other) => !winsOver(other)));
          const written = rival === FALSE ? bit : graph.mux(graph.and(rival, graph.free("x")), value, bit);
          return graph.mux(acting[port] ?? FALSE, written, value);
        }, held);
      return timing.stored(startingAt(graph, initial.get(index * width + at)), next);
    });
  });
}

/** A read outside the memory gives any value. */
export function readFrom(graph: Graph, words: Word[], first: number, address: Word): Word {
  const hits = words.map((_, index) => hasValue(graph, address, first + index));
  const isInside = first === 0 && words.length >= 2 ** address.length ? TRUE : graph.any(hits);
  return (words[0] ?? []).map((_, at) => {
    const bits = words.map((word, index) => graph.and(hits[index] ?? FALSE, word[at] ?? FALSE));
    return graph.or(graph.any(bits), graph.and(not(isInside), graph.free("x")));
  });
}

/** Without an initial value, a stored bit starts at either. */
export const startingAt = (graph: Graph, value: string | number | undefined): Bit =>
  value === "0" ? FALSE : value === "1" ? TRUE : graph.free("initial");
