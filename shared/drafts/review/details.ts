// A check's details come from its kind's own `describe`, so a new kind of job needs nothing here.
import { z } from "zod";
import { clip, formatCount } from "../../base/text.ts";
import { equivalence } from "../../jobs/kinds/equivalence.ts";
import { describeReport, reportOf } from "../../jobs/kinds/index.ts";
import type { Section } from "../../jobs/kinds/kind.ts";
import type { JobWorkspace } from "../../jobs/plan-job.ts";
import type { Skip } from "../../jobs/protocol/plan.ts";
import type { StoredCheck } from "../../tests/draft-checks.ts";

const MAX_LISTED = 5;

export const section = z.object({
  title: z.string(),
  note: z.string().optional(),
  rows: z.array(z.array(z.string())).optional(),
  names: z.array(z.string()).optional(),
});
export type CheckSection = z.output<typeof section>;

function firstOf<T>(all: T[], rest: (words: string) => T): T[] {
  const more = all.length - MAX_LISTED;
  return more > 0 ? [...all.slice(0, MAX_LISTED), rest(`and ${formatCount(more)} more`)] : all;
}

const someNames = (names: string[]) => firstOf(names, String).map((name) => clip(name, 200));

function shortened({ title, note, rows, names }: Section): CheckSection {
  const plain = rows?.map(([label, value]) => [label, someNames([value].flat()).join(", ")]);
  return { title, note, rows: plain && firstOf(plain, (words) => [words]), names: names && someNames(names) };
}

/** Undefined until its job has ended, and once that is no longer kept. */
export function resultOf({ jobs, results }: JobWorkspace, { jobId }: Pick<StoredCheck, "jobId">) {
  const job = jobId === null ? undefined : jobs.find(jobId);
  return job && results.find(job);
}

/** What an equivalence job found. One that fails for an error in the design names nothing as `differing`. */
export const comparisonIn = (result?: object) => reportOf(equivalence, result).equivalence;

export function detailsOf(
  result: ReturnType<typeof resultOf>,
  check: StoredCheck,
  skips: Skip[],
): CheckSection[] {
  return [
    ...(skips.length > 0 ? [{ title: "Skipped", names: skips.map(({ what }) => what) }] : []),
    ...(result ? describeReport({ ...result, operation: check.operation }) : []),
  ].map(shortened);
}
