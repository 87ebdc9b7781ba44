// Merges a draft into the saved files, and commits its changes alone.
import { CallError } from "../../base/errors.ts";
import { forEach, map, type Work } from "../../base/pacer.ts";
import type { Admission } from "../../call/messages.ts";
import { obstaclesTo, requireNoMerge, saveFiles } from "../../git/checkout.ts";
import { requireClonable } from "../../git/clonable.ts";
import { encodeCommit, signatureOf } from "../../git/objects/formats.ts";
import { BRANCHES } from "../../git/objects/names.ts";
import {
  type Change,
  conflictOver,
  gitConflict,
  headOf,
  type Repository,
  savedEntry,
} from "../../git/objects/repository.ts";
import { writeTree } from "../../git/objects/trees.ts";
import { requireStageable } from "../../git/staging.ts";
import { appOf } from "../../git/trailers.ts";
import type { Quota } from "../../storage/quota.ts";
import type { Draft } from "../store/draft.ts";
import { requireAuthor } from "../store/lookup.ts";
import { type DraftWorkspace, requireChanges } from "./changes.ts";
import { ignoredNote, messageOf, named, noteOf, obstaclesIn } from "./committing.ts";
import { requireResolved } from "./conflicts.ts";
import { type DraftMergePlan, planDraftMerge } from "./plan.ts";
import { ignoredAmong, uncommittedAmong } from "./uncommitted.ts";

interface MergeRequest {
  draft: string;
  draftVersion: string;
}

interface MergeContext {
  workspace: DraftWorkspace;
  principal: Admission;
  quota: Quota;
}

interface CheckedMerge {
  draft: Draft;
  plan: DraftMergePlan;
  /** All that the plan depends on. */
  state: string;
}

/** Makes every check and comparison, and changes nothing. An `earlier` result that still holds saves the work. */
export function* checkMerge(
  request: MergeRequest,
  { workspace, principal }: MergeContext,
  earlier?: CheckedMerge,
): Work<CheckedMerge> {
  const { drafts, git, files } = workspace;
  const draft = drafts.getOpen(request.draft);
  if (draft.state !== "submitted") requireAuthor(draft, principal);
  if (draft.version !== request.draftVersion) {
    const message = `The draft ${draft.name} has changed since that draftVersion. Look at it again with drafts.review, and pass the draftVersion that it gives.`;
    throw new CallError("MANIFEST_CONFLICT", message, { currentVersion: draft.version });
  }
  requireChanges(draft);
  requireNoMerge(git);
  if (git.refs.branch() !== draft.baseBranch) throw onOtherBranch(draft, git.refs.branch());

  const state = JSON.stringify([draft, drafts.conflicts.of(draft), files.manifestVersion()]);
  const plan = earlier?.state === state ? earlier.plan : yield* planDraftMerge(workspace, draft);
  requireResolved(plan.unresolved);
  if (plan.conflicts.length === 0) return { draft, plan, state };
  const advice = plan.conflicts.some(({ kind }) => kind === "file_folder")
    ? "One has a file there, and the other a folder. Rename it in the draft."
    : "Call drafts.update, and resolve them in the draft.";
  throw conflictOver(
    "draft_conflicts",
    plan.conflicts.map(({ path }) => path),
    (paths) => `The draft and the saved files conflict in ${paths}, so nothing was merged. ${advice}`,
  );
}

export const onOtherBranch = ({ name, baseBranch }: Draft, current: string): CallError =>
  gitConflict(
    "other_branch",
    `The draft ${name} is for ${baseBranch}, but the saved files are now on ${current}. Wait until they are back on ${baseBranch}, or move the draft's changes there: give drafts.update that as branch.`,
  );

export function* mergeDraft({ draft, plan }: CheckedMerge, { workspace, principal, quota }: MergeContext) {
  const { git, drafts, files } = workspace;
  const { changes } = plan;
  function* change() {
    const paths = new Set([...drafts.changesOf(draft), ...changes].map(({ path }) => path));
    const unclean = yield* uncommittedAmong(git, paths);
    const wanted = new Map(changes.map(({ path, after }) => [path, after]));
    // The quota is judged at the end, since until the draft is closed its content counts twice.
    yield* saveFiles(git, wanted, { ...quota, byteLength: Infinity });
    drafts.close(draft, "merged");

    // The draft may have changed what is ignored, so that is asked only now.
    const ignored = yield* ignoredAmong(git, files, paths);
    const tracked = changes.filter(({ path }) => !ignored.has(path));
    const inTheWay = [...unclean.filter((path) => !ignored.has(path)), ...(yield* obstacles(git, tracked))];
    const commits = inTheWay.length === 0 && tracked.length > 0;
    const commit = commits ? yield* commitAlone(git, draft, tracked, principal) : null;
    drafts.setMerged(draft, commit);
    return {
      commit,
      ...noteOf(
        inTheWay.length > 0 &&
          `It is merged, but nothing was committed, since there are other uncommitted changes to ${named([...new Set(inTheWay)])}. Look at git.status, then stage and commit.`,
        changes.length === 0 && "The saved files already had all of its changes.",
        ignoredNote([...ignored].filter((path) => files.find(path))),
      ),
    };
  }
  const result = yield* git.limiting(quota, change());
  return {
    ...result,
    branch: git.refs.branch(),
    changed: changes.length,
    manifestVersion: files.manifestVersion(),
  };
}

/** Files whose deletion is not committed yet, and which a new file could only be committed without. */
function* obstacles(git: Repository, changes: Change[]): Work<string[]> {
  const changing = new Map(changes.map((change) => [change.path, change]));
  const removed = git.index.staged("").filter(({ after }) => !after);
  const tree = git.commits.treeOf(headOf(git));
  const found: string[][] = [];
  for (const { path, before } of changes) {
    if (before) continue;
    found.push(obstaclesTo(git, path, changing, changing));
    if (removed.length > 0) found.push(yield* obstaclesIn(git.objects, tree, path));
    yield;
  }
  return found.flat().filter((path) => !changing.has(path));
}

/** Commits some saved files, whose entries in the index are the current commit's. What else is staged stays so. */
function* commitAlone(git: Repository, draft: Draft, saved: Change[], merger: Admission): Work<string> {
  const { index, objects, commits, refs } = git;
  const changes = yield* map(saved, ({ path, before }) => ({ path, before, after: savedEntry(git, path) }));
  yield* forEach(changes, ({ path, after }) => after && requireStageable(path, after));
  yield* requireClonable(objects, changes, "Rename, change or delete it in the draft.");
  yield* forEach(changes, ({ path, after }) => index.set(path, after));

  const head = headOf(git);
  const tree = yield* writeTree(objects, commits.treeOf(head), changes);
  const message = messageOf(draft, { "Merged-by": signatureOf(merger.author), "Merged-via": appOf(merger) });
  const bytes = encodeCommit(tree, head ? [head] : [], draft.author.user, message, merger.author);
  const id = objects.write("commit", bytes);
  refs.set(BRANCHES + refs.branch(), id);
  yield* forEach(changes, (change) => index.follow([change]));
  return id;
}
