import { randomUUID } from "node:crypto";
import { request } from "node:http";
import { describe, expect, test } from "vitest";
import { effortsOf } from "../../shared/ai/efforts.ts";
import { connection, ownGateway, succeeded } from "../support/gateway.ts";
import { mcpClient } from "../support/mcp.ts";
import { aiWorld, connected, PROMPT, PROVIDERS, question, slotOf } from "./helpers.ts";
import { ANSWER } from "./mock.ts";

const world = aiWorld();

const SENT = {
  openai: { max_output_tokens: 500, reasoning: { effort: "high" }, store: false },
  anthropic: { max_tokens: 500, output_config: { effort: "high" } },
  google: { generationConfig: { maxOutputTokens: 500, thinkingConfig: { thinkingLevel: "high" } } },
  compatible: { max_tokens: 500, reasoning_effort: "high" },
};

describe.each(PROVIDERS)("%s", (provider) => {
  test("gets the key, effort, context and saved settings, and no tools", async () => {
    const { admin, chat, keys } = await connected(world, [provider]);
    succeeded(await admin("ai/settings/update", { maxOutputTokens: 500, language: "DE" }));
    expect(await chat(provider, { effort: "high", context: "module m;" })).toMatchObject({
      text: ANSWER,
      usage: { inputTokens: 11, outputTokens: 7, totalTokens: 18 },
      finishReason: "stop",
    });
    expect(world.mock.requests).toMatchObject([{ provider, key: keys[provider], body: SENT[provider] }]);
    const [{ body }] = world.mock.requests;
    for (const part of [PROMPT, "module m;", "Reply in German."])
      expect(JSON.stringify(body)).toContain(part);
    expect(body).not.toHaveProperty("tools");

    world.mock.next = { whole: false };
    expect(await chat(provider)).toMatchObject({ text: ANSWER, finishReason: "length" });
  });

  test("each fault gives its own error, after exactly one request", async () => {
    const { chat, keys } = await connected(world, [provider]);
    async function fails(next, reason, applied, more) {
      Object.assign(world.mock, { next, requests: [] });
      const { error } = await chat(provider);
      expect(error).toMatchObject({
        code: "PROVIDER_ERROR",
        applied,
        details: { provider, reason, ...more },
      });
      expect(world.mock.requests).toHaveLength(1);
    }
    await fails({ status: 429 }, "rate_limited", "no", { retryAfterSeconds: 7 });
    await fails({ status: 500 }, "unavailable", "maybe");
    await fails({ status: 400 }, "request_refused", "no");
    await fails({ status: 307 }, "redirected", "no");
    await fails({ cut: "connection" }, "cut_short", "maybe");
    await fails({ cut: "json" }, "malformed_reply", "maybe");
    await fails({ raw: [200, {}] }, "malformed_reply", "maybe");
    world.mock.keys.delete(keys[provider]);
    await fails({}, "key_refused", "no");
  });
});

test("an empty account and a wait are read from each provider's own words", async () => {
  const { chat } = await connected(world, ["openai", "anthropic", "google"]);
  const retry = { "@type": "type.googleapis.com/google.rpc.RetryInfo", retryDelay: "20.5s" };
  for (const [provider, status, error, details] of [
    ["openai", 429, { code: "insufficient_quota" }, { reason: "out_of_credit" }],
    [
      "anthropic",
      400,
      { message: "Your credit balance is too low to access the Anthropic API." },
      { reason: "out_of_credit" },
    ],
    ["google", 429, { details: [retry] }, { reason: "rate_limited", retryAfterSeconds: 21 }],
  ]) {
    world.mock.next = { raw: [status, { error }] };
    expect((await chat(provider)).error).toMatchObject({ applied: "no", details });
  }
});

test.each([
  ["openai", "gpt-5.1-codex", "low medium high"],
  ["openai", "gpt-5.1-codex-max", "low medium high xhigh"],
  ["openai", "gpt-6-sol", "none low medium high xhigh max"],
  ["openai", "gpt-6.1-sol", "low medium high xhigh max"],
  ["google", "gemini-3-pro-preview", "low high"],
  ["google", "gemini-3-flash-preview", "minimal low medium high"],
])("%s/%s differs from its family: %s", (provider, model, efforts) => {
  expect(effortsOf({}, provider, model).join(" ")).toBe(efforts);
});

test("a time-out is uncertain, after exactly one request", async () => {
  const gateway = await ownGateway({ ...world.variables, BONDPAD_AI_TIMEOUT_SECONDS: "2" });
  const { chat } = await connected({ ...world, gateway }, ["openai"]);
  world.mock.next = { wait: new Promise(() => {}) };
  expect((await chat("openai")).error).toMatchObject({ applied: "maybe", details: { reason: "timeout" } });
  expect(world.mock.requests).toHaveLength(1);
});

