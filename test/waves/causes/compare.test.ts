import { beforeAll, describe, expect, test } from "vitest";
import { refusalOf } from "../queries.ts";
import { compare, lineOf, recorded, simulated } from "./runs.ts";

const GOOD = `\`define STEP 4'd1
module counter #(parameter LIMIT = 9, parameter FAST = 1) (input clk, rst, en, output reg [3:0] n, output last, output [3:0] twice);
  localparam TOP = LIMIT - 1;
  function [3:0] next(input [3:0] now);
    next = now + \`STEP;
  endfunction
  always @(posedge clk)
    if (rst) n <= 0;
    else if (en) begin
      n <= next(n);
      if (last)
        n <= 4'd0;
    end
  assign last = n[3] &&
    n == TOP;
  if (FAST) assign twice = n << 1;
  else assign twice = n;
endmodule
module tb;
  reg clk = 0, rst = 1, go = 1, idle = 0;
  wire [3:0] n, twice; wire last;
  wire [3:0] early = ~n;
  counter #(
    .LIMIT(9)
  ) dut (.clk(clk), .rst(rst),
    .en(go),
    .n(n), .last(last), .twice(twice));
  always #5 clk = ~clk;
  initial begin $dumpvars(0, tb); @(posedge clk); @(posedge clk) rst = 0; #150 $finish; end
endmodule
`;
const reworded = (text) =>
  `// A new first line.\n${text}`
    .replace("~n;", "n ^ 4'hf;")
    .replace("if (rst) n <= 0;", "if (!(!rst)) n <= 4'b0;");

describe("a fault among harmless edits", () => {
  let good;
  beforeAll(async () => void (good = await simulated({ "tb.v": GOOD })));

  test.each([
    ["a value", "n <= 4'd0", "n <= 4'd2"],
    ["a condition", "if (last)", "if (!last)"],
    ["the second line of an expression", "n == TOP", "n != TOP"],
    ["a function", "now + ", "now - "],
    ["a macro", "STEP 4'd1", "STEP 4'd3"],
    ["an override", ".LIMIT(9)", ".LIMIT(11)"],
    ["a connection", ".en(go)", ".en(idle)"],
    ["a generate condition", "if (FAST)", "if (!FAST)"],
    ["a lost assignment", "n <= next(n);", "/* lost */"],
  ])("%s", async (_, from, to) => {
    const text = reworded(GOOD).replace(from, to);
    const [first] = compare(await simulated({ "tb.v": text }), good).differences;
    expect(first).toMatchObject({ path: "tb.v", line: lineOf(text, to), was: expect.stringContaining(from) });
    expect(first.effectOf).toBeUndefined();
  });

  test("effects follow their cause, and a net is named once", async () => {
    const { differences } = compare(await simulated({ "tb.v": GOOD.replace("4'd0;", "4'd2;") }), good);
    expect(differences[0]).toMatchObject({
      signal: "tb.dut.n",
      value: "2",
      expected: "0",
      text: "n <= 4'd2;",
    });
    expect(
      differences
        .slice(1)
        .map(({ signal }) => signal)
        .toSorted(),
    ).toEqual(["tb.dut.twice", "tb.early"]);
    expect(differences.slice(1).every(({ effectOf }) => effectOf)).toBe(true);
  });

  test("harmless edits alone are no difference", async () => {
    expect(compare(await simulated({ "tb.v": reworded(GOOD) }), good)).toMatchObject({
      differences: [],
      agreeUpTo: 165,
    });
  });
});

const vcd = (body, { unit = "1ns", more = "" } = {}) =>
  `$timescale ${unit} $end $scope module tb $end $var wire 2 ! a $end ${more} $upscope $end $enddefinitions $end\n${body.replaceAll(",", "\n")}\n`;

