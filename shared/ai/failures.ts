// How an AI provider can fail. No message quotes a reply, which may repeat the key or the prompt.
import { CallError } from "../base/errors.ts";
import { type HttpDetails, waitAdvice } from "../providers/failures.ts";
import { AI_PAGE, type AiProvider, PROVIDERS } from "./endpoints.ts";

const ENTER_KEY = `Enter a key through ai.connections.setup, or in the console at ${AI_PAGE}.`;

const MESSAGES = {
  not_connected: `You have no key for %. ${ENTER_KEY}`,
  key_unusable: `Your key for % was entered for another address, or under another BONDPAD_SECRET. ${ENTER_KEY}`,
  key_refused: "% does not accept this key. Check that it is whole and not revoked, then enter it again.",
  forbidden: "% does not let this key do that. Check the key's permissions there.",
  out_of_credit: "% says that this key's account has no credit left. Check its billing there.",
  not_found: "% has no such model for this key, or its URL is wrong. ai.models.list shows the models.",
  request_refused:
    "% refused the request. Check the model, the effort, the length of the messages, your output limit and the account's credit.",
  rate_limited: "% is limiting this key's requests.",
  redirected: "% redirects elsewhere, and Bondpad does not follow. The operator must check its URL.",
  timeout: "% did not answer in time.",
  unreachable: "% could not be reached, or broke the connection.",
  blocked:
    "Cloudflare stopped the request before it reached %, so your key is not the cause. The operator must check its URL, and any firewall in front of it.",
  unavailable: "% has a fault of its own.",
  cut_short: "% broke off its reply, so none of it is returned.",
  malformed_reply: "% sent a reply that is incomplete, or that its API does not describe.",
  reply_too_large: "% sent a larger reply than Bondpad reads.",
};

export type AiFailureReason = keyof typeof MESSAGES;

/** After these failures, it is unknown whether the provider did the work. */
const UNCERTAIN = new Set<AiFailureReason>([
  "timeout",
  "unreachable",
  "unavailable",
  "cut_short",
  "malformed_reply",
  "reply_too_large",
]);

export class AiProviderError extends CallError {
  readonly reason: AiFailureReason;
  readonly #cause: string;

  constructor(provider: AiProvider, reason: AiFailureReason, details: HttpDetails = {}) {
    const label = provider === "compatible" ? "the compatible endpoint" : PROVIDERS[provider].label;
    const cause = MESSAGES[reason].replace("%", label).replace(/^t/, "T");
    const advice = UNCERTAIN.has(reason) ? " Try again later." : waitAdvice(details);
    super("PROVIDER_ERROR", cause + advice, { provider, reason, ...details });
    this.reason = reason;
    this.#cause = cause;
  }

  /** This failure for a request that costs money, with a warning if it may have been charged. */
  ofPaidRequest(): CallError {
    if (!UNCERTAIN.has(this.reason)) return this;
    const message = `${this.#cause} The call may have run and been charged. Look at the usage at the provider, and ask the user before you send it again.`;
    return new CallError("PROVIDER_ERROR", message, this.failure.details, "maybe");
  }
}
