// What a subscribed channel is told. Like an event, it holds IDs and counts, and of the project only its slug.
// A submitted draft is the exception, and is read as the person who subscribed the channel.
import { CallError, errorStatuses } from "../base/errors.ts";
import { SECOND } from "../base/limits.ts";
import { organizationOf } from "../call/env.ts";
import type { Event } from "../call/events.ts";
import { backgroundCaller, invoke } from "../call/invoke.ts";
import { ask } from "../call/procedure.ts";
import type { Senders, SendResult } from "../hooks/outbound/targets.ts";
import { jobOutcome } from "../jobs/outcome.ts";
import { postMessage, SlackError } from "./api.ts";
import { draftView, submittedDraft } from "./drafts.ts";
import { consoleLink, type ConsoleProject, outcomeLabel } from "./findings.ts";
import { join, markup, type Markup } from "./markup.ts";
import { toMessage } from "./message.ts";
import type { SlackModules } from "./post-result.ts";

/** Slack's errors that no retry can fix, which end the subscription. */
const GONE = /^(?:channel_not_found|is_archived|not_in_channel|account_inactive|token_revoked)$/;

/** Slack takes one message a second in a channel, and does not promise to show those of a burst. */
const MESSAGE_GAP = SECOND;

export interface Notification {
  teamId: string;
  channelId: string;
  projectId: string;
  /** An event, or the Slack user who has just subscribed the channel. */
  about: Event | { subscriber: string; events: string[] };
  /** The Bondpad user whose subscription it is. */
  userId?: string;
}

export const channelTarget = ({ teamId, channelId }: Pick<Notification, "teamId" | "channelId">) =>
  `slack:${teamId}/${channelId}`;

function describe(site: ConsoleProject, { type, data }: Event): Markup {
  const some = (noun: string) => `${data.count} ${noun}${data.count === 1 ? "" : "s"}`;
  switch (type) {
    case "files.changed":
      return markup`${consoleLink(site, "changes", some("file"))} changed`;
    case "git.committed":
      return markup`${consoleLink(site, `history/commits/${data.commit}`, some("new commit"))}`;
    case "diagnostics.appended":
      return markup`${consoleLink(site, "diagnostics", some("new diagnostic"))}`;
    case "draft.submitted":
      return markup`${consoleLink(site, "drafts", "A draft")} was submitted. Its title and checks are left out, since the Slack link of whoever subscribed cannot read it.`;
    case "job.finished": {
      // An event that has waited since before an upgrade has only `passed`.
      const earlier = data.passed === null ? "unclear" : data.passed ? "passed" : "failed";
      const [mark, label] = outcomeLabel(jobOutcome.catch(earlier).parse(data.outcome), Number(data.skipped));
      const job = consoleLink(site, `jobs/${data.jobId}`, `${data.operation} with ${data.engine}`);
      return markup`${job} ${mark} ${data.state === "cancelled" ? "cancelled" : label.toLowerCase()}`;
    }
  }
}

export const sendToChannel: Senders[string] = (env, { organizationId, projectId, target, userId }, about) => {
  const [, teamId = "", channelId = ""] = target.split(/[:/]/);
  return ask(organizationOf(env, organizationId), notifyChannel, {
    teamId,
    channelId,
    projectId,
    about,
    userId,
  });
};

/** Undefined if the event is about no draft, or the subscriber may not read it. Throws if nothing may be posted now. */
async function readDraft(
  { slackLinks, policy, catalog, env }: SlackModules,
  { teamId, projectId, about, userId = "" }: Notification,
  origin: string,
) {
  if (!("type" in about) || about.type !== "draft.submitted") return undefined;
  const link = slackLinks.ofAccount(teamId, userId);
  if (!link) return undefined;
  const caller = backgroundCaller(env, policy.record().id, link.tokenHash, origin);
  const args = { projectId, inGeneration: about.data.generation, draftId: about.data.draftId };
  const read = await invoke(caller, catalog.internal("slack.draft"), args, { recheck: true });
  if (!read.error) return submittedDraft.parse(read.value);
  const { code } = read.error;
  if (code.startsWith("NDA_") || errorStatuses[code] >= 429) throw CallError.from(read.error);
  return undefined;
}

/** Posts a notification. It runs in the Organization, which holds the bot token. */
export async function notifyChannel(
  organization: SlackModules,
  notification: Notification,
): Promise<SendResult> {
  const { slackTeams, database, env } = organization;
  const { teamId, channelId, projectId, about } = notification;
  const team = slackTeams.find(teamId);
  const project = database.find<{ slug: string }>("SELECT slug FROM projects WHERE id = ?", projectId);
  if (!team || !project) return { result: "gone", outcome: "uninstalled" };

  const site = { origin: URL.parse(env.BONDPAD_PUBLIC_URL ?? "")?.origin ?? team.origin, projectId };
  const news =
    "type" in about
      ? describe(site, about)
      : markup`<@${about.subscriber}> subscribed this channel to ${about.events.join(", ")}`;
  const draft = await readDraft(organization, notification, site.origin);
  const view = draft ? draftView(project.slug, draft) : { title: join([markup`*${project.slug}*`, news]) };
  const message = toMessage(view, `News of ${project.slug}`);
  try {
    await postMessage(env, slackTeams.botToken(teamId), channelId, message);
    return { result: "delivered", outcome: "ok", pause: MESSAGE_GAP };
  } catch (error) {
    if (!(error instanceof SlackError)) throw error;
    return { result: GONE.test(error.reason) ? "gone" : "failed", outcome: error.reason, pause: error.pause };
  }
}
