// Signing in through an OpenID Connect provider, by the authorization code flow with PKCE.
import * as oauth from "oauth4webapi";
import { CallError } from "../base/errors.ts";
import { SECOND } from "../base/limits.ts";
import { clip } from "../base/text.ts";
import { allowsHttp } from "../base/variables.ts";
import type { Env } from "../call/env.ts";
import { settlesEmail, verifiedEmailIn } from "./email-claims.ts";

export interface Provider {
  issuer: string;
  clientId: string;
  clientSecret: string;
  /** An owner's word that an address counts as verified when the provider does not say whether it is. */
  trustEmails: boolean;
}

export interface Identity {
  subject: string;
  verifiedEmail: string | undefined;
}

/** What the browser keeps while it is at the provider. */
export interface PendingSignIn {
  state: string;
  nonce: string;
  verifier: string;
}

export const signInCallbackUrl = (origin: string): string => `${origin}/console/sign-in/provider/callback`;

function requestOptions(env: Env, issuer: string) {
  const isHttpAllowed = allowsHttp(env, new URL(issuer));
  // oxlint-disable-next-line typescript/no-deprecated -- the library marks this switch so that it stands out
  return { signal: () => AbortSignal.timeout(10 * SECOND), [oauth.allowInsecureRequests]: isHttpAllowed };
}

export function discover(env: Env, issuer: string): Promise<oauth.AuthorizationServer> {
  return withProvider("could not be read", async () => {
    const url = new URL(issuer);
    return oauth.processDiscoveryResponse(
      url,
      await oauth.discoveryRequest(url, requestOptions(env, issuer)),
    );
  });
}

export async function beginSignIn(env: Env, { issuer, clientId }: Provider, origin: string) {
  const server = await discover(env, issuer);
  const pending = {
    state: oauth.generateRandomState(),
    nonce: oauth.generateRandomNonce(),
    verifier: oauth.generateRandomCodeVerifier(),
  };
  const url = URL.parse(server.authorization_endpoint ?? "");
  if (!url || !/^https?:$/.test(url.protocol)) throw providerError("names no authorization endpoint");
  const parameters = {
    response_type: "code",
    client_id: clientId,
    redirect_uri: signInCallbackUrl(origin),
    scope: "openid email",
    state: pending.state,
    nonce: pending.nonce,
    code_challenge: await oauth.calculatePKCECodeChallenge(pending.verifier),
    code_challenge_method: "S256",
  };
  for (const [name, value] of Object.entries(parameters)) url.searchParams.set(name, value);
  return { url: url.href, pending };
}

/** `isKnown` tells whether a subject has an account already, and so needs no address. */
export async function finishSignIn(
  env: Env,
  provider: Provider,
  { origin, query, pending }: { origin: string; query: string; pending: PendingSignIn },
  isKnown: (subject: string) => boolean,
): Promise<Identity> {
  const server = await discover(env, provider.issuer);
  const client = { client_id: provider.clientId };
  const options = requestOptions(env, provider.issuer);

  return withProvider("did not complete the sign-in", async () => {
    const answer = oauth.validateAuthResponse(server, client, new URLSearchParams(query), pending.state);
    const reply = await withSecret(server, provider.clientSecret, (secret) =>
      oauth.authorizationCodeGrantRequest(
        server,
        client,
        secret,
        answer,
        signInCallbackUrl(origin),
        pending.verifier,
        options,
      ),
    );
    const tokens = await oauth.processAuthorizationCodeResponse(server, client, reply, {
      expectedNonce: pending.nonce,
      requireIdToken: true,
    });
    const claims = oauth.getValidatedIdTokenClaims(tokens);
    if (!claims) throw new Error("no ID token");
    const subject = claims.sub;
    if (isKnown(subject)) return { subject, verifiedEmail: verifiedEmailIn([claims], false) };
    if (settlesEmail(claims) || !server.userinfo_endpoint)
      return { subject, verifiedEmail: verifiedEmailIn([claims], provider.trustEmails) };

    // A provider may keep the address out of the ID token, or like Okta only whether it is verified.
    const asked = await oauth.userInfoRequest(server, client, tokens.access_token, options);
    const userInfo = await oauth.processUserInfoResponse(server, client, subject, asked);
    return { subject, verifiedEmail: verifiedEmailIn([claims, userInfo], provider.trustEmails) };
  });
}

/**
 * Sends the secret in the body where that is offered, since Google does not decode Basic credentials as OAuth
 * encodes them. Other providers offer both ways and hold a client to one, so Basic is tried after a refusal.
 */
async function withSecret(
  { token_endpoint_auth_methods_supported: offered = [] }: oauth.AuthorizationServer,
  secret: string,
  send: (secret: oauth.ClientAuth) => Promise<Response>,
): Promise<Response> {
  if (offered.includes("client_secret_post")) {
    const reply = await send(oauth.ClientSecretPost(secret));
    const isRefused =
      reply.status === 401 || (!reply.ok && (await reply.clone().text()).includes('"invalid_client"'));
    if (!isRefused || !offered.includes("client_secret_basic")) return reply;
    await reply.body?.cancel();
  }
  return send(oauth.ClientSecretBasic(secret));
}

async function withProvider<T>(failure: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const refused =
      error instanceof oauth.ResponseBodyError || error instanceof oauth.AuthorizationResponseError;
    const cause = refused
      ? error.error
      : error instanceof oauth.OperationProcessingError
        ? error.message
        : "no usable answer";
    throw providerError(`${failure} (${clip(cause, 120)})`);
  }
}

function providerError(cause: string): CallError {
  const advice =
    "Try again, or have an owner check its settings. One on a private address must be in BONDPAD_ALLOWED_HOSTS.";
  return new CallError("PROVIDER_ERROR", `The identity provider ${cause}. ${advice}`);
}
