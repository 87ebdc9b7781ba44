// From a project's files and settings to a verdict, with the sources that the gateway would choose.
import { describe, expect, test } from "vitest";
import { artifact, runProject, testbench } from "./native-jobs.ts";

const simulate = (files, rtl, request) => runProject("icarus", files, rtl, { top: "tb", ...request });
const whatOf = ({ skipped }) => skipped.map(({ what }) => what);
const PASS = '$display("PASS");';
const says = (module, word) => `module ${module}; initial $display("${word}"); endmodule\n`;

describe("a data file", () => {
  const reads = (name, before = "") =>
    `module tb; reg [7:0] m [0:0]; string s; integer f, v;
     initial begin ${before} $readmemh(${name}, m); if (m[0] === 8'h5a) ${PASS} else $display("FAIL"); end endmodule`;

  test.each([
    ["sim/v1.hex", '$sformatf("v%0d.hex", 1)', ""],
    ["data/v1.hex", '{s, "/v1", ".hex"}', 's = "data";'],
    ["data/v1.hex", '{s, "/v1", ".hex"}', 's = "../../../data";'],
    ["vectors/add/v1.hex", '$sformatf("%s/v%0d.hex", "add", 1)', ""],
    ["far/away/rom.hex", '"../rom.hex"', ""],
    ["fw/image", "s", 'if (!$value$plusargs("image=%s", s)) $finish;'],
    ["fw/words.vh", '"words.vh"', ""],
  ])("%s opens as %s", async (path, name, before) => {
    const files = { "sim/tb.sv": reads(name, before), [path]: "5a\n" };
    expect(await simulate(files, { plusargs: ["image=fw/image"] })).toMatchObject({
      passed: true,
      skipped: [],
    });
  });

  test.each([
    ['$readmemh("gone.hex", m);', "tb.sv"],
    ['f = $fopen({"go", "ne.hex"}, "r");', "tb.sv"],
    ['f = $fopen("gone.hex", // a comment, with a comma\n"rb");', "tb.v"],
  ])("%s is no pass", async (call, path) => {
    const keyword = path.endsWith(".v") ? "reg bit;" : "";
    const text = `module tb; ${keyword} reg [7:0] m [0:0]; integer f; initial begin ${call} ${PASS} end endmodule`;
    const result = await simulate({ [path]: text });
    expect(result).toMatchObject({ passed: null, summary: expect.stringContaining("gone.hex") });
    expect(whatOf(result)).toEqual(["the data file gone.hex"]);
    expect(result.logEnd).not.toContain("bondpad");
  });

  test("of several that fit a name, none is taken in silence", async () => {
    const files = { "a/rom.hex": "5a\n", "b/rom.hex": "00\n" };
    const named = await simulate({ ...files, "tb.sv": reads('"rom.hex"') });
    expect(whatOf(named)).toEqual(["the data in b/rom.hex"]);
    const chosen = await simulate({ ...files, "tb.sv": reads('"rom.hex"') }, {}, { paths: ["b"] });
    expect(chosen).toMatchObject({ passed: false, skipped: [] });
    const computed = await simulate({ ...files, "tb.sv": reads('$sformatf("%s.hex", "rom")') });
    expect(whatOf(computed)).toEqual(["the data file rom.hex"]);
  });

  test("that the testbench writes is a copy, and its folder is made", async () => {
    const write =
      'f = $fopen("want.hex", "w"); $fdisplay(f, "00"); $fclose(f); if ($fopen("out/a.txt", "w") == 0) $stop;';
    const files = { "sim/tb.sv": reads('"../want.hex"', `s = "want.hex"; ${write}`), "want.hex": "5a\n" };
    expect((await simulate(files)).passed).toBe(true);
  });
});

describe("the end of a simulation", () => {
  test.each([
    ["#1 $finish(0);", true],
    ["#1;", true],
    ["wait (0); $finish;", null],
    ["assert (0); $finish;", false],
  ])("with rtl.passOn, %s is %s", async (body, passed) => {
    expect((await simulate({ "tb.sv": testbench(body) }, { passOn: "finish" })).passed).toBe(passed);
  });

  test("rtl.expect may be a saved log", async () => {
    const files = (sum) => ({
      "tb.sv": testbench(`$display("sum %0d", ${sum}); $finish;`),
      "want.log":
        "VCD info: dumpfile a.vcd opened for output.\r\nsum 3\r\ntb.sv:3: $finish called at 0 (1s)\r\n",
    });
    expect((await simulate(files(3), { expect: "want.log" })).passed).toBe(true);
    expect((await simulate(files(4), { expect: "want.log" })).summary).toBe(
      'Failed: line 1 of the output is "sum 4", where want.log has "sum 3".',
    );
    await expect(simulate(files(3), { expect: "Want.log" })).rejects.toThrow("rtl.expect");
  });

  test.each([
    ["PASS", false],
    ["Test finished with 0 errors", null],
  ])("the design's own error message, and then %s, is %s", async (summary, passed) => {
    const files = {
      "tb.v": `module tb; bus one (); initial #1 $display("${summary}"); endmodule`,
      "bus.v": says("bus", "Error: no such address"),
    };
    expect(await simulate(files)).toMatchObject({
      passed,
      summary: expect.stringContaining("no such address"),
    });
  });

  test("what Icarus apologizes for and compiles is run", async () => {
    const text = `module tb; logic [1:0] a = 1; logic b; always_comb b = a[0]; initial #1 if (b) ${PASS} endmodule`;
    expect(await simulate({ "tb.sv": text })).toMatchObject({ passed: true, skipped: [] });
  });

  test("$stop after a summary of all tests is a pass", async () => {
    expect((await simulate({ "tb.sv": testbench('$display("All tests passed"); $stop;') })).passed).toBe(
      true,
    );
  });

  test.each([
    ["icarus", testbench("$my_plug_in;"), "$my_plug_in"],
    ["verilator", testbench("$my_plug_in;"), "$my_plug_in"],
    ["icarus", "module tb; logic c;\n\nassert property (@(posedge c) c |=> c);\nendmodule", "tb.sv:3"],
  ])("what %s lacks is not the design's failure", async (engine, text, named) => {
    const result = await runProject(engine, { "tb.sv": text }, {}, { top: "tb" });
    expect(result).toMatchObject({ notRun: true, passed: null, summary: expect.stringContaining(named) });
  });

  test("an $error during elaboration fails Verilator's lint", async () => {
    const files = { "m.sv": 'module m #(W = 0); if (W < 1) $error("too narrow"); endmodule' };
    expect((await runProject("verilator", files, {}, { operation: "analyze" })).passed).toBe(false);
  });
});

