import { expect, test } from "vitest";
import { eventually } from "../support/eventually.ts";
import { newProject, ownGateway, post } from "../support/gateway.ts";
import { rpc } from "../support/mcp.ts";

const linesOf = (gateway, { response }) =>
  gateway.log
    .map((line) => JSON.parse(line))
    .filter(({ requestId }) => requestId === response.headers.get("x-request-id"));

test("each call is one line with its request ID, and nothing that its caller wrote", async () => {
  const gateway = await ownGateway();
  const { projectId, slug, organization, call } = await newProject(
    { "private.sv": "private" },
    gateway.origin,
  );
  const { organizationId, owner } = organization;
  const read = { organizationId, projectId, action: "workspace.files.read" };
  const overMcp = (name) => rpc(owner, "tools/call", { name, arguments: { projectId, path: "private.sv" } });
  const expected = [
    [await call(read.action, { path: "private.sv" }), { ...read, outcome: "ok" }],
    [await overMcp("workspace_files_read"), { ...read, outcome: "ok" }],
    [await call(read.action, { path: "private.v" }), { ...read, outcome: "FILE_NOT_FOUND" }],
    [
      await call(read.action, { projectId: "private", path: "a" }),
      { organizationId, action: read.action, outcome: "PROJECT_NOT_FOUND" },
    ],
    [await call(read.action, { projectId: slug, path: "private.sv" }), { ...read, outcome: "ok" }],
    [await call("projects.get", { projectId: slug }), { ...read, action: "projects.get", outcome: "ok" }],
    [await overMcp("private"), { organizationId, outcome: "UNKNOWN_TOOL" }],
    [await post(`${gateway.origin}/api/projects/list`, "private"), { outcome: "UNAUTHENTICATED" }],
  ];
  const common = {
    level: "info",
    time: expect.any(String),
    requestId: expect.any(String),
    ms: expect.any(Number),
  };
  for (const [reply, line] of expected)
    await eventually(() => linesOf(gateway, reply)).toEqual([{ ...common, ...line }]);
  expect(gateway.log.join()).not.toMatch(new RegExp(`private|${owner.token}|@`));
});

test("a burst of calls loses no line", async () => {
  const gateway = await ownGateway();
  const { call } = await newProject({}, gateway.origin);
  const replies = await Promise.all(Array.from({ length: 50 }, () => call("workspace.manifest.get")));
  await eventually(() => replies.map((reply) => linesOf(gateway, reply).length)).toEqual(
    replies.map(() => 1),
  );
});

test("a fault is logged with its request ID, and without what caused it", async () => {
  const gateway = await ownGateway({ BONDPAD_LOG: "faults" });
  const project = await newProject({ a: "" }, gateway.origin);
  await project.sql("UPDATE settings SET json = 'secret_content'");
  const { error, response } = await project.call("workspace.settings.get");
  expect([response.status, error.code]).toEqual([500, "INTERNAL"]);
  await eventually(() => gateway.log.map((line) => JSON.parse(line))).toMatchObject([
    { level: "error", requestId: error.details.requestId },
  ]);
  expect(JSON.stringify([error, gateway.log])).not.toContain("secret_");
});
