import { z } from "zod";
import { invalidArgument } from "../base/errors.ts";
import { filePath, label, positive, text, time, uuid } from "../base/fields.ts";
import { DAY } from "../base/limits.ts";
import { isWithin } from "../base/paths.ts";
import { redact } from "../base/redact.ts";
import { anyContains } from "../base/text.ts";
import type { Emit } from "../call/events.ts";
import type { Cursor } from "../call/paging.ts";
import type { Database } from "../storage/database.ts";
import { TablesWithTimers } from "../storage/module.ts";
import type { Scheduler } from "../storage/timers.ts";

const RETENTION = 30 * DAY;
const MAX_RECORDS = 2000;

export const severity = z.enum(["error", "warning", "info"]);

export const newDiagnostic = z.strictObject({
  id: uuid,
  time,
  severity,
  source: label(100),
  code: label(100),
  message: text(z.string().min(1).max(2000)),
  path: filePath.optional(),
  line: positive.optional(),
});
type NewDiagnostic = z.output<typeof newDiagnostic>;

type Row = Omit<NewDiagnostic, "path" | "line"> & {
  sequence: number;
  path: string | null;
  line: number | null;
  jobId: string | null;
};

export interface DiagnosticFilter {
  query?: string;
  severity?: Row["severity"];
  source?: string;
  code?: string;
  path?: string;
  jobId?: string;
  since?: string;
  limit: number;
}

/** A cursor holds the first page's high watermark, then the time and sequence of the last record given. */
const position = z.tuple([z.int(), z.string(), z.int()]);

/** A project's history of errors, warnings and notes. Age counts from a record's arrival, whatever its `time`. */
export class Diagnostics extends TablesWithTimers<"expireDiagnostics"> {
  readonly #emit: Emit;

  constructor(database: Database, timers: Scheduler<"expireDiagnostics">, emit: Emit) {
    super(database, timers);
    this.#emit = emit;
  }

  search({ query, path = "", limit, ...filter }: DiagnosticFilter, cursor: Cursor) {
    // Later pages keep the first page's high watermark, so that deleting up to it spares what the reader has
    // not seen.
    const [highWatermark, ...before] = cursor.position(position) ?? [this.#highWatermark(), "~", 0];
    const rows = this.database.all<Row>(
      `SELECT sequence, id, time, severity, source, code, message, path, line, job_id AS jobId FROM diagnostics
       WHERE sequence <= ? AND (time, sequence) < (?, ?) AND stored_at > ? AND time >= ?
         AND severity = coalesce(?, severity) AND source = coalesce(?, source) AND code = coalesce(?, code)
         AND job_id IS coalesce(?, job_id)
       ORDER BY time DESC, sequence DESC`,
      highWatermark,
      ...before,
      Date.now() - RETENTION,
      filter.since ?? "",
      ...[filter.severity, filter.source, filter.code, filter.jobId].map((value) => value ?? null),
    );
    const found = rows.filter(
      (row) =>
        isWithin(row.path ?? "", path) &&
        anyContains([row.message, row.code, row.source, row.path ?? ""], query),
    );
    const { entries, nextCursor } = cursor.page(found, limit, (row) => [
      highWatermark,
      row.time,
      row.sequence,
    ]);
    return { records: entries.map(withoutBlanks), highWatermark, nextCursor };
  }

  append(records: NewDiagnostic[], jobId: string | null = null) {
    this.#dropExpired();
    const outcomes = records.map((record) => ({ id: record.id, outcome: this.#add(record, jobId) }));
    this.database.run(
      "DELETE FROM diagnostics WHERE sequence <= (SELECT sequence FROM diagnostics ORDER BY sequence DESC LIMIT 1 OFFSET ?)",
      MAX_RECORDS,
    );
    this.timers.schedule("expireDiagnostics", Date.now() + RETENTION);
    const ids = (wanted: string) => outcomes.filter(({ outcome }) => outcome === wanted).map(({ id }) => id);
    const appendedIds = ids("appended");
    if (appendedIds.length > 0)
      this.#emit("diagnostics.appended", () => ({
        count: appendedIds.length,
        jobId,
        highWatermark: this.#highWatermark(),
      }));
    return { appendedIds, duplicateIds: ids("duplicate"), conflictingIds: ids("conflicting") };
  }

  deleteUpTo(highWatermark: number) {
    if (highWatermark > this.#highWatermark()) {
      const message = "highWatermark is above this history's. Pass the one that diagnostics.search gave.";
      throw invalidArgument("highWatermark", message);
    }
    this.#dropExpired();
    const query = "DELETE FROM diagnostics WHERE sequence <= ? RETURNING 1";
    return { deleted: this.database.all(query, highWatermark).length };
  }

  expire(): void {
    this.#dropExpired();
    const { oldest } = this.database.one<{ oldest: number | null }>(
      "SELECT min(stored_at) AS oldest FROM diagnostics",
    );
    if (oldest !== null)
      this.timers.schedule("expireDiagnostics", Math.max(oldest + RETENTION, Date.now() + DAY));
  }

  clear(): void {
    this.database.run("DELETE FROM diagnostics");
  }

  #add(
    { id, path, line, ...record }: NewDiagnostic,
    jobId: string | null,
  ): "appended" | "duplicate" | "conflicting" {
    const texts = [record.source, record.code, record.message].map(redact);
    const content = [
      record.time,
      record.severity,
      ...texts,
      path === undefined ? null : redact(path),
      line ?? null,
    ];
    const stored = this.database.find<{ same: number }>(
      "SELECT (time, severity, source, code, message, path, line) IS (?, ?, ?, ?, ?, ?, ?) AS same FROM diagnostics WHERE id = ?",
      ...content,
      id,
    );
    if (stored) return stored.same ? "duplicate" : "conflicting";
    this.database.run(
      "INSERT INTO diagnostics (time, severity, source, code, message, path, line, id, stored_at, job_id) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...content,
      id,
      Date.now(),
      jobId,
    );
    return "appended";
  }

  #dropExpired(): void {
    this.database.run("DELETE FROM diagnostics WHERE stored_at <= ?", Date.now() - RETENTION);
  }

  /** The last sequence number given out, which deleting never lowers. */
  #highWatermark(): number {
    return this.database.column<number>("SELECT seq FROM sqlite_sequence WHERE name = 'diagnostics'")[0] ?? 0;
  }
}

function withoutBlanks({ sequence: _, path, line, jobId, ...record }: Row) {
  return {
    ...record,
    ...(path !== null && { path }),
    ...(line !== null && { line }),
    ...(jobId !== null && { jobId }),
  };
}
