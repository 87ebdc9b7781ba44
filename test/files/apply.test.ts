import { expect, test } from "vitest";
import { KiB, MiB } from "../../shared/base/limits.ts";
import { newProject, sha256 } from "../support/gateway.ts";
import {
  apply,
  change,
  contents,
  create,
  move,
  numbered,
  remove,
  replace,
  rewrite,
  STALE,
} from "./helpers.ts";

const FILES = { a: "1", b: "2", c: "3" };
const EVERY_OP = [create("d", "4"), replace("a", "1", "1", "5"), move("b", "2", "e"), remove("c", "3")];
const VERSIONS = [
  { path: "d", version: sha256("4") },
  { path: "a", version: sha256("5") },
  { path: "e", version: sha256("2") },
  { path: "c", version: null },
];

test("writes, edits, renames and deletes in one call", async () => {
  const project = await newProject(FILES);
  expect(await apply(project, EVERY_OP)).toMatchObject({
    changed: 4,
    files: VERSIONS,
    manifestVersion: await project.manifestVersion(),
  });
  expect(await contents(project)).toEqual({ a: "5", d: "4", e: "2" });
});

test("a dry run gives the versions to be and the unchanged manifestVersion", async () => {
  const project = await newProject(FILES);
  const manifestVersion = await project.manifestVersion();
  const reply = await apply(project, EVERY_OP, { dryRun: true });
  expect(reply).toMatchObject({ dryRun: true, changed: 4, files: VERSIONS, manifestVersion });
  expect(await contents(project)).toEqual(FILES);
});

test("each change sees those before it", async () => {
  const project = await newProject();
  const changes = [
    create("a", "1"),
    replace("a", "1", "1", "2"),
    move("a", "2", "b"),
    rewrite("b", "2", "3"),
  ];
  await apply(project, changes, { manifestVersion: await project.manifestVersion() });
  expect(await contents(project)).toEqual({ b: "3" });
});

test("two files can swap places, and so can a file and a folder", async () => {
  const project = await newProject({ a: "1", b: "2", file: "3", "folder/x": "4" });
  await apply(project, [move("a", "1", "t"), move("b", "2", "a"), move("t", "1", "b")]);
  await apply(project, [move("file", "3", "file/x"), move("folder/x", "4", "folder")]);
  expect(await contents(project)).toEqual({ a: "2", b: "1", "file/x": "3", folder: "4" });
});

test.each([
  ["a stale version", "FILE_VERSION_CONFLICT", rewrite("a", "1", "x")],
  ["a second creation", "FILE_VERSION_CONFLICT", create("d", "x")],
  ["a file deleted before", "FILE_NOT_FOUND", remove("c", "3")],
  ["a failed edit", "EDIT_NOT_FOUND", replace("d", "4", "x", "y")],
  ["a path under a new file", "PATH_CONFLICT", create("d/x", "")],
  ["a bad path", "INVALID_PATH", create("../x", "")],
  ["bad base64", "INVALID_ARGUMENT", create("x", "*", { encoding: "base64" })],
  ["a write without content", "INVALID_ARGUMENT", create("x")],
  ["a field of another op", "INVALID_ARGUMENT", { ...remove("d", "4"), content: "" }],
  ["a delete without a version", "INVALID_ARGUMENT", { ...remove("d", "4"), fileVersion: null }],
])("%s at the end is %s, and nothing is applied", async (_, code, last) => {
  const project = await newProject(FILES);
  expect((await apply(project, [...EVERY_OP, last])).error).toMatchObject({ code, applied: "no" });
  expect(await contents(project)).toEqual(FILES);
});

test("a file cannot take the path of a folder made in the same call", async () => {
  const { error } = await apply(await newProject(), [create("a/b", ""), create("a", "")]);
  expect(error.code).toBe("PATH_CONFLICT");
});

test("a manifestVersion is checked if given, after the files' versions", async () => {
  const project = await newProject(FILES);
  const stale = { manifestVersion: STALE };
  expect((await apply(project, EVERY_OP, stale)).error.code).toBe("MANIFEST_CONFLICT");
  const { error } = await apply(project, [create("d", ""), remove("a", "other")], stale);
  expect(error.code).toBe("FILE_VERSION_CONFLICT");
});

test("callers who work on different files do not collide", async () => {
  const project = await newProject(FILES);
  await Promise.all([
    change(project, replace("a", "1", "1", "x")),
    change(project, replace("b", "2", "2", "y")),
    apply(project, [rewrite("c", "3", "z")]),
  ]);
  expect(await contents(project)).toEqual({ a: "x", b: "y", c: "z" });
});

test.each([0, 1001])("%i changes are refused", async (count) => {
  const changes = numbered(count, (index) => create(`f${index}`, ""));
  expect((await apply(await newProject(), changes)).error.code).toBe("INVALID_ARGUMENT");
});

test("edits of more than 16 MiB of files are refused", async () => {
  const text = `b${"a".repeat(MiB - 1)}`;
  const project = await newProject({ a: text });
  const changes = numbered(17, () => replace("a", text, "b", "b"));
  expect((await apply(project, changes)).error.code).toBe("COMPLEXITY_LIMIT_EXCEEDED");
  expect(await apply(project, changes.slice(1))).toMatchObject({ changed: 16 });
});

test("the limit on searching counts a file that is large only between its edits", async () => {
  const filler = "a".repeat(KiB);
  const edits = [
    { oldText: "-", newText: "x".repeat(1000) },
    { oldText: "x", newText: filler, all: true },
    ...numbered(47, () => ({ oldText: "b", newText: "b" })),
    { oldText: filler, newText: "", all: true },
  ];
  const paths = ["p", "q", "r"];
  const project = await newProject(Object.fromEntries(paths.map((path) => [path, "b-"])));
  const changes = paths.map((path) => ({ op: "edit", path, fileVersion: sha256("b-"), edits }));
  expect((await apply(project, changes)).error?.code).toBe("COMPLEXITY_LIMIT_EXCEEDED");
});
