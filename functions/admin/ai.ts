import { z } from "zod";
import { account } from "../../shared/access/accounts.ts";
import { aiProvider, endpointOf } from "../../shared/ai/endpoints.ts";
import { keyHolder } from "../../shared/ai/keys.ts";
import { language } from "../../shared/ai/languages.ts";
import { checkKey } from "../../shared/ai/models.ts";
import { aiPolicy, outputTokens, settingsConflict } from "../../shared/ai/policy.ts";
import { listPage, nextCursor, uuid } from "../../shared/base/fields.ts";
import { changed } from "../../shared/call/audit-detail.ts";
import { defineAdminAction } from "../../shared/edge/actions/admin.ts";
import type { OrganizationContext } from "../../shared/edge/actions/contexts.ts";
import { forAdmins, forMembers, inConsole } from "../internal/access.ts";

export const listAiEntitlements = defineAdminAction({
  path: "ai/entitlements/list",
  description: "List the accounts, with whether each may use ai.chat and its calls today.",
  ...forAdmins,
  effect: "read",
  input: listPage,
  output: { accounts: z.array(account.extend({ entitled: z.boolean(), callsToday: z.int() })), nextCursor },
  run({ limit }, { organization: { accounts, ai }, cursor }) {
    const people = accounts.list(cursor.position(z.string()) ?? "", limit + 1).map((person) => {
      const { entitled, callsToday } = ai.people.get(person.userId);
      return { ...person, entitled, callsToday };
    });
    const page = cursor.page(people, limit, ({ email }) => email);
    return { accounts: page.entries, nextCursor: page.nextCursor };
  },
});

export const setAiEntitlement = defineAdminAction({
  path: "ai/entitlements/set",
  description: "Give an account the use of ai.chat, or take it away. Nobody has it at first.",
  ...forAdmins,
  effect: "destructive",
  input: { userId: uuid, entitled: z.boolean() },
  output: { userId: z.string(), entitled: z.boolean() },
  detail: ({ userId, entitled }, { organization }) => ({
    account: organization.accounts.get(userId).email,
    entitled,
  }),
  run({ userId, entitled }, { organization: { accounts, ai } }) {
    ai.people.entitle(accounts.get(userId).userId, entitled);
    return { userId, entitled };
  },
});

const settingsFields = {
  entitled: z.boolean(),
  callsToday: z.int(),
  maxOutputTokens: z.int().nullable(),
  language: z.string().nullable(),
  policy: aiPolicy,
};

const settingsOf = ({ organization: { ai }, principal }: OrganizationContext) => ({
  ...ai.people.get(principal.userId),
  policy: ai.policy.current(),
});

export const getAiSettings = defineAdminAction({
  path: "ai/settings/get",
  description: "Show your AI settings, entitlement and calls today, and the organization's AI policy.",
  ...forMembers,
  effect: "read",
  input: {},
  output: settingsFields,
  run: (_, context) => settingsOf(context),
});

export const updateAiSettings = defineAdminAction({
  path: "ai/settings/update",
  description:
    "Set your output limit or reply language (a tag such as de). What is left out stays; null clears it.",
  ...forMembers,
  effect: "destructive",
  input: { maxOutputTokens: outputTokens.nullable().optional(), language: language.nullable().optional() },
  output: settingsFields,
  detail(args, { organization, principal }) {
    const { maxOutputTokens, language: chosen } = organization.ai.people.get(principal.userId);
    return changed({ maxOutputTokens, language: chosen }, args);
  },
  run(change, context) {
    const { people, policy } = context.organization.ai;
    const userId = keyHolder(context.connection);
    const conflict = settingsConflict(policy.current(), { maxOutputTokens: null, language: null, ...change });
    if (conflict) throw conflict;
    people.saveSettings(userId, { ...people.get(userId), ...change });
    return settingsOf(context);
  },
});

const ticket = z.string().max(200);

function openSetup(shown: string, { organization: { ai }, connection, env }: OrganizationContext) {
  const setup = ai.setups.find(keyHolder(connection), shown);
  return { ...setup, endpoint: endpointOf(env, setup.provider) };
}

export const showAiSetup = defineAdminAction({
  path: "ai/setup/show",
  description: "Show what a setup link is for.",
  ...inConsole,
  effect: "read",
  input: { ticket },
  output: { provider: aiProvider, url: z.string(), replaces: z.boolean(), expiresAt: z.int() },
  run(args, context) {
    const { provider, endpoint, generation, expiresAt } = openSetup(args.ticket, context);
    return { provider, url: endpoint.url, replaces: generation > 0, expiresAt };
  },
});

function currentSetup(shown: string, context: OrganizationContext) {
  const setup = openSetup(shown, context);
  context.organization.ai.keys.requireGeneration(setup.userId, setup.provider, setup.generation);
  return setup;
}

export const submitAiKey = defineAdminAction({
  path: "ai/setup/submit",
  description: "Check a key with its provider, and keep it.",
  ...inConsole,
  effect: "destructive",
  input: {
    ticket,
    key: z
      .string()
      .trim()
      .max(2048, { abort: true })
      .regex(/^[!-~]+$/, "must be one word of plain characters. Copy it again from the provider"),
  },
  output: {},
  prepare: (args, context) => checkKey({ ...currentSetup(args.ticket, context).endpoint, key: args.key }),
  detail: (args, context) => ({ provider: openSetup(args.ticket, context).provider }),
  run(args, context) {
    // The link may have been used, or the key replaced, while the provider answered.
    const { userId, endpoint } = currentSetup(args.ticket, context);
    context.organization.ai.setups.spend(args.ticket);
    context.organization.ai.keys.save(userId, { ...endpoint, key: args.key });
    return {};
  },
});

/** A key comes only from a person in a browser, so these have no route under /admin. */
export const aiKeyActions = [showAiSetup, submitAiKey];

export default [listAiEntitlements, setAiEntitlement, getAiSettings, updateAiSettings];
