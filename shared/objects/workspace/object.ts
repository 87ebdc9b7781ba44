import { DurableObject } from "cloudflare:workers";
import { requireSubmitter } from "../../access/roles.ts";
import { CallError, errorStatuses, settle } from "../../base/errors.ts";
import { HOUR } from "../../base/limits.ts";
import { deploymentSecret } from "../../base/variables.ts";
import { deliverAudit } from "../../call/audit-outbox.ts";
import type { Catalog } from "../../call/catalog.ts";
import type { Env } from "../../call/env.ts";
import type { Admission, Call, WorkspaceApi } from "../../call/messages.ts";
import { Cursor } from "../../call/paging.ts";
import { pausesOf } from "../../call/pauses.ts";
import { auditRecord, perform } from "../../call/perform.ts";
import { procedureNamed } from "../../call/procedure.ts";
import { requirePassage } from "../../call/project-lock.ts";
import { requireReviewable } from "../../call/review.ts";
import { authorOf } from "../../changes/author.ts";
import { withForgottenDraft } from "../../drafts/store/forgotten.ts";
import { Load } from "../../storage/load.ts";
import { workspaceQuota } from "../../storage/quota.ts";
import { WORKSPACE_MIGRATIONS } from "./migrations.ts";
import { openWorkspace, type WorkspaceModules } from "./modules.ts";
import * as procedures from "./procedures.ts";

const PROCEDURES = [deliverAudit, ...Object.values(procedures)];

/** One project's content, with the NDA record that guards it. */
export abstract class WorkspaceObject extends DurableObject<Env> implements WorkspaceApi {
  protected abstract readonly catalog: Catalog;
  protected modules: WorkspaceModules | undefined;
  readonly #handle: procedures.WorkspaceHandle = {
    state: this.ctx,
    env: this.env,
    load: new Load(this.ctx.storage, WORKSPACE_MIGRATIONS),
    open: () => this.#open(),
    close: () => this.#close(),
    erase: () => this.#erase(),
  };

  call(admission: Admission, sent: Call) {
    const call = { ...sent, projectId: admission.projectId };
    return settle(call.requestId, async () => {
      try {
        return await this.#guardAndRun(admission, call);
      } catch (error) {
        // A change that may have been made is as much a part of the record as one that was.
        if (
          error instanceof CallError &&
          (errorStatuses[error.failure.code] === 403 ||
            error.failure.code.startsWith("NDA_") ||
            error.failure.applied === "maybe")
        ) {
          this.#open().audit.add(auditRecord({ call, principal: admission }, error.failure.code));
        }
        throw error;
      }
    });
  }

  ask<Result>(name: string, args: unknown, requestId: string) {
    return settle(requestId, () =>
      procedureNamed<procedures.WorkspaceHandle, Result>(PROCEDURES, name)(this.#handle, args),
    );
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
    const { guard, timers, audit, features } = this.#open();
    if (!guard.isDeleted()) return timers.runDue(features);
    // A timer can fire during the deletion or just after it, and the deleted mark must still last its full
    // hour.
    const wasTimer = timers.clear() > 0;
    await audit.deliver(this.env);
    return wasTimer ? this.ctx.storage.setAlarm(Date.now() + HOUR) : this.#erase();
  }

  async #guardAndRun(principal: Admission, sent: Call) {
    const action = this.catalog.action(sent.action);
    if (action?.home !== "workspace") throw this.catalog.unknownTool(sent.action);
    const workspace = this.#open();
    const { guard, audit, reviewLock } = workspace;
    // The Organization has checked this too, but the project may have been locked since.
    const checkLock = () => this.#open().guard.lock().locked && requirePassage(action, principal);
    checkLock();
    const guarded = action.opensWith !== null && !principal.inConsole;
    const record = guarded ? guard.check(sent.generation) : guard.checkGeneration(sent.generation);

    // The Organization has checked this too, but review may have been switched on since.
    if (reviewLock.isRequired() && !principal.exemptFromReview) requireReviewable(action, sent.args);

    const place = { projectId: principal.projectId, generation: record.generation };
    // A repeat finds its receipt whether or not either call named the generation.
    const call = { ...sent, ...place };
    const cursor = new Cursor(
      deploymentSecret(this.env),
      { tool: action.name, userId: principal.userId, ...place },
      call.args,
    );
    const quota = workspaceQuota(this.env, call.origin, principal.workspaceBytes, workspace.bytesBesideFiles);
    const context = { call, principal, cursor, quota, workspace, env: this.env };
    requireSubmitter(action, context);
    const result = await perform(action, context, {
      database: workspace.database,
      receipts: workspace.receipts,
      form: this.catalog.formOf(call),
      checkAgain: () => {
        if (guarded) this.#open().guard.checkUnchanged(record);
        else this.#open().guard.read();
        checkLock();
      },
      change(work, detail) {
        audit.add({ ...auditRecord(context, "ok"), detail });
        const allowed = principal.exemptFromReview ? reviewLock.unlocked(work) : work;
        const announced = workspace.files.announcing(principal.userId, workspace.git.announcing(allowed));
        const recorded = workspace.recorder.record(authorOf(principal, action.name), announced);
        return workspace.changes.refusing(principal.closedFileTools ?? [], recorded);
      },
      auditRead: () => audit.addRead(auditRecord(context, "ok")),
      pauses: pausesOf(this.ctx, workspace.database),
    }).catch((error: unknown) => {
      const takesDraft = "draft" in action.arguments.schema.shape;
      throw takesDraft ? withForgottenDraft(error, workspace.database, context) : error;
    });
    if (action.effect !== "read") await workspace.git.packer.afterCall();
    return action.projectIn ? result : { ...place, ...result };
  }

  #open(): WorkspaceModules {
    return (this.modules ??= openWorkspace(this.ctx, this.env));
  }

  #close(): WorkspaceModules | undefined {
    const { modules } = this;
    for (const feature of modules?.features ?? []) feature.close?.();
    this.modules = undefined;
    return modules;
  }

  #erase(): Promise<void> {
    this.#close();
    return this.ctx.storage.deleteAll();
  }
}
