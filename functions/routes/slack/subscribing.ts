import { organizationOf } from "../../../shared/call/env.ts";
import { eventType } from "../../../shared/call/events.ts";
import { ask } from "../../../shared/call/procedure.ts";
import { SlackError } from "../../../shared/slack/api.ts";
import { markup } from "../../../shared/slack/markup.ts";
import { notifyChannel } from "../../../shared/slack/notifications.ts";
import { subscribeChannel, unsubscribeChannel } from "../../internal/slack-subscriptions.ts";
import { type Command, inProject } from "./command.ts";

const DEFAULT_EVENTS = ["git.committed", "job.finished"];

export const subscribe: Command = {
  usage: "[EVENT…]",
  description: `tells this channel of ${DEFAULT_EVENTS.join(" and ")}, or of the events named; for the project's owner`,
  words: [0, Infinity],
  run: inProject(async (project, { rest }, { teamId, channelId, userId, caller }) => {
    const named = [...new Set(rest.toLowerCase().match(/[^\s,]+/g) ?? DEFAULT_EVENTS)];
    const events = named.includes("all") ? eventType.options : named;
    await project.call(subscribeChannel, { teamId, channelId, events });

    // Telling the channel also shows whether the app can post there.
    const organization = organizationOf(caller.env, caller.credential.organizationId);
    const { result, outcome } = await ask(organization, notifyChannel, {
      teamId,
      channelId,
      projectId: project.projectId,
      about: { subscriber: userId, events },
    });
    if (result === "failed")
      return {
        title: markup`:warning: This channel is subscribed to *${project.slug}*, but the first message failed. ${new SlackError(outcome).message}`,
      };
    if (result === "delivered")
      return {
        title: markup`This channel now hears of *${project.slug}*. \`/bondpad unsubscribe\` ends that.`,
      };
    await project.call(unsubscribeChannel, { teamId, channelId });
    throw new SlackError(outcome);
  }),
};

export const unsubscribe: Command = {
  usage: "",
  description: "ends that",
  words: [0, 0],
  run: inProject(async (project, _, { teamId, channelId }) => {
    const { removed } = await project.call(unsubscribeChannel, { teamId, channelId });
    return {
      title: markup`This channel ${removed ? "no longer hears of" : "was not subscribed to"} *${project.slug}*.`,
    };
  }),
};
