// What keeps a draft from being merged, and how to say it.
import { filter, type Work } from "../../base/pacer.ts";
import { comparePaths } from "../../base/paths.ts";
import { asBuffer } from "../../base/text.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import { CONFLICT_KINDS } from "../../git/merge/terms.ts";
import { type Change, conflictOver } from "../../git/objects/repository.ts";
import type { Draft } from "../store/draft.ts";
import type { LeftConflict } from "../store/left-conflicts.ts";
import type { DraftWorkspace, FileVersion } from "./changes.ts";
import { SAVED_NAME } from "./three-way.ts";

/** What each kind of conflict means for the draft's files, once an update has met it. */
export const LEFT_BY_UPDATE = Object.fromEntries(
  Object.entries(CONFLICT_KINDS).map(([kind, message]) => [
    kind,
    message.replace("Ours is", "The draft's is").replace("Our mode", "The draft's mode"),
  ]),
);

const MARKER = new RegExp(String.raw`^(?:<{3,} drafts/[a-z0-9-]+|>{3,} ${SAVED_NAME})(?::.*)?$`, "gm");
/** A merged text holds up to two whole files, and may have been edited since. */
const MAX_MARKED_BYTES = 4 * MAX_TEXT_BYTES;

function markersIn(version: FileVersion | undefined): number {
  if (!version?.file.byteLength || version.file.byteLength > MAX_MARKED_BYTES) return 0;
  return asBuffer(version.bytes()).toString("latin1").match(MARKER)?.length ?? 0;
}

/** What an update left, and nobody has resolved. Markers are found wherever they have been moved or copied. */
export function* unresolvedIn(
  { drafts }: DraftWorkspace,
  draft: Draft,
  changes: Change<FileVersion>[],
): Work<LeftConflict[]> {
  const kinds = new Map(drafts.conflicts.of(draft).map(({ path, kind }) => [path, kind]));
  const marked = yield* filter(changes, ({ before, after }) => {
    const count = markersIn(after);
    return count > 0 && count > markersIn(before);
  });
  for (const { path } of marked) kinds.set(path, "content");
  return Array.from(kinds, ([path, kind]) => ({ path, kind })).sort((a, b) => comparePaths(a.path, b.path));
}

export const HOW_TO_RESOLVE =
  "Edit each in the draft and remove its markers, or keep one without markers as it is: give it to drafts.update in resolved.";

export function requireResolved(unresolved: LeftConflict[]): void {
  if (unresolved.length === 0) return;
  throw conflictOver(
    "unresolved_conflicts",
    unresolved.map(({ path }) => path),
    (named) => `An update left conflicts in ${named}. ${HOW_TO_RESOLVE}`,
  );
}
