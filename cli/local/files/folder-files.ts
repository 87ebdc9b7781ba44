import { statfsSync } from "node:fs";
import { join, resolve } from "node:path";
import { CallError, maybeApplied, toFailure } from "../../../shared/base/errors.ts";
import { sha256 } from "../../../shared/base/hash.ts";
import { ancestors, comparePaths, fileName, foldPath, pastFolder } from "../../../shared/base/paths.ts";
import { asBuffer } from "../../../shared/base/text.ts";
import type { FileChanges, FileEntry, Files, PendingFile } from "../../../shared/files/files.ts";
import { versionConflict } from "../../../shared/files/refusals.ts";
import { errorCode } from "../../base/errors.ts";
import { ifPossible, parentOf } from "../../base/files.ts";
import { notSupportedHere } from "../../base/unsupported.ts";
import { Watcher } from "../../base/watcher.ts";
import { type DiskFile, examine, isPlainFolder, isUsablePath, readContent, statsOf } from "./disk.ts";
import { Listing } from "./listing.ts";
import { type FileToWrite, UndoableWriter } from "./writer.ts";

/** ext4, XFS, Btrfs, ZFS, F2FS, tmpfs and overlayfs. On others, such as NFS, a change may come unannounced. */
const WATCHABLE_FILE_SYSTEMS = [
  0xef53, 0x58465342, 0x9123683e, 0x2fc12fc1, 0xf2f52010, 0x01021994, 0x794c7630,
];

/** A folder's files, in place. An ignored file is in no list, but is found by its name, so none is overwritten unseen. */
export class FolderFiles implements Files {
  readonly #root: string;
  readonly #watcher: Watcher | undefined;
  readonly #listing: Listing;
  readonly #writer: UndoableWriter;
  readonly #touched = new Set<string>();
  /** What this call has found, so that it sees each path in one state. */
  readonly #found = new Map<string, DiskFile | undefined>();
  readonly #plainFolders = new Map<string, boolean>();
  #rootIdentity = "";

  constructor(root: string) {
    this.#root = root;
    const isWatchable =
      process.platform === "linux" && WATCHABLE_FILE_SYSTEMS.includes(statfsSync(root).type);
    this.#watcher = isWatchable ? new Watcher(() => undefined) : undefined;
    this.#listing = new Listing(root, this.#watcher);
    this.#writer = new UndoableWriter(root);
  }

