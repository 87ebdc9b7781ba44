// One request to a Git provider: made once, never redirected, and bounded in time and size.
import { Buffer } from "node:buffer";
import type { z } from "zod";
import { DAY, MiB, SECOND } from "../base/limits.ts";
import { textWithin } from "../base/streams.ts";
import { withTimeout } from "../base/timeout.ts";
import { cloudflareFault } from "./cloudflare.ts";
import { ProviderError } from "./failures.ts";
import type { Host, ProviderName } from "./hosts.ts";

const MAX_REPLY_BYTES = 4 * MiB;

export interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

export interface RequestOptions {
  method?: "POST" | "PATCH" | "PUT" | "DELETE";
  headers?: Record<string, string>;
  body?: string | URLSearchParams;
}

export const basic = (user: string, password: string): string =>
  `Basic ${Buffer.from(`${user}:${password}`).toString("base64")}`;

export async function requestProvider(
  { provider, timeout }: Host,
  url: string,
  options: RequestOptions,
): Promise<Reply> {
  const failure = (timedOut: boolean) => new ProviderError(provider, timedOut ? "timeout" : "unreachable");
  return withTimeout(timeout, failure, async (signal) => {
    const response = await fetch(url, {
      ...options,
      // GitHub refuses a request that names no agent.
      headers: { accept: "application/json", "user-agent": "Bondpad", ...options.headers },
      redirect: "manual",
      signal,
    });
    const text = await textWithin(response, MAX_REPLY_BYTES);
    if (text === undefined) throw new ProviderError(provider, "reply_too_large");
    const reply = { status: response.status, headers: response.headers, text };
    if (cloudflareFault(reply)) throw refusalOf(provider, reply);
    return reply;
  });
}

/** The reply's JSON if it has this shape, whatever its status. */
export function jsonOfReply<T>({ text }: Reply, shape: z.ZodType<T>): T | undefined {
  try {
    return shape.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

export function resultOf<T>(provider: ProviderName, reply: Reply, shape: z.ZodType<T>): T {
  if (reply.status >= 300) throw refusalOf(provider, reply);
  const result = jsonOfReply(reply, shape);
  if (result === undefined) throw new ProviderError(provider, "malformed_reply");
  return result;
}

/** What a status of 300 or more means, from the API or from Git over HTTP. */
export function refusalOf(provider: ProviderName, { status, headers, text }: Reply): ProviderError {
  const fault = cloudflareFault({ status, headers, text });
  if (fault) return new ProviderError(provider, fault, { status });
  const spent = headers.get("x-ratelimit-remaining") === "0";
  // GitHub also limits with 403, and may show a secondary limit only in its message.
  if (
    status === 429 ||
    (status === 403 && (spent || headers.has("retry-after") || /rate limit/i.test(text)))
  ) {
    return new ProviderError(provider, "rate_limited", { status, retryAfterSeconds: waitOf(headers, spent) });
  }
  const known = { 401: "token_revoked", 403: "forbidden", 404: "not_found", 451: "forbidden" } as const;
  const [, reason] = Object.entries(known).find(([code]) => Number(code) === status) ?? [];
  const byClass = status < 400 ? "redirected" : status < 500 ? "malformed_reply" : "unavailable";
  return new ProviderError(provider, reason ?? byClass, { status });
}

function waitOf(headers: Headers, spent: boolean): number {
  const reset = Number(spent ? headers.get("x-ratelimit-reset") : headers.get("ratelimit-reset"));
  const waits = [Number(headers.get("retry-after")), reset - Date.now() / SECOND];
  return Math.ceil(waits.find((seconds) => seconds > 0 && seconds <= DAY / SECOND) ?? 60);
}
