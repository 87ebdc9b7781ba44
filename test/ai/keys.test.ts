import { randomUUID } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { expectUsable, signedInPage } from "../support/browser.ts";
import { ownGateway, succeeded } from "../support/gateway.ts";
import { rpc } from "../support/mcp.ts";
import { aiWorld, connected, newKey, PROMPT, PROVIDERS, question, slotOf } from "./helpers.ts";
import { ANSWER } from "./mock.ts";

const world = aiWorld();

const setUp = async (who, provider, generation, more) =>
  succeeded(await who.call("ai.connections.setup", { provider, generation, ...more }));

async function enter(page, key) {
  await page.getByLabel("API key").fill(key);
  await page.getByRole("button", { name: "Check and save" }).click();
  await page.waitForLoadState();
}

test("keys go in through the browser, and neither they nor a prompt are kept or shown", async () => {
  const gateway = await ownGateway(world.variables);
  const organization = await connected({ ...world, gateway }, []);
  const { owner, admin } = organization;
  const page = await signedInPage(organization);
  const [seen, secrets] = [[], [PROMPT]];
  const tickets = [];
  for (const provider of PROVIDERS) {
    const operationId = randomUUID();
    const setup = await setUp(owner, provider, 0, { operationId });
    expect(await setUp(owner, provider, 0, { operationId })).toEqual({ ...setup, replayed: true });
    tickets.push(setup.setupUrl.split("/").at(-1));
    const [wrong, key] = [`sk-${randomUUID()}`, newKey(world.mock)];
    secrets.push(wrong, key);
    await page.goto(setup.setupUrl);
    world.mock.requests.length = 0;
    await enter(page, wrong);
    expect(await page.getByRole("alert").textContent()).toContain("does not accept this key");
    expect(world.mock.requests).toHaveLength(1);
    seen.push(await page.content());
    await enter(page, ` ${key} `);
    await page.getByText("Connected.").waitFor();
    seen.push(await page.content());

    const answered = await owner.call("ai.chat", question(provider), { "idempotency-key": provider });
    expect(answered.text).toBe(ANSWER);
    seen.push(answered, await owner.call("ai.connections.list"), await owner.call("ai.models.list"));
    for (const next of [{ status: 400 }, { status: 500 }, { cut: "json", answer: PROMPT + key }]) {
      world.mock.next = next;
      seen.push(await rpc(owner, "tools/call", { name: "ai_chat", arguments: question(provider) }));
    }
  }
  const audit = JSON.stringify(await organization.sql("SELECT * FROM audit"));
  expect(audit).toMatch(/"ai\.chat"[^}]+"ok"/);
  expect(audit).toMatch(/"ai\.chat"[^}]+"PROVIDER_ERROR"/);
  seen.push(succeeded(await admin("audit/list")));

  const files = readdirSync(gateway.stateFolder, { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const stored = files.map((file) => readFileSync(join(file.parentPath, file.name), "latin1")).join();
  expect(stored).toContain("owner@example.com");
  const kept = [stored, audit, ...gateway.log].join();
  expect([...secrets, ...tickets, ANSWER].filter((text) => kept.includes(text))).toEqual([]);
  expect(secrets.filter((text) => JSON.stringify(seen).includes(text))).toEqual([]);
});