  /** Notes the paths that have changed since the last call. They are read only when a tool needs them. */
  async catchUp(): Promise<void> {
    const touched = (await this.#watcher?.take()) ?? [""];
    // No watcher outlives a folder that is deleted and made anew.
    const { ino, birthtimeMs } = statsOf(this.#root) ?? {};
    if (this.#rootIdentity !== `${ino} ${birthtimeMs}`) touched.push("");
    this.#rootIdentity = `${ino} ${birthtimeMs}`;
    this.#touch([...touched, ...this.#listing.ignored.changedPaths()]);
  }

  manifestVersion(): string {
    return this.#current().version();
  }

  usage() {
    return { ...this.#current().usage };
  }

  find(path: string): FileEntry | undefined {
    if (!this.#found.has(path)) {
      const listed = this.#current().get(path);
      const file = this.#isReachable(path) ? examine(this.#root, path, listed) : undefined;
      if (listed && (listed.identity !== file?.identity || listed.settled !== file.settled))
        this.#touched.add(path);
      this.#found.set(path, file);
    }
    return this.#found.get(path)?.entry;
  }

  *scan(from: string): Iterable<FileEntry> {
    const listing = this.#current();
    const paths = listing.paths();
    for (let at = positionOf(paths, from); at < paths.length; at++) {
      const file = listing.get(paths[at] ?? "");
      if (file) yield file.entry;
    }
  }

  countIn(folder: string): number {
    const paths = this.#current().paths();
    return positionOf(paths, pastFolder(folder)) - positionOf(paths, `${folder}/`);
  }

  namesakes(path: string): string[] {
    const name = foldPath(fileName(path));
    return this.#current()
      .paths()
      .filter((other) => foldPath(fileName(other)) === name);
  }

  isIgnored(path: string): boolean {
    const stats = this.#isReachable(path) ? statsOf(join(this.#root, path)) : undefined;
    return stats !== undefined && this.#current().ignored.has(path, stats.isDirectory());
  }

  bytes(file: FileEntry, start = 0, end = file.byteLength): Uint8Array {
    const { path } = file;
    const known = this.#found.get(path) ?? this.#listing.get(path);
    const read = this.#isReachable(path)
      ? ifPossible(() => readContent(join(this.#root, path), file.mode))
      : undefined;
    const isUnchanged = known?.entry === file && known.settled && known.stamp === read?.stamp;
    if (read && (isUnchanged || sha256(read.bytes) === file.version)) return read.bytes.subarray(start, end);
    this.#touched.add(path);
    throw versionConflict(path, file.version, read ? sha256(read.bytes) : null);
  }

  text(file: FileEntry, start: number, end: number): string {
    return asBuffer(this.bytes(file)).toString().slice(start, end);
  }

  commit(changes: FileChanges): void {
    // All is read before anything is written, since content may move between the paths.
    const edits = [...changes].map(([path, file]) => {
      if (!isUsablePath(path))
        throw new CallError("INVALID_PATH", `${path} is a reserved name. Choose another.`, { path });
      const old = this.find(path);
      return { path, previous: old && this.#saved(path, old), next: file && this.#saved(path, file) };
    });
    // Other removals come last, so that a crash during a rename loses nothing.
    const folders = new Set(edits.flatMap(({ path, next }) => (next ? ancestors(path) : [])));
    const isInTheWay = (path: string) =>
      folders.has(path) || ancestors(path).some((above) => changes.get(above));
    const orderOf = ({ path, next }: (typeof edits)[number]) => (next ? 1 : isInTheWay(path) ? 0 : 2);
    this.#touch(changes.keys());
    for (const { path, previous, next } of edits.toSorted((a, b) => orderOf(a) - orderOf(b))) {
      try {
        if (next) this.#writer.write(path, next, previous);
        else if (previous) this.#writer.remove(path, previous);
      } catch (error) {
        throw errorCode(error) ? cannotSave(path, errorCode(error)) : error;
      }
    }
  }

  /** Puts back every file that a change has saved, if it then fails. */
  allOrNothing<T>(change: () => T): T {
    try {
      return change();
    } catch (error) {
      const undone = this.#writer.undo();
      this.#touch([]);
      throw undone ? error : CallError.from(maybeApplied(toFailure(error, "local")));
    } finally {
      this.#writer.keep();
    }
  }

  #saved(path: string, file: PendingFile): FileToWrite {
    if (file.mode === "submodule")
      throw notSupportedHere(`${path} would be a submodule. Use \`git submodule\` in the folder.`);
    const source = "path" in file ? file.path : path;
    const like = this.find(source) && statsOf(join(this.#root, source));
    return { mode: file.mode, like, bytes: "bytes" in file ? file.bytes : this.bytes(file) };
  }

  #touch(paths: Iterable<string>): void {
    for (const path of paths) this.#touched.add(path);
    this.#found.clear();
    this.#plainFolders.clear();
  }

  #current(): Listing {
    if (this.#touched.size > 0) this.#listing.refresh(this.#touched);
    this.#touched.clear();
    return this.#listing;
  }

  #isReachable(path: string): boolean {
    return path !== "" && isUsablePath(path) && this.#isPlain(parentOf(path));
  }

  #isPlain(folder: string): boolean {
    const isPlain =
      this.#plainFolders.get(folder) ??
      ((folder === "" || this.#isPlain(parentOf(folder))) && isPlainFolder(resolve(this.#root, folder)));
    this.#plainFolders.set(folder, isPlain);
    return isPlain;
  }
}

/** Where a path is, or would be, among sorted ones. */
export function positionOf(paths: string[], path: string): number {
  let [low, high] = [0, paths.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (comparePaths(paths[middle] ?? "", path) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function cannotSave(path: string, code: string | undefined): CallError {
  if (code === "ENAMETOOLONG")
    return new CallError("INVALID_PATH", `${path} has a name that is too long for this disk. Shorten it.`, {
      path,
    });
  const message = `The system refused to save ${path} (${code}). Check the folder's permissions and free space.`;
  return new CallError("UNAVAILABLE", message, { path });
}
