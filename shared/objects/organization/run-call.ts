// What the Organization does with a petition: admit it, and run it if this is its home.
import { admit, authenticate, namedProjectId } from "../../access/admission.ts";
import type { Connection } from "../../access/connections.ts";
import { CallError, errorStatuses } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { Cursor } from "../../call/continuation.ts";
import { deploymentSecret, type Env } from "../../call/env.ts";
import type { Admission, Petition, Principal } from "../../call/messages.ts";
import { auditRecord, perform, type Stage } from "../../call/perform.ts";
import { viaOf } from "../../changes/author.ts";
import type { OrganizationModules } from "./modules.ts";

type Decision = { result: JsonObject } | { admission: Admission };

export async function runCall(
  organization: OrganizationModules,
  env: Env,
  petition: Petition,
): Promise<Decision> {
  const connection = authenticate(organization, petition.credential);
  const { organizationId } = petition.credential;
  const principal = { organizationId, userId: connection.user.userId, connectionId: connection.id };
  const call = { ...petition.call, projectId: namedProjectId(petition, connection) };
  try {
    return await admitAndRun(organization, env, connection, { ...petition, call }, principal);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    const { code, applied } = error.failure;
    if (errorStatuses[code] === 403 || applied === "maybe")
      organization.audit.add(auditRecord({ call, principal }, code));
    throw error;
  }
}

async function admitAndRun(
  organization: OrganizationModules,
  env: Env,
  connection: Connection,
  petition: Petition,
  principal: Principal,
): Promise<Decision> {
  const { action, project, record } = admit(organization, env, connection, petition);
  const { call, route, credential } = petition;
  const inConsole = credential.door === "console";
  if (project && action.home === "workspace") {
    const { projectId, slug } = project;
    organization.audit.expectFrom(projectId);
    return {
      admission: {
        ...principal,
        projectId,
        projectSlug: slug,
        projectState: project.state,
        author: { name: connection.user.name, email: connection.user.email },
        via: viaOf(connection),
        workspaceBytes: record.workspaceBytes,
        inConsole,
      },
    };
  }

  const scope = {
    tool: action.name,
    userId: principal.userId,
    projectId: call.projectId,
    generation: undefined,
  };
  const cursor = new Cursor(deploymentSecret(env), scope, call.args);
  const context = { call, route, principal, cursor, env, organization, connection };
  const stage: Stage = {
    database: organization.database,
    receipts: organization.receipts,
    checkAgain: () =>
      admit(organization, env, authenticate(organization, credential), { ...petition, recheck: true }),
    *change(work) {
      const result = yield* work;
      organization.audit.add(auditRecord(context, "ok", result));
      return result;
    },
    // The Organization holds no content, so of its reads only an admin token's are recorded.
    auditRead: () => credential.door === "admin" && organization.audit.add(auditRecord(context, "ok")),
  };
  if (action.home === "organization") return { result: await perform(action, context, stage) };
  if (action.home === "project" && project)
    return { result: await perform(action, { ...context, project }, stage) };
  throw new TypeError("A project's action was admitted without a project");
}
