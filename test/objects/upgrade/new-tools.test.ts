// On the data folder of a release that lacked the tools.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { Home } from "../../cli/harness.ts";
import { expectUsable, newPage } from "../../support/browser.ts";
import { connection, succeeded } from "../../support/gateway.ts";
import { rpc } from "../../support/mcp.ts";

const NEW = ["workspace.changes.list", "workspace.changes.undo"];

let home, stored;
beforeEach(() => {
  home = new Home();
  const data = home.folder("data/bondpad");
  execFileSync("tar", ["-xzf", join(import.meta.dirname, "fixtures/schema-8-6/data.tar.gz"), "-C", data]);
  stored = JSON.parse(readFileSync(join(data, "serve.json"), "utf8"));
});
afterEach(() => home.remove());

async function placeOf(server) {
  const { projects } = await server.call("projects.list");
  return { projectId: projects.find(({ slug }) => slug === "design").projectId, generation: 1 };
}

async function gateOf(server, token, tool = NEW[0]) {
  return (await connection(server.url, token).call(tool, await placeOf(server))).error?.details?.gate;
}

test("serve names them until its flag turns them on, for the token that clients already have", async () => {
  const first = await home.serve(["--no-runner"]);
  await expect.poll(first.log).toMatch(/new tools: .*workspace\.changes\.undo.*--approve-new-tools/);
  expect(await gateOf(first, stored.token)).toBe("policy");
  const { newTools } = await first.admin("policy/get");
  await first.admin("policy/update", { allow: newTools.slice(1) });
  expect(await gateOf(first, stored.token, NEW[1])).toBe("consent");
  await first.stop();

  const server = await home.serve(["--no-runner", "--approve-new-tools"]);
  expect(server.token).toBe(stored.token);
  const [place, client] = [await placeOf(server), connection(server.url, stored.token)];
  expect(await client.call(NEW[0], place)).toMatchObject({ changes: [], expiredUntil: expect.any(String) });
  const { version, manifestVersion } = await client.call("workspace.files.stat", {
    ...place,
    path: "notes.txt",
  });
  succeeded(
    await client.call("workspace.files.delete", {
      ...place,
      path: "notes.txt",
      fileVersion: version,
      manifestVersion,
    }),
  );
  const [{ changeId, via }] = (await client.call(NEW[0], place)).changes;
  expect(via).toBe("bondpad serve");
  expect(await client.call(NEW[1], { ...place, changeId })).toMatchObject({ manifestVersion });
  expect((await server.admin("policy/get")).deniedTools).toEqual(["projects.delete"]);
});

test("an earlier token gains no tool on /mcp/assist, even once the policy allows them all", async () => {
  const server = await home.serve(["--no-runner"]);
  await server.admin("policy/update", { allow: (await server.admin("policy/get")).newTools });
  const earlier = { origin: server.url, token: stored.token };
  const on = async (route, method, params) => (await rpc(earlier, method, params, { route })).result;
  const namesOn = async (route) => (await on(route, "tools/list")).tools.map(({ name }) => name);
  const names = await namesOn("/mcp/assist");
  expect(names).toContain("workspace_files_view");
  expect(names).not.toContain("drafts_submit");
  expect(await namesOn("/mcp")).toEqual(expect.arrayContaining(names));
  const call = { name: "drafts_list", arguments: await placeOf(server) };
  expect((await on("/mcp/assist", "tools/call", call)).content[0].text).toContain('"gate":"consent"');
});

test("one button in the console turns them on, for serve's token and those that are ticked", async () => {
  const server = await home.serve(["--no-runner"]);
  const tokenNamed = async (name) =>
    (await server.admin("tokens/create", { name, tools: ["projects.list"] })).token;
  const [ticked, unticked] = [await tokenNamed("ticked reader"), await tokenNamed("other reader")];
  const page = await newPage();
  await page.goto(server.signInUrl);
  expect(await page.locator("main").innerText()).toMatch(
    /An upgrade added \d+ tools[^]*workspace\.changes\.undo/,
  );
  await expectUsable(page);
  await page.getByLabel("ticked reader").check();
  await page.getByRole("button", { name: "Turn them on" }).click();
  expect(await page.getByRole("status").innerText()).toContain("The new tools are on");
  expect(await page.locator("main").innerText()).not.toContain("An upgrade added");

  const gates = (token) => Promise.all(NEW.map((tool) => gateOf(server, token, tool)));
  expect(await gates(stored.token)).toEqual([undefined, undefined]);
  expect(await gates(ticked)).toEqual([undefined, "consent"]);
  expect(await gates(unticked)).toEqual(["consent", "consent"]);
});
