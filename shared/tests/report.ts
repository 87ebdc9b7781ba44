// A test run as its caller sees it.
import { z } from "zod";
import { KiB } from "../base/limits.ts";
import { takeFitting } from "../base/response-budget.ts";
import { clip, counted, formatCount, isoTime, listSome } from "../base/text.ts";
import { offsetPage } from "../call/paging.ts";
import { ranInFields, showRanIn } from "../drafts/store/chosen-files.ts";
import type { JobModules } from "../jobs/feature.ts";
import { testCases } from "../jobs/kinds/command.ts";
import { jobOutcome } from "../jobs/outcome.ts";
import { skip } from "../jobs/protocol/plan.ts";
import { countSkipped } from "../jobs/protocol/skipped.ts";
import type { TargetResult, TestRun, TestRuns } from "./runs.ts";

const PAGE_SIZE = 50;
const MAX_CASES_SHOWN = 5;
/** A pass is seldom read, and a failure's whole summary is in `jobs.result`. */
const [PASS_LENGTH, SUMMARY_LENGTH] = [200, 600];

const targetResult = z.object({
  target: z.string(),
  outcome: z.enum([...jobOutcome.options, "pending"]),
  summary: z.string(),
  jobId: z.string().nullable(),
  cached: z.boolean(),
  /** How many things its job left out. `jobs.result` lists them. */
  skipped: z.int().optional(),
  before: jobOutcome.optional(),
  /** The job that this run started at `against`, while it is live, for cancelling it. */
  beforeJobId: z.string().optional(),
  failedCases: testCases.shape.failures.optional(),
});

const count = z.int();

export const runFields = {
  runId: z.string(),
  passed: z.boolean().nullable(),
  summary: z.string(),
  /** How to get the waveform of a failed simulation. */
  hint: z.string().optional(),
  counts: z.object({
    passed: count,
    failed: count,
    unclear: count,
    not_run: count,
    pending: count,
    leftOut: count,
  }),
  results: z.array(targetResult),
  nextOffset: z.int().nullable(),
  leftOut: z.array(z.object({ target: z.string(), needs: z.array(z.string()) })).optional(),
  warnings: z.array(z.string()).optional(),
  state: z.enum(["running", "succeeded", "cancelled"]),
  credits: z.int(),
  manifestVersion: z.string(),
  commit: z.string().optional(),
  ...ranInFields,
  against: z.string().optional(),
  createdAt: z.string(),
};
export type RunReport = z.output<z.ZodObject<typeof runFields>>;
type Counts = RunReport["counts"];

const outcomeOf = ({ outcome }: TargetResult) => outcome ?? "pending";
const rank = (result: TargetResult) => LABELS.findIndex(([name]) => name === outcomeOf(result));
const skipsOf = ({ skipped }: TargetResult) => z.array(skip).parse(JSON.parse(skipped));
export const skippedBy = (result: TargetResult) => countSkipped(skipsOf(result));
const withCases = z.object({ cases: testCases.optional() });

