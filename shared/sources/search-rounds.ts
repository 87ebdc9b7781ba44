// Shares one search's time and bytes among many projects, and counts what they did not suffice for.
import pMap from "p-map";
import { MiB, SECOND } from "../base/limits.ts";
import { pacer } from "../base/pacer.ts";

/** How much text is read of one project, and in one round. Every path is ranked, whatever is read. */
const PROJECT_BUDGET = 32 * MiB;
const ROUND_BUDGET = 512 * MiB;
/** No project is begun after this, since clients give up on a call after about a minute. */
export const SEARCH_SECONDS = 30;
/** A limit beside the deadline, since the clock may stand still on Cloudflare. */
const MAX_PROJECTS = 5000;

/** How the runtime marks the errors of an object that is swamped or has restarted, which must not end the search. */
const isTransient = (error: unknown) =>
  error instanceof Error && ("overloaded" in error || "retryable" in error);

/** `rank` gives undefined for a project that is closed to the search. */
export async function searchInRounds<Project, Answer extends { isWhole: boolean }>(
  projects: Project[],
  rank: (project: Project, byteBudget: number) => Promise<Answer | undefined>,
) {
  const deadline = Date.now() + SEARCH_SECONDS * SECOND;
  const answers = new Map<Project, Answer | undefined>();
  const shareOf = ({ length }: Project[]) => Math.min(PROJECT_BUDGET, ROUND_BUDGET / length);
  const pace = pacer();
  let pause: Promise<void> | undefined;
  async function round(some: Project[]): Promise<void> {
    const search = async (project: Project) => {
      // All wait for the same pause: while any call is ready to run, workerd serves no timer and no socket.
      await (pause ??= pace()?.finally(() => (pause = undefined)));
      if (Date.now() >= deadline) return;
      try {
        answers.set(project, await rank(project, shareOf(some)));
      } catch (error) {
        if (!isTransient(error)) throw error;
      }
    };
    await pMap(some, search, { concurrency: 6 });
  }
  const unfinished = () => projects.filter((project) => answers.get(project)?.isWhole === false);

  const first = projects.slice(0, MAX_PROJECTS);
  await round(first);
  // Most projects are small, so the few large ones can have far more than an equal share.
  if (shareOf(unfinished()) >= 2 * shareOf(first)) await round(unfinished());
  return {
    answers: projects.map((project) => ({ project, answer: answers.get(project) })),
    leftOut: projects.length - answers.size,
    readInPart: unfinished().length,
  };
}
