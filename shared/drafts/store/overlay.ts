import { comparePaths, fileName, foldPath, isInside } from "../../base/paths.ts";
import { type FileChanges, type FileEntry, type Files, justAfter } from "../../files/files.ts";
import { FILE_COLUMNS, type FileRow, toEntry } from "../../files/saved-files.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database, SqlParameter } from "../../storage/database.ts";
import type { Usage } from "../../storage/quota.ts";

/** The rows of a table with the columns of `files` that meet a condition, in which `?1` is `key`. */
export interface Layer {
  table: string;
  condition: string;
  key(): number;
}

type LayerRow = FileRow | { path: string; version: null };

/** What a layer has at a path. Null takes away the file below. */
export interface Override {
  path: string;
  file: FileEntry | null;
}

/** Some files, with others laid over them. */
export abstract class Overlay implements Files {
  protected readonly database: Database;
  protected readonly blobs: Blobs;
  readonly #below: Files;
  readonly #layer: Layer;

  constructor(database: Database, blobs: Blobs, below: Files, layer: Layer) {
    this.database = database;
    this.blobs = blobs;
    this.#below = below;
    this.#layer = layer;
  }

  abstract manifestVersion(): string;
  abstract usage(): Usage;
  abstract commit(changes: FileChanges, usage: Usage): void;

  find(path: string): FileEntry | undefined {
    const [override] = this.#select("path = +?2", path);
    return override ? (override.file ?? undefined) : this.#below.find(path);
  }

  *scan(from: string): Iterable<FileEntry> {
    const overrides = this.overrides(from);
    let next = overrides.next().value;
    for (const file of this.#below.scan(from)) {
      let isHidden = false;
      for (; next && comparePaths(next.path, file.path) <= 0; next = overrides.next().value) {
        isHidden = next.path === file.path;
        if (next.file) yield next.file;
      }
      if (!isHidden) yield file;
    }
    for (; next; next = overrides.next().value) if (next.file) yield next.file;
  }

  countIn(folder: string): number {
    let count = this.#below.countIn(folder);
    for (const { path, file } of this.overrides(`${folder}/`)) {
      if (!folder || !isInside(path, folder)) break;
      count += Number(file !== null) - Number(this.#below.find(path) !== undefined);
    }
    return count;
  }

  namesakes(path: string): string[] {
    const added = this.#select("folded_name = ?2", foldPath(fileName(path))).map((each) => each.path);
    const paths = new Set([...this.#below.namesakes(path), ...added]);
    return [...paths].filter((each) => this.find(each)).sort(comparePaths);
  }

  bytes(file: FileEntry, start = 0, end = file.byteLength): Uint8Array {
    return this.blobs.bytes(file.version, start, end);
  }

  text(file: FileEntry, start: number, end: number): string {
    return this.blobs.text(file.version, start, end);
  }

  /** The layer's own rows from a path on, in order. */
  *overrides(from = ""): Generator<Override, undefined> {
    // Batches start small and grow, since a caller may want one entry or all of them.
    for (let next = from, size = 8; ; size = Math.min(size * 4, 128)) {
      const batch = this.#select("path >= ?2 ORDER BY path LIMIT ?3", next, size);
      yield* batch;
      const last = batch[size - 1];
      if (!last) return;
      next = justAfter(last.path);
    }
  }

  #select(clause: string, ...parameters: SqlParameter[]): Override[] {
    const { table, condition } = this.#layer;
    const query = `SELECT ${FILE_COLUMNS} FROM ${table} AS layer LEFT JOIN blobs ON blobs.id = blob_id
                   WHERE ${condition} AND ${clause}`;
    return this.database
      .all<LayerRow>(query, this.#layer.key(), ...parameters)
      .map((row) => ({ path: row.path, file: row.version === null ? null : toEntry(row) }));
  }
}
