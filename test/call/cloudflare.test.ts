// What Cloudflare does and workerd does not, by mocks of its namespaces and of a zone's firewall.
import { randomUUID } from "node:crypto";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import * as z from "zod/mini";
import { checkDeployment } from "../../cli/client/check-deployment.ts";
import { HttpClient } from "../../cli/client/http.ts";
import { dial } from "../../cli/client/socket.ts";
import { runJob } from "../../cli/runner/run-job.ts";
import { uploadPiece } from "../../functions/internal/git-remote.ts";
import { organizationOf, workspaceOf } from "../../shared/call/env.ts";
import { backgroundCaller, invoke } from "../../shared/call/invoke.ts";
import { newOrganizationId } from "../../shared/call/placement.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, post, succeeded, tools } from "../support/gateway.ts";
import { SECRET } from "../support/launch.ts";
import { serveHttp } from "../support/listen.ts";

const RESET = { retryable: true, durableObjectReset: true };

/** Calls a tool through objects whose first calls fail with these flags. A stub that has failed stays broken. */
async function callThrough(name, args, faults) {
  const calls = { organization: 0, workspace: 0 };
  const namespace = (object, value) => ({
    getByName() {
      let broken;
      async function call() {
        broken ??= faults[object]?.[calls[object]++];
        if (broken) throw Object.assign(new Error("secret_"), broken);
        return { value };
      }
      return { call };
    },
  });
  const env = {
    BONDPAD_LOG: "faults",
    DIRECTORY: { getByName: () => ({ getRecord: async () => "" }) },
    ORGANIZATION: namespace("organization", { admission: { projectId: randomUUID() } }),
    WORKSPACE: namespace("workspace", { done: true }),
  };
  const logged = vi
    .spyOn(console, "error")
    .mockClear()
    .mockImplementation(() => {});
  onTestFinished(() => logged.mockRestore());
  const tool = [...tools, uploadPiece].find((each) => each.name === name);
  const outcome = await invoke(backgroundCaller(env, randomUUID(), "", ""), tool, args);
  return { ...outcome, calls, log: logged.mock.calls.map(([line]) => JSON.parse(line)) };
}

test("a read is tried again on a fresh stub, twice at most, and the flags are logged", async () => {
  const read = (...workspace) => callThrough("workspace.manifest.get", {}, { workspace });
  expect(await read(RESET, RESET)).toMatchObject({ value: { done: true }, log: [RESET, RESET] });
  expect(await read(RESET, RESET, RESET)).toMatchObject({
    error: { code: "UNAVAILABLE" },
    calls: { workspace: 3 },
  });
  expect(await read({})).toMatchObject({ error: { code: "INTERNAL" }, calls: { workspace: 1 } });
  expect(await read({ retryable: true, overloaded: true })).toMatchObject({
    error: { code: "cloud_rate_limited", details: { reason: "overloaded", retryAfterSeconds: 5 } },
    calls: { workspace: 1 },
    log: [{ overloaded: true }],
  });
});

test("a change is never sent to its home twice", async () => {
  const change = (faults) =>
    callThrough("workspace.settings.update", { patch: { a: 1 }, settingsVersion: "0".repeat(64) }, faults);
  const maybe = { error: { code: "UNAVAILABLE", applied: "maybe" } };
  expect(await change({ organization: [RESET], workspace: [] })).toMatchObject({
    value: {},
    calls: { organization: 2, workspace: 1 },
  });
  expect(await change({ workspace: [RESET] })).toMatchObject({ ...maybe, calls: { workspace: 1 } });
  const piece = { since: { generation: 1, changes: 0 }, piece: new Uint8Array(1) };
  expect(await callThrough(uploadPiece.name, piece, { workspace: [RESET] })).toMatchObject({
    error: { code: "UNAVAILABLE" },
    calls: { workspace: 1 },
  });
  expect(await callThrough("projects.create", { name: "Chip" }, { organization: [RESET] })).toMatchObject({
    ...maybe,
    calls: { organization: 1 },
  });
});

