// How a Git provider can fail. No message quotes a reply, which could hold a token or words meant for a model.
import { CallError } from "../base/errors.ts";
import { LABELS, type ProviderName } from "./hosts.ts";

const RECONNECT = "Connect it again in the console, at /console/providers.";

const MESSAGES = {
  not_connected: "You have not connected %. Connect it in the console, at /console/providers.",
  token_expired: `Your connection to % has expired. ${RECONNECT}`,
  token_revoked: `% no longer accepts your connection, which may have been revoked there. ${RECONNECT}`,
  token_unreadable: `Your connection to % was encrypted with another BONDPAD_SECRET. ${RECONNECT}`,
  code_refused: "% did not accept the authorization, which works once and for ten minutes. Connect again.",
  email_unverified: "% wants your primary email address verified first. Verify it there, then connect again.",
  client_refused:
    "% does not accept this deployment's app. Its operator must check its client ID, secret, scopes and callback URL.",
  forbidden:
    "% forbids this. Check your access there, the app's permissions, and any single sign-on that the owner requires.",
  not_found:
    "% has no such repository or installation that your connection reaches. providers.repositories lists those that it does.",
  not_in_installation:
    "That % installation does not hold the repository. Take installationId, repositoryId and repositoryPage from providers.repositories.",
  redirected:
    "% redirects elsewhere. If the repository was renamed or moved, update the project's source. Otherwise the operator must check the provider's URL.",
  request_refused:
    "% does not accept this request to merge. Check there that its target branch exists, and lacks these changes.",
  rate_limited: "% is limiting your requests.",
  timeout: "% did not answer in time. Try again later.",
  unreachable:
    "% could not be reached, or broke the connection. Try again. A host on a private address must be in BONDPAD_ALLOWED_HOSTS.",
  blocked:
    "Cloudflare stopped the request before it reached %, so your access there is not the cause. The operator must check the provider's URL, and any firewall in front of it.",
  busy: "% is making another change to the same thing. Try again.",
  unavailable: "% has a fault of its own. Try again later.",
  malformed_reply:
    "% sent a reply that its API does not describe. The operator must check the provider's URL.",
  damaged_pack: "% sent a pack that is cut short or damaged, and nothing was taken. Fetch again.",
  reply_too_large: "% sent a larger reply than Bondpad reads. The operator must check the provider's URL.",
};

export type ProviderFailureReason = keyof typeof MESSAGES;

/** What a provider's reply adds to the details of an error. */
export interface HttpDetails {
  status?: number;
  retryAfterSeconds?: number;
}

export const waitAdvice = ({ retryAfterSeconds }: HttpDetails): string =>
  retryAfterSeconds ? ` Wait ${retryAfterSeconds} seconds, then try again.` : "";

export class ProviderError extends CallError {
  readonly reason: ProviderFailureReason;

  constructor(provider: ProviderName, reason: ProviderFailureReason, details: HttpDetails = {}) {
    const message = MESSAGES[reason].replace("%", LABELS[provider]) + waitAdvice(details);
    super("PROVIDER_ERROR", message, { provider, reason, ...details });
    this.reason = reason;
  }
}

export const failedWith = (error: unknown, reason: ProviderFailureReason): boolean =>
  error instanceof ProviderError && error.reason === reason;
