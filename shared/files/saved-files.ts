import type { Work } from "../base/pacer.ts";
import { fileName, foldPath, pastFolder } from "../base/paths.ts";
import type { Emit } from "../call/events.ts";
import type { ContentLock } from "../call/review.ts";
import type { Blobs } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { Usage } from "../storage/quota.ts";
import type { FileChanges, FileEntry, Files } from "./files.ts";
import { bucketOf, type Manifest } from "./manifest.ts";

export type FileRow = Omit<FileEntry, "isUtf8"> & { isUtf8: number };

/** For a table with the columns of `files`, joined to `blobs`. */
export const FILE_COLUMNS = `path, sha256 AS version, byte_length AS byteLength, mode, is_utf8 AS isUtf8, updated_at AS updatedAt`;
const FILES = `SELECT ${FILE_COLUMNS} FROM files JOIN blobs ON blobs.id = blob_id`;

export const toEntry = (row: FileRow): FileEntry => ({ ...row, isUtf8: row.isUtf8 === 1 });

/** The change log, which keeps what a save is about to replace. */
export type SaveRecorder = { keep(changes: FileChanges): void };

/** A workspace's files, in its Durable Object. */
export class SavedFiles extends Tables implements Files {
  /** How many files have been saved or removed since this object woke. */
  #changeCount = 0;
  readonly #blobs: Blobs;
  readonly #manifest: Manifest;
  readonly #recorder: SaveRecorder;
  readonly #emit: Emit;
  readonly #lock: ContentLock;

  constructor(
    database: Database,
    blobs: Blobs,
    manifest: Manifest,
    recorder: SaveRecorder,
    emit: Emit,
    lock: ContentLock,
  ) {
    super(database);
    this.#emit = emit;
    this.#lock = lock;
    this.#blobs = blobs;
    this.#manifest = manifest;
    this.#recorder = recorder;
  }

  find(path: string): FileEntry | undefined {
    // Without the plus, SQLite plans this query anew for every path.
    const row = this.database.find<FileRow>(`${FILES} WHERE path = +?`, path);
    return row && toEntry(row);
  }

  manifestVersion(): string {
    return this.#manifest.version();
  }

  usage(): Usage {
    return this.#manifest.usage();
  }

  *scan(from: string): Iterable<FileEntry> {
    // Batches start small and grow, since a caller may want one entry or all of them.
    for (let next = from, size = 8; ; size = Math.min(size * 4, 128)) {
      const rows = this.database.all<FileRow>(
        `${FILES} WHERE path >= ? ORDER BY path LIMIT ?`,
        next,
        size + 1,
      );
      yield* rows.slice(0, size).map(toEntry);
      const following = rows[size];
      if (!following) return;
      next = following.path;
    }
  }

  countIn(folder: string): number {
    const query = "SELECT count(*) AS count FROM files WHERE path > ? AND path < ?";
    return this.database.number(query, `${folder}/`, pastFolder(folder));
  }

  namesakes(path: string): string[] {
    const query = "SELECT path FROM files WHERE folded_name = ? ORDER BY path";
    return this.database.column<string>(query, foldPath(fileName(path)));
  }

  bytes(file: FileEntry, start = 0, end = file.byteLength): Uint8Array {
    return this.#blobs.bytes(file.version, start, end);
  }

  text(file: FileEntry, start: number, end: number): string {
    return this.#blobs.text(file.version, start, end);
  }

  commit(changes: FileChanges, usage: Usage): void {
    this.#lock.requireUnlocked();
    this.#recorder.keep(changes);
    const saved = [...changes].flatMap(([path, file]) =>
      file ? { path, mode: file.mode, blobId: this.#blobs.idFor(file) } : [],
    );
    const held = saved.map(({ blobId }) => blobId);
    this.#blobs.holding(held, () => {
      for (const [path, file] of changes)
        if (!file) this.database.run("DELETE FROM files WHERE path = ?", path);
      for (const { path, blobId, mode } of saved) this.#save(path, blobId, mode);
    });
    this.#manifest.update(changes.keys(), usage);
    this.#changeCount += changes.size;
  }

  /** Runs a change, and emits one event for all the files that it saves. */
  *announcing<T>(userId: string | null, change: Work<T>): Work<T> {
    const before = this.#changeCount;
    const result = yield* change;
    const count = this.#changeCount - before;
    if (count > 0)
      this.#emit("files.changed", () => ({ userId, count, manifestVersion: this.manifestVersion() }));
    return result;
  }

  clear(): void {
    this.#changeCount += this.usage().fileCount;
    this.database.run("DELETE FROM files");
    this.#manifest.clear();
  }

  #save(path: string, blobId: number, mode: string): void {
    this.database.run(
      `INSERT INTO files VALUES (?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET blob_id = excluded.blob_id, mode = excluded.mode, updated_at = excluded.updated_at`,
      path,
      blobId,
      mode,
      Date.now(),
      bucketOf(path),
      foldPath(fileName(path)),
    );
  }
}
