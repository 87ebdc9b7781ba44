// The OAuth protocol itself is the library's. This sets it up for one origin.
import { OAuthAuthorizationServer } from "@cloudflare/workers-oauth-provider";
import { CallError } from "../../base/errors.ts";
import { DAY, HOUR, SECOND } from "../../base/limits.ts";
import { misconfigured, type Variables } from "../../base/variables.ts";
import { PROFILE_ROUTES } from "../../call/profiles.ts";
import { SCOPES } from "../../call/scopes.ts";
import type { OAuthStore } from "./store.ts";

export const OAUTH_ROUTES = {
  authorize: "/oauth/authorize",
  token: "/oauth/token",
  register: "/oauth/register",
} as const;

export interface OAuthEnv {
  OAUTH_KV: OAuthStore;
}

/** A document's host may refuse this deployment's address. Clients that are offered no documents register instead. */
function readsMetadataDocuments({ BONDPAD_CLIENT_METADATA: setting }: Variables): boolean {
  if (setting && setting !== "on" && setting !== "off")
    throw misconfigured("BONDPAD_CLIENT_METADATA", "on or off");
  return setting !== "off";
}

/** `onRefusal` hears the library's own reason for each OAuth error. */
export function authorizationServer(env: Variables, origin: string, onRefusal?: (reason: string) => void) {
  if (!/^https:|^http:\/\/(?:localhost|127(?:\.\d+){3}|\[::1\])(?::|$)/.test(origin)) {
    throw new CallError(
      "UNAVAILABLE",
      "OAuth needs HTTPS. Serve Bondpad behind HTTPS and give that address as its public URL, or use a token.",
    );
  }
  return new OAuthAuthorizationServer<OAuthEnv>({
    issuer: origin,
    resources: Object.values(PROFILE_ROUTES).map((route) => origin + route),
    defaultResource: origin + PROFILE_ROUTES.full,
    authorizeEndpoint: origin + OAUTH_ROUTES.authorize,
    tokenEndpoint: origin + OAUTH_ROUTES.token,
    clientRegistrationEndpoint: origin + OAUTH_ROUTES.register,
    scopesSupported: [...SCOPES],
    clientIdMetadataDocumentEnabled: readsMetadataDocuments(env),
    // Cursor and other desktop clients return through a scheme of their own.
    allowPrivateUseRedirectUris: true,
    accessTokenTTL: HOUR / SECOND,
    refreshTokenTTL: (30 * DAY) / SECOND,
    refreshTokenIdleTTL: (30 * DAY) / SECOND,
    // The library would take anything returned here for a response.
    onError: ({ internal }) => {
      onRefusal?.(internal.reason);
    },
  });
}
