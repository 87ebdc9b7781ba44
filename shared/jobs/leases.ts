import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { MINUTE, SECOND } from "../base/limits.ts";
import { asBuffer } from "../base/text.ts";
import type { Blobs } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { Timers } from "../storage/timers.ts";
import { isLive, type Job, type Jobs, QUEUE_LIFE } from "./jobs.ts";
import { jobDiagnostic, jobPlan } from "./protocol/plan.ts";

/** A lease lasts three heartbeats, which is long enough for a gateway to restart. */
const LEASE_LIFE = 15 * SECOND;
/** The time beyond a job's own limit, for fetching its sources and sending its results. */
const GRACE = 2 * MINUTE;
const MAX_ATTEMPTS = 3;

export interface JobLease {
  ticket: string;
  leaseId: string;
}

/** A runner's hold on a job. It lapses unless it is renewed, so no job stays running without a runner. */
export class Leases extends Tables {
  readonly #timers: Pick<Timers<"checkJob">, "schedule">;
  readonly #jobs: Jobs;
  readonly #blobs: Blobs;

  constructor(database: Database, timers: Pick<Timers<"checkJob">, "schedule">, jobs: Jobs, blobs: Blobs) {
    super(database);
    this.#timers = timers;
    this.#jobs = jobs;
    this.#blobs = blobs;
  }

  claim(ticket: string) {
    const job = this.#jobs.withTicket(ticket);
    if (job?.state !== "queued") throw noLease();
    const [leaseId, deadline] = [crypto.randomUUID(), Date.now() + LEASE_LIFE];
    this.database.run(
      "UPDATE jobs SET state = 'running', attempts = attempts + 1, lease_id = ?, deadline = ?, started_at = ? WHERE number = ?",
      leaseId,
      deadline,
      Date.now(),
      job.number,
    );
    this.#jobs.moved(job, deadline);

    const sources = this.database.all<{ path: string; version: string; byteLength: number }>(
      `SELECT name AS path, sha256 AS version, byte_length AS byteLength
       FROM job_blobs JOIN blobs ON blobs.id = blob_id WHERE job = ? AND kind = 'source'`,
      job.number,
    );
    const files = sources.map(({ path, version, byteLength }) => ({
      path,
      content: asBuffer(this.#blobs.bytes(version, 0, byteLength)).toString("base64"),
    }));
    return { leaseId, plan: this.planOf(job).plan, files };
  }

  /** The job, for the runner that holds it. */
  held({ ticket, leaseId }: JobLease): Job {
    const job = this.#jobs.withTicket(ticket);
    if (job?.leaseId !== leaseId) throw noLease();
    return job;
  }

  /** A runner whose engine has hung still sends heartbeats, so renewing ends some time after the job's limit. */
  renew(lease: JobLease): Job {
    const job = this.held(lease);
    const latest = (job.startedAt ?? 0) + this.planOf(job).plan.timeoutSeconds * SECOND + GRACE;
    this.database.run(
      "UPDATE jobs SET deadline = ? WHERE number = ?",
      Math.min(Date.now() + LEASE_LIFE, latest),
      job.number,
    );
    return job;
  }

  planOf({ number }: Job) {
    const stored = this.database.one<{ plan: string; notes: string }>(
      "SELECT plan, notes FROM job_plans WHERE job = ?",
      number,
    );
    return {
      plan: jobPlan.parse(JSON.parse(stored.plan)),
      notes: z.array(jobDiagnostic).parse(JSON.parse(stored.notes)),
    };
  }

  /** Runs at a job's deadline. */
  check(ticket: string): void {
    const job = this.#jobs.withTicket(ticket);
    if (!job || !isLive(job)) return;
    if (job.deadline > Date.now()) return this.#timers.schedule("checkJob", job.deadline, ticket);
    this.database.transaction(() => {
      if (job.state === "running") return this.giveUp(job);
      const summary =
        "No runner took this job within an hour. Start one with `bondpad runner`, then submit again.";
      this.#jobs.end(job, { state: "failed", outcome: "not_run", summary, charged: false });
    });
  }

  /** Queues again, or ends, a job whose runner has stopped or is lost. */
  giveUp(job: Job): void {
    this.database.run("DELETE FROM job_blobs WHERE job = ? AND kind != 'source'", job.number);
    if (job.cancellationRequested) return this.#jobs.cancel(job, "Cancelled while it ran.");
    if (job.attempts >= MAX_ATTEMPTS) {
      const summary = `Its runner was lost ${MAX_ATTEMPTS} times. Check the runners' machines for lack of memory, then submit again.`;
      return this.#jobs.end(job, { state: "failed", outcome: "unclear", summary, charged: false });
    }
    const deadline = Date.now() + QUEUE_LIFE;
    this.database.run(
      "UPDATE jobs SET state = 'queued', lease_id = NULL, deadline = ? WHERE number = ?",
      deadline,
      job.number,
    );
    this.#jobs.moved(job, deadline);
  }
}

export const noLease = (): CallError =>
  new CallError("NOT_FOUND", "This runner holds no lease on that job. Drop the job.");
