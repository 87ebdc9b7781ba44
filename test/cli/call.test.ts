import { randomBytes } from "node:crypto";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { sha256 } from "../../shared/base/hash.ts";
import { Home, numberedFiles, type Server } from "./harness.ts";
import { meddle } from "./mock-servers.ts";

const LONG_TEXT = `\uFEFF${"é😀\r\n".repeat(10_000)}`;
const BINARY = randomBytes(40_000);

const home = new Home();
let server: Server;
beforeAll(async () => {
  const files = {
    "long.txt": LONG_TEXT,
    "blob.bin": BINARY,
    "top.sv": "module top;\n",
    ...numberedFiles(30),
  };
  server = await home.serve([home.folder("design", files)]);
});
afterAll(() => home.remove());

const call = (...args: string[]) => home.run(["call", ...args]);
const admin = (...args: string[]) => home.run(["admin", ...args]);

describe("call", () => {
  test("starts a runtime without an operationId, and prints a command's output as it is", async () => {
    expect((await call("runtime.start")).stdout).toContain("running");
    const ran = await call("terminals.run", "command=seq 2; ln -s /etc out; exit 3");
    expect(ran.stdout).toMatch(/^1\n2\n\[out: It is a link.*\]\n\[exit code 3\]\n$/);
  });

  test("takes either spelling of a tool, and a project by slug or by default", async () => {
    for (const args of [
      ["projects.get"],
      ["projects_get", "projectId=design"],
      ["projects.get", "project=design"],
    ]) {
      expect((await call(...args, "--json")).json).toMatchObject({ projectId: server.projectId });
    }
    expect((await call("projects.get", "--project", "desing")).stderr).toContain("Name one of: design");
  });

  test("--all joins text, base64 and lists exactly", async () => {
    expect((await call("workspace.files.read", "path=long.txt", "--all")).bytes).toEqual(
      Buffer.from(LONG_TEXT),
    );
    const binary = await call("workspace.files.read", "path=blob.bin", "encoding=base64", "--all", "--json");
    expect(binary.json).toMatchObject({ content: BINARY.toString("base64"), offset: 0, nextOffset: null });
    expect(
      (await call("workspace.files.list", "glob=rtl/**", "limit=7", "--all", "--json")).json.files,
    ).toHaveLength(30);
  });

  test("prints a hierarchy as a tree, matches as path:line:column, and an outline as a table", async () => {
    const source =
      "module soc (input clk);\n  core a ();\n  core b ();\nendmodule\nmodule core;\n  alu c ();\nendmodule\n";
    await home.run(["push", home.folder("tree", { "soc.sv": source })]);
    const printed = async (...args: string[]) =>
      (await call(...args, "project=tree")).stdout.replaceAll(/ +(?=soc.sv)/g, " ");
    expect(await printed("sources.hierarchy", "limit=2", "--all")).toBe(
      "soc soc.sv:1\n├─ a: core soc.sv:2\n│  └─ c: alu (missing) soc.sv:6\n└─ b: core (repeated) soc.sv:3\n",
    );
    expect(await printed("sources.search", "query=alu")).toBe("soc.sv:6:3:  alu c ();\n");
    expect(await printed("sources.outline", "module=soc")).toMatch(
      /^module soc \(soc.sv:1\)\n +input +clk\n/,
    );
  });

  test("without --all, says that there is more", async () => {
    expect((await call("workspace.files.read", "path=long.txt")).stderr).toMatch(/--all.*offset=\d+/);
  });

  test.each([
    ["is rewritten", "b".repeat(40_000)],
    ["shrinks", "short"],
  ])("--all starts again when the file %s during the read", async (path, content) => {
    const write = (change: object) =>
      server.call("workspace.files.apply", {
        projectId: server.projectId,
        generation: 1,
        changes: [{ op: "write", path, ...change }],
      });
    const original = "a".repeat(40_000);
    await write({ content: original, fileVersion: null });
    let rewritten: Promise<unknown> | undefined;
    const env = await meddle(server, {
      async before(_, body) {
        if (body.includes('"offset"'))
          await (rewritten ??= write({ content, fileVersion: sha256(original) }));
      },
    });
    const read = await home.run(["call", "workspace.files.read", "project=design", `path=${path}`, "--all"], {
      env,
    });
    expect(read.stdout).toBe(content);
  });

  test("fills in the versions, and takes bytes or JSON from standard input", async () => {
    const write = [
      "call",
      "workspace.files.write",
      "path=new.bin",
      "fileVersion=null",
      "--stdin",
      "content",
      "--json",
    ];
    expect((await home.run(write, { input: BINARY })).json).toMatchObject({ version: sha256(BINARY) });

    const input = JSON.stringify({
      fileVersion: sha256("module top;\n"),
      edits: [{ oldText: "top", newText: "chip" }],
    });
    const edit = await home.run(["call", "workspace.files.edit", "path=top.sv", "--stdin-json"], { input });
    expect(edit.stdout).toContain("-module top;\n+module chip;\n");
    const view = await call("workspace.files.view", 'files=[{"path":"top.sv"},{"path":"absent.sv"}]');
    expect(view.stdout).toMatch(/^==> top.sv <==\n.*1.*module chip;\n[^]*==> absent.sv <==\n./);
  });

  test("prints lists as tables", async () => {
    expect((await call("projects.list")).stdout).toMatch(/^projectId +slug .*\n[0-9a-f-]{36} +design /);
    expect((await call()).stdout).toMatch(/^workspace\.files\.read +\w/m);
  });

  test("fails with the server's reason", async () => {
    const missing = await call("workspace.files.read", "path=absent.sv", "--json");
    expect(missing).toMatchObject({ status: 1, stderr: expect.stringContaining("FILE_NOT_FOUND") });
    expect(missing.json).toMatchObject({ error: { code: "FILE_NOT_FOUND", applied: "no" } });
    expect((await call("projects.lst")).stderr).toContain("UNKNOWN_TOOL");
    const badToken = await home.run(["call", "projects.list"], { env: { BONDPAD_TOKEN: "wrong" } });
    expect(badToken.stderr).toMatch(/UNAUTHENTICATED[^]*BONDPAD_TOKEN/);
  });
});

describe("admin", () => {
  test("lists the server's operations, and refuses others", async () => {
    expect((await admin()).stdout).toMatch(/^users create .*email=/m);
    expect(await admin("users", "invent")).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("no operation"),
    });
  });

  test("takes a slug and a comma-separated list", async () => {
    const tools = "tools=projects.get,workspace.files.list";
    const { token } = (await admin("tokens", "create", "name=ci", tools, "projectId=design", "--json")).json;
    const env = { BONDPAD_URL: server.url, BONDPAD_TOKEN: String(token) };
    expect((await home.run(["call", "--json"], { env })).json.tools).toHaveLength(2);
    expect((await home.run(["call", "workspace.files.list"], { env })).stdout).toContain("long.txt");
  });

  test("makes a second organization with the local server's secret", async () => {
    const details = ["name=Second", "ownerEmail=owner@second.example", "ownerName=Owner"];
    const { adminToken } = (await admin("organizations", "create", ...details, "--json")).json;
    const env = { BONDPAD_ADMIN_TOKEN: String(adminToken) };
    const { token } = (
      await home.run(["admin", "tokens", "create", "name=t", "profile=full", "--json"], { env })
    ).json;
    const listed = await home.run(["call", "projects.list", "--json"], {
      env: { BONDPAD_TOKEN: String(token) },
    });
    expect(listed.json).toMatchObject({ projects: [] });
  });
});
