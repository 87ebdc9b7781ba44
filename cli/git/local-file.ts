import { constants, lstatSync, readFileSync, readlinkSync } from "node:fs";
import { sha256 } from "../../shared/base/hash.ts";
import { formatBytes } from "../../shared/base/limits.ts";
import { maxFileBytes } from "../../shared/files/size-rules.ts";
import { errorCode } from "../base/errors.ts";
import { withOpenFile } from "../base/files.ts";
import type { FileState } from "./file-state.ts";

export interface LocalFile extends FileState {
  content: Buffer;
}

/** A file or link as a project would store it, or the reason why it cannot be stored. */
export function readLocalFile(
  root: string,
  path: string,
  limit = maxFileBytes(path),
): LocalFile | { problem: string } {
  const location = `${root}/${path}`;
  try {
    const stats = lstatSync(location);
    if (stats.isSymbolicLink()) return withVersion("symlink", readlinkSync(location, "buffer"));
    if (!stats.isFile()) return { problem: "special file: a pipe, socket or device" };
    if (stats.size > limit) return tooLarge(path);
    return withVersion(
      stats.mode & constants.S_IXUSR ? "executable" : "file",
      withOpenFile(location, (descriptor) => readFileSync(descriptor)),
    );
  } catch (error) {
    return { problem: unreadable(path, error) };
  }
}

export const tooLarge = (path: string) => ({
  problem: `too large: over the limit of ${formatBytes(maxFileBytes(path))}`,
});

/** Explains why the system would not read a path. Any other error is thrown on. */
export function unreadable(path: string, error: unknown): string {
  const code = errorCode(error);
  if (!code) throw error;
  // Node lists such a name with U+FFFD in place of its bytes, and then cannot find it.
  if (code === "ENOENT" && path.includes("\uFFFD")) return "invalid path: its name is not UTF-8";
  return `unreadable (${code})`;
}

export function withVersion(mode: FileState["mode"], content: Buffer): LocalFile {
  return { mode, content, version: sha256(content) };
}
