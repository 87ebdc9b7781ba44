// How a checkout's commits are related to each other, and to a project's.
import * as z from "zod/mini";
import type { JsonObject } from "../../shared/base/json.ts";
import { isRefusal } from "../base/errors.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import type { ScratchRepository } from "./scratch-repository.ts";

const MAX_OFFSET = 10_000;

const HistoryPage = z.object({
  commits: z.array(z.object({ commit: z.string(), parents: z.array(z.string()) })),
  nextOffset: z.nullable(z.number()),
});

/** The latest commits of the project's branch that the checkout has too. Undefined if `git.history` is not allowed. */
export async function commitsInBoth(
  git: ScratchRepository,
  client: HttpClient,
  { projectId, generation }: Project,
): Promise<string[] | undefined> {
  const [found, lacking, open] = [new Set<string>(), new Set<string>(), new Set<string>()];
  let ref: string | undefined;
  for (let offset: number | null = 0; offset !== null && offset <= MAX_OFFSET;) {
    const args: JsonObject = { projectId, generation, ref, offset, limit: offset === 0 ? 20 : 100 };
    const page = await client.call("git.history", args, HistoryPage).catch((error: unknown) => {
      if (!isRefusal(error, "TOOL_NOT_AVAILABLE")) throw error;
    });
    if (!page) return undefined;
    if (page.commits.length === 0) break;
    ref ??= page.commits[0]?.commit;
    const ids = page.commits.flatMap(({ commit, parents }) => [commit, ...parents]);
    const held = new Set(await git.commitsOf(ids));
    for (const { commit, parents } of page.commits) {
      open.delete(commit);
      if (held.has(commit)) {
        if (commit === ref) return [commit];
        continue;
      }
      lacking.add(commit);
      for (const parent of parents) if (!lacking.has(parent)) (held.has(parent) ? found : open).add(parent);
    }
    if (open.size === 0) break;
    offset = page.nextOffset;
  }
  return [...found];
}

/** The latest ancestor of `commit` that one of `others` also reaches. */
export async function latestShared(
  git: ScratchRepository,
  commit: string,
  others: string[],
): Promise<string | undefined> {
  if (others.length === 0) return undefined;
  if (others.includes(commit)) return commit;
  // Git exits with an error if there is no common ancestor.
  return (await git.lines(["merge-base", commit, ...others]).catch(() => []))[0];
}

const names = (listing: Buffer): string[] => listing.toString().split("\0").filter(Boolean);

/** The paths that differ between two commits. */
export async function differingPaths(
  git: ScratchRepository,
  from: string | undefined,
  to: string,
): Promise<string[]> {
  if (from === to) return [];
  const command = from ? ["diff-tree", from, to] : ["ls-tree", to];
  return names(await git.run(command.toSpliced(1, 0, "-r", "-z", "--name-only")));
}

/** The paths that differ between two commits, and those that were changed and changed back on the way. */
export async function touchedPaths(
  git: ScratchRepository,
  from: string | undefined,
  to: string,
): Promise<string[]> {
  const differing = await differingPaths(git, from, to);
  if (!from || from === to) return differing;
  const log = await git.run(["log", "-z", "--format=", "--name-only", "--no-renames", to, `^${from}`]);
  return [...new Set([...differing, ...names(log)])];
}
