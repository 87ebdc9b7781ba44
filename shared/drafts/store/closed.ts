// What stays of a draft that has been merged or discarded. None of it counts against the quota.
import { DAY, KiB, MiB } from "../../base/limits.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import type { Scheduler } from "../../storage/timers.ts";

const DIFF_KEPT_DAYS = 30;
const KEPT_DIFF_BYTES = 32 * MiB;
const MAX_CLOSED_DRAFTS = 1000;

/** Each file counts this much more, which bounds the rows as well as the content. */
const ROW_BYTES = KiB;
const FILES_PER_RUN = 200;

const LATEST_FIRST = "ORDER BY closed_at DESC, id DESC";

export class ClosedDrafts extends Tables {
  readonly #timers: Scheduler<"expireDrafts">;

  constructor(database: Database, timers: Scheduler<"expireDrafts">) {
    super(database);
    this.#timers = timers;
  }

  /** Takes in a draft that has just been closed. */
  add(id: number): void {
    const bytes = this.database.number(
      `SELECT total(byte_length) + count(*) * ${ROW_BYTES} FROM draft_files
       JOIN blobs ON blobs.id IN (blob_id, base_blob_id) WHERE draft = ?`,
      id,
    );
    // One that is too large goes alone, and does not push out all the others.
    const query = "UPDATE drafts SET diff_bytes = ?, has_diff = ? WHERE id = ?";
    this.database.run(query, bytes, Number(bytes <= KEPT_DIFF_BYTES), id);
    this.#timers.schedule("expireDrafts", Date.now());
  }

  /** Frees what is past a limit, a little at a time. */
  expire(): void {
    const { database } = this;
    const keptFor = DIFF_KEPT_DAYS * DAY;
    database.run(
      `UPDATE drafts SET has_diff = 0 WHERE id IN (
         SELECT id FROM (SELECT id, closed_at, sum(diff_bytes) OVER (${LATEST_FIRST}) AS bytes
                         FROM drafts WHERE closed_at IS NOT NULL AND has_diff)
         WHERE closed_at <= ? OR bytes > ?)`,
      Date.now() - keptFor,
      KEPT_DIFF_BYTES,
    );
    const freed = database.all(
      `DELETE FROM draft_files WHERE (draft, path) IN (
         SELECT draft, path FROM draft_files WHERE draft IN (SELECT id FROM drafts WHERE NOT has_diff) LIMIT ?)
       RETURNING 1`,
      FILES_PER_RUN,
    );
    if (freed.length === FILES_PER_RUN) return this.#timers.schedule("expireDrafts", Date.now());
    database.run(
      `DELETE FROM drafts WHERE id IN (
         SELECT id FROM drafts WHERE closed_at IS NOT NULL ${LATEST_FIRST} LIMIT -1 OFFSET ?)`,
      MAX_CLOSED_DRAFTS,
    );
    const oldest = database.number("SELECT min(closed_at) FROM drafts WHERE has_diff");
    if (oldest > 0) this.#timers.schedule("expireDrafts", oldest + keptFor);
  }
}
