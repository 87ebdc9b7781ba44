import { Accounts } from "../../access/accounts.ts";
import { Audit } from "../../access/audit.ts";
import { Connections } from "../../access/connections.ts";
import { Grants } from "../../access/grants.ts";
import { Members } from "../../access/members.ts";
import { Policy } from "../../access/policy.ts";
import { Projects } from "../../access/projects.ts";
import { Restoration } from "../../access/restoration.ts";
import { SingleSignOn } from "../../access/single-sign-on.ts";
import { aiModules } from "../../ai/feature.ts";
import { RateLimiter } from "../../base/rate-limiter.ts";
import type { Catalog } from "../../call/catalog.ts";
import type { Env } from "../../call/env.ts";
import { Receipts } from "../../call/receipts.ts";
import { HookDriver } from "../../hooks/inbound/driver.ts";
import { InboundHooks } from "../../hooks/inbound/hooks.ts";
import { HookRuns } from "../../hooks/inbound/runs.ts";
import { Ledger } from "../../jobs/queue/ledger.ts";
import { JobPolicies } from "../../jobs/queue/policy.ts";
import { Runners } from "../../jobs/queue/runners.ts";
import { ProviderAccounts } from "../../providers/accounts.ts";
import { ProjectSources } from "../../providers/project-sources.ts";
import { ProviderSessions } from "../../providers/sessions.ts";
import { Links } from "../../slack/links.ts";
import { AwaitedResults } from "../../slack/results.ts";
import { Teams } from "../../slack/teams.ts";
import { Database } from "../../storage/database.ts";
import { Dump } from "../../storage/dump.ts";
import { Records } from "../../storage/records.ts";
import { Timers } from "../../storage/timers.ts";
import { MIGRATIONS } from "./migrations.ts";

export function openOrganization(state: DurableObjectState, env: Env, catalog: Catalog) {
  const { storage } = state;
  const database = new Database(storage, MIGRATIONS);
  const timers = new Timers<
    | "advanceHookRun"
    | "deleteProject"
    | "dispatchJobs"
    | "expireAudit"
    | "expireDump"
    | "expireReceipts"
    | "expireRecords"
    | "postSlackResult"
    | "releaseSlackTeam"
  >(database, storage);
  const records = new Records(database, timers);
  const connections = new Connections(database);
  const projects = new Projects(database, timers);
  const sources = new ProjectSources(database, env);
  const ledger = new Ledger(database);
  const providerAccounts = new ProviderAccounts(database, env);
  const hooks = new InboundHooks(database, connections, env);
  const hookRuns = new HookRuns(database);
  return {
    catalog,
    database,
    timers,
    receipts: new Receipts(database, timers),
    rates: new RateLimiter(),
    policy: new Policy(database),
    accounts: new Accounts(database),
    connections,
    records,
    grants: new Grants(database, records, connections),
    singleSignOn: new SingleSignOn(database, env),
    projects,
    sources,
    providerAccounts,
    providers: new ProviderSessions(providerAccounts, env),
    hooks,
    hookRuns,
    hookDriver: new HookDriver({ env, catalog, timers, hooks, runs: hookRuns }),
    ledger,
    jobPolicy: new JobPolicies(database),
    runners: new Runners({ database, sockets: state, timers, connections, ledger, projects, sources }),
    slackTeams: new Teams(database, timers, env),
    slackLinks: new Links(database, records, connections, env),
    slackResults: new AwaitedResults(database, timers, env),
    ai: aiModules(database, env),
    members: new Members(database),
    audit: new Audit(database, timers),
    dump: new Dump(database, timers, { inPlace: { audit: "true" } }),
    restoration: new Restoration(records),
  };
}

export type OrganizationModules = ReturnType<typeof openOrganization>;
