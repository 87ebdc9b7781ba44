import { expect, test } from "vitest";
import { KiB, MiB } from "../../shared/base/limits.ts";
import { newProject, sha256 } from "../support/gateway.ts";
import { numbered, STALE } from "./helpers.ts";

const swap = (oldText, newText, all) => ({ oldText, newText, all });

/** Edits a new file, and gives the reply and what the file then holds. */
async function edit(content, edits, rest) {
  const project = await newProject({ "a.v": content });
  const args = { path: "a.v", fileVersion: sha256(content), edits, ...rest };
  const reply = await project.call("workspace.files.edit", args);
  const bytes = await project.bytes("a.v");
  return { project, reply, error: reply.error, bytes, text: String(bytes) };
}

test("returns a unified diff and the new versions", async () => {
  const { project, reply } = await edit("a\nb\nc\n", [swap("b", "x")]);
  expect(reply).toMatchObject({
    diff: "--- a/a.v\n+++ b/a.v\n@@ -1,3 +1,3 @@\n a\n-b\n+x\n c\n",
    version: sha256("a\nx\nc\n"),
    manifestVersion: await project.manifestVersion(),
  });
});

const DISPLAY = '$display("$&", $1, $$)';

test.each([
  ["replacement text is written as it is", "a;", [swap("a", DISPLAY)], `${DISPLAY};`],
  ["so is replacement text with all", "a a", [swap("a", DISPLAY, true)], `${DISPLAY} ${DISPLAY}`],
  ["oldText is no pattern", "ab .*", [swap(".*", "c")], "ab c"],
  ["an edit sees the one before", "a", [swap("a", "b"), swap("b", "c")], "c"],
  ["all does not search what it wrote", "aaa", [swap("aa", "aaa", true)], "aaaa"],
  ["empty newText deletes", "ab", [swap("a", "")], "b"],
  ["a byte-order mark stays", "\ufeffa\n", [swap("a", "b")], "\ufeffb\n"],
  ["LF matches CRLF", "a\r\nb\r\nc\r\n", [swap("a\nb", "x\ny\nz")], "x\r\ny\r\nz\r\nc\r\n"],
  ["a split line keeps its ending", "a\nb\r\nc\n", [swap("b", "x\ny")], "a\nx\r\ny\r\nc\n"],
  ["mixed line ends stay", "a\r\nb\nc\r\nd\n", [swap("a\nb\nc\n", "x\nb\ny\n")], "x\r\nb\ny\r\nd\n"],
  ["an added line ends as the matched one", "a\r\nc\n", [swap("a\n", "a\nb\n")], "a\r\nb\r\nc\n"],
  ["a last line without an end follows the one before", "a\r\nb", [swap("b", "b\nc")], "a\r\nb\r\nc"],
  ["CRLF in newText becomes the file's LF", "a\n", [swap("a", "x\r\ny")], "x\ny\n"],
  [
    "oldText copied with its CRLF",
    "a\r\nb\r\nc\r\n",
    [swap("a\r\nb\nc", "a\nx\nb\nc")],
    "a\r\nx\r\nb\r\nc\r\n",
  ],
  ["oldText copied with the byte-order mark", "\ufeffa\n", [swap("\ufeffa", "b")], "\ufeffb\n"],
  ["a spelled-out CRLF can be replaced", "a\r\nb\r\n", [swap("\r\n", "\n", true)], "a\nb\n"],
])("%s", async (_, before, edits, after) => {
  expect((await edit(before, edits)).text).toBe(after);
});

test("a file that is not UTF-8 keeps every other byte", async () => {
  const { bytes } = await edit(Buffer.from("// ©\nwire a;\n", "latin1"), [swap("wire a", "wire b")]);
  expect(bytes).toEqual(Buffer.from("// ©\nwire b;\n", "latin1"));
});

test("text copied from a lossy view is refused with the reason", async () => {
  const { error } = await edit(Buffer.from("// ©\n", "latin1"), [swap("// \ufffd", "")]);
  expect(error).toMatchObject({ code: "EDIT_NOT_FOUND", message: expect.stringContaining("not UTF-8") });
});

