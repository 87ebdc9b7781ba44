// What only a person in a browser can do. These have no route under /admin.
import { z } from "zod";
import { closedByOthers } from "../../shared/access/availability.ts";
import { isPerson } from "../../shared/access/connections.ts";
import { earlierConsent } from "../../shared/access/consents.ts";
import { startSession } from "../../shared/access/sign-in.ts";
import { projectNotFound } from "../../shared/base/errors.ts";
import { label, toolNames, uuid } from "../../shared/base/fields.ts";
import { MINUTE } from "../../shared/base/limits.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { forMembers, inConsole } from "../internal/access.ts";

export const redeemLink = defineAdminAction({
  path: "sessions/start",
  description: "Trade a sign-in link for a session.",
  doors: ["sign-in"],
  ...forMembers,
  effect: "additive",
  input: { browser: label(100) },
  output: { token: z.string() },
  detail: ({ browser }, { connection }) => ({
    method: "sign-in link",
    browser,
    fromAdminToken: connection.fromAdminToken,
  }),
  run({ browser }, { organization, connection }) {
    organization.connections.revoke(connection.id);
    return startSession(organization, connection.user.userId, browser, connection);
  },
});

export const endSession = defineAdminAction({
  path: "sessions/end",
  description: "Sign out of this browser.",
  ...inConsole,
  effect: "destructive",
  input: {},
  output: {},
  run(_, { organization, connection }) {
    organization.connections.revoke(connection.id);
    return {};
  },
});

export const describeSession = defineAdminAction({
  path: "sessions/describe",
  description: "Say whether this session can open a locked project.",
  ...inConsole,
  effect: "read",
  input: {},
  output: { isPerson: z.boolean() },
  run: (_, { connection }) => ({ isPerson: isPerson(connection) }),
});

export const consentChoices = defineAdminAction({
  path: "consent/choices",
  description: "List the tools that a connection could get, and the projects that it could be pinned to.",
  ...inConsole,
  effect: "read",
  input: { app: label(200).optional() },
  output: {
    earlier: earlierConsent.optional(),
    tools: z.array(z.string()),
    projects: z.array(z.object({ projectId: z.string(), name: z.string(), slug: z.string() })),
  },
  run: ({ app }, { organization: { catalog, consents, policy, projects }, connection, env }) => ({
    earlier: app === undefined ? undefined : consents.find(connection.user.userId, app),
    tools: catalog.tools
      .filter((tool) => !closedByOthers(tool, { catalog, env, policy }))
      .map((tool) => tool.name),
    projects: projects.list(connection.user).filter(({ state }) => state === "active"),
  }),
});

export const grantConsent = defineAdminAction({
  path: "consent/grant",
  description: "Record a consent, as a connection that OAuth tokens will stand for.",
  ...inConsole,
  effect: "additive",
  input: {
    name: label(200),
    tools: toolNames.min(1),
    declined: toolNames,
    choices: earlierConsent,
    projectId: uuid.optional(),
  },
  output: { tokenId: z.string(), scopes: z.array(z.string()) },
  detail: ({ name, tools }) => ({ app: name, tools }),
  run(
    { name, tools, declined, choices, projectId },
    { organization: { catalog, connections, consents, projects }, connection: { user, delegated } },
  ) {
    if (projectId && !projects.find(user, projectId)) throw projectNotFound();
    consents.remember(user.userId, name, choices);
    // The connection lives as long as its OAuth grant, which is ten minutes until the code is exchanged.
    const details = {
      name,
      declined,
      projectId,
      userId: user.userId,
      createdBy: user.userId,
      delegated,
      expiresAt: Date.now() + 10 * MINUTE,
    };
    const { id, scopes } = connections.create({ kind: "oauth", tools: catalog.named(tools), ...details });
    return { tokenId: id, scopes };
  },
});

export default [redeemLink, endSession, describeSession, consentChoices, grantConsent];
