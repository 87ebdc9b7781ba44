import { describe, expect, test } from "vitest";
import { complete } from "../../../shared/base/pacer.ts";
import { selectSources } from "../../../shared/jobs/selection/select.ts";
import { memorySources } from "../../jobs/memory-sources.ts";
import { bench, design, find, namesOf, targetsOf } from "./helpers.ts";

const fifo = { "rtl/fifo.v": design("fifo", "ram r(.clk(clk));"), "rtl/ram.v": design("ram") };

/** What a target's job compiles. */
const compiled = (files, { rtl, operation, top, paths }) =>
  complete(selectSources(memorySources(files, rtl), { operation, top, paths })).design.sources.toSorted();

describe("testbenches", () => {
  test.each([
    ["one with any name", bench("stimulus", "fifo"), ["stimulus"]],
    ["one with a broken header", bench("x", "fifo").replace("module", "modul"), ["check"]],
    ["one that shows its signals", bench("fifo_tb(output reg done)", "fifo"), ["fifo_tb"]],
    ["one with a vendor's prefix", bench("xpm_fifo_tb", "fifo"), ["xpm_fifo_tb"]],
    ["one that only tests a function", "module crc_test; initial assert (1); endmodule", ["crc_test"]],
    [
      "the wrapper of a shared one",
      `${bench("shared", "fifo")} module deep; shared s(); endmodule`,
      ["deep"],
    ],
    [
      "each case that reaches into a harness",
      `module harness; reg clk; always #1 clk = !clk; fifo f(clk); endmodule
       module test_a; initial begin harness.clk = 0; $finish; end endmodule`,
      ["test_a"],
    ],
    ["no module that only dumps", "module dump; initial begin $dumpvars; #9 $finish; end endmodule", []],
    ["no glbl", "module glbl; reg GSR; initial #100 GSR = 0; endmodule", []],
    ["no wrapper for MyHDL", "module test_fifo; fifo f(clk); initial $from_myhdl(clk); endmodule", []],
  ])("finds %s", (_, text, names) => {
    expect(namesOf({ ...fifo, "sim/check.sv": text })).toEqual([...names, "lint:fifo"].toSorted());
  });

  test("a design without ports is linted and not simulated", () => {
    const top = "module board; reg clk; initial clk = 0; fifo f(clk); endmodule";
    expect(namesOf({ ...fifo, "board.v": top })).toEqual(["lint:board"]);
  });

  test("what is named as a testbench and cannot start is listed with that need", () => {
    const { targets } = find({ "a.v": "module fifo_tb; /* fifo f(); endmodule", "q/top.vt": "" });
    expect(targets.map(({ name, needs }) => [name, needs.join()])).toEqual([
      ["fifo_tb", expect.stringContaining("stimulus")],
      ["top", expect.stringContaining(".vt")],
    ]);
  });

  test("a testbench that no job could read is not dropped", () => {
    const { targets } = find({
      "tb/a_tb.v": `/* to do\n${bench("a_tb", "fifo")}`,
      "tb/old_tb.v": `/*\n${bench("old_tb", "fifo")}*/`,
      "tb/b_tb.vlg": bench("b_tb", "fifo"),
      "cloud.tf": 'module "net" {}',
    });
    expect(targets).toMatchObject([
      { name: "a_tb", needs: [], lacks: [expect.stringContaining("comment")] },
      { name: "b_tb", needs: [expect.stringContaining("extension")] },
    ]);
  });

  test("a setting for one top that goes to none is warned of", () => {
    const files = { ...fifo, "a_tb.v": bench("a_tb", "fifo"), "b_tb.v": bench("b_tb", "fifo") };
    expect(find(files, { plusargs: ["+long"] }).warnings).toEqual([expect.stringContaining("rtl.plusargs")]);
    expect(find(files, { plusargs: ["+long"], testbench: "a_tb" }).warnings).toEqual([]);
  });

  test("an include may give a module its ports", () => {
    const model = 'module model(\n`include "ports.vh"\n); initial #1 $finish; fifo f(clk); endmodule';
    expect(namesOf({ ...fifo, "sim/model.v": model, "sim/ports.vh": "input clk" })).toEqual(["lint:fifo"]);
  });

  test("shared names get their folder or their file, and a job takes that file", () => {
    const files = {
      ...fifo,
      "a/tb.v": bench("tb", "fifo"),
      "b/one.v": bench("tb", "ram"),
      "b/two.v": bench("tb", "ram", "wire w;"),
    };
    const targets = targetsOf(files);
    expect(Object.keys(targets)).toEqual(["a/tb", "b/one/tb", "b/two/tb", "lint:fifo"]);
    expect(compiled(files, targets["b/two/tb"])).toEqual(["b/two.v", "rtl/ram.v"]);
  });

  test("a helper does not hide its namesake in another folder", () => {
    const files = { ...fifo, "a/tb.v": bench("tb", "fifo"), "b/tb.v": bench("tb", "ram") };
    expect(namesOf({ ...files, "a/all.v": "module all; tb t(); endmodule" })).toEqual([
      "all",
      "lint:fifo",
      "tb",
    ]);
  });

  test("a core's target stands for its own testbench, and not for a namesake", () => {
    const core = `CAPI=2:
name: ::fifo:0
filesets: {all: {files: [rtl/fifo.v, rtl/ram.v, a/tb.v], file_type: verilogSource}}
targets: {sim: {default_tool: icarus, filesets: [all], toplevel: tb}}`;
    const files = { ...fifo, "fifo.core": core, "a/tb.v": bench("tb", "fifo"), "b/tb.v": bench("tb", "ram") };
    expect(find(files).targets.map(({ name, path }) => `${name} ${path}`)).toEqual([
      "fifo:sim fifo.core",
      "lint:fifo rtl/fifo.v",
      "tb b/tb.v",
    ]);
  });

  test("vendored tests are listed, and run once bondpad.json asks", () => {
    const files = { "vendor/x/ram.v": design("ram"), "vendor/x/tb.v": bench("tb", "ram") };
    expect(find(files).targets).toMatchObject([{ name: "tb", needs: [expect.stringContaining("vendored")] }]);
    const asked = { ...files, "bondpad.json": '{"targets": {"tb": {"top": "tb"}}}' };
    expect(find(asked).targets).toMatchObject([{ name: "tb", needs: [] }]);
  });

  test("a C++ harness is listed in place of its top", () => {
    const targets = targetsOf({
      ...fifo,
      "tb/fifo_tb.sv": design("fifo_tb", "fifo f(clk);"),
      "tb/main.cpp": '#include "Vfifo_tb.h"\nint main() {}',
    });
    expect(Object.keys(targets)).toEqual(["cpp:main", "lint:fifo"]);
    expect(targets["cpp:main"].needs).toEqual([expect.stringContaining("C++ harness")]);
  });

  test("each file that includes a testbench's first half is listed", () => {
    const test = '`include "head.vh"\ninitial $finish;\nendmodule';
    const head = "module tb; reg clk; always #1 clk = !clk; fifo f(clk);";
    const targets = targetsOf({ ...fifo, "t/head.vh": head, "t/read.v": test, "t/write.v": test });
    expect(Object.keys(targets)).toEqual(["lint:fifo", "read", "write"]);
    expect(targets.read.needs).toEqual([expect.stringContaining("t/head.vh")]);
  });
});

