// The edge's part of the one call path. Every way in turns its request into `invoke`.
import { CallError, type Failure, maybeApplied, type Outcome, toFailure, unwrap } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { SECOND } from "../base/limits.ts";
import { logFault } from "../base/log.ts";
import { withRetries } from "../base/object-faults.ts";
import { isProjectId } from "../base/slug.ts";
import { type Action, type InternalAction, isSafeToRepeat, takesProjectId, willChange } from "./action.ts";
import { type Env, organizationOf, workspaceOf } from "./env.ts";
import type { SentForm } from "./forms.ts";
import type { Since } from "./guard.ts";
import { logCall, type LogContext } from "./log.ts";
import type { AccessRequest, Admission, Call, ToolOffer } from "./messages.ts";
import { requireOrganization } from "./organizations.ts";
import type { Route } from "./profiles.ts";
import type { Credential } from "./tokens.ts";

const RECHECK_EVERY = SECOND;

export interface Caller extends LogContext {
  credential: Credential;
  route: Route;
  requestId: string;
  origin: string;
}

/** For calls that Bondpad makes by itself as a stored connection: a hook's or a Slack link's. */
export function backgroundCaller(
  env: Env,
  organizationId: string,
  tokenHash: string,
  origin: string,
): Caller {
  const credential = { organizationId, tokenHash, door: "tools" } as const;
  return { env, credential, route: { profile: "full" }, requestId: crypto.randomUUID(), origin };
}

export interface InvokeOptions {
  /** Stands in for `operationId`, and need not be a UUID. */
  idempotencyKey?: string;
  /** Set for the later parts of a longer call, which do not count against the rate limit. */
  recheck?: boolean;
  /** Set when a form of the console makes the call. */
  form?: SentForm;
}

export async function invoke(
  caller: Caller,
  action: Action,
  sent: unknown,
  { idempotencyKey, recheck, form }: InvokeOptions = {},
): Promise<Outcome<JsonObject>> {
  let accessRequest: AccessRequest;
  try {
    const split = { ...splitArguments(action, sent, idempotencyKey), ...(form && { form }) };
    accessRequest = { ...accessRequestFor(caller, action.name, split), recheck };
  } catch (error) {
    return refuse(caller, action.name, toFailure(error, caller.requestId));
  }
  const startedAt = Date.now();
  let { projectId } = accessRequest.call;
  const outcome = await send(caller, accessRequest, action, (id) => (projectId = id));
  if (!recheck || outcome.error) log(caller, { ...accessRequest.call, projectId }, startedAt, outcome.error);
  return outcome;
}

export type CallSeries = ReturnType<typeof callSeries>;

/**
 * A longer call, made of several internal actions. Only the first counts against the rate limit, and the
 * later ones are given the guard record that it saw.
 */
export function callSeries(caller: Caller, firstArgs: JsonObject) {
  let carried: JsonObject = {};
  return {
    requestId: caller.requestId,
    async first<Result extends { since: Since }>(action: InternalAction<Result>): Promise<Result> {
      const result = unwrap(await invoke(caller, action, firstArgs));
      carried = { projectId: result.projectId, since: result.since };
      return action.output.parse(result);
    },
    async next<Result>(action: InternalAction<Result>, own: JsonObject = {}): Promise<Result> {
      return action.output.parse(
        unwrap(await invoke(caller, action, { ...carried, ...own }, { recheck: true })),
      );
    },
  };
}

/** Refuses a call that the edge cannot read. A bad token, epoch, rate or gate is still reported first. */
export async function refuse(
  caller: Caller,
  name: string,
  argumentError: Failure,
): Promise<{ error: Failure }> {
  const [startedAt, accessRequest] = [Date.now(), accessRequestFor(caller, name, { args: {} })];
  const { error = argumentError } = await send(caller, { ...accessRequest, argumentError });
  log(caller, accessRequest.call, startedAt, error);
  return { error };
}

function log(caller: Caller, call: Call, startedAt: number, failure?: Failure): void {
  const { requestId, action } = call;
  // A slug is the caller's own text, which no log may hold.
  const projectId = call.projectId && isProjectId(call.projectId) ? call.projectId : undefined;
  const { organizationId } = caller.credential;
  logCall(caller, { requestId, organizationId, projectId, action: action || undefined }, startedAt, failure);
}

