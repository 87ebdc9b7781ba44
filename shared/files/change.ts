// Every tool that changes files comes down to a list of changes, applied in order, all or none.
import { Buffer } from "node:buffer";
import { CallError, invalidArgument } from "../base/errors.ts";
import { formatBytes, MiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import type { Quota } from "../storage/quota.ts";
import { boundedDiff } from "./diff.ts";
import { applyEdits, type Edit } from "./edit.ts";
import type { FileMode, Files, PendingFile } from "./files.ts";
import { pathConflict, PendingChanges, pendingFile } from "./pending-changes.ts";
import type { Encoding } from "./read.ts";
import { fileNotFound, requireManifest, requireTextSize, versionConflict } from "./refusals.ts";

type Write = { op: "write"; content: string; encoding?: Encoding; mode?: FileMode };

export type RequestedChange = { path: string; fileVersion: string | null } & (
  | Write
  | { op: "edit"; edits: Edit[] }
  | { op: "rename"; newPath: string }
  | { op: "delete" }
);

export interface ChangeOptions {
  quota: Quota;
  manifestVersion?: string;
  dryRun?: boolean;
}

const LF = 0x0a;

/** Edited files stay in memory until they are saved, and each edit searches its whole file. */
const MAX_EDITED_BYTES = 16 * MiB;
const MAX_SEARCHED_BYTES = 64 * MiB;

export function* changeFiles(
  files: Files,
  changes: RequestedChange[],
  { quota, manifestVersion, dryRun }: ChangeOptions,
) {
  const pending = new PendingChanges(files);
  if (manifestVersion !== undefined) {
    // A stale file is reported before a stale manifest, since it tells the caller more.
    const touched = new Set<string>();
    for (const change of changes) {
      if (!touched.has(change.path)) requireVersion(files, pending, change);
      touched.add(change.path).add(change.op === "rename" ? change.newPath : change.path);
      yield;
    }
    requireManifest(files, manifestVersion);
  }

  const byteCounts = { edited: 0, searched: 0 };
  for (const change of changes) {
    yield* applyChange(files, pending, change, byteCounts);
    yield;
  }
  pending.requireWithin(quota);
  if (!dryRun) pending.commit();
  return { pending, manifestVersion: files.manifestVersion() };
}

/** Changes one file, and describes it as it is afterwards. */
export function* changeFile(files: Files, change: RequestedChange, options: ChangeOptions) {
  const { pending, manifestVersion } = yield* changeFiles(files, [change], options);
  const path = change.op === "rename" ? change.newPath : change.path;
  const file = pending.find(path);
  if (!file) throw fileNotFound(files, path);
  return {
    result: { path, version: file.version, byteLength: file.byteLength, manifestVersion },
    bytes: () => pending.bytes(file),
  };
}

export function* editFile(files: Files, change: RequestedChange & { op: "edit" }, options: ChangeOptions) {
  const saved = files.find(change.path);
  const before = saved?.version === change.fileVersion ? files.bytes(saved) : new Uint8Array();
  const { result, bytes } = yield* changeFile(files, change, options);
  return { ...result, ...(yield* boundedDiff(change.path, before, bytes())) };
}

function* applyChange(
  files: Files,
  pending: PendingChanges,
  change: RequestedChange,
  byteCounts: { edited: number; searched: number },
): Work<void> {
  const { path } = change;
  const current = requireVersion(files, pending, change);
  if (change.op === "write") {
    const content = contentOf(path, change);
    // The link would be lost, and the text with it, as a target that leads nowhere.
    if (!change.mode && current?.mode === "symlink" && content.includes(LF)) throw linesInLink(path);
    return pending.put(path, pendingFile(path, content, change.mode ?? current?.mode));
  }
  if (!current) throw fileNotFound(files, path);

  switch (change.op) {
    case "delete":
      return pending.remove(path);
    case "rename":
      if (pending.find(change.newPath))
        throw pathConflict(change.newPath, `${change.newPath} already exists.`);
      pending.remove(path);
      return pending.put(change.newPath, current);
    case "edit": {
      requireTextSize(path, current.byteLength);
      const edited = yield* applyEdits(path, pending.bytes(current), change.edits, (byteLength) => {
        byteCounts.searched += byteLength;
        if (byteCounts.searched > MAX_SEARCHED_BYTES) throw tooManyEdits();
      });
      requireTextSize(path, edited.length);
      byteCounts.edited += Math.max(current.byteLength, edited.length);
      if (byteCounts.edited > MAX_EDITED_BYTES) throw tooManyEdits();
      return pending.put(path, pendingFile(path, edited, current.mode));
    }
  }
}

function requireVersion(
  files: Files,
  pending: PendingChanges,
  { op, path, fileVersion }: RequestedChange,
): PendingFile | undefined {
  const current = pending.find(path);
  if (!current && op !== "write") throw fileNotFound(files, path);
  const currentVersion = current?.version ?? null;
  if (currentVersion === fileVersion) return current;

  if (!pending.changes.has(path)) throw versionConflict(path, fileVersion, currentVersion);
  const message = `An earlier entry of this call changes ${path}. Join the two, or pass ${currentVersion} as this one's fileVersion.`;
  throw new CallError("FILE_VERSION_CONFLICT", message, { path, currentVersion });
}

function contentOf(path: string, { content, encoding = "utf-8" }: Write): Uint8Array {
  const bytes = Buffer.from(content, encoding);
  if (encoding === "utf-8") requireTextSize(path, bytes.length);
  // The decoder skips whatever it cannot read, so only a round trip shows that nothing was lost.
  else if (bytes.toString("base64") !== content) {
    const message = `The content of ${path} is not valid base64. Use the standard alphabet, with padding and without line breaks.`;
    throw invalidArgument("content", message, { path });
  }
  return bytes;
}

function linesInLink(path: string): CallError {
  const message = `${path} is a link, so its content is its target, which has no line end. Write to the file that it points at, or apply a write with mode file to replace the link.`;
  return invalidArgument("content", message, { path });
}

function tooManyEdits(): CallError {
  const [edited, searched] = [MAX_EDITED_BYTES, MAX_SEARCHED_BYTES].map(formatBytes);
  const message = `One call can edit ${edited} of files, and search ${searched} (each file's size times its edits). Split the call.`;
  return new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
}
