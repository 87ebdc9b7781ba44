import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { KiB } from "../../../shared/base/limits.ts";
import { MAX_ARTIFACT_BYTES, verdict } from "../../../shared/jobs/protocol/plan.ts";
import { artifact, hostFile, HOSTILE_PATH, runNative, sampleDesign, testbench } from "./native-jobs.ts";

const simulate = (body: string, options?: Parameters<typeof runNative>[2]) =>
  runNative("icarus", { "tb.sv": testbench(body) }, options);
const PASS = '$display("PASS");';

test("the sample design passes, and gets a waveform that it did not ask for", async () => {
  const result = await runNative("icarus", sampleDesign(), { top: "uart_tb" });
  expect(result).toMatchObject({ completed: true, passed: true, summary: 'Passed: "PASS"' });
  expect(result.logEnd).toContain("PASS\n");
  expect(artifact(result, "waveform.vcd")).toMatchObject({
    truncated: false,
    text: expect.stringMatching(/tx_line/),
  });
});

test.each([
  ['$display("all PASSED");', {}, true, '"all PASSED"'],
  ['$write("tests ran successfully");', {}, true, "successfully"],
  ['$display("BYPASS, ERRORS: 0");', {}, null, "No verdict"],
  [`${PASS} $display("test 2 FAILED");`, {}, false, '"test 2 FAILED"'],
  [`${PASS} if ($time == 0) $stop;`, {}, false, "called $stop"],
  [`${PASS} if ($time == 0) begin #1 $stop; end`, {}, false, "called $stop"],
  [`${PASS} case (1) 1: $stop; endcase`, {}, false, "called $stop"],
  [
    `for (int i = 0; i < 2; i++) begin if (i == 0) begin ${PASS} continue; end $stop; end`,
    {},
    false,
    "called $stop",
  ],
  [`if ($time == 0) ${PASS} #5 $stop(1);`, {}, true, "PASS"],
  [`$display("sum = 3"); $stop;`, {}, null, "ended with $stop"],
  [`$display("Test 1 passed"); wait (0); $stop;`, {}, null, "may be stuck"],
  [`${PASS} $fatal(1, "gave up");`, { failPattern: "^never$" }, false, "gave up"],
  [`${PASS} $write("sum: "); $error("off by one");`, { failPattern: "^never$" }, false, "off by one"],
  [`${PASS} assert (1 == 2);`, { failPattern: "^never$" }, false, "tb.sv:3"],
  [
    '$display("ERROR count 0"); $display("Done");',
    { passPattern: "(?i)^done$", failPattern: "bad" },
    true,
    "Done",
  ],
  [`${PASS} $write("FAIL"); $finish;`, {}, false, '"FAIL"'],
  [PASS, { passPattern: "Done" }, null, "No verdict"],
  ['$display("a mismatch"); $display("PASS");', { failPattern: "mis\\w+" }, false, "a mismatch"],
])("the verdict on %s with %j is %s", async (body, patterns, passed, quoted) => {
  const result = await simulate(body, patterns);
  expect(result).toMatchObject({ completed: true, passed });
  expect(result.summary).toContain(quoted);
});

test("a file's name in the simulator's own remarks is no verdict", async () => {
  const result = await runNative("icarus", { "success/tb.sv": testbench("$finish;") });
  expect(result.passed).toBeNull();
});

test.each([
  ["a syntax error", "module tb;\n\nwire = ;\nendmodule\n", "syntax error"],
  ["a missing module", "module tb;\n\nabsent one ();\nendmodule\n", "absent"],
])("%s is reported at its line", async (_, text, message) => {
  const result = await runNative("icarus", { [HOSTILE_PATH]: text });
  expect(result).toMatchObject({ completed: true, passed: false });
  expect(result.diagnostics[0]).toMatchObject({ severity: "error", path: HOSTILE_PATH, line: 3 });
  expect(result.summary).toContain(message);
});

test("settings, includes, stubs and data files reach the testbench as they are", async () => {
  const files = {
    "a b/sim/tb.sv": `\`include "word.svh"
      module tb #(parameter N = 0);
      reg [7:0] a[1], b[1], c[1]; string text; vendor_cell one ();
      initial begin
        $dumpfile("out/own.vcd"); $dumpvars(0, tb);
        $readmemh("data/root.hex", a); $readmemh("data/near.hex", b); $readmemh("../up.hex", c);
        if ($value$plusargs("text=%s", text)) $display("%h %h %h %0d %s %s %s", a[0], b[0], c[0], N, \`WORD, \`TEXT, text);
      end endmodule`,
    "in;c/word.svh": '`define WORD "included"\n',
    "data/root.hex": "11\n",
    "a b/sim/data/near.hex": "22\n",
    "a b/up.hex": "33\n",
  };
  const result = await runNative("icarus", files, {
    includeDirs: ["in;c"],
    defines: { TEXT: `"$(id); 'x'"` },
    parameters: { N: "7" },
    plusargs: ["text=$HOME *", "-V"],
    stubs: "module vendor_cell; endmodule",
  });
  expect(result.logEnd).toContain("11 22 33 7 included $(id); 'x' $HOME *\n");
  expect(artifact(result, "waveform.vcd")?.text).toContain("$enddefinitions");
});

