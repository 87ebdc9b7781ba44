import type { BlobContent } from "../storage/blobs.ts";
import type { Quota, Usage } from "../storage/quota.ts";

export const FILE_MODES = ["file", "executable", "symlink", "submodule"] as const;
export type FileMode = (typeof FILE_MODES)[number];

export type FileEntry = {
  path: string;
  /** The SHA-256 of its bytes. */
  version: string;
  byteLength: number;
  mode: FileMode;
  isUtf8: boolean;
  updatedAt: number;
};

/** What a path is to hold: new content, or a saved file that moves there. */
export type PendingFile = FileEntry | (BlobContent & Pick<FileEntry, "byteLength" | "mode">);

/** The new content of each path. Null removes the file. */
export type FileChanges = Map<string, PendingFile | null>;

/** All that the file tools need of a place that keeps files. */
export interface Files {
  manifestVersion(): string;
  usage(): Usage;
  find(path: string): FileEntry | undefined;
  /** The files whose path is `from` or sorts after it, in order. */
  scan(from: string): Iterable<FileEntry>;
  /** How many files a folder holds, at any depth. */
  countIn(folder: string): number;
  /** The paths with this one's file name, in any letter case or Unicode form. */
  namesakes(path: string): string[];
  /** Whether something is at a path that only `find` reaches, as in a checkout's ignored folders. */
  isIgnored?(path: string): boolean;
  bytes(file: FileEntry, start?: number, end?: number): Uint8Array;
  /** A range of a UTF-8 file in UTF-16 code units, or as much of it as there is. */
  text(file: FileEntry, start: number, end: number): string;
  /** For files that the quota does not count at their whole size, such as a draft's. */
  requireWithin?(quota: Quota, changes: FileChanges, usage: Usage): void;
  /** Saves checked changes, after which the files come to `usage`. */
  commit(changes: FileChanges, usage: Usage): void;
}

/** The files whose path starts with `prefix`, from the path `from` on. */
export function* filesStartingWith(files: Files, prefix: string, from = prefix): Iterable<FileEntry> {
  for (const file of files.scan(from)) {
    if (!file.path.startsWith(prefix)) return;
    yield file;
  }
}

/** Sorts directly after a path, since no path holds a control character. */
export const justAfter = (path: string): string => `${path}\u0001`;

/** What decides whether two files are the same. */
export type VersionAndMode = Pick<FileEntry, "version" | "mode">;

/** Two absent files are the same too. */
export const sameFile = (
  a: VersionAndMode | null | undefined,
  b: VersionAndMode | null | undefined,
): boolean => a?.version === b?.version && a?.mode === b?.mode;
