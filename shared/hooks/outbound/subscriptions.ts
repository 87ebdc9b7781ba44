import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import { isoTime } from "../../base/text.ts";
import type { Env } from "../../call/env.ts";
import { type EventType, eventType } from "../../call/events.ts";
import type { Admission } from "../../call/messages.ts";
import { newWebhookSecret } from "../../call/tokens.ts";
import { Tables } from "../../storage/module.ts";
import { decrypt, encrypt } from "../../storage/secrets.ts";
import { SEALED_SIGNING_SECRET } from "./tables.ts";

const MAX_SUBSCRIPTIONS = 20;

export type Subscription = {
  subscriptionId: string;
  organizationId: string;
  projectId: string;
  userId: string;
  /** A URL, or `slack:TEAM/CHANNEL`. */
  target: string;
  events: string;
  secret: string;
  createdAt: number;
  endedAt: number | null;
};

export const listedSubscription = z.object({
  subscriptionId: z.string(),
  url: z.string(),
  events: z.array(eventType),
  userId: z.string(),
  state: z.enum(["active", "ended"]),
  pending: z.int(),
  createdAt: z.string(),
});

const SUBSCRIPTIONS = `
  SELECT id AS subscriptionId, organization_id AS organizationId, project_id AS projectId, user_id AS userId,
         target, events, secret, created_at AS createdAt, ended_at AS endedAt FROM subscriptions`;

export const signingSecretOf = (env: Env, { subscriptionId, secret }: Subscription): string =>
  decrypt(env, SEALED_SIGNING_SECRET.place(subscriptionId), secret);

/** Who hears of a project's events. */
export class Subscriptions extends Tables {
  /** Adds a subscription. Its secret is returned only here. */
  add(env: Env, { organizationId, projectId, userId }: Admission, target: string, events: EventType[]) {
    if (this.list().length >= MAX_SUBSCRIPTIONS) {
      const message = `A project can have ${MAX_SUBSCRIPTIONS} subscriptions. Delete one first.`;
      throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
    }
    const subscriptionId = crypto.randomUUID();
    const secret = newWebhookSecret();
    this.database.run(
      "INSERT INTO subscriptions VALUES (?, ?, ?, ?, ?, ?, ?, ?, NULL, 0)",
      subscriptionId,
      organizationId,
      projectId,
      userId,
      target,
      [...new Set(events)].join(" "),
      encrypt(env, SEALED_SIGNING_SECRET.place(subscriptionId), secret),
      Date.now(),
    );
    return { subscriptionId, secret };
  }

  /** None of its events is sent before that time. */
  pause(subscriptionId: string, until: number): void {
    this.database.run("UPDATE subscriptions SET paused_until = ? WHERE id = ?", until, subscriptionId);
  }

  find(subscriptionId: string): Subscription | undefined {
    return this.database.find<Subscription>(`${SUBSCRIPTIONS} WHERE id = ?`, subscriptionId);
  }

  get(subscriptionId: string): Subscription {
    const subscription = this.find(subscriptionId);
    if (subscription) return subscription;
    throw new CallError(
      "NOT_FOUND",
      "This project has no such subscription. subscriptions/list shows those it has.",
    );
  }

  /** The active subscriptions to a type of event, or without a type all active ones. */
  active(type?: EventType): Subscription[] {
    return this.database.all<Subscription>(
      `${SUBSCRIPTIONS} WHERE ended_at IS NULL AND instr(events, ?)`,
      type ?? ".",
    );
  }

  list(): z.output<typeof listedSubscription>[] {
    const pending = "SELECT count(*) AS count FROM deliveries WHERE subscription_id = ? AND due IS NOT NULL";
    return this.database.all<Subscription>(`${SUBSCRIPTIONS} ORDER BY rowid`).map((row) => ({
      subscriptionId: row.subscriptionId,
      url: row.target,
      events: eventType.options.filter((type) => row.events.includes(type)),
      userId: row.userId,
      state: row.endedAt === null ? "active" : "ended",
      pending: this.database.number(pending, row.subscriptionId),
      createdAt: isoTime(row.createdAt),
    }));
  }

  /** Ends a subscription at its receiver's request. It stays, with its log, until it is removed. */
  end(subscriptionId: string): void {
    this.database.run("UPDATE subscriptions SET ended_at = ? WHERE id = ?", Date.now(), subscriptionId);
  }

  remove(subscriptionId: string): void {
    this.database.run("DELETE FROM subscriptions WHERE id = ?", this.get(subscriptionId).subscriptionId);
  }
}
