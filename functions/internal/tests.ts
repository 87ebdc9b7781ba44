// What the console's Tests page needs beyond the tools.
import { z } from "zod";
import { uuid } from "../../shared/base/fields.ts";
import { clip, isoTime } from "../../shared/base/text.ts";
import type { WorkspaceContext } from "../../shared/edge/actions/contexts.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";
import { isLive } from "../../shared/jobs/jobs.ts";
import { runReport } from "../../shared/tests/overall.ts";
import { reportRun, skippedBy } from "../../shared/tests/report.ts";
import { hashOfSettings, MAX_KEPT_RUNS, type TestRun } from "../../shared/tests/runs.ts";
import { gapsOf } from "../../shared/tests/tally.ts";

const RECENT_RUNS = 10;

const lastResult = runReport.shape.results.element
  .pick({ target: true, outcome: true, summary: true, jobId: true, skipped: true })
  .extend({ runId: z.string(), createdAt: z.string(), changed: z.enum(["Files", "Settings"]).optional() });

const recentRun = runReport
  .pick({
    runId: true,
    state: true,
    passed: true,
    counts: true,
    credits: true,
    commit: true,
    draft: true,
    ref: true,
    createdAt: true,
  })
  .extend({ gaps: z.int() });

function changedSince(run: TestRun, { files, settings }: WorkspaceContext["workspace"]) {
  if (run.manifestVersion !== files.manifestVersion()) return "Files";
  return run.settingsHash === hashOfSettings(settings.rtl()) ? undefined : "Settings";
}

/** The latest runs, and each target's last result on the saved files. A commit's or a draft's says nothing about those. */
export const testHistory = defineInternalAction({
  name: "tests.history",
  opensWith: "tests.result",
  role: "runtime",
  input: { targets: z.array(z.string()).max(100) },
  output: z.object({ last: z.array(lastResult), runs: z.array(recentRun) }),
  *run({ targets }, { workspace }) {
    const { testRuns } = workspace;
    const unseen = new Set(targets);
    const [last, runs]: [z.output<typeof lastResult>[], z.output<typeof recentRun>[]] = [[], []];
    for (const run of testRuns.latest(MAX_KEPT_RUNS)) {
      if (unseen.size === 0 && runs.length === RECENT_RUNS) break;
      yield;
      const results = testRuns.results(run).filter(({ isBefore }) => !isBefore);
      if (runs.length < RECENT_RUNS) {
        const report = reportRun(workspace, run);
        const gaps = gapsOf({ ...report, results: results.map((each) => ({ skipped: skippedBy(each) })) });
        runs.push(recentRun.parse({ ...report, gaps }));
      }
      if (run.commit !== undefined || run.draft) continue;
      for (const result of results.filter(({ target }) => unseen.delete(target)))
        last.push({
          target: result.target,
          outcome: result.outcome ?? "pending",
          summary: clip(result.summary ?? "", 200),
          jobId: result.jobId,
          skipped: skippedBy(result),
          runId: run.runId,
          createdAt: isoTime(run.createdAt),
          changed: changedSince(run, workspace),
        });
    }
    return { last, runs };
  },
});

/** The jobs that a run started. Those that it found in the cache are another run's. */
function ownJobs(runId: string, { workspace: { testRuns, jobs } }: WorkspaceContext) {
  return testRuns
    .results(testRuns.get(runId))
    .flatMap(({ jobId, cached }) => (jobId === null || cached ? [] : (jobs.find(jobId) ?? [])));
}

export const cancelTestRun = defineInternalAction({
  name: "tests.cancel",
  opensWith: "jobs.cancel",
  role: "owner|submitter",
  effect: "destructive",
  needsNoReview: true,
  input: { runId: uuid },
  output: z.object({ cancelled: z.int() }),
  submitterOf: ({ runId }, context) => ownJobs(runId, context)[0]?.userId,
  run({ runId }, context) {
    const live = new Map(
      ownJobs(runId, context)
        .filter(isLive)
        .map((job) => [job.jobId, job]),
    );
    for (const job of live.values()) context.workspace.jobs.requestCancellation(job);
    return { cancelled: live.size };
  },
});

export const testActions = [testHistory, cancelTestRun];
