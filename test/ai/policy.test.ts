import { expect, test } from "vitest";
import { newApp } from "../edge/oauth/app.ts";
import { connection, succeeded } from "../support/gateway.ts";
import { aiWorld, connected, question, slotOf } from "./helpers.ts";

const world = aiWorld();

test.each([
  ["AI_SETTINGS_CONFLICT", 409, { aiMaxOutputTokens: 999 }, {}, /output limit/],
  ["AI_SETTINGS_CONFLICT", 409, { aiLanguages: ["en"] }, {}, /languages: en/],
  ["AI_MODEL_NOT_ALLOWED", 403, { aiModels: ["openai/gpt-5-*", "anthropic/*"] }, {}, /aiModels/],
  ["AI_MODEL_NOT_ALLOWED", 403, { aiModels: [] }, {}, /aiModels/],
  ["AI_EFFORT_NOT_ALLOWED", 403, { aiEfforts: ["low"] }, { effort: "high" }, /Use low/],
  ["AI_EFFORT_NOT_ALLOWED", 403, { aiEfforts: ["max"] }, {}, /aiEfforts/],
  ["AI_EFFORT_NOT_ALLOWED", 403, {}, { model: "gpt-4.1", effort: "low" }, /Leave effort out/],
  ["AI_CONTEXT_NOT_ALLOWED", 403, { aiAllowContext: false }, { context: "module m;" }, /Leave it out/],
])("%s (%i) under %j reaches no provider and is not counted", async (code, status, policy, more, advice) => {
  const { admin, chat } = await connected(world, ["openai"]);
  succeeded(await admin("ai/settings/update", { maxOutputTokens: 1000, language: "de" }));
  expect(await admin("policy/update", policy)).toMatchObject(policy);
  const { error, response } = await chat("openai", more);
  expect(error).toMatchObject({ code, applied: "no", message: expect.stringMatching(advice) });
  expect(response.status).toBe(status);
  expect(world.mock.requests).toEqual([]);
  expect((await admin("ai/settings/get")).callsToday).toBe(0);
});

test("nobody is entitled until an administrator says so", async () => {
  const { admin, chat, owner, newPerson } = await connected(world, ["openai"]);
  const member = await newPerson();
  expect((await member.admin("ai/settings/get")).entitled).toBe(false);
  const entitling = await member.admin("ai/entitlements/set", { userId: member.userId, entitled: true });
  expect(entitling.error.code).toBe("ROLE_REQUIRED");
  succeeded(await admin("ai/entitlements/set", { userId: owner.userId, entitled: false }));
  expect((await chat("openai")).error.code).toBe("AI_NOT_ENTITLED");
  expect(world.mock.requests).toEqual([]);
});

test("50 parallel calls cannot pass the daily limit, which starts again the next day", async () => {
  const { admin, chat, sql } = await connected(world, ["openai"]);
  succeeded(await admin("policy/update", { aiDailyCalls: 7 }));
  const replies = await Promise.all(Array.from({ length: 50 }, () => chat("openai")));
  const outcomes = Object.groupBy(replies, (reply) => reply.error?.code ?? "ok");
  expect([outcomes.ok.length, outcomes.AI_DAILY_LIMIT_EXCEEDED.length]).toEqual([7, 43]);
  expect(world.mock.requests).toHaveLength(7);
  await sql("UPDATE ai_people SET day = day - 1");
  succeeded(await chat("openai"));
  expect((await admin("ai/entitlements/list")).accounts).toMatchObject([{ entitled: true, callsToday: 1 }]);
});

test("what a call leaves out stays within the policy", async () => {
  const { admin, chat } = await connected(world, ["openai"]);
  succeeded(await admin("policy/update", { aiEfforts: ["low"] }));
  succeeded(await admin("policy/update", { aiMaxOutputTokens: 100 }));
  succeeded(await chat("openai"));
  expect(world.mock.requests).toMatchObject([
    { body: { max_output_tokens: 100, reasoning: { effort: "low" } } },
  ]);
  expect((await admin("ai/settings/update", { maxOutputTokens: 101 })).error.code).toBe(
    "AI_SETTINGS_CONFLICT",
  );
  expect((await admin("ai/settings/update", { language: "be brief" })).error.code).toBe("INVALID_ARGUMENT");
  expect((await admin("policy/update", { aiModels: ["gpt-5"] })).error.code).toBe("INVALID_ARGUMENT");
});

test("a token that someone else made neither uses nor changes a person's keys", async () => {
  const { owner, newPerson } = await connected(world, ["openai"]);
  const other = await newPerson("owner");
  const made = succeeded(
    await other.admin("tokens/create", { name: "t", profile: "full", userId: owner.userId }),
  );
  const delegated = connection(owner.origin, made.token);
  const slot = { provider: "openai", generation: 1 };
  for (const reply of [
    await delegated.call("ai.chat", question("openai")),
    await delegated.call("ai.models.list"),
    await delegated.call("ai.connections.setup", slot),
    await delegated.call("ai.connections.remove", slot),
    await other.admin("ai/settings/update", { language: "de" }),
  ])
    expect(reply.error).toMatchObject({ code: "ROLE_REQUIRED", details: { reason: "delegated" } });
  expect(await slotOf(delegated, "openai")).toMatchObject({ connected: false, generation: 0 });
  expect(world.mock.requests).toEqual([]);
});

test("an app gets each AI scope only when it is ticked", async () => {
  const app = await newApp(await connected(world, ["openai"]));
  async function granted(...ticked) {
    const who = await app.connect({}, (form) => {
      // The page starts from the choices of the last time.
      form.delete("scope", "cloud.ai.infer");
      for (const scope of ticked) form.append("scope", scope);
    });
    const { tools } = await (await who.get("/api/tools")).json();
    return tools.map(({ name }) => name).filter((name) => name.startsWith("ai."));
  }
  expect(await granted()).toEqual([]);
  expect(await granted("cloud.ai.infer")).toEqual(["ai.chat"]);
  expect(await granted("cloud.ai.read")).toEqual(["ai.connections.list", "ai.models.list"]);
});