test("a link is refused to another user, a second time, and after ten minutes", async () => {
  const organization = await connected(world, []);
  const { owner, sql } = organization;
  const pages = () => Promise.all([signedInPage(organization), signedInPage(organization)]);
  const [page, twin] = await pages();
  const stranger = await signedInPage(organization, await organization.newPerson("owner"));
  const refused = (shown) =>
    shown.getByText("has been used, has expired, or is for another account").waitFor();

  const before = Date.now();
  const { setupUrl, expiresAt } = await setUp(owner, "openai", 0);
  expect(Math.round((Date.parse(expiresAt) - before) / 60_000)).toBe(10);
  expect((await slotOf(owner, "openai")).setup).toEqual({ state: "open", expiresAt });
  expect((await stranger.goto(setupUrl)).status()).toBe(404);
  await refused(stranger);

  await Promise.all([page.goto(setupUrl), twin.goto(setupUrl)]);
  await expectUsable(page);
  await enter(page, newKey(world.mock));
  await enter(twin, newKey(world.mock));
  await refused(twin);
  expect((await page.goto(setupUrl)).status()).toBe(404);

  await page.goto((await setUp(owner, "openai", 1)).setupUrl);
  await sql("UPDATE ai_setups SET expires_at = expires_at - 600000");
  await enter(page, newKey(world.mock));
  await refused(page);
  expect(await slotOf(owner, "openai")).toMatchObject({ connected: true, generation: 1, setup: null });
  expect(world.mock.requests).toHaveLength(1);
});

test("the old key stays until a new one is accepted, and no generation recurs", async () => {
  const { owner, session, keys, chat } = await connected(world, ["openai"]);
  const link = async (generation) =>
    session.formAt((await setUp(owner, "openai", generation)).setupUrl, "ai.save-key");
  const change = (tool, generation) =>
    owner.call(`ai.connections.${tool}`, { provider: "openai", generation });
  const send = await link(1);
  expect((await send({ key: "wrong" })).status).toBe(502);
  expect((await send({ key: "two words" })).status).toBe(400);
  succeeded(await chat("openai"));
  expect(world.mock.requests.at(-1).key).toBe(keys.openai);

  for (const tool of ["setup", "remove"])
    expect((await change(tool, 0)).error.code).toBe("AI_CONNECTION_CONFLICT");
  succeeded(await change("remove", 1));
  expect(await slotOf(owner, "openai")).toMatchObject({ connected: false, generation: 0 });
  const stale = await send({ key: newKey(world.mock) });
  expect(stale.status).toBe(409);

  const fresh = await link(0);
  const twins = await Promise.all([1, 2].map(() => fresh({ key: newKey(world.mock) })));
  expect(new Set(twins.map(({ status }) => status))).toEqual(new Set([303, 404]));
  expect((await slotOf(owner, "openai")).generation).toBe(2);
});

test("the console manages keys, settings, the policy and entitlements", async () => {
  const organization = await connected(world, []);
  const { origin, admin, owner } = organization;
  const page = await signedInPage(organization);
  const press = async (name) => {
    await page.getByRole("button", { name, exact: true }).first().click();
    await page.waitForLoadState();
  };
  await page.goto(`${origin}/console/connect`);
  await page.getByRole("link", { name: "AI keys and settings" }).click();
  await press("Add key");
  await enter(page, newKey(world.mock));
  await page.getByLabel("Output limit").fill("300");
  await page.getByLabel("Reply language").selectOption("Korean");
  await press("Save settings");
  await expectUsable(page);
  expect(await admin("ai/settings/get")).toMatchObject({ maxOutputTokens: 300, language: "ko" });
  await press("Remove key");
  await press("Remove key");
  expect((await slotOf(owner, "openai")).connected).toBe(false);

  await page.goto(`${origin}/console/admin/policy`);
  await page.getByRole("navigation").getByRole("link", { name: "AI policy" }).click();
  await page.getByLabel("Allowed models").fill("openai/gpt-5\nanthropic/*");
  await page.getByLabel("Allow context").uncheck();
  succeeded(await admin("policy/update", { aiDailyCalls: 3 }));
  await press("Save AI policy");
  expect(await page.getByRole("alert").innerText()).toContain("and is now 3");
  await press("Save AI policy");
  await press("Withdraw");
  await expectUsable(page);
  expect(await admin("ai/settings/get")).toMatchObject({
    entitled: false,
    policy: { aiModels: ["openai/gpt-5", "anthropic/*"], aiAllowContext: false, aiDailyCalls: 3 },
  });
});
