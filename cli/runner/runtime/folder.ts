import {
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  lchownSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
  renameSync,
  rmdirSync,
  rmSync,
  statfsSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { sha256 } from "../../../shared/base/hash.ts";
import { KiB } from "../../../shared/base/limits.ts";
import { fileName } from "../../../shared/base/paths.ts";
import type { FileMode } from "../../../shared/files/files.ts";
import { errorCode } from "../../base/errors.ts";
import { ifPossible, parentOf, withOpenFile } from "../../base/files.ts";
import type { FileState } from "../../git/file-state.ts";

const { O_DIRECTORY, O_NOFOLLOW, O_RDONLY } = constants;

export interface FileContent extends FileState {
  bytes: Buffer;
  /** For content that was read from the folder, the file's state just before the read. */
  state?: DiskState;
}

export interface DiskState {
  inode: number;
  /** Identifies the file as `inode` does, but is never reused for a later file. */
  identity: string;
  isFolder: boolean;
  size: number;
  writtenAt: number;
  /** Changes with a write, a `touch` or a `chmod`, and not with a rename. */
  stamp: string;
}

const toState = (stats: Stats): DiskState => ({
  inode: stats.ino,
  identity: `${stats.ino} ${stats.birthtimeMs}`,
  isFolder: stats.isDirectory(),
  size: stats.size,
  writtenAt: stats.mtimeMs,
  stamp: `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.mode}`,
});

export class FolderLost extends Error {}

export const contentOf = (mode: FileMode, bytes: Buffer): FileContent => ({
  mode,
  bytes,
  version: sha256(bytes),
});

/** What is at a path. `special` is a pipe, a socket or a device. */
export type PathContent = FileContent | "absent" | "folder" | "special" | "too large";

/** A link where a folder should be counts as no folder. */
const isAbsent = (error: unknown) => ["ENOENT", "ENOTDIR", "ELOOP"].includes(errorCode(error) ?? "");

/**
 * A folder that an untrusted shell changes at the same moment. Every path is walked one open folder at a time,
 * through `/proc/self/fd`, so that no link, however it is timed, leads the runner anywhere else.
 */
export class Folder {
  readonly #root: number;
  readonly #aside: string;
  readonly #owner: number | undefined;
  #count = 0;

  /** `aside` is on the same file system, where the shell cannot see it. `owner` is the shell's user, if not ours. */
  constructor(root: string, aside: string, owner?: number) {
    this.#root = openSync(root, O_RDONLY | O_DIRECTORY);
    this.#aside = aside;
    this.#owner = owner;
  }

  /** Throws once something has removed the folder itself, which is no deletion of its files. */
  requireExists(): void {
    if (fstatSync(this.#root).nlink === 0) throw new FolderLost();
  }

  device(): number {
    return fstatSync(this.#root).dev;
  }

  /** Makes the folder accessible again. After `chmod -R 644 .`, no shell could start in it to do so. */
  unlock(): void {
    const { mode } = fstatSync(this.#root);
    if ((mode & 0o555) !== 0o555) fchmodSync(this.#root, mode | 0o555);
  }

  isFull(): boolean {
    const { bavail, bsize } = statfsSync(`/proc/self/fd/${this.#root}`);
    return bavail * bsize < 64 * KiB;
  }

  /** Gives `use` a name for a folder that holds while it runs. Undefined if there is no such folder. */
  within<T>(folder: string, use: (place: string) => T, create = false): T | undefined {
    let descriptor = this.#root;
    try {
      for (const name of folder === "" ? [] : folder.split("/")) {
        const place = `/proc/self/fd/${descriptor}/${name}`;
        const isNew = create && !lstatSync(place, { throwIfNoEntry: false });
        if (isNew) mkdirSync(place);
        const next = openSync(place, O_RDONLY | O_DIRECTORY | O_NOFOLLOW);
        if (descriptor !== this.#root) closeSync(descriptor);
        descriptor = next;
        if (isNew && this.#owner !== undefined) fchownSync(next, this.#owner, this.#owner);
      }
      return use(`/proc/self/fd/${descriptor}`);
    } catch (error) {
      if (isAbsent(error)) return undefined;
      throw error;
    } finally {
      if (descriptor !== this.#root) closeSync(descriptor);
    }
  }

  /** Each entry's `stamp` changes with its content. A file that has only just changed has none. */
  list(place: string) {
    return readdirSync(place).map((name) => {
      const stats = lstatSync(`${place}/${name}`, { throwIfNoEntry: false });
      const stamp =
        stats && stats.ctimeMs < Date.now() - 100 ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : undefined;
      return { name, isFolder: stats?.isDirectory() ?? false, stamp };
    });
  }

  names(folder: string): string[] {
    return this.within(folder, (place) => readdirSync(place)) ?? [];
  }

  /** Undefined if nothing can be seen there. */
  stateOf(path: string): DiskState | undefined {
    return ifPossible(() => this.#at(path, (place) => toState(lstatSync(place))));
  }

  /** Whether the file at a path is that earlier one, with more added. */
  beginsWith(path: string, { version, state }: Pick<FileContent, "version" | "state">): boolean {
    const compare = (descriptor: number) => {
      const [stats, start] = [fstatSync(descriptor), Buffer.alloc(state?.size ?? 0)];
      if (!stats.isFile() || stats.size <= start.length) return false;
      return sha256(start.subarray(0, readSync(descriptor, start))) === version;
    };
    return ifPossible(() => this.#at(path, (place) => withOpenFile(place, compare))) ?? false;
  }

  remove(path: string): void {
    ifPossible(() => this.#at(path, (place) => unlinkSync(place)));
  }

  read(path: string, limit: number): PathContent {
    return this.#at(path, (place) => this.readAside(place, limit)) ?? "absent";
  }

  /** Reads what `takeOut` gave. */
  readAside(place: string, limit: number): PathContent {
    const kind = lstatSync(place);
    if (kind.isDirectory()) return "folder";
    if (kind.isSymbolicLink())
      return { ...contentOf("symlink", readlinkSync(place, "buffer")), state: toState(kind) };
    if (!kind.isFile()) return "special";
    return withOpenFile(place, (descriptor): PathContent => {
      // The shell may have put something else there since.
      const stats = fstatSync(descriptor);
      if (!stats.isFile()) return "special";
      if (stats.size > limit) return "too large";
      const bytes = Buffer.allocUnsafe(stats.size);
      const mode = stats.mode & 0o100 ? "executable" : "file";
      return { ...contentOf(mode, bytes.subarray(0, readSync(descriptor, bytes))), state: toState(stats) };
    });
  }

  /** Writes a file where the shell cannot see it yet. */
  prepare({ mode, bytes }: FileContent): string {
    const place = this.#newPlace();
    try {
      if (mode === "symlink") symlinkSync(bytes, place);
      else writeFileSync(place, bytes, { mode: mode === "executable" ? 0o755 : 0o644 });
      if (this.#owner !== undefined) lchownSync(place, this.#owner, this.#owner);
      return place;
    } catch (error) {
      this.forget(place);
      throw error;
    }
  }

  /** Moves what is at a path out of the shell's sight, atomically. */
  takeOut(path: string): string | undefined {
    const aside = this.#newPlace();
    return this.#at(path, (place) => (renameSync(place, aside), aside));
  }

  /** False if the shell has put something there first. */
  putIn(aside: string, path: string): boolean {
    try {
      return this.#at(path, (place) => (linkSync(aside, place), true), true) ?? false;
    } catch (error) {
      if (errorCode(error) === "EEXIST") return false;
      throw error;
    }
  }

  /**
   * Moves a file back in, under a name that is free. Only after a rename do writes to a file that is still
   * open make events.
   */
  putBack(aside: string, path: string): boolean {
    return ifPossible(() => this.#at(path, (place) => (renameSync(aside, place), true), true)) ?? false;
  }

  forget(aside: string): void {
    rmSync(aside, { force: true });
  }

  /** Returns false if the folder is not empty. */
  removeIfEmpty(folder: string): boolean {
    try {
      return this.#at(folder, (place) => (rmdirSync(place), true)) ?? false;
    } catch {
      return false;
    }
  }

  close(): void {
    closeSync(this.#root);
  }

  #at<T>(path: string, use: (place: string) => T, create = false): T | undefined {
    return this.within(parentOf(path), (folder) => use(`${folder}/${fileName(path)}`), create);
  }

  #newPlace(): string {
    return `${this.#aside}/${this.#count++}`;
  }
}
