import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { MAX_PACK_BYTES } from "../../shared/git/wire/pack.ts";
import { FLUSH, lines, onBand } from "../../shared/git/wire/pkt-line.ts";
import { ownGateway, succeeded } from "../support/gateway.ts";
import { useProviders } from "../support/providers.ts";
import { withSource } from "./transfer-helpers.ts";

const world = useProviders();
const setUp = (origin = world.gateway.origin) => withSource(world.github, origin);

/** With one commit that the source lacks. */
async function readyToPush(origin) {
  const chip = await setUp(origin);
  succeeded(await chip.fetch());
  const ours = await chip.commit({ "secret.sv": "// ours\n" });
  return { ...chip, ours, theirs: chip.remote.tip(), before: await chip.state() };
}

const pushesSent = () => world.github.requests.filter(({ kind }) => kind === "push").length;

test.each([
  ["refs", "rate limit", "rate_limited"],
  ["refs", "server error", "unavailable"],
  ["refs", "Cloudflare's refusal", "blocked"],
  ["api", "Cloudflare's time-out", "unreachable"],
  ["refs", "redirect", "redirected"],
  ["refs", "web page", "malformed_reply"],
  ["ls-refs", "web page", "malformed_reply"],
  ["ls-refs", "cut short", "malformed_reply"],
  ["fetch", "server error", "unavailable"],
  ["fetch", "web page", "damaged_pack"],
  ["fetch", "drop", "unreachable"],
  ["fetch", "broken midway", "unreachable"],
  ["fetch", "cut short", "damaged_pack"],
])("a fetch whose %s request meets the fault %s changes nothing", async (kind, fault, reason) => {
  const { remote, fetch, state } = await setUp();
  const before = await state();
  const mend = world.github.fail(kind, fault);
  const { error } = await fetch();
  expect(error).toMatchObject({ code: "PROVIDER_ERROR", applied: "no", details: { reason } });
  expect(error.message).not.toContain("secret_");
  expect(await state()).toEqual(before);
  mend();
  succeeded(await fetch());
  expect(await state()).toMatchObject({ head: remote.tip(), entries: [] });
});

const packOf = (remote, ids) =>
  execFileSync("git", ["-C", remote.path, "pack-objects", "--stdout", "-q"], {
    input: ids.map((id) => `${id}\n`).join(""),
  });

test.each([
  ["is cut short", "PROVIDER_ERROR", (remote) => packOf(remote, [remote.tip()]).subarray(0, -30)],
  ["lacks its commit", "PROVIDER_ERROR", (remote) => packOf(remote, [])],
  ["lacks its tree", "PROVIDER_ERROR", (remote) => packOf(remote, [remote.tip()])],
  ["is too large", "REQUEST_TOO_LARGE", () => Buffer.alloc(MAX_PACK_BYTES + 1)],
])("a well-framed pack that %s leaves nothing behind", async (_, code, pack) => {
  const { project, remote, fetch, state } = await setUp();
  const before = await state();
  world.github.fail("fetch", () => ({
    status: 200,
    body: Buffer.concat([lines(["NAK"]), onBand(1, pack(remote)), FLUSH]),
  }));
  expect((await fetch()).error).toMatchObject({ code, applied: "no" });
  expect(await state()).toEqual(before);
  expect(await project.sql("SELECT * FROM git_packs")).toEqual([]);
});

test.each(["..", ".git", ".GIT"])("a tree with the folder %s is refused whole", async (name) => {
  const { remote, fetch, state } = await setUp();
  const before = await state();
  remote.commitFolderNamed(name);
  expect((await fetch()).error).toMatchObject({ code: "INVALID_PATH", applied: "no" });
  expect(await state()).toEqual(before);
});

test("a token that is revoked between the check and the pack says to connect again", async () => {
  const { account, fetch } = await setUp();
  const held = world.github.hold("fetch");
  const fetching = fetch();
  await held.reached;
  account.revoke();
  held.release();
  expect((await fetching).error).toMatchObject({
    code: "PROVIDER_ERROR",
    details: { reason: "token_revoked" },
  });
});

