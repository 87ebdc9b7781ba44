import { DurableObject } from "cloudflare:workers";
import { CallError, settle } from "../../base/errors.ts";
import { HOUR } from "../../base/limits.ts";
import type { Catalog } from "../../call/catalog.ts";
import { Cursor } from "../../call/continuation.ts";
import { deploymentSecret, type Env } from "../../call/env.ts";
import type { Admission, Call, WorkspaceApi } from "../../call/messages.ts";
import { pausesOf } from "../../call/pauses.ts";
import { auditRecord, perform } from "../../call/perform.ts";
import { authorOf } from "../../changes/author.ts";
import type { DumpPosition } from "../../storage/dump.ts";
import { Load, type LoadStart } from "../../storage/load.ts";
import { workspaceQuota } from "../../storage/quota.ts";
import type { TableRows } from "../../storage/rows.ts";
import { reseal, SEALED } from "../../storage/secrets.ts";
import { adjustRestoredWorkspace, dumpWorkspace, type LoadEnd } from "./backup.ts";
import { findDamage } from "./damage.ts";
import { MIGRATIONS } from "./migrations.ts";
import { announcingChanges, openWorkspace, type WorkspaceModules } from "./modules.ts";

/** One project's content, with the NDA record that guards it. */
export abstract class WorkspaceObject extends DurableObject<Env> implements WorkspaceApi {
  protected abstract readonly catalog: Catalog;
  protected modules: WorkspaceModules | undefined;
  readonly #load = new Load(this.ctx.storage, MIGRATIONS);

  call(admission: Admission, sent: Call) {
    const call = { ...sent, projectId: admission.projectId };
    return settle(call.requestId, async () => {
      try {
        return await this.#guardAndRun(admission, call);
      } catch (error) {
        // A change that may have been made is as much a part of the record as one that was.
        if (
          error instanceof CallError &&
          (error.failure.code.startsWith("NDA_") || error.failure.applied === "maybe")
        ) {
          this.#open().audit.add(auditRecord({ call, principal: admission }, error.failure.code));
        }
        throw error;
      }
    });
  }

  state(requestId: string) {
    return settle(requestId, () => {
      const { guard, files, git } = this.#open();
      return { ...guard.state(), usage: { ...files.usage(), gitByteLength: git.byteLength() } };
    });
  }

  deliverAudit() {
    return this.#open().audit.deliver(this.env);
  }

  async destroy() {
    if (this.#load.isUnderWay()) await this.#erase();
    const { guard, audit, jobs, runtime } = this.#open();
    guard.markDeleted();
    jobs.cancelAll("The project was deleted.");
    runtime.clear();
    await jobs.reportUnsettled(this.env);
    await audit.deliver(this.env);
    await this.#erase();
    // A call admitted just before the deletion may still arrive, and must not start a new workspace.
    this.#open().guard.markDeleted();
    await this.ctx.storage.setAlarm(Date.now() + HOUR);
  }

  dump(after: DumpPosition | undefined, requestId: string) {
    return settle(requestId, () =>
      dumpWorkspace(this.#open(), after, pausesOf(this.ctx, this.#open().database)),
    );
  }

  beginLoad(start: LoadStart, requestId: string) {
    return settle(requestId, async () => {
      if (!this.#load.isUnderWay()) {
        await this.deliverAudit();
        this.#open().runtime.clear();
      }
      this.#load.begin(start);
      this.modules?.git.packer.stop();
      this.modules?.database.close();
      this.modules = undefined;
      await this.ctx.storage.deleteAlarm();
    });
  }

  load(restoreId: string, tables: TableRows[], requestId: string) {
    return settle(requestId, () => this.#load.write(restoreId, tables));
  }

  finishLoad({ restoreId, rowCount, before }: LoadEnd, requestId: string) {
    return settle(requestId, async () => ({
      ...this.#load.finish(restoreId, rowCount, () =>
        adjustRestoredWorkspace(openWorkspace(this.ctx, this.env), before),
      ),
      damage: await findDamage(this.#open().database),
    }));
  }

  reseal(requestId: string) {
    return settle(requestId, () => reseal(this.env, this.#open().database, SEALED.subscription));
  }

  override async fetch(request: Request) {
    return this.#open().runtime.link.accept(request.headers.get("lease") ?? "");
  }

  override webSocketMessage(socket: HibernatableSocket, message: string | ArrayBuffer) {
    return this.#open().runtime.link.hear(socket, message);
  }

  override webSocketClose() {
    this.modules?.runtime.link.closed();
  }

  override async alarm() {
    const { guard, timers, audit, receipts, snapshots, diagnostics, jobs, leases, git, outbox, runtime } =
      this.#open();
    if (guard.isDeleted()) {
      // A timer can ring during the deletion or just after it, and the mark must last its hour all the same.
      const wasTimer = timers.clear() > 0;
      await audit.deliver(this.env);
      return wasTimer ? this.ctx.storage.setAlarm(Date.now() + HOUR) : this.#erase();
    }
    await timers.runDue({
      checkRuntime: () => runtime.check(),
      deliverAudit: () => audit.deliver(this.env),
      deliverEvents: () => outbox.wake(this.env),
      expireReceipts: () => receipts.expire(),
      expireChanges: () => this.#open().changes.expire(),
      expireDiagnostics: () => diagnostics.expire(),
      reportJob: (subject) => jobs.report(this.env, subject),
      checkJob: (ticket) => leases.check(ticket),
      expireJobs: () => jobs.expire(),
      expireDump: () => this.#open().dump.expire(),
      expirePacks: () => git.packs.expire(),
      expireSnapshots: () => snapshots.expire(),
      packHistory: () => git.packer.onTimer(),
    });
  }

  async #guardAndRun(principal: Admission, call: Call) {
    const action = this.catalog.action(call.action);
    if (action?.home !== "workspace") throw this.catalog.unknownTool(call.action);
    const workspace = this.#open();
    const { guard, audit } = workspace;
    const guarded = action.opensWith !== null && !principal.inConsole;
    const record = guarded ? guard.check(call.generation) : guard.checkGeneration(call.generation);

    const place = { projectId: principal.projectId, generation: record.generation };
    const cursor = new Cursor(
      deploymentSecret(this.env),
      { tool: action.name, userId: principal.userId, ...place },
      call.args,
    );
    const quota = workspaceQuota(this.env, call.origin, principal.workspaceBytes, () =>
      workspace.git.byteLength(),
    );
    const context = { call, principal, cursor, quota, workspace, env: this.env };
    const result = await perform(action, context, {
      database: workspace.database,
      receipts: workspace.receipts,
      checkAgain: () => (guarded ? this.#open().guard.checkUnchanged(record) : this.#open().guard.read()),
      change(work) {
        audit.add(auditRecord(context, "ok"));
        const announced = announcingChanges(workspace, principal.userId, workspace.git.announcing(work));
        return workspace.recorder.record(authorOf(principal, action.name), announced);
      },
      auditRead: () => audit.addRead(auditRecord(context, "ok")),
      pauses: pausesOf(this.ctx, workspace.database),
    });
    if (action.effect !== "read") await workspace.git.packer.afterCall();
    return action.projectIn ? result : { ...place, ...result };
  }

  #open(): WorkspaceModules {
    return (this.modules ??= openWorkspace(this.ctx, this.env));
  }

  async #erase(): Promise<void> {
    this.modules?.git.packer.stop();
    this.modules = undefined;
    await this.ctx.storage.deleteAll();
  }
}
