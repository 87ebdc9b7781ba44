// Trees, seen as the files that they hold. An undefined tree is the empty one.
import { CallError } from "../../base/errors.ts";
import { filter, type Work } from "../../base/pacer.ts";
import { comparePaths, MAX_PATH_BYTES, normalizePath, pathProblem } from "../../base/paths.ts";
import { clip, formatCount } from "../../base/text.ts";
import {
  damaged,
  encodeTree,
  NO_OBJECT,
  type Objects,
  parseTree,
  sortName,
  type TreeEntry,
} from "./formats.ts";
import { type Change, type Entry, sameEntry } from "./repository.ts";

/** The most files and folders that one comparison lists. A few small trees can nest so that they hold billions. */
export const MAX_COMPARED = 250_000;

export const entriesOf = (objects: Objects, tree: string | undefined) =>
  tree === undefined ? [] : parseTree(objects.read(tree).bytes);

export function entryAt(objects: Objects, tree: string | undefined, path: string): TreeEntry | undefined {
  let entry: TreeEntry | undefined = tree === undefined ? undefined : { name: "", mode: "tree", id: tree };
  for (const name of path === "" ? [] : path.split("/")) {
    if (entry?.mode !== "tree") return undefined;
    entry = entriesOf(objects, entry.id).find((each) => each.name === name);
  }
  return entry;
}

export const fileIn = (objects: Objects, tree: string | undefined, path: string): Entry | undefined =>
  asFile(entryAt(objects, tree, path));

export const asFile = (entry: TreeEntry | undefined): Entry | undefined =>
  entry && entry.mode !== "tree" ? { id: entry.id, mode: entry.mode } : undefined;

/** The files that differ between two trees, in path order. It reads only the folders that differ. */
export function* diffTrees(
  objects: Objects,
  from: string | undefined,
  to: string | undefined,
): Work<Change[]> {
  const changes: Change[] = [];
  const folders = [{ prefix: "", from, to }];
  for (const folder of folders) {
    if (folder.from === folder.to) continue;
    const byName = (tree?: string) =>
      new Map(entriesOf(objects, tree).map((entry) => [sortName(entry), entry]));
    const old = byName(folder.from);
    yield;
    const next = byName(folder.to);
    yield;
    for (const name of new Set([...old.keys(), ...next.keys()])) {
      const [before, after, path] = [old.get(name), next.get(name), folder.prefix + name];
      if (sameEntry(before, after)) continue;
      if (path.length > 2 * MAX_PATH_BYTES) throw invalidTree(path);
      if (name.endsWith("/")) folders.push({ prefix: path, from: before?.id, to: after?.id });
      else changes.push({ path, before: asFile(before), after: asFile(after) });
      yield;
    }
    if (changes.length + folders.length > MAX_COMPARED) {
      const message = `These commits differ in over ${formatCount(MAX_COMPARED)} files and folders. Use a smaller repository.`;
      throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
    }
  }
  return changes.toSorted((a, b) => comparePaths(a.path, b.path));
}

/** Every file of a tree, in path order. */
export function* flatten(objects: Objects, tree: string | undefined): Work<Map<string, Entry>> {
  const changes = yield* diffTrees(objects, undefined, tree);
  return new Map(changes.flatMap(({ path, after }) => (after ? [[path, after]] : [])));
}

/** Writes the tree that these changes make of another, and only the folders that they touch. */
export function* writeTree(objects: Objects, base: string | undefined, changes: Change[]): Work<string> {
  return objects.write("tree", encodeTree(yield* changedEntries(objects, base, changes)));
}

function* changedEntries(objects: Objects, base: string | undefined, changes: Change[]): Work<TreeEntry[]> {
  const entries = new Map(entriesOf(objects, base).map((entry) => [sortName(entry), entry]));
  const groups = Map.groupBy(changes, ({ path }) => path.slice(0, path.indexOf("/") + 1 || path.length));
  for (const [key, group] of groups) {
    yield;
    const old = entries.get(key);
    entries.delete(key);
    if (!key.endsWith("/")) {
      for (const { after } of group)
        if (after) entries.set(key, { name: key, id: after.id, mode: after.mode });
      continue;
    }
    const inner = group.map((change) => ({ ...change, path: change.path.slice(key.length) }));
    const children = yield* changedEntries(objects, old?.id, inner);
    if (children.length > 0)
      entries.set(key, {
        name: key.slice(0, -1),
        mode: "tree",
        id: objects.write("tree", encodeTree(children)),
      });
  }
  return [...entries.values()];
}

/** Refuses a whole tree for one path that no saved file could have, or that no clone could. */
export function* requireValidPaths(changes: Change[]): Work<void> {
  const [invalid] = yield* filter(
    changes,
    ({ path, after }) => after && (pathProblem(path) ?? normalizePath(path) !== path),
    1,
  );
  if (invalid) throw invalidTree(invalid.path);
  const empty = changes.find(({ after }) => after?.id === NO_OBJECT);
  if (empty)
    throw damaged(
      `${JSON.stringify(clip(empty.path, 200))} is a submodule at no commit, which Git cannot check out.`,
    );
}

export function invalidTree(path: string): CallError {
  const shown = JSON.stringify(clip(path, 200));
  return new CallError(
    "INVALID_PATH",
    `A commit holds the path ${shown}, so nothing was taken. A path is UTF-8 of at most ${MAX_PATH_BYTES} bytes, without "..", ".git", a backslash or a control character. Rename it in that repository.`,
  );
}
