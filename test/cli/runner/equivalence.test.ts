import { expect, test } from "vitest";
import { waitersInTexts, withWaitsMarked } from "../../../cli/runner/engines/yosys/assertions/waits.ts";
import { unseenChanges } from "../../../cli/runner/engines/yosys/compare/caveats.ts";
import { compare, portsOf } from "../../corpus/equivalence/compare.ts";
import { differ, replayBody, simulate } from "../../corpus/equivalence/icarus.ts";

const design = (body, others = "") => ({
  "top.sv": `module top(input clk, rst, en, input [3:0] a, output [3:0] y);\n${body}\nendmodule\n${others}`,
});
const changed = (body, from, to, others?) =>
  compare(design(body, others), design(body.replaceAll(from, to), others));

const COUNTER =
  "reg [3:0] q = 1; always @(posedge clk or posedge rst) if (rst) q <= 2; else if (en) q <= q + a; assign y = q;";
const MEMORY = "reg [3:0] m[0:3]; always @(posedge clk) if (en) m[a[1:0]] <= a; assign y = m[a[3:2]];";
const RAM = "reg [3:0] m[0:8191]; always @(posedge clk) if (en) m[a] <= a; assign y = m[~a];";
const BOX = "wire [3:0] o; cell_t #(.P(1)) u(.i(a), .o(o)); assign y = o;";
const CELL = "module cell_t #(parameter P = 0)(input [3:0] i, output [3:0] o); endmodule";
const STATES = `localparam A = 0, B = 1, C = 2; reg [2:0] s;
  always @(posedge clk) if (rst) s <= A; else case (s) A: if (en) s <= B; B: s <= C; default: s <= A; endcase
  assign y = s == C ? a : 0;`;

test.each([
  ["an initial value", COUNTER, "q = 1", "q = 0"],
  ["a variable that is never assigned", "reg [3:0] k = 1; assign y = k;", "= 1", "= 2"],
  ["a reset value", COUNTER, "q <= 2", "q <= 3"],
  ["a clock edge", COUNTER, "posedge clk", "negedge clk"],
  ["an asynchronous reset that becomes synchronous", COUNTER, " or posedge rst", ""],
  [
    "a latch that becomes a flip-flop",
    "reg [3:0] q; always @* if (en) q = a; assign y = q;",
    "@* if (en) q =",
    "@(posedge clk) if (en) q <=",
  ],
  [
    "a bit that only the asynchronous reset assigns",
    `reg [3:0] q; always @(posedge clk or posedge rst)
      if (rst) begin : clear // All four bits.
        \`ifndef NONE q <= 4; \`endif
      end else q[1:0] <= a; assign y = q;`,
    "q <= 4",
    "q <= 8",
  ],
  ["a memory's address", MEMORY, "m[a[1:0]]", "m[a[2:1]]"],
  ["a value that becomes x", "assign y = en ? a : 0;", ": 0", ": 'x"],
  ["an output that no longer floats", "assign y = en ? a : 'z;", "en ?", "en || rst ?"],
  [
    "one value in 2^28",
    "reg [27:0] h = 0; always @(posedge clk) h <= {h, a}; assign y = h == 28'h1234567;",
    "4567",
    "4568",
  ],
])("a change of %s gives a counterexample that Icarus shows too", async (_, body, from, to) => {
  const [before, after] = [design(body), design(body.replace(from, to))];
  const { passed, vcd, failureTime, equivalence } = await compare(before, after);
  expect([passed, equivalence.differing]).toEqual([false, ["y"]]);
  const bench = { top: "top", clocks: ["clk"], ports: await ports };
  const [was, is] = [before, after].map((files) =>
    simulate(files, bench, replayBody(bench, vcd, failureTime)),
  );
  // An output that floated has no 0 or 1 to differ from.
  expect(differ(was, is) || (was[0] === "zzzz" && is[0] !== "zzzz")).toBe(true);
});
const ports = portsOf(design("assign y = a;"), {});

test.each([
  ["a renamed memory", MEMORY, "m[", "words[", /power up alike/],
  ["a large memory", RAM, "if (en)", "if (!(!en))", /m: compared only at the ports/],
  ["a box under another name", BOX, " u(", " v(", /v: compared only at the ports/],
  [
    "one-hot states",
    STATES,
    "A = 0, B = 1, C = 2",
    "A = 1, B = 2, C = 4",
    /after a first clock cycle with rst high/,
  ],
  [
    "a retimed register",
    "reg [3:0] q = 0; always @(posedge clk) q <= a; assign y = ~q;",
    /0;.*/g,
    "15; always @(posedge clk) q <= ~a; assign y = q;",
    /default values/,
  ],
  ["an x that stays", "assign y = en ? a : 'x;", "en ? a : 'x", "!en ? 'x : a", /An x takes the same value/],
])("%s is proved, and the result says what that rests on", async (_, body, from, to, assumption) => {
  const { passed, equivalence } = await changed(body, from, to, CELL);
  expect(passed).toBe(true);
  expect(equivalence.assumes.join(" ")).toMatch(assumption);
});

