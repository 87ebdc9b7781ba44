import { z } from "zod";
import { CallError } from "../../shared/base/errors.ts";
import { listPage, nextCursor, positive, uuid } from "../../shared/base/fields.ts";
import { eventType } from "../../shared/call/events.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { addressProblem } from "../../shared/hooks/outbound/addresses.ts";
import { loggedDelivery } from "../../shared/hooks/outbound/deliveries.ts";
import { listedSubscription } from "../../shared/hooks/outbound/subscriptions.ts";

const managerReads = { role: "owner|admin", effect: "read", home: "workspace" } as const;
const subscriptionId = uuid;

/** The rest of a receiver's URL may be a secret. */
const hostOf = (url?: string | null) => URL.parse(url ?? "")?.host ?? null;

const receiverOf = (all: z.output<typeof listedSubscription>[], id: string) =>
  hostOf(all.find((each) => each.subscriptionId === id)?.url);

export const createSubscription = defineAdminAction({
  path: "subscriptions/create",
  description: "Send a project's events to a URL, signed with a secret that is shown once. Needs its owner.",
  ...managerReads,
  role: "owner",
  effect: "additive",
  needsNoReview: true,
  input: { url: z.string().trim().max(2048), events: z.array(eventType).min(1).max(20) },
  output: { subscriptionId: z.string(), secret: z.string() },
  detail: ({ url, events }) => ({ receiver: hostOf(url), events }),
  run({ url, events }, { workspace, env, principal }) {
    const problem = addressProblem(env, url);
    if (problem) throw new CallError("INVALID_ARGUMENT", `url ${problem}.`, { argument: "url" });
    return workspace.subscriptions.add(env, principal, new URL(url).href, events);
  },
});

export const listSubscriptions = defineAdminAction({
  path: "subscriptions/list",
  description: "List a project's subscriptions.",
  ...managerReads,
  input: {},
  output: { subscriptions: z.array(listedSubscription) },
  run: (_, { workspace }) => ({ subscriptions: workspace.subscriptions.list() }),
});

export const deleteSubscription = defineAdminAction({
  path: "subscriptions/delete",
  description: "Delete a subscription, with its unsent events and its log.",
  ...managerReads,
  effect: "destructive",
  needsNoReview: true,
  input: { subscriptionId },
  output: {},
  detail: (args, { workspace }) => ({
    receiver: receiverOf(workspace.subscriptions.list(), args.subscriptionId),
  }),
  run(args, { workspace }) {
    workspace.subscriptions.remove(args.subscriptionId);
    return {};
  },
});

export const listDeliveries = defineAdminAction({
  path: "subscriptions/deliveries",
  description: "List a subscription's deliveries, newest first.",
  ...managerReads,
  input: { subscriptionId, ...listPage },
  output: { deliveries: z.array(loggedDelivery), nextCursor },
  run(args, { workspace: { subscriptions, deliveries }, cursor }) {
    const log = deliveries.log(
      subscriptions.get(args.subscriptionId).subscriptionId,
      cursor.position(z.int()),
      args.limit + 1,
    );
    const { entries, nextCursor } = cursor.page(log, args.limit, ({ deliveryId }) => deliveryId);
    return { deliveries: entries, nextCursor };
  },
});

export const redeliver = defineAdminAction({
  path: "subscriptions/redeliver",
  description: "Send one event of a subscription's log again. Needs the project's owner.",
  ...managerReads,
  role: "owner",
  effect: "external",
  needsNoReview: true,
  input: { subscriptionId, deliveryId: positive },
  output: {},
  detail: (args, { workspace }) => ({
    receiver: receiverOf(workspace.subscriptions.list(), args.subscriptionId),
  }),
  run(args, { workspace }) {
    workspace.outbox.redeliver(args.subscriptionId, args.deliveryId);
    return {};
  },
});

export default [createSubscription, listSubscriptions, deleteSubscription, listDeliveries, redeliver];
