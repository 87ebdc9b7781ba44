import { z } from "zod";
import { KiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { comparePaths } from "../base/paths.ts";
import { offsetPage } from "../call/paging.ts";
import { ignoredIn } from "./objects/ignore.ts";
import { ORIGIN } from "./objects/names.ts";
import { type Change, headOf, type Repository } from "./objects/repository.ts";

const state = z.enum(["added", "modified", "deleted", "untracked", "conflicted"]).nullable();
export const statusEntry = z.object({ path: z.string(), index: state, worktree: state });

/** At most 50 entries and 32 KiB. The budget counts a response's two copies of them. */
export const gitPage = <T>(list: T[], offset: number) => offsetPage(list, offset, 50, 60 * KiB);

export function kindOf({ before, after }: Change): "added" | "modified" | "deleted" {
  if (!before) return "added";
  return after ? "modified" : "deleted";
}

/** How the saved files differ from the index, without the new ones that `.gitignore` covers. */
export function* unstagedChanges({ index, files }: Repository, scope: string): Work<Change[]> {
  const isIgnored = ignoredIn(files);
  const changes: Change[] = [];
  for (const change of index.unstaged(scope)) {
    if (change.before ?? !(yield* isIgnored(change.path))) changes.push(change);
    yield;
  }
  return changes;
}

/** `unstaged` spares a caller that has them already a second pass. */
export function* status(repository: Repository, offset: number, unstaged?: Change[]) {
  const { index, refs, commits } = repository;
  const entries = new Map<string, z.output<typeof statusEntry>>();
  for (const change of index.staged(""))
    entries.set(change.path, { path: change.path, index: kindOf(change), worktree: null });
  for (const change of unstaged ?? (yield* unstagedChanges(repository, ""))) {
    const { path } = change;
    const worktree = change.before ? kindOf(change) : "untracked";
    entries.set(path, { path, index: entries.get(path)?.index ?? null, worktree });
  }
  for (const path of index.conflicts())
    entries.set(path, { path, index: "conflicted", worktree: "conflicted" });

  const [branch, head] = [refs.branch(), headOf(repository)];
  const upstream = refs.get(ORIGIN + branch);
  const sorted = [...entries.values()].toSorted((a, b) => comparePaths(a.path, b.path));
  return {
    branch,
    head: head ?? null,
    upstream: upstream ? `origin/${branch}` : null,
    ahead: head && upstream ? yield* commits.countBeyond(head, [upstream]) : 0,
    behind: head && upstream ? yield* commits.countBeyond(upstream, [head]) : 0,
    merging: refs.merging() ?? null,
    total: sorted.length,
    ...gitPage(sorted, offset),
  };
}
