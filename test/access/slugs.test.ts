// A project's slug serves for its ID.
import { randomBytes, randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { newProject, succeeded } from "../support/gateway.ts";
import { callTool, mcpClient } from "../support/mcp.ts";

test("results, cursors, receipts and audit records have the ID, in whatever case the slug came", async () => {
  const { organization, projectId, call } = await newProject({ a: "", b: "" });
  const first = await call("workspace.files.list", { projectId: "CHIP", limit: 1 });
  expect(first.projectId).toBe(projectId);
  expect((await call("workspace.files.list", { after: first.nextCursor })).files).toMatchObject([
    { path: "b" },
  ]);

  for (const [name, args] of [
    ["workspace.files.write", { path: "c", content: "", fileVersion: null }],
    ["projects.update", { name: "Renamed" }],
  ]) {
    const change = { ...args, operationId: randomUUID() };
    succeeded(await call(name, { ...change, projectId: "chip" }));
    expect(await call(name, change)).toMatchObject({ projectId, replayed: true });
    const { records } = await organization.admin("audit/list", { projectId: "chip", tool: name });
    expect(records).toContainEqual(expect.objectContaining({ projectId, outcome: "ok" }));
  }
  expect((await organization.admin("audit/list", { projectId: "absent" })).error.code).toBe(
    "PROJECT_NOT_FOUND",
  );
  succeeded(await organization.admin("projects/reset", { projectId: "chip", confirm: "chip" }));
  expect((await call("workspace.files.list", { generation: 1 })).error.code).toBe("GENERATION_CONFLICT");
});

test("a hidden project's slug is refused as an absent one is", async () => {
  const stranger = await (await newProject()).organization.newPerson();
  async function repliesFor(projectId) {
    const pinned = await mcpClient(stranger, `/mcp/plugin?project=${projectId}`);
    const replies = [
      await stranger.call("projects.get", { projectId }),
      await stranger.admin("tokens/create", { name: "pinned", profile: "read", projectId }),
      await (await stranger.get(`/api/workspace/archive?projectId=${projectId}`)).json(),
      await callTool(pinned, "workspace_files_list"),
    ];
    expect((await callTool(pinned, "projects_list")).projects).toEqual([]);
    return replies.map(({ error }) => error);
  }
  const absent = await repliesFor("absent");
  expect(new Set(absent.map(({ code }) => code))).toEqual(new Set(["PROJECT_NOT_FOUND"]));
  expect(await repliesFor("chip")).toEqual(absent);
});

test("what looks like an ID is never a slug", async () => {
  const { organization, projectId, call } = await newProject();
  const unused = randomUUID();
  for (const slug of [projectId, unused])
    succeeded(await organization.owner.call("projects.create", { name: "Lookalike", slug }));
  expect(await call("projects.get")).toMatchObject({ projectId, slug: "chip" });
  expect((await call("projects.get", { projectId: unused })).error.code).toBe("PROJECT_NOT_FOUND");
});

test("a slug pins a URL to whichever project has it, and a token to the one that had it", async () => {
  const { organization, projectId, call } = await newProject();
  const other = await organization.newProject();
  const token = await organization.connect({ projectId: "chip" });
  const url = await mcpClient(organization.owner, "/mcp?groups=browse,tests&project=Chip");
  for (const get of [
    (args) => token.call("projects.get", args),
    (args) => callTool(url, "projects_get", args),
  ]) {
    for (const args of [{}, { projectId }, { projectId: "chip" }])
      expect(await get(args)).toMatchObject({ projectId });
    expect((await get({ projectId: other.slug })).error.code).toBe("PROJECT_NOT_FOUND");
  }
  expect((await callTool(url, "projects_list")).projects).toMatchObject([{ projectId }]);
  expect((await callTool(url, "tests_list")).projectId).toBe(projectId);

  succeeded(await call("projects.update", { slug: "renamed" }));
  succeeded(await other.call("projects.update", { slug: "chip" }));
  expect((await callTool(url, "projects_get")).projectId).toBe(other.projectId);
  expect((await token.call("projects.get", {})).projectId).toBe(projectId);
  expect((await token.call("projects.get", { projectId: "chip" })).error.code).toBe("PROJECT_NOT_FOUND");
});

test("downloads and the Git remote take a slug, and a download outlasts it", async () => {
  const layout = randomBytes(4 << 20);
  const { organization, call, sql } = await newProject({ "0.gds": layout, a: "text" });
  const { owner } = organization;
  expect((await owner.get("/git/chip.git/info/refs?service=git-upload-pack")).status).toBe(200);
  expect(await (await owner.get("/api/workspace/files/raw?projectId=chip&path=a")).text()).toBe("text");

  // More than the sockets on the way can hold, so that pieces are still to be read after the renaming.
  await sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 7)
             INSERT INTO files SELECT i || '.gds', blob_id, mode, updated_at, bucket, i FROM files, n WHERE path = '0.gds'`);
  const download = await owner.get("/api/workspace/archive?projectId=chip");
  succeeded(await call("projects.update", { slug: "renamed" }));
  succeeded(await owner.call("projects.create", { name: "Chip" }));
  expect((await download.arrayBuffer()).byteLength).toBeGreaterThan(8 * layout.length);
});
