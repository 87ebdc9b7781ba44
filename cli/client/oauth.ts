// The OAuth exchanges with a server. Its resource is `/mcp`, whose tokens open the HTTP API too.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";
import {
  discoverOAuthServerInfo,
  exchangeAuthorization,
  parseErrorResponse,
  refreshAuthorization,
  registerClient,
  startAuthorization,
} from "@modelcontextprotocol/sdk/client/auth.js";
import { OAuthError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import type { OAuthTokens } from "@modelcontextprotocol/sdk/shared/auth.js";
import { SECOND } from "../../shared/base/limits.ts";
import { CliError } from "../base/errors.ts";
import { printable } from "../base/terminal.ts";
import { connectionFailure, USER_AGENT } from "./replies.ts";
import { type Login, logInAgain } from "./saved-login.ts";

const GRANT_ENDED = ["invalid_grant", "invalid_client"];

const fetchFn = (url: string | URL, init?: RequestInit): Promise<Response> =>
  fetch(url, {
    ...init,
    headers: { ...Object.fromEntries(new Headers(init?.headers)), ...USER_AGENT },
    signal: AbortSignal.timeout(20 * SECOND),
  }).catch((error: unknown) => {
    throw connectionFailure(error, { url: new URL(url).origin });
  });

function explain(error: unknown): never {
  if (!(error instanceof OAuthError)) throw error;
  throw new CliError(`The server refused (${error.errorCode}): ${printable(error.message.slice(0, 300))}`);
}

/** Finds what the SDK's OAuth functions need. A server is its own issuer, so no token is sent to one that names another. */
async function discover(url: string) {
  const resource = `${url}/mcp`;
  const { resourceMetadata, authorizationServerMetadata: metadata } = await discoverOAuthServerInfo(
    resource,
    { fetchFn },
  ).catch((error: unknown) => {
    if (error instanceof CliError) throw error;
    throw new CliError(
      `${url} cannot start an OAuth sign-in now. Check that it is a Bondpad server, and try again.`,
    );
  });
  if (!resourceMetadata || !metadata) {
    throw new CliError(
      `${url} offers no OAuth sign-in, which needs a Bondpad server on HTTPS or on this machine. Check the address, or set BONDPAD_TOKEN.`,
    );
  }
  if (resourceMetadata.resource !== resource || metadata.issuer !== url) {
    throw new CliError(
      `The server at ${url} calls itself ${printable(metadata.issuer)}. Log in to its public address.`,
    );
  }
  return { metadata, resource, fetchFn, scope: resourceMetadata.scopes_supported?.join(" ") };
}

function loginFrom(url: string, clientId: string, tokens: OAuthTokens): Login {
  const { access_token: accessToken, refresh_token: refreshToken, expires_in: seconds = 0 } = tokens;
  if (!refreshToken) throw new CliError(`${url} gave no refresh token. Check that it is a Bondpad server.`);
  return { url, clientId, accessToken, refreshToken, expiresAt: Date.now() + seconds * SECOND };
}

/** Registers this machine as a client. `finish` takes the query with which the browser comes back. */
export async function beginLogin(url: string, redirectUri: string, narrowing: URLSearchParams) {
  const server = await discover(url);
  const clientMetadata = {
    client_name: `Bondpad CLI on ${hostname()}`,
    redirect_uris: [redirectUri],
    grant_types: ["authorization_code", "refresh_token"],
    response_types: ["code"],
    token_endpoint_auth_method: "none",
  };
  const clientInformation = await registerClient(url, { ...server, clientMetadata }).catch(explain);
  const client = { ...server, clientInformation };
  const state = randomUUID();
  const { authorizationUrl, codeVerifier } = await startAuthorization(url, {
    ...client,
    redirectUrl: redirectUri,
    state,
  });
  if (authorizationUrl.origin !== url)
    throw new CliError(`${url} has its consent page on another site. Check that it is a Bondpad server.`);
  if (narrowing.size > 0)
    authorizationUrl.searchParams.set("resource", `${server.resource}?${narrowing.toString()}`);
  // An older server ignores the profile, but keeps to the scope.
  if (narrowing.get("profile") === "read") authorizationUrl.searchParams.set("scope", "cloud.read");

  async function finish(answer: URLSearchParams): Promise<Login> {
    if (answer.get("iss") !== url)
      throw new CliError(`The answer did not come from ${url}, and was not used.`);
    const authorizationCode = answer.get("code");
    if (!authorizationCode) {
      const reason = answer.get("error_description") ?? answer.get("error") ?? "no reason was given";
      throw new CliError(`Access was not granted: ${printable(reason)}`);
    }
    const tokens = await exchangeAuthorization(url, {
      ...client,
      authorizationCode,
      codeVerifier,
      redirectUri,
    }).catch(explain);
    return loginFrom(url, clientInformation.client_id, tokens);
  }

  return { authorizationUrl: authorizationUrl.href, state, finish };
}

export async function refresh({ url, limitedTo, clientId, refreshToken }: Login): Promise<Login> {
  const request = { ...(await discover(url)), clientInformation: { client_id: clientId }, refreshToken };
  const tokens = await refreshAuthorization(url, request).catch((error: unknown) => {
    if (error instanceof OAuthError && GRANT_ENDED.includes(error.errorCode)) {
      throw new CliError(`Your login has expired or was revoked. ${logInAgain({ url, limitedTo })}`);
    }
    return explain(error);
  });
  return { ...loginFrom(url, clientId, tokens), limitedTo };
}

/** Revoking the refresh token ends the whole grant. */
export async function revoke({ url, clientId, refreshToken }: Login): Promise<void> {
  const { metadata } = await discover(url);
  const endpoint = "revocation_endpoint" in metadata ? metadata.revocation_endpoint : undefined;
  if (typeof endpoint !== "string") throw new CliError(`${url} has no revocation endpoint.`);
  const body = new URLSearchParams({
    client_id: clientId,
    token: refreshToken,
    token_type_hint: "refresh_token",
  });
  const response = await fetchFn(endpoint, { method: "POST", body });
  if (!response.ok) explain(await parseErrorResponse(response));
}
