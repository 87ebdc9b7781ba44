// A run in a few words. It imports only what a browser can have too.
import { formatCount } from "../base/words.ts";
import type { JobOutcome } from "../jobs/outcome.ts";
import type { RunReport } from "./report.ts";

/** A run that has ended, in the words of a job's outcome. */
export function outcomeOfTests({ passed, counts }: Pick<RunReport, "passed" | "counts">): JobOutcome {
  if (passed !== null) return passed ? "passed" : "failed";
  return counts.passed + counts.unclear > 0 ? "unclear" : "not_run";
}

/** How many things a run's verdict does not cover, among the results that it holds. */
export function gapsOf(
  run: Pick<RunReport, "counts" | "warnings"> & { results: { skipped?: number }[] },
): number {
  const { counts, warnings = [], results } = run;
  return results.reduce((sum, { skipped = 0 }) => sum + skipped, counts.leftOut + warnings.length);
}

/** Fixed words and numbers, with no name from the project. */
export function tallyOf({ failed, unclear, not_run, pending, passed, leftOut }: RunReport["counts"]): string {
  const parts = {
    failed,
    "without a verdict": unclear,
    "not run": not_run,
    "still to end": pending,
    passed,
    "left out": leftOut,
  };
  const present = Object.entries(parts).filter(([, count]) => count > 0);
  return present.map(([label, count]) => `${formatCount(count)} ${label}`).join(", ") || "No targets";
}
