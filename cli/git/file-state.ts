import { MiB } from "../../shared/base/limits.ts";
import { type FileMode, sameFile } from "../../shared/files/files.ts";

/** No project holds a larger file, even from Git. */
export const MAX_OVERSIZE_BYTES = 16 * MiB;

/** All that push and pull compare of a file. Where a state is expected, undefined means no file. */
export interface FileState {
  mode: FileMode;
  /** The SHA-256 of the content, or of a link's target. */
  version: string;
}

export type FileStates = Map<string, FileState>;

/** Stands for a last agreed state that is not known. It equals no file, so any difference is a conflict. */
export const UNSURE: FileState = { mode: "file", version: "unsure" };

/** A path that was left alone, and why. */
export interface PathNotice {
  path: string;
  reason: string;
}

type Side = FileState | undefined;

/** What to do with one path when changes flow from `source` to `target`, given what they last agreed on. */
export function compare(source: Side, target: Side, agreed: Side): "equal" | "keep" | "copy" | "conflict" {
  if (sameFile(source, target)) return "equal";
  if (sameFile(source, agreed)) return "keep";
  return sameFile(target, agreed) ? "copy" : "conflict";
}

export function describeConflict(local: Side, remote: Side, agreed: Side): string {
  if (!agreed) return "differs between the folder and the project";
  if (sameFile(agreed, UNSURE))
    return "differs, and since Git moved the checkout either side may hold an edit";
  if (!local) return "deleted in the folder, changed in the project";
  if (!remote) return "changed in the folder, deleted in the project";
  return "changed in both the folder and the project";
}
