import { z } from "zod";
import { CallError, invalidArgument } from "../../shared/base/errors.ts";
import { label, listPage, nextCursor } from "../../shared/base/fields.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import type { OrganizationContext, ProjectContext } from "../../shared/edge/actions/contexts.ts";
import type { InboundHook } from "../../shared/hooks/inbound/hooks.ts";
import { progress } from "../../shared/hooks/inbound/runs.ts";
import {
  hookIdOf,
  noSuchHook,
  preset,
  readHookId,
  signature,
  toolsOf,
} from "../../shared/hooks/inbound/settings.ts";
import { hostOf } from "../../shared/providers/hosts.ts";
import { requireProviderAccess } from "../../shared/providers/user-clients.ts";
import { forAdmins } from "../internal/access.ts";
import { stateOfProject } from "../internal/calls.ts";

const hookId = z.string().max(100);

const shownHook = z.object({
  hookId: z.string(),
  url: z.string(),
  name: z.string(),
  projectId: z.string(),
  projectName: z.string(),
  ownerEmail: z.string(),
  signature,
  ...preset.shape,
  creditsUsed: z.int(),
  state: z.enum(["active", "ended"]),
  createdAt: z.string(),
});

function show(hook: InboundHook, { organization, call }: OrganizationContext): z.output<typeof shownHook> {
  const { id, organizationId, preset: chosen, createdAt, ...rest } = hook;
  const publicId = hookIdOf(organizationId, id);
  return {
    hookId: publicId,
    url: `${call.origin}/hooks/${publicId}`,
    ...rest,
    ...chosen,
    creditsUsed: organization.hookRuns.creditsUsed(id),
    state: organization.hooks.hasEnded(id) ? "ended" : "active",
    createdAt: new Date(createdAt).toISOString(),
  };
}

function hookOfProject(publicId: string, { organization, project }: ProjectContext): InboundHook {
  const hook = organization.hooks.get(readHookId(publicId).id);
  if (hook.projectId !== project.projectId) throw noSuchHook();
  return hook;
}

/** Refuses a hook that could not fetch, which would otherwise be noticed only at the first push. */
function requireProvider({ organization, connection, project, env }: ProjectContext): void {
  requireProviderAccess(connection);
  const { source } = organization.sources.get(project.projectId);
  if (!source) {
    const message =
      "This project has no source to fetch from. Set one in its settings or with projects.source.set, or turn fetch off.";
    throw new CallError("INVALID_ARGUMENT", message, { argument: "fetch", reason: "no_source" });
  }
  organization.providerAccounts.open(connection.user.userId, hostOf(env, source.provider));
}

export const createHook = defineAdminAction({
  path: "hooks/create",
  description:
    "Create an inbound hook that, as you, fetches each push from the project's source, runs a job on it (or, with the operation test, its targets) and reports a commit status. Its secret is shown once.",
  role: "owner",
  effect: "additive",
  home: "project",
  needsNoReview: true,
  input: { name: label(100), signature, ...preset.shape },
  output: { ...shownHook.shape, secret: z.string() },
  detail: ({ name, operation, fetch }) => ({ hook: name, operation, fetch }),
  run({ name, signature: required, ...asked }, context) {
    const { organization, connection, project } = context;
    if (asked.operation === "test" && asked.top !== undefined)
      throw invalidArgument("top", "A hook that runs the tests takes targets, and no top module.");
    if (asked.operation !== "test" && asked.targets?.length)
      throw invalidArgument(
        "targets",
        "Only a hook with the operation test takes targets. Choose that, or leave them out.",
      );
    if (asked.fetch) requireProvider(context);
    const chosen = { ...asked, commitStatus: asked.commitStatus && asked.fetch };
    const { userId } = connection.user;
    const owner = {
      name,
      userId,
      createdBy: userId,
      delegated: connection.delegated,
      projectId: project.projectId,
      tools: organization.catalog.named(toolsOf(chosen)),
      // No connection outlives the admin token that made it.
      expiresAt: (connection.kind === "admin" && connection.expiresAt) || undefined,
    };
    const { hook, secret } = organization.hooks.create(owner, required, chosen);
    return { ...show(hook, context), secret };
  },
});

export const listHooks = defineAdminAction({
  path: "hooks/list",
  description: "List a project's inbound hooks.",
  role: "owner|admin",
  effect: "read",
  home: "project",
  whileLocked: true,
  input: {},
  output: { hooks: z.array(shownHook) },
  run: (_, context) => ({
    hooks: context.organization.hooks.list(context.project.projectId).map((hook) => show(hook, context)),
  }),
});

export const listAllHooks = defineAdminAction({
  path: "hooks/overview",
  description: "List the inbound hooks of every project.",
  ...forAdmins,
  effect: "read",
  input: listPage,
  output: { hooks: z.array(shownHook), nextCursor },
  run({ limit }, context) {
    const { organization, cursor } = context;
    const found = organization.hooks.list(null, cursor.position(z.tuple([z.int(), z.string()])));
    const page = cursor.page(found, limit, ({ createdAt, id }) => [createdAt, id]);
    return { hooks: page.entries.map((hook) => show(hook, context)), nextCursor: page.nextCursor };
  },
});

export const deleteHook = defineAdminAction({
  path: "hooks/delete",
  description: "Delete an inbound hook and its runs. A job that it has submitted goes on.",
  role: "owner|admin",
  effect: "destructive",
  home: "project",
  needsNoReview: true,
  input: { hookId },
  output: { hookId: z.string() },
  detail: (args, context) => ({ hook: hookOfProject(args.hookId, context).name }),
  run(args, context) {
    context.organization.hooks.delete(hookOfProject(args.hookId, context).id);
    return { hookId: args.hookId };
  },
});

const shownRun = progress.extend({ runId: z.string(), receivedAt: z.string() });

export const listHookRuns = defineAdminAction({
  path: "hooks/runs",
  description: "List an inbound hook's recent runs, newest first.",
  role: "owner",
  effect: "read",
  home: "project",
  input: { hookId, ...listPage },
  output: { runs: z.array(shownRun), nextCursor },
  prepare: (_, context) => stateOfProject(context, context.project.projectId),
  run(args, context, { ndaProtected }) {
    const { organization, connection, cursor } = context;
    // Runs name branches, commits and modules, and lie outside the workspace and its guard.
    if (ndaProtected && connection.kind !== "session") {
      const message = "This project is under NDA protection. Its owners can see these runs in the console.";
      throw new CallError("NDA_PROJECT_PROTECTED", message);
    }
    const { id } = hookOfProject(args.hookId, context);
    const found = organization.hookRuns.recent(id, args.limit + 1, cursor.position(z.int()));
    const page = cursor.page(found, args.limit, ({ number }) => number);
    const runs = page.entries.map((run) =>
      shownRun.parse({ ...run, runId: run.id, receivedAt: new Date(run.createdAt).toISOString() }),
    );
    return { runs, nextCursor: page.nextCursor };
  },
});

export default [createHook, listHooks, listAllHooks, listHookRuns, deleteHook];
