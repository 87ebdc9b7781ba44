import { z } from "zod";
import { MINUTE, SECOND } from "../base/limits.ts";
import type { Database } from "../storage/database.ts";
import { TablesWithTimers } from "../storage/module.ts";
import { auditDetail } from "./audit-detail.ts";
import { type Env, organizationOf } from "./env.ts";
import type { AuditRecord } from "./messages.ts";
import { ask } from "./procedure.ts";

const DELIVERY_DELAY = SECOND;
const BATCH = 500;

const storedRecord = z.object({
  requestId: z.string(),
  time: z.number(),
  organizationId: z.string(),
  userId: z.string(),
  connectionId: z.string(),
  action: z.string(),
  projectId: z.string().nullable(),
  subjectId: z.string().nullable(),
  outcome: z.string(),
  count: z.number(),
  via: z.string().optional(),
  detail: auditDetail.optional(),
});

export function takeAuditRecords(
  { database, audit }: { database: Database; audit: { add(record: AuditRecord): void } },
  records: AuditRecord[],
) {
  return database.transaction(() => records.forEach((record) => audit.add(record)));
}

export function deliverAudit({ open, env }: { open: () => { audit: AuditOutbox }; env: Env }) {
  return open().audit.deliver(env);
}

/** Audit records commit here with their change, and then travel to the Organization's log. */
export class AuditOutbox extends TablesWithTimers<"deliverAudit"> {
  /** This minute's first read by each connection and tool. Its later reads are only counted. */
  readonly #firstReads = new Map<string, AuditRecord>();
  readonly #recounted = new Set<AuditRecord>();
  #minute = 0;

  add(record: AuditRecord): void {
    this.#store(record);
    this.#deliverSoon();
  }

  /** Only the first read costs a durable write. A crash can lose part of a count, never that someone read. */
  addRead(record: AuditRecord): void {
    const minute = Math.floor(record.time / MINUTE);
    if (minute !== this.#minute) this.#firstReads.clear();
    this.#minute = minute;

    const key = `${record.connectionId} ${record.action}`;
    const first = this.#firstReads.get(key);
    if (!first) {
      this.add(record);
      this.#firstReads.set(key, record);
      return;
    }
    first.count++;
    if (this.#recounted.size === 0) this.#deliverSoon();
    this.#recounted.add(first);
  }

  async deliver(env: Env): Promise<void> {
    for (const record of this.#recounted) this.#store(record);
    this.#recounted.clear();
    for (let more = true; more;) {
      const rows = this.database.all<{ id: number; record: string }>(
        "SELECT * FROM audit_outbox ORDER BY id LIMIT ?",
        BATCH,
      );
      const records = rows.map(({ record }) => storedRecord.parse(JSON.parse(record)));
      const [first] = records;
      if (!first) return;
      await ask(organizationOf(env, first.organizationId), takeAuditRecords, records);
      this.database.run("DELETE FROM audit_outbox WHERE id <= ?", rows.at(-1)?.id ?? 0);
      more = rows.length === BATCH;
    }
  }

  #store(record: AuditRecord): void {
    this.database.run("INSERT INTO audit_outbox (record) VALUES (?)", JSON.stringify(record));
  }

  #deliverSoon(): void {
    this.timers.schedule("deliverAudit", Date.now() + DELIVERY_DELAY);
  }
}
