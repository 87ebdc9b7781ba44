// Requests to Slack: each made once, never redirected, and bounded in time.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { SECOND } from "../base/limits.ts";
import { retryAfter } from "../base/retry-after.ts";
import { withTimeout } from "../base/timeout.ts";
import { isServiceUrl, misconfigured } from "../base/variables.ts";
import type { Env } from "../call/env.ts";
import { jsonOfReply } from "../providers/http.ts";
import type { Message } from "./message.ts";

const TIMEOUT = 10 * SECOND;
const RESPONSE_ORIGINS = ["https://hooks.slack.com", "https://hooks.slack-gov.com"];

export const slackId = z.string().regex(/^[A-Z0-9]{1,32}$/, "must be a Slack ID, such as T0123ABCD");

/** `reason` is Slack's own error code, `http_<status>`, `timeout`, `unreachable` or `malformed_reply`. */
export class SlackError extends CallError {
  readonly reason: string;
  /** After a 429, the milliseconds to wait. */
  readonly pause: number | undefined;

  constructor(reason: string, pause?: number) {
    const advice = ADVICE[reason] ?? "Try again in a while.";
    super("PROVIDER_ERROR", `The request to Slack failed with ${reason}. ${advice}`, {
      provider: "slack",
      reason,
    });
    this.reason = reason;
    this.pause = pause;
  }

  /** Slack is known not to have acted, and may do so later. */
  get isTransient(): boolean {
    return /^(?:unreachable|http_5\d\d|rate_?limited|service_unavailable)$/.test(this.reason);
  }
}

const CHECK_TOKEN = "Copy the Bot User OAuth Token from the app's OAuth & Permissions page again.";
const CHECK_CLIENT = "The operator must check BONDPAD_SLACK_CLIENT_ID and BONDPAD_SLACK_CLIENT_SECRET.";
const INVITE = "Invite the app to this channel with /invite @bondpad, then try again.";

const ADVICE: Record<string, string> = {
  invalid_auth: CHECK_TOKEN,
  token_revoked: CHECK_TOKEN,
  account_inactive: CHECK_TOKEN,
  invalid_client_id: CHECK_CLIENT,
  bad_client_secret: CHECK_CLIENT,
  missing_scope: "Give the app the scopes of the console's manifest, and install it again.",
  invalid_code: "Start the installation again.",
  channel_not_found: INVITE,
  not_in_channel: INVITE,
  is_archived: "The channel is archived. Use another one.",
};

export function slackOrigin(env: Env): string {
  const url = URL.parse(env.BONDPAD_SLACK_URL || "https://slack.com");
  if (url?.pathname === "/" && isServiceUrl(env, url)) return url.origin;
  throw misconfigured(
    "BONDPAD_SLACK_URL",
    "an HTTPS origin, or an HTTP one whose host is in BONDPAD_ALLOWED_HOSTS",
  );
}

export const isResponseUrl = (env: Env, url: string): boolean =>
  [...RESPONSE_ORIGINS, slackOrigin(env)].includes(URL.parse(url)?.origin ?? "");

async function post(url: string, body: object, authorization?: string) {
  const isForm = body instanceof URLSearchParams;
  const failure = (timedOut: boolean) => new SlackError(timedOut ? "timeout" : "unreachable");
  return withTimeout(TIMEOUT, failure, async (signal) => {
    const response = await fetch(url, {
      method: "POST",
      headers: {
        "content-type": isForm ? "application/x-www-form-urlencoded" : "application/json; charset=utf-8",
        ...(authorization && { authorization }),
      },
      body: isForm ? body.toString() : JSON.stringify(body),
      redirect: "manual",
      signal,
    });
    const reply = { status: response.status, headers: response.headers, text: await response.text() };
    if (reply.status === 429) throw new SlackError("ratelimited", retryAfter(reply.headers));
    if (reply.status !== 200) throw new SlackError(`http_${reply.status}`);
    const refusal = jsonOfReply(
      reply,
      z.object({ ok: z.literal(false), error: z.string().regex(/^\w{1,80}$/) }),
    );
    if (refusal) throw new SlackError(refusal.error);
    return reply;
  });
}

/** A method of the Web API. */
export async function callSlack<T extends z.ZodRawShape>(
  env: Env,
  method: string,
  authorization: string,
  body: object,
  fields: T,
) {
  const reply = await post(`${slackOrigin(env)}/api/${method}`, body, authorization);
  const result = jsonOfReply(reply, z.object(fields));
  if (result === undefined) throw new SlackError("malformed_reply");
  return result;
}

/** `channel` may be a user's ID, for a direct message. */
export async function postMessage(
  env: Env,
  botToken: string,
  channel: string,
  message: Message,
): Promise<void> {
  const body = { channel, ...message };
  await callSlack(env, "chat.postMessage", `Bearer ${botToken}`, body, { ok: z.literal(true) });
}

/** How a reply relates to the message whose button was pressed. */
const REPLY_MODES = {
  private: { response_type: "ephemeral", replace_original: false },
  instead: { replace_original: true },
  shared: { response_type: "in_channel", replace_original: false },
};

export type ReplyMode = keyof typeof REPLY_MODES;

/** A `response_url` takes five messages within 30 minutes. */
export async function respond(
  env: Env,
  url: string,
  message: Message,
  mode: ReplyMode = "private",
): Promise<void> {
  if (!isResponseUrl(env, url)) throw new SlackError("foreign_response_url");
  await post(url, { ...REPLY_MODES[mode], ...message });
  // Slack takes this flag only on its own. It is sent second, so that the private message stays if the share
  // is refused.
  if (mode === "shared") await post(url, { delete_original: true });
}
