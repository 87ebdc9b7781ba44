// Linking a Slack user, which only a person in a browser can do. These have no route under /admin.
import { z } from "zod";
import { projectNotFound } from "../../shared/base/errors.ts";
import { toolNames, uuid } from "../../shared/base/fields.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { invitee } from "../../shared/slack/links.ts";
import { inConsole } from "../internal/access.ts";

const ticket = z.string().max(100);

export const readInvitation = defineAdminAction({
  path: "slack/invitation",
  description: "Show which Slack user a link is for.",
  ...inConsole,
  effect: "read",
  input: { ticket },
  output: { ...invitee.shape, teamName: z.string() },
  run(args, { organization: { slackLinks, slackTeams } }) {
    const person = slackLinks.invited(args.ticket);
    return { ...person, teamName: slackTeams.get(person.teamId).name };
  },
});

export const linkUser = defineAdminAction({
  path: "slack/link",
  description: "Record a consent, as the connection that a Slack user's commands will use.",
  ...inConsole,
  effect: "additive",
  input: { ticket, tools: toolNames.min(1), projectId: uuid.optional() },
  output: { tokenId: z.string(), responseUrl: z.string() },
  detail: ({ tools }) => ({ tools }),
  run({ projectId, ...args }, { organization, connection: { user, delegated } }) {
    const { slackLinks, slackTeams, projects, catalog } = organization;
    const person = slackLinks.invited(args.ticket);
    if (projectId && !projects.find(user, projectId)) throw projectNotFound();
    slackLinks.endInvitation(args.ticket);
    const tokenId = slackLinks.link(person, {
      name: `@${person.userName} in ${slackTeams.get(person.teamId).name}`,
      userId: user.userId,
      createdBy: user.userId,
      tools: catalog.named(args.tools),
      delegated,
      projectId,
    });
    return { tokenId, responseUrl: person.responseUrl };
  },
});

export const declineLink = defineAdminAction({
  path: "slack/decline",
  description: "End a link without using it.",
  ...inConsole,
  effect: "destructive",
  input: { ticket },
  output: {},
  run(args, { organization }) {
    organization.slackLinks.endInvitation(args.ticket);
    return {};
  },
});

export default [readInvitation, linkUser, declineLink];
