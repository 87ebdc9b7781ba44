import { DurableObject } from "cloudflare:workers";
import { admitAgain, authenticate } from "../../access/admission.ts";
import { closedGate } from "../../access/availability.ts";
import { leaveForProvider, returnFromProvider } from "../../access/provider-sign-in.ts";
import { noSingleSignOn } from "../../access/single-sign-on.ts";
import { CallError, settle } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Catalog } from "../../call/catalog.ts";
import { type Env, workspaceOf } from "../../call/env.ts";
import type {
  Admission,
  AuditRecord,
  OperatorRequest,
  OrganizationApi,
  Petition,
  ProviderAnswer,
} from "../../call/messages.ts";
import { auditRecord } from "../../call/perform.ts";
import type { Route } from "../../call/profiles.ts";
import { type Credential, unauthenticated } from "../../call/tokens.ts";
import { type Delivery, receive } from "../../hooks/inbound/receive.ts";
import { TOKEN_REFUSED } from "../../jobs/protocol/messages.ts";
import type { JobReport, Reservation } from "../../jobs/protocol/terms.ts";
import { jobTerms, reserveCredits, takeReport } from "../../jobs/queue/procedures.ts";
import { acceptRunner } from "../../jobs/queue/runners.ts";
import { remoteAccess, type RemoteRequest } from "../../providers/remote-access.ts";
import { offerRuntime, runtimeStanding } from "../../runtime/procedures.ts";
import type { Author } from "../../runtime/protocol.ts";
import type { Invitee } from "../../slack/links.ts";
import { type Notification, notify } from "../../slack/notifications.ts";
import { startPosting } from "../../slack/post-result.ts";
import { enter, invite, type Removal, takeRemoval, type Visit } from "../../slack/procedures.ts";
import { Database } from "../../storage/database.ts";
import type { StoredRecord } from "../../storage/records.ts";
import { noteGuard } from "./last-guards.ts";
import { openOrganization, type OrganizationModules } from "./modules.ts";
import { operatorSteps } from "./operator-commands.ts";
import { runCall } from "./run-call.ts";

/** One organization: its accounts, connections, policy, projects, roles and audit log. */
export abstract class OrganizationObject extends DurableObject<Env> implements OrganizationApi {
  protected abstract readonly catalog: Catalog;
  protected modules: OrganizationModules | undefined;

