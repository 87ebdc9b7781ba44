import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ORGANIZATION_MIGRATIONS as ORGANIZATION } from "../../../shared/objects/organization/migrations.ts";
import { WORKSPACE_MIGRATIONS as WORKSPACE } from "../../../shared/objects/workspace/migrations.ts";
import { Home } from "../../cli/harness.ts";
import { connection, newProject, ownGateway, post, succeeded } from "../../support/gateway.ts";
import { SECRET } from "../../support/launch.ts";
import { sessionFrom } from "../../support/providers.ts";

const FIXTURES = join(import.meta.dirname, "fixtures");
const fixturesWith = (file) => readdirSync(FIXTURES).filter((name) => existsSync(join(FIXTURES, name, file)));

let home;
beforeEach(() => void (home = new Home()));
afterEach(() => home.remove());

/** Repeats the calls that the fixture's own release answered. A later one may add fields. */
async function expectSameReplies(fixture, { url, token, adminToken }, generation) {
  const recorded = readFileSync(join(FIXTURES, fixture, "calls.json"), "utf8");
  // The manifest's version follows the generation, which a restore raises.
  const { body: listed } = JSON.parse(recorded).find(({ route }) => route.endsWith("files/list"));
  const { manifestVersion } = await post(`${url}/api/workspace/files/list`, token, listed);
  const changed = new Map(Object.entries(generation === 1 ? {} : { generation, manifestVersion }));
  for (const { route, body, reply } of JSON.parse(recorded, (key, value) => changed.get(key) ?? value))
    expect(await post(`${url}/${route}`, route.startsWith("admin") ? adminToken : token, body)).toMatchObject(
      reply,
    );
}

/** A project that was protected before there were locks stays as it was, until its owner locks it. */
async function expectOfferedTheLock({ url, token, adminToken, signInUrl }) {
  const owner = connection(url, token);
  const [{ projectId }] = (await owner.call("projects.list", { query: "Guarded" })).projects;
  const { userId } = (await owner.call("members.candidates", { projectId })).candidates[0];
  const addMember = () => owner.call("members.set", { projectId, userId, role: "viewer" });
  succeeded(await addMember());

  const session = await sessionFrom(signInUrl);
  const show = async (path) => (await session.get(`/console/projects/${projectId}/${path}`)).text();
  expect(await show("files")).toMatch(/NDA protected.*Not locked yet/s);
  expect(await show("settings")).toContain("Lock the project");
  const { records } = await post(`${url}/admin/audit/list`, adminToken, { project: "guard", tool: "nda" });
  expect(records).toMatchObject([{ projectName: "Guarded", detail: null }]);

  succeeded(await post(`${url}/admin/projects/nda`, adminToken, { projectId, protected: true, lock: true }));
  expect((await addMember()).error.code).toBe("NDA_PROJECT_PROTECTED");
  expect(await show("settings")).toContain("Unlock");
}

test.each(fixturesWith("data.tar.gz"))(
  "the data folder of %s opens whole, with its tokens",
  async (fixture) => {
    const data = home.folder("data/bondpad");
    execFileSync("tar", ["-xzf", join(FIXTURES, fixture, "data.tar.gz"), "-C", data]);
    const stored = JSON.parse(readFileSync(join(data, "serve.json"), "utf8"));
    const server = await home.serve(["--no-runner"]);
    await expectSameReplies(fixture, { ...stored, url: server.url }, 1);
    if (fixture === "schema-8-6") await expectOfferedTheLock(server);
    expect((await home.run(["admin", "backup", "now.gz", "--json"])).json.damage).toEqual([]);
    expect((await home.run(["admin", "secrets", "rotate", "--json"])).json.unreadable).toBe(0);
  },
);

test.each(fixturesWith("backup.gz"))(
  "the backup of %s is restored on a new machine, which then serves it",
  async (fixture) => {
    const first = await home.serve(["--no-runner"]);
    const { json, stderr } = await home.run([
      "admin",
      "restore",
      join(FIXTURES, fixture, "backup.gz"),
      "--json",
    ]);
    expect(stderr).toContain(`--organization ${json.organizationId}`);
    await first.stop();
    await expectSameReplies(
      fixture,
      await home.serve(["--no-runner", "--organization", json.organizationId]),
      2,
    );
  },
);

test("serve stays up after a restore was cut short, so that it can be run again", async () => {
  const first = await home.serve(["--no-runner"]);
  const { organizationId } = (await home.run(["admin", "backup", "b.gz", "--json"])).json;
  const { secret } = JSON.parse(readFileSync(join(home.path, "data/bondpad/serve.json"), "utf8"));
  const start = { organizationId, restoreId: crypto.randomUUID(), schemaVersion: 1 };
  succeeded(await post(`${first.url}/admin/restore/begin`, secret, start));
  await first.stop();

  let log = "";
  home.spawn(["serve", "--port", "0"]).stderr.on("data", (text) => (log += text));
  await expect.poll(() => log, { timeout: 30_000 }).toContain("A restore was cut short");
  expect(await home.run(["admin", "restore", "b.gz", "--replace"])).toMatchObject({
    status: 0,
    stdout: expect.stringContaining("sample-uart: generation 2"),
  });
});

test("data from a newer release is refused, also by a restore, and stays as it is", async () => {
  let gateway = await ownGateway();
  const { origin, stateFolder } = gateway;
  async function restart() {
    await gateway.stop();
    gateway = await ownGateway({}, stateFolder, Number(new URL(origin).port));
  }
  const project = await newProject({ "top.sv": "module top; endmodule\n" }, origin);
  const { organization } = project;
  const env = { BONDPAD_URL: origin, BONDPAD_SECRET: SECRET };
  await home.run(["admin", "backup", "b.gz"], { env });
  const refusal = { code: "UNAVAILABLE", message: expect.stringContaining("newer Bondpad") };

  for (const object of [project, organization]) {
    await object.sql("VERSION +1");
    await restart();
    expect((await project.call("workspace.files.list")).error).toMatchObject(refusal);
    expect(
      (await home.run(["admin", "restore", "b.gz", "--replace", "--json"], { env })).json.error,
    ).toMatchObject(refusal);
    await object.sql("VERSION -1");
    expect((await project.bytes("top.sv")).toString()).toBe("module top; endmodule\n");
  }
});

test("the manual names every table, and a fixture has today's schema", () => {
  const manual = readFileSync(join(import.meta.dirname, "../../../docs/contributors/storage.md"), "utf8");
  const tables = [...ORGANIZATION, ...WORKSPACE].join("").match(/(?<=CREATE TABLE )\w+/g);
  expect(tables.filter((table) => !manual.includes(`\`${table}\``))).toEqual([]);
  expect(manual.match(/(?<=Schema version )\d+/g)).toEqual(
    [ORGANIZATION.length, WORKSPACE.length, 1].map(String),
  );
  expect(fixturesWith("backup.gz")).toContain(`schema-${ORGANIZATION.length}-${WORKSPACE.length}`);
});
