import { describe, expect, test } from "vitest";
import { memorySources } from "../jobs/memory-sources.ts";
import { outlinePage, wholeHierarchy } from "../support/at-once.ts";
import { newProject } from "../support/gateway.ts";
import { atManifest, moduleOf, numbered, setRtl } from "./helpers.ts";

const hierarchy = (files, rtl, request = {}) => wholeHierarchy(memorySources(files, rtl), request);
const drawn = ({ tree }) => tree.slice(1).map(({ instance, module }) => `${module} ${instance}`);
const top = (body) => `module top;\n${body}\nendmodule\n`;
const include = (name) => `\`include "${name}"\n`;

function outline(files, request) {
  const sources = memorySources(files);
  return outlinePage(
    { ...sources, files: { ...sources.files, manifestVersion: () => "" } },
    { offset: 0, ...request },
  );
}

test("the tools show an included instance at its own place, and warn of one in a macro", async () => {
  const project = await newProject({
    "top.sv": top(`\`define MK(n) leaf n();\n\`MK(a)\n${include("more.vh")}leaf c();`) + moduleOf("leaf"),
    "inc/more.vh": "\nleaf b();",
    "old/more.vh": "leaf wrong();",
  });
  await setRtl(project, { includeDirs: ["inc"] });
  const warnings = [expect.stringMatching(/hide instances.*`MK \(top.sv:3\)$/)];
  expect(await atManifest(project, "sources.hierarchy")).toMatchObject({
    entries: [
      {},
      { instance: "b", path: "inc/more.vh", line: 2 },
      { instance: "c", path: "top.sv", line: 5 },
    ],
    warnings,
  });
  expect(await project.call("sources.outline", { module: "top" })).toMatchObject({
    modules: [{ instances: [{ instance: "b", path: "inc/more.vh", line: 2 }, { instance: "c" }] }],
    warnings,
  });
  expect((await project.call("sources.outline", { module: "leaf" })).modules[0].instantiatedIn).toEqual([
    { module: "top", instance: "b", path: "inc/more.vh", line: 2 },
    { module: "top", instance: "c", path: "top.sv", line: 5 },
  ]);
});

describe("includes", () => {
  test("nest, keep the source's order, and take a module out of the roots", () => {
    const reply = hierarchy({
      "a.v": moduleOf("leaf"),
      "z.v": 'module soc; leaf a(); `include "one.inc" leaf e(); endmodule',
      "one.inc": `if (X) begin : g leaf b(); end\n${include("sub/two.v")}leaf d();`,
      "sub/two.v": "\ufeffleaf c();\r\n",
    });
    expect(drawn(reply)).toEqual(["leaf a", "leaf b", "leaf c", "leaf d", "leaf e"]);
    expect([reply.root, reply.candidates, reply.warnings]).toEqual(["soc", [], undefined]);
  });

  test.each([
    [{ includeDirs: ["b", "a"] }, "b"],
    [{ fileList: "all.f" }, "c"],
    [{ fileList: "all.f", includeDirs: ["./b/"] }, "b"],
  ])("are found through %j", (rtl, folder) => {
    const headers = Object.fromEntries(["a", "b", "c"].map((each) => [`${each}/h.vh`, `leaf ${each}();`]));
    const reply = hierarchy({ ...headers, "top.v": top(include("h.vh")), "all.f": "+incdir+c+a top.v" }, rtl);
    expect([drawn(reply), reply.warnings]).toEqual([[`leaf ${folder}`], undefined]);
  });

  test("may declare modules, once however often they are included", () => {
    const reply = hierarchy({
      "top.v": include("cells.vh") + include("b.v") + top("a u(); b v();"),
      "b.v": include("cells.vh") + moduleOf("b"),
      "cells.vh": moduleOf("a"),
    });
    expect(reply).toMatchObject({ tree: [{}, { declaredAt: { path: "cells.vh" } }, {}], duplicates: [] });
  });

  test("count twice in a module unless they are guarded, and a cycle ends", () => {
    const twice = (text) => drawn(hierarchy({ "top.v": top(include("h.vh").repeat(2)), "h.vh": text }));
    expect(twice(`leaf u();\n${include("h.vh")}`)).toEqual(["leaf u", "leaf u"]);
    expect(twice("`ifndef H\n`define H\nleaf u();\n`endif")).toEqual(["leaf u"]);
  });

  test("may be named by a macro", () => {
    const files = { "top.v": top('`define BODY "h.vh"\n`include `BODY\nleaf v();'), "h.vh": "leaf u();" };
    expect(drawn(hierarchy(files))).toEqual(["leaf u", "leaf v"]);
  });

  test("give an outline its parameters and ports", () => {
    const files = {
      "m.sv": `module m #(${include("p.vh")}) (input a, ${include("ports.vh")}); endmodule
        module n (d); ${include("d.vh")} endmodule`,
      "p.vh": "parameter W = 8, // no line end",
      "ports.vh": "bus_if.s b, output [W-1:0] c",
      "d.vh": "parameter D = 1; localparam L = 2; input [3:0] d;",
    };
    expect(outline(files, { path: "m.sv" }).modules).toMatchObject([
      { parameters: [{ name: "W" }], ports: [{ name: "a" }, { type: "bus_if.s" }, { direction: "output" }] },
      { parameters: [{ name: "D" }], ports: [{ name: "d", direction: "input", type: "[3:0]" }] },
    ]);
  });

  const bomb = numbered(30, (at) => [`h${at}.vh`, include(`h${at + 1}.vh`).repeat(4)]);
  const chain = numbered(40, (at) => [`h${at}.vh`, include(`h${at + 1}.vh`)]);

  test.each([
    ["is missing", {}, /not found.*rtl.includeDirs: h0.vh \(top.v:2\)/],
    ["is one of several", { "a/h0.vh": "x u();", "b/h0.vh": "y u();" }, /Several files.*taken from a\/h0.vh/],
    ["is too large", { "h0.vh": " ".repeat(2 ** 20 + 1) }, /too large.*h0.vh \(top.v:2\)/],
    ["nests too deep", chain, /nested too deep.*h32.vh/],
  ])("say so where one %s", (_, files, warning) => {
    expect(hierarchy({ ...files, "top.v": top(include("h0.vh")) }).warnings).toContainEqual(
      expect.stringMatching(warning),
    );
  });

  test("that multiply are cut short", () => {
    const files = { ...bomb, "top.v": top(include("h0.vh")) };
    expect(hierarchy({ ...files, "h30.vh": "" }).warnings).toBeUndefined();
    expect(() => hierarchy({ ...files, "h30.vh": "leaf u();" })).toThrow("4,000 instances");
  });
});

