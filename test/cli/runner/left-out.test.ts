// What could change a simulation's answer, and must not be left out in silence.
import { describe, expect, test } from "vitest";
import { runProject, testbench } from "./native-jobs.ts";

const simulate = (files, rtl, request) => runProject("icarus", files, rtl, { top: "tb", ...request });
const outcomeOf = ({ passed, skipped }) => [passed, ...skipped.map(({ what }) => what)];
const outcome = async (...job) => outcomeOf(await simulate(...job));
const PASS = '$display("PASS");';
const says = (word) => `module a; initial $display("${word}"); endmodule\n`;
const WITH_A = `module tb; a one (); initial ${PASS} endmodule\n`;
const WITH_DEPTH = `module tb; parameter DEPTH = 4; initial #1 if (DEPTH == 4) ${PASS} else $display("FAIL"); endmodule\n`;

describe("a list in a folder", () => {
  const files = { "sim/files.f": "a.v tb.v", "a.v": says("fine"), "sim/a.v": says("FAIL") };
  const rtl = { fileList: "sim/files.f" };

  test.each([
    [["sim/tb.v"], [false]],
    [["tb.v"], [true]],
    [
      ["tb.v", "sim/tb.v"],
      [true, "sim/a.v, sim/tb.v, which the list may mean"],
    ],
  ])("with %j, takes all its paths from one place", async (paths, expected) => {
    const testbenches = Object.fromEntries(paths.map((path) => [path, WITH_A]));
    expect(await outcome({ ...files, ...testbenches }, rtl)).toEqual(expected);
  });

  test("that fits neither place says which file is in doubt", async () => {
    const mixed = { ...files, "sim/files.f": "a.v tb.v b.v", "sim/tb.v": WITH_A, "b.v": "" };
    expect(await outcome(mixed, rtl)).toEqual([true, "sim/a.v, which the list may mean"]);
  });
});

test("of two listed modules of one name, neither is said to be taken", async () => {
  const files = { "a.f": "tb.v a.v b.v", "tb.v": WITH_A, "a.v": says("one"), "b.v": says("two") };
  const result = await simulate(files, { fileList: "a.f" });
  expect(outcomeOf(result)).toEqual([false, "the choice of a among a.v, b.v"]);
  expect(await outcome(files, { fileList: "a.f" }, { paths: ["b.v"] })).toEqual([true]);
});

test.each([
  ["", [true, "the simulators' own search for tb/h.vh"]],
  ["+incdir+tb", [true]],
  ["--relative-includes", [true]],
])("an include beside its user, with %j in the list", async (option, expected) => {
  const files = {
    "a.f": `${option} tb/tb.v`,
    "tb/tb.v": `\`include "h.vh"\n${testbench(PASS)}`,
    "tb/h.vh": "",
  };
  expect(await outcome(files, { fileList: "a.f" })).toEqual(expected);
});

describe("with no list", () => {
  const FAIL = '$display("FAIL");';

  test.each([
    `\`ifdef STRICT\n${FAIL}\n\`endif`,
    `\`ifdef OTHER\n\`elsif STRICT\n${FAIL}\n\`endif`,
    `\`ifndef STRICT\n\`define STRICT 0\n\`endif\nif (\`STRICT) ${FAIL}`,
  ])("a file of macros that %j tests is skipped until paths names it", async (body) => {
    const files = { "tb.v": testbench(`${body} ${PASS}`), "config.v": "`define STRICT 1\n" };
    expect(await outcome(files)).toEqual([true, "the macros in config.v"]);
    expect(await outcome(files, {}, { paths: ["config.v"] })).toEqual([false]);
    expect(await outcome(files, { defines: { STRICT: false } })).toEqual([true]);
  });

  test("a header that comes in after the test of its macro is skipped", async () => {
    const files = {
      "tb.v": `\`ifdef STRICT\n\`endif\n${WITH_A}`,
      "a.v": `\`include "config.vh"\n${says("fine")}`,
      "config.vh": "`define STRICT\n",
    };
    expect(await outcome(files)).toEqual([true, "the macros in config.vh"]);
  });

  test("an include guard and a test in dead code skip nothing", async () => {
    const header = "`ifndef H\n`define H\n`define W 1\n`endif\n";
    const files = {
      "tb.v": `\`include "h.vh"\n\`ifdef OFF\n\`ifdef STRICT\n\`endif\n\`endif\n${testbench(PASS)}`,
      "h.vh": header,
      "old/h.vh": header,
      "config.v": "`define STRICT\n",
    };
    expect(await outcome(files)).toEqual([true]);
  });

  test.each(["defparam tb.DEPTH = 8;", `initial if (tb.DEPTH < 8) ${FAIL}`])(
    "a module with %s is skipped until paths names it",
    async (item) => {
      const files = { "tb.v": WITH_DEPTH, "deep.v": `module deep; ${item} endmodule` };
      expect(await outcome(files)).toEqual([true, "deep in deep.v"]);
      expect(await outcome(files, {}, { paths: ["deep.v"] })).toEqual([false]);
    },
  );
});

