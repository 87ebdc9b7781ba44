import { expect, test } from "vitest";
import { newProject, sha256 } from "../support/gateway.ts";
import { numbered } from "./helpers.ts";

const view = (project, ...files) => project.call("workspace.files.view", { files });
const viewOf = async (content, range) =>
  (await view(await newProject({ a: content }), { path: "a", ...range })).files[0];

test("shows numbered lines with the version and manifestVersion", async () => {
  const text = "one\r\n\nthree";
  const project = await newProject({ a: text });
  const { files, manifestVersion } = await view(project, { path: "a" });
  expect(files).toEqual([
    { path: "a", text: "1\tone\n2\t\n3\tthree\n", totalLines: 3, nextLine: null, version: sha256(text) },
  ]);
  expect(manifestVersion).toBe(await project.manifestVersion());
});

test("a range includes both ends, and may end past the file", async () => {
  const text = "a\nb\nc\nd\n";
  expect(await viewOf(text, { startLine: 2, endLine: 3 })).toMatchObject({
    text: "2\tb\n3\tc\n",
    totalLines: 4,
    nextLine: 4,
  });
  expect(await viewOf(text, { startLine: 4, endLine: 99 })).toMatchObject({ text: "4\td\n", nextLine: null });
});

test("an empty file has no lines", async () => {
  expect(await viewOf("")).toMatchObject({ text: "", totalLines: 0, nextLine: null });
});

test("each file has its own error, and the others still show", async () => {
  const { files } = await view(
    await newProject({ a: "1\n2\n" }),
    { path: "missing" },
    { path: "a", startLine: 3 },
    { path: "a", startLine: 2, endLine: 1 },
    { path: "a" },
  );
  expect(files.map((file) => file.error?.code ?? file.text)).toEqual([
    "FILE_NOT_FOUND",
    "INVALID_ARGUMENT",
    "INVALID_ARGUMENT",
    "1\t1\n2\t2\n",
  ]);
});

test("a Latin-1 comment shows with U+FFFD, marked as lossy", async () => {
  expect(await viewOf(Buffer.from("// © Acme\n", "latin1"))).toMatchObject({
    text: "1\t// \ufffd Acme\n",
    lossy: true,
  });
});

test.each([
  ["binary", Buffer.of(0, 6, 0, 2)],
  ["UTF-16", Buffer.from("\ufeffmodule", "utf16le")],
])("a %s file is named as such, without text", async (kind, bytes) => {
  const note = expect.stringContaining(kind);
  expect(await viewOf(bytes)).toEqual({ path: "a", version: sha256(bytes), binary: true, note });
});

test("nextLine leads through a long file, each line once", async () => {
  const lines = numbered(8000, (index) => `wire w${index};\n`);
  const project = await newProject({ a: lines.join("") });
  const pages = [];
  for (let startLine = 1; startLine !== null; startLine = pages.at(-1).nextLine) {
    pages.push((await view(project, { path: "a", startLine })).files[0]);
  }
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.map((page) => page.text).join("")).toBe(
    lines.map((line, at) => `${at + 1}\t${line}`).join(""),
  );
});

test("a line too long for a reply is cut between characters, and says so", async () => {
  const { text, ...rest } = await viewOf(`${"😀".repeat(100_000)}\nnext\n`);
  expect(text).toMatch(/^1\t😀+$/u);
  expect(rest).toMatchObject({ truncated: true, nextLine: 2 });
});

test("a long file does not crowd out a short one", async () => {
  const project = await newProject({ long: "wire w;\n".repeat(50_000), short: "a\nb\n" });
  const { files } = await view(project, { path: "long" }, { path: "short" });
  expect(files).toMatchObject([{ nextLine: expect.any(Number) }, { text: "1\ta\n2\tb\n" }]);
});

test.each([0, 21])("a view of %i files is refused", async (count) => {
  const reply = await view(await newProject({ a: "" }), ...numbered(count, () => ({ path: "a" })));
  expect(reply.error.code).toBe("INVALID_ARGUMENT");
});
