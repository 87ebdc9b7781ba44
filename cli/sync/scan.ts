import { type Dirent, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { pathProblem } from "../../shared/paths.ts";
import { PRIVATE_MARKER } from "../storage.ts";
import type { Notice } from "./file-state.ts";
import { IgnoreRules, trackedByGit } from "./ignore-rules.ts";
import { unreadable } from "./local-file.ts";

export interface Scan {
  /** The files and links to compare with the project. */
  paths: string[];
  /** A skipped folder stands for all that is in it. */
  skipped: Notice[];
}

interface Scope {
  rules: IgnoreRules;
  isTracked: (path: string) => boolean;
  /** Set inside an ignored folder, which is entered only for its tracked files. */
  ignored: boolean;
}

/** Finds what a push considers. It follows no link, and reads no file but `.gitignore`. */
export function scanFolder(root: string): Scan {
  const scan: Scan = { paths: [], skipped: [] };
  const skip = (path: string, reason: string) => void scan.skipped.push({ path, reason });

  function visitEntries(prefix: string, outer: Scope): void {
    const folder = join(root, prefix);
    const entries = readdirSync(folder, { withFileTypes: true });
    const named = (name: string) => entries.find((entry) => entry.name === name);
    if (named(PRIVATE_MARKER)) return skip(prefix.slice(0, -1), "Bondpad's own data");

    const scope = { ...outer };
    if (named(".git")) scope.isTracked = trackedByGit(folder, prefix);
    if (named(".gitignore")?.isFile()) {
      scope.rules = scope.rules.with(prefix, readFileSync(join(folder, ".gitignore"), "utf8"));
    }
    for (const entry of entries) if (entry.name !== ".git") visit(prefix + entry.name, entry, scope);
  }

  function visit(path: string, entry: Dirent, scope: Scope): void {
    const ignored = scope.ignored || scope.rules.ignores(entry.isDirectory() ? `${path}/` : path);
    if (ignored && !scope.isTracked(path)) return skip(path, "ignored by .gitignore");
    const problem = nameProblem(path);
    if (problem) return skip(path, problem);
    if (!entry.isDirectory()) return void scan.paths.push(path);
    try {
      visitEntries(`${path}/`, { ...scope, ignored, rules: scope.rules.inside(`${path}/`) });
    } catch (error) {
      skip(path, unreadable(path, error));
    }
  }

  visitEntries("", { rules: new IgnoreRules(), isTracked: trackedByGit(root, ""), ignored: false });
  return scan;
}

function nameProblem(path: string): string | undefined {
  if (path.includes("\\")) return "backslash in the name, which a project would read as a folder";
  const problem = pathProblem(path);
  return problem && `invalid path: it ${problem}`;
}
