// A memory becomes registers. A large one stays a box, which must be written and read alike on both sides.
import { sha256 } from "../../../../../shared/base/hash.ts";
import { hasValue } from "../model/arithmetic.ts";
import { type Cell, type Net, type Netlist, numberOf } from "../model/netlist.ts";
import { readFrom } from "../model/storage.ts";
import { FALSE, type Bit, Unmodelled, type Word } from "../model/graph.ts";
import type { Machine } from "./machine.ts";
import type { Nets } from "./nets.ts";
import { active, type Box, initOf, type Register, wordOf } from "./parts.ts";

const MAX_OPEN_BITS = 16_384;

type Memory = Netlist["memories"][string];

export function lowerMemory(machine: Machine, nets: Nets, name: string, memory: Memory, cells: Cell[]) {
  const { graph } = machine;
  const { width, size, start_offset: offset } = memory;
  const ofType = (type: string, order = "") =>
    cells.filter((cell) => cell.type === type).toSorted((a, b) => numberOf(a, order) - numberOf(b, order));
  const [reads, writers] = [ofType("$memrd_v2"), ofType("$memwr_v2", "PORTID")];
  const inits = ofType("$meminit_v2", "PRIORITY");
  const isPlain =
    reads.length + writers.length + inits.length === cells.length &&
    writers.every((cell) => numberOf(cell, "CLK_ENABLE") === 1) &&
    !reads.some((cell) => numberOf(cell, "CLK_ENABLE") === 1);
  if (!isPlain || offset < 0) throw new Unmodelled(`the memory ${name} is of a kind that is not supported`);

  const contents = contentsOf(memory, inits);
  const portsOf = (cell: Cell) => (port: string) => (cell.connections[port] ?? []).map(nets.value);
  const writes = writers.map((cell) => {
    const port = portsOf(cell);
    return {
      clock: active(cell, "CLK", port),
      address: port("ADDR"),
      data: port("DATA"),
      enables: port("EN"),
    };
  });
  const registers: Register[] = [];
  const answer = (cell: Cell, word: Word) =>
    cell.connections.DATA?.forEach((bit, at) => nets.drive(bit, word[at] ?? FALSE));

  const clocks = new Set(writes.map(({ clock }) => clock));
  if (width * size <= MAX_OPEN_BITS && clocks.size <= 1) {
    const [clock = FALSE] = clocks;
    const words = Array.from({ length: size }, (_, index) => {
      const hits = writes.map(({ address }) => hasValue(graph, address, offset + index));
      return wordOf(width, (bit) => {
        const init = initOf(contents[index * width + bit]);
        if (writes.length === 0 && init !== undefined) return Number(init);
        const q = graph.wire();
        const d = writes.reduce(
          (last, { data, enables }, at) =>
            graph.mux(graph.and(hits[at] ?? FALSE, enables[bit] ?? FALSE), data[bit] ?? FALSE, last),
          q,
        );
        registers.push({
          name: `${name}[${offset + index}]`,
          bit,
          q,
          init,
          ...(writes.length > 0 && { clocked: { clock, d } }),
        });
        return q;
      });
    });
    for (const cell of reads) answer(cell, readFrom(graph, words, offset, portsOf(cell)("ADDR")));
    return { registers, boxes: [], words };
  }

  // A register holds each port's last write, with a bit that flips at every one. So clocks are compared too.
  const lastWrites = writes.flatMap(({ clock, address, data, enables }, port) => {
    const [isWriting, flips] = [graph.any(enables), graph.wire()];
    const written = [
      graph.xor(flips, isWriting),
      ...enables,
      ...address.map((bit) => graph.and(bit, isWriting)),
      ...data.map((bit, at) => graph.and(bit, enables[at] ?? FALSE)),
    ];
    return written.map((d, bit): Bit => {
      const q = bit === 0 ? flips : graph.wire();
      registers.push({ name: `${name} (write port ${port})`, bit, q, init: false, clocked: { clock, d } });
      return q;
    });
  });
  const addresses = reads.map((cell) => portsOf(cell)("ADDR"));
  const outputs = reads.flatMap((cell) => {
    const word = wordOf(width, machine.unknown);
    answer(cell, word);
    return word;
  });
  const widths = [addresses, writes.map(({ address }) => address)].map((all) =>
    all.map(({ length }) => length),
  );
  const kind = JSON.stringify([width, size, offset, widths, sha256(contents.join())]);
  const boxes: Box[] = [{ name, kind, inputs: [...lastWrites, ...addresses.flat()], outputs }];
  return { registers, boxes, words: [] };
}

/** The initial value of each bit that has one. */
function contentsOf({ width, start_offset: offset }: Memory, inits: Cell[]): Net[] {
  const contents: Net[] = [];
  for (const { connections } of inits) {
    const { ADDR = [], DATA = [], EN = [] } = connections;
    const start = (Number.parseInt(ADDR.toReversed().join("") || "0", 2) - offset) * width;
    for (const [at, digit] of DATA.entries()) if (EN[at % width] === "1") contents[start + at] = digit;
  }
  return contents;
}
