import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import { DAY, HOUR, SECOND } from "../../base/limits.ts";
import { isoTime } from "../../base/text.ts";
import { event, type Event, eventType } from "../../call/events.ts";
import { Tables } from "../../storage/module.ts";

const FIRST_RETRY = 5 * SECOND;
const LONGEST_RETRY = 4 * HOUR;
const GIVE_UP_AFTER = 3 * DAY;
/** After this many attempts the event itself is at fault, so others' success no longer speeds its retries. */
const MAX_QUICK_ATTEMPTS = 30;
const LOG_LENGTH = 1000;

const deliveryState = z.enum(["pending", "delivered", "failed", "dropped"]);

export type Delivery = {
  number: number;
  subscriptionId: string;
  eventId: string;
  /** The body, as it is sent. */
  event: string;
  queuedAt: number;
  due: number | null;
  state: z.output<typeof deliveryState>;
  attempts: number;
  streak: number;
  triedAt: number | null;
  outcome: string | null;
};

/** A delivery that its receiver has accepted. */
export type Delivered = { delivery: Delivery; outcome: string };

export const loggedDelivery = z.object({
  deliveryId: z.int(),
  eventId: z.string(),
  type: eventType,
  timestamp: z.string(),
  state: deliveryState,
  attempts: z.int(),
  /** The last attempt's HTTP status, or why there was none. */
  outcome: z.string().nullable(),
  lastAttemptAt: z.string().nullable(),
  nextAttemptAt: z.string().nullable(),
});

/** A pause puts off when each delivery is due, and leaves the stored times, and so their order, as they are. */
const DELIVERIES = `
  SELECT number, subscription_id AS subscriptionId, event_id AS eventId, event, queued_at AS queuedAt,
         max(due, (SELECT paused_until FROM subscriptions WHERE id = subscription_id)) AS due,
         state, attempts, streak, tried_at AS triedAt, outcome FROM deliveries`;

export const eventOf = (delivery: Delivery): Event => event.parse(JSON.parse(delivery.event));

/** Each subscription's events: those that wait, and a log of the last ones. */
export class Deliveries extends Tables {
  add(subscriptionId: string, eventId: string, sent: Event): void {
    this.database.run(
      "INSERT INTO deliveries (subscription_id, event_id, event, queued_at, due) VALUES (?1, ?2, ?3, ?4, ?4)",
      subscriptionId,
      eventId,
      JSON.stringify(sent),
      Date.now(),
    );
  }

  /** The pending delivery that is due first. */
  next(subscriptionId: string, except: Delivered[] = []): Delivery | undefined {
    const query = `${DELIVERIES} WHERE subscription_id = ? AND due IS NOT NULL
                   AND number NOT IN (SELECT value FROM json_each(?)) ORDER BY deliveries.due, number LIMIT 1`;
    const numbers = except.map(({ delivery }) => delivery.number);
    return this.database.find<Delivery>(query, subscriptionId, JSON.stringify(numbers));
  }

  succeeded(delivered: Delivered[]): void {
    for (const { delivery, outcome } of delivered) this.#record(delivery, outcome, "delivered", null);
  }

  failed(delivery: Delivery, outcome: string): void {
    const due = Date.now() + Math.min(FIRST_RETRY * 2 ** delivery.streak, LONGEST_RETRY);
    if (due > delivery.queuedAt + GIVE_UP_AFTER) this.#record(delivery, outcome, "failed", null);
    else this.#record(delivery, outcome, "pending", due);
  }

  /** The receiver has asked for a pause. The delivery keeps its place, so that no later one overtakes it. */
  putOff(delivery: Delivery, outcome: string, until: number): void {
    if (until > delivery.queuedAt + GIVE_UP_AFTER) this.#record(delivery, outcome, "failed", null);
    else this.#record(delivery, outcome, "pending", null);
  }

  /** The receiver is up, so what it missed need not wait out a long back-off. */
  retrySoon(subscriptionId: string): void {
    this.database.run(
      `UPDATE deliveries SET streak = 0, due = min(due, tried_at + ?)
       WHERE subscription_id = ? AND due IS NOT NULL AND streak > 0 AND attempts < ?`,
      FIRST_RETRY,
      subscriptionId,
      MAX_QUICK_ATTEMPTS,
    );
  }

  /** Drops one subscription's pending deliveries, or without an ID those of all. */
  dropPending(subscriptionId?: string): void {
    const query =
      "UPDATE deliveries SET state = 'dropped', due = NULL WHERE due IS NOT NULL AND subscription_id = coalesce(?, subscription_id)";
    this.database.run(query, subscriptionId ?? null);
  }

  requeue(subscriptionId: string, number: number): void {
    const query = `UPDATE deliveries SET state = 'pending', streak = 0, queued_at = ?1, due = ?1
                   WHERE subscription_id = ?2 AND number = ?3 RETURNING 1`;
    if (!this.database.has(query, Date.now(), subscriptionId, number))
      throw new CallError(
        "NOT_FOUND",
        "This subscription's log has no such delivery. subscriptions/deliveries shows it.",
      );
  }

  trimLog(subscriptionId: string): void {
    this.database.run(
      `DELETE FROM deliveries WHERE number IN
         (SELECT number FROM deliveries WHERE subscription_id = ? AND due IS NULL ORDER BY number DESC LIMIT -1 OFFSET ?)`,
      subscriptionId,
      LOG_LENGTH,
    );
  }

  /** The log of deliveries, newest first and numbered below `before`. */
  log(subscriptionId: string, before: number | undefined, count: number): z.output<typeof loggedDelivery>[] {
    const query = `${DELIVERIES} WHERE subscription_id = ? AND number < ? ORDER BY number DESC LIMIT ?`;
    const iso = (time: number | null) => (time === null ? null : isoTime(time));
    return this.database
      .all<Delivery>(query, subscriptionId, before ?? Number.MAX_SAFE_INTEGER, count)
      .map((row) => {
        const { type, timestamp } = eventOf(row);
        const { number, eventId, state, attempts, outcome } = row;
        return {
          deliveryId: number,
          eventId,
          type,
          timestamp,
          state,
          attempts,
          outcome,
          lastAttemptAt: iso(row.triedAt),
          nextAttemptAt: iso(row.due),
        };
      });
  }

  /**
   * Records an attempt. Without a `due`, a pending delivery keeps its own. One that was dropped meanwhile is not
   * tried again. The subscription is matched too, since a deleted delivery's number may be reused.
   */
  #record(
    { number, subscriptionId }: Delivery,
    outcome: string,
    state: Delivery["state"],
    due: number | null,
  ): void {
    this.database.run(
      `UPDATE deliveries SET attempts = attempts + 1, streak = streak + 1, tried_at = ?1, outcome = ?2, state = ?3,
         due = iif(?3 = 'pending', coalesce(?4, due), NULL)
       WHERE number = ?5 AND subscription_id = ?6 AND (due IS NOT NULL OR ?3 = 'delivered')`,
      Date.now(),
      outcome,
      state,
      due,
      number,
      subscriptionId,
    );
  }
}