describe("what a target needs", () => {
  const needsOf = (body, files = {}) => {
    const { needs, lacks } = targetsOf({ ...fifo, "tb/t.sv": bench("t", "fifo", body), ...files }).t;
    return { needs: needs.join(), lacks: lacks.join() };
  };

  test.each([
    ["import uvm_pkg::*;", {}, "UVM"],
    ["BUFG b(.I(clk));", {}, "BUFG"],
    ["vlog_tb_utils u(); stream_writer w();", {}, "FuseSoC fetches"],
    [
      "clk_gen g(clk);",
      { "Bender.yml": "package: {name: a}\ndependencies: {clocks: {git: x, version: 1.0.0}}" },
      "clocks",
    ],
    ["pll p(clk);", { "ip/pll.xci": "" }, "vendor cells pll"],
    ["uart u(clk);", { "uart.vhd": "entity UART is port (clk: in bit); end;" }, "VHDL of uart"],
    ['`include "vunit_defines.svh"', {}, "VUnit"],
    ['import "DPI-C" function int model();', {}, "C code"],
    ["initial $display(`IMAGE);", { "tb/run.sh": "iverilog -DIMAGE=1 t.sv" }, "IMAGE, as tb/run.sh"],
  ])("%s", (body, files, need) => {
    expect(needsOf(body, files)).toEqual({ needs: expect.stringContaining(need), lacks: "" });
  });

  test.each([
    "`ifdef XILINX\nBUFG b(.I(clk));\n`endif",
    "if (X) begin : a BUFG b(.I(clk)); end else if (Y) BUFG c(.I(clk));",
    "case (X) 1: BUFG b(.I(clk)); endcase",
    // These are mistakes, and must fail the run.
    "fiffo f(clk);",
    '`include "deleted.vh"',
    "initial $display(`WIDHT);",
  ])("a testbench still runs with %s", (body) => {
    expect(needsOf(body)).toEqual({ needs: "", lacks: "" });
  });

  test("a missing submodule is lacked only by those that miss something", () => {
    const files = { ".gitmodules": '[submodule "axi"]\n\tpath = deps/axi\n' };
    expect(needsOf("axi_ram r(clk);", files)).toEqual({
      needs: "",
      lacks: expect.stringContaining("deps/axi"),
    });
    expect(needsOf("mailbox #(int) box = new();", files)).toEqual({ needs: "", lacks: "" });
  });

  test("defines and blackboxes of bondpad.json meet a need", () => {
    const files = {
      "top.v": design("top", "SB_IO io(.D(clk));"),
      "fifo.v": `${design("fifo")}\`ifdef SELFTEST\n${bench("self", "fifo")}\`endif`,
    };
    const needs = (all) => find(all).targets.map((target) => target.needs.join());
    expect(needs(files)).toEqual(["", expect.stringContaining("SB_IO"), expect.stringContaining("SELFTEST")]);
    const targets = { "lint:top": { blackboxes: ["SB_*"] }, self: { defines: { SELFTEST: true } } };
    expect(needs({ ...files, "bondpad.json": JSON.stringify({ targets }) })).toEqual(["", "", ""]);
  });
});

