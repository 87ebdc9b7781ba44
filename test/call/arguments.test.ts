import { randomUUID } from "node:crypto";
import { beforeEach, describe, expect, test } from "vitest";
import { newProject, sha256, succeeded } from "../support/gateway.ts";
import { callTool, mcpClient, rpc } from "../support/mcp.ts";

let project;
beforeEach(async () => {
  project = await newProject({ "a.sv": "a", "b.sv": "b" });
});

const overMcp = async () => {
  const client = await mcpClient(project.organization.owner);
  return project.callAs({ call: (name, args) => callTool(client, name, args) });
};

describe.each([
  ["HTTP", () => project.call],
  ["MCP", overMcp],
])("loose values over %s", (_, connect) => {
  test("numbers, booleans and arrays may come as strings", async () => {
    const call = await connect();
    expect((await call("workspace.files.list", { limit: "1" })).files).toHaveLength(1);
    const edits = JSON.stringify([{ oldText: "a", newText: "b", all: "true" }]);
    succeeded(
      await call("workspace.files.edit", {
        generation: "1",
        path: "a.sv",
        fileVersion: sha256("a"),
        edits,
        dryRun: "false",
      }),
    );
    expect(String(await project.bytes("a.sv"))).toBe("b");
  });

  test.each([null, "", "null"])("%j for a cursor is left out", async (after) => {
    expect(
      (await (await connect())("workspace.files.list", { after, glob: null, folder: "" })).files,
    ).toHaveLength(2);
  });

  test("null for an optional argument gives its default", async () => {
    expect(
      await (
        await connect()
      )("workspace.files.read", { path: "a.sv", encoding: null, offset: "" }),
    ).toMatchObject({ encoding: "utf-8", offset: 0 });
  });

  test.each(["null", "[1]", "42", "true", ""])(
    'the text %j stays that text, and a fileVersion of "null" creates',
    async (content) => {
      const changes = [{ op: "write", path: "null", fileVersion: "null", content }];
      succeeded(await (await connect())("workspace.files.apply", { changes }));
      expect(String(await project.bytes("null"))).toBe(content);
    },
  );

  test("a query of digits stays text", async () => {
    succeeded(await project.call("projects.update", { name: "Chip 42" }));
    expect((await (await connect())("projects.list", { query: "42" })).projects).toHaveLength(1);
  });

  test("a patch may come as a string, and nothing inside it is repaired", async () => {
    const call = await connect();
    const patch = { count: "1", empty: "", text: "null" };
    const { settingsVersion } = await call("workspace.settings.get");
    succeeded(await call("workspace.settings.update", { settingsVersion, patch: JSON.stringify(patch) }));
    expect((await call("workspace.settings.get")).settings).toEqual(patch);
  });
});

test("no arguments at all are an empty object", async () => {
  const { owner } = project.organization;
  expect((await owner.call("projects.list", "")).projects).toHaveLength(1);
  for (const params of [{}, { arguments: null }, { arguments: "{}" }]) {
    const { result } = await rpc(owner, "tools/call", { name: "projects_list", ...params });
    expect(result.structuredContent.projects).toHaveLength(1);
  }
});

test.each([
  ["workspace.files.read", { file_path: "a.sv" }, "file_path is not a known argument. Did you mean path?"],
  ["workspace.files.read", { path: "a.sv", userId: randomUUID() }, "userId is not a known argument"],
  ["workspace.files.read", {}, "path is required."],
  ["workspace.files.read", { path: "a.sv", projectId: undefined }, "projectId is required."],
  [
    "workspace.files.read",
    { path: "a.sv", projectId: "My Chip" },
    "projectId must be a project's ID or slug",
  ],
  ["workspace.files.read", { path: "a.sv", offset: "AbC_cursor" }, "offset must be a number."],
  ["workspace.files.read", { path: "a.sv", offset: 16_777_217 }, "offset must be at most 16,777,216."],
  ["workspace.files.read", { path: "a.sv", encoding: "utf8" }, 'encoding must be "utf-8" or "base64".'],
  [
    "workspace.files.view",
    { files: [{ path: "a.sv", start_line: 1 }] },
    "files[0].start_line is not a known argument. Did you mean startLine?",
  ],
  ["workspace.files.view", { path: "a.sv" }, "path is not a known argument. Put it in an entry of files"],
  ["workspace.files.view", { files: "[{" }, "files is not valid JSON"],
  [
    "workspace.files.view",
    { files: Array.from({ length: 21 }, () => ({ path: "a" })) },
    "files has 21 entries, and at most 20",
  ],
  ["workspace.manifest.get", { generation: 0 }, "generation must be at least 1."],
])("%s with %j says what is wrong", async (tool, args, message) => {
  const { error, response } = await project.call(tool, args);
  expect(response.status).toBe(400);
  expect(error).toMatchObject({
    code: "INVALID_ARGUMENT",
    applied: "no",
    message: expect.stringContaining(message),
  });
});

