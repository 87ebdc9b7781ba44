// Getting and renewing a user's tokens, by the authorization code flow with PKCE.
import { calculatePKCECodeChallenge } from "oauth4webapi";
import { z } from "zod";
import { SECOND } from "../base/limits.ts";
import { apiOf } from "./client.ts";
import { ProviderError, type ProviderFailureReason } from "./failures.ts";
import type { Host, ProviderName } from "./hosts.ts";
import { jsonOfReply, requestProvider, resultOf } from "./http.ts";

export interface ProviderTokens {
  accessToken: string;
  /** Both are null for a GitHub App whose tokens do not expire. */
  refreshToken: string | null;
  expiresAt: number | null;
}

const token = z.string().regex(/^[!-~]{1,4096}$/);
const granted = z.object({
  access_token: token,
  refresh_token: token.nullish(),
  expires_in: z.coerce
    .number()
    .int()
    .min(0)
    .max(2 ** 31)
    .nullish(),
});

/** The error codes for a refused grant and a refused client, from GitHub and from RFC 6749. */
const BAD_GRANT = ["bad_verification_code", "bad_refresh_token", "invalid_grant"];
const BAD_CLIENT = [
  "incorrect_client_credentials",
  "redirect_uri_mismatch",
  "invalid_client",
  "unauthorized_client",
];

export const PROVIDERS_PAGE = "/console/providers";

export const providerCallbackUrl = (origin: string, name: ProviderName): string =>
  `${origin}${PROVIDERS_PAGE}/${name}/callback`;

export async function authorizeUrl(host: Host, redirectUri: string, state: string, verifier: string) {
  const { authorizePath, authorizeParameters } = apiOf(host);
  const query = new URLSearchParams({
    ...authorizeParameters,
    client_id: host.clientId,
    redirect_uri: redirectUri,
    state,
    code_challenge: await calculatePKCECodeChallenge(verifier),
    code_challenge_method: "S256",
  });
  return `${host.url}${authorizePath}?${query.toString()}`;
}

export const exchangeCode = (host: Host, redirectUri: string, code: string, verifier: string) =>
  requestTokens(host, "code_refused", {
    grant_type: "authorization_code",
    code,
    code_verifier: verifier,
    redirect_uri: redirectUri,
  });

/** Both providers end the old pair as they give the new one. A refusal does not say why, so the caller does. */
export const refreshTokens = (
  host: Host,
  redirectUri: string,
  refreshToken: string,
  ifRefused: ProviderFailureReason,
) =>
  requestTokens(host, ifRefused, {
    grant_type: "refresh_token",
    refresh_token: refreshToken,
    ...(host.provider === "gitlab" && { redirect_uri: redirectUri }),
  });

/** Revokes a token at the provider, and says whether that worked. */
export const revokeAccessToken = async (host: Host, accessToken: string): Promise<boolean> =>
  (await apiOf(host).revoke(host, accessToken)).status < 300;

async function requestTokens(
  host: Host,
  ifRefused: ProviderFailureReason,
  grant: Record<string, string>,
): Promise<ProviderTokens> {
  const asked = Date.now();
  const reply = await requestProvider(host, host.url + apiOf(host).tokenPath, {
    method: "POST",
    body: new URLSearchParams({ client_id: host.clientId, client_secret: host.clientSecret, ...grant }),
  });
  // GitHub refuses with status 200.
  const error = jsonOfReply(reply, z.object({ error: z.string() }))?.error ?? "";
  if (BAD_GRANT.includes(error)) throw new ProviderError(host.provider, ifRefused);
  if (error === "unverified_user_email") throw new ProviderError(host.provider, "email_unverified");
  if (BAD_CLIENT.includes(error) || reply.status === 401 || reply.status === 404) {
    throw new ProviderError(host.provider, "client_refused");
  }
  const tokens = resultOf(host.provider, reply, granted);
  return {
    accessToken: tokens.access_token,
    refreshToken: tokens.refresh_token ?? null,
    expiresAt: tokens.expires_in ? asked + tokens.expires_in * SECOND : null,
  };
}
