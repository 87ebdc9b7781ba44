import { DurableObject } from "cloudflare:workers";
import { authenticate } from "../../access/admission.ts";
import { closedGate } from "../../access/availability.ts";
import * as access from "../../access/procedures.ts";
import { CallError, settle } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { takeAuditRecords } from "../../call/audit-outbox.ts";
import type { Catalog } from "../../call/catalog.ts";
import type { Env } from "../../call/env.ts";
import type { AccessRequest, OperatorRequest, OrganizationApi } from "../../call/messages.ts";
import { procedureNamed } from "../../call/procedure.ts";
import type { Route } from "../../call/profiles.ts";
import { type Credential, unauthenticated } from "../../call/tokens.ts";
import * as hooks from "../../hooks/inbound/procedures.ts";
import { TOKEN_REFUSED } from "../../jobs/protocol/messages.ts";
import * as jobs from "../../jobs/queue/procedures.ts";
import { acceptRunner } from "../../jobs/queue/runners.ts";
import * as providers from "../../providers/procedures.ts";
import * as runtime from "../../runtime/procedures.ts";
import { notifyChannel } from "../../slack/notifications.ts";
import * as slack from "../../slack/procedures.ts";
import { Database } from "../../storage/database.ts";
import { openOrganization, type OrganizationModules } from "./modules.ts";
import { operatorCommands } from "./operator-commands.ts";
import { runCall } from "./run-call.ts";

const PROCEDURES = [
  takeAuditRecords,
  notifyChannel,
  ...Object.values({ ...access, ...providers, ...jobs, ...runtime, ...hooks, ...slack }),
];

/** One organization: its accounts, connections, policy, projects, roles and audit log. */
export abstract class OrganizationObject extends DurableObject<Env> implements OrganizationApi {
  protected abstract readonly catalog: Catalog;
  protected modules: OrganizationModules | undefined;

  /** Hooks and Slack results call back in here. Through a stub, each such call adds to a depth that Cloudflare limits. */
  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    const ownOrganization = (id: string) => (id === this.modules?.policy.record().id ? this : undefined);
    this.env = { ...env, ownOrganization };
  }

  call(accessRequest: AccessRequest) {
    return settle(accessRequest.call.requestId, () => runCall(this.#open(unauthenticated), accessRequest));
  }

  availableTools(credential: Credential, route: Route, requestId: string) {
    return settle(requestId, () => {
      const organization = this.#open(unauthenticated);
      const connection = authenticate(organization, credential);
      const gates = { route, catalog: this.catalog, env: this.env, connection, policy: organization.policy };
      const names = this.catalog.tools.filter((tool) => !closedGate(tool, gates)).map((tool) => tool.name);
      return { names, pinned: Boolean(route.projectId ?? connection.projectId) };
    });
  }

  ask<Result>(name: string, args: unknown, requestId: string) {
    return settle(requestId, () =>
      procedureNamed<OrganizationModules, Result>(PROCEDURES, name)(this.#open(noSuchOrganization), args),
    );
  }

  runOperatorCommand(path: string, args: JsonObject, request: OperatorRequest) {
    return settle(request.requestId, () => {
      const command = operatorCommands.find((each) => each.path === path);
      if (!command) throw new TypeError("The edge named an unknown command");
      return command.run(args, {
        env: this.env,
        request,
        storage: this.ctx.storage,
        open: () => this.#open(noSuchOrganization),
        ifCreated: () => this.#ifCreated(),
        openAfresh: () => openOrganization(this.ctx, this.env, this.catalog),
        close: () => this.#close(),
      });
    });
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

  override alarm() {
    const { timers, features } = this.#open(noSuchOrganization);
    return timers.runDue(features);
  }

  #close(): Promise<void> {
    this.modules?.database.close();
    this.modules = undefined;
    for (const socket of this.ctx.getWebSockets())
      socket.close(TOKEN_REFUSED, "The organization is being restored.");
    return this.ctx.storage.deleteAlarm();
  }

  /** The organization's modules, or undefined if it was never created, in which case no tables are made. */
  #ifCreated(): OrganizationModules | undefined {
    if (!this.modules && !Database.exists(this.ctx.storage)) return undefined;
    return (this.modules ??= openOrganization(this.ctx, this.env, this.catalog));
  }

  #open(refusal: () => CallError): OrganizationModules {
    const organization = this.#ifCreated();
    if (!organization) throw refusal();
    return organization;
  }
}

const noSuchOrganization = () =>
  new CallError("NOT_FOUND", "There is no organization with that ID. Check it.");
