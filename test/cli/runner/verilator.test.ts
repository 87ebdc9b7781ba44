import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { MAX_ARTIFACT_BYTES } from "../../../shared/jobs/protocol/plan.ts";
import {
  artifact,
  hostFile,
  HOSTILE_PATH,
  runNative,
  runProject,
  sampleDesign,
  testbench,
} from "./native-jobs.ts";

const BUILD = { timeout: 120_000 };
const lint = (files: Record<string, string>, top = "tb") =>
  runNative("verilator", files, { operation: "analyze", top });

test("lint passes the sample design", async () => {
  expect(await lint(sampleDesign(), "uart_top")).toMatchObject({
    completed: true,
    passed: true,
    artifacts: [],
  });
});

test("a lint warning has its code and place, and is no failure", async () => {
  const result = await lint({
    "rtl/tb.v": "module tb (input [7:0] bit, output [3:0] y);\nassign y = bit;\nendmodule\n",
  });
  expect(result.passed).toBe(true);
  expect(result.diagnostics).toMatchObject([
    { severity: "warning", code: "WIDTHTRUNC", path: "rtl/tb.v", line: 2 },
  ]);
});

test.each(["analyze", "simulate"] as const)("%s reports a broken design at its line", async (operation) => {
  for (const fault of ["wire = ;", "absent one ();", `\`include "${hostFile("wire secret;")}"`]) {
    const result = await runNative(
      "verilator",
      { [HOSTILE_PATH]: `module tb;\n\n${fault}\nendmodule\n` },
      { operation },
    );
    expect(result).toMatchObject({ completed: true, passed: false });
    expect(result.diagnostics[0]).toMatchObject({ severity: "error", path: HOSTILE_PATH, line: 3 });
  }
});

test("a simulation gets its settings and data, and outlasts a flood of waveform", BUILD, async () => {
  const text = `module tb #(parameter N = 0);
    logic [7:0] rom[1]; logic [999:0] wide = 0; string text;
    initial begin
      $readmemh("data/rom.hex", rom);
      repeat (12000) #1 wide = ~wide;
      if ($value$plusargs("text=%s", text)) $display("PASS %h %0d %s %s", rom[0], N, \`TEXT, text);
      $finish;
    end endmodule`;
  const result = await runNative(
    "verilator",
    { [HOSTILE_PATH]: text, "data/rom.hex": "5a\n" },
    { defines: { TEXT: '"$(shell id)"' }, parameters: { N: "7" }, plusargs: ["+text=$HOME;*"] },
  );
  expect(result).toMatchObject({ passed: true, summary: 'Passed: "PASS 5a 7 $(shell id) $HOME;*"' });
  const waveform = artifact(result, "waveform.vcd");
  expect(waveform?.truncated).toBe(true);
  expect(waveform?.bytes.length).toBeLessThanOrEqual(MAX_ARTIFACT_BYTES);
  expect(waveform?.text.slice(0, 1000)).toContain("wide");
});

test("a further top runs, and a file that does not open keeps the job from passing", BUILD, async () => {
  const files = {
    "tb.sv": testbench('#1 if (glbl.on && $fopen("gone.txt", "r") == 0) $display("PASS"); $stop;'),
    "glbl.v": "module glbl; wire on = 1; endmodule",
  };
  const result = await runProject("verilator", files, {}, { top: "tb" });
  expect(result).toMatchObject({ passed: null, summary: expect.stringContaining("gone.txt") });
  expect(result.logEnd).toMatch(/^PASS$/m);
});

test("$system reaches no host file, a link is no artifact, and a failed assert fails", BUILD, async () => {
  const path = hostFile("private words");
  const body = `$dumpfile("own.vcd"); $dumpvars;
    #1 $system("cat ${path}; echo changed > ${path}; ln -sfv ${path} $HOME/waveform.vcd");
    $display("PASS");
    assert ($time == 0);`;
  const result = await runNative("verilator", { "tb/tb.sv": testbench(body) }, { failPattern: "^never$" });
  expect(result).toMatchObject({
    completed: true,
    passed: false,
    summary: expect.stringMatching(/Assertion failed/),
  });
  expect(result.diagnostics[0]).toMatchObject({ severity: "error", path: "tb/tb.sv", line: 6 });
  expect(result.logEnd).toContain("waveform.vcd' -> ");
  expect(result.logEnd).not.toContain("private words");
  expect(result.artifacts.map(({ name }) => name)).toEqual(["simulation.log"]);
  expect(readFileSync(path, "utf8")).toBe("private words");
});
