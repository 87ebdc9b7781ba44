import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { DAY, HOUR, SECOND } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { Waiters } from "../base/waiters.ts";
import type { Emit } from "../call/events.ts";
import { LCOV_NAME } from "../coverage/lcov.ts";
import type { RanIn } from "../drafts/store/draft.ts";
import { fileNotFound } from "../files/refusals.ts";
import type { Blobs } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { Timers } from "../storage/timers.ts";
import type { BundleFiles } from "./against.ts";
import type { Estimate } from "./estimates.ts";
import { type JobEnding, type JobOutcome, passedOf } from "./outcome.ts";
import { AGAINST_FOLDER, type Design, jobPlan } from "./protocol/plan.ts";
import { countSkipped } from "./protocol/skipped.ts";
import type { JobQueue, JobReport, Reservation } from "./protocol/terms.ts";

export const jobState = z.enum(["queued", "running", "succeeded", "failed", "cancelled"]);
export type JobState = z.output<typeof jobState>;

export type Job = Pick<Reservation, keyof Reservation> & {
  number: number;
  organizationId: string;
  top: string;
  manifestVersion: string;
  commitId: string | null;
  /** The draft that it ran in, as JSON. */
  draft: string | null;
  state: JobState;
  attempts: number;
  leaseId: string | null;
  /** When it stops waiting for a runner, or for the next word from its runner. */
  deadline: number;
  cancellationRequested: number;
  charged: number;
  settled: number;
  outcome: JobOutcome | null;
  /** The list of what was skipped, as JSON. */
  skipped: string;
  summary: string | null;
  createdAt: number;
  startedAt: number | null;
  endedAt: number | null;
};

type JobInputs = Pick<Estimate, "design" | "notes" | "paths" | "manifestVersion" | "commit"> & {
  policy: { timeoutSeconds: number };
  inputsHash?: string;
  draft?: RanIn;
};

type SourceFile = { path: string; version: string; byteLength: number };

export interface JobSources {
  design: Design;
  /** By path: the sources, their includes and the data files. */
  files: Map<string, SourceFile>;
  bytes(file: SourceFile): Uint8Array;
}

export type JobTask = "reportJob" | "checkJob" | "expireJobs" | "wipeBuilds";

export const QUEUE_LIFE = HOUR;
const ORPHAN_WAIT = 5 * SECOND;
const RETENTION = 30 * DAY;
const MAX_KEPT = 1000;

const JOBS = `
  SELECT number, ticket, id AS jobId, organization_id AS organizationId, project_id AS projectId, user_id AS userId,
         operation, engine, credits, top, manifest_version AS manifestVersion, commit_id AS commitId, draft, state, attempts, lease_id AS leaseId, deadline,
         cancellation_requested AS cancellationRequested, charged, settled, outcome, skipped, summary,
         created_at AS createdAt, started_at AS startedAt, ended_at AS endedAt FROM jobs`;

export const isLive = ({ state }: Job): boolean => state === "queued" || state === "running";

/** A project's jobs. Every change of state is reported to the Organization, through a timer that commits with it. */
export class Jobs extends Tables {
  readonly changes = new Waiters();
  readonly #timers: Pick<Timers<JobTask>, "schedule">;
  readonly #blobs: Blobs;
  readonly #emit: Emit;

  constructor(database: Database, timers: Pick<Timers<JobTask>, "schedule">, blobs: Blobs, emit: Emit) {
    super(database);
    this.#emit = emit;
    this.#blobs = blobs;
    this.#timers = timers;
  }

  find(jobId: string): Job | undefined {
    return this.database.find<Job>(`${JOBS} WHERE id = ? AND NOT forgotten`, jobId);
  }

  get(jobId: string): Job {
    const job = this.find(jobId);
    if (job) return job;
    throw new CallError(
      "NOT_FOUND",
      "This project has no job with that jobId. If a submit's reply was lost, repeat it unchanged.",
    );
  }

  withTicket(ticket: string): Job | undefined {
    return this.database.find<Job>(`${JOBS} WHERE ticket = ?`, ticket);
  }

  /** The last job with these inputs, if it is still under way, or if it ended as a repeat of it would. */
  reusable(inputsHash: string): Job | undefined {
    const last =
      "SELECT max(number) FROM jobs WHERE inputs_hash = ? AND NOT forgotten AND NOT cancellation_requested AND (ended_at IS NULL OR charged)";
    return this.database.find<Job>(
      `${JOBS} WHERE number = (${last}) AND (ended_at IS NULL OR repeatable)`,
      inputsHash,
    );
  }

