import { createHmac } from "node:crypto";
import { MINUTE, SECOND } from "../base/limits.ts";
import { misconfigured } from "../base/variables.ts";
import type { Env } from "../call/env.ts";
import { sameSecret, unauthenticated } from "../call/tokens.ts";

const MAX_SKEW = 5 * MINUTE;

/** Slack's `v0` signature covers the timestamp and the body's bytes as they were sent. */
export function requireSignature(env: Env, headers: Headers, body: Uint8Array, now = Date.now()): void {
  const secret = env.BONDPAD_SLACK_SIGNING_SECRET?.trim();
  if (!secret) throw misconfigured("BONDPAD_SLACK_SIGNING_SECRET", "the Slack app's signing secret");
  const timestamp = headers.get("x-slack-request-timestamp") ?? "";
  const expected = createHmac("sha256", secret).update(`v0:${timestamp}:`).update(body).digest("hex");
  if (!sameSecret(headers.get("x-slack-signature") ?? "", `v0=${expected}`)) {
    throw unauthenticated(
      "X-Slack-Signature is missing or wrong. Check that BONDPAD_SLACK_SIGNING_SECRET is this Slack app's signing secret.",
    );
  }
  if (!/^\d+$/.test(timestamp) || Math.abs(now - Number(timestamp) * SECOND) > MAX_SKEW) {
    throw unauthenticated(
      "X-Slack-Request-Timestamp is more than 5 minutes from this server's time. Send the request anew, or set the clock.",
    );
  }
}
