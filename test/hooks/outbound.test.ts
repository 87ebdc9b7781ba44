import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { eventType } from "../../shared/call/events.ts";
import { killableGateway } from "../support/crash.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded, useGateway } from "../support/gateway.ts";
import { commitIn, save } from "../support/git.ts";
import { heldEngine, poolRunner, submitJob } from "../support/jobs.ts";
import { subscribedReceiver } from "../support/receiver.ts";

const LOOPBACK = { BONDPAD_ALLOWED_HOSTS: "127.0.0.1" };
const FILES = ["files.changed"];

const gateway = useGateway(LOOPBACK);
const freshProject = () => newProject({}, gateway.origin);

async function letBackOffPass(project) {
  await project.sql(
    "UPDATE deliveries SET due = 0 WHERE due IS NOT NULL; REPLACE INTO timers VALUES ('deliverEvents', '', 0, 0)",
  );
  await project.sql("ALARM");
}

test("each kind of event arrives signed, with IDs and counts and no content", async () => {
  const project = await freshProject();
  const [all, commits] = [
    await subscribedReceiver(project, eventType.options),
    await subscribedReceiver(project, ["git.committed"]),
  ];
  const engine = heldEngine();
  await poolRunner(project.organization, [engine]);

  const commit = await commitIn(
    project,
    { "secret.sv": "module secret; endmodule", "secret.f": "" },
    "secret",
  );
  await project.call("git.switch", { branch: "secret", create: true });
  const record = {
    id: randomUUID(),
    time: new Date().toISOString(),
    severity: "error",
    source: "secret",
    code: "secret",
    message: "secret",
  };
  for (const added of [1, 0])
    expect((await project.call("diagnostics.append", { records: [record] })).appendedIds).toHaveLength(added);
  expect((await project.write("secret.sv", "refused")).error).toBeDefined();
  const jobId = await submitJob(project.call, {});
  await eventually(() => engine.runs.length).toBe(1);
  engine.runs[0].finish({ passed: false, summary: "secret" });

  const place = { projectId: project.projectId, generation: 1 };
  await eventually(() => all.taken).toMatchObject([
    { type: "files.changed", data: { ...place, count: 2, manifestVersion: await project.manifestVersion() } },
    { type: "git.committed", data: { ...place, commit, previous: null, count: 1 } },
    { type: "diagnostics.appended", data: { ...place, count: 1 } },
    { type: "job.finished", data: { ...place, jobId, state: "succeeded", passed: false } },
  ]);
  expect(JSON.stringify(all.taken)).not.toContain("secret");
  expect(commits.taken).toEqual([all.taken[1]]);
  expect(JSON.stringify(await project.sql("SELECT * FROM subscriptions"))).not.toContain(all.secret.slice(6));
});

test("a failure is tried again under its ID, from 5 seconds on, for three days, and then by hand", async () => {
  const project = await freshProject();
  let status = 500;
  const receiver = await subscribedReceiver(project, FILES, () => status);
  await save(project, { a: "1" });
  for (const [index, seconds] of [5, 10, 20].entries()) {
    if (index > 0) await letBackOffPass(project);
    await eventually(receiver.log).toMatchObject([{ state: "pending", attempts: index + 1, outcome: "500" }]);
    const [{ lastAttemptAt, nextAttemptAt }] = await receiver.log();
    expect((Date.parse(nextAttemptAt) - Date.parse(lastAttemptAt)) / 1000).toBeCloseTo(seconds, 0);
  }
  await project.sql("UPDATE deliveries SET queued_at = queued_at - 3 * 86400000");
  await letBackOffPass(project);
  await eventually(receiver.log).toMatchObject([{ state: "failed", nextAttemptAt: null }]);

  status = 200;
  const [{ deliveryId, eventId }] = await receiver.log();
  succeeded(await receiver.admin("redeliver", { deliveryId }));
  await eventually(receiver.log).toMatchObject([{ state: "delivered", attempts: 5 }]);
  expect(receiver.requests.map(({ id }) => id)).toEqual(Array.from({ length: 5 }, () => eventId));
});

test("429 pauses the whole subscription for as long as it asks, and the order is kept", async () => {
  const project = await freshProject();
  let status = 429;
  const receiver = await subscribedReceiver(project, FILES, () => status);
  await save(project, { a: "1" });
  await eventually(receiver.log).toMatchObject([{ state: "pending", outcome: "429" }]);
  status = 200;
  for (const content of "23") await save(project, { a: content });
  await project.sql("UPDATE timers SET due = 0 WHERE task = 'deliverEvents'");
  await project.sql("ALARM");
  const log = (await receiver.log()).toReversed();
  for (const { nextAttemptAt } of log)
    expect((Date.parse(nextAttemptAt) - Date.parse(log[0].lastAttemptAt)) / 1000).toBeCloseTo(600, 0);
  expect(receiver.requests).toHaveLength(1);

  await project.sql(
    "UPDATE subscriptions SET paused_until = 0; UPDATE timers SET due = 0 WHERE task = 'deliverEvents'",
  );
  await project.sql("ALARM");
  await eventually(() => receiver.taken.map(({ id }) => id)).toEqual(log.map(({ eventId }) => eventId));
});

