import { z } from "zod";
import { projectDetailFields, projectFields } from "../../shared/access/projects.ts";
import { label, slug, text } from "../../shared/base/fields.ts";
import { formatCount } from "../../shared/base/text.ts";
import { changed } from "../../shared/call/audit-detail.ts";
import type { ProjectContext } from "../../shared/edge/actions/contexts.ts";
import { defineTool } from "../../shared/edge/actions/tool.ts";
import { defineGroup } from "../../shared/edge/http/group.ts";
import { branchName } from "../../shared/git/objects/names.ts";
import { provider } from "../../shared/providers/hosts.ts";
import { executionMode, sourceFields } from "../../shared/providers/project-sources.ts";
import { maxProjects, storageRefusal } from "../../shared/storage/quota.ts";
import { forMembers, managesProject, readsProject } from "../internal/access.ts";

const name = label(100);
const description = text(z.string().max(500));

export const createProject = defineTool({
  name: "projects.create",
  title: "Create a project",
  description:
    "Create an empty project, with you as its owner. Without an operationId, a repeat makes a second project.",
  scope: "write",
  ...forMembers,
  effect: "additive",
  input: { name, slug: slug.optional(), description: description.optional() },
  output: projectDetailFields,
  run(args, { organization: { projects }, principal, env, call }) {
    const limit = maxProjects(env);
    if (projects.count() >= limit) {
      const reason = `An organization can have ${formatCount(limit)} projects.`;
      throw storageRefusal(env, call.origin, "storage_limit_exceeded", reason);
    }
    return { ...projects.create(principal.userId, args), generation: 1, ndaProtected: false };
  },
});

export const updateProject = defineTool({
  name: "projects.update",
  title: "Update a project",
  description: "Change a project's name, slug or description. A null description clears it.",
  ...managesProject,
  needsNoReview: true,
  input: { name: name.optional(), slug: slug.optional(), description: description.nullable().optional() },
  output: projectFields,
  whileLocked: true,
  detail: (args, { project }) => ({
    ...changed({ name: project.name, slug: project.slug }, args),
    ...(args.description !== undefined &&
      args.description !== project.description && { description: "rewritten" }),
  }),
  run: (args, { organization, project }) => organization.projects.update(project, args),
});

export const deleteProject = defineTool({
  name: "projects.delete",
  title: "Delete a project",
  description:
    "Delete a project with all its files and history, for everyone and for good. First confirm with the user which project this will delete.",
  ...managesProject,
  whileDeleting: true,
  reviewAdvice: "An owner can do this in the console. To change files, pass draft.",
  input: {},
  output: projectFields,
  run: (_, { organization, project }) => organization.projects.beginDeleting(project),
});

export const getSource = defineTool({
  name: "projects.source.get",
  title: "Get a project's source",
  description:
    "Show the GitHub or GitLab repository recorded for a project, or null, and where its jobs run.",
  ...readsProject,
  input: {},
  output: sourceFields,
  run: (_, { organization, project }) => organization.sources.get(project.projectId),
});

function sourceDetail({ organization, project }: ProjectContext) {
  const { source, executionMode: mode } = organization.sources.get(project.projectId);
  return { remoteUrl: source?.remoteUrl ?? null, executionMode: mode };
}

export const setSource = defineTool({
  name: "projects.source.set",
  title: "Set a project's source",
  description:
    "Record a project's repository, as an HTTPS URL without credentials, and where its jobs run. Transfers nothing.",
  ...managesProject,
  role: "owner",
  reviewAdvice: "An owner can do this in the console. To change files, pass draft.",
  input: { provider, remoteUrl: z.string().max(2048), branch: branchName.optional(), executionMode },
  output: sourceFields,
  detail: (args, context) => changed(sourceDetail(context), args),
  run: ({ branch = null, ...source }, { organization, project }) =>
    organization.sources.set(project.projectId, { ...source, branch }),
});

export const removeSource = defineTool({
  name: "projects.source.remove",
  title: "Remove a project's source",
  description: "Forget a project's repository. Its files and execution mode stay.",
  ...managesProject,
  role: "owner",
  reviewAdvice: "An owner can do this in the console. To change files, pass draft.",
  input: {},
  output: sourceFields,
  detail: (_, context) => changed(sourceDetail(context), { remoteUrl: null }),
  run: (_, { organization, project }) => organization.sources.remove(project.projectId),
});

export default defineGroup("projects", [
  createProject,
  updateProject,
  deleteProject,
  getSource,
  setSource,
  removeSource,
]);
