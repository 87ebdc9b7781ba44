// What Slack posts: a slash command, a button press or an event.
import { z } from "zod";
import { CallError } from "../../../shared/base/errors.ts";
import { clip } from "../../../shared/base/text.ts";
import { slackId } from "../../../shared/slack/api.ts";

const responseUrl = z.string().max(1000);
const withId = z.object({ id: slackId });

/** The Slack user who sent a request, their channel, and where the reply goes. */
export interface Sender {
  teamId: string;
  userId: string;
  userName: string;
  channelId: string;
  responseUrl: string;
}

export const slashCommand = z
  .object({
    team_id: slackId,
    user_id: slackId,
    user_name: z.string().optional(),
    channel_id: slackId,
    response_url: responseUrl,
  })
  .transform((sent): Sender => ({
    teamId: sent.team_id,
    userId: sent.user_id,
    userName: clip(sent.user_name ?? sent.user_id),
    channelId: sent.channel_id,
    responseUrl: sent.response_url,
  }));

export const buttonPress = z
  .object({
    type: z.literal("block_actions"),
    team: withId,
    user: withId,
    channel: withId,
    response_url: responseUrl,
    actions: z.tuple([
      z.object({ action_id: z.enum(["previous", "next", "share", "confirm"]), value: z.string().max(2000) }),
    ]),
  })
  .transform(({ team, user, channel, response_url, actions: [{ action_id, value }] }) => ({
    sender: {
      teamId: team.id,
      userId: user.id,
      userName: user.id,
      channelId: channel.id,
      responseUrl: response_url,
    },
    action: action_id,
    value,
  }));

export const challenge = z.object({ type: z.literal("url_verification"), challenge: z.string() });

/** The app has lost its bot token. Bondpad holds no user tokens, so the end of one changes nothing. */
export const removal = z.object({
  team_id: slackId,
  event_time: z.number(),
  event: z.union([
    z.object({ type: z.literal("app_uninstalled") }),
    z.object({ type: z.literal("tokens_revoked"), tokens: z.object({ bot: z.array(z.string()).min(1) }) }),
  ]),
});

export function parsePayload<T>(schema: z.ZodType<T>, sent: unknown, what: string): T {
  const parsed = schema.safeParse(sent);
  if (parsed.success) return parsed.data;
  const field = parsed.error.issues[0]?.path.join(".");
  throw new CallError(
    "INVALID_ARGUMENT",
    `This is not ${what} as Slack sends it for Bondpad. Check ${field || "its form"}.`,
  );
}