test("the organization answers others while a provider is slow", async () => {
  const { chat, owner } = await connected(world, ["openai"]);
  const { promise, resolve } = Promise.withResolvers();
  world.mock.next = { wait: promise, answer: "slow" };
  const slow = chat("openai");
  await expect.poll(() => world.mock.requests).toHaveLength(1);
  succeeded(await owner.call("projects.create", { name: "Meanwhile" }));
  expect((await chat("openai")).text).toBe(ANSWER);
  resolve();
  expect((await slow).text).toBe("slow");
});

test("an answer is withheld from a token that was revoked meanwhile, and the call is audited", async () => {
  const { chat, owner, admin, sql } = await connected(world, ["openai"]);
  const { promise, resolve } = Promise.withResolvers();
  world.mock.next = { wait: promise };
  const slow = chat("openai");
  await expect.poll(() => world.mock.requests).toHaveLength(1);
  succeeded(await admin("tokens/revoke", { tokenId: owner.tokenId }));
  resolve();
  expect((await slow).error).toMatchObject({ code: "UNAUTHENTICATED", applied: "maybe" });
  expect(await sql("SELECT outcome FROM audit WHERE action = 'ai.chat'")).toEqual([
    { outcome: "UNAUTHENTICATED" },
  ]);
});

test("a reply that Cloudflare wrote blames neither the key nor the provider", async () => {
  const { chat } = await connected(world, ["openai"]);
  for (const [page, reason, applied] of [
    [[403, "error code: 1003"], "blocked", "no"],
    [[403, '<!DOCTYPE html><div id="cf-error-details"></div>'], "blocked", "no"],
    [[530, "error code: 1016"], "unreachable", "maybe"],
    [[403, '{"error":"error code: 1003"}'], "forbidden", "no"],
  ]) {
    world.mock.next = { page };
    expect((await chat("openai")).error).toMatchObject({ applied, details: { reason } });
  }
});

test("a repeat collects the answer that a client gave up on, for its own user and for ten minutes", async () => {
  const { chat, owner, admin, sql, origin, newPerson } = await connected(world, ["openai"]);
  const [again, { promise, resolve }] = [{ operationId: randomUUID() }, Promise.withResolvers()];
  world.mock.next = { wait: promise, answer: "paid for" };
  const headers = { authorization: `Bearer ${owner.token}`, "content-type": "application/json" };
  const send = (more) =>
    request(`${origin}/api/ai/chat`, { method: "POST", headers })
      .on("error", () => {})
      .end(JSON.stringify(question("openai", more)));
  const first = send(again);
  await expect.poll(() => world.mock.requests).toHaveLength(1);
  first.destroy();
  const waiting = chat("openai", again);
  succeeded(await owner.call("projects.list"));
  resolve();
  expect(await waiting).toMatchObject({ text: "paid for", replayed: true });
  await sql("EVICT").catch(() => {});
  expect(await chat("openai", again)).toMatchObject({ text: "paid for", usage: { totalTokens: 18 } });
  const stored = [await sql("SELECT * FROM ai_answers"), await sql("SELECT * FROM receipts")];
  expect(JSON.stringify(stored)).not.toContain("paid for");

  const refusal = async (more?) => (await chat("openai", { ...again, ...more })).error.code;
  const other = await newPerson("owner");
  expect((await other.call("ai.chat", question("openai", again))).error.code).toBe("ROLE_REQUIRED");
  const { token } = succeeded(
    await other.admin("tokens/create", { name: "t", profile: "full", userId: owner.userId }),
  );
  expect((await connection(origin, token).call("ai.chat", question("openai", again))).error.code).toBe(
    "ROLE_REQUIRED",
  );
  expect(await refusal({ context: "other" })).toBe("OPERATION_CONFLICT");
  const entitle = async (entitled) =>
    succeeded(await admin("ai/entitlements/set", { userId: owner.userId, entitled }));
  await entitle(false);
  expect(await refusal()).toBe("AI_NOT_ENTITLED");
  await entitle(true);
  await sql("UPDATE timers SET due = 0 WHERE task = 'expireAiAnswer'");
  await sql("ALARM");
  expect(await refusal()).toBe("NOT_FOUND");
  expect(world.mock.requests).toHaveLength(1);

  succeeded(await chat("openai"));
  expect(await sql("SELECT * FROM ai_answers")).toEqual([]);
});

