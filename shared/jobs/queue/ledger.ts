import { CallError } from "../../base/errors.ts";
import { formatCount } from "../../base/text.ts";
import { Tables } from "../../storage/module.ts";
import type { JobReport, Reservation } from "../protocol/terms.ts";

export type LedgerEntry = Reservation & { state: string; createdAt: number };

const OPEN = "state IN ('reserved', 'queued', 'running')";

/**
 * Every job's credits, from reservation to settlement. The workspaces hold the jobs and report on them,
 * again and again if need be; a settled entry never changes, so nothing is charged twice.
 */
export class Ledger extends Tables {
  /** Each is told when a workspace reports the end of a job, which it may do more than once. */
  readonly onJobEnd: ((jobId: string) => void)[] = [];

  balance() {
    const totals = this.database.one<{ limit: number | null; used: number; reserved: number }>(
      `SELECT credit_limit AS "limit", credits_used AS used,
              (SELECT coalesce(sum(credits), 0) FROM ledger WHERE ${OPEN}) AS reserved FROM job_policy`,
    );
    return {
      ...totals,
      left: totals.limit === null ? null : Math.max(totals.limit - totals.used - totals.reserved, 0),
    };
  }

  setLimit(limit: number | null): void {
    this.database.run("UPDATE job_policy SET credit_limit = ?", limit);
  }

  reserve(reservation: Reservation): void {
    if (this.database.find("SELECT 1 FROM ledger WHERE ticket = ?", reservation.ticket)) return;
    const { left } = this.balance();
    if (left !== null && left < reservation.credits) {
      const message = `This job costs ${reservation.credits} credits, and the organization has ${formatCount(left)} left. An administrator can raise the limit.`;
      throw new CallError("INSUFFICIENT_CREDITS", message, {
        required: reservation.credits,
        available: left,
      });
    }
    this.#open(reservation);
  }

  record(report: JobReport): void {
    if (report.state === "absent") {
      return this.database.run("DELETE FROM ledger WHERE ticket = ? AND state = 'reserved'", report.ticket);
    }
    // Its reservation may have been taken for an orphan while the job was being stored.
    this.#open(report);
    const moved = this.database.find(
      // A job that is queued again has lost its runner, and can be offered at once.
      `UPDATE ledger SET state = ?1, offered_at = iif(state = 'running', NULL, offered_at),
                         offered_to = iif(state = 'running' AND ?1 = 'queued', '{}', offered_to)
       WHERE ticket = ?2 AND ${OPEN} RETURNING 1`,
      report.state,
      report.ticket,
    );
    if (moved && report.state === "charged") this.#charge(report.credits);
  }

  /** Settles the open entries of a deleted project, whose workspace will report no more. */
  settleAll(projectId: string): void {
    const settled = this.database.all<{ state: string; credits: number }>(
      `UPDATE ledger SET state = iif(state = 'running', 'charged', 'refunded')
       WHERE project_id = ? AND ${OPEN} RETURNING state, credits`,
      projectId,
    );
    for (const { state, credits } of settled) if (state === "charged") this.#charge(credits);
  }

  /** The jobs that wait for a runner, oldest first. */
  queued() {
    return this.database.all<
      Pick<Reservation, "ticket" | "projectId" | "operation" | "engine"> & { offeredAt: number | null }
    >(
      `SELECT ticket, project_id AS projectId, operation, engine, offered_at AS offeredAt FROM ledger
       WHERE ${OPEN} AND state = 'queued' ORDER BY id`,
    );
  }

  /** Records an offer. Earlier offers stay valid, since one may have been claimed and its report be late. The lease decides. */
  offerTo(runnerId: string, ticket: string): void {
    this.database.run(
      "UPDATE ledger SET offered_to = json_patch(offered_to, json_object(?, 1)), offered_at = ? WHERE ticket = ?",
      runnerId,
      Date.now(),
      ticket,
    );
  }

  wasOfferedTo(runnerId: string, projectId: string, ticket: string): boolean {
    const query = `SELECT 1 FROM ledger WHERE ticket = ? AND project_id = ?
                   AND ? IN (SELECT key FROM json_each(offered_to)) AND ${OPEN}`;
    return this.database.find(query, ticket, projectId, runnerId) !== undefined;
  }

  /** A page of entries, newest first, starting before an entry's number. */
  entries(before: number | undefined, count: number) {
    return this.database.all<Omit<LedgerEntry, "ticket"> & { id: number }>(
      `SELECT id, project_id AS projectId, job_id AS jobId, user_id AS userId, operation, engine, credits, state,
              created_at AS createdAt FROM ledger WHERE id < ? ORDER BY id DESC LIMIT ?`,
      before ?? Number.MAX_SAFE_INTEGER,
      count,
    );
  }

  #open({ ticket, projectId, jobId, userId, operation, engine, credits }: Reservation): void {
    this.database.run(
      `INSERT INTO ledger (ticket, project_id, job_id, user_id, operation, engine, credits, state, created_at)
       VALUES (?, ?, ?, ?, ?, ?, ?, 'reserved', ?) ON CONFLICT DO NOTHING`,
      ticket,
      projectId,
      jobId,
      userId,
      operation,
      engine,
      credits,
      Date.now(),
    );
  }

  #charge(credits: number): void {
    this.database.run("UPDATE job_policy SET credits_used = credits_used + ?", credits);
  }
}
