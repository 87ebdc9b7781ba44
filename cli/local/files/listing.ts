import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { CallError } from "../../../shared/base/errors.ts";
import { sha256 } from "../../../shared/base/hash.ts";
import { ancestors, comparePaths, fileName, isWithin } from "../../../shared/base/paths.ts";
import { formatCount } from "../../../shared/base/text.ts";
import type { Usage } from "../../../shared/storage/quota.ts";
import { ifPossible, parentOf } from "../../base/files.ts";
import { PRIVATE_MARKER } from "../../base/storage.ts";
import type { Watcher } from "../../base/watcher.ts";
import { type DiskFile, examine, isPlainFolder, isUsablePath, statsOf } from "./disk.ts";
import { Ignored } from "./ignored.ts";

export const MAX_FILES = 100_000;

/** The folder's files that are not ignored. After the first walk, only what may have changed is looked at. */
export class Listing {
  readonly usage: Usage = { fileCount: 0, byteLength: 0 };
  readonly ignored: Ignored;
  readonly #root: string;
  readonly #watcher: Watcher | undefined;
  readonly #files = new Map<string, DiskFile>();
  readonly #folders = new Set<string>();
  #sorted: string[] | undefined;
  /** The exclusive or of the files' hashes, which a change updates at the same cost in any folder. */
  #digest = 0n;
  #version: string | undefined;

  constructor(root: string, watcher: Watcher | undefined) {
    this.#root = root;
    this.#watcher = watcher;
    this.ignored = new Ignored(root);
  }

  get(path: string): DiskFile | undefined {
    return this.#files.get(path);
  }

  paths(): string[] {
    return (this.#sorted ??= [...this.#files.keys()].sort(comparePaths));
  }

  version(): string {
    return (this.#version ??= sha256(`manifest ${this.#digest}`));
  }

  /** Looks again at some files or folders. The empty path stands for everything. */
  refresh(touched: Iterable<string>): void {
    const scopes = new Set(Array.from(touched, (path) => this.#scopeOf(path)));
    for (const scope of scopes) {
      const isCovered = scope !== "" && ["", ...ancestors(scope)].some((folder) => scopes.has(folder));
      if (!isCovered) this.#refresh(scope);
    }
  }

  #scopeOf(path: string): string {
    // A new folder is walked from its top. A `.gitignore` or a private marker affects its whole folder.
    const unknown = ["", ...ancestors(path)].find((folder) => !this.#folders.has(folder));
    return unknown ?? ([".gitignore", PRIVATE_MARKER].includes(fileName(path)) ? parentOf(path) : path);
  }

  #refresh(scope: string): void {
    const wasFolder = scope === "" || this.#folders.has(scope);
    const stale = new Set(wasFolder ? this.#files.keys().filter((path) => isWithin(path, scope)) : [scope]);
    if (wasFolder) {
      for (const folder of this.#folders) if (isWithin(folder, scope)) this.#folders.delete(folder);
      this.#watcher?.unwatch(scope);
      this.ignored.forgetRules();
    }
    if (scope === "") this.#walk("", stale);
    else if (isPlainFolder(resolve(this.#root, parentOf(scope))))
      this.#addEntry(scope, statsOf(join(this.#root, scope))?.isDirectory() ?? false, stale);
    for (const path of stale) this.#set(path, undefined);
  }

  #walk(folder: string, stale: Set<string>): void {
    const place = resolve(this.#root, folder);
    // The folder is watched before it is read, so that no change is missed in between.
    this.#watcher?.watch(folder, place);
    const entries = ifPossible(() => readdirSync(place, { withFileTypes: true }));
    if (!entries || entries.some(({ name }) => name === PRIVATE_MARKER)) return;
    this.#folders.add(folder);
    for (const entry of entries)
      this.#addEntry(folder ? `${folder}/${entry.name}` : entry.name, entry.isDirectory(), stale);
  }

  #addEntry(path: string, isFolder: boolean, stale: Set<string>): void {
    if (!isUsablePath(path) || this.ignored.has(path, isFolder)) return;
    if (isFolder) return this.#walk(path, stale);
    stale.delete(path);
    this.#set(path, examine(this.#root, path, this.#files.get(path)));
    if (this.#files.size <= MAX_FILES) return;
    this.#set(path, undefined);
    this.#watcher?.touch("");
    const message = `The folder holds over ${formatCount(MAX_FILES)} files. List what is generated in .gitignore, or serve a part of it.`;
    throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
  }

  #set(path: string, file: DiskFile | undefined): void {
    const old = this.#files.get(path);
    if (file) this.#files.set(path, file);
    else this.#files.delete(path);
    if (old?.identity === file?.identity) return;
    if (!old || !file) this.#sorted = undefined;
    for (const each of [old, file]) if (each) this.#digest ^= BigInt(`0x${sha256(each.identity)}`);
    this.#version = undefined;
    this.usage.fileCount = this.#files.size;
    this.usage.byteLength += (file?.entry.byteLength ?? 0) - (old?.entry.byteLength ?? 0);
  }
}
