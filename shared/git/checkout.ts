// Moving the index and the saved files from one commit's content to another's, without losing work.
import { MiB } from "../base/limits.ts";
import { forEach, type Work } from "../base/pacer.ts";
import { ancestors } from "../base/paths.ts";
import { filesStartingWith } from "../files/files.ts";
import { PendingChanges, pendingFile } from "../files/pending-changes.ts";
import { type Quota, requireWithin } from "../storage/quota.ts";
import { contentOf, sizeOf } from "./objects/content.ts";
import {
  type Change,
  conflictOver,
  gitConflict,
  headOf,
  type Repository,
  sameEntry,
  savedEntry,
  type Version,
} from "./objects/repository.ts";
import { diffTrees, requireValidPaths } from "./objects/trees.ts";
import { updateIndex } from "./staging.ts";

/** How much content is held in memory and saved without a pause. */
const DRAFT_BYTES = 2 * MiB;
const DRAFT_FILES = 200;

/**
 * What to do about uncommitted changes where the commits differ. `git` is what Git's own switch does.
 * `arriving` is for commits from outside, whose sender cannot see the saved files: a deletion counts as a
 * change too, and a file that already has the new content does not. `keep` leaves such files as they are.
 */
export type CheckoutMode = "git" | "arriving" | "keep";

export function* checkOut(
  repository: Repository,
  changes: Change<Version>[],
  quota: Quota,
  mode: CheckoutMode,
): Work<void> {
  yield* requireValidPaths(changes);
  const toIndex = new Map<string, Version | undefined>();
  const toSave = new Map<string, Version | undefined>();
  const inTheWay = new Set<string>();
  for (const { path, before, after } of changes) {
    yield;
    const indexed = repository.index.find(path);
    if (sameEntry(indexed, after)) continue;
    const saved = savedEntry(repository, path);
    const untouched = sameEntry(saved, before) || (mode === "git" ? !saved : sameEntry(saved, after));
    const unstaged = sameEntry(indexed, before);
    if (unstaged) toIndex.set(path, after);
    if (!unstaged || !untouched) inTheWay.add(path);
    else if (!sameEntry(saved, after)) toSave.set(path, after);
  }

  for (const [path, version] of toSave) {
    const obstacles = version ? obstaclesTo(repository, path, toSave, toIndex) : [];
    for (const obstacle of obstacles) inTheWay.add(obstacle);
    if (obstacles.length > 0) toSave.delete(path);
    yield;
  }
  if (inTheWay.size > 0 && mode !== "keep") throw uncommittedChanges([...inTheWay]);
  yield* saveFiles(repository, toSave, quota);
  yield* updateIndex(repository.index, toIndex);
}

export const uncommittedChanges = (paths: string[]) =>
  conflictOver(
    "uncommitted_changes",
    paths,
    (named) =>
      `The project's uncommitted changes to ${named} are in the way. Commit, restore or delete them first.`,
  );

/** The files that keep a path from being written: one that has the name of a folder above it, or any below it. */
export function obstaclesTo(
  { files, index }: Repository,
  path: string,
  saving: Map<string, unknown>,
  indexing?: Map<string, unknown>,
): string[] {
  const above = ancestors(path);
  const below = Array.from(filesStartingWith(files, `${path}/`), (file) => file.path);
  const saved = [...above.filter((each) => files.find(each)), ...below];
  const indexed = indexing ? [...above.filter((each) => index.find(each)), ...index.pathsIn(path)] : [];
  return [...saved.filter((each) => !saving.has(each)), ...indexed.filter((each) => !indexing?.has(each))];
}

/** Writes Git's content to the saved files, even past a path's size limit. An undefined version deletes the file. */
export function* saveFiles(
  repository: Repository,
  wanted: Map<string, Version | undefined>,
  quota: Quota,
): Work<void> {
  const { files } = repository;
  const usage = { ...files.usage() };
  for (const [path, version] of wanted) {
    const old = files.find(path);
    usage.fileCount += Number(version !== undefined) - Number(old !== undefined);
    usage.byteLength += (version ? sizeOf(repository, version) : 0) - (old?.byteLength ?? 0);
    yield;
  }
  requireWithin(quota, files.usage(), usage);

  let [pending, held] = [new PendingChanges(files), 0];
  const deletionsFirst = [...wanted].toSorted(([, a], [, b]) => Number(Boolean(a)) - Number(Boolean(b)));
  for (const [path, version] of deletionsFirst) {
    const file = version ? pendingFile(path, contentOf(repository, version), version.mode) : null;
    pending.set(path, file);
    held += file?.byteLength ?? 0;
    yield;
    if (held < DRAFT_BYTES && pending.changes.size < DRAFT_FILES) continue;
    pending.commit();
    [pending, held] = [new PendingChanges(files), 0];
  }
  pending.commit();
}

/** Brings the index and the files from the current commit to another. The caller then moves the ref. */
export function* moveTo(
  repository: Repository,
  commit: string,
  quota: Quota,
  mode: CheckoutMode,
): Work<number> {
  const { objects, commits, index } = repository;
  requireNoMerge(repository);
  const changes = yield* diffTrees(objects, commits.treeOf(headOf(repository)), commits.treeOf(commit));
  yield* checkOut(repository, changes, quota, mode);
  yield* forEach(changes, (change) => index.follow([change]));
  return changes.length;
}

export function requireNoMerge({ refs, index }: Repository): void {
  if (!refs.merging() && index.conflicts().length === 0) return;
  throw gitConflict(
    "merge_in_progress",
    "A merge is under way in the project. Resolve and commit it, or give it up with git.merge and abort.",
  );
}
