import { CallError, rateLimited } from "../base/errors.ts";
import { MINUTE } from "../base/limits.ts";
import { forEach, type Work } from "../base/pacer.ts";
import { TablesWithTimers } from "../storage/module.ts";
import type { FileEntry, Files } from "./files.ts";
import { FILE_COLUMNS, type FileRow, toEntry } from "./saved-files.ts";

const IDLE_LIFE = 10 * MINUTE;
/** Limits open snapshots, since each may pin a whole workspace of replaced content outside the quota. */
const MAX_OPEN = 8;
const FILES_AT_ONCE = 500;

/** The saved files as they were at one moment, kept for a download while later writes go on. */
export class Snapshots extends TablesWithTimers<"expireSnapshots"> {
  /**
   * Takes a snapshot of the saved files, or of `others` whose content is stored, and gives its ID.
   * If a crash leaves one half made, nobody has its ID and it expires.
   */
  *take(others?: Files): Work<number> {
    yield* this.#makeRoom();
    const expiresAt = Date.now() + IDLE_LIFE;
    const id = this.database.number("INSERT INTO snapshots (expires_at) VALUES (?) RETURNING id", expiresAt);
    this.timers.schedule("expireSnapshots", expiresAt);
    yield* others ? this.#copy(id, others) : this.#copySaved(id);
    return id;
  }

  *#copy(id: number, files: Files): Work<void> {
    const copy = "INSERT INTO snapshot_files SELECT ?, ?, id, ?, ? FROM blobs WHERE sha256 = ?";
    yield* forEach(files.scan(""), ({ path, mode, updatedAt, version }) =>
      this.database.run(copy, id, path, mode, updatedAt, version),
    );
  }

  *#copySaved(id: number): Work<void> {
    const copy = `INSERT INTO snapshot_files SELECT ?1, path, blob_id, mode, updated_at FROM files
                  WHERE path > coalesce((SELECT max(path) FROM snapshot_files WHERE snapshot_id = ?1), '')
                  ORDER BY path LIMIT ?2 RETURNING 1`;
    while (this.database.all(copy, id, FILES_AT_ONCE).length === FILES_AT_ONCE) yield;
  }

  /** The next files after a path. Reading keeps the snapshot alive. */
  filesAfter(id: number, path: string, count: number): FileEntry[] {
    const keepAlive = "UPDATE snapshots SET expires_at = ? WHERE id = ? RETURNING id";
    if (!this.database.has(keepAlive, Date.now() + IDLE_LIFE, id))
      throw new CallError("UNAVAILABLE", "This download stood idle for too long. Start it again.");
    const query = `SELECT ${FILE_COLUMNS} FROM snapshot_files JOIN blobs ON blobs.id = blob_id
                   WHERE snapshot_id = ? AND path > ? ORDER BY path LIMIT ?`;
    return this.database.all<FileRow>(query, id, path, count).map(toEntry);
  }

  *release(id: number): Work<void> {
    const some = "DELETE FROM snapshot_files WHERE snapshot_id = ? RETURNING 1 LIMIT ?";
    while (this.database.all(some, id, FILES_AT_ONCE).length === FILES_AT_ONCE) yield;
    this.database.run("DELETE FROM snapshots WHERE id = ?", id);
  }

  expire(): void {
    this.database.run("DELETE FROM snapshots WHERE expires_at <= ?", Date.now());
    if (this.database.has("SELECT 1 FROM snapshots LIMIT 1"))
      this.timers.schedule("expireSnapshots", Date.now() + IDLE_LIFE);
  }

  clear(): void {
    this.database.run("DELETE FROM snapshots");
  }

  *#makeRoom(): Work<void> {
    const isFull = () => this.database.all("SELECT 1 FROM snapshots").length >= MAX_OPEN;
    // A reader that went away sends no signal, so half a minute without a read is taken for that.
    const query = "SELECT id FROM snapshots WHERE expires_at < ?";
    const silent = isFull() ? this.database.column<number>(query, Date.now() + IDLE_LIFE - MINUTE / 2) : [];
    for (const id of silent) yield* this.release(id);
    if (isFull()) throw rateLimited(`This project has ${MAX_OPEN} archives being downloaded.`);
  }
}
