// How often a simulation ran each line of a file. A line that is absent has no coverage point, so nothing is known of it.
import { z } from "zod";

export interface LineHits {
  /** Those of its busiest point, as `verilator_coverage` counts them. */
  hits: number;
  /** Where a line has several points: the hits of each whose code is on it, by the point's own `line,column`. */
  branches: Map<string, number>;
}
export type FileCoverage = Map<number, LineHits>;

/** A `partial` line ran, and holds a branch that never did, as `if (full) lost <= 1;` may. */
export const lineState = z.enum(["reached", "partial", "uncovered", "unmeasured"]);
export type LineState = z.output<typeof lineState>;

export function stateOf(line: LineHits | undefined): LineState {
  if (!line) return "unmeasured";
  if (line.hits === 0) return "uncovered";
  return line.branches.values().some((hits) => hits === 0) ? "partial" : "reached";
}

export function hitsAt(file: FileCoverage, line: number): LineHits {
  const found = file.get(line) ?? { hits: 0, branches: new Map() };
  file.set(line, found);
  return found;
}

export const lineRange = z.object({ path: z.string().max(1024), startLine: z.int(), endLine: z.int() });
export type LineRange = z.output<typeof lineRange>;

export const formatRange = ({ path, startLine, endLine }: LineRange): string =>
  `${path}:${startLine}${endLine > startLine ? `-${endLine}` : ""}`;

/** Joins neighbouring lines, which must be in order. */
export function rangesOf(path: string, lines: Iterable<number>): LineRange[] {
  const ranges: LineRange[] = [];
  for (const line of lines) {
    const last = ranges.at(-1);
    if (last?.endLine === line - 1) last.endLine = line;
    else ranges.push({ path, startLine: line, endLine: line });
  }
  return ranges;
}

export function* linesIn(ranges: Omit<LineRange, "path">[]): Iterable<number> {
  for (const { startLine, endLine } of ranges) for (let line = startLine; line <= endLine; line++) yield line;
}
