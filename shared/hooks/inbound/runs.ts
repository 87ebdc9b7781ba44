import { z } from "zod";
import { rateLimited } from "../../base/errors.ts";
import { sha256 } from "../../base/hash.ts";
import { DAY } from "../../base/limits.ts";
import { since } from "../../call/guard.ts";
import { jobOutcome, type JobOutcome } from "../../jobs/outcome.ts";
import { Tables } from "../../storage/module.ts";
import { runFields } from "../../tests/report.ts";
import { pushTarget } from "./payloads.ts";
import type { Fingerprints } from "./signatures.ts";

const MAX_OPEN_RUNS = 100;
const MAX_KEPT_RUNS = 200;

/** How far a delivery has come, as a hook's owners see it. */
export const progress = pushTarget.extend({
  stage: z.enum(["fetch", "estimate", "submit", "wait", "report", "done"]),
  /** `fast_forward`, `up_to_date`, or why the saved files stayed as they were. */
  fastForward: z.string().optional(),
  jobId: z.string().optional(),
  /** For a hook that runs the tests: the `runId` of `tests.result`, and its counts once it has ended. */
  testRunId: z.string().optional(),
  counts: runFields.counts.optional(),
  credits: z.int(),
  verdict: z.enum(["passed", "failed", "none"]).optional(),
  /** The outcome of the run's job, once that has ended. `skipped` counts what the job left out. */
  outcome: jobOutcome.optional(),
  skipped: z.int().optional(),
  statusSent: z.boolean().optional(),
  /** Why there is no verdict or no status, or why a stage is being tried again. */
  problem: z.object({ code: z.string(), message: z.string() }).optional(),
});

/** A run that had no job, or that the first release stored, has only a verdict. */
export const outcomeOfRun = ({ outcome, verdict = "none" }: z.output<typeof progress>): JobOutcome =>
  outcome ?? (verdict === "none" ? "unclear" : verdict);

const run = progress.extend({
  /** Derived from the delivery. It is also the `operationId` of the run's changes and the ID of its job. */
  id: z.string(),
  hookId: z.string(),
  createdAt: z.int(),
  origin: z.string(),
  since,
  /** The arguments of `jobs.submit`, kept so that a repeat is the same call. */
  submission: z.record(z.string(), z.unknown()).optional(),
  attempts: z.int(),
  notBefore: z.number(),
});
export type HookRun = z.output<typeof run>;

export function runIdOf(hookId: string, [fingerprint]: Fingerprints): string {
  return sha256(`${hookId} ${fingerprint}`).replace(/^(.{8})(.{4})(.{3})(.{3})(.{12}).*/, "$1-$2-8$3-8$4-$5");
}

const parsed = ({ json }: { json: string }) => run.parse(JSON.parse(json));

export class HookRuns extends Tables {
  hasSeen(hookId: string, fingerprints: Fingerprints): boolean {
    return fingerprints.some((each) =>
      this.database.has("SELECT 1 FROM hook_deliveries WHERE hook_id = ? AND fingerprint = ?", hookId, each),
    );
  }

  add(added: HookRun, fingerprints: Fingerprints): void {
    const { id, hookId, createdAt, stage } = added;
    const open = this.database.number(
      "SELECT count(*) AS open FROM hook_runs WHERE hook_id = ? AND stage != 'done'",
      hookId,
    );
    if (open >= MAX_OPEN_RUNS) throw rateLimited(`This hook has ${MAX_OPEN_RUNS} runs under way.`);
    for (const each of fingerprints) this.database.insert("hook_deliveries", hookId, each);
    this.database.run(
      "INSERT INTO hook_runs VALUES (NULL, ?, ?, ?, ?, 0, ?)",
      id,
      hookId,
      createdAt,
      stage,
      JSON.stringify(added),
    );
    // Old runs are deleted, except those that still count against the daily credit cap.
    this.database.run(
      `DELETE FROM hook_runs WHERE hook_id = ?1 AND stage = 'done' AND (credits = 0 OR created_at <= ?2)
       AND number <= (SELECT number FROM hook_runs WHERE hook_id = ?1 ORDER BY number DESC LIMIT 1 OFFSET ?3)`,
      hookId,
      Date.now() - DAY,
      MAX_KEPT_RUNS,
    );
  }

  find(id: string): HookRun | undefined {
    const row = this.database.find<{ json: string }>("SELECT json FROM hook_runs WHERE id = ?", id);
    return row && parsed(row);
  }

  /** The run that started a job or a test run. A job has its run's ID. */
  thatStarted(projectId: string, startedId: string): HookRun | undefined {
    const row = this.database.find<{ json: string }>(
      `SELECT json FROM hook_runs WHERE hook_id IN (SELECT id FROM inbound_hooks WHERE project_id = ?)
       AND ? IN (id, json ->> 'testRunId')`,
      projectId,
      startedId,
    );
    return row && parsed(row);
  }

  /** Does nothing once the hook is deleted. */
  update(id: string, change: Partial<HookRun>): void {
    const before = this.find(id);
    if (!before) return;
    const after = { ...before, ...change };
    this.database.run(
      "UPDATE hook_runs SET stage = ?, credits = ?, json = ? WHERE id = ?",
      after.stage,
      after.credits,
      JSON.stringify(after),
      id,
    );
  }

  /** A hook's runs, newest first and numbered below `before`. */
  recent(hookId: string, count: number, before = Number.MAX_SAFE_INTEGER) {
    return this.database
      .all<{ number: number; json: string }>(
        "SELECT number, json FROM hook_runs WHERE hook_id = ? AND number < ? ORDER BY number DESC LIMIT ?",
        hookId,
        before,
        count,
      )
      .map((row) => ({ ...parsed(row), number: row.number }));
  }

  /** What the last 24 hours' deliveries have spent or reserved. */
  creditsUsed(hookId: string): number {
    return this.database.number(
      "SELECT coalesce(sum(credits), 0) AS used FROM hook_runs WHERE hook_id = ? AND created_at > ?",
      hookId,
      Date.now() - DAY,
    );
  }
}
