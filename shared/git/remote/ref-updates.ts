// What a push may do to a project's refs. It does all of it or nothing, and never forces.
import { z } from "zod";
import { forEach, map, type Work } from "../../base/pacer.ts";
import { clip } from "../../base/text.ts";
import type { Quota } from "../../storage/quota.ts";
import { draftsOwn, isDraftBranch, requireRoomFor } from "../branches.ts";
import { moveTo } from "../checkout.ts";
import { requireClonable } from "../clonable.ts";
import { damaged } from "../objects/formats.ts";
import { BASELINE_BRANCH, BRANCHES, isRefName, TAGS } from "../objects/names.ts";
import { gitConflict, headOf, type Repository, sameEntry } from "../objects/repository.ts";
import { peel } from "../objects/revisions.ts";
import { diffTrees, requireValidPaths } from "../objects/trees.ts";
import { isCommit } from "../wire/missing.ts";

/** Without `from` the ref is new, and without `to` it is deleted. */
export const refUpdate = z.object({
  name: z.string(),
  from: z.string().optional(),
  to: z.string().optional(),
});
export type RefUpdate = z.output<typeof refUpdate>;

const rejected = (message: string) => gitConflict("push_rejected", message);

/** With `keepChanges`, saved files with uncommitted changes stay as they are, instead of stopping the push. */
export function* updateRefs(
  repository: Repository,
  updates: RefUpdate[],
  quota: Quota,
  keepChanges: boolean,
): Work<void> {
  const { refs } = repository;
  if (new Set(updates.map(({ name }) => name)).size < updates.length) throw rejected("A ref is named twice.");
  for (const update of updates) yield* requireAllowed(repository, update);
  yield* requireValidTips(
    repository,
    updates.flatMap(({ to }) => to ?? []),
  );
  requireRoomFor(
    refs,
    updates.filter(({ from }) => !from).map(({ name }) => name),
  );

  const adopted = firstBranch(repository, updates, keepChanges);
  if (adopted) {
    yield* uncommitAll(repository);
    refs.switchTo(adopted.slice(BRANCHES.length));
  }
  const current = updates.find(({ name }) => name === BRANCHES + refs.branch());
  if (current && !current.to)
    throw rejected(`${refs.branch()} is the project's current branch. Switch to another first.`);
  if (current?.to) yield* moveTo(repository, current.to, quota, keepChanges ? "keep" : "arriving");
  yield* forEach(updates, ({ name, to }) => refs.set(name, to));
  for (const { name, from, to } of updates) if (from && !to) yield* requireMerged(repository, name, from);
}

function* requireAllowed(repository: Repository, { name, from, to }: RefUpdate): Work<void> {
  yield;
  const prefix = [BRANCHES, TAGS].find((each) => name.startsWith(each));
  if (!prefix || !isRefName(name.slice(prefix.length)))
    throw rejected(
      `${JSON.stringify(clip(name))} is not a branch or a tag. Push to refs/heads/ or refs/tags/.`,
    );
  if (isDraftBranch(repository.refs, name)) throw draftsOwn(name);
  if (repository.refs.get(name) !== from)
    throw gitConflict("non_fast_forward", `${name} moved during the push. Fetch, merge, then push again.`);
  if (prefix === TAGS && from && from !== to)
    throw rejected(`${name} exists, and a tag never changes. Use another name.`);
  if (!to) return;
  if (prefix === TAGS ? !repository.objects.describe(to) : !isCommit(repository, to))
    throw damaged(`The pack lacks the commit for ${name}.`);
  if (prefix === BRANCHES && from && !(yield* repository.commits.contains([to], from)))
    throw gitConflict(
      "non_fast_forward",
      `This is not a fast-forward of ${name}, and a push never forces. Fetch, merge, then push again.`,
    );
}

/** Refuses a tip that cannot be checked out. Each tree is compared with the one before, so that many tags cost little. */
export function* requireValidTips(repository: Repository, tips: string[]): Work<void> {
  const { objects, commits } = repository;
  let valid = commits.treeOf(headOf(repository));
  for (const tip of yield* map(tips, (id) => peel(repository, id))) {
    yield;
    if (!isCommit(repository, tip)) continue;
    const changes = yield* diffTrees(objects, valid, commits.treeOf(tip));
    yield* requireValidPaths(changes);
    yield* requireClonable(objects, changes, "Nothing was taken. Change it in that repository.");
    valid = commits.treeOf(tip);
  }
}

/** A new project takes the name of the first branch that it is given, such as `master`. So does one on a bare baseline. */
function firstBranch(repository: Repository, updates: RefUpdate[], keepChanges: boolean) {
  const { refs, files } = repository;
  const isBranch = ({ name }: { name: string }) => name.startsWith(BRANCHES);
  const isNew = !refs.all().some(isBranch) || isOnBaseline(repository);
  if (!isNew || (files.usage().fileCount > 0 && !keepChanges)) return undefined;
  const names = updates
    .filter((update) => isBranch(update) && update.to && !update.from)
    .map(({ name }) => name);
  return [BRANCHES + refs.branch(), `${BRANCHES}master`, ...names].find((name) => names.includes(name));
}

function isOnBaseline(repository: Repository): boolean {
  const [{ refs, commits }, head] = [repository, headOf(repository)];
  if (!head || refs.branch() !== BASELINE_BRANCH || refs.merging()) return false;
  return commits.read(head).parents.length === 0;
}

/** Leaves the index as if nothing had been committed. The saved files and what is staged stay. */
function* uncommitAll(repository: Repository): Work<void> {
  const { objects, commits, index } = repository;
  const changes = yield* diffTrees(objects, commits.treeOf(headOf(repository)), commits.treeOf(undefined));
  yield* forEach(changes, (change) => {
    if (sameEntry(index.find(change.path), change.before)) index.set(change.path, undefined);
    index.follow([change]);
  });
}

function* requireMerged({ refs, commits }: Repository, name: string, tip: string): Work<void> {
  const branches = refs.all().filter((ref) => ref.name.startsWith(BRANCHES));
  const tips = branches.map(({ id }) => id);
  if (!(yield* commits.contains(tips, tip)))
    throw rejected(`Deleting ${name} would lose commits. Merge it into another branch first.`);
}
