import { describe, expect, test } from "vitest";
import { prove, statuses } from "./support.ts";

const counter = (checks) => `module top(input clk, rst, en);
  reg [3:0] n = 0;
  always @(posedge clk) n <= rst || n == 9 ? 0 : n + en;
  ${checks}
endmodule`;
const skips = ({ skipped }) => skipped.map(({ what }) => what);

describe("verdicts", () => {
  test("each property is judged by itself, with its name and line", async () => {
    const result = await prove(
      counter(`\`ifdef FORMAL
      always @* small_enough: assert (n < 10);
      always @(posedge clk) begin late: assert (n != 7); early: assert (n != 3) else $error("three"); end
      nine: cover property (@(posedge clk) n == 9);
      twelve: cover property (@(posedge clk) n == 12);
      \`endif`),
    );
    expect(statuses(result)).toEqual({
      early: "failed 3",
      late: "failed 7",
      small_enough: "proved",
      nine: "covered 9",
      twelve: "unreached",
    });
    expect(result).toMatchObject({
      passed: false,
      failureTime: 39,
      summary: expect.stringMatching(/^early at top.sv:6 fails at step 3/),
    });
  });

  test("a bounded check is never called proved, and a later failure is found without a depth", async () => {
    const design =
      "module top(input clk); reg [6:0] n = 0; always @(posedge clk) begin n <= n + 1; p: assert (n != 12); end endmodule";
    const bounded = await prove(design, { depth: 12 });
    expect([bounded.passed, statuses(bounded)]).toEqual([true, { p: "bounded 12" }]);
    expect(bounded.summary).toContain("is no proof");
    expect(statuses(await prove(design))).toEqual({ p: "failed 12" });
  });

  test.each([
    ["", "has no assertion"],
    [
      "always @* begin assume (en); assume (!en); assert (n == 12); end",
      "Nothing satisfies the assumptions,",
    ],
    ["always @* begin assume (en && !rst && n < 5); assert (n != 8); end", "from step 5 on"],
    ["always @(posedge en) assert (n > 12); always @* assume (!en);", "stop a clock"],
    [
      "always @* assume (rst); assert property (@(posedge clk) disable iff (rst) n == 12);",
      "ever has anything to check",
    ],
    ["reg q = 1; initial #20 q = 0; always @* assert (!q);", "the waits of the block at top.sv:4"],
    [
      "reg q = 0; always @(posedge clk) begin q <= 1; @(posedge clk) q <= 0; end always @* assert (!q);",
      "the waits",
    ],
    [
      `always @* assert (n < 10);
      /* synthesis translate_off */ wire w = en; outer u(w); /* synthesis translate_on */
      endmodule module outer(input v); inner u(v); endmodule module inner(input v); always @* assert (v);`,
      "the assertions of outer, used in a translate_off region",
    ],
    ["always @(posedge clk) assert (n < 10) else n <= 12;", "action assigns"],
    [
      "always @* assert (n != 2); assume property (@(posedge clk) en until rst);",
      "may rule out what was found",
    ],
  ])("there is no verdict on: %s", async (checks, why) => {
    expect(await prove(counter(checks))).toMatchObject({
      passed: null,
      summary: expect.stringContaining(why),
    });
  });

  test("there is no verdict on a block that waits in a task of another file", async () => {
    const result = await prove({
      "p.sv": "package p; task automatic pause; #20; endtask endpackage",
      "top.sv": counter("reg q = 1; initial begin p::pause(); q = 0; end always @* assert (!q);"),
    });
    expect(result).toMatchObject({ passed: null, summary: expect.stringContaining("the waits") });
  });

  test("a failure names its instance, and what is no assertion is said to be unchecked", async () => {
    const result = await prove(`${counter(`for (genvar i = 0; i < 3; i++) begin : g leaf u(en && i == 1); end
      narrow: assert property (@(posedge clk) $sampled(n + 4'd15) + 5'd0 == n + 5'd15);
      always @(n) if (n == 3) $fatal;`)}
      module leaf(input v); always @* low: assert (!v); endmodule
      module unused; reg q; initial #1 q = 0; endmodule`);
    expect(statuses(result)).toEqual({ low: "failed 0", narrow: "failed 1" });
    expect(result.properties.map(({ instance }) => instance)).toEqual(["top.g[1].u", undefined]);
    expect([result.passed, skips(result)]).toEqual([
      false,
      ["sensitivity lists", "the checks that are no assertions"],
    ]);
  });

  test("no reset is implied, and a failure says when it needs one", async () => {
    const design = (more) => counter(`${more} always @* if (!rst) assert (n < 10);`).replace(" = 0;", ";");
    expect((await prove(design(""))).summary).toContain("No reset is implied");
    expect((await prove(design("initial assume (rst);"))).passed).toBe(true);
  });

  test("a bit that only an asynchronous reset assigns keeps that value", async () => {
    const { properties } = await prove(`module top(input clk, rst, d); reg [1:0] q;
      always @(posedge clk or posedge rst) if (rst) q <= 2; else q[0] <= d;
      initial assume (rst);
      always @* begin kept: assert (q[1]); moves: assert (!q[0]); end endmodule`);
    expect(statuses({ properties })).toEqual({ kept: "proved", moves: expect.stringMatching(/^failed/) });
  });

  test("a mistake in the design fails at its own line", async () => {
    const { passed, diagnostics } = await prove(counter("\n\nassign nope[1] = 0;"));
    expect([passed, diagnostics[0].line]).toEqual([false, 6]);
  });
});

describe("forms", () => {
  test("declarations, defaults, macros, binds and free values", async () => {
    const result = await prove(
      {
        "top.sv": counter(""),
        "macros.svh": "`define HOLDS(name, what) \\\n name: assert property (what);",
        "checks.sv": `\`include "macros.svh"
      module checks #(parameter N = 2) (input clk, rst, en, input [3:0] n);
        default clocking cb @(posedge clk); endclocking
        default disable iff (rst);
        sequence twice(x); x ##1 x; endsequence
        property rises(int by, logic [3:0] from = 1); n == from ##0 twice(en) |=> n == from + by; endproperty
        \`HOLDS(by_two, rises(2))
        by_three: assert property (rises(.by(3), .from(2)));
        waits: assert property ((!en && n < 9) [*N] |=> n == $past(n, N));
        third: assert property (n == 0 ##0 en [->3] |=> n == 3);
        either: assert property (if (n == 9) ##1 n == 0 else n < 9);
        assert property (@(cb) $onehot0({n == 1, n == 2}));
        (* anyconst *) reg [3:0] k;
        wire [3:0] j = $anyseq;
        always @(posedge clk) begin
          if (!$initstate) begin fixed: assert ($stable(k)); moves: assert ($stable(j)); end
          case (n) 4'd1: one: assert (n[0]); default: assert property (n != 1); endcase
          restrict property (k != 5);
        end
        always_comb not_five: assert final (k != 5 || rst || j == j);
        // synthesis translate_off
        kept: assert property (k != 5);
        // synthesis translate_on
      endmodule
      bind top checks bound(.*);`,
      },
      { depth: 8 },
    );
    const failed = result.properties.filter(({ status, step }) => status !== "bounded" || step !== 8);
    expect(failed.map(({ name, path, line }) => `${name} ${path}:${line}`)).toEqual([
      "moves checks.sv:16",
      "by_three checks.sv:8",
    ]);
    expect(result.properties).toHaveLength(12);
    expect(result.skipped).toEqual([]);
  });

  test("assertions in subroutines, interfaces and loops reach the solver", async () => {
    const result = await prove(`interface bus(input v); always @* in_interface: assert (!v); endinterface
      module top(input clk, input [1:0] a);
        reg r; initial begin r <= 1; $display("start"); end
        function automatic f(input v); in_function: assert (!v); return v; endfunction
        task t(input v); in_task: assert (!v); endtask
        wire w = f(a[0]);
        bus b(a[0]);
        always @(posedge clk) begin t(a[1]); r <= r; starts: assert (r); end
        for (genvar i = 0; i < 2; i++) in_loop: assert property (@(posedge clk) i == 0 || !a[i]);
      endmodule`);
    const { starts, ...others } = statuses(result);
    expect([starts, Object.values(others)]).toEqual(["proved", Array(4).fill("failed 0")]);
  });

  test("in the first cycle $past has a variable's declared value, or else any", async () => {
    const result = await prove(
      counter(`known: assert property (@(posedge clk) $initstate |-> $stable(n));
      open: assert property (@(posedge clk) $initstate |-> $stable(en));
      same: assert property (@(posedge clk) $stable(en) != $changed(en));`),
    );
    expect(statuses(result)).toEqual({ known: "proved", open: "failed 0", same: "proved" });
  });

  test("what is unsupported or left out is named, and the rest is judged", async () => {
    const result = await prove(
      counter(`good: assert property (@(posedge clk) n < 10);
      live: assert property (@(posedge clk) en |-> s_eventually rst);
      open: assert property (@(posedge clk) en |-> ##[1:$] rst);
      gated: assert property (@(posedge clk) $past(n, 1, en) < 10);
      known: assert property (@(posedge clk) !$isunknown(n));
      two: assert property (@(posedge clk) en |=> @(negedge clk) rst);
      unclocked: assert property (en |=> rst);
      final last: assert (n == 0);
      reg t; always @(posedge clk) begin t = en; sampled: assert property (t == en); end
      // synthesis translate_off
      reg s; always @* begin s = en; simulated: assert (s); end
      // synthesis translate_on
      if (0) assert property (0);
      \`ifdef OTHER
      assert property (0);
      \`endif`),
    );
    const { good, ...others } = statuses(result);
    expect([result.passed, good, Object.values(others)]).toEqual([
      null,
      "proved",
      Array(9).fill("unsupported"),
    ]);
    expect(skips(result).slice(0, 3)).toEqual([
      "1 statement that this top lacks",
      "1 statement that the defines turn off",
      "the assertion at top.sv:5",
    ]);
  });
});

describe("the model", () => {
  test("what the design leaves open is not assumed", async () => {
    const result = await prove(`module top(input clk, a, b, input [2:0] i);
      wire loose, both; reg [1:0] m [0:4]; reg held = 0; wire [3:0] zeros = 0;
      assign both = a; assign both = b;
      initial for (int k = 0; k < 5; k++) m[k] = 0;
      always @(posedge clk) m[i] <= 0;
      always @* if (a) held = b;
      wire unknown = a ? 1'bx : 1'b0;
      always @* begin
        undriven: assert (!loose); x: assert (!unknown); fight: assert (both == a);
        outside: assert (m[i] == 0); beyond: assert (!zeros[i]); quotient: assert (zeros / i == 0);
        if (i < 5) within_it: assert (m[i] == 0);
        if (a) follows: assert (held == b); else holds: assert (!held);
      end endmodule`);
    const { within_it, follows, holds, ...open } = statuses(result);
    expect([within_it, follows, holds]).toEqual(["proved", "proved", "failed 1"]);
    expect(Object.values(open)).toEqual(Array(6).fill("failed 0"));
    expect(result.premises.join()).toMatch(/latch.*undriven/);
  });

  test.each([
    ["another clock", "always @(posedge other) q <= !q;"],
    ["a gated clock", "wire gated = clk & other; always @(posedge gated) q <= !q;"],
    ["the other edge", "always @(negedge clk) q <= !q;"],
  ])("%s is not taken for the same", async (_, second) => {
    const result = await prove(`module top(input clk, other); reg p = 0, q = 0; always @(posedge clk) p <= !p;
      ${second} always @* same: assert (p == q);
      toggles: assert property (@(posedge clk) p |=> !p ##1 p); endmodule`);
    expect(statuses(result)).toEqual({ same: "failed 1", toggles: "proved" });
    expect(result.summary).toContain("a step is an edge");
  });

  test("a failure that needs a black box or a loop is no verdict", async () => {
    const boxed = "module top(input a); wire y; CELL c(.I(a), .O(y)); always @* assert (y == a); endmodule";
    const looped =
      "module top(input a); wire p, q; assign p = q; assign q = p & a; always @* assert (!p); endmodule";
    for (const result of [await prove(boxed, {}, { blackboxes: ["CELL"] }), await prove(looped)])
      expect(result).toMatchObject({ passed: null, summary: expect.stringContaining("may not be real") });
  });
});
