// What the Organization does with an access request: admit the call, and run it if this is its home.
import {
  admit,
  authenticate,
  checkReview,
  closedFileTools,
  namedProjectId,
  withProjectIds,
} from "../../access/admission.ts";
import { type Connection, isPerson } from "../../access/connections.ts";
import { auditRefusedSignIn, type InOrganization } from "../../access/feature.ts";
import type { Project } from "../../access/projects.ts";
import { CallError, errorStatuses } from "../../base/errors.ts";
import { deploymentSecret } from "../../base/variables.ts";
import type { AccessRequest, Call, Decision, Principal } from "../../call/messages.ts";
import { Cursor } from "../../call/paging.ts";
import { type ActionHost, auditRecord, perform } from "../../call/perform.ts";
import { isExemptFromReview } from "../../call/review.ts";
import { viaOf } from "../../changes/author.ts";
import { noLease } from "../../jobs/leases.ts";
import { JOIN_RUNTIME } from "../../runtime/protocol.ts";
import type { OrganizationModules } from "./modules.ts";

type Context = InOrganization<OrganizationModules> & { project?: Project };

export async function runCall(organization: OrganizationModules, sent: AccessRequest): Promise<Decision> {
  try {
    return await authenticateAndRun(organization, sent);
  } catch (error) {
    if (
      sent.credential.door === "sign-in" &&
      error instanceof CallError &&
      errorStatuses[error.failure.code] === 401
    )
      auditRefusedSignIn(organization, sent.call.requestId, error, { method: "sign-in link" });
    throw error;
  }
}

async function authenticateAndRun(organization: OrganizationModules, sent: AccessRequest): Promise<Decision> {
  const connection = authenticate(organization, sent.credential);
  const accessRequest = withProjectIds(organization, sent);
  const { organizationId } = accessRequest.credential;
  const principal = {
    organizationId,
    userId: connection.user.userId,
    connectionId: connection.id,
    via: viaOf(connection),
  };
  const call = { ...accessRequest.call, projectId: namedProjectId(accessRequest, connection) };
  try {
    return await admitAndRun(organization, connection, { ...accessRequest, call }, principal);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    const { code, applied } = error.failure;
    // A form that deleted a project, or left it, finds no project when it is sent again.
    const first =
      code === "PROJECT_NOT_FOUND" && call.form && organization.receipts.for(principal, call)?.replay();
    if (first) return { result: first };
    if (errorStatuses[code] === 403 || applied === "maybe")
      organization.audit.add(auditRecord({ call, principal }, code));
    throw error;
  }
}

async function admitAndRun(
  organization: OrganizationModules,
  connection: Connection,
  accessRequest: AccessRequest,
  principal: Principal,
): Promise<Decision> {
  const [{ call, route, credential }, { env }] = [accessRequest, organization];
  const leased = (projectId: string) => leasedProject(organization, connection, projectId, call);
  const admitted = admit(organization, connection, accessRequest, leased);
  checkReview(admitted, connection, call.args);
  const { action, project, record } = admitted;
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
        closedFileTools: closedFileTools(organization, connection, action),
        ownsProject: project.role === "owner",
        exemptFromReview: isExemptFromReview(connection.kind),
        isPerson: isPerson(connection),
      },
    };
  }

  const scope = { tool: action.name, userId: principal.userId, projectId: call.projectId };
  const cursor = new Cursor(deploymentSecret(env), scope, call.args);
  const context: Context = { project, call, route, principal, cursor, env, organization, connection };
  const host: ActionHost = {
    database: organization.database,
    receipts: organization.receipts,
    form: organization.catalog.formOf(call),
    checkAgain() {
      const current = authenticate(organization, credential);
      checkReview(
        admit(organization, current, { ...accessRequest, recheck: true }, leased),
        current,
        call.args,
      );
    },
    *change(work, detail) {
      const result = yield* work;
      organization.audit.add({ ...auditRecord(context, "ok", result), detail });
      return result;
    },
    // The Organization holds no content, so of its reads only an admin token's are recorded.
    auditRead: () => credential.door === "admin" && organization.audit.add(auditRecord(context, "ok")),
  };
  return { result: await perform(action, context, host), projectId: project?.projectId };
}

/** The project of a job or a runtime that a runner was offered, while it may still serve that project. */
function leasedProject(organization: OrganizationModules, runner: Connection, projectId: string, call: Call) {
  const { runners, ledger, runtimeLeases, projects } = organization;
  const offered =
    call.action === JOIN_RUNTIME
      ? runtimeLeases.holder(projectId, String(call.args.leaseId)) === runner.id
      : ledger.wasOfferedTo(runner.id, projectId, String(call.args.ticket));
  const project =
    offered && runners.mayServe(runner, projectId) && projects.asSeenBy(runner.user.userId, projectId);
  if (!project) throw noLease();
  return project;
}