/** The tools that a caller may call on its route. Throws if its token does not work. */
export async function offeredTools({ env, credential, route, requestId }: Caller): Promise<ToolOffer> {
  async function attempt() {
    await requireOrganization(env, credential.organizationId);
    return organizationOf(env, credential.organizationId).availableTools(credential, route, requestId);
  }
  return unwrap(await withRetries(attempt, logRetry(requestId)));
}

const logRetry = (requestId: string) => (error: unknown) =>
  logFault(error, { requestId, outcome: "retried" });

type SplitArguments = Pick<Call, "args" | "projectId" | "generation" | "operationId">;

function accessRequestFor(
  { credential, route, requestId, origin }: Caller,
  action: string,
  split: SplitArguments,
): AccessRequest {
  return { credential, route, call: { action, requestId, origin, ...split } };
}

export function splitArguments(action: Action, sent: unknown, idempotencyKey?: string): SplitArguments {
  const parsed = action.arguments.parse(sent);
  const { operationId, ...args } = parsed;
  const split: SplitArguments = {
    args,
    operationId: typeof operationId === "string" ? operationId : idempotencyKey,
  };
  if (idempotencyKey !== undefined && split.operationId !== idempotencyKey) {
    throw new CallError(
      "INVALID_ARGUMENT",
      "operationId and the Idempotency-Key header differ. Send only one.",
    );
  }
  if (!takesProjectId(action)) return { ...split, projectId: action.projectIn?.(args) };
  const { projectId, generation, ...own } = args;
  return {
    ...split,
    args: own,
    projectId: typeof projectId === "string" ? projectId : undefined,
    generation: typeof generation === "number" ? generation : undefined,
  };
}

/** `onProject` hears the ID of the project that the Organization has found for the call. */
async function send(
  { env, requestId }: Caller,
  accessRequest: AccessRequest,
  action?: Action,
  onProject?: (projectId: string) => void,
): Promise<Outcome<JsonObject>> {
  const { organizationId } = accessRequest.credential;
  const changes = action !== undefined && willChange(action, accessRequest.call);
  let mayHaveRun = false;
  const withhold = (failure: Failure) => ({ error: changes && mayHaveRun ? maybeApplied(failure) : failure });
  const askOrganization = (request: AccessRequest) => organizationOf(env, organizationId).call(request);

  async function attempt(): Promise<Outcome<JsonObject>> {
    await requireOrganization(env, organizationId);
    mayHaveRun = action?.home !== "workspace";
    const decision = await askOrganization(accessRequest);
    if (decision.error) return decision;
    const { projectId } = "result" in decision.value ? decision.value : decision.value.admission;
    if (projectId) onProject?.(projectId);
    if ("result" in decision.value) return { value: decision.value.result };

    const { admission } = decision.value;
    mayHaveRun = true;
    const running = workspaceOf(env, organizationId, admission.projectId).call(admission, accessRequest.call);
    if (!action?.prepare && !action?.followUp) return await running;

    // The token, the policy or a role may change while a call waits, so access is checked during the wait and
    // after it.
    for (;;) {
      const outcome = await within(RECHECK_EVERY, running);
      const again = await withRetries(
        () => askOrganization(recheckOf(accessRequest, admission)),
        logRetry(requestId),
      );
      if (again.error) return withhold(again.error);
      if (outcome) return outcome;
    }
  }

  try {
    // Anything but a read is tried again only while it has not been sent to its home.
    return await withRetries(
      attempt,
      logRetry(requestId),
      () => !action || isSafeToRepeat(action) || !mayHaveRun,
    );
  } catch (error) {
    return withhold(toFailure(error, requestId));
  }
}

/** Names the admitted project by its ID, since a slug may have passed to another project meanwhile. */
function recheckOf({ credential, route, call }: AccessRequest, { projectId }: Admission): AccessRequest {
  return {
    credential,
    route: { ...route, projectId: route.projectId && projectId },
    call: { ...call, projectId },
    recheck: true,
  };
}

/** The promise's value, or undefined if it takes longer than the given time. */
async function within<T>(milliseconds: number, promise: Promise<T>): Promise<T | undefined> {
  const timeUp = Promise.withResolvers<undefined>();
  const timer = setTimeout(() => timeUp.resolve(undefined), milliseconds);
  return Promise.race([promise, timeUp.promise]).finally(() => clearTimeout(timer));
}
