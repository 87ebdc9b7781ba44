import { describe, expect, test } from "vitest";
import { complete } from "../../shared/base/pacer.ts";
import { traceSignal } from "../../shared/sources/trace.ts";
import { memorySources } from "../jobs/memory-sources.ts";
import { newProject } from "../support/gateway.ts";

const trace = (files, module, signal, { rtl = {}, ...request } = {}) =>
  complete(
    traceSignal(memorySources(files, rtl), { module, signal, direction: "drivers", depth: 1, ...request }),
  );
const inModule = (body, signal = "y", request = {}) =>
  trace(
    { "m.sv": `module m (input a, b, c, clk, output logic y);\n${body}\nendmodule` },
    "m",
    signal,
    request,
  );
const brief = ({ steps }) =>
  steps.map(({ kind, line, from, to, when, reason }) =>
    [line, kind, ...(from ?? to ?? []), ...(when ? ["when", ...when] : []), ...(reason ? [reason] : [])].join(
      " ",
    ),
  );

const COUNTER = {
  "rtl/counter.sv": `module counter #(parameter WRAPS = 0) (input clk, rst, en, output logic [3:0] n);
  always_ff @(posedge clk)
    if (rst) n <= '0;
    else if (WRAPS && n == 9) n <= 0;
    else if (en) n <= n +
      4'd1;
endmodule`,
  "rtl/top.sv": `module top (input clk, rst, go, output full);
  wire [3:0] count;
  counter u (.n(count), .en(go && !full), .*);
  assign full = &count;
endmodule`,
};

test("the tool follows drivers through a port and a register's conditions", async () => {
  const project = await newProject(COUNTER);
  const { steps, instances } = await project.call("sources.trace", { module: "top", signal: "count" });
  expect(instances).toEqual(["top"]);
  expect(brief({ steps })).toEqual(["3 port counter:n", "3 register when rst", "5 register n when en rst"]);
  expect(steps[2]).toMatchObject({
    module: "counter",
    signal: "n",
    path: "rtl/counter.sv",
    text: "else if (en) n <= n + 4'd1;",
    depth: 2,
    on: "posedge clk",
  });
});

test("an input leads up to the parent's expression, and loads lead down", () => {
  expect(brief(trace(COUNTER, "counter", "en", { depth: 2 }))).toEqual([
    "3 port top:go top:full",
    "1 external an input of the top module",
    "4 assign count",
  ]);
  expect(brief(trace(COUNTER, "top", "rst", { direction: "loads", depth: 2 }))).toEqual([
    "3 port counter:rst",
    "3 condition n",
  ]);
  expect(brief(trace(COUNTER, "counter", "clk", { direction: "loads" }))).toEqual(["2 clock n"]);
});

test("parameters come from the instance, and what they turn off is named", () => {
  expect(trace(COUNTER, "counter", "n").warnings).toEqual([expect.stringContaining("rtl/counter.sv:4")]);
  const wrapping = { ...COUNTER, "rtl/top.sv": COUNTER["rtl/top.sv"].replace("counter u", "counter #(1) u") };
  expect(brief(trace(wrapping, "counter", "n"))).toContain("4 register when n rst");
});

test.each([
  ["wire y2 = a; nand (y, y2, b);", ["2 gate y2 b"]],
  ["always @* case (a) b: y = 0; default: y = c; endcase", ["2 always c when a b"]],
  ["function f(input x); reg t; begin t = x; f = t ^ c; end endfunction\nassign y = f(a);", ["3 assign a c"]],
  ["task set(input v); y = v; endtask\nalways @* if (b) set(a);", ["2 always set.v when b"]],
  ["logic [3:0] v; always_comb for (int i = 0; i < 4; i++) if (v[i]) y = a;", ["2 always a when v"]],
  [
    "`define PICK(x, z=c) (x``2 | z)\nwire a2;\n`ifdef NO\nassign y = b;\n`else\nassign y = `PICK(a);\n`endif",
    ["7 assign a2 c"],
  ],
  ["typedef enum {P, Q = 4, R} e; if (R == 5) assign y = a;\nelse assign y = b;", ["2 assign a"]],
  [
    "function integer log(input integer n); for (log = 0; n > 1; log++) n >>= 1; endfunction\nif (log(32) == 5) assign y = a;\nelse assign y = b;",
    ["3 assign a"],
  ],
  ["assign y = 2'b11 | (a << 2);", ["2 assign a"]],
  ["", ["1 none nothing drives it"]],
  ["assign y = a & `GONE;", ["2 assign a", "2 stop the macro `GONE is not defined"]],
  ["`FLOP(y, a)\nassign z = b;", ["2 stop the macro `FLOP is not defined"]],
  ['`include "gone.vh"', ["2 stop the include gone.vh is not found"]],
  ["ghost g (.q(y));", ["2 stop the module ghost is not in the design's Verilog files"]],
  ["always @* begin y = a +; \ny = b; end", ['2 stop ";" is not understood here', "3 always b"]],
  ["if (UNKNOWN) assign y = a;", ["2 stop the condition of this generate block cannot be worked out"]],
])("%j", (body, steps) => expect(brief(inModule(body))).toEqual(steps));

