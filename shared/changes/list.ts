import { z } from "zod";
import { KiB } from "../base/limits.ts";
import { takeFitting } from "../base/response-budget.ts";
import { isoTime } from "../base/text.ts";
import type { Cursor } from "../call/paging.ts";
import { FILE_MODES } from "../files/files.ts";
import { changeAuthor } from "./author.ts";
import type { ChangeLog, LoggedChange, LoggedFile } from "./log.ts";

/** The limits on the files that are shown for each change in a list. */
const MAX_LISTED_FILES = 100;
const LISTED_BUDGET = 48 * KiB;
/** The budget for the files of a change that is asked for by its ID. It leaves room for the author's names. */
const PAGED_BUDGET = 100 * KiB;

export const changedFile = z.object({
  path: z.string(),
  before: z.string().nullable(),
  after: z.string().nullable(),
  beforeMode: z.enum(FILE_MODES).optional(),
  afterMode: z.enum(FILE_MODES).optional(),
});

export const listedChange = z.object({
  changeId: z.string(),
  time: z.string(),
  ...changeAuthor.shape,
  fileCount: z.int(),
  files: z.array(changedFile),
  filesTruncated: z.boolean().optional(),
  tooLargeToUndo: z.boolean().optional(),
});

interface Request {
  changeId?: string;
  path?: string;
  since?: string;
  limit: number;
}

export function listChanges(log: ChangeLog, { changeId, path = "", since, limit }: Request, cursor: Cursor) {
  const from = since === undefined ? 0 : Date.parse(since);
  const dropped = log.droppedUntil();
  const gap = dropped !== null && dropped >= from && { expiredUntil: isoTime(dropped) };
  if (changeId !== undefined) {
    const change = log.get(changeId);
    const files = log.filesOf(change, path, cursor.position(z.string()));
    const { taken, more } = takeFitting(files.map(describeFile), Infinity, PAGED_BUDGET);
    return {
      changes: [describeChange(change, taken, more)],
      nextCursor: more ? cursor.seal(taken.at(-1)?.path) : null,
    };
  }

  const found = log.find(path, from, cursor.position(z.int()) ?? Number.MAX_SAFE_INTEGER, limit + 1);
  const listed = found.values().map((change) => {
    const files = log.filesOf(change, path).map(describeFile);
    const { taken, more } = takeFitting(files, MAX_LISTED_FILES, LISTED_BUDGET);
    return describeChange(change, taken, more);
  });
  const numberOf = (entry: { changeId: string }) => found.find(({ id }) => id === entry.changeId)?.number;
  const { entries, nextCursor } = cursor.page(listed, limit, numberOf);
  const note = path !== "" && nextCursor === null && noteOn(path, entries.at(-1));
  return { changes: entries, nextCursor, ...gap, ...(note && { note }) };
}

/** Why a path's list may lack what the caller looks for. */
function noteOn(path: string, oldest: ReturnType<typeof describeChange> | undefined): string | undefined {
  if (!oldest) return "No kept change is at this path, which must be a file or a folder, not a pattern.";
  const mayBeRenamed =
    oldest.fileCount > 1 && oldest.files.some((file) => file.path === path && !file.before);
  return mayBeRenamed
    ? "The oldest of these changes may have renamed the file. Its earlier ones are under its earlier name."
    : undefined;
}

export function describeChange(change: LoggedChange, files: z.output<typeof changedFile>[], more: boolean) {
  return {
    changeId: change.id,
    time: isoTime(change.time),
    ...changeAuthor.parse(JSON.parse(change.author)),
    fileCount: change.fileCount,
    files,
    ...(more && { filesTruncated: true }),
    ...(!change.isWhole && { tooLargeToUndo: true }),
  };
}

/** Modes are shown where they changed. */
export function describeFile({ path, before, after, beforeMode, afterMode }: Omit<LoggedFile, "renamedTo">) {
  const modes = beforeMode && afterMode && beforeMode !== afterMode && { beforeMode, afterMode };
  return { path, before, after, ...modes };
}
