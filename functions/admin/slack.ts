// Installing the Slack app for an organization.
import { z } from "zod";
import { CallError } from "../../shared/base/errors.ts";
import { jsonObject } from "../../shared/base/fields.ts";
import { sha256 } from "../../shared/base/hash.ts";
import { MINUTE } from "../../shared/base/limits.ts";
import { clip } from "../../shared/base/text.ts";
import { misconfigured } from "../../shared/base/variables.ts";
import type { Env } from "../../shared/call/env.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import type { OrganizationContext } from "../../shared/edge/actions/contexts.ts";
import { basic } from "../../shared/providers/http.ts";
import { callSlack, slackId, slackOrigin } from "../../shared/slack/api.ts";
import { BOT_SCOPES, manifestFor, slackCallbackUrl } from "../../shared/slack/manifest.ts";
import { type Installation, installedTeam } from "../../shared/slack/teams.ts";
import { forAdmins, forMembers } from "../internal/access.ts";

const installed = { teamId: z.string(), name: z.string() };
const STATE_LIFE = 15 * MINUTE;

export function slackClient(env: Env) {
  const [id, secret] = [env.BONDPAD_SLACK_CLIENT_ID?.trim(), env.BONDPAD_SLACK_CLIENT_SECRET?.trim()];
  return id && secret ? { id, secret } : undefined;
}

function requireClient(env: Env) {
  const client = slackClient(env);
  if (client) return client;
  throw misconfigured(
    "BONDPAD_SLACK_CLIENT_ID",
    "the Slack app's client ID, and BONDPAD_SLACK_CLIENT_SECRET to its secret",
  );
}

async function requireApp(env: Env, botToken: string, bot: string, appId: string): Promise<void> {
  const fields = { bot: z.object({ app_id: z.string().optional() }) };
  const found = await callSlack(env, "bots.info", `Bearer ${botToken}`, new URLSearchParams({ bot }), fields);
  if (found.bot.app_id === appId) return;
  const message = `This token is another Slack app's. Copy the Bot User OAuth Token of the app ${appId}.`;
  throw new CallError("INVALID_ARGUMENT", message, { argument: "botToken" });
}

/** Asks Slack which workspace a token is for, and claims that workspace. With `appId`, the token must be that app's. */
async function claimTeam(
  botToken: string,
  { env, organization, principal }: OrganizationContext,
  appId?: string,
) {
  const fields = {
    team_id: slackId,
    team: z.string(),
    bot_id: slackId,
    is_enterprise_install: z.boolean().optional(),
  };
  const found = await callSlack(env, "auth.test", `Bearer ${botToken}`, new URLSearchParams(), fields);
  if (found.is_enterprise_install) {
    throw new CallError(
      "INVALID_ARGUMENT",
      "This app is installed for a whole Enterprise Grid. Install it in one workspace.",
    );
  }
  if (appId) await requireApp(env, botToken, found.bot_id, appId);
  await organization.slackTeams.claim(principal.organizationId, found.team_id);
  return { teamId: found.team_id, name: clip(found.team), botToken };
}

function store(_: unknown, { organization, call }: OrganizationContext, installation: Installation) {
  organization.slackTeams.install(installation, call.origin);
  return { teamId: installation.teamId, name: installation.name };
}

export const getManifest = defineAdminAction({
  path: "slack/manifest",
  description: "Give the manifest from which Slack creates the app for this deployment.",
  ...forAdmins,
  effect: "read",
  input: {},
  output: { manifest: jsonObject },
  run: (_, { call }) => ({ manifest: manifestFor(call.origin) }),
});

export const listTeams = defineAdminAction({
  path: "slack/list",
  description: "List the Slack workspaces that are installed for the organization.",
  ...forMembers,
  effect: "read",
  input: {},
  output: { teams: z.array(installedTeam) },
  run: (_, { organization }) => ({ teams: organization.slackTeams.list() }),
});

export const installWithToken = defineAdminAction({
  path: "slack/install",
  description:
    "Install a Slack workspace for the organization, with the app's bot token. The token is kept encrypted.",
  ...forAdmins,
  effect: "external",
  input: {
    botToken: z
      .string()
      .trim()
      .regex(/^xoxb-[\w-]{1,250}$/, "must be the app's Bot User OAuth Token, which starts with xoxb-"),
  },
  output: installed,
  prepare: ({ botToken }, context) => claimTeam(botToken, context, context.env.BONDPAD_SLACK_APP_ID?.trim()),
  detail: (_, __, team) => ({ slackWorkspace: team.name }),
  run: store,
});

export const uninstall = defineAdminAction({
  path: "slack/uninstall",
  description: "Forget a Slack workspace's bot token, and end its users' links.",
  ...forAdmins,
  effect: "destructive",
  input: { teamId: slackId },
  output: { teamId: z.string() },
  detail: ({ teamId }, { organization }) => ({ slackWorkspace: organization.slackTeams.get(teamId).name }),
  run({ teamId }, { organization: { slackTeams } }) {
    slackTeams.get(teamId);
    slackTeams.uninstall(teamId);
    return { teamId };
  },
});

const stateKey = (sessionId: string, state: string) => `slack-install:${sessionId}:${sha256(state)}`;

export const beginInstalling = defineAdminAction({
  path: "slack/begin",
  description: "Give the address at which Slack asks for a workspace's consent.",
  ...forAdmins,
  doors: ["console"],
  effect: "additive",
  input: {},
  output: { url: z.string() },
  run(_, { env, organization, connection, call }) {
    const state = crypto.randomUUID();
    const query = {
      client_id: requireClient(env).id,
      scope: BOT_SCOPES.join(","),
      redirect_uri: slackCallbackUrl(call.origin),
      state,
    };
    organization.records.put({
      key: stateKey(connection.id, state),
      value: "",
      expiresAt: Date.now() + STATE_LIFE,
    });
    return { url: `${slackOrigin(env)}/oauth/v2/authorize?${new URLSearchParams(query).toString()}` };
  },
});

export const installWithCode = defineAdminAction({
  path: "slack/finish",
  description: "Trade Slack's code for a bot token, and install its workspace.",
  ...forAdmins,
  doors: ["console"],
  effect: "external",
  input: { code: z.string().max(2048), state: z.string().max(2048) },
  output: installed,
  async prepare({ code, state }, context) {
    const { env, organization, connection, call } = context;
    const key = stateKey(connection.id, state);
    if (organization.records.get(key) === null) {
      const message =
        "This installation took too long, or began in another browser or session. Nothing was installed. Start again.";
      throw new CallError("ORIGIN_NOT_ALLOWED", message);
    }
    organization.records.delete(key);
    const { id, secret } = requireClient(env);
    const form = new URLSearchParams({ code, redirect_uri: slackCallbackUrl(call.origin) });
    const granted = await callSlack(env, "oauth.v2.access", basic(id, secret), form, {
      access_token: z.string(),
    });
    return claimTeam(granted.access_token, context);
  },
  detail: (_, __, team) => ({ slackWorkspace: team.name }),
  run: store,
});

export default [getManifest, listTeams, installWithToken, uninstall];
