// What a job's result says of its coverage. The artifact has the rest.
import { z } from "zod";
import { KiB } from "../base/limits.ts";
import { takeFitting } from "../base/response-budget.ts";
import { counted, formatCount } from "../base/text.ts";
import {
  type FileCoverage,
  type LineRange,
  lineRange,
  linesIn,
  type LineState,
  rangesOf,
  stateOf,
} from "./lines.ts";

const [MAX_UNCOVERED, MAX_OTHERS] = [30, 10];
const LIST_BUDGET = 8 * KiB;

const marked = lineRange.extend({ changed: z.literal(true).optional() });

export const coverageReport = z.object({
  /** Of the lines that have a coverage point, outside the testbench's own module. */
  covered: z.int(),
  total: z.int(),
  uncovered: z.array(marked).max(MAX_UNCOVERED),
  /** Covered lines that hold a branch which never ran. */
  partial: z.array(marked).max(MAX_OTHERS).optional(),
  /** Changed lines that have no coverage point. */
  unmeasured: z.array(marked).max(MAX_OTHERS).optional(),
  /** Sources without any coverage point. */
  unmeasuredFiles: z.array(z.string().max(1024)).max(MAX_OTHERS).optional(),
  /** How many entries the four lists leave out. */
  more: z.int().optional(),
});
export type CoverageReport = z.output<typeof coverageReport>;

/** The lines that hold code and differ from those at `since`. */
export const changedLines = z.object({ since: z.string(), ranges: z.array(lineRange) });

export type LineCounts = Record<LineState, number>;

export const noLines = (): LineCounts => ({ reached: 0, partial: 0, uncovered: 0, unmeasured: 0 });

/** Such as "Of 9 changed lines of code, 6 ran and 3 never ran". */
export function describeChanged({ reached, partial, uncovered, unmeasured }: LineCounts): string {
  const parts = [
    `${formatCount(reached)} ran`,
    partial > 0 && `${formatCount(partial)} ran only in part`,
    uncovered > 0 && `${formatCount(uncovered)} never ran`,
    unmeasured > 0 && `${formatCount(unmeasured)} ${unmeasured === 1 ? "has" : "have"} no coverage point`,
  ].filter((part) => part !== false);
  const all = counted(reached + partial + uncovered + unmeasured, "changed line");
  return `Of ${all} of code, ${new Intl.ListFormat("en-GB").format(parts)}`;
}

/** Rounds down, so that only all of them is 100%. */
export const describeShare = ({ covered, total }: { covered: number; total: number }): string =>
  `${formatCount(covered)} of ${counted(total, "line")}${total > 0 ? ` (${Math.floor((100 * covered) / total)}%)` : ""}`;

/** `sources` are the files that should have points, and `changed` are the lines to list first. */
export function reportCoverage(files: Map<string, FileCoverage>, sources: string[], changed: LineRange[]) {
  const [all, ofChanged] = [noLines(), noLines()];
  const changedByPath = Map.groupBy(changed, ({ path }) => path);
  const found: (z.output<typeof marked> & { state: LineState })[] = [];
  for (const path of [...new Set([...files.keys(), ...changedByPath.keys()])].toSorted()) {
    const [file, isChanged] = [files.get(path), new Set(linesIn(changedByPath.get(path) ?? []))];
    const lines = [...new Set([...(file?.keys() ?? []), ...isChanged])].toSorted((a, b) => a - b);
    for (const [state, those] of Map.groupBy(lines, (line) => stateOf(file?.get(line)))) {
      const { fresh = [], old = [] } = Object.groupBy(those, (line) =>
        isChanged.has(line) ? "fresh" : "old",
      );
      all[state] += those.length;
      ofChanged[state] += fresh.length;
      for (const range of rangesOf(path, fresh)) found.push({ ...range, changed: true, state });
      for (const range of rangesOf(path, old)) found.push({ ...range, state });
    }
  }

  let more = 0;
  function first<T>(entries: T[], most: number): T[] {
    const { taken } = takeFitting(entries, most, LIST_BUDGET);
    more += entries.length - taken.length;
    return taken;
  }
  const ranges = (wanted: LineState) =>
    found
      .flatMap(({ state, ...range }) => (state === wanted ? [range] : []))
      .toSorted((a, b) => Number(!a.changed) - Number(!b.changed));
  const ifAny = <T>(entries: T[]) => (entries.length > 0 ? first(entries, MAX_OTHERS) : undefined);
  const coverage: CoverageReport = {
    covered: all.reached + all.partial,
    total: all.reached + all.partial + all.uncovered,
    uncovered: first(ranges("uncovered"), MAX_UNCOVERED),
    partial: ifAny(ranges("partial")),
    unmeasured: ifAny(ranges("unmeasured")),
    unmeasuredFiles: ifAny(sources.filter((path) => !files.has(path))),
    more: more || undefined,
  };
  return { coverage, ofChanged };
}
