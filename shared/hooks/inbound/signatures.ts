// Whether a delivery comes from someone who has the hook's secret, and what tells it from a replay.
import { createHmac } from "node:crypto";
import { Webhook, WebhookVerificationError } from "standardwebhooks";
import { sha256 } from "../../base/hash.ts";
import { sameSecret, unauthenticated } from "../../call/tokens.ts";
import type { Signature } from "./settings.ts";

/** A delivery that shares one of these with an earlier one is a replay. The first cannot be changed unnoticed. */
export type Fingerprints = [string, ...string[]];

type Verifier = (secret: string, headers: Headers, body: Uint8Array) => Fingerprints;

/** These senders do not sign their delivery's ID, so a fresh one does not make a body new. */
const byBody = (body: Uint8Array, deliveryId: string | null): Fingerprints =>
  deliveryId ? [sha256(body), sha256(`id ${deliveryId}`)] : [sha256(body)];

const refusal = (header: string, setting: string) =>
  unauthenticated(`${header} is missing or wrong. Give the sender this hook's secret as its ${setting}.`);

export const VERIFIERS: Record<Signature, Verifier> = {
  github(secret, headers, body) {
    const expected = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
    if (!sameSecret(headers.get("x-hub-signature-256") ?? "", expected))
      throw refusal("X-Hub-Signature-256", "secret");
    return byBody(body, headers.get("x-github-delivery"));
  },

  gitlab(secret, headers, body) {
    if (!sameSecret(headers.get("x-gitlab-token") ?? "", secret))
      throw refusal("X-Gitlab-Token", "secret token");
    return byBody(body, headers.get("idempotency-key"));
  },

  standard(secret, headers, body) {
    try {
      new Webhook(secret).verify(body, Object.fromEntries(headers), { jsonParse: false });
    } catch (error) {
      if (!(error instanceof WebhookVerificationError)) throw error;
      if (!/timestamp too/i.test(error.message)) throw refusal("webhook-signature", "signing secret");
      throw unauthenticated(
        "webhook-timestamp is more than five minutes off. Check the sender's clock, and sign the message again.",
      );
    }
    return [sha256(`id ${headers.get("webhook-id")}`)];
  },
};
