import * as fc from "fast-check";
import { expect, test } from "vitest";
import { newOrganization, newProject, sha256 } from "../support/gateway.ts";
import { apply, byBytes, create, listPages, listPaths, numbered, remove, runs } from "./helpers.ts";

const emptyFiles = (paths) => Object.fromEntries(paths.map((path) => [path, ""]));
const list = (project, args) => project.call("workspace.files.list", args);

test("lists each file's whole path, size, version and mode", async () => {
  const project = await newProject({ "rtl/top.sv": "é" });
  expect(await list(project)).toEqual({
    projectId: project.projectId,
    generation: 1,
    files: [{ path: "rtl/top.sv", byteLength: 2, version: sha256("é"), mode: "file" }],
    manifestVersion: await project.manifestVersion(),
    nextCursor: null,
  });
});

test("orders paths by UTF-8 bytes, not by UTF-16 or by folder", async () => {
  const ordered = ["Z", "a.b", "a/b", "a0", "é", "\uff5e", "😀"];
  expect(await listPaths(await newProject(emptyFiles(ordered.toReversed())))).toEqual(ordered);
});

test("a page has 100 files, or up to 200 on request, and a full last page ends the list", async () => {
  const project = await newProject(emptyFiles(numbered(400, (index) => `f${index}`)));
  const lengths = async (args) => (await listPages(project, args)).map((page) => page.files.length);
  expect(await lengths()).toEqual([100, 100, 100, 100]);
  expect(await lengths({ limit: 200 })).toEqual([200, 200]);
  for (const limit of [0, 201]) expect((await list(project, { limit })).error.code).toBe("INVALID_ARGUMENT");
});

test("folder lists one level, and counts the files of each subfolder at any depth", async () => {
  const project = await newProject(emptyFiles(["a", "rtl/b", "rtl/core/c", "rtl/core/alu/d", "rtl2/e"]));
  expect(await list(project, { folder: "rtl/" })).toMatchObject({
    files: [{ path: "rtl/b" }],
    folders: [{ path: "rtl/core", fileCount: 2 }],
  });
  expect(await list(project, { folder: "." })).toMatchObject({
    files: [{ path: "a" }],
    folders: [
      { path: "rtl", fileCount: 3 },
      { path: "rtl2", fileCount: 1 },
    ],
  });
  expect((await list(project, { folder: "none" })).error.code).toBe("FILE_NOT_FOUND");
});

test("changes between pages neither repeat nor skip a file", async () => {
  const project = await newProject(emptyFiles(["b", "c", "d"]));
  const first = await list(project, { limit: 2 });
  await apply(project, [create("a", ""), remove("b", ""), remove("c", "")]);
  const second = await list(project, { after: first.nextCursor });
  expect(second.files).toMatchObject([{ path: "d" }]);
  expect(second.manifestVersion).not.toBe(first.manifestVersion);
});

test("a malformed glob or folder is refused", async () => {
  const project = await newProject();
  expect((await list(project, { glob: "[a" })).error.code).toBe("INVALID_ARGUMENT");
  expect((await list(project, { folder: "../a" })).error.code).toBe("INVALID_PATH");
});

test("paging gives what a plain sort gives, with a folder or a glob too", async () => {
  const organization = await newOrganization();
  // These names sort just before and after `/`, and differently in UTF-8 and UTF-16.
  const folders = fc.array(fc.constantFrom("a", "a.", "a-", "\uff5e", "😀"), { maxLength: 2 });
  const path = fc
    .tuple(folders, fc.constantFrom("a.v", "a0", "a0.v", "b", "😀.v"))
    .map((parts) => parts.flat().join("/"));
  const globs = { "*.v": /\.v$/, "a/**": /^a\//, "a*/?": /^a[^/]*\/[^/]$/u };

  async function agrees(paths, limit, folder) {
    const project = await organization.newProject(emptyFiles(paths));
    const sorted = paths.toSorted(byBytes);
    expect(await listPaths(project, { limit })).toEqual(sorted);
    for (const [glob, expression] of Object.entries(globs)) {
      expect(await listPaths(project, { limit, glob })).toEqual(
        sorted.filter((each) => expression.test(each)),
      );
    }

    const prefix = folder === "." ? "" : `${folder}/`;
    const inside = sorted.filter((each) => each.startsWith(prefix));
    const levels = Map.groupBy(inside, (each) => each.slice(0, each.indexOf("/", prefix.length) + 1));
    expect((await list(project, { folder })).error?.code).toBe(
      inside.length === 0 ? "FILE_NOT_FOUND" : undefined,
    );
    if (inside.length === 0) return;
    const pages = await listPages(project, { limit, folder });
    expect(pages.flatMap((page) => page.files.map((file) => file.path))).toEqual(levels.get("") ?? []);
    levels.delete("");
    expect(pages.flatMap((page) => page.folders)).toEqual(
      Array.from(levels, ([name, held]) => ({ path: name.slice(0, -1), fileCount: held.length })),
    );
  }

  const paths = fc.uniqueArray(path, { minLength: 10, maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(paths, fc.integer({ min: 1, max: 9 }), fc.constantFrom(".", "a", "😀"), agrees),
    runs(8),
  );
});
