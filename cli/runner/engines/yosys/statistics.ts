// Counts a netlist's cells, and compares the counts of two.
import { stripVTControlCharacters } from "node:util";
import { z } from "zod";
import { clip, decode } from "../../../../shared/base/text.ts";
import {
  type Change,
  COUNT_NAMES,
  type Counts,
  MAX_OTHER_CELLS,
  type Statistics,
} from "../../../../shared/jobs/kinds/synthesize.ts";
import { type Device, DEVICES, GENERIC } from "./flows.ts";
import type { YosysResult } from "./yosys-thread.ts";

const [AS_WRITTEN, AS_GATES, FINAL, LONGEST_PATH] = ["written~", "gates~", "statistics~", "path~"];
export const STATISTICS_FILES = [AS_WRITTEN, AS_GATES, FINAL, LONGEST_PATH];

const flowFor = (device: Device | undefined) => (device ? DEVICES[device] : GENERIC);

/** The flow's passes, with the commands that write `STATISTICS_FILES`. */
export function countedPasses(device: Device | undefined): string {
  const { passes, logic } = flowFor(device);
  const stat = (file: string) => `tee -q -o ${file} stat -json`;
  return [
    stat(AS_WRITTEN),
    passes[0],
    ...(device ? [stat(AS_GATES)] : []),
    passes[1],
    stat(FINAL),
    `tee -q -o ${LONGEST_PATH} ltp ${logic}`,
  ].join("; ");
}

const stat = z.object({
  design: z.object({ num_memory_bits: z.int(), num_cells_by_type: z.record(z.string(), z.int()) }),
});

const sumOf = (cells: [string, number][], type: RegExp) =>
  cells.reduce((sum, [name, count]) => sum + (type.test(name) ? count : 0), 0);

/** `memories` are the arrays that stay one cell. */
export function readStatistics({ outputs }: YosysResult, device: Device | undefined) {
  const text = (file: string) => stripVTControlCharacters(decode(outputs.get(file) ?? new Uint8Array()));
  const read = (file: string) => stat.parse(JSON.parse(text(file))).design;
  const cellsIn = (file: string) =>
    Object.entries(read(file).num_cells_by_type).filter(([type]) => type !== "$scopeinfo");
  const cells = cellsIn(FINAL);
  const sorts = flowFor(device).cells;
  const others = cells.filter(
    ([type]) => (device ?? !type.startsWith("$")) && !Object.values(sorts).some((sort) => sort.test(type)),
  );
  const path = text(LONGEST_PATH);
  // A design of wires alone has no path, whose length Yosys gives as -1.
  const logicDepth = Math.max(Number(/\(length=(-?\d+)\)/.exec(path)?.[1] ?? 0), 0);
  const statistics: Omit<Statistics, "latchSignals"> = {
    ...(device && { device }),
    cells: sumOf(cells, /^/),
    ...Object.fromEntries(Object.entries(sorts).map(([name, sort]) => [name, sumOf(cells, sort)])),
    flipFlops: sumOf(cells, sorts.flipFlops),
    latches: sumOf(device ? cellsIn(AS_GATES) : cells, /^\$_(?:DLATCH|SR_)/),
    memoryBits: read(AS_WRITTEN).num_memory_bits,
    ...(!path.includes("Detected loop") && { logicDepth }),
    ...(others.length > 0 && { otherCells: byType(others) }),
  };
  return { statistics, memories: sumOf(cells, /^\$mem/) };
}

/** The most frequent first. Those for which a result has no room are counted together. */
function byType(cells: [string, number][]): Record<string, number> {
  const counts = new Map<string, number>();
  for (const [type, count] of cells.toSorted(([, a], [, b]) => Math.abs(b) - Math.abs(a))) {
    const name = counts.size < MAX_OTHER_CELLS - 1 ? clip(type, 99) : "(further types)";
    counts.set(name, (counts.get(name) ?? 0) + count);
  }
  return Object.fromEntries(counts);
}

export function changeBetween(before: Statistics, now: Statistics, since: string): Change {
  const change: Counts = {};
  for (const name of COUNT_NAMES) {
    const [earlier, later] = [before[name], now[name]];
    if (earlier !== undefined && later !== undefined) change[name] = later - earlier;
  }
  const others = new Map(Object.entries(now.otherCells ?? {}));
  for (const [type, count] of Object.entries(before.otherCells ?? {}))
    others.set(type, (others.get(type) ?? 0) - count);
  const changed = [...others].filter(([, by]) => by !== 0);
  return { since, ...change, ...(changed.length > 0 && { otherCells: byType(changed) }) };
}
