import { type Dirent, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathProblem } from "../../shared/base/paths.ts";
import { ignoreMatcher } from "../../shared/git/objects/ignore.ts";
import { PRIVATE_MARKER } from "../base/storage.ts";
import { trackedPaths } from "../git/checkout.ts";
import type { PathNotice } from "../git/file-state.ts";
import { unreadable } from "../git/local-file.ts";

export interface Scan {
  /** The files and links to compare with the project. */
  paths: string[];
  /** A skipped folder stands for all that is in it. */
  skipped: PathNotice[];
}

type IsTracked = (path: string) => boolean;

/** Finds what a push considers. It follows no link, and reads no file but `.gitignore`. */
export function scanFolder(
  root: string,
  reasonToLeave: (path: string, entry: Dirent) => string | undefined,
): Scan {
  const scan: Scan = { paths: [], skipped: [] };
  const skip = (path: string, reason: string) => void scan.skipped.push({ path, reason });
  const ignores = ignoreMatcher((path) => {
    const location = join(root, path);
    return lstatSync(location, { throwIfNoEntry: false })?.isFile()
      ? readFileSync(location, "utf8")
      : undefined;
  });

  function scanEntries(prefix: string, outer: IsTracked): void {
    const folder = join(root, prefix);
    const entries = readdirSync(folder, { withFileTypes: true });
    const has = (name: string) => entries.some((entry) => entry.name === name);
    if (has(PRIVATE_MARKER)) return skip(prefix.slice(0, -1), "Bondpad's own data");
    const isTracked = has(".git") ? trackedByGit(folder, prefix) : outer;
    for (const entry of entries) if (entry.name !== ".git") scanEntry(prefix + entry.name, entry, isTracked);
  }

  function scanEntry(path: string, entry: Dirent, isTracked: IsTracked): void {
    if (ignores(entry.isDirectory() ? `${path}/` : path) && !isTracked(path))
      return skip(path, "ignored by .gitignore");
    const problem = nameProblem(path) ?? reasonToLeave(path, entry);
    if (problem) return skip(path, problem);
    if (!entry.isDirectory()) return void scan.paths.push(path);
    try {
      scanEntries(`${path}/`, isTracked);
    } catch (error) {
      skip(path, unreadable(path, error));
    }
  }

  scanEntries("", trackedByGit(root, ""));
  return scan;
}

/** Tells which paths under a folder Git tracks, or which hold a tracked file. Git is run at the first question. */
function trackedByGit(folder: string, prefix: string): IsTracked {
  let tracked: Set<string> | undefined;
  return (path) => (tracked ??= trackedPaths(folder)).has(path.slice(prefix.length));
}

function nameProblem(path: string): string | undefined {
  if (path.includes("\\")) return "backslash in the name, which a project would read as a folder";
  const problem = pathProblem(path);
  return problem && `invalid path: it ${problem}`;
}
