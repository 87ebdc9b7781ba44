import {
  chmodSync,
  chownSync,
  mkdirSync,
  rmdirSync,
  type Stats,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { ancestors } from "../../../shared/base/paths.ts";
import { asBuffer } from "../../../shared/base/text.ts";
import type { FileMode } from "../../../shared/files/files.ts";
import { pathConflict } from "../../../shared/files/pending-changes.ts";
import { ifPossible, replaceFile } from "../../base/files.ts";
import { isPlainFolder, statsOf } from "./disk.ts";

export interface FileToWrite {
  bytes: Uint8Array;
  mode: FileMode;
  /** The file whose permissions and owner it keeps. */
  like?: Stats;
}

/** Changes a folder one file at a time, each atomically, and can undo all of those changes. */
export class UndoableWriter {
  readonly #root: string;
  #undo: (() => void)[] = [];

  constructor(root: string) {
    this.#root = root;
  }

  write(path: string, file: FileToWrite, previous: FileToWrite | undefined): void {
    const place = join(this.#root, path);
    for (const folder of ancestors(path)) this.#makeFolder(folder, path);
    if (!previous && statsOf(place) && !this.#removeIfEmpty(path))
      throw pathConflict(path, `Something that is not listed is at ${path}.`);
    replace(place, file);
    this.#undo.push(() => (previous ? replace(place, previous) : unlinkSync(place)));
  }

  /** Removing a folder's last file removes the folder too, as in a project. */
  remove(path: string, previous: FileToWrite): void {
    const place = join(this.#root, path);
    unlinkSync(place);
    this.#undo.push(() => replace(place, previous));
    for (const folder of ancestors(path).toReversed()) if (!this.#removeIfEmpty(folder)) break;
  }

  #makeFolder(folder: string, path: string): void {
    const place = join(this.#root, folder);
    if (!statsOf(place)) {
      mkdirSync(place);
      this.#undo.push(() => rmdirSync(place));
    }
    if (!isPlainFolder(place)) throw pathConflict(path, `${folder} is not a folder that can hold ${path}.`);
  }

  keep(): void {
    this.#undo = [];
  }

  /** Returns false if some change could not be undone. */
  undo(): boolean {
    return this.#undo.splice(0).toReversed().map(succeeds).every(Boolean);
  }

  #removeIfEmpty(folder: string): boolean {
    const place = join(this.#root, folder);
    const mode = statsOf(place)?.mode;
    if (!succeeds(() => rmdirSync(place))) return false;
    this.#undo.push(() => mkdirSync(place, { mode }));
    return true;
  }
}

const succeeds = (change: () => void): boolean => ifPossible(() => (change(), true)) ?? false;

function replace(place: string, { bytes, mode, like }: FileToWrite): void {
  replaceFile(place, (draft) => {
    if (mode === "symlink") return symlinkSync(asBuffer(bytes), draft);
    const byDefault = mode === "executable" ? 0o777 : 0o666;
    writeFileSync(draft, bytes, { flag: "wx", mode: like?.isFile() ? 0o600 : byDefault, flush: true });
    if (!like?.isFile()) return;
    // Only root may give a file away, but anyone may keep a group of theirs.
    if (!succeeds(() => chownSync(draft, like.uid, like.gid))) succeeds(() => chownSync(draft, -1, like.gid));
    chmodSync(draft, permissions(like.mode & 0o777, mode));
  });
}

function permissions(old: number, mode: FileMode): number {
  if (Boolean(old & 0o100) === (mode === "executable")) return old;
  return mode === "executable" ? old | 0o100 | ((old & 0o444) >> 2) : old & 0o666;
}
