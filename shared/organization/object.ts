import { DurableObject } from "cloudflare:workers";
import type { AuditRecord, Founding, OrganizationApi, Petition, Principal } from "../call.ts";
import type { Catalog } from "../catalog.ts";
import { Cursor } from "../continuation.ts";
import { deploymentSecret, type Env, workspaceOf } from "../env.ts";
import { CallError, errorStatuses, settle } from "../errors.ts";
import { auditRecord, perform, type Stage } from "../perform.ts";
import type { Route } from "../profiles.ts";
import { Database } from "../storage/database.ts";
import { type Credential, unauthenticated } from "../tokens.ts";
import { admit, namedProjectId, requireKind } from "./admission.ts";
import { closedGate } from "./availability.ts";
import type { Connection } from "./connections.ts";
import { openOrganization, type OrganizationModules } from "./modules.ts";
import { found, recover } from "./operator.ts";

/** One organization: its accounts, connections, policy, projects, roles and audit log. */
export abstract class OrganizationObject extends DurableObject<Env> implements OrganizationApi {
  protected abstract readonly catalog: Catalog;
  protected modules: OrganizationModules | undefined;

  call(petition: Petition) {
    return settle(petition.call.requestId, async () => {
      const organization = this.#open(unauthenticated);
      const connection = organization.connections.authenticate(petition.credential.tokenHash);
      const { organizationId } = petition.credential;
      const principal = { organizationId, userId: connection.user.userId, connectionId: connection.id };
      const call = { ...petition.call, projectId: namedProjectId(petition, connection) };
      try {
        return await this.#admitAndRun(organization, connection, { ...petition, call }, principal);
      } catch (error) {
        if (error instanceof CallError && errorStatuses[error.failure.code] === 403) {
          organization.audit.add(auditRecord({ call, principal }, error.failure.code));
        }
        throw error;
      }
    });
  }

  availableTools(credential: Credential, route: Route, requestId: string) {
    return settle(requestId, () => {
      const { connections, policy } = this.#open(unauthenticated);
      const connection = connections.authenticate(credential.tokenHash);
      requireKind(connection, "tools");
      const gates = {
        route,
        env: this.env,
        connection,
        policy,
      };
      const names = this.catalog.tools.filter((tool) => !closedGate(tool, gates)).map((tool) => tool.name);
      return { names, pinned: Boolean(route.projectId ?? connection.projectId) };
    });
  }

  async record(records: AuditRecord[]) {
    const { database, audit } = this.#open(noSuchOrganization);
    database.transaction(() => records.forEach((record) => audit.add(record)));
  }

  found(founding: Founding, requestId: string) {
    return settle(requestId, () => {
      const organization = openOrganization(this.ctx.storage, this.env, this.catalog);
      return organization.database.transaction(() => found(organization, founding, requestId));
    });
  }

  recover(email: string | undefined, requestId: string) {
    return settle(requestId, () => {
      const organization = this.#open(noSuchOrganization);
      return organization.database.transaction(() => recover(organization, email, requestId));
    });
  }

  override async alarm() {
    const { timers, receipts, audit, projects, policy } = this.#open(noSuchOrganization);
    await timers.runDue({
      expireReceipts: () => receipts.expire(),
      expireAudit: () => audit.expire(),
      deleteProject: async (projectId) => {
        await workspaceOf(this.env, policy.record().id, projectId).destroy();
        projects.finishDeleting(projectId);
      },
    });
  }

  async #admitAndRun(
    organization: OrganizationModules,
    connection: Connection,
    petition: Petition,
    principal: Principal,
  ) {
    const { action, project, record } = admit(organization, this.env, connection, petition);
    const { call, route } = petition;
    if (project && action.home === "workspace") {
      const { projectId, slug } = project;
      return {
        admission: { ...principal, projectId, projectSlug: slug, workspaceBytes: record.workspaceBytes },
      };
    }

    const scope = {
      tool: action.name,
      userId: principal.userId,
      projectId: call.projectId,
      generation: undefined,
    };
    const cursor = new Cursor(deploymentSecret(this.env), scope, call.args);
    const context = { call, route, principal, cursor, env: this.env, organization, connection };
    const stage: Stage = {
      database: organization.database,
      receipts: organization.receipts,
      checkAgain: () => {
        const current = organization.connections.authenticate(petition.credential.tokenHash);
        admit(organization, this.env, current, { ...petition, recheck: true });
      },
      auditChange: (result) => organization.audit.add(auditRecord(context, "ok", result)),
      // The Organization holds no content, so of its reads only an admin's are recorded.
      auditRead: () => action.opensWith === null && organization.audit.add(auditRecord(context, "ok")),
    };
    if (action.home === "organization") return { result: await perform(action, context, stage) };
    if (action.home === "project" && project)
      return { result: await perform(action, { ...context, project }, stage) };
    throw new TypeError("A project's action was admitted without a project");
  }

  /** Anyone can name an organization in a token, so one that was never founded gets no tables. */
  #open(refusal: () => CallError): OrganizationModules {
    if (!this.modules && !Database.exists(this.ctx.storage)) throw refusal();
    return (this.modules ??= openOrganization(this.ctx.storage, this.env, this.catalog));
  }
}

const noSuchOrganization = () =>
  new CallError("NOT_FOUND", "There is no organization with that ID. Check it.");