  live(): Job[] {
    return this.database.all<Job>(`${JOBS} WHERE ended_at IS NULL`);
  }

  /** A page of jobs, newest first, starting before a job's number. */
  list(state: JobState | undefined, before: number | undefined, count: number): Job[] {
    const query = `${JOBS} WHERE NOT forgotten AND state = coalesce(?, state) AND number < ? ORDER BY number DESC LIMIT ?`;
    return this.database.all<Job>(query, state ?? null, before ?? Number.MAX_SAFE_INTEGER, count);
  }

  /** Pins the files as they are now, so that later writes do not reach the job. */
  *add(organizationId: string, reservation: Reservation, inputs: JobInputs, locate: BundleFiles): Work<Job> {
    const { ticket, jobId, projectId, userId, operation, engine, credits } = reservation;
    const { design, notes, manifestVersion, paths, policy } = inputs;
    const deadline = Date.now() + QUEUE_LIFE;
    const { number } = this.database.one<{ number: number }>(
      `INSERT INTO jobs (ticket, id, organization_id, project_id, user_id, operation, engine, credits, top, manifest_version, commit_id, draft, inputs_hash, deadline, created_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING number`,

      ticket,
      jobId,
      organizationId,
      projectId,
      userId,
      operation,
      engine,
      credits,
      design.top,
      manifestVersion,
      inputs.commit ?? null,
      inputs.draft ? JSON.stringify(inputs.draft) : null,
      inputs.inputsHash ?? null,
      deadline,
      Date.now(),
    );
    const plan = { ...design, operation, engine, timeoutSeconds: policy.timeoutSeconds };
    this.database.run(
      "INSERT INTO job_plans VALUES (?, ?, ?)",
      number,
      JSON.stringify(plan),
      JSON.stringify(notes),
    );
    for (const path of paths) {
      yield;
      // Not `readableFile`: a job may have what only Git could bring.
      const { files: sources, path: ownPath } = locate(path);
      const file = sources.find(ownPath);
      if (!file) throw fileNotFound(sources, ownPath);
      const blobId = this.#blobs.keep(file.version, () => sources.bytes(file));
      this.database.run(
        "INSERT OR IGNORE INTO job_blobs VALUES (?, 'source', ?, ?, 0)",
        number,
        path,
        blobId,
      );
    }
    const job = this.get(jobId);
    this.moved(job, deadline);
    return job;
  }

  requestCancellation(job: Job): void {
    if (!isLive(job)) return;
    this.database.run("UPDATE jobs SET cancellation_requested = 1 WHERE number = ?", job.number);
    if (job.state === "queued") this.cancel(job, "Cancelled before it ran.");
    this.changes.wake();
  }

  /** Ends every live job at once. Their runners find out at their next heartbeat. */
  cancelAll(summary: string): void {
    for (const job of this.live()) this.cancel(job, summary);
  }

  cancel(job: Job, summary: string): void {
    const ran = job.state === "running";
    this.end(job, { state: "cancelled", outcome: ran ? "unclear" : "not_run", summary, charged: ran });
  }

