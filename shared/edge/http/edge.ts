// What every edge handler does with a request before and after its own work.
import { type Context, Hono } from "hono";
import { CallError, errorStatuses, type Failure, type Outcome, toFailure } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { listOf } from "../../base/variables.ts";
import type { Door } from "../../call/doors.ts";
import type { Env } from "../../call/env.ts";
import type { Caller } from "../../call/invoke.ts";
import { logCall } from "../../call/log.ts";
import { type Profile, PROFILE_ROUTES } from "../../call/profiles.ts";
import { readToken } from "../../call/tokens.ts";

export interface EdgeEnv {
  Bindings: Env;
  Variables: { requestId?: string };
}

export type EdgeContext = Context<EdgeEnv>;

/** A handler that answers errors in Bondpad's shape, whether it is mounted with others or alone. */
export function edgeHandler(): Hono<EdgeEnv> {
  return new Hono<EdgeEnv>()
    .onError((error, c) => {
      const failure = toFailure(error, requestIdOf(c));
      // These stop a request before it becomes a call.
      if (failure.code === "UNAUTHENTICATED" || failure.code === "ORIGIN_NOT_ALLOWED")
        logCall(c, { requestId: requestIdOf(c) }, Date.now(), failure);
      return replyFailure(c, failure);
    })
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

/** The bearer of a request to the tools or to /admin. The HTTP API is the profile `full`. */
export function callerOf(c: EdgeContext, door: Door = "tools", profile: Profile = "full"): Caller {
  checkedOrigin(c);
  return callerWith(c, bearerOf(c), door, profile);
}

export function callerWith(
  c: EdgeContext,
  token: string | undefined,
  door: Door,
  profile: Profile = "full",
): Caller {
  const origin = originOf(c);
  const credential = readToken(token, door, origin + PROFILE_ROUTES[profile]);
  const { env, executionCtx } = c;
  return { env, executionCtx, credential, route: { profile }, requestId: requestIdOf(c), origin };
}

/** This deployment's origin. */
export const originOf = (c: EdgeContext): string => new URL(c.env.BONDPAD_PUBLIC_URL || c.req.url).origin;

/** Refuses a request that DNS rebinding brought here. */
export function requireKnownHost(c: EdgeContext): void {
  const hostnames = listOf(c.env.BONDPAD_HOSTNAMES);
  if (hostnames.length === 0 || hostnames.includes(new URL(c.req.url).hostname)) return;
  throw new CallError(
    "ORIGIN_NOT_ALLOWED",
    "This server does not answer to that host name. Its operator can add it to BONDPAD_HOSTNAMES.",
  );
}

/** Gives this deployment's origin. Refuses an unknown host name, and a request from another site's page. */
export function checkedOrigin(c: EdgeContext): string {
  requireKnownHost(c);
  const [origin, page] = [originOf(c), c.req.header("origin")];
  if (
    page === undefined ||
    [origin, new URL(c.req.url).origin, ...listOf(c.env.BONDPAD_ALLOWED_ORIGINS)].includes(page)
  )
    return origin;
  throw new CallError(
    "ORIGIN_NOT_ALLOWED",
    "Requests from that origin are refused. The operator can add it to BONDPAD_ALLOWED_ORIGINS.",
  );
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
  if (failure?.code === "cloud_rate_limited")
    headers["retry-after"] = String(Number(failure.details?.retryAfterSeconds ?? 60));
  if (failure?.code === "METHOD_NOT_ALLOWED") headers.allow = String(failure.details?.allow);
  const challenge = failure && challengeFor(c, failure);
  if (challenge) headers["www-authenticate"] = challenge;
  return headers;
}

/** Tells an OAuth client where to sign in, or which scopes to ask for. */
export function challengeFor(c: EdgeContext, { code, details }: Failure): string | undefined {
  const scopes = details?.requiredScopes;
  if (errorStatuses[code] !== 401 && !Array.isArray(scopes)) return undefined;
  const { pathname, search } = new URL(c.req.url);
  if (/^\/(?:admin|runner)\//.test(pathname)) return 'Bearer realm="bondpad"';
  const resource = pathname.startsWith("/mcp")
    ? pathname + search.replaceAll("\\", "%5C")
    : PROFILE_ROUTES.full;
  const parts = [`resource_metadata="${originOf(c)}/.well-known/oauth-protected-resource${resource}"`];
  // ChatGPT shows its prompt to connect only for a challenge that has an error and its description.
  if (Array.isArray(scopes)) {
    parts.push(
      'error="insufficient_scope"',
      'error_description="This tool needs another scope."',
      `scope="${scopes.join(" ")}"`,
    );
  } else if (bearerOf(c)) parts.push('error="invalid_token"', 'error_description="Connect again."');
  return `Bearer ${parts.join(", ")}`;
}

export function methodNotAllowed(allow: string): never {
  throw new CallError("METHOD_NOT_ALLOWED", `This route answers only ${allow}. Use that method.`, { allow });
}
