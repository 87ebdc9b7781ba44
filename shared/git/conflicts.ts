// Showing and resolving one file of a merge that ended in conflicts.
import { Buffer } from "node:buffer";
import { z } from "zod";
import { invalidArgument } from "../base/errors.ts";
import { KiB } from "../base/limits.ts";
import { asBuffer, decode, decodeLeniently, isBinary } from "../base/text.ts";
import { facts } from "../call/forms.ts";
import { type Choice, firstMarkerLine, splitAtConflicts, withChoices } from "../diff/conflict-markers.ts";
import { MAX_TEXT_BYTES } from "../files/size-rules.ts";
import type { Quota } from "../storage/quota.ts";
import type { Side } from "./merge/terms.ts";
import { objectId } from "./objects/formats.ts";
import { gitConflict, headOf, type Repository, savedEntry, type Version } from "./objects/repository.ts";
import { fileIn } from "./objects/trees.ts";
import { putBack } from "./restore.ts";
import { updateIndex } from "./staging.ts";
import { fileFacts } from "./uncommitted.ts";

/** A form's encoding can triple a text, which must still fit in one request. */
export const MAX_EDITED_BYTES = 128 * KiB;
export const MAX_CHOICES = 200;

export const conflictedFile = z.object({
  branch: z.string(),
  head: z.string(),
  merging: z.string(),
  /** Which sides have a file at this path, and whether one is saved there. */
  has: z.object({ ours: z.boolean(), theirs: z.boolean(), saved: z.boolean() }),
  hasMarkers: z.boolean(),
  /** Empty also where the markers cannot be read, or are too many. */
  conflicts: z.array(z.object({ line: z.int(), ours: z.string(), theirs: z.string() })),
  /** Absent where a browser's text box would not give the same bytes back. */
  text: z.string().optional(),
  shown: facts,
});
export type ConflictedFile = z.output<typeof conflictedFile>;

function sideOf(git: Repository, path: string, side: Side) {
  const commit = side === "ours" ? headOf(git) : git.refs.merging();
  return fileIn(git.objects, git.commits.treeOf(commit), path);
}

/** Markers can make a file of the largest size twice as long. */
function savedText({ files }: Repository, path: string): Uint8Array | undefined {
  const file = files.find(path);
  if (!file || !["file", "executable"].includes(file.mode) || file.byteLength > 3 * MAX_TEXT_BYTES)
    return undefined;
  const bytes = files.bytes(file);
  return isBinary(bytes) ? undefined : bytes;
}

const hasOneLineEnding = (text: string) => !text.includes("\r") || !/\r(?!\n)|(?<!\r)\n/.test(text);

export function showConflict(git: Repository, path: string): ConflictedFile | null {
  const [head, merging] = [headOf(git), git.refs.merging()];
  if (!head || !merging || !git.index.conflicts().includes(path)) return null;
  const [file, bytes] = [git.files.find(path), savedText(git, path)];
  const text = bytes ? decodeLeniently(bytes) : "";
  const conflicts = splitAtConflicts(text)?.filter((part) => typeof part !== "string") ?? [];
  const editable = bytes && file?.isUtf8 && bytes.length <= MAX_EDITED_BYTES && hasOneLineEnding(text);
  const has = (side: Side) => sideOf(git, path, side) !== undefined;
  return {
    branch: git.refs.branch(),
    head,
    merging,
    has: { ours: has("ours"), theirs: has("theirs"), saved: file !== undefined },
    hasMarkers: firstMarkerLine(text) !== undefined,
    conflicts: conflicts.length > MAX_CHOICES ? [] : conflicts,
    text: editable ? decode(bytes) : undefined,
    shown: fileFacts(git, path),
  };
}

/** With none of these, the file stays as it is saved. */
interface Resolution {
  side?: Side;
  choices?: Choice[];
  /** With LF line breaks. The file keeps its own kind. */
  text?: string;
}

/** Saves a file's resolution, and stages it. */
export function* resolveConflict(git: Repository, path: string, resolution: Resolution, quota: Quota) {
  if (!git.index.conflicts().includes(path)) throw gitConflict("no_merge", `${path} has no conflict.`);
  const { side, choices, text } = resolution;
  if (side) yield* putBack(git, new Map([[path, sideOf(git, path, side)]]), quota);
  else if (choices || text !== undefined)
    yield* putBack(git, new Map([[path, rewritten(git, path, resolution)]]), quota);
  yield* updateIndex(git.index, new Map([[path, savedEntry(git, path)]]));
}

function rewritten(git: Repository, path: string, { choices = [], text }: Resolution): Version {
  // Latin-1 gives each byte a character of its own, so a file in any encoding keeps its bytes.
  const saved = asBuffer(savedText(git, path) ?? new Uint8Array()).toString("latin1");
  const bytes = text === undefined ? chosenBytes(saved, choices) : editedBytes(saved, text);
  const mode = git.files.find(path)?.mode ?? "file";
  return { id: objectId("blob", bytes), mode, size: bytes.length, bytes: () => bytes };
}

function chosenBytes(saved: string, choices: Choice[]): Uint8Array {
  const chosen = withChoices(saved, choices);
  if (chosen === undefined) throw invalidArgument("choices", "Choose a side for each conflict.");
  return Buffer.from(chosen, "latin1");
}

function editedBytes(saved: string, text: string): Uint8Array {
  const line = firstMarkerLine(text);
  if (line) throw invalidArgument("text", `Line ${line} still has a conflict marker. Remove each of them.`);
  return Buffer.from(saved.includes("\r\n") ? text.replaceAll("\n", "\r\n") : text);
}
