import { z } from "zod";
import { type Connection, isPerson } from "../../shared/access/connections.ts";
import { copyLock } from "../../shared/access/procedures.ts";
import { CallError, invalidArgument, settle } from "../../shared/base/errors.ts";
import { uuid } from "../../shared/base/fields.ts";
import { changed } from "../../shared/call/audit-detail.ts";
import { organizationOf, workspaceOf } from "../../shared/call/env.ts";
import { ask } from "../../shared/call/procedure.ts";
import { projectLocked, SIGN_IN_AS_A_PERSON } from "../../shared/call/project-lock.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { protectWorkspace, resetWorkspace } from "../../shared/objects/workspace/modules.ts";
import { setReviewLock } from "../../shared/objects/workspace/procedures.ts";
import { inConsole } from "../internal/access.ts";
import { stateOfProject } from "../internal/calls.ts";

export const setNda = defineAdminAction({
  path: "projects/nda",
  description:
    "Switch a project's NDA protection on, so that no tool can use its content. With lock, no connection or admin token can delete or reset it, or change its members or source. Needs its owner.",
  role: "owner",
  effect: "destructive",
  home: "workspace",
  needsNoReview: true,
  whileLocked: true,
  input: { protected: z.boolean(), lock: z.boolean().optional() },
  output: { ndaProtected: z.boolean(), locked: z.boolean() },
  detail(args, { workspace: { guard } }) {
    const [{ ndaProtected }, { locked }] = [guard.state(), guard.lock()];
    return changed({ protected: ndaProtected, locked }, { ...args, locked: willBeLocked(args, locked) });
  },
  run(args, { workspace, principal }) {
    if (!args.protected && !principal.inConsole) {
      const message =
        "An admin token can only switch protection on. A project owner switches it off in the console.";
      throw new CallError("NDA_SETTINGS_OWNER_REQUIRED", message);
    }
    if (args.lock && !args.protected)
      throw invalidArgument("lock", "Only a protected project can be locked.");
    const wasLocked = workspace.guard.lock().locked;
    const locked = willBeLocked(args, wasLocked);
    if (wasLocked && !locked && !principal.isPerson) throw projectLocked(principal.inConsole);
    if (args.protected) protectWorkspace(workspace);
    else workspace.guard.setProtected(false);
    workspace.guard.setLocked(locked);
    return { ndaProtected: args.protected, locked };
  },
  // The Organization holds the members and the source, so the call is not answered until it knows.
  async followUp(_, { workspace, principal: { organizationId, projectId }, env, call }, result) {
    const sent = { projectId, lock: workspace.guard.lock() };
    await ask(organizationOf(env, organizationId), copyLock, sent, call.requestId);
    return result;
  },
});

/** Without `lock`, a lock stays as it is for as long as the protection does. */
const willBeLocked = (args: { protected: boolean; lock?: boolean }, isLocked: boolean) =>
  args.protected && (args.lock ?? isLocked);

export const findProtected = defineAdminAction({
  path: "projects/protected",
  description: "Say which of some projects are under NDA protection, which only their workspaces know.",
  ...inConsole,
  effect: "read",
  input: { projectIds: z.array(uuid).max(50) },
  output: { protected: z.array(z.string()), unknown: z.array(z.string()) },
  prepare({ projectIds }, context) {
    const { organization, connection, call } = context;
    const visible = projectIds.filter(
      (id) => organization.projects.find(connection.user, id)?.state === "active",
    );
    // One workspace that cannot be read must not take the whole list with it.
    return Promise.all(
      visible.map(async (id) => ({
        id,
        state: await settle(call.requestId, () => stateOfProject(context, id)),
      })),
    );
  },
  run: (_, __, found) => ({
    protected: found.filter(({ state }) => !state.error && state.value.ndaProtected).map(({ id }) => id),
    unknown: found.filter(({ state }) => state.error).map(({ id }) => id),
  }),
});

function requirePerson(connection: Connection): void {
  if (isPerson(connection)) return;
  const message =
    connection.kind === "session"
      ? `This session stems from a link that an admin token made, so it cannot switch required review off. ${SIGN_IN_AS_A_PERSON}`
      : "An admin token can only switch required review on. A project owner switches it off in the console.";
  throw new CallError("REVIEW_REQUIRED", message);
}

export const setReview = defineAdminAction({
  path: "projects/review",
  description: "Require review for a project, so that connections can change only drafts. Needs its owner.",
  role: "owner",
  effect: "destructive",
  home: "project",
  needsNoReview: true,
  whileLocked: true,
  input: { required: z.boolean() },
  output: { reviewRequired: z.boolean() },
  detail: ({ required }, { project }) =>
    changed({ reviewRequired: project.reviewRequired ?? false }, { reviewRequired: required }),
  // The Workspace comes first. If the call is cut short between the two, either record still refuses.
  async prepare({ required }, { connection, project, principal, env, call }) {
    if (!required) requirePerson(connection);
    const workspace = workspaceOf(env, principal.organizationId, project.projectId);
    await ask(workspace, setReviewLock, required, call.requestId);
  },
  run({ required }, { organization, project }) {
    organization.projects.requireReview(project.projectId, required);
    return { reviewRequired: required };
  },
});

export const resetProject = defineAdminAction({
  path: "projects/reset",
  description:
    "Empty a project's workspace for good, and start its next generation. confirm is the project's slug.",
  role: "owner|admin",
  effect: "destructive",
  home: "workspace",
  reviewAdvice: "An owner can do this in the console. To change files, pass draft.",
  input: { confirm: z.string() },
  output: { generation: z.int() },
  detail: (_, { workspace }) => ({ filesErased: workspace.files.usage().fileCount }),
  *run({ confirm }, { workspace, principal }) {
    if (confirm !== principal.projectSlug) {
      const message = "confirm is not this project's slug. Check that this is the project you mean to empty.";
      throw new CallError("INVALID_ARGUMENT", message, { argument: "confirm" });
    }
    yield* resetWorkspace(workspace);
    return { generation: workspace.guard.state().generation };
  },
});

export const clearChanges = defineAdminAction({
  path: "projects/clear-changes",
  description:
    "Erase a project's change log and the content that it keeps, so that none of it can be undone. The saved files and Git history stay. Needs its owner.",
  role: "owner",
  effect: "destructive",
  home: "workspace",
  reviewAdvice: "An owner can do this in the console. To change files, pass draft.",
  input: {},
  output: { cleared: z.int() },
  *run(_, { workspace }) {
    return { cleared: yield* workspace.changes.clearInSteps() };
  },
});

export default [setNda, setReview, resetProject, clearChanges];
