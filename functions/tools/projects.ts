import { z } from "zod";
import { label, text } from "../../shared/fields.ts";
import { defineGroup } from "../../shared/group.ts";
import {
  branchName,
  executionMode,
  provider,
  sourceFields,
} from "../../shared/organization/project-sources.ts";
import { projectDetailFields, projectFields } from "../../shared/organization/projects.ts";
import { maxProjects, storageRefusal } from "../../shared/quota.ts";
import { MAX_SLUG_LENGTH } from "../../shared/slug.ts";
import { formatCount } from "../../shared/text.ts";
import { defineTool } from "../../shared/tool.ts";

const name = label(100);
const slug = z
  .string()
  .max(MAX_SLUG_LENGTH)
  .regex(/^[a-z0-9-]+$/, "must be made of a-z, 0-9 and -");
const description = text(z.string().max(500));

const create = defineTool({
  name: "projects.create",
  title: "Create a project",
  description:
    "Create an empty project, with you as its owner. Without an operationId, a repeat makes a second project.",
  scope: "write",
  role: "member",
  effect: "additive",
  home: "organization",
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

const update = defineTool({
  name: "projects.update",
  title: "Update a project",
  description: "Change a project's name, slug or description. A null description clears it.",
  scope: "write",
  role: "owner|admin",
  effect: "destructive",
  home: "project",
  input: { name: name.optional(), slug: slug.optional(), description: description.nullable().optional() },
  output: projectFields,
  run: (args, { organization, project }) => organization.projects.update(project, args),
});

const remove = defineTool({
  name: "projects.delete",
  title: "Delete a project",
  description:
    "Delete a project with all its files and history, for everyone and for good. First confirm with the user which project this will delete.",
  scope: "write",
  role: "owner|admin",
  effect: "destructive",
  home: "project",
  whileDeleting: true,
  input: {},
  output: projectFields,
  run: (_, { organization, project }) => organization.projects.beginDeleting(project),
});

const getSource = defineTool({
  name: "projects.source.get",
  title: "Get a project's source",
  description:
    "Show the GitHub or GitLab repository recorded for a project, or null, and where its jobs run.",
  scope: "read",
  role: "viewer|admin",
  effect: "read",
  home: "project",
  input: {},
  output: sourceFields,
  run: (_, { organization, project }) => organization.sources.get(project.projectId),
});

const setSource = defineTool({
  name: "projects.source.set",
  title: "Set a project's source",
  description:
    "Record a project's repository, as an HTTPS URL without credentials, and where its jobs run. Transfers nothing.",
  scope: "write",
  role: "owner",
  effect: "destructive",
  home: "project",
  input: { provider, remoteUrl: z.string().max(2048), branch: branchName.optional(), executionMode },
  output: sourceFields,
  run: ({ branch = null, ...source }, { organization, project }) =>
    organization.sources.set(project.projectId, { ...source, branch }),
});

const removeSource = defineTool({
  name: "projects.source.remove",
  title: "Remove a project's source",
  description: "Forget a project's repository. Its files and execution mode stay.",
  scope: "write",
  role: "owner",
  effect: "destructive",
  home: "project",
  input: {},
  output: sourceFields,
  run: (_, { organization, project }) => organization.sources.remove(project.projectId),
});

export default defineGroup("projects", [create, update, remove, getSource, setSource, removeSource]);
