import { CallError } from "../base/errors.ts";
import { formatBytes, KiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { takeFitting } from "../base/response-budget.ts";
import { formatCount } from "../base/text.ts";
import type { FileChanges, Files } from "../files/files.ts";
import { PendingChanges } from "../files/pending-changes.ts";
import { objectId } from "../git/objects/formats.ts";
import { type Repository, sameEntry } from "../git/objects/repository.ts";
import type { Quota } from "../storage/quota.ts";
import { describeFile } from "./list.ts";
import { type ChangeLog, KEPT_BYTES } from "./log.ts";
import { type UndoConflict, UndoPlan } from "./plan.ts";
import type { ChangeRecorder } from "./recorder.ts";

const FILES_IN_STEP = 100;

type Workspace = { files: Files; changes: ChangeLog; recorder: ChangeRecorder; git: Repository };

interface Request {
  changeId: string;
  paths?: string[];
  dryRun?: boolean;
}

export function* undo(
  { files, changes, recorder, git }: Workspace,
  { changeId, paths, dryRun }: Request,
  quota: Quota,
) {
  const plan = new UndoPlan(changes, files, undoable(changes, changeId));
  yield* plan.workOut(paths);
  const { pending, conflicts } = plan;
  const [first] = conflicts;
  if (first) throw refusal(pending, first, conflicts);
  pending.requireWithin(quota);
  const staged = yield* stagedOtherwise(git, pending.changes);
  if (!dryRun) yield* saveInSteps(files, pending.changes);

  const changed = pending.changes.entries().map(([path, file]) => {
    const { version: before = null, mode: beforeMode = null } = pending.saved(path) ?? {};
    const { version: after = null, mode: afterMode = null } = file ?? {};
    return describeFile({ path, before, beforeMode, after, afterMode });
  });
  const { taken, more } = takeFitting(changed, 100, 48 * KiB);
  const notes = [...notesOn(plan), ...notesOnGit(git, pending.changes, staged)];
  return {
    changeId: dryRun ? null : recorder.currentId(),
    fileCount: pending.changes.size,
    files: taken,
    ...(more && { filesTruncated: true }),
    ...(notes.length > 0 && { notes }),
    manifestVersion: files.manifestVersion(),
    ...(dryRun && { dryRun }),
  };
}

/** Content that moves is safe between two steps, since the log holds all that a step replaces. */
function* saveInSteps(files: Files, changes: FileChanges): Work<void> {
  let step = new PendingChanges(files);
  for (const [path, file] of changes) {
    step.set(path, file);
    if (step.changes.size < FILES_IN_STEP) continue;
    step.commit();
    step = new PendingChanges(files);
    yield;
  }
  step.commit();
}

function undoable(log: ChangeLog, changeId: string) {
  const change = log.get(changeId);
  if (change.isWhole) return change;
  throw new CallError(
    "NOT_FOUND",
    `That change replaced more than ${formatBytes(KEPT_BYTES)}, which was too large to keep, so none of it can be undone. git.restore or git.switch brings back what was committed.`,
    { changeId, reason: "too_large" },
  );
}

function notesOn({ pending, partialRenames }: UndoPlan): string[] {
  const notes = [];
  if (pending.changes.size === 0)
    notes.push(
      "Nothing changes: the files at that change's paths are without it already. It may still be in a copy, in a file that was moved and edited at once, or on another branch.",
    );
  const [partial] = partialRenames;
  if (partial) {
    const others =
      partialRenames.length > 1 ? `, as of ${formatCount(partialRenames.length - 1)} more renames` : "";
    notes.push(
      `That change renamed ${partial.from} to ${partial.to}, and paths names only one end${others}. The other end stays as it is.`,
    );
  }
  const sizes = new Map<string, number>();
  for (const path of pending.changes.keys()) {
    const saved = pending.saved(path);
    if (saved) sizes.set(saved.version, saved.byteLength);
  }
  for (const file of pending.changes.values()) if (file) sizes.delete(file.version);
  if (sizes.values().reduce((sum, size) => sum + size, 0) > KEPT_BYTES)
    notes.push(`This undo replaces more than ${formatBytes(KEPT_BYTES)}, so it cannot be undone in turn.`);
  return notes;
}

/** The paths that have something staged in Git which differs from what they are about to hold. */
function* stagedOtherwise(git: Workspace["git"], changes: FileChanges): Work<string[]> {
  const paths = [];
  for (const { path, after } of git.index.staged("")) {
    const file = changes.get(path);
    if (file === undefined) continue;
    const entry = file && {
      id: objectId("blob", "bytes" in file ? file.bytes : git.files.bytes(file)),
      mode: file.mode,
    };
    if (!sameEntry(after, entry ?? undefined)) paths.push(path);
    yield;
  }
  return paths;
}

/** The next commit is made of the index and the merge under way, which an undo leaves as they are. */
function notesOnGit({ refs }: Workspace["git"], changes: FileChanges, staged: string[]): string[] {
  if (changes.size === 0) return [];
  if (refs.merging())
    return [
      "A merge is still under way, and the next commit concludes it. To give it up, use git.merge with abort rather than an undo.",
    ];
  const [first] = staged;
  if (!first) return [];
  const others = staged.length > 1 ? ` and ${formatCount(staged.length - 1)} more` : "";
  return [
    `What is staged for ${first}${others} stays staged, so the next commit would lack this undo. Stage again first.`,
  ];
}

function refusal(
  pending: PendingChanges,
  { path, cause, isClash }: UndoConflict,
  all: UndoConflict[],
): CallError {
  const others = all.length > 1 ? ` Files in the way: ${formatCount(all.length)}.` : "";
  const advice = isClash ? "Move what is in the way" : "Undo the later change first, or edit it by hand";
  const paths = takeFitting(
    all.map((each) => each.path),
    50,
    16 * KiB,
  ).taken;
  return new CallError(
    isClash ? "PATH_CONFLICT" : "FILE_VERSION_CONFLICT",
    `That change cannot be undone, so every file stays as it is: ${path} ${cause}.${others} ${advice}, or name only the other files in paths.`,
    { path, currentVersion: pending.saved(path)?.version ?? null, paths, conflictCount: all.length },
  );
}
