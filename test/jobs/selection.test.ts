import { globSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { CallError } from "../../shared/base/errors.ts";
import type { Selection, SelectionRequest } from "../../shared/jobs/selection/select.ts";
import type { RtlSettings } from "../../shared/rtl/settings.ts";
import { selectSources } from "../support/at-once.ts";
import { type Contents, memorySources } from "./memory-sources.ts";

const select = (contents: Contents, request: Partial<SelectionRequest> = {}, rtl: RtlSettings = {}) =>
  selectSources(memorySources(contents, rtl), { operation: "analyze", ...request });
const unit = (name: string, body = "") => `module ${name};\n${body}\nendmodule\n`;
const paths = ({ files }: Selection) => files.map(({ path }) => path).toSorted();
const notes = (selection: Selection) =>
  selection.notes.map(({ severity, code, path, line }) => `${severity} ${code} ${path}:${line}`);
const TOP = { top: "top" };

function refusal(work: () => unknown) {
  try {
    return work();
  } catch (error) {
    return error instanceof CallError ? error.failure : error;
  }
}

describe("the top", () => {
  const sample = Object.fromEntries(
    globSync("**/*.sv", { cwd: "cli/sample" }).map((path) => [path, readFileSync(`cli/sample/${path}`)]),
  );

  test("the sample needs no settings", () => {
    const analysis = select(sample);
    expect(analysis).toMatchObject({ design: { top: "uart_top" }, notes: [], systemVerilog: false });
    expect(analysis.design.sources).toHaveLength(5);
    expect(analysis.design.sources[0]).toBe("rtl/uart_pkg.sv");
    expect(select(sample, { operation: "simulate" })).toMatchObject({
      design: { top: "uart_tb", dumpsWaveform: false },
      notes: [],
      systemVerilog: false,
    });
  });

  test("several testbenches are named, with the setting that chooses", () => {
    const contents = { "a_tb.v": unit("a_tb"), "b_tb.v": unit("b_tb") };
    expect(refusal(() => select(contents, { operation: "simulate" }))).toMatchObject({
      message: expect.stringMatching(/a_tb, b_tb.*rtl\.testbench/),
    });
    expect(select(contents, { operation: "simulate" }, { testbench: "b_tb" }).design.top).toBe("b_tb");
  });

  test("an unknown top gets the nearest name", () => {
    expect(refusal(() => select(sample, { top: "uart_tpo" }))).toMatchObject({
      code: "NOT_FOUND",
      details: { nearest: "uart_top" },
    });
  });

  test.each(["modul top; endmodule", "module top(input a; leaf u(.a(a);", "/* module top; endmodule"])(
    "is found in the broken file %s",
    (text) => expect(select({ "rtl/top.v": text }, TOP).design.sources).toEqual(["rtl/top.v"]),
  );

  test("a broken top stays the default", () => {
    const broken = { "uart_top.v": "modul uart_top; leaf u(); endmodule", "leaf.v": unit("leaf") };
    expect(select(broken).design.top).toBe("uart_top");
  });
});

describe("following", () => {
  test("goes by module, and not through an inactive ifdef", () => {
    const contents = {
      "top.v":
        unit("top", "`ifdef SYNTHESIS\n a u();\n`elsif FAST\n b u();\n`else\n c u();\n`endif") +
        unit("other", "d u();"),
      ...Object.fromEntries(["a", "b", "c", "d"].map((name) => [`${name}.v`, unit(name)])),
    };
    expect(select(contents, TOP).design.modules).toEqual(["top", "a"]);
    const simulate = { ...TOP, operation: "simulate" } as const;
    expect(paths(select(contents, simulate, { defines: { FAST: true } }))).toEqual(["b.v", "top.v"]);
    const overridden = select(
      contents,
      { ...simulate, defines: { FAST: false } },
      { defines: { FAST: true } },
    );
    expect(paths(overridden)).toEqual(["c.v", "top.v"]);
  });

  test("orders packages by use, and finds interfaces and include folders", () => {
    const selection = select({
      "top.sv":
        '`include "lib/macros.svh"\nmodule top import a_pkg::*; (bus_if.host bus);\n`BUFFER(u)\nendmodule',
      "a_pkg.sv": "package a_pkg; localparam W = z_pkg::W; endpackage",
      "z_pkg.sv": "package z_pkg; localparam W = 1; endpackage",
      "bus_if.sv": "interface bus_if; logic v; modport host(output v); endinterface",
      "ip/include/lib/macros.svh": "`define BUFFER(n) \\\r\n  buffer n();\r\n`define UNUSED spare s();",
      "buffer.sv": unit("buffer"),
      "spare.sv": unit("spare"),
    });
    expect(selection.design.sources).toEqual(["z_pkg.sv", "a_pkg.sv", "top.sv", "bus_if.sv", "buffer.sv"]);
    expect(selection).toMatchObject({ design: { includeDirs: ["ip/include"] }, systemVerilog: true });
    expect(paths(selection)).toContain("ip/include/lib/macros.svh");
  });

  test("compiles first a file whose macros are used without an include, and heeds its other defines", () => {
    const selection = select({
      "top.v": unit("top", "`ifdef BIG\n big u();\n`endif\nwire [`W:0] w;"),
      "defines.v": Buffer.from("// caf\xe9\r\n`define W 3\r\n`define BIG\r\n", "latin1"),
      "big.v": `\ufeff${unit("big")}`,
    });
    expect(selection.design.sources).toEqual(["defines.v", "top.v", "big.v"]);
    expect(notes(selection)).toEqual(["info macro-file top.v:5"]);
  });

  test("does not compile an included module twice", () => {
    const contents = {
      "top.v": unit("top", "a u(); b v();"),
      "a.v": unit("a"),
      "b.v": `\`include "a.v"\n${unit("b")}`,
    };
    expect(select(contents, TOP).design.sources).toEqual(["top.v", "b.v"]);
  });

  test("keeps a file list's order, folders and defines", () => {
    const contents = {
      "design.f": "+incdir+two +define+W=4\ntypes.sv leaf.v top.v",
      "types.sv": "typedef logic flag_t;",
      "top.v": `\`include "h.vh"\n${unit("top", "leaf u();")}`,
      "leaf.v": unit("leaf"),
      "one/h.vh": "",
      "two/h.vh": "",
    };
    expect(select(contents, {}, { fileList: "design.f" }).design).toMatchObject({
      sources: ["types.sv", "leaf.v", "top.v"],
      includeDirs: ["two"],
      defines: { W: "4" },
    });
  });

  test("a simulation gets the data files that it names", () => {
    const body =
      'parameter Image = ""; initial begin $readmemh("rom.hex", m); $readmemb("gone.txt", m); $dumpvars; end';
    const contents = { "top.v": unit("top", body), "rom.hex": "", "sw/a.bin": "", in: "", "unused.hex": "" };
    const request = { ...TOP, parameters: { Image: "sw/a.bin" }, plusargs: ["+input=in"] };
    const selection = select(contents, { ...request, operation: "simulate" });
    expect(paths(selection)).toEqual(["in", "rom.hex", "sw/a.bin", "top.v"]);
    expect(selection.design).toMatchObject({ parameters: { Image: '"sw/a.bin"' }, dumpsWaveform: true });
    expect(notes(selection)).toEqual(["warning missing-data top.v:2"]);
    expect(paths(select(contents, request))).toEqual(["top.v"]);
  });
});

describe("choices", () => {
  const copies = (...folders: string[]) => ({
    "core/top.v": unit("top", "ram u();"),
    ...Object.fromEntries(folders.map((folder) => [`${folder}/ram.v`, unit("ram")])),
  });

  test.each([
    [["core/tb", "lib"], [], "lib"],
    [["core", "lib/generic"], [], "lib/generic"],
    [["a", "core/mem"], [], "core/mem"],
    [["core", "generic", "tb"], ["tb/"], "tb"],
  ])("among %j with paths %j takes %s, and says so", (folders, preferred, chosen) => {
    const selection = select(copies(...folders), { ...TOP, paths: preferred });
    expect(selection.design.sources).toEqual(["core/top.v", `${chosen}/ram.v`]);
    expect(notes(selection)).toEqual(["info duplicate core/top.v:2"]);
  });

  test("advises paths only if they did not choose", () => {
    const noteWith = (preferred) =>
      select(copies("core", "tb"), { ...TOP, paths: preferred }).notes[0].message;
    expect(noteWith([])).toContain("give paths");
    expect(noteWith(["tb"])).not.toContain("give paths");
  });

  test("stubs a blackbox with a warning, and names the setting for a missing module", () => {
    const top = "module top(input a, output y);\nSB_IO #(.KIND(1)) u(.D(a), .Q(y));\nabsent v();\nendmodule";
    const selection = select({ "top.v": top }, TOP, { blackboxes: ["SB_*"] });
    expect(selection.design.stubs).toMatch(
      /module SB_IO #\(parameter KIND = 0\) \(input .* D, output .* Q\)/,
    );
    expect(notes(selection)).toEqual(["warning blackbox top.v:2", "info missing-module top.v:3"]);
    expect(selection.notes[1]?.message).toContain("rtl.blackboxes");
  });

  test("the request's parameters win, and the settings' apply only where they are declared", () => {
    const contents = { "top.v": "module top #(parameter A = 1, B = 2); endmodule" };
    const selection = select(contents, { parameters: { A: "8'hFF" } }, { parameters: { A: 3, B: 4, C: 5 } });
    expect(selection.design.parameters).toEqual({ A: "8'hFF", B: "4" });
  });
});

describe("limits", () => {
  test.each(["/lib/h.vh", "../lib/h.vh", "C:/lib/h.vh"])("never resolves the include %s", (name) => {
    const selection = select({ "top.v": `\`include "${name}"\n${unit("top")}`, "lib/h.vh": "" });
    expect(paths(selection)).toEqual(["top.v"]);
    expect(notes(selection)).toEqual(["info missing-include top.v:1"]);
  });

  test("cuts cycles of includes, macros, packages and instances", () => {
    const selection = select({
      "top.sv": `\`include "a.vh"\n${unit("top", "`A top u(); import p::*;")}`,
      "a.vh": '`include "a.vh"\n`define A `B\n`define B `A',
      "p.sv": "package p; import q::*; endpackage",
      "q.sv": "package q; import p::*; endpackage",
    });
    expect(paths(selection)).toEqual(["a.vh", "p.sv", "q.sv", "top.sv"]);
  });

  test("refuses an include bomb", () => {
    const headers = Array.from({ length: 30 }, (_, at) => [
      `h${at}.vh`,
      `\`include "h${at + 1}.vh"\n`.repeat(4),
    ]);
    const contents = { ...Object.fromEntries(headers), "top.v": `\`include "h0.vh"\n${unit("top")}` };
    expect(refusal(() => select(contents))).toMatchObject({ code: "COMPLEXITY_LIMIT_EXCEEDED" });
  });

  test("follows a chain of five thousand files", () => {
    const chain = Array.from({ length: 5000 }, (_, at) => [`m${at}.v`, unit(`m${at}`, `m${at + 1} u();`)]);
    expect(select(Object.fromEntries(chain)).design.sources).toHaveLength(5000);
  });
});

test("a choice among variants of the top settles the parts beside it, and no others", () => {
  const variant = (folder: string) => ({
    [`${folder}/tb/top.v`]: unit("top", `pad p (); ram r (); // ${folder}`),
    [`${folder}/rtl/pad.v`]: unit("pad", `// ${folder}`),
  });
  const rams = { "low/fpga/ram.v": unit("ram", "// a"), "low/x/asic/ram.v": unit("ram", "// b") };
  const selection = select(
    { ...variant("low"), ...variant("high"), ...rams },
    { ...TOP, paths: ["low/tb/top.v"] },
  );
  expect(paths(selection)).toContain("low/rtl/pad.v");
  expect(selection.design.skipped.map(({ what }) => what)).toEqual(["ram in low/x/asic/ram.v"]);
  expect(selection.notes.map(({ message }) => message)).toContain(
    "pad is taken from low/rtl/pad.v, not from high/rtl/pad.v.",
  );
});
