// A draft's files are two layers: its own changes, over what the saved files have lost since it began.
import { sha256 } from "../../base/hash.ts";
import { fileName, foldPath } from "../../base/paths.ts";
import { type FileChanges, type Files, type PendingFile, sameFile } from "../../files/files.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database } from "../../storage/database.ts";
import { type Quota, requireWithin, type Usage } from "../../storage/quota.ts";
import type { Draft } from "./draft.ts";
import { Overlay } from "./overlay.ts";

/** What a draft's files need of its row. */
type Layers = Pick<
  Draft,
  "id" | "version" | keyof Usage | "base" | "baseVersion" | "baseFileCount" | "baseByteLength"
>;

/** A draft that would begin now, for a dry run. No row has its ID or its base, so both of its layers are empty. */
export function notBegun(saved: Files): Layers {
  const [version, { fileCount, byteLength }] = [saved.manifestVersion(), saved.usage()];
  const base = {
    base: Number.MAX_SAFE_INTEGER,
    baseVersion: version,
    baseFileCount: fileCount,
    baseByteLength: byteLength,
  };
  return { id: 0, version, fileCount, byteLength, ...base };
}

/** The saved files as they were at a draft's starting point. Its `overrides` are the paths that have changed since. */
export class BaseFiles extends Overlay {
  readonly #draft: () => Layers;

  constructor(database: Database, blobs: Blobs, saved: Files, draft: () => Layers) {
    super(database, blobs, saved, {
      table: "base_files",
      condition: "base = (SELECT min(base) FROM base_files WHERE path = layer.path AND base >= ?1)",
      key: () => draft().base,
    });
    this.#draft = draft;
  }

  manifestVersion(): string {
    return this.#draft().baseVersion;
  }

  usage(): Usage {
    const { baseFileCount, baseByteLength } = this.#draft();
    return { fileCount: baseFileCount, byteLength: baseByteLength };
  }

  commit(): never {
    throw new TypeError("A draft's base cannot change");
  }
}

/** A draft's files. Its `overrides` are its changes. */
export class DraftFiles extends Overlay {
  readonly base: BaseFiles;
  readonly #saved: Files;
  readonly #draft: () => Layers;
  readonly #afterChange: (() => void) | undefined;

  /** They can change only with `afterChange`, which may throw to refuse the change. */
  constructor(database: Database, blobs: Blobs, saved: Files, draft: () => Layers, afterChange?: () => void) {
    const base = new BaseFiles(database, blobs, saved, draft);
    super(database, blobs, base, { table: "draft_files", condition: "draft = ?1", key: () => draft().id });
    this.base = base;
    this.#saved = saved;
    this.#draft = draft;
    this.#afterChange = afterChange;
  }

  manifestVersion(): string {
    return this.#draft().version;
  }

  usage(): Usage {
    const { fileCount, byteLength } = this.#draft();
    return { fileCount, byteLength };
  }

  /** The quota counts the files in which a draft differs from its base, and not the rest again. */
  requireWithin(quota: Quota, changes: FileChanges, { fileCount }: Usage): void {
    const { byteLength } = this.#saved.usage();
    let growth = 0;
    for (const [path, file] of changes) {
      const inBase = this.base.find(path);
      const cost = (each?: PendingFile | null) => (!each || sameFile(each, inBase) ? 0 : each.byteLength);
      growth += cost(file) - cost(this.find(path));
    }
    requireWithin(quota, { ...this.usage(), byteLength }, { fileCount, byteLength: byteLength + growth });
  }

  commit(changes: FileChanges, usage: Usage): void {
    const afterChange = this.#afterChange;
    if (!afterChange) throw new TypeError("This draft was opened only to read");
    const { id, baseVersion } = this.#draft();
    // A savepoint, since `sources.replace` goes on after one file is refused.
    this.database.transaction(() => {
      const rows = [...changes].map(([path, file]) => ({ path, file, blobId: this.#store(file) }));
      const held = rows.map(({ blobId }) => blobId);
      this.blobs.holding(held, () => {
        for (const { path, file, blobId } of rows) this.#save(id, path, file, blobId);
      });
      this.#summarize(id, baseVersion, usage);
      afterChange();
    });
  }

  #store(file: PendingFile | null | undefined): number | null {
    return file ? this.blobs.idFor(file) : null;
  }

  #save(id: number, path: string, file: PendingFile | null, blobId: number | null): void {
    this.database.run("DELETE FROM draft_files WHERE draft = ? AND path = ?", id, path);
    this.database.run("DELETE FROM draft_conflicts WHERE draft = ? AND path = ?", id, path);
    const before = this.base.find(path);
    if (sameFile(before, file)) return;
    const after = file ? [blobId, file.mode, Date.now(), foldPath(fileName(path))] : [null, null, null, null];
    this.database.insert("draft_files", id, path, ...after, this.#store(before), before?.mode ?? null);
  }

  /** A draft without changes has the version of its base, so a `manifestVersion` of the saved files holds there. */
  #summarize(id: number, baseVersion: string, usage: Usage): void {
    const changes = this.database.all<{ line: string; bytes: number | null }>(
      `SELECT coalesce(sha256 || ' ' || mode, '') || ' ' || path AS line, byte_length AS bytes
       FROM draft_files LEFT JOIN blobs ON blobs.id = blob_id WHERE draft = ? ORDER BY path`,
      id,
    );
    this.database.run(
      "UPDATE drafts SET version = ?, file_count = ?, byte_length = ?, changed_bytes = ?, updated_at = ? WHERE id = ?",
      changes.length > 0 ? sha256([baseVersion, ...changes.map(({ line }) => line)].join("\n")) : baseVersion,
      usage.fileCount,
      usage.byteLength,
      changes.reduce((sum, { bytes }) => sum + (bytes ?? 0), 0),
      Date.now(),
      id,
    );
  }
}
