// A data folder and a backup that 3f5e16c made, with history, jobs, hooks and keys.
import { execFileSync } from "node:child_process";
import { copyFileSync, globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { Webhook } from "standardwebhooks";
import { afterEach, beforeEach, expect, test } from "vitest";
import { ANSWER } from "../../ai/mock.ts";
import { Home } from "../../cli/harness.ts";
import { SIGNERS } from "../../hooks/signers.ts";
import { eventually } from "../../support/eventually.ts";
import { connection, post, succeeded } from "../../support/http.ts";
import { altered } from "../backup/helpers.ts";
import { clonedRefs, IN_USE, QUESTION, startServices } from "./in-use.ts";

const RECORDED = readFileSync(join(IN_USE, "recorded.json"), "utf8");
const { projectId, refs, audit, readerToken, subscriptionSecret, hook, calls } = JSON.parse(RECORDED);

let home, services;
beforeEach(async () => {
  home = new Home();
  services = await startServices();
});
afterEach(() => {
  services.stop();
  return home.remove();
});

function unpack(folder) {
  execFileSync("tar", ["-xzf", join(IN_USE, "in-use.tar.gz"), "-C", folder]);
  return JSON.parse(readFileSync(join(folder, "serve.json"), "utf8"));
}

/** `changes` are the fields that a restore gives new values. */
async function expectWhole(server, changes = {}) {
  const { url, token, adminToken } = server;
  const changed = (fields) =>
    fields.projectId
      ? { ...fields, ...Object.fromEntries(Object.entries(changes).filter(([key]) => key in fields)) }
      : fields;
  for (const { route, body, reply } of calls) {
    const now = await post(`${url}/${route}`, route.startsWith("admin") ? adminToken : token, changed(body));
    expect(now).toMatchObject(changed(reply));
  }
  expect(clonedRefs(home.folder("clone"), server, projectId)).toBe(refs);

  const records = [];
  for (let cursor; cursor !== null;) {
    const page = succeeded(await post(`${url}/admin/audit/list`, adminToken, { cursor }));
    records.push(...page.records);
    cursor = page.nextCursor;
  }
  expect(records).toEqual(expect.arrayContaining(audit.map((each) => expect.objectContaining(each))));

  const owner = connection(url, token);
  expect(JSON.stringify(succeeded(await owner.call("ai.chat", QUESTION)))).toContain(ANSWER);
  const write = { op: "write", path: "after.v", content: "", fileVersion: null };
  const place = { projectId, generation: changes.generation ?? 1 };
  succeeded(await owner.call("workspace.files.apply", { ...place, changes: [write] }));
  await eventually(() => services.events).toHaveLength(1);
  const [{ body, headers }] = services.events;
  expect(new Webhook(subscriptionSecret).verify(body, headers)).toMatchObject({ type: "files.changed" });
}

function pushToHook({ url }) {
  const push = JSON.stringify({ type: "push", data: {} });
  return post(url + hook.path, "", push, SIGNERS.standard(hook.secret, push));
}

// Jobs and the audit log expire as the fixture ages, so both tests first take out the timers that do that.

test("the data folder opens whole, and its tokens, key and hooks work", async () => {
  const data = home.folder("data/bondpad");
  const stored = unpack(data);
  for (const file of globSync(join(data, "state/do/*-{Organization,Workspace}/????????????*.sqlite"))) {
    using database = new DatabaseSync(file);
    database.exec("DELETE FROM timers WHERE task GLOB 'expire*'");
  }
  const { url } = await home.serve(["--no-runner"], services.variables);
  await expectWhole({ ...stored, url });
  succeeded(await connection(url, readerToken).call("workspace.files.list", { projectId }));
  expect(await pushToHook({ url })).toMatchObject({ outcome: "accepted" });
  expect((await home.run(["admin", "backup", "now.gz", "--json"])).json.damage).toEqual([]);
});

test("the backup opens whole on a new machine, where only its key and subscription still work", async () => {
  const copy = join(home.path, "in-use.gz");
  copyFileSync(join(IN_USE, "in-use.gz"), copy);
  const file = altered(copy, (lines) => {
    for (const table of lines.flatMap(({ tables = [] }) => tables))
      if (table.table === "timers") table.rows = table.rows.filter(([task]) => !task.startsWith("expire"));
  });
  const variables = { ...services.variables, BONDPAD_PREVIOUS_SECRET: unpack(home.folder("old")).secret };
  const first = await home.serve(["--no-runner"], variables);
  const { organizationId } = (await home.run(["admin", "restore", file, "--json"])).json;
  await first.stop();

  const server = await home.serve(["--no-runner", "--organization", organizationId], variables);
  const any = expect.any(String);
  await expectWhole(server, { generation: 2, manifestVersion: any, snapshotSha256: any });
  const { error } = await connection(server.url, readerToken).call("workspace.files.list", { projectId });
  expect(error.code).toBe("UNAUTHENTICATED");
  expect((await pushToHook(server)).response.status).toBe(401);
});