describe("macros", () => {
  const withMacros = (defines, body, rtl) =>
    hierarchy({ "a.v": moduleOf("leaf"), "defs.vh": defines, "z.v": `module soc;\n${body}\nendmodule` }, rtl);

  test.each([
    ["in its text", "`define M(n) \\\r\n  leaf u_``n (.a(a));", "`M(x)"],
    ["in a macro that it uses", "`define M `INNER(u)\n`define INNER(n) leaf n();", "`M"],
    ["on one side of an ifdef", "`ifdef A\n`define M\n`else\n`define M leaf u();\n`endif", "`M"],
    ["whose module is an argument", "`define M(kind, n) kind n();", "`M(leaf, u)"],
    ["that is an argument", "`define M(x) x", "`M(leaf u();)"],
    ["whose start it is", "`define M leaf #(8)", "`M u (a, b);"],
    ["whose start it is, by name", "`define M leaf #(8)", "`M u (.a(a));"],
    ["whose connections it is", "`define M (.a(a))", "leaf #(1) u `M;"],
    ["in a generate case", "`define M(n) leaf n();", "case (N) 1: `M(u) endcase"],
  ])("with an instance %s are named, and its module is no root", (_, defines, body) => {
    expect(withMacros(defines, body)).toMatchObject({
      root: "soc",
      candidates: [],
      warnings: [expect.stringMatching(/hide instances.*: `M \(z.v:2\)$/)],
    });
  });

  test.each([
    [
      "an assertion",
      "`define M(n, p) n: assert property (@(posedge k) p) else fail(1);",
      "`M(leaf, a |-> b)",
    ],
    ["a function", "`define M function word_t f(input a); endfunction", "`M"],
    ["a type", "`define M word_t", "`M a;"],
    ["an unknown value", "", "assign a = b ? `X : `Y; always @* case (a) `Z: b = 1; endcase"],
    ["UVM's", "", '`include "uvm_macros.svh"\ninitial `uvm_info("a", "b", 1)'],
    ["an instance and are not used", "`define M leaf u();", ""],
  ])("that are %s bring no warning", (_, defines, body) => {
    expect(withMacros(defines, body).warnings).toBeUndefined();
  });

  test("that name a module are followed, on each side of an ifdef unless the settings choose", () => {
    const defines = "`define CELL `KIND\n`ifdef A\n`define KIND leaf\n`else\n`define KIND other\n`endif";
    expect(drawn(withMacros(defines, "`CELL u (.a(a));"))).toEqual(["leaf u", "other u"]);
    expect(drawn(withMacros(defines, "`CELL u (.a(a));", { defines: { KIND: "leaf" } }))).toEqual(["leaf u"]);
  });

  test("that name a module in its header too lead to it, defined or not", () => {
    const files = { "top.v": `${top("`GATE u (.a(a));")}module \`GATE (input a); endmodule` };
    expect(hierarchy(files).tree[1]).toMatchObject({ module: "`GATE", state: "expanded" });
    expect(hierarchy(files, { defines: { GATE: "icg" } }).tree[1]).toMatchObject({
      module: "icg",
      state: "expanded",
    });
  });

  test("that nothing defines, or that declare a module, are named", () => {
    expect(withMacros("", "`MAKE(leaf)").warnings).toEqual([
      expect.stringMatching(/rtl.defines.*`MAKE \(z.v:2\)/),
    ]);
    const files = {
      "top.v": top("ram_8 u();"),
      "ram.v": "`define RAM(n) module ram_``n; endmodule\n`RAM(8)",
    };
    expect(hierarchy(files).warnings).toEqual([expect.stringContaining("`RAM (ram.v:2)")]);
  });
});

test("a project of testbenches alone says how to see them", () => {
  expect(hierarchy({ "a.v": moduleOf("testbench") })).toMatchObject({
    root: null,
    warnings: [expect.stringContaining("includeTestbenches")],
  });
});

test("a bind into the tree, and a broken header, are named", () => {
  const checker = `${moduleOf("check")}bind top check u (.*);`;
  expect(hierarchy({ "top.v": top(""), "check.sv": checker }).warnings).toEqual([
    expect.stringContaining("check in top (check.sv:3)"),
  ]);
  expect(hierarchy({ "a.v": moduleOf("leaf"), "soc.v": "modul soc; leaf u(); endmodule" })).toMatchObject({
    root: "soc",
    warnings: [expect.stringContaining("header: soc (soc.v:1)")],
  });
});

test.each([
  ["-y new -y base top.v", "new/inv.v"],
  ["-y base -y new top.v", "base/inv.v"],
  ["-y base -v z/cells.v top.v", "z/cells.v"],
  ["-y base -v base/inv.v top.v z/cells.v", "z/cells.v"],
  ["-y a -y new top.v", "new/inv.v"],
])("with the list %j, a module comes from %s", (list, path) => {
  const copies = ["a/misnamed.v", "base/inv.v", "new/inv.v", "z/cells.v"].map((each) => [
    each,
    moduleOf("inv"),
  ]);
  const files = { ...Object.fromEntries(copies), "top.v": top("inv u();"), "sim.f": `+libext+.v ${list}` };
  const { tree, duplicates } = hierarchy(files, { fileList: "sim.f" });
  expect([tree[1].declaredAt.path, duplicates[0].paths[0]]).toEqual([path, path]);
});
