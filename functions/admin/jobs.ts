import { z } from "zod";
import { isAdmin } from "../../shared/access/accounts.ts";
import { requireRole } from "../../shared/access/roles.ts";
import { label, listPage, nextCursor } from "../../shared/base/fields.ts";
import { changed } from "../../shared/call/audit-detail.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import { enginesIn } from "../../shared/jobs/protocol/presence.ts";
import { forAdmins, forMembers } from "../internal/access.ts";

export const createRunner = defineAdminAction({
  path: "runners/create",
  description:
    "Make a token for `bondpad runner`, shown once. With pool, which needs an administrator, it serves the organization; without, only your own projects in the mode local. tokens/revoke ends it.",
  ...forMembers,
  effect: "additive",
  input: { name: label(100), pool: z.boolean().default(false) },
  output: { tokenId: z.string(), token: z.string() },
  detail: ({ name, pool }, { connection }) => ({ runner: name, holder: connection.user.email, pool }),
  run({ name, pool }, { organization, connection: { user, ...connection }, principal }) {
    if (pool) requireRole("admin", user);
    const expiresAt = (connection.kind === "admin" && connection.expiresAt) || undefined;
    const runner = {
      kind: pool ? "pool-runner" : "runner",
      name,
      userId: user.userId,
      createdBy: user.userId,
      expiresAt,
    } as const;
    const { tokenId, token } = organization.connections.createToken(principal.organizationId, runner);
    return { tokenId, token };
  },
});

const runner = z.object({
  tokenId: z.string(),
  name: z.string(),
  pool: z.boolean(),
  registeredBy: z.string(),
  state: z.enum(["idle", "busy", "offline"]),
  engines: z.array(z.string()),
});

export const listRunners = defineAdminAction({
  path: "runners/list",
  description: "List your own runners, or as an administrator all of them, with what each can run.",
  ...forMembers,
  effect: "read",
  input: listPage,
  output: { runners: z.array(runner), nextCursor },
  run({ limit }, { organization: { connections, runners }, connection, cursor }) {
    const connected = Map.groupBy(runners.connected(), (link) => link.runner.id);
    const all = connections
      .runners(cursor.position(z.string()) ?? "")
      .filter(({ user }) => isAdmin(connection.user) || user.userId === connection.user.userId)
      .map(({ id, name, kind, user }): z.output<typeof runner> => {
        const links = connected.get(id) ?? [];
        const state = links.length === 0 ? "offline" : links.some(({ idle }) => idle) ? "idle" : "busy";
        return {
          tokenId: id,
          name,
          pool: kind === "pool-runner",
          registeredBy: user.email,
          state,
          engines: enginesIn(links[0]?.runs ?? []),
        };
      });
    const page = cursor.page(all, limit, ({ tokenId }) => tokenId);
    return { runners: page.entries, nextCursor: page.nextCursor };
  },
});

const balance = { limit: z.int().nullable(), used: z.int(), reserved: z.int(), left: z.int().nullable() };
const entry = z.object({
  time: z.string(),
  projectId: z.string(),
  jobId: z.string(),
  userId: z.string(),
  operation: z.string(),
  engine: z.string(),
  credits: z.int(),
  state: z.string(),
});

export const getCredits = defineAdminAction({
  path: "credits/get",
  description: "Show the credits used, reserved and left, and the ledger, newest first.",
  ...forAdmins,
  effect: "read",
  input: listPage,
  output: { ...balance, ledger: z.array(entry), nextCursor },
  run({ limit }, { organization: { ledger }, cursor }) {
    const page = cursor.page(ledger.entries(cursor.position(z.int()), limit + 1), limit, ({ id }) => id);
    const entries = page.entries.map(({ id: _, createdAt, ...rest }) => ({
      time: new Date(createdAt).toISOString(),
      ...rest,
    }));
    return { ...ledger.balance(), ledger: entries, nextCursor: page.nextCursor };
  },
});

export const setCredits = defineAdminAction({
  path: "credits/set",
  description:
    "Limit the credits that the organization can use in all, those already used included. Without limit there is none.",
  ...forAdmins,
  effect: "destructive",
  input: { limit: z.int().min(0).optional() },
  output: balance,
  detail: ({ limit = null }, { organization }) =>
    changed({ limit: organization.ledger.balance().limit }, { limit }),
  run({ limit = null }, { organization: { ledger } }) {
    ledger.setLimit(limit);
    return ledger.balance();
  },
});

export default [createRunner, listRunners, getCredits, setCredits];
