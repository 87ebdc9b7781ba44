// Walks the three trees of a merge side by side, and notes each path at which they differ.
import type { Work } from "../../base/pacer.ts";
import { comparePaths, MAX_PATH_BYTES } from "../../base/paths.ts";
import { formatCount } from "../../base/text.ts";
import type { Sides } from "../../diff/merge-text.ts";
import type { Objects, TreeEntry } from "../objects/formats.ts";
import { type Entry, sameEntry } from "../objects/repository.ts";
import { asFile, entriesOf, invalidTree, MAX_COMPARED } from "../objects/trees.ts";
import { inHashOrder } from "./hash-order.ts";
import { BRANCH_SIDES, mapSides, mergeTooComplex, otherSide, type Side } from "./terms.ts";

export interface DifferingPath {
  path: string;
  files: Sides<Entry | undefined>;
  /** The side that has a folder of this name, if one has. */
  folderOn?: Side;
}

export interface Added extends Entry {
  path: string;
}

export interface Removed extends Added {
  /** Why this file's new path is needed: the other side changed the file, or added a file near it. */
  sought?: "content" | "place";
}

/** What one side did that may be renames. The lists are in Git's order, which decides ties. */
export interface Moves {
  added: Added[];
  removed: Removed[];
  /** Folders that are gone. It matters where one went if the other side added to it, or to one above it. */
  folders: Map<string, "added to" | "below" | "untouched">;
}

/** Inside a folder that one side removed: which side kept it, or that it has also added a file there. */
type Watch = Side | "added to" | undefined;

interface Folder {
  path: string;
  trees: Sides<string | undefined>;
  watch: Watch;
}

export class TreeComparison {
  /** The paths that differ. A folder comes before the paths inside it. */
  readonly slots: DifferingPath[] = [];
  readonly moves: Record<Side, Moves> = { ours: noMoves(), theirs: noMoves() };
  readonly #objects: Objects;
  #folderCount = 0;
  /** The folders that only one side changed. Git compares them last, and the order decides ties. */
  #postponed: Record<Side, Map<string, Folder>> | undefined = { ours: new Map(), theirs: new Map() };

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  *of(trees: Sides<string | undefined>): Work<this> {
    const postponed = this.#postponed;
    yield* this.#compareFolder({ path: "", trees, watch: undefined });
    this.#postponed = undefined;
    for (const side of BRANCH_SIDES)
      for (const folder of inHashOrder(postponed?.[side] ?? new Map<string, Folder>()))
        yield* this.#compareFolder(folder);
    return this;
  }

  *#compareFolder(folder: Folder): Work<void> {
    if (++this.#folderCount + this.slots.length > MAX_COMPARED)
      throw mergeTooComplex(`These commits differ in over ${formatCount(MAX_COMPARED)} files and folders.`);
    const rows = yield* alongside(mapSides(folder.trees, (tree) => entriesOf(this.#objects, tree)));
    const addedBy = (side: Side, { base, [side]: own, [otherSide(side)]: other }: Row["entries"]) =>
      asFile(own) && !asFile(base) && !asFile(other);
    const keeper = folder.watch;
    const isAddedTo =
      keeper === "added to" || (keeper && rows.some(({ entries }) => addedBy(keeper, entries)));
    const watch = isAddedTo ? "added to" : keeper;

    for (const { name, entries } of rows) {
      const path = folder.path === "" ? name : `${folder.path}/${name}`;
      if (path.length > 2 * MAX_PATH_BYTES) throw invalidTree(path);
      for (const side of BRANCH_SIDES)
        if (isAddedTo && addedBy(side, entries))
          this.moves[otherSide(side)].folders.set(folder.path, "added to");
      const trees = mapSides(entries, (entry) => (entry?.mode === "tree" ? entry.id : undefined));
      const files = mapSides(entries, asFile);
      if (files.base ?? files.ours ?? files.theirs)
        this.#noteFile({ path, files, folderOn: BRANCH_SIDES.find((side) => trees[side]) }, watch);
      if (trees.base ?? trees.ours ?? trees.theirs) yield* this.#noteFolder({ path, trees, watch }, entries);
    }
  }

  #noteFile(slot: DifferingPath, watch: Watch): void {
    const { path, files } = slot;
    this.slots.push(slot);
    for (const side of BRANCH_SIDES) {
      const own = files[side];
      if (own && !files.base) this.moves[side].added.push({ ...own, path });
      if (own || !files.base) continue;
      const changed = !sameEntry(files.base, files[otherSide(side)]);
      const sought = changed ? "content" : watch === "added to" ? "place" : undefined;
      this.moves[side].removed.push({ ...files.base, path, sought });
    }
  }

  *#noteFolder(folder: Folder, entries: Row["entries"]): Work<void> {
    const { path, trees } = folder;
    const isWatched = folder.watch === "added to";
    for (const side of BRANCH_SIDES) {
      if (!trees.base || trees[side]) continue;
      this.moves[side].folders.set(path, isWatched ? "below" : "untouched");
      if (!isWatched && trees[otherSide(side)]) folder.watch = otherSide(side);
    }
    const only = BRANCH_SIDES.find((side) => sameEntry(entries.base, entries[otherSide(side)]));
    if (only && !isWatched && this.#postponed) this.#postponed[only].set(path, folder);
    else yield* this.#compareFolder(folder);
  }
}

const noMoves = (): Moves => ({ added: [], removed: [], folders: new Map() });

interface Row {
  name: string;
  entries: Sides<TreeEntry | undefined>;
}

/** The names at which the trees differ. Each is the least of those that the three would list next. */
function* alongside(lists: Sides<TreeEntry[]>): Work<Row[]> {
  const left = mapSides(lists, (list) => new Map(list.map((entry) => [entry.name, entry])));
  const cursors = [lists.base, lists.ours, lists.theirs].map((list) => ({ list, at: 0 }));
  const [rows, seen]: [Row[], Set<string>] = [[], new Set()];
  for (;;) {
    if (seen.size % 256 === 0) yield;
    let least: string | undefined;
    for (const cursor of cursors) {
      let name = cursor.list[cursor.at]?.name;
      while (name !== undefined && seen.has(name)) name = cursor.list[++cursor.at]?.name;
      if (name !== undefined && (least === undefined || comparePaths(name, least) < 0)) least = name;
    }
    if (least === undefined) return rows;
    const name = least;
    seen.add(name);
    const entries = mapSides(left, (byName) => byName.get(name));
    if (!sameEntry(entries.base, entries.ours) || !sameEntry(entries.base, entries.theirs))
      rows.push({ name, entries });
  }
}
