import { z } from "zod";
import type { Connection } from "../../shared/access/connections.ts";
import { CallError } from "../../shared/base/errors.ts";
import { workspaceOf } from "../../shared/call/env.ts";
import { ask } from "../../shared/call/procedure.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { protectWorkspace, resetWorkspace } from "../../shared/objects/workspace/modules.ts";
import { setReviewLock } from "../../shared/objects/workspace/procedures.ts";

export const setNda = defineAdminAction({
  path: "projects/nda",
  description: "Switch a project's NDA protection on, so that no tool can use its content. Needs its owner.",
  role: "owner",
  effect: "destructive",
  home: "workspace",
  needsNoReview: true,
  input: { protected: z.boolean() },
  output: { ndaProtected: z.boolean() },
  run(args, { workspace, principal }) {
    if (!args.protected && !principal.inConsole) {
      const message =
        "An admin token can only switch protection on. A project owner switches it off in the console.";
      throw new CallError("NDA_SETTINGS_OWNER_REQUIRED", message);
    }
    if (args.protected) protectWorkspace(workspace);
    else workspace.guard.setProtected(false);
    return { ndaProtected: args.protected };
  },
});

function requirePerson({ kind, fromAdminToken }: Connection): void {
  if (kind === "session" && !fromAdminToken) return;
  const message =
    kind === "session"
      ? "This session stems from a link that an admin token made, so it cannot switch required review off. Sign in with single sign-on, or with a link from the operator (organizations/sign-in-link, or the one that bondpad serve prints)."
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
  input: { required: z.boolean() },
  output: { reviewRequired: z.boolean() },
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