test("an included statement has its own file and line, and a changed include or define is read again", () => {
  const files = {
    "m.v": 'module m (input a, b, output y);\r\n`include "y.vh"\r\nendmodule',
    "inc/y.vh": "\n\nassign y = `IN;",
  };
  const from = (given, IN) => trace(given, "m", "y", { rtl: { defines: { IN } } }).steps[0];
  expect(from(files, "a")).toMatchObject({ path: "inc/y.vh", line: 3, from: ["a"] });
  expect(from(files, "b").from).toEqual(["b"]);
  expect(from({ ...files, "inc/y.vh": "assign y = a;" }, "b").from).toEqual(["a"]);
});

test("an interface's member leads to the module that writes it", () => {
  const source = `interface bus; logic valid; modport out (output valid); endinterface
module source (bus.out p, input x); assign p.valid = x; endmodule
module top (input x, output y); bus b (); source s (b.out, x); assign y = b.valid; endmodule`;
  expect(brief(trace({ "a.sv": source }, "top", "y", { depth: 2 }))).toEqual([
    "3 assign bus:valid",
    "2 assign source:x",
  ]);
});

test("a loop and the rounds of a generate loop show once", () => {
  const loop = inModule("wire p = y;\nassign y = p & a;", "y", { depth: 10 });
  expect(loop.steps).toHaveLength(3);
  expect(loop.warnings).toEqual([expect.stringMatching(/combinational loop.*m:y, m:p/)]);
  expect(inModule("always @* begin y = a; y = y & b; end", "y", { depth: 3 }).warnings).toBeUndefined();
  expect(brief(inModule("for (genvar i = 0; i < 8; i++) begin : g wire w = a; end", "w"))).toEqual([
    "2 assign a",
  ]);
});

test("a wrong name, a block that is off and VHDL each say so", () => {
  expect(() => trace(COUNTER, "top", "coutn")).toThrow("Did you mean count?");
  expect(() => trace(COUNTER, "countr", "n")).toThrow("Did you mean counter?");
  expect(() => trace(COUNTER, "counter", "WRAPS")).toThrow("no signal, but a parameter");
  expect(() => inModule("if (0) begin wire w = a; end", "w")).toThrow(
    "turn off the generate block at m.sv:2",
  );
  const mixed = { "m.v": "module m (output y); blink b (y); endmodule", "blink.vhd": "entity blink is end;" };
  expect(trace(mixed, "m", "y").warnings).toEqual([expect.stringContaining("VHDL is not read")]);
});

describe("hard input gets a bounded answer", () => {
  test.each([
    ["brackets", `assign y = ${"(".repeat(9000)}a${")".repeat(9000)};`, /nests too deep/],
    ["operators", `assign y = a${" | b".repeat(9000)};`, /operators deep/],
    ["blocks", `always @* ${"begin ".repeat(3000)}y = a;${" end".repeat(3000)}`, /nests too deep/],
    [
      "the deepest that is read",
      `always @* ${"if (a) ".repeat(190)}y = a${" & b".repeat(590)};`,
      /"from":\["a","b"\]/,
    ],
    ["else if", `always @* ${"if (a) y = b;\nelse ".repeat(600)}y = c;`, /left out/],
    ["a macro in itself", "`define A `A `A\nassign y = `A;", /macros or includes nest too deep/],
    ["an endless generate loop", "for (genvar i = 0; 1; i++) begin assign y = a; end", /too large/],
    [
      "an endless function",
      "function f(input x); while (1) f = f(x); endfunction if (f(1)) assign y = a;",
      /cannot be worked out/,
    ],
    ["a module in itself", "m inner (.y(y), .a(a));", /"port"/],
  ])("%s", (_, body, answer) => expect(JSON.stringify(inModule(body))).toMatch(answer));

  test("text before a module does not hide it", () => {
    const source = "# A licence\nmodule m (input a, output y); assign y = a; endmodule";
    expect(brief(trace({ "m.v": source }, "m", "y"))).toEqual(["2 assign a"]);
  });

  test("every start of a file is read", () => {
    const source = COUNTER["rtl/counter.sv"];
    for (let end = source.indexOf(";") + 1; end < source.length; end += 3)
      expect(trace({ "c.sv": source.slice(0, end) }, "counter", "n").steps).not.toEqual([]);
  });
});

test("loads say what they leave out", () => {
  expect(trace(COUNTER, "top", "rst", { direction: "loads" }).warnings.join()).toMatch(/assertions.*bind/);
});
