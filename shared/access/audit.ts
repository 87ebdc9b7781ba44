import { DAY, HOUR, SECOND } from "../base/limits.ts";
import type { AuditRecord } from "../call/messages.ts";
import { TablesWithTimers } from "../storage/module.ts";

const RETENTION = 400 * DAY;
const REFUSED_SIGN_INS_AN_HOUR = 30;

type AuditRow = Omit<AuditRecord, "organizationId" | "action" | "via" | "detail"> & {
  id: number;
  tool: string;
  email: string | null;
  via: string | null;
  projectName: string | null;
  subjectEmail: string | null;
  /** JSON. */
  detail: string | null;
};

export interface AuditFilter {
  projectId?: string;
  userId?: string;
  action?: string;
  since?: string;
  until?: string;
  /** These four match parts of names. */
  actionPart?: string;
  user?: string;
  project?: string;
  via?: string;
}

/** SQL that holds if a parameter is null, or is part of one of the columns. */
const hasPart = (parameter: number, ...columns: string[]) =>
  `(?${parameter} IS NULL OR ${columns.map((column) => `instr(lower(${column}), lower(?${parameter}))`).join(" OR ")})`;

export class Audit extends TablesWithTimers<"expireAudit"> {
  /** When each project last had a call admitted. */
  readonly #lastCalls = new Map<string, number>();

  /** A workspace may deliver a record again, with the same count or a higher one. */
  add(record: AuditRecord): void {
    this.database.run(
      `INSERT INTO audit (request_id, time, user_id, connection_id, action, project_id, subject_id, outcome, count,
                          detail, via, project_name)
       VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, coalesce(?11, (SELECT name FROM connections WHERE id = ?4)),
               (SELECT name FROM projects WHERE id = ?6))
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
      record.detail ? JSON.stringify(record.detail) : null,
      record.via ?? null,
    );
    this.timers.schedule("expireAudit", Date.now() + RETENTION);
  }

  /** Anyone can cause these, so past a number in each hour they are only counted. */
  addRefusedSignIn(record: AuditRecord): void {
    const { count, lastId } = this.database.one<{ count: number; lastId: number | null }>(
      "SELECT count(*) AS count, max(id) AS lastId FROM audit WHERE time >= ? AND action = ? AND outcome != 'ok'",
      record.time - (record.time % HOUR),
      record.action,
    );
    if (count < REFUSED_SIGN_INS_AN_HOUR) this.add(record);
    else if (count === REFUSED_SIGN_INS_AN_HOUR)
      this.add({ ...record, detail: { note: "counts the rest of this hour's refusals" } });
    else this.database.run("UPDATE audit SET count = count + 1 WHERE id = ?", lastId);
  }

  /** Lists records newest first. `before` is the time and ID of the previous page's last record. */
  list(filter: AuditFilter, before: number[] | undefined, count: number): AuditRow[] {
    const { projectId, userId, action, actionPart, user, project, via, since, until } = filter;
    return this.database.all<AuditRow>(
      `SELECT audit.id, time, user_id AS userId, actor.email, connection_id AS connectionId, via, action AS tool,
              project_id AS projectId, project_name AS projectName, subject_id AS subjectId,
              subject.email AS subjectEmail, detail, outcome, count, request_id AS requestId
       FROM audit LEFT JOIN accounts actor ON actor.id = user_id LEFT JOIN accounts subject ON subject.id = subject_id
         LEFT JOIN projects ON projects.id = project_id
       WHERE time BETWEEN ?1 AND ?2 AND (time, audit.id) < (?2, ?3)
         AND project_id IS coalesce(?4, project_id) AND user_id = coalesce(?5, user_id) AND action = coalesce(?6, action)
         AND ${hasPart(7, "action")} AND ${hasPart(8, "actor.email", "actor.name", "subject.email", "subject.name")}
         AND ${hasPart(9, "project_name", "projects.name", "slug")} AND ${hasPart(10, "via")}
       ORDER BY time DESC, audit.id DESC LIMIT ?11`,
      since === undefined ? 0 : Date.parse(since),
      ...(before ?? [until === undefined ? Number.MAX_SAFE_INTEGER : Date.parse(until), 0]),
      ...[projectId, userId, action, actionPart, user, project, via].map((value) => value ?? null),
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