test("a push that is declined or forbidden changes nothing, and its operationId stays free", async () => {
  const { remote, push, state, before, theirs } = await readyToPush();
  const operationId = randomUUID();
  for (const seconds of [0, 1.2]) {
    remote.declinePushes(seconds);
    expect((await push({ operationId })).error).toMatchObject({
      code: "GIT_CONFLICT",
      applied: "no",
      details: {
        reason: "push_rejected",
        providerReason: "pre-receive hook declined",
        providerMessage: "This branch is protected.",
      },
    });
  }
  remote.readOnly = true;
  expect((await push({ operationId })).error).toMatchObject({
    applied: "no",
    details: { reason: "forbidden" },
  });
  expect([remote.tip(), await state()]).toEqual([theirs, before]);
});

test("a host that offers no side bands is not asked for them", async () => {
  const { remote, push, ours } = await readyToPush();
  world.github.fail("refs", async (honest) => {
    const reply = await honest();
    return { ...reply, body: String(reply.body).replace("side-band-64k", "other-feature") };
  });
  succeeded(await push());
  expect([remote.tip(), world.github.requests.at(-1).body.includes("side-band")]).toEqual([ours, false]);
});

test("a commit that reaches the source during a push is not overwritten", async () => {
  const { remote, push, state, before } = await readyToPush();
  const held = world.github.hold("push");
  const pushing = push();
  await held.reached;
  const theirs = remote.commit({ "late.sv": "// late\n" });
  held.release();
  expect((await pushing).error).toMatchObject({ code: "GIT_CONFLICT", applied: "no" });
  expect([remote.tip(), await state()]).toEqual([theirs, before]);
});

test.each([
  ["drop after receiving", "ours"],
  ["server error", "theirs"],
  [() => ({ status: 202 }), "theirs"],
  ["web page", "theirs"],
])("a push that meets the fault %s may have been applied, and is not repeated", async (fault, tip) => {
  const chip = await readyToPush();
  const [operationId, sent] = [randomUUID(), pushesSent()];
  const mend = world.github.fail("push", fault);
  expect((await chip.push({ operationId })).error).toMatchObject({
    code: "PROVIDER_ERROR",
    applied: "maybe",
  });
  mend();
  expect((await chip.push({ operationId })).error).toMatchObject({ code: "OPERATION_UNCERTAIN" });
  expect([pushesSent(), chip.remote.tip(), await chip.state()]).toEqual([sent + 1, chip[tip], chip.before]);

  succeeded(await chip.push({ operationId: randomUUID() }));
  expect(await chip.state()).toMatchObject({ ahead: 0, refs: { "origin/main": chip.remote.tip() } });
});

test("a provider that stops answering times out", async () => {
  const { origin } = await ownGateway({ ...world.variables, BONDPAD_PROVIDER_TIMEOUT_SECONDS: "2" });
  const [fetching, pushing] = [await setUp(origin), await readyToPush(origin)];
  const before = await fetching.state();
  world.github.fail("push", "hang");
  world.github.fail("fetch", async (honest, response) => {
    const { status, headers, body } = await honest();
    response.writeHead(status, headers).write(body.subarray(0, -100));
  });
  const timeout = { code: "PROVIDER_ERROR", details: { reason: "timeout" } };
  expect(await Promise.all([fetching.fetch(), pushing.push()])).toMatchObject([
    { error: { ...timeout, applied: "no" } },
    { error: { ...timeout, applied: "maybe" } },
  ]);
  expect([await fetching.state(), await pushing.state()]).toEqual([before, pushing.before]);
});

const unprotect = (project) => project.sql("UPDATE guard SET protected = 0, changes = changes + 1");

test.each([
  ["push", "api"],
  ["push", "refs"],
  ["fetch", "fetch"],
])("protecting a project while a %s waits on %s sends and keeps nothing", async (operation, kind) => {
  const chip = await readyToPush();
  if (operation === "fetch") chip.remote.commit({ "later.sv": "// later\n" });
  const [sent, held] = [pushesSent(), world.github.hold(kind)];
  const transfer = chip[operation]();
  await held.reached;
  await chip.project.protect();
  await unprotect(chip.project);
  held.release();
  expect((await transfer).error).toMatchObject({ code: "NDA_PROJECT_PROTECTED" });
  expect([pushesSent(), await chip.state()]).toEqual([sent, chip.before]);
});

test("a file that is saved during a fetch is not overwritten", async () => {
  const { project, fetch } = await setUp();
  const held = world.github.hold("fetch");
  const fetching = fetch();
  await held.reached;
  await project.add({ "README.md": "Mine.\n" });
  held.release();
  succeeded(await fetching);
  expect(String(await project.bytes("README.md"))).toBe("Mine.\n");
});