test("a runner outlasts an overload without a wait that would cost its lease", async () => {
  const lists = { sources: [], includeDirs: [], plusargs: [], modules: [], defines: {}, parameters: {} };
  const plan = {
    ...lists,
    top: "tb",
    stubs: "",
    dumpsWaveform: false,
    operation: "simulate",
    engine: "icarus",
    timeoutSeconds: 9,
  };
  const error = {
    code: "cloud_rate_limited",
    message: "",
    applied: "no",
    details: { retryAfterSeconds: 600 },
  };
  let finishes = 0;
  const url = await serveHttp((request, response) => {
    if (request.url === "/runner/heartbeat") return;
    const isRefused = request.url === "/runner/finish" && finishes++ === 0;
    response
      .writeHead(isRefused ? 429 : 200)
      .end(JSON.stringify(isRefused ? { error } : { leaseId: "lease", plan, files: [] }));
  });
  const client = new HttpClient({ url, waitsWhenLimited: false });
  const run = async () => ({ completed: true, passed: true, summary: "", diagnostics: [], artifacts: [] });
  const shutdown = new AbortController();
  onTestFinished(() => shutdown.abort());
  expect(await runJob(client, [{ name: "icarus", run }], {}, shutdown.signal)).toContain("ended");
  expect(finishes).toBe(2);
});

const namespaceIn = (jurisdiction?) => ({
  jurisdiction: namespaceIn,
  getByName: (name, options) => ({ name, jurisdiction, ...options }),
});

test("an organization and its workspaces lie where it was created, and an older one where it always was", () => {
  const env = { ORGANIZATION: namespaceIn(), WORKSPACE: namespaceIn() };
  for (const [id, place] of [
    [randomUUID(), {}],
    [newOrganizationId({}), {}],
    [newOrganizationId({ jurisdiction: "eu" }), { jurisdiction: "eu" }],
    [newOrganizationId({ location: "me" }), { locationHint: "me" }],
    [
      newOrganizationId({ jurisdiction: "us", location: "wnam" }),
      { jurisdiction: "us", locationHint: "wnam" },
    ],
  ]) {
    expect(organizationOf(env, id)).toEqual({ name: id, ...place });
    expect(workspaceOf(env, id, "p")).toEqual({ name: expect.stringMatching(/^[\w-]{36}\/p$/), ...place });
  }
});

test("workerd takes a location, refuses a new jurisdiction, and opens an ID that has one", async () => {
  const admin = (path, token, body) => post(`${String(inject("origin"))}/admin/${path}`, token, body);
  const create = (place) =>
    admin("organizations/create", SECRET, {
      name: "A",
      ownerName: "B",
      ownerEmail: "b@example.com",
      ...place,
    });
  expect((await create({ jurisdiction: "eu" })).error.code).toBe("NOT_SUPPORTED_HERE");
  succeeded(await admin("policy/get", succeeded(await create({ location: "weur" })).adminToken));
  const restored = {
    organizationId: newOrganizationId({ jurisdiction: "eu" }),
    organizationVersion: 1,
    workspaceVersion: 1,
  };
  expect(await admin("restore/check", SECRET, restored)).toEqual({ exists: false, projects: [] });
});

test("an alarm that was dropped is set again when its object opens", async () => {
  const project = await newProject();
  succeeded(await project.call("workspace.manifest.get"));
  for (const { sql } of [project, project.organization]) {
    await sql("REPLACE INTO timers VALUES ('expireDump', '', 1, 0)");
    await sql("DROP ALARM");
    await sql("EVICT").catch(() => {});
  }
  await project.organization.owner.call("projects.get", { projectId: project.projectId });
  for (const { sql } of [project, project.organization])
    await eventually(() => sql("SELECT * FROM timers WHERE task = 'expireDump'")).toEqual([]);
});

/** A zone whose firewall refuses some user agents, in front of what the checks need of Bondpad. */
async function zone(refuses) {
  const url = await serveHttp(({ headers, url: path }, response) => {
    if (refuses(headers["user-agent"])) response.writeHead(403).end("error code: 1010");
    else if (path === "/health") response.end('{"status":"ok","version":"1"}');
    else response.writeHead(401, { "www-authenticate": 'Bearer resource_metadata="/metadata"' }).end();
  });
  vi.stubEnv("BONDPAD_URL", url);
  return url;
}

test("the command line and the runner name their agent, and doctor finds a firewall", async () => {
  const url = await zone((agent) => !agent);
  await new HttpClient({ url }).get("/health", z.unknown());
  const socket = dial({ url, token: "t" }, "/runner/link", new AbortController().signal, {});
  expect((await socket.closed).status).toBe(401);
  expect(await checkDeployment()).toMatchObject([{ ok: true }, { ok: true }]);

  await zone((agent) => agent.startsWith("Claude-User"));
  expect(await checkDeployment()).toMatchObject([
    { ok: true },
    { ok: false, detail: expect.stringContaining("Block AI bots") },
  ]);
  const closed = await zone(() => true);
  expect(await checkDeployment()).toMatchObject([{ ok: false, detail: expect.stringContaining("firewall") }]);
  await expect(new HttpClient({ url: closed }).get("/health", z.unknown())).rejects.toThrow("firewall");
});
