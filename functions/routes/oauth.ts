// OAuth's routes for programs. The one for people, the consent page, is part of the console.
import { cors } from "hono/cors";
import { revokeIfReplayed } from "../../shared/access/procedures.ts";
import { CallError, errorStatuses } from "../../shared/base/errors.ts";
import { sha256 } from "../../shared/base/hash.ts";
import { KiB } from "../../shared/base/limits.ts";
import { decode } from "../../shared/base/text.ts";
import { organizationOf } from "../../shared/call/env.ts";
import { readOAuthToken } from "../../shared/call/oauth-keys.ts";
import { ask } from "../../shared/call/procedure.ts";
import { PROFILE_ROUTES } from "../../shared/call/profiles.ts";
import { knownScopes, SCOPES } from "../../shared/call/scopes.ts";
import { readBody } from "../../shared/edge/http/body.ts";
import {
  type EdgeContext,
  edgeHandler,
  originOf,
  replyHeaders,
  requireKnownHost,
} from "../../shared/edge/http/edge.ts";
import { limitPublicRate } from "../../shared/edge/http/public-rate.ts";
import { authorizationServer, OAUTH_ROUTES } from "../../shared/edge/oauth/server.ts";
import { CodeAlreadyUsed, OAuthStore } from "../../shared/edge/oauth/store.ts";

const MAX_BODY = 32 * KiB;
const RESOURCE_METADATA = "/.well-known/oauth-protected-resource";

export const oauthRoutes = edgeHandler();

for (const route of [...Object.values(PROFILE_ROUTES), ""]) {
  oauthRoutes.on(["GET", "OPTIONS"], RESOURCE_METADATA + route, cors(), (c) => {
    requireKnownHost(c);
    const origin = originOf(c);
    return c.json({
      // A client compares this with the exact URL that it was given, query included.
      resource: origin + (route || PROFILE_ROUTES.full) + new URL(c.req.url).search,
      resource_name: "Bondpad",
      authorization_servers: [origin],
      scopes_supported: SCOPES,
      bearer_methods_supported: ["header"],
    });
  });
}

oauthRoutes.all("/.well-known/oauth-authorization-server", (c) => withOAuthErrors(c, () => delegate(c)));

oauthRoutes.all(OAUTH_ROUTES.register, (c) =>
  withOAuthErrors(c, async () => {
    await limitPublicRate(c, "register");
    return delegate(c, { body: await readBody(c.req.raw, MAX_BODY) });
  }),
);

oauthRoutes.all(OAUTH_ROUTES.token, (c) =>
  withOAuthErrors(c, async () => {
    await limitPublicRate(c, "token");
    const form = new URLSearchParams(decode(await readBody(c.req.raw, MAX_BODY)));
    const scopes = knownScopes(form.get("scope")?.split(" ") ?? []);
    // As at consent, naming none of Bondpad's scopes is the same as naming no scope.
    if (scopes.length > 0) form.set("scope", scopes.join(" "));
    else form.delete("scope");

    const refusals: string[] = [];
    const exchangesCode = form.get("grant_type") === "authorization_code";
    const response = await delegate(c, {
      body: form.toString(),
      exchangesCode,
      onRefusal: (reason) => refusals.push(reason),
    });
    if (refusals.includes("refresh_token_mismatch")) await revokeGrantOf(c, form.get("refresh_token") ?? "");
    return response;
  }),
);

/** The library only refuses a refresh token that was rotated away. Its grant must end too. */
async function revokeGrantOf(c: EdgeContext, refreshToken: string): Promise<void> {
  const hash = sha256(refreshToken);
  const issued = readOAuthToken(refreshToken, hash);
  if (issued) await ask(organizationOf(c.env, issued.organizationId), revokeIfReplayed, hash);
}

interface Delegation {
  body?: string | Uint8Array;
  exchangesCode?: boolean;
  onRefusal?: (reason: string) => void;
}

/** The library expects its issuer's URLs, which behind a proxy are not the request's. */
function delegate(c: EdgeContext, { body, exchangesCode, onRefusal }: Delegation = {}): Promise<Response> {
  const headers = new Headers(c.req.raw.headers);
  headers.delete("content-length");
  const { method, path } = c.req;
  const request = new Request(originOf(c) + path, { method, headers, ...(method === "POST" && { body }) });
  const env = { OAUTH_KV: new OAuthStore(c.env, { exchangesCode }) };
  return authorizationServer(c.env, originOf(c), onRefusal).fetch(request, env, c.executionCtx);
}

/** OAuth clients read `error` as a string, so Bondpad's own refusals take that form here. */
async function withOAuthErrors(c: EdgeContext, serve: () => Promise<Response>): Promise<Response> {
  try {
    requireKnownHost(c);
    return await serve();
  } catch (error) {
    if (error instanceof CodeAlreadyUsed)
      return c.json({ error: "invalid_grant", error_description: "Authorization code already used" }, 400);
    if (!(error instanceof CallError)) throw error;
    const status = errorStatuses[error.failure.code];
    const name = status === 429 || status === 503 ? "temporarily_unavailable" : "invalid_request";
    return c.json({ error: name, error_description: error.message }, status, replyHeaders(c, error.failure));
  }
}
