// The home's part of the one call path: guard, receipt, action, second guard check and audit.
import { types } from "node:util";
import { CallError, maybeApplied } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { complete, isWork, type Work, workOf } from "../base/pacer.ts";
import { isProjectId } from "../base/slug.ts";
import type { Database } from "../storage/database.ts";
import { type Action, willChange } from "./action.ts";
import type { AuditDetail } from "./audit-detail.ts";
import { type FormCheck, requireAsShown } from "./forms.ts";
import type { AuditRecord, Call, Principal } from "./messages.ts";
import type { ExternalChange, Receipt, Receipts } from "./receipts.ts";

/** What a Durable Object supplies to run an action. */
export interface ActionHost {
  database: Database;
  receipts: Receipts;
  /** The form of the console that made the call. */
  form?: FormCheck;
  /** Throws if the caller may no longer have the result. */
  checkAgain(): void;
  /** Makes a change, and records it. */
  change(work: Work<JsonObject>, detail: AuditDetail | undefined): Work<JsonObject>;
  auditRead(): void;
  /** If absent, work runs to its end without pausing. */
  pauses?: Pauses;
}

/** Runs work with pauses, during which no other event reaches the Durable Object. */
export interface Pauses {
  read<T>(work: Work<T>): Promise<T>;
  /** Runs the work in one transaction. */
  change<T>(work: Work<T>): Promise<T>;
}

export async function perform<Context extends { call: Call; principal: Principal }>(
  action: Action<Context>,
  context: Context,
  host: ActionHost,
): Promise<JsonObject> {
  const started = await (action.repeatWaits
    ? host.receipts.inTurn(context.principal, context.call, (hasWaited) => {
        if (hasWaited) checkAgain(host, true);
        return prepareAndRun(action, context, host);
      })
    : prepareAndRun(action, context, host));
  // The receipt of a secret holds nothing to follow up.
  if (!action.followUp || (started.replayed && context.call.form?.secret)) return started;
  try {
    const result = await action.followUp(context.call.args, context, started);
    return started.replayed ? { ...result, replayed: true } : result;
  } finally {
    checkAgain(host, willChange(action, context.call));
  }
}

async function prepareAndRun<Context extends { call: Call; principal: Principal }>(
  action: Action<Context>,
  context: Context,
  host: ActionHost,
): Promise<JsonObject> {
  const { call, principal } = context;
  const changes = willChange(action, call);
  const receipt = changes ? host.receipts.for(principal, call) : undefined;
  if (!action.prepare || receipt?.replay()) return finish(action, context, host, receipt, undefined);

  complete(requireAsShown(host.form, call, context));
  let prepared: unknown;
  try {
    try {
      const work = action.prepare(call.args, context, receipt ?? UNRECORDED);
      prepared = await (isWork(work) ? (host.pauses?.read(work) ?? complete(work)) : work);
    } finally {
      // The check also replaces an error from `prepare`, which could quote what is now protected.
      checkAgain(host, changes);
    }
    // Another call with the same operationId may have finished meanwhile.
    if (receipt?.replay()) action.discard?.(prepared);
    return await finish(action, context, host, receipt, prepared);
  } catch (error) {
    if (prepared !== undefined) action.discard?.(prepared);
    throw error;
  }
}

const UNRECORDED: ExternalChange = { begin: () => undefined, withdraw: () => undefined };

function finish<Context extends { call: Call; principal: Principal }>(
  action: Action<Context>,
  context: Context,
  host: ActionHost,
  receipt: Receipt | undefined,
  prepared: unknown,
): JsonObject | Promise<JsonObject> {
  const { call } = context;
  // The receipt is looked up before any version check, and again after `prepare`, during which another call
  // with the same operationId may have finished.
  const kept = receipt?.replay();
  const { unstored } = action;
  const replay =
    kept && unstored && !call.form?.secret
      ? { [unstored.field]: unstored.remake(call.args, context, kept), ...kept }
      : kept;
  const work = workOf(() => replay ?? action.run(call.args, context, prepared));
  const pauses = types.isGeneratorFunction(Reflect.get(action, "run")) ? host.pauses : undefined;

  function* read() {
    const result = yield* work;
    host.auditRead();
    return result;
  }
  function* change() {
    // An external change has been made by now, and was compared before that.
    if (action.effect !== "external" || !action.prepare) yield* requireAsShown(host.form, call, context);
    const result = yield* host.change(work, detailOf(action, context, prepared));
    receipt?.store(unstored ? { ...result, [unstored.field]: undefined } : result);
    return result;
  }
  if (replay || !willChange(action, call)) return pauses?.read(read()) ?? complete(read());
  return pauses?.change(change()) ?? host.database.transaction(() => complete(change()));
}

function checkAgain(host: ActionHost, changes: boolean): void {
  try {
    host.checkAgain();
  } catch (error) {
    throw changes && error instanceof CallError ? CallError.from(maybeApplied(error.failure)) : error;
  }
}

/** What a change is about to do. If it names something that does not exist, `run` gives the refusal. */
function detailOf<Context extends { call: Call }>(
  action: Action<Context>,
  context: Context,
  prepared: unknown,
) {
  try {
    return action.detail?.(context.call.args, context, prepared);
  } catch (error) {
    if (error instanceof CallError) return undefined;
    throw error;
  }
}

/** A call's audit record. It holds no argument but the IDs of what was acted on. */
export function auditRecord(
  { call, principal }: { call: Omit<Call, "origin">; principal: Principal },
  outcome: string,
  result: JsonObject = {},
): AuditRecord {
  const firstId = (...values: unknown[]) => values.find((value) => typeof value === "string") ?? null;
  const projectId = firstId(call.projectId, call.args.projectId, result.projectId);
  return {
    requestId: call.requestId,
    time: Date.now(),
    organizationId: principal.organizationId,
    userId: principal.userId,
    connectionId: principal.connectionId,
    via: principal.via,
    action: call.action,
    projectId: projectId && isProjectId(projectId) ? projectId : null,
    subjectId: firstId(call.args.userId, result.userId, call.args.tokenId, result.tokenId),
    outcome,
    count: 1,
  };
}