test("a repeat asks the provider again only after a refusal that cost nothing", async () => {
  const { chat } = await connected(world, ["openai"]);
  const again = { operationId: randomUUID() };
  for (const status of [429, 500]) {
    world.mock.next = { status };
    expect((await chat("openai", again)).error.details.status).toBe(status);
  }
  expect((await chat("openai", again)).error.code).toBe("OPERATION_UNCERTAIN");
  expect(world.mock.requests).toHaveLength(2);
});

test("an answer is whole, or not returned", async () => {
  const { chat, owner } = await connected(world, ["openai"]);
  const longest = "é".repeat(48 * 1024);
  world.mock.next = { answer: longest };
  const result = await (await mcpClient(owner)).callTool({ name: "ai_chat", arguments: question("openai") });
  expect(result.structuredContent.text).toBe(longest);
  for (const answer of [`${longest}x`, "\n".repeat(70_000), "x".repeat(5_000_000)]) {
    world.mock.next = { answer };
    expect((await chat("openai")).error.code).toBe("AI_OUTPUT_TOO_LARGE");
  }
});

test("bad arguments reach no provider", async () => {
  const { chat } = await connected(world, ["google"]);
  const message = (content, role = "user") => ({ role, content });
  for (const [argument, more] of [
    ["messages", { messages: [] }],
    ["messages", { messages: Array.from({ length: 49 }, () => message("a")) }],
    ["messages[0].role", { messages: [message("a", "system")] }],
    ["context", { context: "é".repeat(32 * 1024 + 1) }],
    ["messages", { context: "a".repeat(64 * 1024), messages: [message("a".repeat(64 * 1024 + 1))] }],
    ["model", { model: "models/gemini-3.5-flash" }],
    ["model", { model: "gemini 3" }],
  ])
    expect((await chat("google", more)).error).toMatchObject({
      code: "INVALID_ARGUMENT",
      details: { argument },
    });
  expect((await chat("openai")).error.details.reason).toBe("not_connected");
  expect(world.mock.requests).toEqual([]);
});

test("models come from the providers, in pages, within the policy", async () => {
  const { owner, admin } = await connected(world);
  const first = succeeded(await owner.call("ai.models.list"));
  const second = succeeded(await owner.call("ai.models.list", { cursor: first.nextCursor }));
  const all = [...first.models, ...second.models];
  expect([all.length, second.nextCursor]).toEqual([126, null]);
  expect(all.filter(({ model }) => !model.startsWith("llama"))).toEqual([
    { provider: "anthropic", model: "claude-haiku-4-5", efforts: [], defaultEffort: null },
    {
      provider: "anthropic",
      model: "claude-opus-4-6",
      efforts: ["low", "medium", "high", "max"],
      defaultEffort: "medium",
    },
    { provider: "compatible", model: "Qwen/Qwen3-32B", efforts: ["low", "high"], defaultEffort: "low" },
    {
      provider: "google",
      model: "gemini-3.5-flash",
      efforts: ["low", "medium", "high"],
      defaultEffort: "medium",
    },
    { provider: "openai", model: "gpt-4.1", efforts: [], defaultEffort: null },
    {
      provider: "openai",
      model: "gpt-5",
      efforts: ["minimal", "low", "medium", "high"],
      defaultEffort: "medium",
    },
  ]);
  succeeded(
    await admin("policy/update", { aiModels: ["openai/gpt-5*", "google/*"], aiEfforts: ["minimal"] }),
  );
  expect((await owner.call("ai.models.list")).models).toEqual([
    { provider: "openai", model: "gpt-5", efforts: ["minimal"], defaultEffort: "minimal" },
  ]);
});

test("a key does not follow a provider to another address", async () => {
  const before = await ownGateway(world.variables);
  const { owner } = await connected({ ...world, gateway: before }, ["openai"]);
  await before.stop();
  const moved = {
    BONDPAD_AI_OPENAI_URL: world.variables.BONDPAD_AI_COMPATIBLE_URL,
    BONDPAD_AI_COMPATIBLE_URL: "",
  };
  const { origin } = await ownGateway({ ...world.variables, ...moved }, before.stateFolder);
  const again = connection(origin, owner.token);
  expect((await again.call("ai.chat", question("openai"))).error.details.reason).toBe("key_unusable");
  expect(await slotOf(again, "openai")).toMatchObject({ connected: true, reconnectRequired: true });
  const setup = await again.call("ai.connections.setup", { provider: "compatible", generation: 0 });
  expect(setup.error.details.reason).toBe("not_configured");
  expect(world.mock.requests).toEqual([]);
});
