import type { AuditRecord } from "../call.ts";
import { DAY } from "../limits.ts";
import type { Database } from "../storage/database.ts";
import type { Timers } from "../storage/timers.ts";

const RETENTION = 400 * DAY;

export class Audit {
  readonly #database: Database;
  readonly #timers: Pick<Timers<"expireAudit">, "schedule">;

  constructor(database: Database, timers: Pick<Timers<"expireAudit">, "schedule">) {
    this.#database = database;
    this.#timers = timers;
  }

  /** A workspace may deliver a record again, with the same count or a higher one. */
  add(record: AuditRecord): void {
    this.#database.run(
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
    this.#timers.schedule("expireAudit", Date.now() + RETENTION);
  }

  expire(): void {
    this.#database.run("DELETE FROM audit WHERE time <= ?", Date.now() - RETENTION);
    if (this.#database.find("SELECT 1 FROM audit LIMIT 1"))
      this.#timers.schedule("expireAudit", Date.now() + DAY);
  }
}
