import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { bench, design, find, targetsOf } from "./helpers.ts";

const project = {
  "rtl/fifo.v": design("fifo"),
  "tb/a_tb.v": bench("a_tb", "fifo"),
  "tb/b_tb.v": bench("b_tb", "fifo"),
  "sw/test_boot.py": "def test_boot(): pass",
  Makefile: "test:\n\ttrue",
};
const configured = (targets, rtl = {}) =>
  targetsOf({ ...project, "bondpad.json": JSON.stringify({ $schema: "x", targets }) }, rtl);

test("it adds, changes and hides", () => {
  const targets = configured(
    {
      deep: { top: "a_tb", parameters: { DEPTH: 64 }, engine: "verilator", timeoutSeconds: 9 },
      firmware: { command: "make test", cwd: "./sw/", results: "sw/results.xml", artifacts: ["sw/*.vcd"] },
      "python:test_boot": { command: "pytest" },
      a_tb: { parameters: { WIDTH: 4 }, defines: { FAST: false }, plusargs: ["+b"] },
      b_tb: null,
    },
    {
      testbench: "a_tb",
      parameters: { DEPTH: 2, WIDTH: 8 },
      defines: { FAST: true, X: 1 },
      plusargs: ["+a"],
    },
  );
  expect(Object.keys(targets)).toEqual([
    "a_tb",
    "deep",
    "firmware",
    "lint:fifo",
    "make:test",
    "python:test_boot",
  ]);
  expect(targets.a_tb.rtl).toEqual({
    parameters: { DEPTH: 2, WIDTH: 4 },
    defines: { FAST: false, X: 1 },
    plusargs: ["+b"],
  });
  expect(targets.deep).toMatchObject({
    operation: "simulate",
    top: "a_tb",
    engine: "verilator",
    timeoutSeconds: 9,
  });
  expect(targets.deep.rtl.parameters).toEqual({ DEPTH: 64, WIDTH: 8 });
  expect(targets.firmware.command).toEqual({
    line: "make test",
    cwd: "sw",
    results: "sw/results.xml",
    artifacts: ["sw/*.vcd"],
  });
  expect(targets["python:test_boot"]).toMatchObject({ command: { line: "pytest" }, needs: [] });
});

test("a glob changes those that take its keys, and a name has the last word", () => {
  const targets = configured({
    a_tb: { engine: "icarus" },
    "*": { passOn: "finish", engine: "verilator", timeoutSeconds: 5 },
    "{a_tb,python:*}": null,
  });
  expect(
    Object.values(targets).map(({ name, engine, rtl, timeoutSeconds }) => [
      name,
      engine,
      rtl.passOn,
      timeoutSeconds,
    ]),
  ).toEqual([
    ["a_tb", "icarus", "finish", 5],
    ["b_tb", "verilator", "finish", 5],
    ["lint:fifo", "verilator", undefined, 5],
    ["make:test", "shell", "finish", 5],
  ]);
});

test("it may be saved with comments, CRLF, a byte-order mark or as UTF-16", () => {
  const text = '\ufeff{ // café\r\n"targets": {"*": null, "a_tb": {},},\r\n}';
  for (const saved of [text, Buffer.from(text, "utf16le"), Buffer.from(text.slice(1), "latin1")])
    expect(Object.keys(targetsOf({ ...project, "bondpad.json": saved }))).toEqual(["a_tb"]);
});

test("the manual's example is valid", () => {
  const [, example] = /```jsonc?\n(.*?)```/s.exec(readFileSync("docs/users/targets.md", "utf8"));
  const files = { ...project, "tb/f.v": bench("fifo_tb", "fifo"), "old/t.v": bench("old_tb", "fifo") };
  expect(Object.keys(targetsOf({ ...files, "bondpad.json": example }))).toContain("fifo-deep");
});

function failureOf(files) {
  try {
    return find({ ...project, ...files });
  } catch (error) {
    return error.failure ?? error;
  }
}
const mistake = (line, text) => ({
  code: "INVALID_ARGUMENT",
  message: expect.stringMatching(new RegExp(`^bondpad\\.json:${line}: .*${RegExp.escape(text)}`)),
  details: { path: "bondpad.json", line },
});

test.each(
  [
    ['"x": {"top": "a_tb"\n"engine": "icarus"}', "comma is missing"],
    ['"x": {\ntop: "a_tb"}', "double quotes"],
    ['"a_tb": {},\n"a_tb": null', "also on line 2"],
    ['"a_tb": {"defines": {"A": 1,\n"A": 2}}', "also on line 2"],
    ['"a_tb": {\n"paramters": {}}', "Did you mean parameters?"],
    ['"a_tb": {\n"rtl": {}}', "directly in a target"],
    ['"a_tb": {\n"timeoutSeconds": "9"}', "must be a number"],
    ['"a_tb": {"plusargs": [\n1]}', "plusargs[0] of the target a_tb must be a string"],
    ['\n"a_tb": false', "or null to hide it"],
    ['"a_tb": {\n"passPattern": "("}', "regular expression"],
    ['"a_tb": {\n"engine": "yosys"}', "Choose icarus or verilator"],
    ['"*_tb": {\n"engine": "shell"}', "has no engine shell"],
    ['"a_tb": {\n"cwd": "sw"}', "takes no cwd"],
    ['"make:test": {\n"defines": {}}', "takes no defines"],
    ['"x": {\n"operation": "command"}', "has no command"],
    ['\n"a_bt": {"passOn": "finish"}', "Did you mean a_tb?"],
    ['\n"*_test": null', "matches no target"],
    ['\n"{a": null', "no valid glob"],
    ['"x": {"command": "make",\n"cwd": "../sw"}', "holds `..`"],
    ['"x": {"command": "make",\n"results": "/tmp/r.xml"}', "is absolute"],
    ['"a_tb": {"sources": [\n"../rtl/*.v"]}', "holds `..`"],
    ['"x": {"command": "make",\n"cwd": "fw"}', "no folder of the project"],
    ['"x": {"command": "make",\n"cwd": "SW"}', "has sw, with another letter case"],
    ['"a_tb": {"exclude": [\n"RTL/*.v"]}', "has rtl, with another letter case"],
    ['"a_tb": {\n"expect": "a.txt"}', "no file of the project"],
    [`\n"a_tb": ${"[".repeat(9000)}`, "nest too deep"],
  ].map(([entries, text]) => [text, entries]),
)("a mistake is reported with its line: %s", (text, entries) => {
  expect(failureOf({ "bondpad.json": `{"targets": {\n${entries}\n}}` })).toMatchObject(mistake(3, text));
});

test.each([
  ["Did you mean targets?", { "bondpad.json": '{"target": {}}' }],
  ["must be an object", { "bondpad.json": "[]" }],
  ["must be an object", { "bondpad.json": '{"targets": []}' }],
  ["is empty", { "bondpad.json": "\n" }],
  ["can have 256 KiB", { "bondpad.json": `{}${" ".repeat(300_000)}` }],
  ["Rename it", { "Bondpad.json": "{}" }],
])("so is one of the whole file: %s", (text, files) => {
  expect(failureOf(files)).toMatchObject(mistake(1, text));
});
