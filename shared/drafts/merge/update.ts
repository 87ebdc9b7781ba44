// Brings what the saved files have gained into a draft, and makes them its base.
import { invalidArgument } from "../../base/errors.ts";
import { forEach, type Work } from "../../base/pacer.ts";
import { type FileChanges, type PendingFile, sameFile } from "../../files/files.ts";
import { pendingFile } from "../../files/pending-changes.ts";
import { requireNoMerge } from "../../git/checkout.ts";
import { listConflicts } from "../../git/merge.ts";
import { contentOf } from "../../git/objects/content.ts";
import { gitConflict, headOf, type Repository, type Version } from "../../git/objects/repository.ts";
import type { Quota } from "../../storage/quota.ts";
import type { Draft } from "../store/draft.ts";
import { draftChanges, type DraftWorkspace, type FileVersion } from "./changes.ts";
import { noteOf } from "./committing.ts";
import { HOW_TO_RESOLVE, LEFT_BY_UPDATE, requireResolved, unresolvedIn } from "./conflicts.ts";
import { onOtherBranch } from "./merge.ts";
import { type BothChanges, bothChanges, mergeBoth, type Merged } from "./three-way.ts";

interface UpdateRequest {
  /** The current branch, to move a draft there that is for another. */
  branch?: string;
  /** Conflicts of an earlier update that are to stay as they are. */
  resolved?: string[];
}

export function* updateDraft(workspace: DraftWorkspace, draft: Draft, request: UpdateRequest, quota: Quota) {
  const { git, drafts } = workspace;
  requireNoMerge(git);
  yield* requireBranch(git, draft, request.branch);
  const both = yield* bothChanges(workspace, draft);
  for (const path of request.resolved ?? []) drafts.conflicts.remove(draft, path);
  const earlier = yield* unresolvedIn(workspace, draft, both.draft);

  // Markers within markers could not be read, so what is left is resolved first. A call that does so is not undone.
  const waits = earlier.length > 0 && both.saved.length > 0;
  if (waits && !request.resolved) requireResolved(earlier);
  const merged = waits ? undefined : yield* mergeBoth(workspace, draft, both, "draft");
  if (merged) yield* rebase(workspace, draft, both, merged, quota);

  const updated = drafts.withId(draft.id);
  const left = yield* unresolvedIn(workspace, updated, yield* draftChanges(workspace, updated));
  return {
    draftVersion: updated.version,
    changed: merged?.changes.length ?? 0,
    ...listConflicts(left, LEFT_BY_UPDATE),
    ...noteOf(
      waits && "Nothing is brought in while earlier conflicts are left.",
      left.length > 0 && HOW_TO_RESOLVE,
    ),
  };
}

function* requireBranch(git: Repository, draft: Draft, wanted: string | undefined): Work<void> {
  const [current, head] = [git.refs.branch(), headOf(git)];
  if (wanted !== undefined && wanted !== current)
    throw invalidArgument("branch", `A draft can move only to the current branch, which is ${current}.`);
  if (current !== draft.baseBranch && wanted === undefined) throw onOtherBranch(draft, current);
  // Its next commit would have both branches as parents, and so would undo the first wherever it was merged.
  if (!draft.tipBase || (head && (yield* git.commits.contains([head], draft.tipBase)))) return;
  const message = `The draft ${draft.name} was submitted on commits that ${current} lacks, so it cannot move there. Make its changes in a new draft.`;
  throw gitConflict("other_branch", message);
}

/** Stores only where the result differs from the saved files. */
function* rebase(workspace: DraftWorkspace, draft: Draft, both: BothChanges, merged: Merged, quota: Quota) {
  const { files, git, drafts } = workspace;
  const result = new Map<string, Version | FileVersion | undefined>();
  for (const { path, before } of both.saved) result.set(path, before);
  for (const { path, after } of [...both.draft, ...merged.changes]) result.set(path, after);
  const fileOf = (path: string, version: Version | FileVersion): PendingFile =>
    "file" in version
      ? { ...version.file, mode: version.mode }
      : pendingFile(path, contentOf(git, version), version.mode);

  // Each path that the draft has changed is written again, since what it is compared with may be new.
  const own = new Set(both.draft.map(({ path }) => path));
  const changes: FileChanges = new Map();
  const usage = { ...files.usage() };
  yield* forEach(result, ([path, version]) => {
    const [saved, file] = [files.find(path), version && fileOf(path, version)];
    if (own.has(path) || !sameFile(saved, file)) changes.set(path, file ?? null);
    usage.fileCount += Number(file !== undefined) - Number(saved !== undefined);
    usage.byteLength += (file?.byteLength ?? 0) - (saved?.byteLength ?? 0);
  });
  const kept = drafts.conflicts.of(draft);
  drafts.rebase(draft, changes, usage, quota);
  yield* forEach([...kept, ...merged.conflicts], (conflict) => drafts.conflicts.add(draft, conflict));
}
