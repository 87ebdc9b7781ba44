import { CallError } from "../base/errors.ts";
import type { Action, CallContext, Role } from "../call/action.ts";
import type { Admission } from "../call/messages.ts";
import { type Account, isAdmin } from "./accounts.ts";
import type { Project, ProjectRole } from "./projects.ts";

const RANK: Record<ProjectRole, number> = { viewer: 1, editor: 2, owner: 3 };

/** A project as a role check needs it. `runtime` is looked up only for the role of that name. */
type ProjectAccess = Project & { runtime?: boolean };

function hasRole(role: Role, user: Account, project?: ProjectAccess): boolean {
  const rank = project?.role ? RANK[project.role] : 0;
  switch (role) {
    case "member":
      return true;
    case "admin":
      return isAdmin(user);
    case "runtime":
      return project?.runtime === true;
    case "viewer|admin":
      return rank >= RANK.viewer || isAdmin(user);
    case "owner|admin":
      return rank >= RANK.owner || isAdmin(user);
    // The Workspace knows who the submitter is, and checks the rest with `requireSubmitter`.
    case "owner|submitter":
      return rank >= RANK.viewer;
    default:
      return rank >= RANK[role];
  }
}

export function requireRole(role: Role, user: Account, project?: ProjectAccess): void {
  if (hasRole(role, user, project)) return;
  const needed = role === "runtime" ? "owner, or editor with runtime authority" : role.replace("|", " or ");
  const message = project
    ? `This needs the role ${needed}, and yours in this project is ${project.role ?? "none"}. A project owner or an administrator can change the project's members.`
    : "This needs an administrator of the organization. Ask one to do it.";
  throw new CallError("ROLE_REQUIRED", message, { role });
}

export function requireSubmitter<Context extends CallContext & { principal: Admission }>(
  action: Action<Context>,
  context: Context,
): void {
  const { role } = action;
  const { ownsProject, userId } = context.principal;
  if (
    role !== "owner|submitter" ||
    ownsProject ||
    action.submitterOf?.(context.call.args, context) === userId
  )
    return;
  const message =
    "Only an owner of this project, or whoever submitted the job, can do this. Ask one of them.";
  throw new CallError("ROLE_REQUIRED", message, { role: "owner" });
}