describe("a request body", () => {
  const send = (body) => project.organization.owner.call("projects.create", body);

  test.each([
    ["that is not JSON", '{"name": ', "not valid JSON"],
    ["that is not an object", "[]", "arguments must be an object"],
    ["that is not UTF-8", Buffer.from('{"name": "\xa9"}', "latin1"), "not UTF-8"],
    ["that nests 65 deep", `{"name":${"[".repeat(64)}${"]".repeat(64)}}`, "more than 64 levels"],
    ["that nests 100,000 deep", "[".repeat(100_000) + "]".repeat(100_000), "more than 64 levels"],
  ])("%s is refused", async (_, body, message) => {
    expect((await send(body)).error).toMatchObject({
      code: "INVALID_ARGUMENT",
      message: expect.stringContaining(message),
    });
  });

  test("may start with a byte-order mark", async () => {
    expect(await send('\ufeff{"name": "Marked"}')).toMatchObject({ slug: "marked" });
  });

  test("may have 12 MiB and no more, on either route", async () => {
    const padded = (length) => '{"name": "Large"}'.padEnd(length);
    expect(await send(padded(12 << 20))).toMatchObject({ slug: "large" });
    for (const { error, response } of [
      await send(padded((12 << 20) + 1)),
      await rpc(project.organization.owner, "tools/call", {
        name: "projects_create",
        arguments: { name: padded(12 << 20) },
      }),
    ]) {
      expect([response.status, error.code]).toEqual([413, "REQUEST_TOO_LARGE"]);
    }
  });
});

test("when several things are wrong, the earliest check decides", async () => {
  const { organization, projectId } = project;
  const person = await organization.newPerson();
  const args = { generation: 9, path: "../a.sv", fileVersion: sha256("old"), manifestVersion: sha256("old") };
  const codes = [];
  const next = async (mend) => {
    await mend();
    codes.push((await project.callAs(person)("workspace.files.delete", args)).error.code);
  };
  const setEpoch = (epoch) =>
    organization.sql(`UPDATE accounts SET epoch = ${epoch} WHERE id = '${person.userId}'`);
  await organization.admin("policy/update", { callsPerMinute: 1, deny: ["workspace.files.delete"] });
  await person.call("identity.get");
  await project.protect();

  await next(() => setEpoch(2));
  await next(() => setEpoch(1));
  await next(() => organization.admin("policy/update", { callsPerMinute: 0 }));
  await next(() => organization.admin("policy/update", { allow: ["workspace.files.delete"] }));
  await next(() => (args.path = "a.sv"));
  await next(() => project.call("members.set", { projectId, userId: person.userId, role: "viewer" }));
  await next(() => project.call("members.set", { projectId, userId: person.userId, role: "editor" }));
  await next(() => project.sql("UPDATE guard SET protected = 0"));
  await next(() => (args.generation = 1));
  expect(codes).toEqual([
    "cloud_reauthorization_required",
    "cloud_rate_limited",
    "TOOL_NOT_AVAILABLE",
    "INVALID_PATH",
    "PROJECT_NOT_FOUND",
    "ROLE_REQUIRED",
    "NDA_PROJECT_PROTECTED",
    "GENERATION_CONFLICT",
    "FILE_VERSION_CONFLICT",
  ]);
});
