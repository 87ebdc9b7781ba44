// What the commit of a draft's merge leaves out.
import { forEach, type Work } from "../../base/pacer.ts";
import { type Files, sameFile } from "../../files/files.ts";
import { ignoredIn } from "../../git/objects/ignore.ts";
import { type Change, type Repository, sameEntry, savedEntry } from "../../git/objects/repository.ts";
import { unstagedChanges } from "../../git/status.ts";
import type { Draft } from "../store/draft.ts";
import type { DraftWorkspace } from "./changes.ts";
import { named } from "./committing.ts";

export function* uncommittedAmong(git: Repository, paths: Set<string>): Work<string[]> {
  const unclean = new Set(git.index.staged("").map(({ path }) => path)).intersection(paths);
  yield* forEach(
    paths,
    (path) => sameEntry(git.index.find(path), savedEntry(git, path)) || unclean.add(path),
  );
  return [...unclean];
}

/** As in Git, `.gitignore` covers only what neither the index nor the current commit has. */
export function* ignoredAmong({ index }: Repository, files: Files, paths: Set<string>): Work<Set<string>> {
  const isIgnored = ignoredIn(files);
  const staged = new Set(index.staged("").map(({ path }) => path));
  const ignored = new Set<string>();
  for (const path of paths) {
    if (!staged.has(path) && !index.find(path) && (yield* isIgnored(path))) ignored.add(path);
    yield;
  }
  return ignored;
}

/** Where a merge's commit would differ from what was reviewed and checked. `changes` are the merge's plan. */
export function* commitWarnings(
  { git, drafts, files }: DraftWorkspace,
  draft: Draft,
  changes: Change[],
): Work<string[]> {
  const own = drafts.filesOf(draft);
  const paths = new Set([...drafts.changesOf(draft), ...changes].map(({ path }) => path));
  const ignored = yield* ignoredAmong(git, own, paths);
  const inTheWay = yield* uncommittedAmong(git, paths.difference(ignored));
  if (inTheWay.length > 0)
    return [`A merge would save it but commit nothing, since ${named(inTheWay)} must be committed first.`];

  const builtOn = new Set<string>();
  yield* forEach([...git.index.staged(""), ...(yield* unstagedChanges(git, ""))], ({ path }) => {
    if (!paths.has(path) && sameFile(own.find(path), files.find(path))) builtOn.add(path);
  });
  const hidden = [...ignored].filter((path) => own.find(path));
  return [
    builtOn.size > 0 &&
      `It is built and checked on uncommitted changes, which its commit would lack: ${named([...builtOn])}.`,
    hidden.length > 0 && `Its commit would lack what .gitignore covers: ${named(hidden)}.`,
  ].filter((each) => each !== false);
}
