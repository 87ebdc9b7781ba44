import { CallError } from "../base/errors.ts";
import { DAY, formatBytes, MiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { pastFolder } from "../base/paths.ts";
import { type ClosedTool, doesClosedWork, FILE_TOOLS } from "../call/closed-tools.ts";
import type { FileEntry, FileMode } from "../files/files.ts";
import { TablesWithTimers } from "../storage/module.ts";

export const KEPT_DAYS = 7;
export const KEPT_BYTES = 256 * MiB;
export const KEPT_FOR = `${KEPT_DAYS} days, and the newest ${formatBytes(KEPT_BYTES)}`;

/** The most files and bytes that are freed in one step. */
const SWEPT_FILES = 500;
const SWEPT_BYTES = 8 * MiB;

export type LoggedChange = {
  number: number;
  id: string;
  time: number;
  author: string;
  fileCount: number;
  isWhole: number;
};

export type LoggedFile = {
  path: string;
  before: string | null;
  beforeMode: FileMode | null;
  after: string | null;
  afterMode: FileMode | null;
  renamedTo: string | null;
};

const CHANGES = "SELECT number, id, time, author, file_count AS fileCount, is_whole AS isWhole FROM changes";
const FILES = `SELECT path, before, before_mode AS beforeMode, after, after_mode AS afterMode, renamed_to AS renamedTo
               FROM change_files`;
/** Which of a change's files show a tool's work. Content that is replaced as a whole counts as a write. */
const ROWS_SAVED_BY: Record<string, string> = {
  [FILE_TOOLS.write]: `after IS NOT NULL AND path NOT IN (
    SELECT renamed_to FROM change_files WHERE change = ?1 AND renamed_to IS NOT NULL)`,
  [FILE_TOOLS.rename]: "renamed_to IS NOT NULL",
  [FILE_TOOLS.delete]: "after IS NULL AND renamed_to IS NULL",
};
/** Sorts after every path, since none holds a code point above it or is this long. */
const PAST_ALL = "\u{10ffff}".repeat(257);

/** The log of changes to the saved files. An expired change is hidden at once, and freed later in steps. */
export class ChangeLog extends TablesWithTimers<"expireChanges"> {
  get(id: string): LoggedChange {
    const change = this.database.find<LoggedChange>(
      `${CHANGES} WHERE id = ? AND number > ?`,
      id,
      this.#dropped().number,
    );
    if (change) return change;
    throw new CallError(
      "NOT_FOUND",
      `This change has expired, was cleared, or is not this project's. Changes are kept for ${KEPT_FOR}; workspace.changes.list shows them. git.restore brings back what was committed.`,
      { changeId: id },
    );
  }

  /** The changes since a time that touch a file or folder, newest first and numbered below `before`. */
  find(path: string, since: number, before: number, limit: number): LoggedChange[] {
    const touches = (which: string) =>
      `EXISTS (SELECT 1 FROM change_files WHERE change = number AND ${which})`;
    return this.database.all<LoggedChange>(
      `${CHANGES} WHERE number > ?1 AND number < ?2 AND time >= ?3
         AND (?4 = '' OR ${touches("path = ?4")} OR ${touches("path > ?4 || '/' AND path < ?4 || '0'")})
       ORDER BY number DESC LIMIT ?5`,
      this.#dropped().number,
      before,
      since,
      path,
      limit,
    );
  }

  /** A change's files at or under a path, in order, starting after the path `after`. */
  *filesOf({ number }: LoggedChange, path = "", after = ""): Generator<LoggedFile> {
    const itself = path !== "" && after === "" ? this.fileOf(number, path) : undefined;
    if (itself) yield itself;
    const [first, end] = path === "" ? ["", PAST_ALL] : [`${path}/`, pastFolder(path)];
    for (let from = after, size = 32; ; size = Math.min(size * 4, 512)) {
      const rows = this.database.all<LoggedFile>(
        `${FILES} WHERE change = ? AND path > max(?, ?) AND path < +? ORDER BY path LIMIT ?`,
        number,
        first,
        from,
        end,
        size,
      );
      yield* rows;
      const last = rows[size - 1];
      if (!last) return;
      from = last.path;
    }
  }

  /** Runs a recorded change, and throws before it commits if it has done the work of a closed tool. */
  *refusing<T>(closed: ClosedTool[], change: Work<T>): Work<T> {
    if (closed.length === 0) return yield* change;
    const { number } = this.next();
    const result = yield* change;
    for (const tool of closed) {
      const rows = ROWS_SAVED_BY[tool.name];
      if (rows && this.database.has(`SELECT 1 FROM change_files WHERE change = ?1 AND ${rows}`, number))
        throw doesClosedWork("Nothing was changed, because this call", tool);
    }
    return result;
  }

  fileOf(number: number, path: string): LoggedFile | undefined {
    return this.database.find<LoggedFile>(`${FILES} WHERE change = ? AND path = +?`, number, path);
  }

  /** Where the renames since a change have taken a path. */
  renamedSince({ number }: LoggedChange, path: string): string {
    const query = `SELECT change AS number, renamed_to AS path FROM change_files INDEXED BY change_renames
                   WHERE change_files.path = +? AND change > ? AND renamed_to IS NOT NULL ORDER BY change LIMIT 1`;
    for (let place = { number, path }; ;) {
      const next = this.database.find<typeof place>(query, place.path, place.number);
      if (!next) return place.path;
      place = next;
    }
  }

  /** Whether a path's file has been deleted since a change, and other content then came in its place. */
  wasMadeAnew({ number }: LoggedChange, path: string): boolean {
    const query = `SELECT 1 FROM (
        SELECT before, after, lag(before) OVER since AS deleted, lag(renamed_to) OVER since AS renamed
        FROM changes CROSS JOIN change_files ON change = number AND path = +?
        WHERE number > ? AND (before IS NULL OR after IS NULL) WINDOW since AS (ORDER BY number))
      WHERE before IS NULL AND renamed IS NULL AND after != deleted`;
    return this.database.has(query, path, number);
  }

  /** A logged version as a file to read or save. It can be gone only by a change that was too large to keep. */
  stored(path: string, version: string, mode: FileMode): FileEntry | undefined {
    const blob = this.database.find<{ byteLength: number; isUtf8: number }>(
      "SELECT byte_length AS byteLength, is_utf8 AS isUtf8 FROM blobs WHERE sha256 = ?",
      version,
    );
    return (
      blob && { path, version, mode, byteLength: blob.byteLength, isUtf8: blob.isUtf8 === 1, updatedAt: 0 }
    );
  }

  /** The time of the newest change that is no longer kept, if there is one. */
  droppedUntil(): number | null {
    return this.#dropped().time;
  }

  /** The next change's number, and the running total before it. */
  next(): { number: number; start: number } {
    return this.database.one<{ number: number; start: number }>(
      `SELECT coalesce((SELECT max(number) FROM changes), number) + 1 AS number,
              coalesce((SELECT end FROM changes ORDER BY number DESC LIMIT 1), 0) AS start FROM changes_dropped`,
    );
  }

  planExpiry(): void {
    const oldest = this.database.find<{ time: number; held: number }>(
      `SELECT time, (SELECT end FROM changes ORDER BY number DESC LIMIT 1) - start AS held
       FROM changes ORDER BY number LIMIT 1`,
    );
    if (!oldest) return;
    const due = oldest.held > KEPT_BYTES ? 0 : oldest.time + KEPT_DAYS * DAY;
    this.timers.schedule("expireChanges", Math.max(due, Date.now()));
  }

  expire(): void {
    this.database.transaction(() => {
      const { number, time } = this.#dropped();
      this.database.run("UPDATE changes_dropped SET number = ?, time = ?", number, time);
      this.#freeSome(number);
      this.database.run(
        "DELETE FROM changes WHERE number < coalesce((SELECT min(change) FROM change_files), ? + 1)",
        number,
      );
      this.planExpiry();
    });
  }

  /** Frees all of it now, and tells how many changes were kept. */
  clear(): number {
    const count = this.next().number - 1 - this.#dropped().number;
    this.database.run(`
      UPDATE changes_dropped SET (number, time) = (SELECT number, time FROM changes ORDER BY number DESC LIMIT 1)
        WHERE EXISTS (SELECT 1 FROM changes);
      DELETE FROM change_files; DELETE FROM changes`);
    return count;
  }

  /** Like `clear`, but with pauses. */
  *clearInSteps(): Work<number> {
    while (this.database.has("SELECT 1 FROM change_files LIMIT 1")) {
      this.#freeSome(Number.MAX_SAFE_INTEGER);
      yield;
    }
    return this.clear();
  }

  /** Frees the oldest files of the changes up to a number. */
  #freeSome(number: number): void {
    this.database.run(
      `DELETE FROM change_files WHERE (change, path) IN (SELECT change, path FROM (
           SELECT change, path, total(size) OVER (ORDER BY change, path) - size AS earlier FROM (
             SELECT change, path, coalesce(byte_length, 0) AS size FROM change_files LEFT JOIN blobs ON id = blob_id
             WHERE change <= ? ORDER BY change, path LIMIT ?)) WHERE earlier < ?)`,
      number,
      SWEPT_FILES,
      SWEPT_BYTES,
    );
  }

  /** The newest change that has expired or been cleared. */
  #dropped(): { number: number; time: number | null } {
    const swept = this.database.one<{ number: number; time: number | null }>("SELECT * FROM changes_dropped");
    const { number: next, start: total } = this.next();
    const firstKept = this.database.find<{ number: number }>(
      "SELECT number FROM changes WHERE number > ? AND time > ? AND start >= ? ORDER BY number LIMIT 1",
      swept.number,
      Date.now() - KEPT_DAYS * DAY,
      total - KEPT_BYTES,
    );
    const query = "SELECT number, time FROM changes WHERE number < ? ORDER BY number DESC LIMIT 1";
    return this.database.find<typeof swept>(query, firstKept?.number ?? next) ?? swept;
  }
}
