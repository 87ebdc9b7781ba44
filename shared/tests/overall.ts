// A run as a whole, for the command line, the console, hooks and Slack.
import { z } from "zod";
import { runFields, type RunReport } from "./report.ts";

export const runReport = z.object(runFields);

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
