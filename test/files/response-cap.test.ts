import { expect, test } from "vitest";
import { KiB } from "../../shared/base/limits.ts";
import { newProject, sha256, succeeded } from "../support/gateway.ts";
import { rpc } from "../support/mcp.ts";
import { create, listPaths, numbered, readChunks } from "./helpers.ts";

/** A quote is the dearest character that a path can hold, and a control character the dearest in a file. */
const dearPath = (index) => String(index).padStart(4, "0").padEnd(1024, '"');
const DEAR_LINE = `${"\u0001".repeat(50)}\n`;
const filesAt = (paths, content) => Object.fromEntries(paths.map((path) => [path, content]));

/** The project as MCP serves it. Every reply must be within the cap as sent. */
function overMcp(project, { copies = 2 } = {}) {
  async function call(name, args) {
    const reply = await rpc(project.organization.owner, "tools/call", { name, arguments: args });
    expect(Buffer.byteLength(JSON.stringify(reply))).toBeLessThanOrEqual(128 * KiB);
    const { structuredContent, content } = reply.result;
    if (!structuredContent) return JSON.parse(content[0].text);
    if (copies === 2) expect(JSON.parse(content[0].text)).toEqual(structuredContent);
    else expect(content[0].text).toContain("structuredContent");
    return structuredContent;
  }
  return { call: project.callAs({ call }) };
}

test("a chunk of control characters ends early, and the next goes on from there", async () => {
  const text = "\u0001".repeat(30_000);
  const chunks = await readChunks(overMcp(await newProject({ [dearPath(0)]: text })), dearPath(0));
  expect(chunks.map((chunk) => chunk.content).join("")).toBe(text);
  expect(chunks[0].content.length).toBeGreaterThan(9000);
});

test("a page of long paths ends early, and the next goes on from there", async () => {
  const paths = numbered(60, dearPath);
  expect(await listPaths(overMcp(await newProject(filesAt(paths, ""))), { limit: 200 })).toEqual(paths);
});

test("twenty views of control characters each show some lines", async () => {
  const paths = numbered(20, (index) => `f${index}`);
  const project = overMcp(await newProject(filesAt(paths, DEAR_LINE.repeat(500))));
  const { files } = await project.call("workspace.files.view", { files: paths.map((path) => ({ path })) });
  expect(files.filter((file) => file.nextLine > 2 && !file.truncated)).toHaveLength(20);
});

test.each([
  ["saved", DEAR_LINE.repeat(500), { text: expect.stringContaining(DEAR_LINE) }],
  ["missing", undefined, { error: { code: "FILE_NOT_FOUND" } }],
])("twenty views of %s files with long paths answer for those that fit", async (_, content, first) => {
  const paths = numbered(20, dearPath);
  const project = overMcp(await newProject(content ? filesAt(paths, content) : {}));
  const { files } = succeeded(
    await project.call("workspace.files.view", { files: paths.map((path) => ({ path })) }),
  );
  expect(files).toHaveLength(20);
  expect(files[0]).toMatchObject({ path: paths[0], ...first });
  expect(files[19].error.code).toBe("COMPLEXITY_LIMIT_EXCEEDED");
});

test.each([
  ["short", (index) => `f${index}`],
  ["long", dearPath],
])("1,000 changes with %s paths are all made, and named as far as they fit", async (_, pathOf) => {
  const project = overMcp(await newProject());
  const paths = numbered(1000, pathOf);
  const { changed, files } = await project.call("workspace.files.apply", {
    changes: paths.map((path) => create(path, "")),
  });
  expect(changed).toBe(1000);
  expect(files.length).toBeGreaterThan(10);
  expect(files).toEqual(paths.slice(0, files.length).map((path) => ({ path, version: sha256("") })));
  expect((await project.call("workspace.manifest.get")).fileCount).toBe(1000);
});

test("an edit's diff and its refusals fit", async () => {
  const [path, text] = [dearPath(0), `a${"\u0001".repeat(2000)}\n`.repeat(200)];
  const project = overMcp(await newProject({ [path]: text }));
  const edit = (oldText, all) =>
    project.call("workspace.files.edit", {
      path,
      fileVersion: sha256(text),
      edits: [{ oldText, newText: "b", all }],
    });
  expect((await edit("\u0002".repeat(100_000))).error.code).toBe("EDIT_NOT_FOUND");
  expect((await edit("\u0001")).error.code).toBe("EDIT_AMBIGUOUS");
  expect((await edit("a", true)).diffTruncated).toBe(true);
});

test("96 KiB of settings are sent once, whole", async () => {
  const project = await newProject();
  const settings = { a: '"'.repeat(24 * KiB - 4), b: '"'.repeat(24 * KiB - 4) };
  for (const [key, value] of Object.entries(settings)) {
    const { settingsVersion } = await project.call("workspace.settings.get");
    succeeded(await project.call("workspace.settings.update", { patch: { [key]: value }, settingsVersion }));
  }
  expect((await overMcp(project, { copies: 1 }).call("workspace.settings.get")).settings).toEqual(settings);
});
