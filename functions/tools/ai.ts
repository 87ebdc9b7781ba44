import { z } from "zod";
import { chat, chatInput, chatOutput, collectAnswer, keepAnswer } from "../../shared/ai/chat.ts";
import { defaultAmong, effort } from "../../shared/ai/efforts.ts";
import { aiProvider as provider, endpointOf, findEndpoint } from "../../shared/ai/endpoints.ts";
import { keyHolder } from "../../shared/ai/keys.ts";
import { listModels } from "../../shared/ai/models.ts";
import { termsFor } from "../../shared/ai/policy.ts";
import { cursor, nextCursor } from "../../shared/base/fields.ts";
import { defineTool } from "../../shared/edge/actions/tool.ts";
import { defineGroup } from "../../shared/edge/http/group.ts";
import { forMembers } from "../internal/access.ts";

const MODELS_PER_PAGE = 100;

const slot = { provider, generation: z.int().min(0) };
const iso = (time: number) => new Date(time).toISOString();

export const listAiConnections = defineTool({
  name: "ai.connections.list",
  title: "List my AI connections",
  description:
    "Show for each AI provider whether you have a key, its generation (0 for none) and any open setup. A token that someone else made for you is delegated, and has none.",
  ...forMembers,
  scope: "ai.read",
  effect: "read",
  input: {},
  output: {
    connections: z.array(
      z.object({
        provider,
        url: z.string().nullable(),
        connected: z.boolean(),
        generation: z.int(),
        reconnectRequired: z.boolean(),
        setup: z.object({ state: z.literal("open"), expiresAt: z.string() }).nullable(),
      }),
    ),
    delegated: z.boolean(),
  },
  run(_, { organization: { ai }, connection: { user, delegated }, env }) {
    const { userId } = user;
    const connections = provider.options.map((name) => {
      const endpoint = findEndpoint(env, name);
      const generation = delegated ? 0 : ai.keys.generation(userId, name);
      const openUntil = delegated ? null : ai.setups.openUntil({ userId, provider: name, generation });
      return {
        provider: name,
        url: endpoint?.url ?? null,
        connected: generation > 0,
        generation,
        reconnectRequired: generation > 0 && !(endpoint && ai.keys.usableAt(userId, endpoint)),
        setup: openUntil === null ? null : { state: "open" as const, expiresAt: iso(openUntil) },
      };
    });
    return { connections, delegated };
  },
});

export const setUpAiConnection = defineTool({
  name: "ai.connections.setup",
  title: "Set up an AI key",
  description:
    "Get a link, good for ten minutes and one use, where the user enters their own key. Never ask for or relay a key, or fill in the form. The old key stays until a new one is accepted. generation is from ai.connections.list.",
  ...forMembers,
  scope: "ai.credentials.write",
  effect: "additive",
  input: slot,
  output: { setupUrl: z.string(), expiresAt: z.string() },
  run(args, { organization: { ai }, connection, env, call }) {
    const userId = keyHolder(connection);
    endpointOf(env, args.provider);
    ai.keys.requireGeneration(userId, args.provider, args.generation);
    const setup = ai.setups.begin({ userId, ...args });
    return { setupUrl: ai.setups.urlOf(call.origin, setup), expiresAt: iso(setup.expiresAt) };
  },
  unstored: {
    field: "setupUrl",
    remake(args, { organization: { ai }, connection, call }, kept) {
      const expiresAt = Date.parse(String(kept.expiresAt));
      return ai.setups.urlOf(call.origin, { userId: keyHolder(connection), ...args, expiresAt });
    },
  },
});

export const removeAiConnection = defineTool({
  name: "ai.connections.remove",
  title: "Remove an AI key",
  description:
    "Forget your key for a provider. It is not revoked there. generation is from ai.connections.list.",
  ...forMembers,
  scope: "ai.credentials.write",
  effect: "destructive",
  input: slot,
  output: { provider, connected: z.boolean(), generation: z.int() },
  run(args, { organization: { ai }, connection }) {
    const userId = keyHolder(connection);
    ai.keys.requireGeneration(userId, args.provider, args.generation);
    ai.keys.remove(userId, args.provider);
    return { provider: args.provider, connected: false, generation: 0 };
  },
});

const listAiModels = defineTool({
  name: "ai.models.list",
  title: "List AI models",
  description:
    "List the models that your keys reach and the organization allows. Where efforts is empty, leave effort out of ai.chat.",
  ...forMembers,
  scope: "ai.read",
  effect: "external-read",
  input: { provider: provider.optional(), cursor: cursor.optional() },
  output: {
    models: z.array(
      z.object({ provider, model: z.string(), efforts: z.array(effort), defaultEffort: effort.nullable() }),
    ),
    nextCursor,
  },
  async prepare(args, { organization: { ai }, connection, cursor }) {
    const userId = keyHolder(connection);
    const after = cursor.position(z.string()) ?? "";
    const asked = args.provider
      ? [args.provider]
      : provider.options.filter((name) => ai.keys.generation(userId, name) > 0);
    const endpoints = asked.toSorted().map((name) => ai.keys.open(userId, name));
    const lists = await Promise.all(
      endpoints.map(async (endpoint) =>
        (await listModels(endpoint)).map((model) => ({ provider: endpoint.provider, model })),
      ),
    );
    return lists.flat().filter((entry) => positionOf(entry) > after);
  },
  run(_, { organization: { ai }, env, cursor }, reached) {
    const policy = ai.policy.current();
    const allowed = reached.values().flatMap((entry) => {
      const { efforts, ...terms } = termsFor(env, policy, entry.provider, entry.model);
      if (!terms.allowed || terms.hasNoAllowedEffort) return [];
      return [{ ...entry, efforts, defaultEffort: defaultAmong(efforts) ?? null }];
    });
    const page = cursor.page(allowed, MODELS_PER_PAGE, positionOf);
    return { models: page.entries, nextCursor: page.nextCursor };
  },
});

const positionOf = (entry: { provider: string; model: string }) => `${entry.provider}/${entry.model}`;

const aiChat = defineTool({
  name: "ai.chat",
  title: "Ask an AI model",
  description:
    "Send messages, and any context (64 KiB; 128 KiB in all), with the user's own key. First confirm the provider, model and content with the user: the provider may charge. Pass an operationId: after a time-out, the same call collects the answer for 10 minutes, uncharged. Never resend an uncertain call without it. finishReason length means that the output limit ended the answer.",
  ...forMembers,
  scope: "ai.infer",
  effect: "external",
  input: chatInput,
  output: chatOutput,
  prepare: chat,
  run: keepAnswer,
  repeatWaits: true,
  unstored: { field: "text", remake: collectAnswer },
});

export default defineGroup("ai", [
  listAiConnections,
  setUpAiConnection,
  removeAiConnection,
  listAiModels,
  aiChat,
]);
