import type { Env } from "../../call/env.ts";
import { nothing, type Store, type WorkspaceFeature } from "../../call/feature.ts";
import type { Guard } from "../../call/guard.ts";
import { Deliveries } from "./deliveries.ts";
import { Outbox } from "./outbox.ts";
import { Subscriptions } from "./subscriptions.ts";
import { SEALED_SIGNING_SECRET } from "./tables.ts";
import type { Senders } from "./targets.ts";

type Parts = Store<"deliverEvents"> & { env: Env; guard: Guard; senders: Senders };

export function openSubscriptions({ database, timers, env, guard, senders }: Parts) {
  const [subscriptions, deliveries] = [new Subscriptions(database), new Deliveries(database)];
  const outbox = new Outbox({ subscriptions, deliveries, guard, timers, senders });
  return {
    modules: { subscriptions, deliveries, outbox },
    timers: { deliverEvents: () => outbox.wake(env) },
    sealed: [SEALED_SIGNING_SECRET],
    reset: nothing,
    protect: () => deliveries.dropPending(),
    restore: () => deliveries.dropPending(),
    delete: nothing,
  } satisfies WorkspaceFeature<"deliverEvents">;
}