test("a redirect is not followed, and 410 ends the subscription", async () => {
  const project = await freshProject();
  const [moved, gone] = [
    await subscribedReceiver(project, FILES, () => 307),
    await subscribedReceiver(project, FILES, () => 410),
  ];
  await save(project, { a: "1" });
  await eventually(moved.log).toMatchObject([{ state: "pending", outcome: "307" }]);
  await eventually(gone.log).toMatchObject([{ state: "dropped", outcome: "410" }]);
  await save(project, { a: "2" });
  expect(await gone.log()).toHaveLength(1);
  expect(moved.requests.every(({ path }) => path === "/events")).toBe(true);
  const { subscriptions } = await project.organization.admin("subscriptions/list", {
    projectId: project.projectId,
  });
  expect(subscriptions.map(({ state }) => state)).toEqual(["active", "ended"]);
});

test("a receiver that never answers holds up no call, no other subscription and no other timer", async () => {
  const project = await freshProject();
  const stuck = await subscribedReceiver(project, FILES, () => new Promise(() => {}));
  const quick = await subscribedReceiver(project, FILES);
  await save(project, { a: "0" });
  await eventually(() => stuck.requests.length).toBe(1);
  for (const content of "123") await save(project, { a: content });
  await eventually(() => quick.taken.length).toBe(4);
  await eventually(() => project.sql("SELECT * FROM audit_outbox")).toEqual([]);
  expect((await stuck.log()).map(({ attempts }) => attempts)).toEqual([0, 0, 0, 0]);
});

test("a late answer for a deleted subscription does not settle another one's event", async () => {
  const project = await freshProject();
  const held = Promise.withResolvers();
  const deleted = await subscribedReceiver(project, FILES, () => held.promise);
  await save(project, { a: "1" });
  await eventually(() => deleted.requests.length).toBe(1);
  succeeded(await deleted.admin("delete"));
  const down = await subscribedReceiver(project, FILES, () => 503);
  await save(project, { a: "2" });
  await eventually(down.log).toMatchObject([{ outcome: "503" }]);

  held.resolve(200);
  await eventually(() => deleted.taken.length).toBe(1);
  await save(project, { a: "3" });
  await eventually(down.log).toMatchObject([{ outcome: "503" }, { state: "pending", outcome: "503" }]);
});

test("protecting a project drops its unsent events, and it sends none", async () => {
  const project = await freshProject();
  const held = Promise.withResolvers();
  const receiver = await subscribedReceiver(project, eventType.options, () => held.promise);
  await poolRunner(project.organization, [heldEngine()]);
  await save(project, { "top.sv": "module top; endmodule" });
  await save(project, { b: "2" });
  await submitJob(project.call, {});
  await eventually(() => receiver.requests.length).toBe(1);
  await project.protect();
  held.resolve(500);

  const [{ deliveryId }] = await receiver.log();
  expect((await receiver.admin("redeliver", { deliveryId })).error.code).toBe("NDA_PROJECT_PROTECTED");
  await letBackOffPass(project);
  expect((await receiver.log()).map(({ state }) => state)).toEqual(["dropped", "dropped"]);
  expect(receiver.requests).toHaveLength(1);
});

test("only an owner subscribes, and only a public HTTPS URL or an allowed host", async () => {
  const project = await newProject();
  const create = (url, who = project.organization) =>
    who.admin("subscriptions/create", { projectId: project.projectId, url, events: FILES });
  const refused = [
    "http://example.com",
    "https://127.0.0.1",
    "https://0x7f.1",
    "https://[::ffff:127.0.0.1]",
    "https://a.localhost",
    "https://u:p@example.com",
    "slack:T1/C1",
    "example.com",
  ];
  for (const url of refused)
    expect((await create(url)).error).toMatchObject({
      code: "INVALID_ARGUMENT",
      details: { argument: "url" },
    });
  expect((await create("https://example.com", await project.newMember("editor"))).error.code).toBe(
    "ROLE_REQUIRED",
  );
  const { subscriptionId } = succeeded(await create("https://example.com"));
  succeeded(
    await project.organization.admin("subscriptions/delete", {
      projectId: project.projectId,
      subscriptionId,
    }),
  );
});

test(
  "1,000 changes give 1,000 events, through kill -9 and a receiver that fails half the time",
  { timeout: 180_000 },
  async () => {
    const { origin, killAndRestart } = await killableGateway(LOOPBACK);
    const project = await newProject({}, origin);
    succeeded(await project.organization.admin("policy/update", { callsPerMinute: 0 }));
    let count = 0;
    const receiver = await subscribedReceiver(project, FILES, () => (count++ % 2 ? 200 : 503));

    const versions = new Set();
    async function writer(name) {
      for (let number = 0; number < 250; number++) {
        const request = {
          operationId: randomUUID(),
          changes: [{ op: "write", path: `${name}${number}`, content: "", fileVersion: null }],
        };
        const attempt = async () => succeeded(await project.call("workspace.files.apply", request));
        versions.add((await vi.waitFor(attempt, { timeout: 60_000, interval: 200 })).manifestVersion);
      }
    }
    const writing = Promise.all(["a", "b", "c", "d"].map(writer));
    await eventually(() => versions.size > 400 && count > 0, 60_000).toBe(true);
    await killAndRestart();
    await writing;

    const distinct = () => new Map(receiver.taken.map(({ id, data }) => [id, data.manifestVersion]));
    const waiting = () => project.sql("SELECT 1 FROM deliveries WHERE due IS NOT NULL LIMIT 1");
    await expect
      .poll(() => letBackOffPass(project).then(waiting), { timeout: 120_000, interval: 500 })
      .toEqual([]);
    expect(distinct().size).toBe(1000);
    expect(new Set(distinct().values())).toEqual(versions);
  },
);