describe("the sources", () => {
  const TB = `module tb; a one (); initial ${PASS} endmodule\n`;

  test("a list's words that are not passed on are skipped, each by name", async () => {
    const files = {
      "sim.f": "tb.v a.v gone.v core.vhd --x-initial 0 +parameter+tb.NONE=1 other_tb.v",
      "tb.v": TB,
      "a.v": "module a; endmodule",
      "core.vhd": "",
      "other_tb.v": says("other_tb", "FAIL"),
    };
    expect(whatOf(await simulate(files, { fileList: "sim.f" }))).toEqual([
      "listed gone.v, core.vhd",
      "the list's --x-initial 0",
      "the list's value for tb.NONE",
      "the list's other roots (other_tb)",
    ]);
  });

  test("a list in an order that cannot compile is mended, and says so", async () => {
    const files = {
      "sim.f": "tb.sv p.sv",
      "tb.sv": testbench(`if (p::N == 1) ${PASS}`),
      "p.sv": "package p; localparam N = 1; endpackage",
    };
    const result = await simulate(files, { fileList: "sim.f" });
    expect([result.passed, whatOf(result)]).toEqual([true, ["the list's order"]]);
  });

  test("with no list, a bind is skipped until paths names it", async () => {
    const files = {
      "a.sv": "module a; endmodule",
      "check.sv": 'module check; if (1) $error("bound"); endmodule\nbind a check c ();',
    };
    const lint = (paths) => runProject("verilator", files, {}, { operation: "analyze", top: "a", paths });
    expect(whatOf(await lint([]))).toEqual(["the bind in check.sv"]);
    expect(await lint(["check.sv"])).toMatchObject({ passed: false, skipped: [] });
  });

  test("with no list, a top that is referred to runs too, and one that shares an instance's name does not", async () => {
    const files = {
      "tb.v": `module tb; a monitor (); initial #1 if (glbl.on && monitor.on) ${PASS} endmodule`,
      "a.v": "module a; wire on = 1; endmodule",
      "glbl.v": "module glbl; wire on = 1; endmodule",
      "monitor.v": says("monitor", "FAIL"),
    };
    expect((await simulate(files)).passed).toBe(true);
  });

  test("a guess between two modules of one name is skipped, and paths settles it", async () => {
    const files = { "tb.v": TB, "one/a.v": says("a", "fine"), "two/a.v": says("a", "FAIL") };
    expect(whatOf(await simulate(files))).toEqual(["a in two/a.v"]);
    expect(await simulate(files, {}, { paths: ["two"] })).toMatchObject({ passed: false, skipped: [] });
  });

  test.each(["icarus", "verilator"])("in %s, each of two includes of one name is its own", async (engine) => {
    const user = (name) => `\`include "own.vh"\nmodule ${name}; wire w = \`${name.toUpperCase()}; endmodule`;
    const files = {
      "tb.v": `module tb; a one (); b two (); initial ${PASS} endmodule`,
      "a/a.v": user("a"),
      "a/own.vh": "`define A 1",
      "b/b.v": user("b"),
      "b/own.vh": "`define B 1",
    };
    const operation = engine === "icarus" ? "simulate" : "analyze";
    expect(await runProject(engine, files, {}, { top: "tb", operation })).toMatchObject({
      passed: true,
      diagnostics: [],
    });
  });

  test("a macro may name an include, and an include may declare the parameters", async () => {
    const files = {
      "tb.v": `\`define LIST "params.vh"\nmodule tb;\n\`include \`LIST\ninitial if (W == 9) ${PASS} endmodule`,
      "inc/params.vh": "parameter W = 4;",
    };
    expect((await simulate(files, { parameters: { W: 9 } })).passed).toBe(true);
  });

  test("plain Verilog may use SystemVerilog's keywords beside SystemVerilog", async () => {
    const files = {
      "tb.sv": `module tb; logic l; a one (); initial ${PASS} endmodule`,
      "a.v": "module a; wire do; endmodule",
    };
    expect((await simulate(files)).passed).toBe(true);
  });

  test.each([
    [["vcd"], false],
    [[], true],
  ])("with the plusargs %j, a dump behind a switch holds all signals: %s", async (plusargs, holdsAll) => {
    const text = `module tb; reg wanted, noise; initial begin wanted = 0; noise = 0;
      if ($test$plusargs("vcd")) $dumpvars(0, wanted); #1 ${PASS} end endmodule`;
    const { text: vcd } = artifact(await simulate({ "tb.v": text }, { plusargs }), "waveform.vcd");
    expect([vcd.includes("wanted"), vcd.includes("noise")]).toEqual([true, holdsAll]);
  });
});
