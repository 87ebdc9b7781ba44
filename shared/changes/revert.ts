// One file's part of an undo: a three-way merge whose base is the file as the change left it.
import type { Work } from "../base/pacer.ts";
import { isBinary } from "../base/text.ts";
import { mergeTextInSteps } from "../diff/merge-text.ts";
import {
  type FileEntry,
  type Files,
  type PendingFile,
  sameFile,
  type VersionAndMode,
} from "../files/files.ts";
import { pendingFile } from "../files/pending-changes.ts";
import { requireWithinLimit } from "../files/refusals.ts";
import { MAX_TEXT_BYTES } from "../files/size-rules.ts";
import type { ChangeLog } from "./log.ts";

/** A conflict completes the sentence that starts with the file's path. */
export type Reverted = { file: PendingFile } | { conflict: string };

const isPlain = ({ mode }: VersionAndMode) => mode === "file" || mode === "executable";

const NOT_KEPT = { conflict: "needs a version that a later change replaced, which was too large to keep" };

export function restored(log: ChangeLog, path: string, { version, mode }: VersionAndMode): Reverted {
  const file = log.stored(path, version, mode);
  return file ? { file } : NOT_KEPT;
}

/** What `current` becomes when the change from `before` to `after` is undone. */
export function* reverted(
  log: ChangeLog,
  files: Files,
  current: FileEntry,
  before: VersionAndMode,
  after: VersionAndMode,
): Work<Reverted> {
  const { path } = current;
  if (sameFile(current, before) || sameFile(before, after)) return { file: current };
  if (sameFile(current, after)) return restored(log, path, before);
  if (![current, before, after].every(isPlain))
    return { conflict: "has changed since, and a link or a submodule cannot be merged by line" };

  const mode = current.mode === after.mode ? before.mode : current.mode;
  if (before.version === after.version || before.version === current.version)
    return { file: { ...current, mode } };
  if (current.version === after.version) return restored(log, path, { version: before.version, mode });

  const [base, theirs] = [after, before].map(({ version }) => log.stored(path, version, mode));
  if (!base || !theirs) return NOT_KEPT;
  if ([base, current, theirs].some(({ byteLength }) => byteLength > MAX_TEXT_BYTES))
    return { conflict: "has changed since, and is too large to merge by line" };
  const sides = { base: files.bytes(base), ours: files.bytes(current), theirs: files.bytes(theirs) };
  if (Object.values(sides).some(isBinary))
    return { conflict: "has changed since, and a binary file cannot be merged by line" };
  const { bytes, clean, tooComplex } = yield* mergeTextInSteps(sides, "undo");
  if (tooComplex) return { conflict: "has changed since, in too many ways to merge by line" };
  if (!clean) return { conflict: "has been edited since, in or right beside the same lines" };
  requireWithinLimit(path, bytes.length);
  return { file: pendingFile(path, bytes, mode) };
}
