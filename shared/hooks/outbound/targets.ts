// Sending one event to one receiver.
import { Webhook } from "standardwebhooks";
import { CallError } from "../../base/errors.ts";
import { SECOND } from "../../base/limits.ts";
import { retryAfter } from "../../base/retry-after.ts";
import type { Env } from "../../call/env.ts";
import type { Event } from "../../call/events.ts";
import { addressProblem } from "./addresses.ts";
import { type Delivery, eventOf } from "./deliveries.ts";
import { signingSecretOf, type Subscription } from "./subscriptions.ts";

const TIMEOUT = 15 * SECOND;

export interface SendResult {
  /** `gone` ends the subscription. */
  result: "delivered" | "failed" | "gone";
  /** What the delivery log shows. It never quotes the receiver. */
  outcome: string;
  /** For how many milliseconds the receiver wants no event at all. */
  pause?: number;
}

/** The senders for targets that are not URLs, keyed by the part before the colon. */
export type Senders = Record<
  string,
  (env: Env, subscription: Subscription, event: Event) => Promise<SendResult>
>;

export async function sendEvent(
  env: Env,
  senders: Senders,
  subscription: Subscription,
  delivery: Delivery,
): Promise<SendResult> {
  const sender = senders[subscription.target.slice(0, subscription.target.indexOf(":"))];
  try {
    return await (sender
      ? sender(env, subscription, eventOf(delivery))
      : sendToUrl(env, subscription, delivery));
  } catch (error) {
    if (error instanceof CallError) return { result: "failed", outcome: error.failure.code };
    const timedOut = error instanceof Error && error.name === "TimeoutError";
    return { result: "failed", outcome: timedOut ? "timeout" : "unreachable" };
  }
}

async function sendToUrl(
  env: Env,
  subscription: Subscription,
  { eventId, event }: Delivery,
): Promise<SendResult> {
  // The operator may have taken its host off the list since.
  if (addressProblem(env, subscription.target)) return { result: "failed", outcome: "address refused" };
  const now = new Date();
  const { status, ok, headers, body } = await fetch(subscription.target, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      "user-agent": "Bondpad",
      "webhook-id": eventId,
      "webhook-timestamp": String(Math.floor(now.getTime() / SECOND)),
      "webhook-signature": new Webhook(signingSecretOf(env, subscription)).sign(eventId, now, event),
    },
    body: event,
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT),
  });
  await body?.cancel();
  if (status === 429) return { result: "failed", outcome: "429", pause: retryAfter(headers) };
  if (status === 410) return { result: "gone", outcome: "410" };
  return { result: ok ? "delivered" : "failed", outcome: String(status) };
}
