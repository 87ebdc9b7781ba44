import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, globSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { serveHttp } from "../../support/listen.ts";
import { Home, snapshot, writeFiles } from "../harness.ts";
import { statusOf } from "../mock-servers.ts";

let home: Home;
beforeEach(() => void (home = new Home()));
afterEach(() => home.remove());

const answers = (url: string) =>
  fetch(`${url}/health`).then(
    ({ ok }) => ok,
    () => false,
  );
const dataFile = () => join(home.path, "data/bondpad/serve.json");

test("the first start makes private tokens and the sample, and later starts keep them", async () => {
  const first = await home.serve();
  expect(statSync(join(home.path, "data/bondpad")).mode & 0o777).toBe(0o700);
  expect(statSync(dataFile()).mode & 0o777).toBe(0o600);
  await home.run(["pull", "sample-uart"]);
  expect(snapshot(join(home.path, "sample-uart"))).toEqual(
    snapshot(join(import.meta.dirname, "../../../cli/sample")),
  );

  const rival = await home.run(["serve", "--port", "0"]);
  expect(rival).toMatchObject({ status: 1, stderr: expect.stringContaining(`process ${first.pid}`) });
  expect(await first.stop("SIGINT")).toBe(0);
  expect(await answers(first.url)).toBe(false);
  expect(first.log()).not.toContain(first.token);

  const { token, adminToken, projectId } = first;
  expect(await home.serve()).toMatchObject({ token, adminToken, projectId });
});

test("a later start without a folder adds no sample", async () => {
  const first = await home.serve([home.folder("chip", { "top.sv": "" }), "--no-runner"]);
  await first.stop();
  const second = await home.serve(["--no-runner"]);
  expect(second.projectId).toBe(first.projectId);
  expect(await second.call("projects.list")).toMatchObject({ projects: [{ slug: "chip" }] });
});

test("after kill -9 amid writes, a restart on the same port has every acknowledged one", async () => {
  const server = await home.serve();
  const { projectId } = server;
  const acknowledged: Record<string, string> = {};
  const writers = ["a", "b", "c", "d"].map(async (writer) => {
    for (let n = 0; ; n++) {
      const path = `${writer}/${n}.sv`;
      const changes = [{ op: "write", path, content: `// ${path}`, fileVersion: null }];
      await server.call("workspace.files.apply", { projectId, generation: 1, changes });
      acknowledged[path] = `// ${path}`;
    }
  });
  const stopped = Promise.allSettled(writers);
  await vi.waitUntil(() => Object.keys(acknowledged).length >= 100, { timeout: 20_000 });
  await server.stop("SIGKILL");
  await stopped;

  expect((await home.run(["call", "projects.list"])).stderr).toContain("No server is running");
  await home.serve(["--port", server.port]);
  await home.run(["pull", "sample-uart"]);
  expect(snapshot(join(home.path, "sample-uart"))).toMatchObject(acknowledged);
});

test("workerd ends even when its supervisor is killed outright", async () => {
  const server = await home.serve();
  const supervisor = Number(execFileSync("pgrep", ["-P", String(server.pid)], { encoding: "utf8" }));
  expect(supervisor).toBeGreaterThan(1);
  process.kill(supervisor, "SIGKILL");
  await expect.poll(() => answers(server.url)).toBe(false);
  await expect.poll(server.log).toContain("workerd stopped unexpectedly");
});

test("a first start that is killed half-way is finished by the next", async () => {
  const first = home.spawn(["serve", "--port", "0"]);
  const hasOrganization = () =>
    existsSync(dataFile()) && readFileSync(dataFile(), "utf8").includes("organizationId");
  await vi.waitUntil(hasOrganization, { interval: 2, timeout: 20_000 });
  first.kill("SIGKILL");
  await once(first, "close");

  const server = await home.serve();
  expect(await server.call("projects.list")).toMatchObject({ projects: [{ projectId: server.projectId }] });
  const top = await home.run(["call", "workspace.files.read", "path=rtl/uart_top.sv"]);
  expect(top.stdout).toContain("module uart_top");
});

test("tokens that no longer work are replaced", async () => {
  const first = await home.serve();
  const { user } = await first.call("identity.get");
  await first.admin("users/sign-out", { userId: Object(user).id });
  expect((await home.run(["call", "projects.list"])).stderr).toContain("Restart `bondpad serve`");
  await first.stop();

  const second = await home.serve();
  expect(await second.call("projects.list")).toMatchObject({ projects: [{ slug: "sample-uart" }] });
  expect(second.log()).toMatch(/admin token no longer worked[^]*stored token no longer worked/);
});

