// What every edge handler does with a request before and after its own work.
import { type Context, Hono } from "hono";
import { type Env, listOf } from "../env.ts";
import { CallError, errorStatuses, type Failure, type Outcome, toFailure } from "../errors.ts";
import type { Caller } from "../invoke.ts";
import type { JsonObject } from "../json.ts";
import type { Route } from "../profiles.ts";
import { readToken } from "../tokens.ts";

export interface EdgeEnv {
  Bindings: Env;
  Variables: { requestId?: string };
}

export type EdgeContext = Context<EdgeEnv>;

/** A handler that answers errors in Bondpad's shape, whether it is mounted with others or alone. */
export function edgeHandler(): Hono<EdgeEnv> {
  return new Hono<EdgeEnv>()
    .onError((error, c) => replyFailure(c, toFailure(error, requestIdOf(c))))
    .notFound((c) => {
      const message = "There is no such route. MCP is at /mcp, and /api/openapi.json describes the HTTP API.";
      return replyFailure(c, new CallError("NOT_FOUND", message).failure);
    });
}

export function requestIdOf(c: EdgeContext): string {
  const requestId = c.get("requestId") ?? crypto.randomUUID();
  c.set("requestId", requestId);
  return requestId;
}

export function bearerOf(c: EdgeContext): string | undefined {
  return /^Bearer +(\S.*)$/i.exec(c.req.header("authorization") ?? "")?.[1];
}

export function callerOf(c: EdgeContext, route: Route = { profile: "full" }): Caller {
  const origin = checkedOrigin(c);
  return { env: c.env, credential: readToken(bearerOf(c)), route, requestId: requestIdOf(c), origin };
}

/** This deployment's origin. Refuses a request that DNS rebinding or another site's page brought here. */
export function checkedOrigin(c: EdgeContext): string {
  const url = new URL(c.req.url);
  const hostnames = listOf(c.env.BONDPAD_HOSTNAMES);
  if (hostnames.length > 0 && !hostnames.includes(url.hostname)) {
    throw new CallError(
      "ORIGIN_NOT_ALLOWED",
      "This server does not answer to that host name. Its operator can add it to BONDPAD_HOSTNAMES.",
    );
  }
  const origin = c.env.BONDPAD_PUBLIC_URL ? new URL(c.env.BONDPAD_PUBLIC_URL).origin : url.origin;
  const page = c.req.header("origin");
  if (page !== undefined && ![origin, url.origin, ...listOf(c.env.BONDPAD_ALLOWED_ORIGINS)].includes(page)) {
    throw new CallError(
      "ORIGIN_NOT_ALLOWED",
      "Requests from that origin are refused. The operator can add it to BONDPAD_ALLOWED_ORIGINS.",
    );
  }
  return origin;
}

export function reply(c: EdgeContext, outcome: Outcome<JsonObject>): Response {
  return outcome.error
    ? replyFailure(c, outcome.error)
    : Response.json(outcome.value, { headers: replyHeaders(c) });
}

export function replyFailure(c: EdgeContext, error: Failure): Response {
  return Response.json({ error }, { status: errorStatuses[error.code], headers: replyHeaders(c, error) });
}

export function replyHeaders(c: EdgeContext, failure?: Failure): Record<string, string> {
  const headers: Record<string, string> = { "cache-control": "no-store", "x-request-id": requestIdOf(c) };
  if (failure?.code === "cloud_rate_limited") headers["retry-after"] = "60";
  if (failure?.code === "METHOD_NOT_ALLOWED") headers.allow = String(failure.details?.allow);
  if (failure && errorStatuses[failure.code] === 401) {
    headers["www-authenticate"] = `Bearer realm="bondpad"${bearerOf(c) ? ', error="invalid_token"' : ""}`;
  }
  return headers;
}

export function methodNotAllowed(allow: string): never {
  throw new CallError("METHOD_NOT_ALLOWED", `This route answers only ${allow}. Use that method.`, { allow });
}
