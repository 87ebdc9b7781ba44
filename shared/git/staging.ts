// From the saved files to the index, and from the index to a commit.
import { CallError } from "../base/errors.ts";
import { filter, forEach, map, type Work } from "../base/pacer.ts";
import { ancestors, isWithin } from "../base/paths.ts";
import { fileNotFound } from "../files/refusals.ts";
import { requireClonable } from "./clonable.ts";
import { type Author, encodeCommit, NO_OBJECT } from "./objects/formats.ts";
import { BRANCHES, harmsClone, isObjectId } from "./objects/names.ts";
import {
  conflictOver,
  type Entry,
  gitConflict,
  headOf,
  type Index,
  type Repository,
  savedEntry,
} from "./objects/repository.ts";
import { resolve } from "./objects/revisions.ts";
import { entryAt, fileIn, writeTree } from "./objects/trees.ts";
import { unstagedChanges } from "./status.ts";

export function* stage(repository: Repository, paths: string[]) {
  const { index, files } = repository;
  const entries = new Map<string, Entry | undefined>();
  const ignored: string[] = [];
  const conflicts = index.conflicts();
  for (const scope of paths) {
    const changes = yield* unstagedChanges(repository, scope);
    for (const { path, after } of changes) entries.set(path, after);
    const resolved = conflicts.filter((path) => isWithin(path, scope));
    yield* forEach(resolved, (path) => entries.set(path, savedEntry(repository, path)));
    if (changes.length > 0 || conflicts.includes(scope)) continue;
    requireKnown(repository, scope);
    if (!isTracked(index, scope) && (files.find(scope) ?? files.countIn(scope) > 0)) ignored.push(scope);
  }
  yield* forEach(entries, ([path, entry]) => entry && requireStageable(path, entry));
  yield* updateIndex(index, entries);
  return { changed: entries.size, ...(ignored.length > 0 && { ignored: ignored.slice(0, 20) }) };
}

/** Refuses an entry that Git cannot check out. History is never rewritten, so it would spoil every later clone. */
export function requireStageable(path: string, { id, mode }: Entry): void {
  if (harmsClone(path, mode)) {
    const message = `Git refuses to check out ${path}, which could pass for one of its own files. Rename it, or list it in .gitignore.`;
    throw new CallError("INVALID_PATH", message, { path });
  }
  if (mode !== "submodule" || (isObjectId(id) && id !== NO_OBJECT)) return;
  const message = `${path} is a submodule, so its content must be a commit's 40 hex digits. Write those, then stage it.`;
  throw new CallError("INVALID_ARGUMENT", message, { path });
}

export function* unstage(repository: Repository, paths: string[]) {
  const { index, objects, commits } = repository;
  const entries = new Map<string, Entry | undefined>();
  const [conflicts, tree] = [index.conflicts(), commits.treeOf(headOf(repository))];
  for (const scope of paths) {
    if (!conflicts.includes(scope)) requireKnown(repository, scope);
    for (const { path, before } of index.staged(scope)) entries.set(path, before);
    yield;
    const resolved = conflicts.filter((path) => isWithin(path, scope));
    yield* forEach(resolved, (path) => entries.set(path, fileIn(objects, tree, path)));
  }
  yield* updateIndex(index, entries);
  return { changed: entries.size };
}

const isTracked = (index: Index, scope: string) =>
  scope === "" || index.find(scope) !== undefined || index.pathsIn(scope).length > 0;

function requireKnown(repository: Repository, scope: string): void {
  const { index, files, objects, commits } = repository;
  if (files.find(scope) ?? (files.countIn(scope) > 0 || isTracked(index, scope))) return;
  if (!entryAt(objects, commits.treeOf(headOf(repository)), scope)) throw fileNotFound(files, scope);
}

/** As in Git, a new entry displaces a file above it and the files below it. */
export function* updateIndex(index: Index, entries: Map<string, Entry | undefined>): Work<void> {
  const added = [...entries].filter(([, entry]) => entry).map(([path]) => path);
  const folders = new Set<string>();
  yield* forEach(added, (path) => ancestors(path).forEach((folder) => folders.add(folder)));
  const above = yield* filter(folders, (path) => index.find(path));
  const below = yield* map(added, (path) => index.pathsIn(path));
  yield* forEach([...above, ...below.flat()], (path) => index.set(path, undefined));
  yield* forEach(entries, ([path, entry]) => index.set(path, entry));
}

export function* commit(
  repository: Repository,
  author: Author,
  message: string,
  expectedHead?: string | null,
) {
  const { index, refs, objects, commits } = repository;
  const [branch, head, merging] = [refs.branch(), headOf(repository), refs.merging()];
  // A full hash is only compared, since the branch is not at a commit that the repository lacks.
  const expected =
    expectedHead && !isObjectId(expectedHead) ? resolve(repository, expectedHead) : expectedHead;
  if (expected !== undefined && expected !== (head ?? null)) {
    const advice = "Review git.status and git.history, then commit again.";
    throw gitConflict("head_moved", `${branch} is no longer at expectedHead. ${advice}`, {
      head: head ?? null,
    });
  }
  requireNoConflicts(index);
  const changes = index.staged("");
  if (changes.length === 0 && !merging)
    throw gitConflict("nothing_staged", "Nothing is staged. Stage your changes with git.stage, then commit.");
  yield* requireClonable(objects, changes, "Rename, change or delete it, then stage that and commit again.");

  const tree = yield* writeTree(objects, commits.treeOf(head), changes);
  const parents = [head, merging].filter((parent) => parent !== undefined);
  const id = objects.write("commit", encodeCommit(tree, parents, author, message));
  refs.set(BRANCHES + branch, id);
  refs.setMerging(undefined);
  yield* forEach(changes, (change) => index.follow([change]));
  return { commit: id, branch, changed: changes.length };
}

function requireNoConflicts(index: Index): void {
  const conflicts = index.conflicts();
  if (conflicts.length === 0) return;
  throw conflictOver(
    "unresolved_conflicts",
    conflicts,
    (named) => `There are conflicts in ${named}. Edit and stage each, or give up with git.merge and abort.`,
  );
}
