import { DAY, SECOND } from "../base/limits.ts";
import type { AuditRecord } from "../call/messages.ts";
import { TablesWithTimers } from "../storage/module.ts";

const RETENTION = 400 * DAY;

type AuditRow = Omit<AuditRecord, "organizationId" | "action"> & {
  id: number;
  tool: string;
  email: string | null;
};

export interface AuditFilter {
  projectId?: string;
  userId?: string;
  action?: string;
  since?: string;
}

export class Audit extends TablesWithTimers<"expireAudit"> {
  /** When each project last had a call admitted. */
  readonly #lastCalls = new Map<string, number>();

  /** A workspace may deliver a record again, with the same count or a higher one. */
  add(record: AuditRecord): void {
    this.database.run(
      `INSERT INTO audit (request_id, time, user_id, connection_id, action, project_id, subject_id, outcome, count)
       VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET count = max(count, excluded.count)`,
      record.requestId,
      record.time,
      record.userId,
      record.connectionId,
      record.action,
      record.projectId,
      record.subjectId,
      record.outcome,
      record.count,
    );
    this.timers.schedule("expireAudit", Date.now() + RETENTION);
  }

  /** Lists records newest first. `before` is the time and ID of the previous page's last record. */
  list(
    { projectId, userId, action, since }: AuditFilter,
    before: number[] | undefined,
    count: number,
  ): AuditRow[] {
    return this.database.all<AuditRow>(
      `SELECT audit.id, time, user_id AS userId, email, connection_id AS connectionId, action AS tool,
              project_id AS projectId, subject_id AS subjectId, outcome, count, request_id AS requestId
       FROM audit LEFT JOIN accounts ON accounts.id = user_id
       WHERE time BETWEEN ?1 AND ?2 AND (time, audit.id) < (?2, ?3)
         AND project_id IS coalesce(?4, project_id) AND user_id = coalesce(?5, user_id) AND action = coalesce(?6, action)
       ORDER BY time DESC, audit.id DESC LIMIT ?7`,
      since === undefined ? 0 : Date.parse(since),
      ...(before ?? [Number.MAX_SAFE_INTEGER, 0]),
      ...[projectId, userId, action].map((value) => value ?? null),
      count,
    );
  }

  expectFrom(projectId: string): void {
    this.#lastCalls.set(projectId, Date.now());
  }

  /** The projects whose workspaces may still hold records. */
  recentSenders(): string[] {
    for (const [projectId, time] of this.#lastCalls)
      if (time < Date.now() - 5 * SECOND) this.#lastCalls.delete(projectId);
    return [...this.#lastCalls.keys()];
  }

  expire(): void {
    this.database.run("DELETE FROM audit WHERE time <= ?", Date.now() - RETENTION);
    if (this.database.has("SELECT 1 FROM audit LIMIT 1"))
      this.timers.schedule("expireAudit", Date.now() + DAY);
  }
}