  /** Hooks and Slack results call back in here. Through a stub, each such call adds to a depth that Cloudflare limits. */
  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    const getByName = (name: string) =>
      name === this.modules?.policy.record().id ? this : env.ORGANIZATION.getByName(name);
    this.env = { ...env, ORGANIZATION: { getByName } };
  }

  call(petition: Petition) {
    return settle(petition.call.requestId, () => runCall(this.#open(unauthenticated), this.env, petition));
  }

  availableTools(credential: Credential, route: Route, requestId: string) {
    return settle(requestId, () => {
      const organization = this.#open(unauthenticated);
      const connection = authenticate(organization, credential);
      const gates = { route, env: this.env, connection, policy: organization.policy };
      const names = this.catalog.tools.filter((tool) => !closedGate(tool, gates)).map((tool) => tool.name);
      return { names, pinned: Boolean(route.projectId ?? connection.projectId) };
    });
  }

  async audit(records: AuditRecord[]) {
    const { database, audit } = this.#open(noSuchOrganization);
    database.transaction(() => records.forEach((record) => audit.add(record)));
  }

  operate(path: string, args: JsonObject, request: OperatorRequest) {
    return settle(request.requestId, () => {
      const step = operatorSteps.find((each) => each.path === path);
      if (!step) throw new TypeError("The edge named an unknown step");
      return step.run(args, {
        env: this.env,
        request,
        storage: this.ctx.storage,
        open: () => this.#open(noSuchOrganization),
        ifFounded: () => this.#ifFounded(),
        openAfresh: () => openOrganization(this.ctx, this.env, this.catalog),
        close: () => this.#close(),
      });
    });
  }

  leaveForProvider(name: string, origin: string, requestId: string) {
    return settle(requestId, () => leaveForProvider(this.#open(noSingleSignOn), this.env, name, origin));
  }

  returnFromProvider(answer: ProviderAnswer) {
    return settle(answer.requestId, () => returnFromProvider(this.#open(noSingleSignOn), this.env, answer));
  }

  async getRecord(key: string) {
    return this.#ifFounded()?.grants.get(key) ?? null;
  }

  async putRecord(record: StoredRecord, expected?: string | null) {
    const { database, grants } = this.#open(noSuchOrganization);
    return database.transaction(() => grants.put(record, expected));
  }

  async deleteRecord(key: string) {
    const { database, grants, audit, policy } = this.#open(noSuchOrganization);
    database.transaction(() => {
      const ended = grants.delete(key);
      if (!ended) return;
      const principal = {
        organizationId: policy.record().id,
        userId: ended.user.userId,
        connectionId: ended.id,
      };
      audit.add(
        auditRecord(
          { principal, call: { action: "oauth.revoke", requestId: crypto.randomUUID(), args: {} } },
          "ok",
        ),
      );
    });
  }

  async recordKeys(prefix: string) {
    return this.#ifFounded()?.records.keys(prefix) ?? [];
  }

  async revokeIfReplayed(refreshTokenHash: string) {
    const grantKey = this.#ifFounded()?.grants.issuerOf(refreshTokenHash);
    if (grantKey) await this.deleteRecord(grantKey);
  }

  jobTerms(projectId: string, requestId: string) {
    return settle(requestId, () => jobTerms(this.#open(noSuchOrganization), projectId));
  }

  reserveCredits(reservation: Reservation, policyVersion: number, requestId: string) {
    return settle(requestId, () =>
      reserveCredits(this.#open(noSuchOrganization), reservation, policyVersion),
    );
  }

  async offerRuntime(projectId: string, leaseId: string) {
    return offerRuntime(this.#open(noSuchOrganization), projectId, leaseId);
  }

  async runtimeStanding(projectId: string, leaseId: string, authors: Author[]) {
    return runtimeStanding(this.#open(noSuchOrganization), this.env, projectId, leaseId, authors);
  }

  async reportJob(report: JobReport) {
    takeReport(this.#open(noSuchOrganization), report);
  }

  remoteAccess({ connectionId, projectId }: Admission, request: RemoteRequest, requestId: string) {
    return settle(requestId, () => {
      const organization = this.#open(noSuchOrganization);
      const { providers, sources } = organization;
      const connection = admitAgain(organization, this.env, connectionId, "git.transfer", projectId);
      return remoteAccess(
        { source: () => sources.get(projectId).source, sessionAt: (name) => providers.of(connection, name) },
        request,
      );
    });
  }

  hookLock(id: string, requestId: string) {
    return settle(requestId, () => this.#open(noSuchOrganization).hooks.lock(id));
  }

  receiveHook(delivery: Delivery) {
    return settle(delivery.requestId, () => receive(this.#open(noSuchOrganization), this.env, delivery));
  }

  enterFromSlack(visit: Visit, requestId: string) {
    return settle(requestId, () => enter(this.#open(noSuchOrganization), visit));
  }

  inviteFromSlack(person: Invitee, requestId: string) {
    return settle(requestId, () => invite(this.#open(noSuchOrganization), person));
  }

  async removeSlackTeam(removal: Removal) {
    takeRemoval(this.#open(noSuchOrganization), removal);
  }

  notifySlack(notification: Notification) {
    return notify(this.#open(noSuchOrganization), this.env, notification);
  }

  override async fetch(request: Request): Promise<Response> {
    const shown = { tokenHash: request.headers.get("token-hash") ?? "", door: "runner" } as const;
    const runner = await settle(crypto.randomUUID(), () => authenticate(this.#open(unauthenticated), shown));
    return runner.error || runner.value.stale
      ? Response.json({ error: unauthenticated().failure }, { status: 401 })
      : acceptRunner(this.ctx, runner.value);
  }

  override webSocketMessage(socket: HibernatableSocket, message: string | ArrayBuffer) {
    this.#open(noSuchOrganization).runners.hear(socket, message);
  }

  override async alarm() {
    const { timers, receipts, records, audit, projects, policy, runners, ledger, hookDriver, database } =
      this.#open(noSuchOrganization);
    await timers.runDue({
      expireReceipts: () => receipts.expire(),
      expireRecords: () => records.expire(),
      dispatchJobs: () => runners.dispatch(),
      advanceHookRun: (runId) => hookDriver.wake(runId),
      expireAudit: () => audit.expire(),
      expireDump: () => this.#open(noSuchOrganization).dump.expire(),
      postSlackResult: (jobId) => startPosting(this.#open(noSuchOrganization), this.env, jobId),
      releaseSlackTeam: (teamId) =>
        this.#open(noSuchOrganization).slackTeams.releaseIfUnused(policy.record().id, teamId),
      deleteProject: async (projectId) => {
        await noteGuard(this.env, policy.record().id, projectId);
        await workspaceOf(this.env, policy.record().id, projectId).destroy();
        database.transaction(() => {
          ledger.settleAll(projectId);
          projects.finishDeleting(projectId);
        });
      },
    });
  }

  #close(): Promise<void> {
    this.modules?.database.close();
    this.modules = undefined;
    for (const socket of this.ctx.getWebSockets())
      socket.close(TOKEN_REFUSED, "The organization is being restored.");
    return this.ctx.storage.deleteAlarm();
  }

  /** One that was never founded gets no tables. */
  #ifFounded(): OrganizationModules | undefined {
    if (!this.modules && !Database.exists(this.ctx.storage)) return undefined;
    return (this.modules ??= openOrganization(this.ctx, this.env, this.catalog));
  }

  #open(refusal: () => CallError): OrganizationModules {
    const organization = this.#ifFounded();
    if (!organization) throw refusal();
    return organization;
  }
}

const noSuchOrganization = () =>
  new CallError("NOT_FOUND", "There is no organization with that ID. Check it.");