test("all is refused where some of the matches are in Latin-1", async () => {
  const mixed = Buffer.concat([Buffer.from("// 5 µm\n"), Buffer.from("// 5 µm\n", "latin1")]);
  const { error } = await edit(mixed, [{ ...swap("µm", "um"), all: true }]);
  expect(error).toMatchObject({ code: "EDIT_NOT_FOUND", message: expect.stringContaining("not UTF-8") });
});

test("no match names the closest lines, and undoes the edits before it", async () => {
  const before = "module a;\n  assign ready = 1;\nendmodule\n";
  const { error, text } = await edit(before, [swap("module a", "module b"), swap("assign redy = 1;", "")]);
  expect(error).toMatchObject({ code: "EDIT_NOT_FOUND", details: { edit: 1 } });
  expect(error.details.closest[0]).toEqual({ line: 2, text: "  assign ready = 1;" });
  expect(text).toBe(before);
});

test.each([
  ["x\r\ny\r\n\r\nx\r\n", "x", [1, 4]],
  ["aaa", "aa", [1, 1]],
])("several matches in %j are refused with their lines", async (before, oldText, lines) => {
  const { error, text } = await edit(before, [swap(oldText, "z")]);
  expect(error).toMatchObject({ code: "EDIT_AMBIGUOUS", details: { lines } });
  expect(text).toBe(before);
});

test("a dry run gives the diff and the version to be, and saves nothing", async () => {
  const { project, reply, text } = await edit("a\n", [swap("a", "b")], { dryRun: true });
  expect(reply).toMatchObject({
    dryRun: true,
    diff: expect.stringContaining("-a\n+b\n"),
    version: sha256("b\n"),
    manifestVersion: await project.manifestVersion(),
  });
  expect(text).toBe("a\n");
});

test("one changed line in a 900 KiB file gets a small reply", async () => {
  const before = numbered(900 * 64, (index) => `wire w${String(index).padStart(8, "0")};\n`).join("");
  const { reply, bytes } = await edit(before, [swap("w00030000", "renamed")]);
  expect(sha256(bytes)).toBe(sha256(before.replace("w00030000", "renamed")));
  expect(reply.diff).toContain("@@ -29998,7 +29998,7 @@");
  expect(reply.diff).toContain("-wire w00030000;\n+wire renamed;\n");
  expect(JSON.stringify(reply).length).toBeLessThan(KiB);
});

test.each([
  ["one long line", `a${"-".repeat(100 * KiB)}`],
  ["many lines", "a\n".repeat(5000)],
])("the diff of %s is cut, and says so", async (_, before) => {
  const { reply, text } = await edit(before, [swap("a", "b", true)]);
  expect(reply.diffTruncated).toBe(true);
  expect(reply.diff.length).toBeLessThan(16 * KiB);
  expect(text).toBe(before.replaceAll("a", "b"));
});

test.each(
  [
    ["a stale version", "FILE_VERSION_CONFLICT", [swap("b", "c")], { fileVersion: STALE }],
    ["no edits", "INVALID_ARGUMENT", []],
    ["51 edits", "INVALID_ARGUMENT", numbered(51, () => swap("b", "b"))],
    ["an empty oldText", "INVALID_ARGUMENT", [swap("", "c")]],
    ["a lone surrogate", "INVALID_ARGUMENT", [swap("b", "\ud83d")]],
    ["a result of a gigabyte", "FILE_TOO_LARGE", [swap("a", "c".repeat(MiB), true)]],
    ["a result that only its CRLFs make too large", "FILE_TOO_LARGE", [swap("b", "\n".repeat(600 * KiB))]],
  ].map(([name, code, edits, rest]) => ({ name, code, edits, rest })),
)("$name is $code, and changes nothing", async ({ code, edits, rest }) => {
  const before = `${"a".repeat(KiB)}b\r\n`;
  const { error, text } = await edit(before, edits, rest);
  expect(error.code).toBe(code);
  expect(text).toBe(before);
});