test.each([
  ["a box's input", BOX, ".i(a)", ".i(~a)", /can differ at u/],
  ["a box's parameter", BOX, ".P(1)", ".P(2)", /black box .* changed \(u/],
  ["a large memory's clock edge", RAM, "posedge", "negedge", /can differ at m/],
  ["an x that gets a value", "assign y = en ? a : 'x;", "'x", "0", /no defined value/],
  [
    "a counter that nothing sets",
    "reg [3:0] q; always @(posedge clk) q <= q + 1; assign y = q;",
    "+ 1",
    "+ 2",
    /Not matched: q/,
  ],
  [
    "an initial block that waits",
    "reg q; initial begin q = 0; @(posedge clk) q = 1; end assign y = q;",
    "q = 0",
    "q = 1",
    /a block waits on its way/,
  ],
  [
    "a bit that only a macro's asynchronous reset assigns",
    "`define FF(v) always @(posedge clk or posedge rst) if (rst) q <= v; else q[1:0] <= a;\nreg [3:0] q; `FF(4) assign y = q;",
    "FF(4)",
    "FF(8)",
    /nothing drives a bit of [qy]/,
  ],
  ["a loop", "assign y = a;", "= a", "= a ^ y", /combinational loop runs through y/],
  ["a second driver", "assign y = a;", ";", "; assign y = ~a;", /more than one driver/],
  ["a syntax error", "assign y = a;", "= a", "= ", /cannot be read: top.sv:2/],
])("%s gives no verdict", async (_, body, from, to, reason) => {
  expect(await changed(body, from, to, CELL)).toMatchObject({
    passed: null,
    summary: expect.stringMatching(reason),
  });
});

test("ports that differ fail, each by name", async () => {
  const after = {
    "top.sv": "module top(input clk, rst, go, input [4:0] a, output [3:0] y); assign y = a; endmodule",
  };
  const { passed, summary } = await compare(design("assign y = a;"), after);
  expect(passed).toBe(false);
  for (const words of ["en is gone", "go is new", "a is an input of 5 bits and was an input of 4 bits"])
    expect(summary).toContain(words);
});

test("an inout is compared in what it drives and in what is read from it", async () => {
  const pads = (read) => ({
    "top.sv": `module pad(inout [1:0] p, input e, d); assign p = e ? {2{d}} : 'z; endmodule
      module top(inout [1:0] io, input e, d, output y); pad u(io, e, d); assign y = ${read}; endmodule`,
  });
  expect((await compare(pads("io[0]"), pads("io[1]"))).passed).toBe(false);
  expect((await compare(pads("io[0]"), pads("e ? d : io[0]"))).passed).toBe(true);
});

test("a change that only a simulator sees is named", async () => {
  const { passed, skipped } = await changed("assign y = a;", "assign", "assign #2");
  expect([passed, skipped.map(({ what }) => what)]).toEqual([true, ["the changes in delays"]]);
});

test.each([
  ["delays", "assign #D y = a;", "#D", "#(2 * D)"],
  ["drive strengths", "assign y = a;", "assign", "assign (weak0, weak1)"],
  ["code that a define turns on or off", "`ifndef SYNTHESIS\n`ifdef V\n`endif\ny = a;\n`endif", "= a", "= b"],
  ["races between clocked blocks", "always @(posedge c) q <= a; always @(posedge c) y <= q;", "q <=", "q ="],
  [undefined, "`ifndef G\n`define G\nsub #(1) u();\n`endif", "1", "2"],
])("what is said of an unseen change: %s", (what, text, from, to) => {
  const skipped = unseenChanges({ before: [text], after: [text.replace(from, to)] });
  expect(skipped.map((skip) => skip.what)).toEqual(what ? [`the changes in ${what}`] : []);
});

test("a proof names the changes that can break an instance", async () => {
  const [before, after] = ["P = 1, Q = 2)(input a, b, output", "Q = 2, P = 1)(input b, a, output signed"].map(
    (header) => ({
      "top.sv": `module top #(parameter ${header} [1:0] y); assign y = {a, b}; endmodule
        module unused; reg q; initial #1 q = 0; endmodule`,
    }),
  );
  const { passed, summary } = await compare(before, after);
  expect(passed).toBe(true);
  expect(summary).toMatch(/order of its ports changed \(b.*a\).*signedness of y.*2 parameters changed/);
});

test.each([
  ["always begin @(posedge c) q <= 1; @(posedge c) q <= 0; end", true],
  ["always @(posedge c) begin q <= 1; #25 q <= 0; end", true],
  ["always @(posedge c) q <= repeat (2) @(posedge c) 1;", true],
  ["task t; #20 q = 0; endtask task u; t; endtask initial u;", true],
  ["always @(posedge c) if (r) #1 q <= 0; else q <= #1 d;", false],
  ["always @* begin q = d; assert property (@(posedge c) q); end", false],
  ["initial begin #5 $finish; end", false],
  ["initial begin p::pause(1); q = 0; end", true],
  ["initial begin `REST q = 0; end", true],
  ["initial `DELAY q = 0;", true],
  ["always `EDGE(c) begin q <= 1; `EDGE(c) q <= 0; end", true],
  ["always `EDGE(c) q <= `DELAY d;", false],
  ["`ifdef A\nalways @(posedge c)\n`else\nalways @(negedge c)\n`endif\nq <= d;", false],
])("whether a block waits on its way: %s", (text, waits) => {
  const elsewhere = `package p; task automatic pause(input n); #20; endtask endpackage
    \`define DELAY #1
    \`define EDGE(clock) @(posedge clock)
    \`define REST p::pause(1);`;
  expect(withWaitsMarked(text, waitersInTexts([elsewhere, text])) !== text).toBe(waits);
});