describe("the project's settings", () => {
  const files = { ...fifo, "tb/a.v": bench("a", "fifo"), "tb/b.v": bench("b", "fifo") };

  test("those for one testbench go to it alone", () => {
    const own = { expect: "a.txt", plusargs: ["+n=1"], parameters: { N: 1 } };
    const shared = { defines: { FAST: true }, passOn: "finish" };
    const targets = targetsOf(files, { testbench: "a", top: "ram", ...own, ...shared });
    expect(Object.keys(targets)).toEqual(["a", "b", "lint:fifo", "lint:ram"]);
    expect(targets.a.rtl).toEqual({ ...own, ...shared });
    expect(targets.b.rtl).toEqual(shared);
  });

  test("exclude hides", () => {
    const all = { ...files, "old/p.sby": "" };
    expect(namesOf(all, { exclude: ["tb/b.v", "old"] })).toEqual(["a", "lint:fifo"]);
  });

  test("sources hide no testbench, and still choose the design", () => {
    const all = { ...files, "old/fifo.v": design("fifo"), "old/x.v": design("x") };
    const targets = targetsOf(all, { sources: ["rtl/**"] });
    expect(Object.keys(targets)).toEqual(["a", "b", "lint:fifo"]);
    expect(compiled(all, targets.b)).toEqual(["rtl/fifo.v", "rtl/ram.v", "tb/b.v"]);
  });

  test("a list with one testbench is not given to another, and a list of the design is", () => {
    const all = { ...files, "rtl.f": "rtl/ram.v\nrtl/fifo.v", "a.f": "-f rtl.f\ntb/a.v" };
    const [ofOne, ofDesign] = ["a.f", "rtl.f"].map((fileList) => targetsOf(all, { fileList }));
    expect([ofOne.a, ofOne.b, ofDesign.b].map(({ rtl }) => rtl.fileList)).toEqual([
      "a.f",
      undefined,
      "rtl.f",
    ]);
    for (const { b } of [ofOne, ofDesign])
      expect(compiled(all, b)).toEqual(["rtl/fifo.v", "rtl/ram.v", "tb/b.v"]);
  });

  test("a list or a testbench that is gone gives a warning", () => {
    const { targets, warnings } = find(files, { fileList: "gone.f", testbench: "gone_tb" });
    expect(targets).toHaveLength(3);
    expect(warnings).toEqual([expect.stringContaining("gone.f"), expect.stringContaining("gone_tb")]);
  });
});
