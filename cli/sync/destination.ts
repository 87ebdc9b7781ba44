// The only code that changes a user's folder. It checks each path from the root down, so no link is followed.
import {
  chmodSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  rmdirSync,
  rmSync,
  symlinkSync,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { ancestors, fileName, normalizePath, pathProblem } from "../../shared/base/paths.ts";
import type { FileMode } from "../../shared/files/files.ts";
import { replaceFile } from "../base/files.ts";
import { PRIVATE_MARKER } from "../base/storage.ts";
import { MAX_OVERSIZE_BYTES } from "../git/file-state.ts";
import { type LocalFile, readLocalFile } from "../git/local-file.ts";

/** What a folder has at a path. */
export type Occupant =
  | { kind: "nothing" }
  | { kind: "file"; file: LocalFile }
  /** Something that `--force` may remove: a file or link in a folder's place, or a file that no project could hold. */
  | { kind: "obstacle"; path: string; reason: string }
  /** A folder with files in it, which is never removed. */
  | { kind: "folder" }
  | { kind: "forbidden"; reason: string };

export function inspect(root: string, path: string): Occupant {
  if (path === "" || pathProblem(path) || normalizePath(path) !== path || fileName(path) === PRIVATE_MARKER) {
    return { kind: "forbidden", reason: "invalid path" };
  }
  for (const folder of ancestors(path)) {
    const stats = lstatSync(join(root, folder), { throwIfNoEntry: false });
    if (!stats) return { kind: "nothing" };
    if (!stats.isDirectory()) {
      const reason = `the ${stats.isSymbolicLink() ? "link" : "file"} ${folder} is in the way`;
      return { kind: "obstacle", path: folder, reason };
    }
    if (existsSync(join(root, folder, PRIVATE_MARKER)))
      return { kind: "forbidden", reason: "Bondpad's own data" };
  }
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (!stats) return { kind: "nothing" };
  if (stats.isDirectory()) return { kind: holdsFiles(join(root, path)) ? "folder" : "nothing" };
  const file = readLocalFile(root, path, MAX_OVERSIZE_BYTES);
  if ("problem" in file)
    return { kind: "obstacle", path, reason: `the file in the folder is in the way (${file.problem})` };
  return { kind: "file", file };
}

/** Replaces a path that `inspect` has cleared, atomically. */
export function writeFile(root: string, path: string, mode: FileMode, content: Buffer): void {
  const location = join(root, path);
  const old = lstatSync(location, { throwIfNoEntry: false });
  mkdirSync(dirname(location), { recursive: true });
  replaceFile(location, (draft) => {
    if (mode === "symlink") {
      symlinkSync(content, draft);
    } else {
      writeFileSync(draft, content, { flag: "wx", mode: mode === "executable" ? 0o777 : 0o666 });
      if (old?.isFile()) chmodSync(draft, permissions(old.mode, mode));
    }
    if (old?.isDirectory()) rmSync(location, { recursive: true });
  });
}

/** Removes a file, and the folders that it leaves empty. */
export function removeFile(root: string, path: string): void {
  unlinkSync(join(root, path));
  for (const folder of ancestors(path).toReversed()) {
    if (readdirSync(join(root, folder)).length > 0) return;
    rmdirSync(join(root, folder));
  }
}

/** A replaced file stays as private as it was. Whoever can read an executable can run it. */
function permissions(old: number, mode: FileMode): number {
  return (old & 0o666) | (mode === "executable" ? (old & 0o444) >> 2 : 0);
}

function holdsFiles(folder: string): boolean {
  return readdirSync(folder, { withFileTypes: true }).some(
    (entry) => !entry.isDirectory() || holdsFiles(join(folder, entry.name)),
  );
}
