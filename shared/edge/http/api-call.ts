// One action over plain HTTP: its arguments as the body or the query, its result as the reply.
import { CallError, settle } from "../../base/errors.ts";
import { uuid } from "../../base/fields.ts";
import type { JsonObject } from "../../base/json.ts";
import type { Action } from "../../call/action.ts";
import type { Door } from "../../call/doors.ts";
import { invoke, refuse } from "../../call/invoke.ts";
import { subschema } from "../../call/json-schema.ts";
import { readJsonBody } from "./body.ts";
import { callerOf, type EdgeContext, methodNotAllowed, reply } from "./edge.ts";

export async function serveAction(c: EdgeContext, action: Action, door: Door): Promise<Response> {
  const allowed = action.effect === "read" && door === "tools" ? ["GET", "POST"] : ["POST"];
  if (!allowed.includes(c.req.method)) methodNotAllowed(allowed.join(", "));
  const caller = callerOf(c, door);
  const request = await settle(caller.requestId, async () => ({
    sent: c.req.method === "GET" ? queryArguments(c, action) : await bodyArguments(c),
    // Only an action that takes an operationId gets a receipt, since an admin action's result can hold a
    // token.
    idempotencyKey: "operationId" in action.arguments.schema.shape ? idempotencyKeyOf(c) : undefined,
  }));
  if (request.error) return reply(c, await refuse(caller, action.name, request.error));
  const { sent, idempotencyKey } = request.value;
  return reply(c, await invoke(caller, action, sent, { idempotencyKey }));
}

/** Ignoring a parameter such as `?dryRun=true` would do what the caller asked not to. */
export function bodyArguments(c: EdgeContext): Promise<unknown> {
  if (!/\?./.test(c.req.url)) return readJsonBody(c.req.raw);
  throw new CallError(
    "INVALID_ARGUMENT",
    "A POST takes its arguments in the JSON body. Move them there from the URL.",
  );
}

/** A list is given as JSON, or by repeating its parameter. */
export function queryArguments(c: EdgeContext, action: Action): JsonObject {
  const entries = Object.entries(c.req.queries()).map(([name, values = []]): [string, unknown] => {
    const [first = ""] = values;
    const isList = subschema(action.arguments.shape.properties?.[name])?.type === "array";
    return [name, values.length > 1 || (isList && /^[^[]/.test(first)) ? values : first];
  });
  return Object.fromEntries(entries);
}

function idempotencyKeyOf(c: EdgeContext): string | undefined {
  const key = c.req.header("idempotency-key");
  if (!key) return undefined;
  if (key.length > 255)
    throw new CallError("INVALID_ARGUMENT", "Idempotency-Key must have at most 255 characters.");
  return uuid.safeParse(key).data ?? key;
}
