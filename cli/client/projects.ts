import * as z from "zod/mini";
import { isProjectId } from "../../shared/base/slug.ts";
import { CliError, isRefusal } from "../base/errors.ts";
import { pagesOf, type ToolCaller } from "./replies.ts";

const ListedProject = z.object({ projectId: z.string(), slug: z.string(), state: z.string() });
const ProjectPage = z.object({ projects: z.array(ListedProject), nextCursor: z.nullable(z.string()) });
const Project = z.object({
  projectId: z.string(),
  slug: z.string(),
  generation: z.number(),
  reviewRequired: z.optional(z.boolean()),
});

export type ListedProject = z.infer<typeof ListedProject>;
export type Project = z.infer<typeof Project>;

const SLUGS_TO_SUGGEST = 10;

export async function listProjects(client: ToolCaller): Promise<ListedProject[]> {
  const projects: ListedProject[] = [];
  for await (const page of pagesOf(client, "projects.list", { limit: 50 }, ProjectPage))
    projects.push(...page.projects);
  return projects;
}

export function getProject(client: ToolCaller, projectId: string | undefined): Promise<Project> {
  return client.call("projects.get", { projectId }, Project);
}

export async function findProject(client: ToolCaller, slugOrId: string): Promise<Project> {
  try {
    return await getProject(client, slugOrId);
  } catch (error) {
    // A gateway of an earlier release takes no slug.
    if (isRefusal(error, "INVALID_ARGUMENT"))
      return getProject(client, await findProjectId(client, slugOrId));
    throw await withKnownSlugs(error, client, slugOrId);
  }
}

export function createProject(client: ToolCaller, slug: string): Promise<Project> {
  return client.call("projects.create", { name: slug, slug }, Project);
}

export async function findProjectId(client: ToolCaller, slug: string): Promise<string> {
  const projects = await listProjects(client);
  const project = projects.find((candidate) => candidate.slug === slug);
  if (!project) throw noSuchProject(slug, projects);
  return project.projectId;
}

/** Improves the refusal of a slug by naming those that there are, if the caller may list them. */
export async function withKnownSlugs(error: unknown, client: ToolCaller, named: unknown): Promise<unknown> {
  if (!isRefusal(error, "PROJECT_NOT_FOUND") || typeof named !== "string" || isProjectId(named)) return error;
  const projects = await listProjects(client).catch(() => undefined);
  return projects ? noSuchProject(named, projects) : error;
}

export function noSuchProject(slug: string, projects: ListedProject[]): CliError {
  const slugs = projects.slice(0, SLUGS_TO_SUGGEST).map((project) => project.slug);
  if (projects.length > SLUGS_TO_SUGGEST) slugs.push("…");
  const advice = slugs.length > 0 ? `Name one of: ${slugs.join(", ")}` : "Make one with `bondpad push`.";
  return new CliError(`You have no project "${slug}". ${advice}`);
}
