// What Slack commands do beyond calling tools. Each action is available where its `opensWith` tool is.
import { z } from "zod";
import { uuid } from "../../shared/base/fields.ts";
import { since } from "../../shared/call/guard.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { slackId } from "../../shared/slack/api.ts";
import { defineGuardCheck } from "./guard.ts";
import { readDraft } from "./slack-drafts.ts";
import { subscribeChannel, unsubscribeChannel } from "./slack-subscriptions.ts";

export const useProject = {
  ...defineAdminAction({
    path: "slack/use",
    description: "Make a project a channel's.",
    doors: ["tools"],
    role: "viewer",
    effect: "additive",
    home: "project",
    needsNoReview: true,
    input: { channelId: slackId },
    output: {},
    run({ channelId }, { organization: { slackTeams, slackLinks }, connection, project }) {
      slackTeams.use(slackLinks.userOf(connection.id).teamId, channelId, project.projectId);
      return {};
    },
  }),
  name: "slack.use",
  opensWith: "projects.get",
};

export const checkGuard = defineGuardCheck("slack.guard", "jobs.result", "runtime");

export const expectResult = {
  ...defineAdminAction({
    path: "slack/expect",
    description: "Post the result of a job or a test run when it ends.",
    doors: ["tools"],
    role: "runtime",
    effect: "additive",
    home: "project",
    needsNoReview: true,
    input: { jobId: uuid, isTestRun: z.boolean().optional(), since, responseUrl: z.string() },
    output: {},
    run(
      { jobId, isTestRun, since, responseUrl },
      { organization: { slackResults, slackLinks }, connection, project, call },
    ) {
      slackResults.expect({
        ...slackLinks.userOf(connection.id),
        connectionId: connection.id,
        projectId: project.projectId,
        jobId,
        isTestRun,
        since,
        responseUrl,
        origin: call.origin,
        pressedAt: Date.now(),
      });
      return {};
    },
  }),
  name: "slack.expect",
  opensWith: "jobs.submit",
};

export const slackActions = [
  useProject,
  checkGuard,
  expectResult,
  readDraft,
  subscribeChannel,
  unsubscribeChannel,
];
