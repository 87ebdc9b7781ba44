import { randomUUID } from "node:crypto";
import { afterAll, beforeAll, expect, inject } from "vitest";
import { newOrganization, succeeded } from "../support/gateway.ts";
import { launch } from "../support/launch.ts";
import { consoleSession } from "../support/providers.ts";
import { startMock } from "./mock.ts";

export const MODELS = {
  openai: "gpt-5",
  anthropic: "claude-opus-4-6",
  google: "gemini-3.5-flash",
  compatible: "Qwen/Qwen3-32B",
};
export const PROVIDERS = Object.keys(MODELS);
export const PROMPT = "Why does the zebra flip-flop glitch?";

export const question = (provider, more) => ({
  provider,
  model: MODELS[provider],
  messages: [{ role: "user", content: PROMPT }],
  ...more,
});

/** The mock and a gateway that uses it, for one test file. */
export function aiWorld(variables) {
  const world = {};
  beforeAll(async () => {
    world.mock = await startMock();
    const efforts = { BONDPAD_AI_EFFORTS: "compatible/qwen/qwen3*=low|high" };
    world.variables = { ...world.mock.variables, ...efforts, ...variables };
    world.gateway = await launch(inject("scratch"), world.variables);
  });
  afterAll(async () => {
    world.mock.stop();
    await world.gateway.stop();
  });
  return world;
}

export function newKey(mock) {
  const key = `sk-${randomUUID()}`;
  mock.keys.add(key);
  return key;
}

/** An organization whose owner is entitled, and has a key for each of these providers. */
export async function connected({ mock, gateway }, providers = PROVIDERS) {
  const organization = await newOrganization(gateway.origin);
  const { owner, admin } = organization;
  succeeded(await admin("ai/entitlements/set", { userId: owner.userId, entitled: true }));
  const session = await consoleSession(organization);
  const keys = {};
  for (const provider of providers) {
    const { setupUrl } = succeeded(await owner.call("ai.connections.setup", { provider, generation: 0 }));
    keys[provider] = newKey(mock);
    expect((await session.submit(setupUrl, "ai.save-key", { key: keys[provider] })).status).toBe(303);
  }
  mock.requests.length = 0;
  return {
    ...organization,
    session,
    keys,
    chat: (provider, more) => owner.call("ai.chat", question(provider, more)),
  };
}

export async function slotOf(who, provider) {
  return succeeded(await who.call("ai.connections.list")).connections.find(
    (each) => each.provider === provider,
  );
}
