import { comparePaths, isWithin, pastFolder } from "../../../shared/base/paths.ts";
import { type FileEntry, filesStartingWith } from "../../../shared/files/files.ts";
import { versionConflict } from "../../../shared/files/refusals.ts";
import {
  type Change,
  type Entry,
  headOf,
  type Index,
  type Repository,
  sameEntry,
  type Version,
} from "../../../shared/git/objects/repository.ts";
import { positionOf } from "../files/folder-files.ts";
import { entryFrom, type IndexFile, readIndexFile, type Stages, writeIndexFile } from "./index-file.ts";
import { type Git, requireExactNames } from "./program.ts";
import type { WorkTree } from "./work-tree.ts";

/** The index as one call found it, and its changes to it, which wait for `save`. */
export class CheckoutIndex implements Index {
  readonly #git: Git;
  readonly #files: WorkTree;
  readonly #repository: Repository;
  readonly #index: IndexFile;
  readonly #changed = new Set<string>();
  readonly #sides = new Map<string, (Version | undefined)[]>();
  #sorted: string[] | undefined;
  #hashed: Map<FileEntry, Entry> | undefined;

  constructor(git: Git, files: WorkTree, repository: Repository) {
    this.#git = git;
    this.#files = files;
    this.#repository = repository;
    this.#index = readIndexFile(git);
  }

  entryOf(file: FileEntry): Entry {
    const { entries, suspects, unwatched } = this.#index;
    const { path } = file;
    const isUnchanged = !suspects.has(path) && !unwatched.has(path) && !this.#changed.has(path);
    const indexed = isUnchanged ? entries.get(path) : undefined;
    if (indexed) return indexed;
    // One run of Git for all that the call is likely to ask about.
    if (!this.#hashed) this.#hash([...suspects.keys()].flatMap((each) => this.#files.find(each) ?? []));
    return this.#hashed?.get(file) ?? this.#entryWith(file, this.#files.idsOf([file], entries));
  }

  find(path: string): Entry | undefined {
    return this.#index.entries.get(path);
  }

  pathsIn(folder: string): string[] {
    const paths = (this.#sorted ??= [...this.#index.entries.keys()].sort(comparePaths));
    return paths.slice(positionOf(paths, `${folder}/`), positionOf(paths, pastFolder(folder)));
  }

  staged(scope: string): Change[] {
    const head = headOf(this.#repository);
    const committed = new Map<string, Entry | undefined>();
    for (const record of head ? this.#git.records(["ls-tree", "-r", "-z", head]) : []) {
      const [, octal = "", id = "", path = ""] = /^(\d+) \w+ (\w+)\t(.*)$/s.exec(record) ?? [];
      committed.set(path, entryFrom(octal, id));
    }
    const paths = [...committed.keys(), ...this.#index.entries.keys()].filter((path) =>
      isWithin(path, scope),
    );
    return changesAt(
      paths,
      (path) => committed.get(path),
      (path) => this.find(path),
    );
  }

  unstaged(scope: string): Change[] {
    const listed = Array.from(filesStartingWith(this.#files, scope), ({ path }) => path);
    const paths = [...this.#index.suspects.keys(), ...listed.filter((path) => !this.find(path))].filter(
      (path) => isWithin(path, scope) && this.find(path)?.mode !== "submodule",
    );
    this.#hash(paths.flatMap((path) => this.#files.find(path) ?? []));
    return changesAt(
      paths,
      (path) => this.find(path),
      (path) => {
        const file = this.#files.find(path);
        if (file) return this.#hashed?.get(file);
        // A file that Git sees and the tools cannot reach has not been deleted.
        return this.#index.suspects.get(path) && this.find(path);
      },
    );
  }

  conflicts(): string[] {
    return [...this.#index.conflicts].sort(comparePaths);
  }

  set(path: string, entry: Entry | undefined): void {
    if (entry) this.#index.entries.set(path, { id: entry.id, mode: entry.mode });
    else this.#index.entries.delete(path);
    this.#index.conflicts.delete(path);
    this.#changed.add(path);
    this.#sorted = undefined;
  }

  /** A conflict gets all three sides, so that the user's own merge tool can take over. */
  markConflict(path: string, sides: (Version | undefined)[]): void {
    this.#sides.set(path, sides);
    this.#index.conflicts.add(path);
    this.#changed.add(path);
  }

  /** There is nothing to do when `HEAD` moves, since Git's index does not refer to it. */
  follow(): void {}

  save(alongside: () => void): void {
    if (this.#changed.size === 0) return alongside();
    requireExactNames([...this.#changed]);
    this.#storeNewContent();
    const changes = new Map(Array.from(this.#changed, (path) => [path, this.#stagesOf(path)]));
    writeIndexFile(this.#git, this.#index.stamp, changes, alongside);
  }

  #hash(files: FileEntry[]): void {
    const ids = this.#files.idsOf(files, this.#index.entries);
    this.#hashed ??= new Map();
    for (const file of files) this.#hashed.set(file, this.#entryWith(file, ids));
  }

  #entryWith({ path, mode }: FileEntry, ids: Map<string, string>): Entry {
    return { id: ids.get(path) ?? "", mode: this.#index.suspects.get(path) ?? mode };
  }

  #storeNewContent(): void {
    const { objects } = this.#repository;
    const paths = [...this.#changed].filter((path) => {
      const entry = this.find(path);
      return entry && entry.mode !== "submodule" && !objects.describe(entry.id);
    });
    this.#files.requireUnfiltered(paths);
    const ids = this.#files.idsOf(
      paths.flatMap((path) => this.#files.find(path) ?? []),
      this.#index.entries,
      true,
    );
    for (const path of paths) {
      const [file, id] = [this.#files.find(path), this.find(path)?.id];
      if (file?.mode !== "symlink" && ids.get(path) === id) continue;
      // A link's target, or a merge's result, is stored as it is.
      if (!file || objects.write("blob", this.#files.bytes(file)) !== id)
        throw versionConflict(path, "", file?.version ?? null);
    }
  }

  #stagesOf(path: string): Stages {
    const sides = this.#index.conflicts.has(path) && this.#sides.get(path);
    if (!sides) return [this.find(path)];
    for (const side of sides) if (side?.bytes) this.#repository.objects.write("blob", side.bytes());
    return [undefined, ...sides];
  }
}

type Side = (path: string) => Entry | undefined;

function changesAt(paths: string[], before: Side, after: Side): Change[] {
  return [...new Set(paths)]
    .filter((path) => !sameEntry(before(path), after(path)))
    .sort(comparePaths)
    .map((path) => ({ path, before: before(path), after: after(path) }));
}