describe("a parameter", () => {
  const files = { "tb.v": WITH_DEPTH };

  test("that rtl.parameters mistypes is skipped", async () => {
    expect(await simulate(files, { parameters: { DEPHT: 8 } })).toMatchObject({
      passed: true,
      skipped: [{ what: "the value for DEPHT", why: expect.stringContaining("Did you mean DEPTH?") }],
    });
  });

  test.each([
    ["icarus", { DEPTH: "1+1" }],
    ["icarus", { DEPTH: "8'hGG" }],
    ["icarus", { DEPHT: 8 }],
    ["verilator", { DEPTH: "1+1" }],
    ["verilator", { DEPHT: 8 }],
  ])("that %s refuses, %j, is not the design's failure", async (engine, parameters) => {
    expect(await runProject(engine, files, {}, { top: "tb", parameters })).toMatchObject({
      notRun: true,
      passed: null,
      summary: expect.stringContaining(Object.entries(parameters)[0].join("=")),
    });
  });

  test.each([
    ["-Ptb.DEPTH=1+1", [null, "the simulation"]],
    ["-Ptb.DEPHT=8", [true, "the list's value for tb.DEPHT"]],
  ])("in a list, as %s, is not the design's failure", async (option, expected) => {
    expect(await outcome({ ...files, "a.f": `${option}\ntb.v` }, { fileList: "a.f" })).toEqual(expected);
  });

  test("that the design's own instance mistypes is its failure", async () => {
    const text = "module tb; parameter DEPTH = 4; a #(.GONE(1)) one (); endmodule";
    const result = await simulate({ "tb.v": text, "a.v": says("PASS") }, { parameters: { DEPTH: 8 } });
    expect(result.passed).toBe(false);
  });
});

describe("a data file", () => {
  const loads = (calls) =>
    `/* two\nlines */ module tb; reg [7:0] m [0:3]; integer f;\ninitial begin\n${calls}\n${PASS} $finish; end endmodule`;
  const EMPTY = [null, "the data that v.hex should hold"];
  const SHORT = [true, "the words that v.hex lacks"];

  test.each([
    ['$readmemh("v.hex", m);\n$readmemh("v.hex", m, 0, 1);', "1 2", [true]],
    ['$readmemh({"v", ".hex"}, m, 1);', "1 2", [true]],
    ['$readmemh("v.hex",\nm, 0,\n3);', "1 2", SHORT],
    ['`define LOAD(name) $readmemh(name, m, 0, 3)\n`LOAD("v.hex");', "1 2", SHORT],
    ['$readmemh("v.hex", m);', "1 2 3 4 5", [true, "the last words of v.hex"]],
    ['$readmemh("v.hex", m);', "", EMPTY],
    ['$readmemh("v.hex", m, 0, 3);', "// none\n", EMPTY],
    ['$readmemh("v.hex", m);', "@0\n", EMPTY],
    ['f = $fopen("v.hex", "r");', "\n", EMPTY],
    ['m[0] = 1; $writememh("v.hex", m, 0, 0); $readmemh("v.hex", m);', "", [true]],
  ])("%j of %j", async (calls, data, expected) => {
    expect(await outcome({ "tb.sv": loads(calls), "v.hex": data })).toEqual(expected);
  });

  test("Verilator tells of short and empty files too", async () => {
    const calls = '$readmemh("v.hex", m); $readmemh("short.hex", m, 0, 3); $readmemh("fine.hex", m);';
    const files = { "tb.sv": loads(calls), "v.hex": "", "short.hex": "1 2\n", "fine.hex": "1 2\n" };
    expect(outcomeOf(await runProject("verilator", files, {}, { top: "tb" }))).toEqual([
      ...EMPTY,
      "the words that short.hex lacks",
    ]);
  });

  test("that is opened in the middle of a line leaves the line whole", async () => {
    const calls = '$write("a"); f = $fopen("v.hex", "r"); $display("b");';
    const files = { "tb.sv": loads(calls), "v.hex": "1", "want.log": "ab\nPASS\n" };
    expect(await outcome(files, { expect: "want.log" })).toEqual([true]);
  });
});

test.each([
  ['repeat (3) $warning("odd");', "the simulation's 3 warnings"],
  ["priority case (f) 1: ; endcase", "the simulation's 1 warning"],
  ['$display("Warning: late");', "the simulation's 1 warning"],
  ['f = $fopen("run.log", "w"); $fdisplay(f, "FAIL");', "what the simulation wrote to run.log"],
  ['f = $fopen("run.log"); $fdisplay(f, "FAIL");', "what the simulation wrote to run.log"],
])("rtl.passOn says that it did not weigh %s", async (body, what) => {
  const files = { "tb.sv": `module tb; integer f = 0; initial begin ${body} $finish; end endmodule` };
  expect(await outcome(files, { passOn: "finish" })).toEqual([true, what]);
});

describe("a file of declarations outside any module", () => {
  const files = {
    "twice.sv": "function [7:0] twice(input [7:0] a); twice = 2 * a; endfunction\n",
    "types.sv": "typedef struct packed { logic [3:0] a; } pair;\nlocalparam int ONE = 1, TWO = 2;\n",
    "driver.sv": "class driver extends nothing; task go(); endtask endclass\n",
    "unused.sv": "function half(input a); this does not compile\n",
  };

  test("is compiled if the design uses one of them", async () => {
    const tb = `module tb; pair p; wire half, other, go; initial if (twice(TWO) == 4) ${PASS} endmodule\n`;
    expect(await outcome({ ...files, "tb.sv": tb })).toEqual([true]);
  });

  test("is named with its rival", async () => {
    const tb = `module tb; initial if (twice(2) == 4) ${PASS} endmodule\n`;
    const rivals = { "a/twice.sv": files["twice.sv"], "b/twice.sv": `${files["twice.sv"]}// other\n` };
    const [passed, what] = await outcome({ ...rivals, "a/tb.sv": tb });
    expect([passed, what]).toEqual([true, expect.stringContaining("b/twice.sv")]);
  });
});

test("an error that the design prints through a macro, with none counted, is unclear", async () => {
  const files = {
    "a.v": '`define SAY(what) $display what;\nmodule a; initial `SAY(("Error: no such address")) endmodule\n',
    "tb.v": 'module tb; a one (); initial #1 $display("Test finished with 0 errors"); endmodule\n',
  };
  expect(await simulate(files)).toMatchObject({
    passed: null,
    summary: expect.stringContaining("the design"),
  });
});
