import { CallError } from "../base/errors.ts";
import { takeFitting } from "../base/response-budget.ts";
import { pathConflict } from "../files/pending-changes.ts";
import { versionConflict } from "../files/refusals.ts";
import type { Quota } from "../storage/quota.ts";
import { obstaclesTo, saveFiles } from "./checkout.ts";
import {
  conflictOver,
  type Entry,
  headOf,
  type Repository,
  sameEntry,
  savedEntry,
  type Version,
} from "./objects/repository.ts";
import { resolve } from "./objects/revisions.ts";
import { fileIn } from "./objects/trees.ts";
import { updateIndex } from "./staging.ts";

export interface Restore {
  files: { path: string; fileVersion: string | null }[];
  from?: string;
}

/** Puts saved files back, and leaves the index as it is. A tracked file that `from` lacks is deleted. */
export function* restore(repository: Repository, { files: asked, from }: Restore, quota: Quota) {
  const { files, index, objects, commits } = repository;
  const tree = from === undefined ? undefined : commits.treeOf(resolve(repository, from));
  const conflicts = new Set(index.conflicts());
  const wanted = new Map<string, Entry | undefined>();
  for (const { path, fileVersion } of asked) {
    const currentVersion = files.find(path)?.version ?? null;
    if (currentVersion !== fileVersion) throw versionConflict(path, fileVersion, currentVersion);
    if (conflicts.has(path) && !tree)
      throw conflictOver(
        "unresolved_conflicts",
        [path],
        (named) => `${named} has a conflict. Name a side in from, such as HEAD.`,
      );
    const entry = tree ? fileIn(objects, tree, path) : index.find(path);
    if (!entry && !index.find(path) && !conflicts.has(path)) {
      const message = `${tree ? "That commit" : "The index"} has no file ${path}. To remove a new file, delete it.`;
      throw new CallError("FILE_NOT_FOUND", message, { path, nearPaths: [] });
    }
    if (!sameEntry(entry, savedEntry(repository, path))) wanted.set(path, entry);
    yield;
  }
  yield* putBack(repository, wanted, quota);
  const restored = asked.map(({ path }) => ({ path, version: files.find(path)?.version ?? null }));
  return { changed: wanted.size, files: takeFitting(restored).taken };
}

/** Drops a file's unstaged change, which deletes a new file. With `staged`, it goes back to the current commit. */
export function* discard(repository: Repository, path: string, staged: boolean, quota: Quota) {
  const { index, objects, commits } = repository;
  const entry = staged ? fileIn(objects, commits.treeOf(headOf(repository)), path) : index.find(path);
  const wanted = new Map([[path, entry]]);
  yield* putBack(repository, wanted, quota);
  if (staged) yield* updateIndex(index, wanted);
}

/** Saves these versions, unless another file is in the way of one. */
export function* putBack(repository: Repository, wanted: Map<string, Version | undefined>, quota: Quota) {
  for (const [path, entry] of wanted) {
    const [obstacle] = entry ? obstaclesTo(repository, path, wanted) : [];
    if (obstacle) throw pathConflict(path, `${obstacle} is in the way of ${path}.`);
  }
  yield* saveFiles(repository, wanted, quota);
}
