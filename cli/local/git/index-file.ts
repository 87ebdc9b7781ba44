// The checkout's index, as Git's plumbing reads and writes it.
import { copyFileSync, renameSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { CallError } from "../../../shared/base/errors.ts";
import { modeOf, NO_OBJECT, OCTAL_MODES } from "../../../shared/git/objects/formats.ts";
import type { Entry } from "../../../shared/git/objects/repository.ts";
import { errorCode } from "../../base/errors.ts";
import { stampOf, statsOf } from "../files/disk.ts";
import type { Git } from "./program.ts";

export interface IndexFile {
  stamp: string;
  /** A conflicted path has our side here. */
  entries: Map<string, Entry>;
  conflicts: Set<string>;
  /** Paths at which Git is told not to look, as in a sparse checkout. */
  unwatched: Set<string>;
  /** The paths whose files Git cannot vouch for by their times, each with the mode that it would give it. */
  suspects: Map<string, Entry["mode"] | undefined>;
}

/** By stage: 0 for a plain entry, and for a conflict 1 to 3, which are the base, ours and theirs. */
export type Stages = (Entry | undefined)[];

export function entryFrom(octal: string, id: string): Entry | undefined {
  const mode = Number(octal) === 0 ? "tree" : modeOf(octal);
  return mode === "tree" ? undefined : { id, mode };
}

export function readIndexFile(git: Git): IndexFile {
  const stamp = stampOf(statsOf(git.ownFile("index")));
  const index: IndexFile = {
    stamp,
    entries: new Map(),
    conflicts: new Set(),
    unwatched: new Set(),
    suspects: new Map(),
  };
  for (const record of git.records(["ls-files", "-z", "--stage", "-v"])) {
    const [, tag = "", octal = "", id = "", stage, path = ""] =
      /^(.) (\d+) (\w+) (\d)\t(.*)$/s.exec(record) ?? [];
    const entry = entryFrom(octal, id);
    if (entry && (stage === "0" || stage === "2")) index.entries.set(path, entry);
    if (stage !== "0") index.conflicts.add(path);
    if (/[Sa-z]/.test(tag)) index.unwatched.add(path);
  }
  const fields = git.records(["diff-files", "-z", "--raw", "--no-renames", "--ignore-submodules=all"]);
  for (let at = 0; at < fields.length; at += 2) {
    const [[, octal = "", , , status], path = ""] = [(fields[at] ?? "").split(" "), fields[at + 1]];
    index.suspects.set(path, entryFrom(octal, NO_OBJECT)?.mode);
    // `git add --intent-to-add` stages nothing yet.
    if (status === "A" && !index.conflicts.has(path)) index.entries.delete(path);
  }
  return index;
}

/** Holds Git's own lock, and puts the new index in place only if `alongside` succeeds too. */
export function writeIndexFile(
  git: Git,
  stamp: string,
  changes: Map<string, Stages>,
  alongside: () => void,
): void {
  const [file, lock] = [git.ownFile("index"), git.ownFile("index.lock")];
  const draft = git.ownFile(`index.bondpad-${process.pid}`);
  try {
    writeFileSync(lock, "", { flag: "wx" });
  } catch (error) {
    const message = `Git's index cannot be locked (${errorCode(error)}). Let other Git commands end, and check for a stale index.lock.`;
    throw new CallError("UNAVAILABLE", message);
  }
  try {
    const stats = statsOf(file);
    if (stampOf(stats) !== stamp)
      throw new CallError("UNAVAILABLE", "Git's index changed during the call. Try again.");
    if (stats) {
      copyFileSync(file, draft);
      // Git distrusts the entries that are as new as the index, so the copy must not seem newer.
      utimesSync(draft, stats.atime, Math.floor(stats.mtimeMs / 1000));
    }
    const variables = { GIT_INDEX_FILE: draft };
    git.run(["update-index", "-z", "--index-info"], {
      input: [...changes].flatMap(recordsOf).join(""),
      variables,
    });
    git.tryRun(["update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh"], { variables });
    alongside();
    renameSync(draft, file);
  } finally {
    rmSync(draft, { force: true });
    rmSync(lock, { force: true });
  }
}

function recordsOf([path, stages]: [string, Stages]): string[] {
  const added = stages.map((entry, stage) =>
    entry ? `${OCTAL_MODES[entry.mode]} ${entry.id} ${stage}\t${path}\0` : "",
  );
  return [`0 ${NO_OBJECT}\t${path}\0`, ...added];
}
