// A folder without history gets a first commit in its project, so that later edits show as changes.
import * as z from "zod/mini";
import { BASELINE_BRANCH, BRANCHES } from "../../shared/git/objects/names.ts";
import { ServerError } from "../base/errors.ts";
import { say } from "../base/terminal.ts";
import type { HttpClient } from "../client/http.ts";
import type { Project } from "../client/projects.ts";
import { HistoryError } from "../git/checkout.ts";
import type { RemoteRefs } from "../git/remote.ts";
import type { Transfer } from "../git/send-history.ts";

const SUBJECT = "Baseline: the folder as Bondpad first saw it";

const Status = z.object({ head: z.nullable(z.string()), total: z.number() });
const History = z.object({
  commits: z.array(z.object({ parents: z.array(z.string()), subject: z.string() })),
});

/** Commits all files of a project that has no commit yet. */
export async function commitBaseline(client: HttpClient, { projectId, generation }: Project): Promise<void> {
  const place = { projectId, generation };
  try {
    const { head, total } = await client.call("git.status", place, Status);
    if (head !== null || total === 0) return;
    await client.call("git.stage", { ...place, paths: ["."] }, z.unknown());
    await client.call("git.commit", { ...place, message: SUBJECT, expectedHead: null }, z.unknown());
  } catch (error) {
    if (!(error instanceof ServerError)) throw error;
    say(`The project got no baseline commit, so every file shows as new. ${error.message}`);
  }
}

/**
 * Once the folder has a history of its own, moves a baseline on which nothing was committed to a branch of
 * its own. The project then takes the checkout's branch as an empty one would. Says whether it did.
 */
export async function setBaselineAside(transfer: Transfer, { branch, head }: RemoteRefs): Promise<boolean> {
  const { client, git, remote, project } = transfer;
  if (!head || branch === BASELINE_BRANCH || (await git.commitsOf([head]))[0]) return false;
  const place = { projectId: project.projectId, generation: project.generation };
  const history = await client
    .call("git.history", { ...place, ref: head, limit: 1 }, History)
    .catch((error: unknown) => {
      // A token may lack this tool. The push then says that the histories differ.
      if (!(error instanceof ServerError)) throw error;
    });
  const [last] = history?.commits ?? [];
  if (last?.subject !== SUBJECT || last.parents.length > 0) return false;
  await client
    .call("git.switch", { ...place, branch: BASELINE_BRANCH, create: true }, z.unknown())
    .catch((error: unknown) => {
      throw error instanceof ServerError
        ? new HistoryError(`the project's baseline commit is in the way. ${error.message}`)
        : error;
    });
  await remote.push([`:${BRANCHES}${branch}`]);
  say(`The project's baseline commit is now on the branch ${BASELINE_BRANCH}.`);
  return true;
}
