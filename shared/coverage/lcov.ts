// The artifact that holds all of a job's coverage, in LCOV's tracefile format.
import type { Work } from "../base/pacer.ts";
import { asBuffer } from "../base/text.ts";
import { type FileCoverage, hitsAt } from "./lines.ts";

export const LCOV_NAME = "coverage.info";

const END = "end_of_record\n";

export function lcovRecord(path: string, file: FileCoverage): string {
  const lines = [...file].toSorted(([a], [b]) => a - b);
  const branches = lines.flatMap(([line, each]) =>
    Array.from(each.branches, ([point, hits]) => ({ text: `BRDA:${line},${point},${hits}`, hits })),
  );
  return [
    `SF:${path}`,
    ...branches.map(({ text }) => text),
    `BRF:${branches.length}`,
    `BRH:${branches.filter(({ hits }) => hits > 0).length}`,
    ...lines.map(([line, { hits }]) => `DA:${line},${hits}`),
    `LF:${lines.length}`,
    `LH:${lines.filter(([, { hits }]) => hits > 0).length}`,
    END,
  ].join("\n");
}

/** Adds what the artifact has on the files that are `wanted` to what other jobs found. */
export function* addLcov(
  bytes: Uint8Array,
  wanted: (path: string) => boolean,
  files: Map<string, FileCoverage>,
): Work<void> {
  const all = asBuffer(bytes);
  for (let from = 0, end; (end = all.indexOf(`\n${END}`, from)) >= 0; from = end + END.length + 1) {
    yield;
    const path = all.toString("utf8", from + "SF:".length, all.indexOf("\n", from));
    if (!wanted(path)) continue;
    const file: FileCoverage = files.get(path) ?? new Map();
    files.set(path, file);
    const entries = all.toString("latin1", from, end).matchAll(/^(?:BR)?DA:(\d+),(?:(\d+,\d+),)?(\d+)$/gm);
    for (const [, number, point, hits] of entries) {
      const line = hitsAt(file, Number(number));
      if (point === undefined) line.hits += Number(hits);
      else line.branches.set(point, (line.branches.get(point) ?? 0) + Number(hits));
      if (Number(number) % 1024 === 0) yield;
    }
  }
}

/** Each file of the artifact, with how many of its lines have a coverage point and how many of those ran. */
export function* lcovTotals(bytes: Uint8Array): Work<{ path: string; covered: number; total: number }[]> {
  const totals = [];
  for (const record of asBuffer(bytes).toString().split(`\n${END}`)) {
    yield;
    const [, total, covered] = /\nLF:(\d+)\nLH:(\d+)$/.exec(record.slice(-40)) ?? [];
    const path = record.slice("SF:".length, record.indexOf("\n"));
    if (total !== undefined) totals.push({ path, covered: Number(covered), total: Number(total) });
  }
  return totals;
}
