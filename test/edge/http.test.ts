import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { Validator } from "@seriousme/openapi-schema-validator";
import { unpackTar } from "modern-tar";
import { describe, expect, inject, test } from "vitest";
import { connection, newOrganization, newProject, sha256, succeeded, tools } from "../support/gateway.ts";

const origin = String(inject("origin"));

test("a read tool answers GET as it answers POST, and no other tool does", async () => {
  const { organization, projectId, call } = await newProject({ "a b.sv": "a\nb\n" });
  const get = async (path, args) =>
    (await organization.owner.get(`/api/${path}?${new URLSearchParams({ projectId, ...args })}`)).json();
  const files = [{ path: "a b.sv", startLine: 2 }];
  expect(await get("workspace/files/read", { path: "a b.sv", offset: "2" })).toEqual(
    await call("workspace.files.read", { path: "a b.sv", offset: 2 }),
  );
  expect(await get("workspace/files/view", { generation: "1", files: JSON.stringify(files) })).toEqual(
    await call("workspace.files.view", { files }),
  );
  expect((await get("projects/delete")).error.code).toBe("METHOD_NOT_ALLOWED");
});

test("a POST with arguments in its URL is refused, not run without them", async () => {
  const { owner } = await newOrganization();
  expect((await owner.call("projects/create?dryRun=true", { name: "Chip" })).error.code).toBe(
    "INVALID_ARGUMENT",
  );
  expect((await owner.call("projects.list")).projects).toEqual([]);
});

test("an unknown tool names the nearest", async () => {
  const { error, response } = await (await newOrganization()).owner.call("workspace.file.read");
  expect(response.status).toBe(404);
  expect(error).toMatchObject({ code: "UNKNOWN_TOOL", details: { nearest: "workspace.files.read" } });
});

test("/api/tools lists what the connection may call", async () => {
  const narrow = await (await newOrganization()).connect({ tools: ["projects.list"] });
  expect((await (await narrow.get("/api/tools")).json()).tools).toMatchObject([
    { name: "projects.list", path: "/api/projects/list" },
  ]);
});

test("a group's handler serves its own routes when mounted alone", async () => {
  const { owner } = await newOrganization();
  const alone = connection(`${origin}/test/alone/browse`, owner.token);
  expect(await alone.call("identity.get")).toEqual(await owner.call("identity.get"));
  expect((await alone.call("projects.list", { limit: 0 })).error.code).toBe("INVALID_ARGUMENT");
  expect((await alone.call("organization.iam")).error.code).toBe("NOT_FOUND");
});

test("the health check and a valid OpenAPI document are public", async () => {
  const get = async (path) => (await fetch(origin + path)).json();
  expect(await get("/health")).toEqual({ status: "ok", version: expect.stringMatching(/^\d+\.\d+\.\d+$/) });
  const document = await get("/api/openapi.json");
  expect(await new Validator().validate(document)).toEqual({ valid: true });
  expect(Object.keys(document.paths)).toHaveLength(tools.length + 3);
  expect(Object.keys((await get("/api/openapi.json?profile=plugin")).paths)).toHaveLength(5 + 3);
  expect((await get("/api/openapi.json?profile=other")).error.code).toBe("INVALID_ARGUMENT");
});

test("the JSON Schema of bondpad.json is public, and is the one in the manual", async () => {
  const served = await (await fetch(`${origin}/api/bondpad.schema.json`)).json();
  expect(served).toEqual(JSON.parse(readFileSync("docs/bondpad.schema.json", "utf8")));
});

describe("downloads", () => {
  const archiveOf = (project, who = project.organization.owner) =>
    who.get(`/api/workspace/archive?projectId=${project.projectId}`);

  test("a file comes whole, as an attachment", async () => {
    const files = {
      "chip.gds": randomBytes(3 << 20),
      'pa"ge é.html': Buffer.from("<script>"),
      empty: Buffer.alloc(0),
    };
    const project = await newProject(files);
    for (const [path, bytes] of Object.entries(files))
      expect(sha256(await project.bytes(path))).toBe(sha256(bytes));
    const { headers } = await project.organization.owner.get(
      `/api/workspace/files/raw?projectId=${project.projectId}&path=pa"ge é.html`,
    );
    expect(Object.fromEntries(headers)).toMatchObject({
      "content-type": "application/octet-stream",
      "content-disposition": "attachment; filename*=UTF-8''pa%22ge%20%C3%A9.html",
    });
    await expect(project.bytes("absent")).rejects.toThrow("FILE_NOT_FOUND");
  });

  test("tar unpacks the archive with its long names, modes and links", async () => {
    const long = `${"deep/".repeat(60)}é.sv`;
    const project = await newProject({ [long]: "wire a;\r\n" });
    const write = (path, content, mode) => ({ op: "write", path, fileVersion: null, content, mode });
    succeeded(
      await project.call("workspace.files.apply", {
        changes: [write("run", "#!/bin/sh", "executable"), write("link", "run", "symlink")],
      }),
    );
    const folder = mkdtempSync(join(inject("scratch"), "tar-"));
    execFileSync("tar", ["-x", "-C", folder], {
      input: Buffer.from(await (await archiveOf(project)).arrayBuffer()),
    });
    expect(readFileSync(join(folder, long), "utf8")).toBe("wire a;\r\n");
    expect(statSync(join(folder, "run")).mode & 0o100).toBe(0o100);
    expect(readlinkSync(join(folder, "link"))).toBe("run");
  });

  test("an archive is one snapshot while writes go on, and leaves nothing pinned", async () => {
    const project = await newProject({ "z.sv": "before" });
    for (let index = 0; index < 6; index++) await project.add({ [`${index}.gds`]: randomBytes(4 << 20) });
    const response = await archiveOf(project);
    succeeded(await project.write("z.sv", "after", { fileVersion: sha256("before") }));
    const entries = await unpackTar(await response.arrayBuffer(), { strict: true });
    expect(entries).toHaveLength(7);
    expect(String(Buffer.from(entries.at(-1).data))).toBe("before");
    await project.clearChanges();
    expect(await project.sql("SELECT count(*) AS blobs FROM blobs")).toEqual([{ blobs: 7 }]);
  });

  test("both are authorized and guarded as workspace.files.read", async () => {
    const project = await newProject({ a: "secret" });
    const codes = async (who) => {
      const responses = [
        await archiveOf(project, who),
        await who.get(`/api/workspace/files/raw?projectId=${project.projectId}&path=a`),
      ];
      return [
        ...new Set(await Promise.all(responses.map(async (response) => (await response.json()).error.code))),
      ];
    };
    const { connect, newPerson, owner } = project.organization;
    expect(await codes(connection(origin, ""))).toEqual(["UNAUTHENTICATED"]);
    expect(await codes(await connect({ tools: ["workspace.files.list"] }))).toEqual(["TOOL_NOT_AVAILABLE"]);
    expect(await codes(await newPerson())).toEqual(["PROJECT_NOT_FOUND"]);
    expect(await codes(await newPerson("admin"))).toEqual(["ROLE_REQUIRED"]);
    await project.protect();
    expect(await codes(owner)).toEqual(["NDA_PROJECT_PROTECTED"]);
  });
});
