import { describe, expect, test } from "vitest";
import { newProject, sha256 } from "../support/gateway.ts";
import {
  apply,
  change,
  contents,
  create,
  move,
  numbered,
  read,
  remove,
  replace,
  rewrite,
  STALE,
  stat,
} from "./helpers.ts";

test("a write stores the exact bytes, and returns their version and the new manifestVersion", async () => {
  const project = await newProject();
  const before = await project.manifestVersion();
  const text = "\ufeffa\r\nb\rc\n\0e\u0301";
  const written = await project.write("a.sv", text);
  expect(written).toMatchObject({
    version: sha256(text),
    byteLength: Buffer.byteLength(text),
    manifestVersion: await project.manifestVersion(),
  });
  expect(written.manifestVersion).not.toBe(before);
  expect(await project.bytes("a.sv")).toEqual(Buffer.from(text));
});

test("a null fileVersion only creates, and a version only replaces", async () => {
  const project = await newProject({ a: "old" });
  expect((await project.write("a", "new")).error).toMatchObject({
    code: "FILE_VERSION_CONFLICT",
    applied: "no",
    details: { path: "a", currentVersion: sha256("old") },
  });
  expect((await change(project, rewrite("b", "old", "new"))).error).toMatchObject({
    code: "FILE_VERSION_CONFLICT",
    details: { currentVersion: null },
  });
  await change(project, rewrite("a", "old", "new"));
  expect(await contents(project)).toEqual({ a: "new" });
});

test.each([
  ["a lone surrogate", { content: "a\ud83d" }],
  ["base64 with a foreign character", { content: "YW*j", encoding: "base64" }],
  ["base64 without padding", { content: "YQ", encoding: "base64" }],
  ["base64 that goes on after its padding", { content: "YQ==YQ==", encoding: "base64" }],
  ["base64url", { content: "-_-_", encoding: "base64" }],
  ["an unknown encoding", { encoding: "latin1" }],
  ["no fileVersion", { fileVersion: undefined }],
])("a write with %s is refused, and changes nothing", async (_, args) => {
  const project = await newProject();
  expect((await project.write("a", "text", args)).error.code).toBe("INVALID_ARGUMENT");
  expect(await contents(project)).toEqual({});
});

test.each([rewrite("a", "old", "new"), remove("a", "old"), move("a", "old", "b")])(
  "$op tells a stale file before a stale manifest",
  async (entry) => {
    const project = await newProject({ a: "old" });
    const bothStale = await change(project, { ...entry, fileVersion: STALE, manifestVersion: STALE });
    expect(bothStale.error.code).toBe("FILE_VERSION_CONFLICT");
    expect((await change(project, { ...entry, manifestVersion: STALE })).error).toMatchObject({
      code: "MANIFEST_CONFLICT",
      details: { manifestVersion: await project.manifestVersion() },
    });
    expect(await contents(project)).toEqual({ a: "old" });
  },
);

test.each([remove("a", ""), move("a", "", "b"), replace("a", "", "x", "y")])(
  "$op of a missing file is FILE_NOT_FOUND",
  async (entry) => {
    expect((await change(await newProject(), entry)).error.code).toBe("FILE_NOT_FOUND");
  },
);

test("delete and rename return the new manifestVersion", async () => {
  const project = await newProject({ a: "1", b: "2" });
  for (const entry of [remove("a", "1"), move("b", "2", "b/c")]) {
    expect((await change(project, entry)).manifestVersion).toBe(await project.manifestVersion());
  }
  expect(await contents(project)).toEqual({ "b/c": "2" });
});

test("a rename never overwrites", async () => {
  const project = await newProject({ a: "1", b: "2" });
  for (const newPath of ["a", "b"]) {
    expect((await change(project, move("a", "1", newPath))).error.code).toBe("PATH_CONFLICT");
  }
  expect(await contents(project)).toEqual({ a: "1", b: "2" });
});

describe("modes", () => {
  test.each(["executable", "symlink"])("%s survives a write, an edit and a rename", async (mode) => {
    const project = await newProject();
    await apply(project, [create("a", "1", { mode })]);
    for (const entry of [rewrite("a", "1", "2"), replace("a", "2", "2", "3"), move("a", "3", "b")]) {
      await change(project, entry);
    }
    expect(await stat(project, "b")).toMatchObject({ mode, version: sha256("3") });
  });

  test("a link is never followed", async () => {
    const project = await newProject({ "rtl/top.sv": "top" });
    await apply(project, [create("link", "rtl", { mode: "symlink" })]);
    expect((await read(project, "link")).content).toBe("rtl");
    expect((await read(project, "link/top.sv")).error.code).toBe("FILE_NOT_FOUND");
    expect((await project.write("link/new.sv", "")).error.code).toBe("PATH_CONFLICT");
  });

  test("a link needs a target that a file system could hold", async () => {
    const project = await newProject();
    for (const target of ["", "a\0", "a".repeat(1025)]) {
      const { error } = await apply(project, [create("link", target, { mode: "symlink" })]);
      expect(error.code).toBe("INVALID_ARGUMENT");
    }
  });
});

test.each(["write", "edit"])("of twenty who race to %s one file, one wins", async (op) => {
  const project = await newProject({ a: "old" });
  const manifestVersion = await project.manifestVersion();
  const entry = (text) =>
    op === "edit" ? replace("a", "old", "old", text) : rewrite("a", "old", text, { manifestVersion });
  const replies = await Promise.all(numbered(20, (index) => change(project, entry(`writer ${index}`))));
  expect(replies.filter(({ error }) => error?.code === "FILE_VERSION_CONFLICT")).toHaveLength(19);
  expect(await contents(project)).toEqual({ a: `writer ${replies.findIndex(({ error }) => !error)}` });
});
