// The job results that Slack users wait for. Each outlasts a restart, and passes the call path when it is sent.
import { z } from "zod";
import { DAY, SECOND } from "../base/limits.ts";
import type { Env } from "../call/env.ts";
import { since } from "../call/guard.ts";
import type { Database } from "../storage/database.ts";
import { TablesWithTimers } from "../storage/module.ts";
import { decrypt, encrypt } from "../storage/secrets.ts";
import type { Scheduler } from "../storage/timers.ts";
import { SEALED_REQUEST } from "./tables.ts";

/** A job's end triggers a check at once, and the check of a test run waits for its end until the next is due. */
export const RECHECK_AFTER = 15 * SECOND;
const LIFE = DAY;

const awaited = z.object({
  teamId: z.string(),
  userId: z.string(),
  connectionId: z.string(),
  projectId: z.string(),
  /** A job's ID, or a test run's. */
  jobId: z.string(),
  isTestRun: z.boolean().optional(),
  since,
  origin: z.string(),
  responseUrl: z.string(),
  pressedAt: z.number(),
});
export type AwaitedResult = z.output<typeof awaited>;

const placeOf = SEALED_REQUEST.place;

export class AwaitedResults extends TablesWithTimers<"postSlackResult"> {
  readonly #env: Env;

  constructor(database: Database, timers: Scheduler<"postSlackResult">, env: Env) {
    super(database, timers);
    this.#env = env;
  }

  /** Call this before the job is submitted, so that no crash leaves a job whose result nobody awaits. */
  expect(result: AwaitedResult): void {
    // After 31 days the job is gone too, and its button is refused.
    this.database.run("DELETE FROM slack_results WHERE created_at < ?", Date.now() - 31 * DAY);
    this.database.run(
      `INSERT INTO slack_results VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET request = ?2 WHERE request IS NOT NULL`,
      result.jobId,
      this.#sealed(result),
      Date.now(),
    );
    this.scheduleCheck(result.jobId, result.isTestRun ? 0 : RECHECK_AFTER);
  }

  scheduleCheck(jobId: string, after = 0): void {
    if (this.#stored(jobId)) this.timers.schedule("postSlackResult", Date.now() + after, jobId);
  }

  /** The result, if it is still awaited. The next check is scheduled first, in case this one is cut short. */
  due(jobId: string): AwaitedResult | undefined {
    const stored = this.#stored(jobId);
    if (!stored || stored.createdAt + LIFE < Date.now()) return void this.close(jobId);
    this.scheduleCheck(jobId, RECHECK_AFTER);
    return awaited.parse(JSON.parse(decrypt(this.#env, placeOf(jobId), stored.request)));
  }

  /** Marks a result as no longer awaited. True only for the caller that closed it. */
  close(jobId: string): boolean {
    const query =
      "UPDATE slack_results SET request = NULL WHERE job_id = ? AND request IS NOT NULL RETURNING 1";
    return this.database.has(query, jobId);
  }

  reopen(result: AwaitedResult): void {
    this.database.run(
      "UPDATE slack_results SET request = ? WHERE job_id = ?",
      this.#sealed(result),
      result.jobId,
    );
    this.scheduleCheck(result.jobId, RECHECK_AFTER);
  }

  /** Forgets a job that was never submitted. A later press of the button may still submit it. */
  forget(jobId: string): void {
    this.database.run("DELETE FROM slack_results WHERE job_id = ? AND request IS NOT NULL", jobId);
  }

  #sealed(result: AwaitedResult): string {
    return encrypt(this.#env, placeOf(result.jobId), JSON.stringify(result));
  }

  #stored(jobId: string) {
    return this.database.find<{ request: string; createdAt: number }>(
      "SELECT request, created_at AS createdAt FROM slack_results WHERE job_id = ? AND request IS NOT NULL",
      jobId,
    );
  }
}