export function reportRun(
  workspace: JobModules & { testRuns: TestRuns },
  run: TestRun,
  offset = 0,
): RunReport {
  const all = workspace.testRuns.results(run);
  const own = all.filter(({ isBefore }) => !isBefore);
  const before = new Map(all.filter(({ isBefore }) => isBefore).map((result) => [result.target, result]));
  const counts = { passed: 0, failed: 0, unclear: 0, not_run: 0, pending: 0, leftOut: run.leftOut.length };
  for (const result of own) counts[outcomeOf(result)]++;
  const isRunning = all.some(({ outcome }) => outcome === null);
  const wasCancelled = own.some(({ state }) => state === "cancelled");

  function show(result: TargetResult): z.output<typeof targetResult> {
    const { target, jobId, outcome } = result;
    const earlier = before.get(target);
    const job = outcome === "failed" && jobId !== null ? workspace.jobs.find(jobId) : undefined;
    const failures = job && withCases.parse(workspace.results.find(job) ?? {}).cases?.failures;
    return {
      target,
      outcome: outcomeOf(result),
      summary: clip(result.summary ?? "", outcome === "passed" ? PASS_LENGTH : SUMMARY_LENGTH),
      jobId,
      cached: result.cached === 1,
      skipped: skippedBy(result) || undefined,
      before: earlier?.outcome ?? undefined,
      beforeJobId: (earlier?.outcome === null && !earlier.cached && earlier.jobId) || undefined,
      failedCases: failures?.length ? failures.slice(0, MAX_CASES_SHOWN) : undefined,
    };
  }
  const sorted = own.toSorted((a, b) => rank(a) - rank(b));
  const { entries, nextOffset } = offsetPage(sorted.map(show), offset, PAGE_SIZE);
  const leftOut = run.leftOut.values().map(({ target, needs }) => ({ target, needs }));
  const { runId, credits, manifestVersion, commit, against } = run;
  return {
    runId,
    ...verdictOf(run, own, counts, isRunning),
    ...(offset === 0 && waveformHint(run, own)),
    counts,
    results: entries,
    nextOffset,
    ...(offset === 0 && counts.leftOut > 0 && { leftOut: takeFitting(leftOut, 100, 24 * KiB).taken }),
    ...(offset === 0 &&
      run.warnings.length > 0 && { warnings: takeFitting(run.warnings, 20, 16 * KiB).taken }),
    // After the verdict, since a run whose tests failed has "succeeded" too.
    state: isRunning ? "running" : wasCancelled ? "cancelled" : "succeeded",
    credits,
    manifestVersion,
    commit,
    ...showRanIn(run.draft),
    against,
    createdAt: isoTime(run.createdAt),
  };
}

function waveformHint({ draft: ranIn, commit }: TestRun, results: TargetResult[]) {
  const failed = results.find(({ outcome, operation }) => outcome === "failed" && operation === "simulate");
  if (!failed) return undefined;
  const { draft, ref = commit } = showRanIn(ranIn) ?? {};
  const place = [draft && `, the draft ${draft}`, ref && `, the ref ${ref}`].filter(Boolean).join("");
  return {
    hint: `A test run records no waveform. For one, call jobs_run with the target ${clip(failed.target, 300)}${place}, and give that job's jobId to the waves tools.`,
  };
}

const LABELS = [
  ["failed", "failed"],
  ["unclear", "without a verdict"],
  ["not_run", "not run"],
  ["pending", "still to end"],
  ["passed", "passed"],
] as const;

function verdictOf(
  { leftOut, hides, warnings }: TestRun,
  results: TargetResult[],
  counts: Counts,
  isRunning: boolean,
) {
  const isLint = ({ operation }: { operation: string }) => operation === "analyze";
  const onlyLint = results.length > 0 && results.every(isLint);
  // Lint alone must not stand for tests that could not run, or that could not even be read.
  const testsMissed = onlyLint && (!leftOut.every(isLint) || warnings.length > 0);
  const allPassed = results.length > 0 && counts.passed === results.length && !testsMissed;
  const tally = LABELS.filter(([name]) => counts[name] > 0).map(
    ([name, label]) => `${formatCount(counts[name])} ${label}`,
  );
  const partial = results.filter((result) => result.outcome === "passed" && skippedBy(result) > 0);
  const [firstSkip] = partial.flatMap(skipsOf);
  const sentences = [
    results.length > 0 ? `${tally.join(", ")}.` : "Nothing ran.",
    results.length + leftOut.length === 0 &&
      !hides &&
      "No target was found. Name the project's tests in bondpad.json.",
    results.some(({ outcome, summary }) => outcome === "unclear" && summary?.includes("rtl.passOn")) &&
      `A target's rtl settings go in bondpad.json, as in {"targets": {"*": {"passOn": "finish"}}} for testbenches that only assert.`,
    onlyLint && "Only lint ran, and no test.",
    firstSkip &&
      `${formatCount(partial.length)} of the passes skipped something, such as ${clip(firstSkip.what, 120)}: ${clip(firstSkip.why, 240)}`,
    leftOut.length > 0 &&
      `Left out for what they need: ${listSome(
        leftOut.map(({ target }) => target),
        3,
        80,
      )}.`,
    hides,
    warnings.length > 0 && `Further targets may be missing: see ${counted(warnings.length, "warning")}.`,
    isRunning && "Wait for the rest with tests_result.",
  ];
  const passed = counts.failed > 0 ? false : (allPassed && !isRunning) || null;
  return { passed, summary: sentences.filter(Boolean).join(" ") };
}
