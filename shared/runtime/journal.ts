import { Buffer } from "node:buffer";
import { CallError } from "../base/errors.ts";
import { filePath } from "../base/fields.ts";
import { asBuffer, clip } from "../base/text.ts";
import { type Files, type PendingFile, sameFile } from "../files/files.ts";
import { PendingChanges, pendingFile } from "../files/pending-changes.ts";
import type { Blobs } from "../storage/blobs.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { Quota } from "../storage/quota.ts";
import { BATCH_BYTES, BATCH_FILES, type ShellChange, type UnsavedFile } from "./protocol.ts";

/** The workspace's side of syncing a runner's folder with the saved files. Triggers record each change. */
export class Journal extends Tables {
  readonly #files: Files;
  readonly #blobs: Blobs;

  constructor(database: Database, files: Files, blobs: Blobs) {
    super(database);
    this.#blobs = blobs;
    this.#files = files;
  }

  latest(): number {
    return this.database.number("SELECT coalesce(max(position), 0) FROM runtime_journal");
  }

  /** Lists every saved file again, for a runner whose folder is empty. */
  restart(): void {
    this.clear();
    this.database.run("INSERT INTO runtime_journal (path) SELECT path FROM files");
  }

  clear(): void {
    this.database.run("DELETE FROM runtime_journal");
  }

  pull(after: number, again: string[]) {
    this.database.run("DELETE FROM runtime_journal WHERE position <= ?", after);
    for (const path of again) this.#note(path);
    const query = "SELECT position, path FROM runtime_journal ORDER BY position LIMIT ?";
    const files = [];
    let [position, bytes] = [after, 0];
    for (const row of this.database.all<{ position: number; path: string }>(query, BATCH_FILES)) {
      const saved = this.#files.find(row.path);
      bytes += saved?.byteLength ?? 0;
      if (bytes > BATCH_BYTES && files.length > 0) break;
      const file = saved && {
        mode: saved.mode,
        content: asBuffer(this.#files.bytes(saved)).toString("base64"),
      };
      files.push({ path: row.path, file: file ?? null });
      position = row.position;
    }
    return { files, position, more: position < this.latest() };
  }

  /** Saves each change whose file is still as the shell found it, under the rules of every write. */
  save(changes: ShellChange[], quota: Quota) {
    const pending = new PendingChanges(this.#files);
    const conflicts: string[] = [];
    const refused: UnsavedFile[] = [];
    const agreed: string[] = [];
    for (const change of changes) {
      const { path } = change;
      try {
        (applyShellChange(pending, change, this.#contentOf(change), quota) ? agreed : conflicts).push(path);
      } catch (error) {
        if (!(error instanceof CallError)) throw error;
        refused.push({ path, reason: "refused", message: clip(error.message, 499) });
      }
    }
    pending.commit();
    // The folder already has the files that it sent, but needs the saved version of each conflict.
    this.database.run(
      "DELETE FROM runtime_journal WHERE path IN (SELECT value FROM json_each(?))",
      JSON.stringify(agreed),
    );
    for (const path of conflicts) this.#note(path);
    return { conflicts, refused };
  }

  #contentOf({ path, file, backTo }: ShellChange): PendingFile | null {
    if (!backTo) return file && pendingFile(path, Buffer.from(file.content, "base64"), file.mode);
    const query = "SELECT byte_length AS size FROM blobs WHERE sha256 = ?";
    const kept = this.database.find<{ size: number }>(query, backTo.version);
    if (!kept) throw new CallError("NOT_FOUND", "Its earlier version is no longer kept.");
    return pendingFile(path, this.#blobs.bytes(backTo.version, 0, kept.size), backTo.mode);
  }

  #note(path: string): void {
    this.database.run("REPLACE INTO runtime_journal (path) VALUES (?)", path);
  }
}

/** Applies one change to the pending ones. False if the saved file has changed too, which is a conflict. */
function applyShellChange(
  pending: PendingChanges,
  { path, base }: ShellChange,
  next: PendingFile | null,
  quota: Quota,
): boolean {
  if (filePath.safeParse(path).data !== path)
    throw new CallError("INVALID_PATH", "No saved file can have this path. Rename it.");
  const saved = pending.find(path);
  if (sameFile(saved, next)) return true;
  if (!sameFile(saved, base)) return false;
  if (next) pending.put(path, next);
  else pending.remove(path);
  try {
    pending.requireWithin(quota);
  } catch (error) {
    pending.set(path, saved ?? null);
    throw error;
  }
  return true;
}
