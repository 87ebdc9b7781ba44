import type { CallError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { RateLimiter } from "../base/rate-limiter.ts";
import type { CallContext } from "../call/action.ts";
import type { AuditDetail } from "../call/audit-detail.ts";
import type { Catalog } from "../call/catalog.ts";
import type { Env } from "../call/env.ts";
import type { OrganizationFeature, Store } from "../call/feature.ts";
import type { Principal } from "../call/messages.ts";
import { auditRecord } from "../call/perform.ts";
import type { Route } from "../call/profiles.ts";
import { Records } from "../storage/records.ts";
import { Accounts } from "./accounts.ts";
import { Audit } from "./audit.ts";
import { type Connection, Connections } from "./connections.ts";
import { Consents } from "./consents.ts";
import { Grants } from "./grants.ts";
import { Members } from "./members.ts";
import { Policy } from "./policy.ts";
import { Projects } from "./projects.ts";
import { Restoration } from "./restoration.ts";
import { mergeAfterRestore, SAVE_BEFORE_RESTORE } from "./restore-sql.ts";
import { SingleSignOn } from "./single-sign-on.ts";
import { SEALED_CLIENT_SECRET } from "./tables.ts";

type Task = "deleteProject" | "expireAudit" | "expireRecords";

interface Parts extends Store<Task> {
  env: Env;
  catalog: Catalog;
  /** Erases a project that is marked for deletion, in every feature. */
  eraseProject: (projectId: string) => Promise<void>;
}

export function openAccess({ database, timers, env, catalog, eraseProject }: Parts) {
  const [records, audit] = [new Records(database, timers), new Audit(database, timers)];
  const [connections, projects] = [new Connections(database), new Projects(database, timers)];
  const singleSignOn = new SingleSignOn(database, env);
  return {
    modules: {
      database,
      env,
      catalog,
      records,
      audit,
      connections,
      projects,
      singleSignOn,
      rates: new RateLimiter(),
      policy: new Policy(database),
      accounts: new Accounts(database),
      consents: new Consents(database),
      members: new Members(database),
      grants: new Grants(database, records, connections),
      restoration: new Restoration(records),
    },
    timers: {
      deleteProject: eraseProject,
      expireAudit: () => audit.expire(),
      expireRecords: () => records.expire(),
    },
    sealed: [SEALED_CLIENT_SECRET],
    beforeRestore: SAVE_BEFORE_RESTORE,
    restore() {
      // Any connection or grant may have been revoked after the backup was made.
      database.run("DELETE FROM connections; DELETE FROM records");
      // Nothing was saved if the organization is new to this deployment.
      if (!database.hasTable("restore_audit")) return;
      database.run(
        mergeAfterRestore(database.column<string>("SELECT name FROM pragma_table_info('restore_audit')")),
      );
    },
    reclaim(organizationId) {
      const name = singleSignOn.settings()?.name;
      return name ? [() => singleSignOn.claim(organizationId, name)] : [];
    },
    deleteProject: (projectId) => projects.finishDeleting(projectId),
  } satisfies OrganizationFeature<Task>;
}

export type AccessModules = ReturnType<typeof openAccess>["modules"];

/** Records something that was done outside the call path, which audits its own calls. */
export function addToAudit(
  { audit, policy }: AccessModules,
  action: string,
  who: Omit<Principal, "organizationId">,
  requestId: string = crypto.randomUUID(),
  args: JsonObject = {},
  detail?: AuditDetail,
): void {
  const principal = { organizationId: policy.record().id, ...who };
  audit.add({ ...auditRecord({ principal, call: { action, requestId, args } }, "ok"), detail });
}

export function auditRefusedSignIn(
  { audit, policy }: AccessModules,
  requestId: string,
  { failure }: CallError,
  detail: AuditDetail,
): void {
  const principal = { organizationId: policy.record().id, userId: "unknown", connectionId: "unknown" };
  const call = { action: "admin.sessions.start", requestId, args: {} };
  audit.addRefusedSignIn({ ...auditRecord({ principal, call }, failure.code), detail });
}

/** The context of an action in the Organization, with the modules that its code needs. */
export interface InOrganization<Modules = AccessModules> extends CallContext {
  organization: Modules;
  connection: Connection;
  route: Route;
  env: Env;
}
