// Reading an authorization request, and answering it once a person has decided.
import { AuthorizationError, type AuthRequest, CimdFetchError } from "@cloudflare/workers-oauth-provider";
import { CallError } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import { listOf } from "../../base/variables.ts";
import type { Env } from "../../call/env.ts";
import { grantHolder } from "../../call/oauth-keys.ts";
import { inProfile, PROFILE_ROUTES, PROFILES } from "../../call/profiles.ts";
import { knownScopes, SCOPES } from "../../call/scopes.ts";
import type { Tool } from "../../call/tool.ts";
import { authorizationServer, OAUTH_ROUTES } from "./server.ts";
import { OAuthStore } from "./store.ts";

export type ConsentRequest = Awaited<ReturnType<typeof readConsentRequest>>;

/** Throws an AuthorizationError that has a `redirectTo` only if its redirect is the client's own. */
export async function readConsentRequest(env: Env, origin: string, search: string) {
  const helpers = authorizationServer(env, origin).getOAuthApi({ OAUTH_KV: new OAuthStore(env) });
  const { request, client } = await explained(async () => {
    const parsed = await helpers.parseAuthRequest(new Request(origin + OAUTH_ROUTES.authorize + search));
    return { request: requirePkce(parsed), client: await helpers.describeConsent(parsed) };
  });

  // The library drops the resource's query, which says how the client's URL narrows the route.
  const narrowing = URL.parse(new URLSearchParams(search).get("resource") ?? "")?.searchParams;
  const groups = narrowing?.getAll("groups").flatMap(listOf) ?? [];
  const profile = PROFILES.find((each) => request.resource === origin + PROFILE_ROUTES[each]) ?? "full";
  // The command line needs a token for /mcp, which alone opens the HTTP API, so it names its profile here.
  const narrowedTo = PROFILES.find((each) => each === narrowing?.get("profile")) ?? "full";
  const named = knownScopes(request.scope);
  const scopes = named.length > 0 ? named : SCOPES;

  return {
    request,
    client: {
      ...client,
      clientName: clip(client.clientName.replaceAll(/\p{C}/gu, " ").trim() || "An unnamed app"),
    },
    projectName: narrowing?.get("project")?.toLowerCase(),
    /** Whether the client asked for a tool, by its URL and its scopes. */
    asksFor: (tool: Tool) =>
      inProfile(tool, profile) &&
      inProfile(tool, narrowedTo) &&
      (groups.length === 0 || groups.includes(tool.group)) &&
      tool.scopes.every((scope) => scopes.includes(scope)),

    /** Where to send the browser with the code for a connection. */
    async complete(organizationId: string, connectionId: string, granted: string[]): Promise<string> {
      const userId = grantHolder(organizationId, connectionId);
      const grant = { request, userId, scope: granted, metadata: {}, props: {}, revokeExistingGrants: false };
      return (await helpers.completeAuthorization(grant)).redirectTo;
    },
  };
}

/** Requires PKCE of every client. The library would let a client with a secret leave it out. */
function requirePkce(request: AuthRequest): AuthRequest {
  if (request.codeChallenge) return request;
  const { redirectUri, state, issuer } = request;
  throw new AuthorizationError("invalid_request", {
    description: "code_challenge is required, with the method S256",
    redirectUri,
    state,
    issuer,
  });
}

async function explained<T>(read: () => Promise<T>): Promise<T> {
  try {
    return await read();
  } catch (error) {
    if (error instanceof CimdFetchError) {
      throw new CallError(
        "INVALID_ARGUMENT",
        "The app's metadata document could not be fetched, or is not valid. Nothing was shared. If the app's host refuses this server, the operator can set BONDPAD_CLIENT_METADATA=off, and you can then add the connection again. Otherwise tell the app's maker.",
      );
    }
    if (!(error instanceof AuthorizationError) || error.redirectTo) throw error;
    throw new CallError(
      "INVALID_ARGUMENT",
      `The app's request is not valid: ${error.description}. Nothing was shared. Remove the connection in the app, and add it again.`,
    );
  }
}