test("a tool that an upgrade added is named, and stays off until it is approved", async () => {
  const first = await home.serve();
  await first.stop();
  // The organization now looks as if it had been made before the tool existed.
  for (const file of globSync(join(home.path, "data/bondpad/state/**/*Organization/*.sqlite"))) {
    if (file.endsWith("metadata.sqlite")) continue;
    const database = new DatabaseSync(file);
    database.exec("DELETE FROM tool_policy WHERE tool = 'organization.iam'");
    database.close();
  }

  const upgraded = await home.serve();
  await expect(upgraded.call("organization.iam")).rejects.toThrow("TOOL_NOT_AVAILABLE");
  expect(upgraded.log()).toContain("1 new tool: organization.iam");
  await upgraded.stop();

  const approved = await home.serve(["--approve-new-tools"]);
  expect(JSON.stringify(await approved.call("organization.iam"))).toContain("owner");
  expect(approved.token).toBe(first.token);
});

test("a folder is pushed at each start, without the data folder in it, and conflicts do not stop the server", async () => {
  const design = home.folder("design", { "top.sv": "first" });
  const args = [design, "--data", join(design, "server-data")];
  const first = await home.serve(args);
  const project = { projectId: first.projectId };
  expect(await first.call("workspace.files.list", project)).toMatchObject({ files: [{ path: "top.sv" }] });
  await home.run(["pull", "other", "--project", "design"]);
  await home.run(["push", home.folder("other", { "top.sv": "theirs" })]);
  await first.stop();

  writeFiles(design, { "top.sv": "ours" });
  const second = await home.serve(args);
  expect(await second.call("workspace.files.read", { ...project, path: "top.sv" })).toMatchObject({
    content: "theirs",
  });
  expect(second.projectId).toBe(first.projectId);
  expect(second.log()).toContain("Conflict top.sv: changed in both");
});

test("behind the proxy, the Worker gets the environment's variables and answers only to its own names", async () => {
  const secret = "s".repeat(32);
  const env = { BONDPAD_SECRET: secret, BONDPAD_DISABLED_TOOLS: "projects.delete" };
  const server = await home.serve(["--public-url", "https://rtl.example"], env);
  await expect(server.call("projects.delete", { projectId: server.projectId })).rejects.toThrow(
    "TOOL_NOT_AVAILABLE",
  );
  expect(readFileSync(dataFile(), "utf8")).not.toContain(secret);
  expect(await statusOf(server.url, "/api/tools", { host: "rtl.example" })).toBe(401);
  expect(await statusOf(server.url, "/api/tools", { host: "other.example" })).toBe(403);
});

test("a port in use is named as the cause", async () => {
  const { port } = new URL(await serveHttp((_, response) => response.end()));
  for (const flags of [[], ["--host", "127.0.0.1"]]) {
    const outcome = await home.run(["serve", "--port", port, ...flags]);
    expect(outcome).toMatchObject({ status: 1, stderr: expect.stringContaining(`Port ${port} is in use`) });
  }
});

test.each([
  [["serve", "nowhere"], {}, "There is no folder nowhere"],
  [["serve", "--port", "http"], {}, "from 0 to 65535"],
  [["serve", "--public-url", "https://rtl.example/path"], {}, "without a path"],
  [["serve", "--port", "0"], { BONDPAD_SECRET: "short" }, "shorter than 32"],
  [["push", "."], {}, "No server is running"],
  [["push", "."], { BONDPAD_URL: "localhost:8787" }, "not an HTTP address"],
])("%j with %j fails and says why", async (args, env, cause) => {
  expect(await home.run(args, { env })).toMatchObject({
    status: 1,
    stdout: "",
    stderr: expect.stringContaining(cause),
  });
});

test("as a service it logs no credential, and limits each of a trusted proxy's callers", async () => {
  const flags = ["--port", "0", "--quiet", "--trust-proxy", "127.0.0.1", "--no-runner"];
  const child = home.spawn(["serve", ...flags], { BONDPAD_PUBLIC_RATE: "2" });
  let output = "";
  for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
  await vi.waitFor(() => expect(output).toMatch(/running at \S+\n/), 30_000);
  const url = /running at (\S+)/.exec(output)[1];

  const statuses = [];
  for (const caller of ["192.0.2.1", "192.0.2.1", "192.0.2.7, 192.0.2.1", "192.0.2.2"]) {
    const request = { method: "POST", headers: { "x-forwarded-for": caller } };
    statuses.push((await fetch(`${url}/admin/organizations/create`, request)).status);
  }
  expect(statuses).toEqual([401, 401, 429, 401]);
  const { signInUrl } = (await home.run(["admin", "users", "sign-in-link", "--json"])).json;
  expect(signInUrl).toContain(url);
  expect(output).not.toMatch(/bondpad_|\/console/);
});
