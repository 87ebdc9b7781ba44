import { CallError } from "../../base/errors.ts";
import { SECOND } from "../../base/limits.ts";
import { logFault } from "../../base/log.ts";
import { isoTime } from "../../base/text.ts";
import type { Env } from "../../call/env.ts";
import type { Emit } from "../../call/events.ts";
import type { Guard } from "../../call/guard.ts";
import type { Scheduler } from "../../storage/timers.ts";
import type { Delivered, Deliveries } from "./deliveries.ts";
import type { Subscriptions } from "./subscriptions.ts";
import { type Senders, sendEvent } from "./targets.ts";

/** A burst of changes sets the alarm once, and a burst of successes is committed once. */
const BATCH_DELAY = SECOND / 4;
/** While events are being sent, the alarm stays set, in case the object is lost meanwhile. */
const WATCHDOG_DELAY = 5 * SECOND;

interface Parts {
  subscriptions: Subscriptions;
  deliveries: Deliveries;
  guard: Guard;
  senders: Senders;
  timers: Scheduler<"deliverEvents">;
}

/** Delivers each event at least once. Every subscription has a loop of its own, and nothing waits for one. */
export class Outbox {
  readonly #parts: Parts;
  readonly #sending = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  readonly emit: Emit = (type, dataOf) => {
    const { subscriptions, deliveries, guard, timers } = this.#parts;
    const listening = subscriptions.active(type);
    const data = listening.length > 0 && guard.isOpen() ? dataOf() : undefined;
    if (!data) return;
    const [eventId, timestamp] = [`evt_${crypto.randomUUID()}`, isoTime(Date.now())];
    const { generation } = guard.state();
    for (const { subscriptionId, projectId } of listening)
      deliveries.add(subscriptionId, eventId, { type, timestamp, data: { projectId, generation, ...data } });
    timers.schedule("deliverEvents", Date.now() + BATCH_DELAY);
  };

  redeliver(subscriptionId: string, deliveryId: number): void {
    const { subscriptions, deliveries, guard, timers } = this.#parts;
    guard.check(undefined);
    if (subscriptions.get(subscriptionId).endedAt !== null)
      throw new CallError("INVALID_ARGUMENT", "This subscription's receiver has ended it. Make a new one.");
    deliveries.requeue(subscriptionId, deliveryId);
    timers.schedule("deliverEvents", Date.now());
  }

  /** Starts the loops that have something due, and sets the timer for what is left. */
  wake(env: Env): void {
    const { subscriptions, deliveries, timers } = this.#parts;
    for (const { subscriptionId } of subscriptions.active()) {
      const due = deliveries.next(subscriptionId)?.due;
      if (typeof due !== "number") continue;
      timers.schedule("deliverEvents", due > Date.now() ? due : Date.now() + WATCHDOG_DELAY);
      if (due > Date.now() || this.#sending.has(subscriptionId)) continue;
      this.#sending.add(subscriptionId);
      this.#drain(env, subscriptionId).catch((error: unknown) => logFault(error, { task: "deliverEvents" }));
    }
  }

  async #drain(env: Env, subscriptionId: string): Promise<void> {
    const { subscriptions, deliveries, guard, timers, senders } = this.#parts;
    // Successes are recorded in batches, since a commit for each would slow the project's writes. After a
    // crash they are only sent again.
    const delivered: Delivered[] = [];
    let [anyDelivered, recordedAt] = [false, Date.now()];
    try {
      for (
        let delivery;
        (delivery = deliveries.next(subscriptionId, delivered)) &&
        Number(delivery.due) <= Date.now() &&
        guard.isOpen();
      ) {
        const { result, outcome, pause } = await sendEvent(
          env,
          senders,
          subscriptions.get(subscriptionId),
          delivery,
        );
        if (pause) subscriptions.pause(subscriptionId, Date.now() + pause);
        if (result === "delivered") delivered.push({ delivery, outcome });
        else if (pause) deliveries.putOff(delivery, outcome, Date.now() + pause);
        else deliveries.failed(delivery, outcome);
        anyDelivered ||= result === "delivered";
        if (recordedAt + BATCH_DELAY < Date.now()) {
          deliveries.succeeded(delivered.splice(0));
          recordedAt = Date.now();
        }
        if (result !== "gone") continue;
        subscriptions.end(subscriptionId);
        deliveries.dropPending(subscriptionId);
      }
      deliveries.succeeded(delivered);
      if (anyDelivered) deliveries.retrySoon(subscriptionId);
      deliveries.trimLog(subscriptionId);
      const due = deliveries.next(subscriptionId)?.due;
      if (typeof due === "number" && guard.isOpen()) timers.schedule("deliverEvents", due);
    } finally {
      this.#sending.delete(subscriptionId);
    }
  }
}