test("agreement says how far it goes, and what was not compared", () => {
  const longer = recorded(
    vcd("#0,b0 !,0?,#10,$dumpoff,bx !,$end,#20,$dumpon,b1 !,$end,#50", { more: "$var wire 1 ? b $end" }),
  );
  const result = compare(longer, recorded(vcd("#0,b0 !,#12,b11 !,#15,b1 !,#30")));
  expect(result).toMatchObject({ differences: [], agreeUpTo: 30 });
  expect(result.note).toMatch(/agree up to 30.*ends at 50.*Only this job has 1 signal: tb\.b.*1 gap/);
});

test("times are the job's own, whatever the other's timescale", () => {
  const job = recorded(vcd("#0,b0 !,#10,b1 !,#20,b10 !,#30"));
  const other = recorded(vcd("#0,b0 !,#10000,b1 !,#20000,b11 !,#30000", { unit: "1ps" }));
  expect(compare(job, other).differences).toEqual([
    { signal: "tb.a", time: 20, value: "2", expected: "3", note: "No line: the job's sources are not kept." },
  ]);
  expect(compare(other, job, { from: "25ns" }).differences[0].time).toBe(25_000);
  expect(refusalOf(() => compare(job, other, { from: 31 })).message).toMatch(/recorded 0 to 30/);
  expect(refusalOf(() => compare(job, other, { signals: ["b"] })).code).toBe("NOT_FOUND");
});

test("x differs from 0, unless one simulator has no x", () => {
  const [unknown, zero] = [vcd("#0,bx !,#5"), vcd("#0,b0 !,#5")];
  expect(compare(recorded(unknown), recorded(zero)).differences).toHaveLength(1);
  const mixed = compare(recorded(unknown), recorded(zero, undefined, "verilator"));
  expect(mixed).toMatchObject({ differences: [], note: expect.stringContaining("no x or z") });
});

test("of thousands of differences it gives a few, and counts the rest", () => {
  const codes = Array.from({ length: 3000 }, (_, at) => `s${at}`);
  const more = codes.map((code) => `$var wire 1 ${code} ${code} $end`).join("\n");
  const all = (bit) => recorded(vcd(`#0,b0 !,${codes.map((code) => bit + code).join()},#5`, { more }));
  const { differences, note } = compare(all("1"), all("0"));
  expect(differences).toHaveLength(4);
  expect(note).toMatch(/3,000 nets differ at 0\. 2,600 of them were not examined/);
});

describe("what only looks like a cause", () => {
  const SOURCE = `\`define ONE 4'd1
\`define NEXT(a) (a + \\
  \`ONE + \\
  4'd0)
module tb;
  reg clk = 0;
  reg [3:0] n = 0, copy = 0;
  always @(posedge clk) n <= \`NEXT(n);
  wire [3:0] inverse = ~n;
  always @(posedge clk) copy <= inverse + 4'd1;
  always #5 clk = ~clk;
  initial begin #START $dumpvars(0, tb); #50 $finish; end
endmodule
`;
  const run = (text, start = "0") => simulated({ "tb.v": text.replace("START", start) });
  const FAULTY = SOURCE.replace("4'd0)", "4'd2)");
  let good;
  beforeAll(async () => void (good = await run(SOURCE)));

  test("a macro's first line, and a line whose input was renamed", async () => {
    const job = await run(FAULTY.replaceAll("inverse", "flipped"));
    const { differences, ...rest } = compare(job, good);
    expect(differences).toMatchObject([{ line: 4, text: "4'd2)", was: "4'd0)" }]);
    expect(rest.agreeUpTo).toBeUndefined();
    expect(compare(job, good, { limit: 5 }).differences.at(-1).note).toMatch(/^Not certain.*renamed/);
    const inner = compare(await run(SOURCE.replace("ONE 4'd1", "ONE 4'd3")), good);
    expect(inner.differences[0]).toMatchObject({ line: 1 });
  });

  test("a register that went wrong before the recording starts", async () => {
    const { differences } = compare(await run(FAULTY, "22"), good);
    expect(differences.find(({ signal }) => signal === "tb.copy").note).toMatch(/^Not certain/);
  });
});
