// One search over every project that a caller can read.
import { z } from "zod";
import { withinPins } from "../../shared/access/admission.ts";
import type { Project } from "../../shared/access/projects.ts";
import { CallError, type ErrorCode } from "../../shared/base/errors.ts";
import type { JsonObject } from "../../shared/base/json.ts";
import { takeFitting } from "../../shared/base/response-budget.ts";
import { formatCount } from "../../shared/base/text.ts";
import type { InternalAction } from "../../shared/call/action.ts";
import { workspaceOf } from "../../shared/call/env.ts";
import { since } from "../../shared/call/guard.ts";
import type { OrganizationContext } from "../../shared/edge/actions/contexts.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";
import { describeDocument } from "../../shared/sources/documents.ts";
import { MAX_RESULTS, rankFiles } from "../../shared/sources/rank.ts";
import { SEARCH_SECONDS, searchInRounds } from "../../shared/sources/search-rounds.ts";
import { stillAllowed } from "./guard.ts";

/** A project that refuses with one of these is left out, and the search goes on. */
const LEFT_OUT: ErrorCode[] = [
  "NDA_PROJECT_PROTECTED",
  "NDA_PROTECTION_UNVERIFIED",
  "GENERATION_CONFLICT",
  "PROJECT_NOT_FOUND",
];

export const rankProject = defineInternalAction({
  name: "search.project",
  opensWith: "search",
  input: { query: z.string(), byteBudget: z.number() },
  output: z.object({
    ranked: z.array(z.object({ path: z.string(), score: z.number() })),
    isWhole: z.boolean(),
    since,
  }),
  *run({ query, byteBudget }, { workspace }) {
    return { ...(yield* rankFiles(workspace, query, byteBudget)), since: workspace.guard.read() };
  },
});

function readableProjects({ organization, connection, route }: OrganizationContext): Project[] {
  return organization.projects
    .list(connection.user)
    .filter(
      ({ projectId, role, state }) =>
        role !== null && state === "active" && withinPins(projectId, route, connection),
    );
}

/** Each project's best files. A project that is protected at any moment of the search gives none. */
export async function rankProjects(query: string, context: OrganizationContext) {
  const { env, principal, call, connection } = context;
  async function ask<Result>(
    { projectId, slug, state }: Project,
    action: InternalAction<Result>,
    args: JsonObject,
  ) {
    const admission = {
      ...principal,
      projectId,
      projectSlug: slug,
      projectState: state,
      author: connection.user,
      via: connection.name,
      workspaceBytes: null,
      inConsole: false,
      ownsProject: false,
    };
    const outcome = await workspaceOf(env, principal.organizationId, projectId).call(admission, {
      ...call,
      action: action.name,
      args,
    });
    if (!outcome.error) return action.output.parse(outcome.value);
    if (!LEFT_OUT.includes(outcome.error.code)) throw CallError.from(outcome.error);
    return undefined;
  }

  const isNamed = ({ slug }: Project) => Number(query.toLowerCase().includes(slug));
  const { answers, ...gaps } = await searchInRounds(
    readableProjects(context).toSorted((a, b) => isNamed(b) - isNamed(a)),
    (project, byteBudget) => ask(project, rankProject, { query, byteBudget }),
  );
  // Keep twice as many projects as there can be results, in case some have just come under NDA protection.
  const best = answers
    .filter(({ answer }) => answer?.ranked.length)
    .toSorted((a, b) => (b.answer?.ranked[0]?.score ?? 0) - (a.answer?.ranked[0]?.score ?? 0))
    .slice(0, 2 * MAX_RESULTS);
  const confirmed = await Promise.all(
    best.map(async ({ project, answer }) => {
      if (!answer || !(await ask(project, stillAllowed, { since: answer.since }))) return [];
      return answer.ranked.map((file) => ({
        ...file,
        projectId: project.projectId,
        projectSlug: project.slug,
      }));
    }),
  );
  return { found: confirmed.flat(), ...gaps };
}

/** The best files overall, from the projects that the caller can still read. */
export function bestResults(
  { found, leftOut, readInPart }: Awaited<ReturnType<typeof rankProjects>>,
  context: OrganizationContext,
) {
  const readable = new Set(readableProjects(context).map(({ projectId }) => projectId));
  const best = found.filter(({ projectId }) => readable.has(projectId)).toSorted((a, b) => b.score - a.score);
  const results = best
    .values()
    .map(({ path, ...project }) => describeDocument({ origin: context.call.origin, ...project }, path));
  const causes = [
    leftOut > 0 &&
      `Projects left out, which were busy or not reached in ${SEARCH_SECONDS} seconds: ${formatCount(leftOut)}.`,
    readInPart > 0 && `Projects whose text was too long to read whole: ${formatCount(readInPart)}.`,
  ].filter(Boolean);
  const advice =
    "Search again, put a project's slug in the query to search it first, or use sources.search in it.";
  return {
    results: takeFitting(results, MAX_RESULTS).taken,
    ...(leftOut > 0 && { projectsLeftOut: leftOut }),
    ...(readInPart > 0 && { projectsReadInPart: readInPart }),
    ...(causes.length > 0 && { note: `${causes.join(" ")} ${advice}` }),
  };
}
