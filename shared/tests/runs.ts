import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { DAY } from "../base/limits.ts";
import { ranIn } from "../drafts/store/draft.ts";
import type { Job, JobState } from "../jobs/jobs.ts";
import type { JobOutcome } from "../jobs/outcome.ts";
import type { RtlSettings } from "../rtl/settings.ts";
import { TablesWithTimers } from "../storage/module.ts";

const RETENTION = 30 * DAY;
export const MAX_KEPT_RUNS = 200;

const runDetails = z.object({
  manifestVersion: z.string(),
  settingsHash: z.string().optional(),
  commit: z.string().optional(),
  draft: ranIn.optional(),
  against: z.string().optional(),
  credits: z.int(),
  leftOut: z.array(z.object({ target: z.string(), operation: z.string(), needs: z.array(z.string()) })),
  /** A sentence on the targets that `bondpad.json` kept out of it. */
  hides: z.string().optional(),
  warnings: z.array(z.string()),
});
export type RunDetails = z.output<typeof runDetails>;

export const hashOfSettings = (rtl: RtlSettings): string => sha256(JSON.stringify(rtl));

export type TestRun = RunDetails & { number: number; runId: string; createdAt: number };

export type TargetResult = {
  target: string;
  isBefore: number;
  operation: string;
  jobId: string | null;
  cached: number;
  state: JobState;
  /** Null until its job has ended. */
  outcome: JobOutcome | null;
  summary: string | null;
  /** The list of what its job skipped, as JSON. */
  skipped: string;
};

/** A target's job, or why it has none. */
export type Started = { job: Job; cached: boolean } | { notRun: string };

const RUNS = "SELECT number, id AS runId, created_at AS createdAt, details FROM test_runs";
type RunRow = { number: number; runId: string; createdAt: number; details: string };
const toRun = ({ details, ...row }: RunRow): TestRun => ({
  ...row,
  ...runDetails.parse(JSON.parse(details)),
});

/** The runs of the last 30 days, and each target's result in them. */
export class TestRuns extends TablesWithTimers<"expireTestRuns"> {
  add(details: RunDetails): TestRun {
    const runId = crypto.randomUUID();
    this.database.run(
      "INSERT INTO test_runs (id, created_at, details) VALUES (?, ?, ?)",
      runId,
      Date.now(),
      JSON.stringify(details),
    );
    this.expire();
    return this.get(runId);
  }

  addResult(
    run: TestRun,
    target: { name: string; operation: string },
    isBefore: boolean,
    started: Started,
  ): void {
    const { jobId, state, outcome, summary, skipped } =
      "job" in started
        ? started.job
        : { jobId: null, state: "failed", outcome: "not_run", summary: started.notRun, skipped: "[]" };
    const cached = "job" in started && started.cached;
    const values = [run.number, target.name, Number(isBefore), target.operation, jobId, Number(cached)];
    this.database.run(
      "INSERT INTO test_results VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...values,
      state,
      outcome,
      summary,
      skipped,
    );
  }

  get(runId: string): TestRun {
    const row = this.database.find<RunRow>(`${RUNS} WHERE id = ?`, runId);
    if (row) return toRun(row);
    throw new CallError(
      "NOT_FOUND",
      "This project has no test run with that runId, or no longer. Start one with tests.run.",
    );
  }

  /** Newest first. */
  latest(count: number): TestRun[] {
    return this.database.all<RunRow>(`${RUNS} ORDER BY number DESC LIMIT ?`, count).map(toRun);
  }

  results({ number }: TestRun): TargetResult[] {
    return this.database.all<TargetResult>(
      `SELECT target, is_before AS isBefore, operation, job_id AS jobId, cached, state, outcome, summary, skipped
       FROM test_results WHERE run = ? ORDER BY target`,
      number,
    );
  }

  targetOf(jobId: string): string | undefined {
    return this.database.find<{ target: string }>("SELECT target FROM test_results WHERE job_id = ?", jobId)
      ?.target;
  }

  /** The ID of the run that started a job, and did not just find it in the cache. */
  thatStarted(jobId: string): string | undefined {
    const query =
      "SELECT id FROM test_runs JOIN test_results ON run = number WHERE job_id = ? AND NOT cached";
    return this.database.find<{ id: string }>(query, jobId)?.id;
  }

  /** Whether every job has ended, and its credits are settled. */
  isSettled({ number }: TestRun): boolean {
    return !this.database.has(
      "SELECT 1 FROM test_results JOIN jobs ON id = job_id AND NOT forgotten WHERE run = ? AND NOT settled LIMIT 1",
      number,
    );
  }

  expire(): void {
    this.database.run(
      "DELETE FROM test_runs WHERE created_at <= ? OR number <= (SELECT max(number) FROM test_runs) - ?",
      Date.now() - RETENTION,
      MAX_KEPT_RUNS,
    );
    const oldest = this.database.find<{ time: number }>(
      "SELECT created_at AS time FROM test_runs ORDER BY number LIMIT 1",
    );
    if (oldest) this.timers.schedule("expireTestRuns", oldest.time + RETENTION);
  }

  clear(): void {
    this.database.run("DELETE FROM test_runs");
  }
}