test("plain Verilog may use SystemVerilog's keywords, and a dump behind a switch is still made", async () => {
  const text = `module tb; reg bit = 0; initial begin if ($test$plusargs("vcd")) $dumpvars; #1 ${PASS} end endmodule`;
  const result = await runNative("icarus", { "tb.v": text });
  expect(result).toMatchObject({ passed: true, diagnostics: [] });
  expect(artifact(result, "waveform.vcd")?.text).toContain(" bit ");
});

test.each([
  { top: "-tb; id" },
  { defines: { "A B": "1" } },
  { parameters: { N: "1\nroot:other" } },
  { plusargs: ["+verilator+noassert"] },
  { passPattern: "(" },
])("%j is refused before anything runs", async (plan) => {
  expect(await simulate(PASS, plan)).toMatchObject({ completed: false, passed: null, artifacts: [] });
});

test("an endless simulation fails, and keeps its log and waveform", async () => {
  const result = await simulate(`${PASS} forever #1;`, { timeoutSeconds: 2 });
  expect(result).toMatchObject({
    completed: true,
    passed: false,
    repeatable: false,
    summary: expect.stringMatching(/timed out after 2 s/),
  });
  expect(result.logEnd).toContain("PASS");
  expect(artifact(result, "waveform.vcd")?.text).toContain("$enddefinitions");
});

test("one that hangs without its firmware names that file", async () => {
  const body = 'reg [7:0] rom [0:1]; $readmemh("rom.hex", rom); forever #1;';
  const { summary } = await simulate(`begin ${body} end`, { timeoutSeconds: 2, dump: false });
  expect(summary).toContain("timed out after 2 s. It could not open rom.hex.");
});

test("output past the log's cut is still judged", async () => {
  const lines = 'repeat (9000) $display("%s", {1000{"."}});';
  const result = await simulate(
    `${lines} $display("late FAIL"); repeat (9) $display("%s", {1000{"."}}); ${PASS}`,
  );
  expect(verdict.parse(result)).toMatchObject({
    passed: false,
    summary: 'Failed: "late FAIL"',
    logEnd: expect.stringMatching(/\.\nPASS\n/),
  });
  expect(artifact(result, "simulation.log")?.truncated).toBe(true);
  expect(artifact(result, "simulation.log")?.bytes.length).toBeLessThanOrEqual(MAX_ARTIFACT_BYTES);
});

test("a flood of output is stopped", async () => {
  const result = await simulate(`repeat (100000) ${PASS}`, { limits: { outputBytes: 100 * KiB } });
  expect(result).toMatchObject({
    completed: true,
    passed: false,
    summary: expect.stringMatching(/100 KiB of output/),
  });
});

test("a flood of waveform is cut, and the simulation goes on to its verdict", async () => {
  const text = `module tb; reg [9999:0] wide = 0; initial begin repeat (8000) #1 wide = ~wide; ${PASS} end endmodule`;
  const result = await runNative("icarus", { "tb.sv": text });
  expect(result.passed).toBe(true);
  expect(artifact(result, "waveform.vcd")?.truncated).toBe(true);
  expect(artifact(result, "waveform.vcd")?.bytes.length).toBeLessThanOrEqual(MAX_ARTIFACT_BYTES);
});

test("a host file can be neither included, read nor written", async () => {
  const path = hostFile(PASS);
  const included = await simulate(`\`include "${path}"`);
  expect(included).toMatchObject({
    completed: true,
    passed: false,
    summary: expect.stringMatching(/not found/),
  });
  expect(included.diagnostics[0]).toMatchObject({ path: "tb.sv", line: 3 });
  const opened = await simulate(`$display("%0d %0d", $fopen("${path}", "r"), $fopen("${path}", "w"));`);
  expect(opened.logEnd).toMatch(/^0 0$/m);
  expect(readFileSync(path, "utf8")).toBe(PASS);
});

test("a cancelled job rejects", async () => {
  await expect(simulate("forever #1;", { signal: AbortSignal.timeout(500) })).rejects.toThrow(/abort/);
});

test.each(["utf8", "utf16le"] as const)("sources in %s with a byte-order mark are read", async (encoding) => {
  const marked = (text: string) => Buffer.from(`\ufeff${text}`, encoding);
  const files = { "tb.sv": marked(testbench('`include "pass.svh"')), "pass.svh": marked(`${PASS}\n`) };
  expect(await runNative("icarus", files)).toMatchObject({ passed: true });
});

test("a source whose lines end in carriage returns alone is read", async () => {
  const files = { "tb.sv": `// A comment\n\`define ONE 1\n${testbench(PASS)}`.replaceAll("\n", "\r") };
  expect(await runNative("icarus", files)).toMatchObject({ passed: true });
});

test("a plan that is refused says that nothing ran", async () => {
  expect(await simulate(PASS, { plusargs: ["a\nb"] })).toMatchObject({ completed: false, refused: true });
});

test.each([
  ["module m(output [W-1:0] q);\nparameter W = 1;", "declared only later, on line 2."],
  ["module m(output q);\nreg q;", "first declared as a net, on line 1."],
])("%j fails with what to change", async (start, advice) => {
  const files = { "m.v": `${start}\nendmodule\n`, "tb.sv": "module tb; m dut(); endmodule\n" };
  expect(await runNative("icarus", files)).toMatchObject({
    passed: false,
    summary: expect.stringContaining(advice),
  });
});

test("a waveform whose times are too large to read says so in the job", async () => {
  const result = await simulate(`reg a; #5 a = 1; #(64'd1 << 60) a = 0; ${PASS} $finish;`);
  expect(result).toMatchObject({ passed: true, skipped: [{ what: "the end of the waveform" }] });
});
