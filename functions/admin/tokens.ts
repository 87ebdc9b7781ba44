import { z } from "zod";
import { deviceFields, devicePage } from "../../shared/access/account-list.ts";
import { isAdmin, requireAuthorityOver } from "../../shared/access/accounts.ts";
import { connectionTools, toolsOf } from "../../shared/access/connection-tools.ts";
import { type Connection, device } from "../../shared/access/connections.ts";
import { CallError, invalidArgument, projectNotFound } from "../../shared/base/errors.ts";
import { label, listPage, projectName, toolNames, uuid } from "../../shared/base/fields.ts";
import { DAY } from "../../shared/base/limits.ts";
import type { AuditDetail } from "../../shared/call/audit-detail.ts";
import { inProfile, PROFILES } from "../../shared/call/profiles.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { forMembers } from "../internal/access.ts";

const detailOfToken = (token?: Connection): AuditDetail =>
  token ? { token: token.name, holder: token.user.email, kind: token.kind } : {};

export const createToken = defineAdminAction({
  path: "tokens/create",
  description:
    "Create a token for a profile's tools or for named tools, or with admin, one for /admin. It is shown once.",
  ...forMembers,
  effect: "additive",
  input: {
    name: label(100),
    profile: z.enum(PROFILES).optional(),
    tools: toolNames.min(1).optional(),
    admin: z.boolean().optional(),
    userId: uuid.optional(),
    projectId: projectName.optional(),
    expiresInDays: z.number().positive().max(3650).optional(),
  },
  output: {
    tokenId: z.string(),
    token: z.string(),
    scopes: z.array(z.string()),
    expiresAt: z.string().nullable(),
  },
  detail: ({ name, userId, admin, profile, tools, expiresInDays }, { organization, principal }) => ({
    token: name,
    holder: organization.accounts.get(userId ?? principal.userId).email,
    kind: admin ? "admin" : "api",
    ...(profile && { profile }),
    ...(tools && { tools: organization.catalog.named(tools).map((tool) => tool.name) }),
    ...(expiresInDays && { expiresInDays }),
  }),
  run({ name, profile, admin, projectId, expiresInDays, ...args }, { organization, connection, principal }) {
    const { accounts, catalog, connections, projects } = organization;
    if ([profile, args.tools, admin].filter(Boolean).length !== 1 || (admin && projectId)) {
      throw new CallError(
        "INVALID_ARGUMENT",
        "Give exactly one of profile, tools and admin. An admin token takes no projectId.",
      );
    }
    const user = accounts.active(args.userId ?? principal.userId);
    requireAuthorityOver(connection.user, user);
    if (projectId && !projects.find(connection.user, projectId)) throw projectNotFound();
    if (projectId && !projects.find(user, projectId)) {
      const message = `${user.email} is not in that project, so the token could reach nothing. Add them to it first, or choose another.`;
      throw invalidArgument("projectId", message);
    }

    const tools = profile
      ? catalog.tools.filter((tool) => inProfile(tool, profile))
      : catalog.named(args.tools);
    // No token outlives the admin token that made it.
    const makerEnds = connection.kind === "admin" ? connection.expiresAt : null;
    const latest = Math.min(Date.now() + (expiresInDays ?? Infinity) * DAY, makerEnds ?? Infinity);
    const expiresAt = latest === Infinity ? undefined : Math.round(latest);
    const owners = { userId: user.userId, createdBy: principal.userId };
    const token = connections.createToken(principal.organizationId, {
      kind: admin ? "admin" : "api",
      name,
      tools,
      projectId,
      expiresAt,
      delegated: connection.delegated || user.userId !== principal.userId,
      ...owners,
    });
    return { ...token, expiresAt: expiresAt === undefined ? null : new Date(expiresAt).toISOString() };
  },
});

export const grantTools = defineAdminAction({
  path: "tokens/grant",
  description:
    "Give one of your own API tokens more tools, with their scopes, such as those that an upgrade added. The token stays the same. dryRun only names them.",
  ...forMembers,
  effect: "additive",
  input: { tokenId: uuid, tools: toolNames, dryRun: z.boolean().optional() },
  output: { tokenId: z.string(), added: z.array(z.string()) },
  detail({ tokenId, tools }, { organization: { catalog, connections } }) {
    const token = connections.withId(tokenId);
    const toolsAdded = catalog
      .named(tools)
      .map(({ name }) => name)
      .filter((name) => !token?.tools.includes(name));
    return { ...detailOfToken(token), toolsAdded };
  },
  run({ tokenId, tools, dryRun }, { organization: { catalog, connections }, connection }) {
    const token = connections.withId(tokenId);
    // Only its holder can consent for a token, and whoever merely acts as them cannot widen their own.
    if (
      token?.kind !== "api" ||
      token.user.userId !== connection.user.userId ||
      (connection.delegated && !token.delegated)
    ) {
      const message =
        "You have no API token with that ID. An app or a Slack link gets more tools by connecting again.";
      throw new CallError("NOT_FOUND", message);
    }
    if (connection.kind === "admin" && (token.expiresAt ?? Infinity) > (connection.expiresAt ?? Infinity)) {
      const message =
        "That token outlives this admin token, which therefore cannot widen it. Make a new token.";
      throw new CallError("ROLE_REQUIRED", message);
    }
    const added = [...new Set(catalog.named(tools))].filter(({ name }) => !token.tools.includes(name));
    if (!dryRun) connections.grant(token, added);
    return { tokenId, added: added.map(({ name }) => name) };
  },
});

export const revokeToken = defineAdminAction({
  path: "tokens/revoke",
  description: "Revoke a token, an OAuth connection or a session, from its very next call.",
  ...forMembers,
  effect: "destructive",
  input: { tokenId: uuid },
  output: { tokenId: z.string() },
  detail: ({ tokenId }, { organization }) => detailOfToken(organization.connections.withId(tokenId)),
  run({ tokenId }, { organization: { connections }, connection: { user } }) {
    const holder = connections.withId(tokenId)?.user;
    if (!holder || (holder.userId !== user.userId && !isAdmin(user))) {
      throw new CallError("NOT_FOUND", "There is no token with that ID. It may be revoked already.");
    }
    requireAuthorityOver(user, holder);
    connections.revoke(tokenId);
    return { tokenId };
  },
});

export const listTokens = defineAdminAction({
  path: "tokens/list",
  description:
    "List your own tokens, OAuth connections and sessions, or another user's. withTools adds what each can call now, and why not the rest.",
  ...forMembers,
  effect: "read",
  input: { userId: uuid.optional(), withTools: z.boolean().optional(), ...listPage },
  output: { ...deviceFields, devices: z.array(device.extend({ tools: connectionTools.optional() })) },
  run({ userId, withTools, limit }, context) {
    const holder = context.organization.accounts.get(userId ?? context.principal.userId);
    requireAuthorityOver(context.connection.user, holder);
    const page = devicePage(holder.userId, limit, context);
    if (!withTools) return page;
    const { catalog, connections, env, policy } = context.organization;
    const devices = page.devices.map((entry) => {
      const connection = entry.toolCount > 0 && connections.withId(entry.id);
      if (!connection) return entry;
      return { ...entry, tools: toolsOf({ route: { profile: "full" }, catalog, env, policy, connection }) };
    });
    return { ...page, devices };
  },
});

export default [listTokens, createToken, grantTools, revokeToken];
