// The Organization's part of the one call path. The checks stand in the order in which their errors win.
import { CallError, invalidArgument, projectNotFound, rateLimited } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { isProjectId } from "../base/slug.ts";
import { type Action, changesState } from "../call/action.ts";
import { type ClosedTool, doesClosedWork, FILE_TOOLS } from "../call/closed-tools.ts";
import { DOOR_OF, wrongDoor } from "../call/doors.ts";
import type { AccessRequest } from "../call/messages.ts";
import type { Route } from "../call/profiles.ts";
import { requirePassage } from "../call/project-lock.ts";
import { isExemptFromReview, requireReviewable } from "../call/review.ts";
import { type Credential, unauthenticated } from "../call/tokens.ts";
import { closedAmong, requireAvailable } from "./availability.ts";
import { type Connection, hasExpired, isPerson } from "./connections.ts";
import type { AccessModules } from "./feature.ts";
import { statesItsFileWork, workAskedFor } from "./overlaps.ts";
import type { OrganizationRecord } from "./policy.ts";
import type { Project } from "./projects.ts";
import { requireRole } from "./roles.ts";

export interface Admitted {
  action: Action;
  /** Absent only for an action whose home is `organization`. */
  project: Project | undefined;
  record: OrganizationRecord;
}

/** A runner has no role in a project. `leasedProject` finds the one that it was given work of, or throws. */
export function admit(
  organization: AccessModules,
  connection: Connection,
  accessRequest: AccessRequest,
  leasedProject?: (projectId: string) => Project,
): Admitted {
  const { route, call, argumentError, recheck } = accessRequest;
  const { catalog, policy, rates, env } = organization;
  const action = catalog.action(call.action);

  const { door } = accessRequest.credential;
  if (action && !action.doors.includes(door)) throw wrongDoor(door);
  // `identity.get` is how a caller finds out why the rest are refused.
  if (connection.stale && (call.action !== "identity.get" || door !== "tools")) {
    const message = "This connection's user has signed out everywhere. Connect again, or make a new token.";
    throw new CallError("cloud_reauthorization_required", message);
  }

  const record = policy.record();
  // Administration is exempt, so that a limit set too low can always be raised again.
  if (!recheck && door === "tools" && !rates.allows(connection.id, record.callsPerMinute || Infinity)) {
    throw rateLimited(`This connection has made its ${record.callsPerMinute} calls for this minute.`);
  }

  if (!action) throw argumentError ? CallError.from(argumentError) : catalog.unknownTool(call.action);
  if (action.opensWith !== null && door === "tools") {
    for (const name of [action.opensWith, ...(action.alsoNeeds ?? [])])
      requireAvailable(catalog.tool(name), { route, catalog, env, connection, policy });
    const [closed] = closedAmong(workAskedFor(action.name, call.args), { catalog, env, connection, policy });
    if (closed) throw doesClosedWork(`This call of ${action.name}`, closed);
  }
  if (argumentError) throw CallError.from(argumentError);

  const project =
    action.home === "organization"
      ? undefined
      : findProject(organization, connection, accessRequest, leasedProject);
  if (project?.state === "deleting" && !action.whileDeleting) {
    throw new CallError("PROJECT_DELETING", "This project is being deleted. Use another one.");
  }
  const runtime =
    action.role === "runtime" &&
    project &&
    organization.members.hasRuntime(project.projectId, connection.user.userId);
  requireRole(action.role, connection.user, project && { ...project, runtime });
  if (project?.locked)
    requirePassage(action, { isPerson: isPerson(connection), inConsole: door === "console" });
  return { action, project, record };
}

/** Apart from `admit`, since it needs the call's arguments, which `admitAgain` lacks. */
export function checkReview({ action, project }: Admitted, { kind }: Connection, args: JsonObject): void {
  if (project?.reviewRequired && !isExemptFromReview(kind)) requireReviewable(action, args);
}

/** The closed tools whose work the Workspace must look for in what this action saves. */
export function closedFileTools(
  { catalog, env, policy }: AccessModules,
  connection: Connection,
  action: Action,
): ClosedTool[] {
  if (DOOR_OF[connection.kind] !== "tools" || !changesState(action) || statesItsFileWork(action.name))
    return [];
  return closedAmong(Object.values(FILE_TOOLS), { catalog, env, policy, connection });
}

/** For work that goes on after its call was admitted. Throws once the connection could no longer make that call. */
export function admitAgain(
  organization: AccessModules,
  connectionId: string,
  action: string,
  projectId: string,
): Connection {
  const connection = organization.connections.withId(connectionId);
  if (!connection || hasExpired(connection)) throw unauthenticated();
  const organizationId = organization.policy.record().id;
  admit(organization, connection, {
    credential: { organizationId, tokenHash: "", door: DOOR_OF[connection.kind] },
    route: { profile: "full" },
    call: { action, args: {}, projectId, requestId: "", origin: "" },
    recheck: true,
  });
  return connection;
}

export function authenticate(
  { connections, grants }: AccessModules,
  { tokenHash, door, oauth }: Omit<Credential, "organizationId">,
): Connection {
  const connection = oauth
    ? grants.authenticate(oauth.recordKey, oauth.resource)
    : connections.authenticate(tokenHash);
  if (DOOR_OF[connection.kind] !== door) throw wrongDoor(door);
  return connection;
}

/** A pin on the URL and a pin on the connection must both hold. */
export function withinPins(projectId: string, route: Route, connection: Connection): boolean {
  return projectId === (route.projectId ?? projectId) && projectId === (connection.projectId ?? projectId);
}

/**
 * Puts IDs in place of slugs, so that no later step sees a project under two names. A slug that no project has
 * stays, and matches no ID. It is then refused just where a project that is hidden from the caller is.
 */
export function withProjectIds({ projects }: AccessModules, accessRequest: AccessRequest): AccessRequest {
  const idOf = (name: string | undefined) =>
    !name || isProjectId(name) ? name : (projects.idOfSlug(name) ?? name);
  const { call, route } = accessRequest;
  // An action that does not run on a project may still name one, as a token's pin or a list's filter.
  const { projectId } = call.args;
  const args = typeof projectId === "string" ? { ...call.args, projectId: idOf(projectId) } : call.args;
  return {
    ...accessRequest,
    call: { ...call, args, projectId: idOf(call.projectId) },
    route: { ...route, projectId: idOf(route.projectId) },
  };
}

export const namedProjectId = ({ call, route }: AccessRequest, connection: Connection): string | undefined =>
  call.projectId ?? route.projectId ?? connection.projectId ?? undefined;

function findProject(
  { projects }: AccessModules,
  connection: Connection,
  accessRequest: AccessRequest,
  leasedProject: ((projectId: string) => Project) | undefined,
): Project {
  const projectId = namedProjectId(accessRequest, connection);
  if (!projectId) {
    throw invalidArgument("projectId", "projectId is required. Give an ID or a slug from projects.list.");
  }
  const project =
    accessRequest.credential.door === "runner"
      ? leasedProject?.(projectId)
      : withinPins(projectId, accessRequest.route, connection) && projects.find(connection.user, projectId);
  if (!project) throw projectNotFound();
  return project;
}