  end(job: Job, { state, outcome, skipped = [], summary, charged, repeatable = false }: JobEnding): void {
    this.database.run(
      "UPDATE jobs SET state = ?, outcome = ?, skipped = ?, summary = ?, charged = ?, repeatable = ?, lease_id = NULL, ended_at = ? WHERE number = ?",
      state,
      outcome,
      JSON.stringify(skipped),
      summary,
      Number(charged),
      Number(repeatable),
      Date.now(),
      job.number,
    );
    if (state === "cancelled" || !this.#pointsAtSources(job)) {
      this.database.run("DELETE FROM job_plans WHERE job = ?", job.number);
      this.database.run(
        "DELETE FROM job_blobs WHERE job = ? AND (kind = 'source' OR ? = 'cancelled')",
        job.number,
        state,
      );
    }
    this.#timers.schedule("expireJobs", Date.now() + RETENTION);
    const { jobId, userId, operation, engine, manifestVersion, commitId } = job;
    this.#emit("job.finished", () => ({
      jobId,
      userId,
      operation,
      engine,
      state,
      passed: passedOf(outcome),
      outcome,
      skipped: countSkipped(skipped),
      manifestVersion,
      commit: commitId,
    }));
    this.moved(job);
  }

  #pointsAtSources({ number }: Job): boolean {
    const query =
      "SELECT 1 FROM job_blobs WHERE job = ? AND (kind = 'waveform' OR kind = 'artifact' AND (name GLOB '*.vcd' OR name = ?))";
    return this.database.has(query, number, LCOV_NAME);
  }

  /** The design and the files that a job ran. They are kept for as long as it has a waveform or coverage. */
  sourcesOf({ number }: Job): JobSources | undefined {
    const stored = this.database.find<{ plan: string }>("SELECT plan FROM job_plans WHERE job = ?", number);
    if (!stored) return undefined;
    const files = this.database.all<SourceFile>(
      `SELECT name AS path, sha256 AS version, byte_length AS byteLength
       FROM job_blobs JOIN blobs ON blobs.id = blob_id WHERE job = ? AND kind = 'source'`,
      number,
    );
    return {
      design: jobPlan.parse(JSON.parse(stored.plan)),
      files: new Map(
        files.flatMap((file) => (file.path.startsWith(AGAINST_FOLDER) ? [] : [[file.path, file]])),
      ),
      bytes: ({ version, byteLength }) => this.#blobs.bytes(version, 0, byteLength),
    };
  }

  /** Call it after a job's state has changed. `deadline` is when a live job must be checked again. */
  moved({ organizationId, ticket }: Job, deadline?: number): void {
    this.#timers.schedule("reportJob", Date.now(), `${organizationId} ${ticket}`);
    if (deadline !== undefined) this.#timers.schedule("checkJob", deadline, ticket);
    this.changes.wake();
  }

  reportSoon(organizationId: string, ticket: string): void {
    this.#timers.schedule("reportJob", Date.now() + ORPHAN_WAIT, `${organizationId} ${ticket}`);
  }

  async report(queue: JobQueue, subject: string): Promise<void> {
    const [organizationId = "", ticket = ""] = subject.split(" ");
    const job = this.withTicket(ticket);
    try {
      await queue.report(organizationId, job ? reportOn(job) : { state: "absent", ticket });
    } catch (error) {
      if (!(error instanceof CallError) || error.failure.code !== "INSUFFICIENT_CREDITS") throw error;
      const refused = this.withTicket(ticket);
      const ending = {
        state: "failed",
        outcome: "not_run",
        summary: `Not run. ${error.message}`,
        charged: false,
      } as const;
      if (refused?.state === "queued") this.database.transaction(() => this.end(refused, ending));
    }
    if (!job || isLive(job)) return;
    this.database.run("UPDATE jobs SET settled = 1 WHERE number = ?", job.number);
    this.expire();
    this.changes.wake();
  }

  /** Has the runners drop their builds of this project. Without a job, there has been none. */
  wipeBuildsSoon(): void {
    const job = this.database.find<Job>(`${JOBS} LIMIT 1`);
    if (job) this.#timers.schedule("wipeBuilds", Date.now(), `${job.organizationId} ${job.projectId}`);
  }

  reports(): JobReport[] {
    return this.database.all<Job>(JOBS).map(reportOn);
  }

  /** Reports the unsettled jobs now, for a workspace that is about to be erased along with its timers. */
  async reportUnsettled(queue: JobQueue): Promise<void> {
    for (const job of this.database.all<Job>(`${JOBS} WHERE NOT settled`))
      await queue.report(job.organizationId, reportOn(job));
  }

  /** A job stays until it is settled, even one that a reset has hidden. */
  expire(): void {
    this.database.run(
      `DELETE FROM jobs WHERE settled AND (forgotten OR ended_at <= ? OR number <= (SELECT max(number) FROM jobs) - ?)`,
      Date.now() - RETENTION,
      MAX_KEPT,
    );
    const { oldest } = this.database.one<{ oldest: number | null }>(
      "SELECT min(ended_at) AS oldest FROM jobs",
    );
    if (oldest !== null) this.#timers.schedule("expireJobs", Math.max(oldest + RETENTION, Date.now() + DAY));
  }

  clear(): void {
    this.cancelAll("The workspace was reset.");
    this.wipeBuildsSoon();
    this.database.run(
      "UPDATE jobs SET forgotten = 1; DELETE FROM job_blobs; DELETE FROM job_plans; DELETE FROM job_results",
    );
    this.expire();
  }
}

function reportOn(job: Job): JobReport {
  const { ticket, projectId, jobId, userId, operation, engine, credits, state } = job;
  const settlement = job.charged ? "charged" : "refunded";
  return {
    ticket,
    projectId,
    jobId,
    userId,
    operation,
    engine,
    credits,
    state: state === "queued" || state === "running" ? state : settlement,
  };
}
