// A run as a whole, for the command line, the console, hooks and Slack.
import { z } from "zod";
import { formatCount } from "../base/text.ts";
import type { JobOutcome } from "../jobs/outcome.ts";
import { runFields, type RunReport } from "./report.ts";

export const runReport = z.object(runFields);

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

/** Adds the later pages to a run's first. While it runs, a target can move between pages and be missed. */
export async function withAllResults(
  first: RunReport,
  callResult: (args: { runId: string; offset: number; waitSeconds: 0 }) => Promise<unknown>,
): Promise<RunReport> {
  const results = [...first.results];
  for (let offset = first.nextOffset; offset !== null;) {
    const page = runReport.parse(await callResult({ runId: first.runId, offset, waitSeconds: 0 }));
    results.push(...page.results);
    offset = page.nextOffset;
  }
  const distinct = new Map(results.map((result) => [result.target, result]));
  return { ...first, results: [...distinct.values()], nextOffset: null };
}

/** What a run would cost, if that is why it was refused. */
export function creditsRequired({ code, details }: { code: string; details?: Record<string, unknown> }) {
  return code === "INSUFFICIENT_CREDITS" && typeof details?.required === "number"
    ? details.required
    : undefined;
}
