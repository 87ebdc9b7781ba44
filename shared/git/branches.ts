import { CallError } from "../base/errors.ts";
import { ancestors } from "../base/paths.ts";
import { clip, formatCount } from "../base/text.ts";
import type { Quota } from "../storage/quota.ts";
import { moveTo, requireNoMerge } from "./checkout.ts";
import { BRANCHES, draftBranch, isObjectId, ORIGIN, REMOTES, TAGS } from "./objects/names.ts";
import { gitConflict, headOf, type Refs, type Repository } from "./objects/repository.ts";
import { resolve } from "./objects/revisions.ts";

export const MAX_REFS = 5000;

interface Switch {
  branch: string;
  create?: boolean;
  from?: string;
}

export function* switchBranch(repository: Repository, request: Switch, quota: Quota) {
  const { branch } = request;
  const { refs } = repository;
  requireNoMerge(repository);
  const commit = startOf(repository, request);
  const changed = commit === undefined ? 0 : yield* moveTo(repository, commit, quota, "git");
  const created = refs.get(BRANCHES + branch) === undefined && branch !== refs.branch();
  refs.set(BRANCHES + branch, commit);
  refs.switchTo(branch);
  return { branch, head: commit ?? null, created, changed };
}

function startOf(repository: Repository, { branch, create, from }: Switch): string | undefined {
  const { refs } = repository;
  const existing = refs.get(BRANCHES + branch);
  if (from !== undefined && !create)
    throw new CallError("INVALID_ARGUMENT", "from goes with create. Set create, or leave from out.", {
      argument: "from",
    });
  if (existing && create)
    throw gitConflict(
      "branch_exists",
      `The branch ${branch} exists. Leave out create, or choose another name.`,
    );
  if (existing) return existing;

  requireRoomFor(refs, [BRANCHES + branch]);
  if (create) return from === undefined ? headOf(repository) : resolve(repository, from);
  // As in Git, a branch that was only fetched so far gets its local twin.
  const fetched = refs.get(ORIGIN + branch);
  if (fetched !== undefined || branch === refs.branch()) return fetched;
  const isRevision = isObjectId(branch) || [TAGS, REMOTES].some((prefix) => refs.get(prefix + branch));
  const advice = isRevision
    ? "To start one there, give that as from, with create and a new name as branch."
    : "Set create to make it, or see git.refs.";
  throw new CallError("NOT_FOUND", `There is no branch ${branch}. ${advice}`);
}

export const draftsOwn = (ref: string): CallError =>
  gitConflict(
    "branch_exists",
    `${ref.slice(BRANCHES.length)} belongs to a draft, and only drafts.submit moves it. Use a branch of another name.`,
  );

/** Whether a ref is the branch that a submitted draft stands as. */
export const isDraftBranch = (refs: Refs, name: string): boolean =>
  name.startsWith(BRANCHES + draftBranch("")) &&
  !refs.get(name) &&
  refs.get(name.replace(BRANCHES, "refs/")) !== undefined;

/** A clone keeps refs as files, so none that it gets can be the folder of another. */
export function requireRoomFor(refs: Refs, added: string[]): void {
  const taken = added.find((name) => isDraftBranch(refs, name));
  if (taken) throw draftsOwn(taken);
  const names = new Set([...refs.all().map(({ name }) => name), ...added]);
  if (names.size > MAX_REFS) {
    const message = `A project can have ${formatCount(MAX_REFS)} branches and tags. Delete merged branches with git push --delete.`;
    throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
  }
  for (const name of names) {
    if (name.startsWith(ORIGIN)) continue;
    const folder = ancestors(name).find((each) => names.has(each));
    if (folder === undefined) continue;
    throw gitConflict(
      "branch_exists",
      `${clip(folder)} and ${clip(name)} cannot both exist. Choose another name.`,
    );
  }
}
