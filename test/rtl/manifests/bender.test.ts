import { expect, test } from "vitest";
import { holds, readTargetExpression } from "../../../shared/rtl/manifests/bender-targets.ts";
import { empty, listAt, omitted } from "./helpers.ts";

const manifest = (name: string, body: string) => `package: {name: ${name}}\n${body}`;

test("groups nest, and give their files, folders and defines where their targets hold", () => {
  const contents = {
    ...empty("a.sv", "src/x.sv", "src/y.sv", "src/deep/z.sv", "tb.sv", "fpga.sv", "old.vlg", "lists/l.sv"),
    ...empty("inc/a.svh", "include/b.svh", "unused/c.svh", "patch/y.sv"),
    "lists/more.f": "+define+LISTED=3\nl.sv",
    "Bender.yml": manifest(
      "chip",
      `export_include_dirs: [include, {target: fpga, dir: unused}]
sources:
  - a.sv
  - include_dirs: [inc]
    defines: {BARE: ~, HEX: 0x10, WORD: yes, TESTING: {target: test, value: 2}}
    files:
      - src/*.sv
      - {target: "all(Test, not(fpga))", files: [tb.sv]}
      - {target: fpga, defines: {NEVER: 1}, files: [fpga.sv]}
      - v: old.vlg
    external_flists: [lists/more.f]
  - {override_files: true, files: [patch/y.sv]}
`,
    ),
  };
  const list = listAt("Bender.yml", contents, { benderTargets: ["test"] });
  expect(list).toMatchObject({
    files: ["a.sv", "src/x.sv", "patch/y.sv", "tb.sv", "old.vlg", "lists/l.sv"],
    includeDirs: ["inc", "include"],
    missing: [],
    omissions: [],
  });
  const defines = { BARE: "1", HEX: "0x10", WORD: "yes", LISTED: "3" };
  expect(Object.fromEntries(list.defines)).toEqual({ ...defines, TARGET_TEST: "1", TESTING: "2" });
  expect(Object.fromEntries(listAt("Bender.yml", contents).defines)).toEqual({ ...defines, TARGET_RTL: "1" });
});

test("dependencies come first, the furthest before the nearest, with the targets that they are passed", () => {
  const leaf = (name: string, more = "") => ({
    [`deps/${name}/Bender.yml`]: manifest(name, `sources: [a.sv, {target: wide, files: [w.sv]}]\n${more}`),
    ...empty(`deps/${name}/a.sv`, `deps/${name}/w.sv`),
  });
  const list = listAt("Bender.yml", {
    "Bender.yml": manifest(
      "chip",
      `workspace: {checkout_dir: deps}
dependencies:
  bus: {path: deps/bus, pass_targets: [wide]}
  Alu: {git: "https://example.com/alu.git", version: 1.0}
  vip: {path: gone, target: test}
sources: [top.sv]`,
    ),
    "Bender.local": "overrides: {cells: {path: deps/mine}}",
    "top.sv": "",
    ...leaf("bus", "dependencies: {cells: 1.2.0}"),
    ...leaf("alu"),
    ...leaf("cells"),
    ...leaf("mine"),
  });
  expect(list.files).toEqual(["deps/mine/a.sv", "deps/alu/a.sv", "deps/bus/a.sv", "deps/bus/w.sv", "top.sv"]);
  expect(list.omissions).toEqual([]);
});

test("what is missing or not done is reported", () => {
  const list = listAt("Bender.yml", {
    ".gitmodules": "path = ips/sub",
    "Bender.yml": manifest(
      "chip",
      `dependencies: {far: 1.0.0, up: {path: ../up}, sub: {path: ips/sub}, gone: {path: gone}}
vendor_package: [{name: prims, target_dir: vendor/prims}]
sources:
  - vendor/prims/a.sv
  - none/*.sv
  - {defines: {W: 1}, files: [], include_dir: [inc]}
  - {defines: {W: 2}, files: [$UNSET/a.sv]}`,
    ),
  });
  expect(omitted(list)).toEqual([
    "elsewhere: the Bender package far",
    "elsewhere: the Bender package up",
    "absent: the submodule ips/sub",
    "absent: the Bender package gone, in gone",
    "elsewhere: the vendored package prims",
    "detail: include_dir in Bender.yml",
    "detail: a value of the define W",
  ]);
  expect(list.missing).toEqual(["none/*.sv", "$UNSET/a.sv"]);
});

test.each([
  ["sources: []", "Bender.yml:1: package: expected object"],
  [
    manifest("a", "sources:\n  - a.sv\n  - target: all(a\n"),
    "Bender.yml:4: sources.1.target: expected a target",
  ],
  [manifest("a", "dependencies: {a: {path: .}}"), "Bender.yml:2: Dependencies form a circle through a."],
])("mistake %# is refused with its place", (text, message) => {
  expect(() => listAt("Bender.yml", { "Bender.yml": text })).toThrow(message);
});

test("target expressions", () => {
  const set = new Set(["a", "b-1"]);
  for (const text of ["*", "(A)", "any(x, all(a, b-1))", "not(not(a))"])
    expect([text, holds(readTargetExpression(text), set)]).toEqual([text, true]);
  for (const text of ["x", "all(a, x)", "not(any(x, a))"])
    expect([text, holds(readTargetExpression(text), set)]).toEqual([text, false]);
  for (const text of ["", "a b", "not(a, b)", "all()", "-a", "p:a", "(".repeat(5000)])
    expect([text, readTargetExpression(text)]).toEqual([text, undefined]);
});
