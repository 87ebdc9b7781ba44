import { expect, test } from "vitest";
import { KeptBuilds } from "../../../cli/runner/engines/common/kept-builds.ts";
import { verdict } from "../../../shared/jobs/protocol/plan.ts";
import { hitsByLine, hitsByVerilator } from "../../corpus/coverage/by-hand.ts";
import { artifact, runNative } from "./native-jobs.ts";

const DUT = "rtl/my dut é.sv";
const FILES = {
  [DUT]: `module dut #(parameter N = 0) (input clk, input [1:0] op, output logic [3:0] q, output logic r);
  always @(posedge clk) begin
    case (op)
      0: q <= 0;
      1: q <= q + 1;
      2: begin
        q <= q - 1;
      end
      default: q <= 4'hf;
    endcase
    if (op == 3) r <= 1;
    // verilator coverage_off
    if (q == 15)
      r <= 0;
    // verilator coverage_on
  end
  wire odd = q[0];
  \`include "late.svh"
endmodule
`.replaceAll("\n", "\r\n"),
  "rtl/late.svh": "always @(posedge clk)\n  if (N == 1)\n    $fflush;\n",
  "rtl/unused.sv": "module unused(input a, output logic b); always @(posedge a) b <= 1; endmodule\n",
  "tb/tb.sv": `module tb;
  logic clk = 0; logic [1:0] op = 0;
  always #1 clk = !clk;
  dut a(.clk, .op, .q(), .r());
  dut #(1) b(.clk, .op, .q(), .r());
  initial begin
    #4 op = 1;
    if ($test$plusargs("down")) #4 op = 2;
    #4 if ($test$plusargs("fatal")) $fatal(1, "broken");
    if ($test$plusargs("hang")) wait (op == 3);
    if ($test$plusargs("kill")) $system("kill -9 $PPID; sleep 1");
    if ($test$plusargs("show")) $c("Verilated::threadContextp()->coveragep()->write(\\"/dev/stdout\\");");
    $display("PASS");
    $finish;
  end
endmodule
`,
};
const lines = (startLine, endLine = startLine) => ({ path: DUT, startLine, endLine });

test("coverage names the lines that never ran, however a simulation ends", { timeout: 120_000 }, async () => {
  const builds = new KeptBuilds().of(crypto.randomUUID());
  async function run(plusarg, more = {}) {
    const plan = { options: { coverage: true }, dump: false, plusargs: [plusarg], builds, ...more };
    const result = await runNative("verilator", FILES, plan);
    verdict.parse(result);
    return result;
  }
  const changedLines = { since: "HEAD", ranges: [lines(5), lines(9), lines(13, 14), lines(17)] };
  const passed = await run("+plain", { changedLines });
  expect(passed.coverage).toEqual({
    covered: 8,
    total: 11,
    uncovered: [{ ...lines(9), changed: true }, lines(6, 7)],
    partial: [lines(11)],
    unmeasured: [lines(13, 14), lines(17)].map((range) => ({ ...range, changed: true })),
    unmeasuredFiles: ["rtl/unused.sv"],
  });
  expect(passed.summary).toMatch(/^Passed: .*8 of 11 lines \(72%\) ran, not counting the testbench tb/);
  expect(passed.summary).toContain(
    "Of 5 changed lines of code, 1 ran, 1 never ran and 3 have no coverage point",
  );

  // The testbench prints Verilator's own counts, which its own tool then turns into LCOV.
  const shown = await run("+show", { plusargs: ["+show", "+down"] });
  const counts = artifact(shown, "simulation.log")
    .text.match(/^(?:# SystemC|C ').*\n/gm)
    .join("");
  const theirs = hitsByVerilator(counts);
  const ofFile = (path) => Object.entries(theirs).find(([named]) => named.endsWith(path))[1];
  expect(hitsByLine(artifact(shown, "coverage.info").text)).toEqual({
    [DUT]: ofFile(DUT),
    "rtl/late.svh": ofFile("rtl/late.svh"),
  });

  for (const failed of [await run("+fatal"), await run("+hang", { timeoutSeconds: 1 })])
    expect(failed).toMatchObject({ passed: false, coverage: { covered: 8, total: 11 } });
  const killed = await run("+kill");
  expect([killed.coverage, killed.skipped]).toMatchObject([undefined, [{ what: "line coverage" }]]);

  // It is stopped where it would begin a build of its own.
  const plain = {
    ...builds,
    find(key) {
      throw new Error(builds.find(key) ? "the build with coverage" : "no build");
    },
  };
  await expect(run("+plain", { options: undefined, builds: plain })).rejects.toThrow("no build");
  await expect(run("+plain", { builds: plain })).rejects.toThrow("the build with coverage");
});
