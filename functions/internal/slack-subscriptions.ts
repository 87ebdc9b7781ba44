// Subscribing a Slack channel to a project's events. A new subscription replaces the channel's earlier one.
import { z } from "zod";
import { eventType } from "../../shared/call/events.ts";
import type { WorkspaceContext } from "../../shared/edge/actions/contexts.ts";
import { defineInternalAction } from "../../shared/edge/actions/internal.ts";
import { slackId } from "../../shared/slack/api.ts";
import { channelTarget } from "../../shared/slack/notifications.ts";

const byOwner = { opensWith: "projects.get", role: "owner" } as const;
const channel = { teamId: slackId, channelId: slackId };

function removeAll({ workspace: { subscriptions } }: WorkspaceContext, target: string): boolean {
  const earlier = subscriptions.list().filter(({ url }) => url === target);
  for (const { subscriptionId } of earlier) subscriptions.remove(subscriptionId);
  return earlier.length > 0;
}

export const subscribeChannel = defineInternalAction({
  name: "slack.subscribe",
  ...byOwner,
  effect: "additive",
  needsNoReview: true,
  input: { ...channel, events: z.array(eventType).min(1).max(20) },
  output: z.object({}),
  run(args, context) {
    removeAll(context, channelTarget(args));
    context.workspace.subscriptions.add(context.env, context.principal, channelTarget(args), args.events);
    return {};
  },
});

export const unsubscribeChannel = {
  ...defineInternalAction({
    name: "slack.unsubscribe",
    ...byOwner,
    effect: "destructive",
    needsNoReview: true,
    input: channel,
    output: z.object({ removed: z.boolean() }),
    run: (args, context) => ({ removed: removeAll(context, channelTarget(args)) }),
  }),
  // Unsubscribing reveals nothing, so it also works on a project under NDA protection.
  opensWith: null,
};
