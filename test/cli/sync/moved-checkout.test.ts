import { mkdtempSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, inject, test, vi } from "vitest";
import { ServerError } from "../../../cli/base/errors.ts";
import { sha256 } from "../../../shared/base/hash.ts";
import { succeeded } from "../../support/gateway.ts";
import { cloneOf, commitIn, save, worked } from "../../support/git.ts";
import { movingPair, pairOf } from "./moving.ts";

const state = mkdtempSync(join(inject("scratch"), "state-"));
beforeEach(() => void vi.stubEnv("XDG_STATE_HOME", state));

const calm = (saved, deleted = 0) => ({ saved, deleted, conflicts: [], failed: [] });
const disputed = { saved: 0, conflicts: [{ path: "a.v", reason: expect.stringContaining("Git moved") }] };

/** The project has committed a change to a.v, and Git has brought it. */
async function pulled(beforeGit) {
  const pair = await movingPair({ "a.v": "1", "b.v": "1" });
  await commitIn(pair.project, { "a.v": "2" });
  await beforeGit?.(pair);
  await pair.gitPull();
  return pair;
}

describe("after git pull", () => {
  test.each(["1", "3", null])(
    "a file set to %s by hand stays through a pull, and is pushed",
    async (text) => {
      const { checkout, push, pull, ours, theirs } = await pulled(({ push }) => text === "1" && push());
      checkout.write({ "a.v": text });
      expect(await pull()).toMatchObject(calm(0));
      expect(await push()).toMatchObject(text ? calm(1) : calm(0, 1));
      expect([ours("a.v"), await theirs("a.v")]).toEqual([text, text]);
    },
  );

  test.each(["1", "3"])(
    "a file set to %s in the project stays through a push, and is pulled",
    async (text) => {
      const { project, push, pull, ours } = await pulled();
      await commitIn(project, { "a.v": text });
      expect(await push()).toMatchObject(calm(0));
      expect(await pull()).toMatchObject(calm(1));
      expect(ours("a.v")).toBe(text);
    },
  );

  test("a change back conflicts with the project's next change, however many commits later", async () => {
    const { project, checkout, push, pull, ours, theirs } = await pulled();
    for (let count = 0; count < 22; count++) await commitIn(project, { "a.v": `later ${count}` });
    checkout.write({ "a.v": "1" });
    for (const run of [pull, push]) expect((await run()).conflicts).toMatchObject([{ path: "a.v" }]);
    checkout.git("restore", "a.v");
    expect(await pull()).toMatchObject(calm(1));
    expect(ours("a.v")).toBe(await theirs("a.v"));
  });

  test("an uncommitted change that was stashed to let Git through is a conflict, and stays in the project", async () => {
    const { push, pull, ours } = await pulled(async ({ project, checkout, pull }) => {
      await save(project, { "a.v": "3" });
      await pull();
      checkout.git("stash");
    });
    for (const run of [push, pull]) expect(await run()).toMatchObject(disputed);
    await pull(true);
    expect(ours("a.v")).toBe("3");
  });

  test("a token without git.history still loses no edit", async () => {
    const { project, checkout, client, push, pull } = await pulled();
    const call = client.call.bind(client);
    client.call = (tool, ...rest) =>
      tool === "git.history"
        ? Promise.reject(new ServerError({ code: "TOOL_NOT_AVAILABLE", message: "" }))
        : call(tool, ...rest);
    checkout.write({ "a.v": "1" });
    await save(project, { "a.v": "3" });
    for (const run of [pull, push]) expect(await run()).toMatchObject(disputed);
  });
});

test("a change back is pushed after git push, and after a file was checked out from the project's branch", async () => {
  const { project, checkout, push, pull, theirs } = await movingPair({ "a.v": "1", "b.v": "1" });
  checkout.commit({ "a.v": "2" });
  await pull();
  worked(await checkout.talk("push", "origin", "main"));
  await commitIn(project, { "b.v": "2" });
  worked(await checkout.talk("fetch"));
  checkout.git("checkout", "origin/main", "--", "b.v");
  checkout.write({ "a.v": "1", "b.v": "1" });
  expect(await push()).toMatchObject(calm(2));
  expect([await theirs("a.v"), await theirs("b.v")]).toEqual(["1", "1"]);
});

test("the project's files follow the checkout to an old commit, a stash and back", async () => {
  const { checkout, push, theirs } = await pulled();
  for (const [text, ...command] of [
    ["1", "checkout", "HEAD~"],
    ["2", "checkout", "main"],
    ["1", "reset", "--hard", "HEAD~"],
    ["1", "reset", "origin/main"],
    ["2", "stash"],
    ["1", "stash", "pop"],
  ]) {
    if (command[1] === "HEAD~") await push();
    checkout.git(...command);
    expect(await push()).toMatchObject({ conflicts: [] });
    expect([command, await theirs("a.v")]).toEqual([command, text]);
  }
});

