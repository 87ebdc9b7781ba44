import { expect, test } from "vitest";
import { describeReport } from "../../../shared/jobs/kinds/index.ts";
import { cellsByYosys, countsOf } from "../../corpus/coverage/by-hand.ts";
import { jobOf, run } from "./yosys-jobs.ts";

const SLOW = { timeout: 90_000 };

function jobFor(text, { device, rtl } = {}) {
  const job = jobOf({ "top.v": text }, { operation: "synthesize", device }, rtl);
  return { ...job, plan: { ...job.plan, options: device && { device } } };
}
const compared = (now, before) =>
  run({ ...now, against: before, plan: { ...now.plan, against: { name: "main", design: before.plan } } });

const parity = (
  width,
) => `module top(input clk, input [${width - 1}:0] a, output reg [${width - 1}:0] q, output p, output [3:0] m);
  reg [3:0] words[0:255];
  always @(posedge clk) begin q <= a; words[{4{q[1:0]}} ^ {a[1:0], 6'b0}] <= {2{a[1:0]}} + 1; end
  assign m = words[{4{a[1:0]}}];
  cell_x x(.i(^q), .o(p));
endmodule`;

test("plain synthesis counts memory, depth and black boxes, and each change", SLOW, async () => {
  const rtl = { blackboxes: ["cell_x"] };
  const result = await compared(jobFor(parity(8), { rtl }), jobFor(parity(2), { rtl }));
  expect(result).toMatchObject({
    passed: true,
    statistics: { flipFlops: 8, memoryBits: 1024, logicDepth: 3, otherCells: { cell_x: 1 } },
    change: { since: "main", cells: 12, flipFlops: 6, memoryBits: 0, logicDepth: 2 },
  });
  expect(result.summary).toMatch(
    /Since main: cells \+12 \(.*%\), flip-flops \+6 \(300.0%\), logic depth \+2/,
  );
  expect(describeReport({ ...result, operation: "synthesize" })[0].rows).toContainEqual([
    "Flip-flops",
    "8 (+6)",
  ]);
});

test("a loop has no depth, and a version that does not compile gives no change", SLOW, async () => {
  const loop = "module top(input a, b, output y); wire x = a ^ y; assign y = x & b; endmodule";
  const result = await compared(jobFor(loop), jobFor("module top; wire = ; endmodule"));
  expect(result).toMatchObject({ passed: true, skipped: [{ what: "the change since main" }] });
  expect([result.statistics.logicDepth, result.change]).toEqual([undefined, undefined]);
});

test("a device's counts are Yosys's own, with the primitives that the design names", SLOW, async () => {
  const text = `module top(input clk, en, input [7:0] a, b, output reg [7:0] q, output reg r, output y, s);
    reg [7:0] words[0:255];
    always @(posedge clk) begin if (en) words[a] <= b; else q <= words[a]; end
    wire both;
    SB_LUT4 #(.LUT_INIT(16'h8000)) all(both, a[0], a[1], a[2], a[3]);
    SB_DFF held(.C(clk), .D(both), .Q(y));
    SB_GB wide(.USER_SIGNAL_TO_GLOBAL_BUFFER(en), .GLOBAL_BUFFER_OUTPUT(s));
    always @(posedge clk) r <= y;
  endmodule`;
  const { statistics, skipped } = await run(jobFor(text, { device: "ice40" }));
  const byHand = await cellsByYosys({ "top.v": text }, "read_verilog top.v", "ice40", "top");
  expect(statistics).toMatchObject({
    ...countsOf(byHand, "ice40"),
    rams: 1,
    memoryBits: 2048,
    otherCells: { SB_GB: 1 },
  });
  expect(skipped).toEqual([]);
});

test("a device names the cells that it lacks, and counts a latch that became a LUT", SLOW, async () => {
  const text = `module top(input en, input [8:0] a, b, output reg l, output [17:0] p, output o);
    always @* if (en) l = a[0];
    assign p = a * b;
    SB_GB wide(.USER_SIGNAL_TO_GLOBAL_BUFFER(en), .GLOBAL_BUFFER_OUTPUT(o));
  endmodule`;
  expect(await run(jobFor(text, { device: "ecp5" }))).toMatchObject({
    statistics: { device: "ecp5", dsps: 1, latches: 1, latchSignals: ["l"], otherCells: { SB_GB: 1 } },
    skipped: [{ what: "the inside of SB_GB" }],
  });
});

test("a bit that only an asynchronous reset assigns is kept, or said to be at risk", SLOW, async () => {
  const block = "always @(posedge clk or posedge rst) if (rst) q <= 2; else q[0] <= d;";
  const top = (body) => `module top(input clk, rst, d, output reg [1:0] q); ${body} endmodule`;
  const written = await run(jobFor(top(block)));
  expect(Buffer.from(written.artifacts[0].bytes).toString()).not.toMatch(/'[bh]x/);
  expect(written.diagnostics).toEqual([]);
  const inMacro = await run(jobFor(`\`define FF ${block}\n${top("`FF")}`));
  expect(inMacro.diagnostics).toMatchObject([{ code: "reset-only-bits", path: "top.v" }]);
});
