import { CallError, invalidArgument } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { ancestors, MAX_PATH_BYTES } from "../base/paths.ts";
import { type Quota, requireWithin, type Usage } from "../storage/quota.ts";
import {
  type FileChanges,
  type FileEntry,
  type FileMode,
  type Files,
  type PendingFile,
  sameFile,
} from "./files.ts";
import { requireWithinLimit } from "./refusals.ts";
import { requiredPath } from "./size-rules.ts";

/** The saved files with pending changes laid over them. Nothing is stored before `commit`. */
export class PendingChanges {
  readonly changes: FileChanges = new Map();
  readonly #files: Files;
  readonly #saved = new Map<string, FileEntry | undefined>();
  /** How many files the pending changes add to each folder, or take from it. */
  readonly #folderGrowth = new Map<string, number>();
  readonly #usage: Usage;

  constructor(files: Files) {
    this.#files = files;
    this.#usage = { ...files.usage() };
  }

  saved(path: string): FileEntry | undefined {
    if (!this.#saved.has(path)) this.#saved.set(path, this.#files.find(path));
    return this.#saved.get(path);
  }

  find(path: string): PendingFile | undefined {
    return this.changes.has(path) ? (this.changes.get(path) ?? undefined) : this.saved(path);
  }

  bytes(file: PendingFile): Uint8Array {
    return "bytes" in file ? file.bytes : this.#files.bytes(file);
  }

  /** Puts a file at a path, under that path's rules. */
  put(path: string, file: PendingFile): void {
    requireWithinLimit(path, file.byteLength);
    const required = requiredPath(path, file.version);
    if (required !== path) {
      throw new CallError(
        "INVALID_PATH",
        `A file in that folder is named by the SHA-256 of its content. Save it as ${required}.`,
        { path },
      );
    }
    if (!this.find(path)) this.#requireRoom(path);
    this.set(path, file);
  }

  remove(path: string): void {
    this.set(path, null);
  }

  requireWithin(quota: Quota): void {
    if (this.#files.requireWithin) this.#files.requireWithin(quota, this.changes, this.#usage);
    else requireWithin(quota, this.#files.usage(), this.#usage);
  }

  commit(): void {
    if (this.changes.size > 0) this.#files.commit(this.changes, this.#usage);
  }

  /** Puts or removes a file without the checks of `put`. */
  set(path: string, file: PendingFile | null): void {
    const previous = this.find(path);
    const growth = (file ? 1 : 0) - (previous ? 1 : 0);
    this.#usage.fileCount += growth;
    this.#usage.byteLength += (file?.byteLength ?? 0) - (previous?.byteLength ?? 0);
    for (const folder of ancestors(path))
      this.#folderGrowth.set(folder, (this.#folderGrowth.get(folder) ?? 0) + growth);

    const saved = this.saved(path);
    if (sameFile(saved, file)) this.changes.delete(path);
    else this.changes.set(path, file);
  }

  /** What keeps a new file from a path: a file above it, or the path itself if it is a folder. */
  obstacleTo(path: string): string | undefined {
    return ancestors(path).find((folder) => this.find(folder)) ?? (this.#isFolder(path) ? path : undefined);
  }

  #requireRoom(path: string): void {
    const obstacle = this.obstacleTo(path);
    if (obstacle === path) throw pathConflict(path, `${path} is a folder, so it cannot be a file.`);
    if (obstacle !== undefined) throw pathConflict(path, `${obstacle} is a file, so it cannot hold ${path}.`);
  }

  #isFolder(path: string): boolean {
    return this.#files.countIn(path) + (this.#folderGrowth.get(path) ?? 0) > 0;
  }
}

export function pathConflict(path: string, cause: string): CallError {
  return new CallError("PATH_CONFLICT", `${cause} Choose another path, or move what is in the way.`, {
    path,
  });
}

export function pendingFile(path: string, bytes: Uint8Array, mode: FileMode = "file"): PendingFile {
  // No file system could make such a link, so it would stop every later download and pull.
  if (mode === "symlink" && (bytes.length === 0 || bytes.length > MAX_PATH_BYTES || bytes.includes(0))) {
    const message = `${path} is a link, so its content is its target: 1 to ${MAX_PATH_BYTES} bytes, without NUL. To make it a file, apply a write with mode file.`;
    throw invalidArgument("content", message, { path });
  }
  return { bytes, version: sha256(bytes), byteLength: bytes.length, mode };
}
