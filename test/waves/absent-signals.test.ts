import { expect, test } from "vitest";
import { findEngines } from "../../cli/runner/engines/available.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";

const SOURCE = `module core(input clk);
  typedef enum logic [1:0] {IDLE, BUSY = 2} state_t;
  logic [7:0] regs [0:3];
  logic [31:0] memory [0:4095];
  always @(posedge clk) begin regs[3] <= BUSY; memory[1] <= 1; end
endmodule
module tb;
  reg clk = 0, outside = 0;
  core dut(clk);
  initial begin #5 clk = 1; #5 outside = 1; $display("PASS"); $finish; end
endmodule
`;

test("a job's sources tell why a signal is not in its waveform", async () => {
  const { call, organization } = await newProject({ "tb.sv": SOURCE });
  await poolRunner(organization, (await findEngines(false)).engines);
  const request = { operation: "simulate", top: "tb", engine: "icarus", dump: { scopes: ["dut"] } };
  const { jobId } = succeeded(await call("jobs.run", request));
  const sample = (name) => call("waves.sample", { jobId, signals: [name], at: 7 });
  const find = (when) => call("waves.find", { jobId, when });

  expect((await sample("regs[3]")).rows).toEqual([[7, "02"]]);
  expect((await find("regs[3][1]")).times).toEqual([5]);
  expect((await sample("memory[1]")).error).toMatchObject({
    code: "NOT_FOUND",
    message: expect.stringContaining("tb.dut.memory (tb.sv:4) is an array of 4,096 words of 32 bits"),
  });
  expect((await sample("outside")).error.message).toContain(
    "is outside the dump. This job recorded only dut",
  );
  expect((await find("regs[3] == BUSY")).error.message).toContain("Write its value, 2'h2.");
});
