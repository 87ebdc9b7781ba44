import { isWithin, pastFolder } from "../../base/paths.ts";
import type { ContentLock } from "../../call/review.ts";
import type { FileEntry, FileMode } from "../../files/files.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import type { Change, Entry, Index } from "../objects/repository.ts";

type ChangeRow = {
  path: string;
  oldId: string | null;
  oldMode: FileMode | null;
  id: string | null;
  mode: FileMode | null;
};

/** A saved file's ID in Git, over `files` joined to `blobs`. A submodule's is its content. */
const SAVED_ID = `CASE files.mode WHEN 'submodule'
  THEN coalesce((SELECT trim(CAST(substr(bytes, 1, 64) AS TEXT), char(10, 13)) FROM chunks WHERE blob_id = blobs.id AND byte_offset = 0), git_id)
  ELSE git_id END`;
const SAVED = "files JOIN blobs ON blobs.id = files.blob_id";

/** Git's index. Every blob knows its Git ID, so no comparison reads a file. */
export class IndexTable extends Tables implements Index {
  readonly #lock: ContentLock;

  constructor(database: Database, lock: ContentLock) {
    super(database);
    this.#lock = lock;
  }

  entryOf({ path }: FileEntry): Entry {
    return this.database.one<{ id: string; mode: FileMode }>(
      `SELECT ${SAVED_ID} AS id, mode FROM ${SAVED} WHERE path = ?`,
      path,
    );
  }

  find(path: string): Entry | undefined {
    const query = "SELECT id, mode FROM git_index WHERE path = ? AND id IS NOT NULL";
    return this.database.find<{ id: string; mode: FileMode }>(query, path);
  }

  pathsIn(folder: string): string[] {
    const query = "SELECT path FROM git_index WHERE path > ? AND path < ? AND id IS NOT NULL";
    return this.database
      .all<{ path: string }>(query, `${folder}/`, pastFolder(folder))
      .map(({ path }) => path);
  }

  staged(scope: string): Change[] {
    return this.#changes(
      scope,
      `SELECT path, head_id AS oldId, head_mode AS oldMode, id, mode FROM git_index INDEXED BY git_staged
       WHERE (id IS NOT head_id OR mode IS NOT head_mode) AND path >= ?1 AND path < ?2 ORDER BY path`,
    );
  }

  unstaged(scope: string): Change[] {
    return this.#changes(
      scope,
      `SELECT files.path AS path, entry.id AS oldId, entry.mode AS oldMode, ${SAVED_ID} AS id, files.mode
       FROM ${SAVED} LEFT JOIN git_index entry ON entry.path = files.path
       WHERE files.path >= ?1 AND files.path < ?2 AND (entry.id IS NOT ${SAVED_ID} OR entry.mode IS NOT files.mode)
       UNION ALL
       SELECT path, id, mode, NULL, NULL FROM git_index
       WHERE path >= ?1 AND path < ?2 AND id IS NOT NULL AND path NOT IN (SELECT path FROM files)
       ORDER BY 1`,
    );
  }

  conflicts(): string[] {
    const query = "SELECT path FROM git_index WHERE conflicted ORDER BY path";
    return this.database.all<{ path: string }>(query).map(({ path }) => path);
  }

  set(path: string, entry: Entry | undefined): void {
    this.#lock.requireUnlocked();
    this.database.run("INSERT OR IGNORE INTO git_index (path) VALUES (?)", path);
    this.database.run(
      `UPDATE git_index SET id = ?2, mode = ?3, conflicted = 0, blob_id =
         (SELECT id FROM blobs WHERE git_id = ?2 AND ?3 != 'submodule' AND ?2 NOT IN (SELECT id FROM git_objects))
       WHERE path = ?1`,
      path,
      entry?.id ?? null,
      entry?.mode ?? null,
    );
    if (!entry) this.#dropIfEmpty(path);
  }

  markConflict(path: string): void {
    this.#lock.requireUnlocked();
    this.database.run(
      "INSERT INTO git_index (path, conflicted) VALUES (?, 1) ON CONFLICT DO UPDATE SET conflicted = 1",
      path,
    );
  }

  follow(changes: Change[]): void {
    this.#lock.requireUnlocked();
    for (const { path, after } of changes) {
      this.database.run(
        `INSERT INTO git_index (path, head_id, head_mode) VALUES (?1, ?2, ?3)
         ON CONFLICT DO UPDATE SET head_id = ?2, head_mode = ?3`,
        path,
        after?.id ?? null,
        after?.mode ?? null,
      );
      if (after) this.#keepAsObject(path);
      else this.#dropIfEmpty(path);
    }
  }

  /** Turns staged content into a Git object, now that it is committed. */
  #keepAsObject(path: string): void {
    const committed = "path = ? AND blob_id IS NOT NULL AND git_index.id = head_id";
    this.database.run(
      `INSERT OR IGNORE INTO git_objects (id, type, size, blob_id)
       SELECT git_id, 'blob', byte_length, blob_id FROM git_index JOIN blobs ON blobs.id = blob_id WHERE ${committed}`,
      path,
    );
    this.database.run(`UPDATE git_index SET blob_id = NULL WHERE ${committed}`, path);
  }

  #dropIfEmpty(path: string): void {
    this.database.run("DELETE FROM git_index WHERE path = ? AND id IS NULL AND head_id IS NULL", path);
  }

  #changes(scope: string, query: string): Change[] {
    // SQLite sorts any blob after every text.
    const end = scope === "" ? Uint8Array.of(0) : pastFolder(scope);
    const side = (id: string | null, mode: FileMode | null) =>
      id !== null && mode ? { id, mode } : undefined;
    return this.database
      .all<ChangeRow>(query, scope, end)
      .filter(({ path }) => isWithin(path, scope))
      .map(({ path, oldId, oldMode, id, mode }) => ({
        path,
        before: side(oldId, oldMode),
        after: side(id, mode),
      }));
  }
}
