// The checks that reads and writes of a file share.
import { distance } from "fastest-levenshtein";
import { CallError } from "../base/errors.ts";
import { formatBytes } from "../base/limits.ts";
import { foldPath } from "../base/paths.ts";
import type { FileEntry, Files } from "./files.ts";
import { MAX_TEXT_BYTES, maxFileBytes } from "./size-rules.ts";
import { spellingDifference, whyAbsent } from "./spelling.ts";

/** The file at a path, if it is there and within that path's size limit. */
export function readableFile(files: Files, path: string): FileEntry {
  const file = files.find(path);
  if (!file) throw fileNotFound(files, path);
  requireWithinLimit(path, file.byteLength);
  return file;
}

export function fileNotFound(files: Files, path: string): CallError {
  const nearPaths = files
    .namesakes(path)
    .filter((other) => other !== path)
    .map((other) => ({ other, distance: distance(foldPath(path), foldPath(other)) }))
    .toSorted((a, b) => a.distance - b.distance)
    .slice(0, 3)
    .map(({ other }) => other);
  let advice = "workspace.files.list shows the files there are.";
  if (nearPaths.length > 0) advice = `Did you mean ${nearPaths.join(" or ")}?`;
  const [nearest] = nearPaths;
  if (nearest !== undefined && foldPath(nearest) === foldPath(path))
    advice += ` It is written with ${spellingDifference(path, nearest)}.`;
  advice = whyAbsent(files, path) ?? advice;
  if (files.countIn(path) > 0) advice = "It is a folder: list it with workspace.files.list.";
  return new CallError("FILE_NOT_FOUND", `There is no file ${path}. ${advice}`, { path, nearPaths });
}

/** For a tool that would take a link's target for the text of a source. */
export function isLink(path: string): CallError {
  const message = `${path} is a link, which is never followed. Name the file that it points at.`;
  return new CallError("INVALID_ARGUMENT", message, { path });
}

export function requireWithinLimit(path: string, byteLength: number): void {
  const limit = maxFileBytes(path);
  if (byteLength <= limit) return;
  throw new CallError(
    "FILE_TOO_LARGE",
    `${path} comes to ${formatBytes(byteLength)}, and a file at that path can have ${formatBytes(limit)}. Split it, or keep it elsewhere.`,
    { path, byteLength, limit },
  );
}

export function requireLineRange(path: string, totalLines: number, startLine: number, endLine: number): void {
  if (startLine <= Math.max(totalLines, 1) && endLine >= startLine) return;
  const message = `${path} has ${totalLines} lines. Give a startLine within them, and an endLine not before it.`;
  throw new CallError("INVALID_ARGUMENT", message);
}

export function requireTextSize(path: string, byteLength: number): void {
  requireWithinLimit(path, byteLength);
  if (byteLength > MAX_TEXT_BYTES) throw requiresBase64(path, `is over ${formatBytes(MAX_TEXT_BYTES)}`);
}

export function requiresBase64(path: string, cause: string): CallError {
  return new CallError(
    "FILE_REQUIRES_BASE64",
    `${path} ${cause}. Start again at offset 0 in base64, or write it in base64.`,
    { path },
  );
}

/** Without an `expected` version, any is accepted. */
export function requireManifest(
  files: Files,
  expected: string | undefined,
  message = "The workspace's files changed after you listed them. Check what changed, then repeat the call with the current manifestVersion.",
): void {
  if (expected === undefined) return;
  const manifestVersion = files.manifestVersion();
  if (expected === manifestVersion) return;
  throw new CallError("MANIFEST_CONFLICT", message, { manifestVersion, currentVersion: manifestVersion });
}

export function versionConflict(
  path: string,
  expected: string | null,
  currentVersion: string | null,
): CallError {
  let message = `${path} changed after you read it. Read it again, review the change, then repeat your edit.`;
  if (expected === null) message = `${path} already exists. Read it, then pass its version as fileVersion.`;
  if (currentVersion === null)
    message = `${path} does not exist now. To create it, pass null as fileVersion.`;
  return new CallError("FILE_VERSION_CONFLICT", message, { path, currentVersion });
}
