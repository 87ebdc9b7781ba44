// One request to an AI provider: made once, never redirected, and bounded in time and size.
import { DAY, MiB, SECOND } from "../base/limits.ts";
import { textWithin } from "../base/streams.ts";
import { withTimeout } from "../base/timeout.ts";
import { cloudflareFault } from "../providers/cloudflare.ts";
import type { AiEndpoint, AiProvider } from "./endpoints.ts";
import { type AiFailureReason, AiProviderError } from "./failures.ts";

const MAX_REPLY_BYTES = 4 * MiB;

const BY_STATUS: Record<number, AiFailureReason> = {
  401: "key_refused",
  402: "out_of_credit",
  403: "forbidden",
  404: "not_found",
  408: "timeout",
};

/** The text of a successful reply. */
export async function exchange({ provider, timeout }: AiEndpoint, request: Request): Promise<string> {
  let broken: AiFailureReason = "unreachable";
  const failure = (timedOut: boolean) => new AiProviderError(provider, timedOut ? "timeout" : broken);
  return withTimeout(timeout, failure, async (signal) => {
    const response = await fetch(request, { redirect: "manual", signal });
    broken = "cut_short";
    const text = await textWithin(response, MAX_REPLY_BYTES);
    if (text === undefined) throw new AiProviderError(provider, "reply_too_large");
    if (!response.ok) throw refusalOf(provider, response, text);
    return text;
  });
}

function refusalOf(provider: AiProvider, { status, headers }: Response, text: string): AiProviderError {
  const refusal = (reason: AiFailureReason) => new AiProviderError(provider, reason, { status });
  const fault = cloudflareFault({ status, headers, text });
  if (fault) return refusal(fault);
  // Google answers a wrong key with 400, and an empty account is a 400 at Anthropic and a 429 at OpenAI.
  if (status === 400 && text.includes('"API_KEY_INVALID"')) return refusal("key_refused");
  if (status === 400 && text.includes("credit balance is too low")) return refusal("out_of_credit");
  if (status === 429 && text.includes('"insufficient_quota"')) return refusal("out_of_credit");
  if (status === 429) {
    // Google names the wait in the body.
    const wait = headers.get("retry-after") ?? /"retryDelay": ?"([\d.]+)s"/.exec(text)?.[1];
    const asked = Math.ceil(Number(wait));
    const retryAfterSeconds = asked > 0 && asked <= DAY / SECOND ? asked : 60;
    return new AiProviderError(provider, "rate_limited", { status, retryAfterSeconds });
  }
  return refusal(
    BY_STATUS[status] ?? (status < 400 ? "redirected" : status < 500 ? "request_refused" : "unavailable"),
  );
}