test("both sides may switch branches", async () => {
  const { project, checkout, push, pull, ours, theirs } = await movingPair({ "a.v": "1" });
  checkout.git("switch", "--create", "fix");
  checkout.commit({ "a.v": "2" });
  worked(await checkout.talk("push", "origin", "fix"));
  succeeded(await project.call("git.switch", { branch: "fix" }));
  await save(project, { "a.v": "3" });
  expect([await pull(), ours("a.v")]).toMatchObject([calm(1), "3"]);

  await save(project, { "a.v": "2" });
  await pull();
  succeeded(await project.call("git.switch", { branch: "main" }));
  checkout.git("switch", "main");
  checkout.write({ "a.v": "2" });
  expect([await push(), await theirs("a.v")]).toMatchObject([calm(1), "2"]);
});

test("a clone that is behind needs no first agreement", async () => {
  const { project } = await movingPair({ "a.v": "1", "b.v": "1" });
  const { checkout, push, pull, ours } = await pairOf(project, await cloneOf(project));
  await commitIn(project, { "a.v": "2" });
  checkout.write({ "b.v": "2" });
  expect([await push(), await pull(), ours("a.v")]).toMatchObject([calm(1), calm(1), "2"]);
});

test("a folder inside a checkout follows it too", async () => {
  const { project, checkout, push, theirs } = await movingPair({ "rtl/a.v": "1" }, "rtl");
  await save(project, { "a.v": "2" });
  checkout.commit({ "rtl/a.v": "2" });
  checkout.write({ "rtl/a.v": "1" });
  expect([await push(), await theirs("a.v")]).toMatchObject([calm(1), "1"]);
});

describe("a record of the first release", () => {
  function makeOld({ root, project }) {
    const file = join(state, "bondpad/sync", sha256(root), `${project.projectId}.json`);
    const { generation, folderIdentity, files } = JSON.parse(readFileSync(file, "utf8"));
    const { mtime } = statSync(file);
    writeFileSync(file, JSON.stringify({ generation, folderIdentity, files }));
    utimesSync(file, mtime, mtime);
  }

  test("finds its commit in the reflog, and still tells whose change is whose", async () => {
    const { project, checkout, push, pull, ours, theirs } = await pulled(async (pair) => {
      pair.checkout.write({ "b.v": "uncommitted" });
      await pair.push();
      makeOld(pair);
    });
    checkout.write({ "a.v": "1" });
    await save(project, { "b.v": "theirs" });
    expect([await push(), await pull()]).toMatchObject([calm(1), calm(1)]);
    expect([await theirs("a.v"), ours("b.v")]).toEqual(["1", "theirs"]);
  });

  test("gives a conflict for a change back where there is no reflog", async () => {
    const { checkout, pull } = await pulled(makeOld);
    rmSync(join(checkout.folder, ".git/logs"), { recursive: true });
    checkout.write({ "a.v": "1" });
    expect(await pull()).toMatchObject(disputed);
  });
});

describe("after a push that broke off once its commits were in", () => {
  async function brokenOff(beforePush) {
    const pair = await movingPair({ "a.v": "1", "b.v": "1" });
    await beforePush(pair.project);
    pair.checkout.commit({ "a.v": "ours", "b.v": "ours" });
    const call = pair.client.call.bind(pair.client);
    const spy = vi.spyOn(pair.client, "call").mockImplementation(async (...request) => {
      if ((await pair.theirs("b.v")) === "ours") throw new Error("The line is down.");
      return call(...request);
    });
    await expect(pair.push()).rejects.toThrow("The line is down.");
    spy.mockRestore();
    return pair;
  }

  test.each(["push", "pull"])(
    "an edit that the project never took is a conflict for a %s",
    async (command) => {
      const pair = await brokenOff((project) => save(project, { "a.v": "theirs" }));
      expect(await pair[command]()).toMatchObject(disputed);
      expect(await pair.pull()).toMatchObject(disputed);
      expect([pair.ours("a.v"), await pair.theirs("a.v")]).toEqual(["ours", "theirs"]);
    },
  );

  test("files that the project took are agreed", async () => {
    const { project, push, pull } = await brokenOff(() => {});
    expect(await push()).toMatchObject(calm(0));
    await save(project, { "a.v": "theirs" });
    expect(await pull()).toMatchObject(calm(1));
  });
});
