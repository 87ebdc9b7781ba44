import { beforeAll, expect, test } from "vitest";
import { refusalOf } from "../queries.ts";
import { lineOf, recorded, simulated, trace } from "./runs.ts";

const SOURCE = `module stage(input clk, input [3:0] d, output reg [3:0] q);
  always @(posedge clk) q <= d;
endmodule
module tb;
  reg clk = 0, rst = 1, pick = 1;
  reg [3:0] a = 3, b = 5, count, unset, held, late;
  reg [2:0] index = 6;
  wire [3:0] chosen = pick ? a : b;
  wire [3:0] floating, fought, s1, s2, s3, s4;
  wire outside = a[index];
  wire [3:0] sum = floating + a;
  assign fought = a;
  assign fought = b;
  wire p, q;
  assign p = ~(q & pick);
  assign q = ~(p & 1'b1);
  reg [3:0] big [0:99999];
  reg [3:0] fetched, gated;
  stage u1(clk, unset, s1), u2(clk, s1, s2), u3(clk, s2, s3), u4(clk, s3, s4);
  always @(posedge clk) begin
    count <= count + 1;
    if (rst) count <= 0;
    unset <= unset + 1;
    if (count == 2)
      held <= chosen;
    late <= #2 count;
    fetched <= big[count];
    if (big[0] == 1) gated <= a;
    else gated <= 3;
  end
  always #5 clk = ~clk;
  initial begin $dumpvars(0, tb); big[0] = 1; big[1] = 7; #12 rst = 0; #100 $finish; end
endmodule
`;
let job;
beforeAll(async () => void (job = await simulated({ "tb.v": SOURCE })));
const at = (part) => lineOf(SOURCE, part);
const names = ({ steps }) => steps.map(({ signal }) => signal);

test("it gives the assignment that won, with the values before the edge", () => {
  expect(trace(job, "count", 7).steps[0]).toMatchObject({ value: "0", changedAt: 5, line: at("count <= 0") });
  const { steps } = trace(job, "count", 25, 1);
  expect(steps.slice(0, 2)).toMatchObject([
    { value: "2", line: at("count + 1") },
    { signal: "tb.count", value: "1", depth: 1 },
  ]);
});

test("a default comes with the condition that kept it from being overridden", () => {
  const { steps } = trace(job, "count", 25, 1);
  expect(steps[0].conditions).toEqual([`${at("if (rst)")}: if (rst) = 0`]);
  expect(steps.at(-1)).toMatchObject({ signal: "tb.rst", value: "0" });
});

test("it follows only the inputs that mattered", () => {
  expect(names(trace(job, "chosen", 20))).toEqual(["tb.chosen", "tb.a", "tb.pick"]);
});

test("a register that holds names the assignment, and the condition that kept it since", () => {
  const [step] = trace(job, "held", 100).steps;
  expect(step).toMatchObject({ changedAt: 35, line: at("held <= chosen") });
  expect(step.note).toContain("if (count == 2) = 0");
});

test("an assignment that still waits for its delay does not count", () => {
  expect(trace(job, "late", 36, 1).steps).toMatchObject([{ value: "1" }, { signal: "tb.count", value: "1" }]);
});

test.each([
  ["s4", "tb.unset", /never reset/],
  ["sum", "tb.floating", /nothing in the sources drives it/],
  ["outside", "tb.a", /6 is outside a\[3:0\]/],
  ["fought", "tb.fought", /2 drivers/],
  ["p", "tb.q", /combinational loop/],
])("the x of %s is followed to where it began", (signal, origin, why) => {
  const step = trace(job, `tb.${signal}`, 100).steps.findLast(({ note }) => note);
  expect(step).toMatchObject({ signal: origin, note: expect.stringMatching(why) });
});

test("what is not recorded gives candidates, or a stop", () => {
  expect(trace(job, "fetched", 25).steps[1]).toMatchObject({
    signal: "tb.big[1]",
    value: null,
    note: expect.stringContaining("not recorded"),
  });
  const [step] = trace(job, "gated", 25).steps;
  expect(step).toMatchObject({ line: at("gated <= 3"), candidates: [`tb.v:${at("gated <= a")}`] });
  expect(step.note).toMatch(/^Not certain/);
});

test.each([
  ["are gone", undefined, /not kept/],
  ["are VHDL", { "tb.vhd": "entity tb is end;" }, /no top module in Verilog/],
  ["lack a macro", { "tb.v": SOURCE.replace("pick ? a : b", "`CHOICE") }, /CHOICE is not defined/],
  [
    "lack a module",
    { "tb.v": SOURCE.replace("chosen = pick ? a : b;", "chosen; gone u(chosen);") },
    /module gone/,
  ],
  [
    "are too deep",
    { "tb.v": SOURCE.replace("pick ? a : b", Array(5000).fill("a").join("|")) },
    /operators deep/,
  ],
  ["give another value", { "tb.v": SOURCE.replace("pick ? a : b", "b") }, /gives another value/],
])("it says so if the sources %s", (_, texts, why) => {
  expect(trace(recorded(job.vcd, texts), "chosen", 20).steps[0].note).toMatch(why);
});

test("a time after the end is refused", () => {
  expect(refusalOf(() => trace(job, "count", "1000s")).message).toMatch(/runs from 0 to 112/);
});
