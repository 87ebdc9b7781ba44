import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { check, jobOf, places, run } from "./yosys-jobs.ts";

const LEAF = "module leaf(input a, output y);\n  assign y = a;\nendmodule\n";
const TOP = "module top(input a, output y);\n  leaf u(.a, .y);\nendmodule\n";
const LATCH = `module top(input clk, e, input [3:0] d, output logic [3:0] q, output logic [1:0] r);
  always @* if (e) q = d;
  always_ff @(posedge clk) r <= d[1:0];
endmodule`;

describe("analyze", () => {
  test("passes a clean design", async () => {
    expect(await check({ "top.sv": TOP, "leaf.sv": LEAF })).toMatchObject({
      passed: true,
      summary: "top has no errors and no warnings.",
      notElaborated: [],
    });
  });

  test("points at a syntax error, past a byte-order mark, CRLF and a Latin-1 comment", async () => {
    const broken = Buffer.from(
      `// caf\xe9\n${LEAF.replace("= a;", "= a")}`.replaceAll("\n", "\r\n"),
      "latin1",
    );
    const result = await check({ "top.sv": `\ufeff${TOP}`, "rtl/leaf.sv": broken });
    expect(result).toMatchObject({ completed: true, passed: false });
    expect(result.diagnostics).toEqual([
      {
        severity: "error",
        code: "syntax",
        message: "expected ';'",
        path: "rtl/leaf.sv",
        line: 3,
        column: 15,
      },
    ]);
    expect(result.summary).toContain("rtl/leaf.sv:3");
  });

  test.each([
    ["a missing endmodule", TOP.replace("endmodule", ""), /^syntax top.sv:[234]$/],
    ["a broken header", TOP.replace("module top", "modul top"), /top.sv:1$/],
  ])("keeps %s in its own file", async (_, top, place) => {
    expect(places(await check({ "top.sv": top, "leaf.sv": LEAF }))[0]).toMatch(place);
  });

  test("reports a missing module at its instance", async () => {
    expect(places(await check({ "top.sv": TOP }))).toEqual(["unknown-module top.sv:2"]);
  });

  test("reports an error in a macro where it is used, and a repeated one once", async () => {
    const result = await check({
      "inc/m.svh": "`define DRIVE(x) assign x = nothing;",
      "rtl/top.sv": '`include "../inc/m.svh"\nmodule top(output y, z);\n`DRIVE(y)\n`DRIVE(z)\nendmodule',
    });
    expect(places(result)).toEqual(["undeclared-identifier rtl/top.sv:3"]);
  });

  test("warns of forgotten ports first, then of drivers and loops, with their bits merged", async () => {
    const result = await check({
      "leaf.sv":
        "module leaf(input [7:0] d, output [7:0] y);\n  wire [7:0] idle;\n  assign y = d & idle;\nendmodule",
      "top.sv": `module top(input [7:0] d, output [7:0] y, output [1:0] n, output m, l);
        assign n = d;
        leaf u(.y);
        assign m = d[0] & d[1]; assign m = d[2] | d[3];
        assign l = ~(l & d[0]);
      endmodule`,
    });
    expect(result.passed).toBe(true);
    expect(places(result)).toEqual([
      "unconnected-input-port top.sv:3",
      "multiple-drivers top.sv:4",
      "combinational-loop top.sv:5",
      "undriven leaf.sv:1",
      "undriven leaf.sv:2",
      "width-trunc top.sv:2",
    ]);
    expect(result.diagnostics[4]?.message).toBe("u.idle[7:0] is used but has no driver");
  });

  test("names the modules that the parameters leave out", async () => {
    const contents = {
      "top.sv":
        "module top #(parameter On = 0)(input a, output y);\n if (On) leaf u(.a, .y); else assign y = a;\nendmodule",
      "leaf.sv": LEAF.replace("= a", "= b"),
    };
    expect(await check(contents)).toMatchObject({ passed: true, notElaborated: ["leaf"] });
    expect(places(await check(contents, { parameters: { On: 1 } }))).toEqual([
      "undeclared-identifier leaf.sv:2",
    ]);
  });

  test("passes legal code that is not hardware, and says what it did not check", async () => {
    const result = await check({
      "top.sv": "module top(input a, output real r);\n always @(a) wait (a) r = $random;\nendmodule",
    });
    expect(result.passed).toBe(true);
    expect(result.diagnostics.at(-1)).toMatchObject({ severity: "info", code: "not-lowered" });
  });

  test.each(["abc", "1+"])("the parameter value %s is not the design's error", async (value) => {
    const contents = { "top.sv": "module top #(W = 4) (output [W-1:0] y); assign y = 0; endmodule" };
    expect(await check(contents, { parameters: { W: value } })).toMatchObject({
      notRun: true,
      passed: null,
      summary: expect.stringContaining(value),
    });
  });

  test("thins a flood of warnings", async () => {
    const body = Array.from({ length: 600 }, (_, index) => `wire [1:0] w${index} = d;`).join("\n");
    const { diagnostics } = await check({ "top.sv": `module top(input [7:0] d);\n${body}\nendmodule` });
    expect(diagnostics).toHaveLength(11);
    expect(diagnostics.at(-1)?.message).toBe("Left out: width-trunc (590).");
  });
});

describe("user text", () => {
  test.each(["a b; help #.sv", `-f '$(id)' "x" $HOME.sv`, "é, [*?]/.../__proto__/😀.sv"])(
    "the file name %s is only a name",
    async (path) => {
      const header = path.replace(/[^/]*$/, "my defs.svh");
      const top = '`include "my defs.svh"\nmodule top(output y);\n  assign y = `VALUE + nothing;\nendmodule';
      const result = await check({ [path]: top, [header]: "`define VALUE 1" });
      expect(places(result)).toEqual([`undeclared-identifier ${path}:3`]);
    },
  );

  test("defines, parameters and the top arrive as they were written", async () => {
    const text = `a b; help # it's $(id) $HOME, --top x`;
    const source = `module \\-t;op  #(parameter string S = "");
      if (S != "${text}" || \`D != S) $error("changed");
    endmodule`;
    const request = { top: "\\-t;op", defines: { D: `"${text}"` }, parameters: { S: text } };
    expect(await check({ "top.sv": source }, request)).toMatchObject({ passed: true });
    expect(await check({ "top.sv": source }, { ...request, parameters: { S: "a" } })).toMatchObject({
      passed: false,
    });
  });

  test("an include of a host file finds nothing", async () => {
    const folder = mkdtempSync(join(tmpdir(), "bondpad-include-"));
    onTestFinished(() => rmSync(folder, { recursive: true }));
    const outside = join(folder, "outside.svh");
    writeFileSync(outside, "wire from_the_host;");
    const top = `module top;\n\`include "${outside}"\n\`include "../../../..${outside}"\nendmodule`;
    expect(places(await check({ "top.sv": top }))).toEqual([
      "missing-include top.sv:2",
      "missing-include top.sv:3",
    ]);
  });
});

describe("synthesize", () => {
  test("counts cells, flip-flops and latches, and gives the netlist", async () => {
    const result = await check({ "top.sv": LATCH }, { operation: "synthesize" });
    expect(result.statistics).toEqual({
      cells: 6,
      flipFlops: 2,
      latches: 4,
      memoryBits: 0,
      logicDepth: 0,
      latchSignals: ["q"],
    });
    expect(places(result)).toEqual(["latch top.sv:2"]);
    expect(result.artifacts).toMatchObject([{ name: "netlist.v", truncated: false }]);
    expect(Buffer.from(result.artifacts[0]?.bytes ?? []).toString()).toMatch(
      /^\/\* Generated by Yosys[^]*module top\([^]*endmodule\n$/,
    );
  });

  test("makes flip-flops of a small memory, and keeps a large one whole", async () => {
    const top = `module top(input clk, d, input [11:0] a, output x, y);
      logic few[4], many[4096];
      always_ff @(posedge clk) begin few[a[1:0]] <= d; many[a] <= d; end
      assign x = few[a[3:2]], y = many[~a];
    endmodule`;
    const result = await check({ "top.sv": top }, { operation: "synthesize" });
    expect(result.statistics?.flipFlops).toBe(4);
    expect(result.summary).toContain("kept 1 memory array whole");
  });

  test("fails a design with errors", async () => {
    const result = await check({ "top.sv": TOP }, { operation: "synthesize" });
    expect(result).toMatchObject({ completed: true, passed: false, artifacts: [] });
    expect(places(result)).toEqual(["unknown-module top.sv:2"]);
  });

  test("keeps a blackbox and the logic behind it", async () => {
    const top = `module top(input clk, input [3:0] d, output logic [3:0] q);
      wire [3:0] mixed;
      SB_MIX #(.MODE("fast")) u(.CLK(clk), .I(d + 4'd1), .EN(1'b1), .O(mixed));
      always_ff @(posedge clk) q <= mixed;
    endmodule`;
    const rtl = { blackboxes: ["SB_*"] };
    expect(await check({ "top.sv": top }, {}, rtl)).toMatchObject({ passed: true, diagnostics: [] });
    const result = await check({ "top.sv": top }, { operation: "synthesize" }, rtl);
    expect(result).toMatchObject({ passed: true, diagnostics: [], statistics: { flipFlops: 4 } });
  });
});

describe("a job that does not end", () => {
  const endless = () =>
    jobOf(
      { "top.sv": "module top(input [2047:0] a, b, output [4095:0] y); assign y = a * b; endmodule" },
      { operation: "synthesize" },
    );

  test("times out, while another job beside it finishes", async () => {
    const job = endless();
    job.plan.timeoutSeconds = 1;
    const [slow, other] = await Promise.all([run(job), check({ "top.sv": TOP, "leaf.sv": LEAF })]);
    expect(slow).toMatchObject({
      completed: false,
      passed: null,
      summary: expect.stringContaining("1 second"),
    });
    expect(other.passed).toBe(true);
  });

  test("rejects when it is aborted, and the next job runs", async () => {
    const controller = new AbortController();
    const running = run(endless(), controller.signal);
    controller.abort(new Error("cancelled"));
    await expect(running).rejects.toThrow("cancelled");
    expect((await check({ "top.sv": TOP, "leaf.sv": LEAF })).passed).toBe(true);
  });
});

/** A job of all these files, in this order, as a file list gives. */
function listed(contents: Record<string, string>, plan = {}) {
  const job = jobOf({ "top.sv": "module top; endmodule" });
  const files = new Map(Object.entries(contents).map(([path, text]) => [path, Buffer.from(text)]));
  const sources = [...files.keys()].filter((path) => /\.s?v$/.test(path));
  return run({ plan: { ...job.plan, sources, ...plan }, files });
}
const SYNTHESIS = { operation: "synthesize", engine: "yosys" };

/** Each line that should get a warning names it in a comment, such as `//! latch`. */
async function expectMarked(contents: Record<string, string>, rtl = {}) {
  const marked = Object.entries(contents).flatMap(([path, text]) =>
    text
      .split("\n")
      .flatMap((line, at) =>
        Array.from(line.matchAll(/\/\/! (\S+)/g), ([, code]) => `${code} ${path}:${at + 1}`),
      ),
  );
  const result = await check(contents, {}, rtl);
  expect(result.passed).toBe(true);
  const found = places(result).filter((place) =>
    /^(?:multiple-|comb|latch|undriven|not-lowered)/.test(place),
  );
  expect(found.toSorted()).toEqual(marked.toSorted());
  return result;
}

describe("drivers, latches and loops", () => {
  test("each driver of a signal is reported at its own line", () =>
    expectMarked({
      "leaf.sv": LEAF,
      "top.sv": `module top(input clk, a, b, output w, k, i, output reg q, c, output [1:0] v);
        assign w = a; //! multiple-drivers
        assign w = a & b; //! multiple-drivers
        assign k = 1'b0; //! multiple-drivers
        assign k = b; //! multiple-drivers
        leaf u(.a,
          .y(i)); //! multiple-drivers
        assign i = b; //! multiple-drivers
        always @(posedge clk) begin
          if (q <= a)
            q <= a; //! multiple-drivers
        end
        always @(posedge clk) q <= b; //! multiple-drivers
        always @* c = a; //! multiple-drivers
        always @* c = b; //! multiple-drivers
        assign v[0] = a;
        assign v[1] = b;
      endmodule`,
    }));

  test("a loop is reported at each of its statements, through instances and pads", () =>
    expectMarked({
      "pad.sv": `module pad(inout p, input a, output y);
        assign y = ~a; //! combinational-loop
      endmodule`,
      "top.sv": `module top(inout p, input a, output y, z);
        wire n, m;
        assign n = y & a; //! combinational-loop
        pad u(.p, .a(n), .y(m)); //! combinational-loop
        assign y = m; //! combinational-loop
        assign z = y;
      endmodule`,
    }));

  test("chains within a vector, tied-off paths and shared buses are no mistakes", () =>
    expectMarked({
      "gate.sv": "module gate(input on, a, b, output y); assign y = on ? a : b; endmodule",
      "top.sv": `module top(input a, b, e, input [3:0] d, output [4:0] c, s, output y, inout p, output t, k);
        assign c = {c[3:0] & d, a};
        assign s = {s[3:0] + d, a};
        gate g(.on(1'b0), .a(y), .b, .y);
        assign p = e ? a : 1'bz;
        assign p = !e ? b : 1'bz;
        pullup (p);
        supply1 high;
        tri0 low;
        assign t = p & high | low;
        assign (weak1, weak0) k = a;
        assign k = b;
      endmodule`,
    }));

  test("a latch is one that synthesis would make, and was not asked for", () =>
    expectMarked({
      "top.sv": `module top(input [1:0] s, input a, b, output logic p, q, r, t, u, v, w);
        logic step, unused;
        always_comb if (a) p = b; //! latch
        always @* case (s) 0: q = a; 1: q = b; endcase //! latch
        always @* if (a) unused = b; //! latch
        always @* (* full_case *) case (s) 0: r = a; 1: r = b; endcase
        always @* case (s) // synopsys full_case parallel_case
          0: t = a; 1: t = b; endcase
        always_comb unique case (s) 0: u = a; 1: u = b; endcase
        always_latch if (a) v = b;
        function flip; input x; flip = ~x; endfunction
        logic flipped;
        always @* if (a) flipped = flip(b); else flipped = 0;
        always @* begin w = 0; if (a) begin step = b; w = step; end end
      endmodule`,
    }));

  test("blocks may share a counter or a temporary, but not a value that is kept", () =>
    expectMarked({
      "top.v": `module top(input clk, input [3:0] a, output reg [3:0] x, y, z, output o);
        integer i;
        reg t, kept;
        always @* for (i = 0; i <= 3; i = i + 1) x[i] = a[3 - i];
        always @* for (i = 0; i < 4; i = i + 1) begin t = a[i]; y[i] = ~t; end
        always @(posedge clk) if (a[0]) for (i = 0; i < 4; i++) begin t = a[i]; z[i] <= t; end
        always @(posedge clk) kept = ~kept; //! multiple-drivers
        always @(posedge clk) kept = kept & a[0]; //! multiple-drivers
        assign o = kept;
      endmodule`,
    }));

  test("any block with an asynchronous reset is checked", async () => {
    const result = await expectMarked({
      "top.v": `module top(input clk, a, b, output reg r, s);
        always @(posedge clk or negedge a) begin
          if (!a) r <= 0; //! multiple-drivers
          if (b) $display("tick");
        end
        always @(posedge clk, posedge a, posedge b) if (a) s <= 0; else if (b) s <= 1; else s <= r;
        always @(posedge clk) r <= b; //! multiple-drivers
      endmodule`,
    });
    expect(result.skipped).toEqual([]);
  });

  test("what cannot be lowered is named, and the rest is checked", async () => {
    const result = await expectMarked({
      "top.sv": `module top(input clk, a, b, output y, z, output logic r, q);
        $info("hello");
        event go;
        always @(posedge clk or a) r <= b; //! not-lowered
        always @(posedge clk) fork q <= 1; join //! not-lowered
        assign y = a; //! multiple-drivers
        assign y = b; //! multiple-drivers
        assign z = ~z & a; //! combinational-loop
      endmodule`,
    });
    expect(result.skipped).toEqual([
      { what: expect.stringContaining("at 2 places"), why: expect.stringMatching(/top.sv:5.*top.sv:4/) },
    ]);
  });

  test("so is a real variable", () =>
    expectMarked({
      "top.sv": `module top(input a, clk, output z);
        real level; //! not-lowered
        always @(posedge clk) level <= level + 0.5; //! not-lowered
        assign z = ~z & a; //! combinational-loop
      endmodule`,
    }));

  test("so is a block at which the engine stops with no place", () =>
    expectMarked({
      "top.sv": `module top(input a, output z);
        string name;
        logic clk;
        always #5 clk = ~clk;
        always @(posedge clk) name = "a"; //! not-lowered
        assign z = ~z & a; //! combinational-loop
      endmodule`,
    }));

  test("a driver is found in a macro's use, and in another module through an interface", () =>
    expectMarked({
      "top.sv": `\`define DRIVE(x, v) assign x = v;
      interface bus; logic v; endinterface
      module source(bus b, input a);
        assign b.v = a; //! multiple-drivers
      endmodule
      module top(input a, b, output y);
        bus x();
        source s(x, a);
        assign x.v = b; //! multiple-drivers
        \`DRIVE(y, a) //! multiple-drivers
        \`DRIVE(y, b) //! multiple-drivers
      endmodule`,
    }));

  test("a wide priority encoder is checked too", () => {
    const pattern = (ones: number) => `${"?".repeat(ones)}1${"0".repeat(47 - ones)}`;
    const items = Array.from({ length: 48 }, (_, at) => `48'b${pattern(47 - at)}: n = ${at};`).join(" ");
    return expectMarked({
      "top.sv": `module top(input [47:0] a, output logic [5:0] n, output logic z);
        always_comb casez (a) ${items} default: begin n = 48; z = a[0]; end endcase //! latch
      endmodule`,
    });
  });

  test("a huge RAM does not stand in the way", () =>
    expectMarked({
      "top.sv": `module top #(parameter Bits = 27)(input clk, input [Bits-1:0] a, output logic [63:0] q, output z);
        logic [63:0] ram [2**Bits-1:0];
        reg [7:0] far [1 << 20];
        always @(posedge clk) begin ram[a] <= ~q; q <= ram[~a]; end
        always @(posedge clk) far[a] <= far[100000]; //! not-lowered
        assign z = ~z; //! combinational-loop
      endmodule`,
    }));

  test("a long loop is followed to its end", async () => {
    const result = await expectMarked({
      "top.sv": `module top(input a, output logic [499:0] y);
        always @* for (int i = 0; i < 500; i++) y[i] = a; //! multiple-drivers
        always @* y[499] = 0; //! multiple-drivers
      endmodule`,
    });
    expect(result.skipped).toEqual([]);
  });
});

describe("an error of our own making is not the design's", () => {
  test("a cell that only another tool's macro declares, behind a parameter", async () => {
    const result = await check({
      "top.v":
        "module top #(parameter V = 0)(input d, output q); if (V) wrap u(d, q); else assign q = d; endmodule",
      "wrap.v":
        "module wrap(input d, output q); CELL c(d, q); endmodule\n`ifdef verilator\nmodule CELL(input d, output q); endmodule\n`endif",
    });
    expect(result).toMatchObject({ passed: true, diagnostics: [], notElaborated: ["wrap"] });
  });

  test("Verilog may use SystemVerilog's keywords as names, beside SystemVerilog in any file", async () => {
    const contents = {
      "old.v":
        '`include "ports.vh"\nmodule old(input di, output do);\n wire bit = di;\n assign do = bit;\nendmodule',
      "ports.vh": "module inner(input int, output final); assign final = int; endmodule",
      "new.v": "module newer(input logic a, output logic y); always_comb y = a; endmodule",
      "top.sv": "module top(input a, output y); logic m; old o(a, m); newer n(m, y); endmodule",
    };
    expect(await check(contents)).toMatchObject({ passed: true, diagnostics: [] });
    expect(await check(contents, { operation: "synthesize" })).toMatchObject({ passed: true });
    const broken = { ...contents, "old.v": contents["old.v"].replace("= bit;", "= bit") };
    expect(places(await check(broken))).toEqual(["syntax old.v:4"]);
  });

  test("a file that chooses its own keywords", async () => {
    const top = '`begin_keywords "1364-2001"\nmodule top(input di, output do); assign do = di; endmodule\n';
    expect(await listed({ "top.v": top })).toMatchObject({ passed: true, diagnostics: [] });
  });

  test("a declaration between translate_off and translate_on", async () => {
    const top = `module top(input a);
      // synopsys translate_off
      wire seen = a;
      // synopsys translate_on
      always @* if (seen) $display("seen");
    endmodule`;
    expect(await check({ "top.v": top })).toMatchObject({ passed: true, diagnostics: [] });
  });

  test("a stub takes a defparam, and a use that it does not fit is skipped", async () => {
    const top = `module top(input a, output y, z);
      logic [3:0] rows [2];
      X_LUT u(.I(a), .O(y));
      defparam u.INIT = 2;
      X_RAM r(.rows(rows), .O(z));
      wire peek = u.state;
    endmodule`;
    const rtl = { blackboxes: ["X_*"] };
    expect(await check({ "top.sv": top }, {}, rtl)).toMatchObject({
      passed: true,
      diagnostics: [],
      skipped: [{ why: expect.stringMatching(/At top.sv:5, top.sv:6\.$/) }],
    });
    expect(await check({ "top.sv": top }, { operation: "synthesize" }, rtl)).toMatchObject({ passed: null });
    const wrong = top.replace(".I(a)", ".I(nothing[0])");
    expect(places(await check({ "top.sv": wrong }, {}, rtl))).toEqual(["undeclared-identifier top.sv:3"]);
  });

  test("an error with no place comes with the engine's log", async () => {
    const result = await listed({ "leaf.sv": LEAF });
    expect(result).toMatchObject({ passed: false, artifacts: [{ name: "engine.log" }] });
    expect(Buffer.from(result.artifacts[0]?.bytes ?? []).toString()).toContain("'top'");
  });
});

describe("a file list", () => {
  test("a listed module wins over a library's, and an earlier library over a later", async () => {
    const broken = LEAF.replace("= a", "= nothing");
    const libraries = ["first.v", "second.v"];
    const contents = { "first.v": broken, "second.v": LEAF, "top.sv": TOP };
    expect(places(await listed(contents, { libraries }))).toEqual(["undeclared-identifier first.v:2"]);
    expect(await listed({ ...contents, "leaf.sv": LEAF }, { libraries })).toMatchObject({
      passed: true,
      diagnostics: [],
    });
  });

  test("its timescale holds where a source sets none", async () => {
    const top = { "top.sv": 'module top; localparam real T = 1us; if (T != 1.0) $error("scale"); endmodule' };
    expect((await listed(top, { timescale: "1us/1ns" })).passed).toBe(true);
    expect((await listed(top)).passed).toBe(false);
  });

  test("a bound checker is judged, and a testbench and its binds are not in the way", async () => {
    const contents = {
      "top.sv": TOP,
      "leaf.sv": LEAF,
      "watch.sv":
        "module watch(input a);\n always @* assert (a !== 1'bx);\nendmodule\nbind leaf watch w(.a);",
      "tb.sv":
        "module tb; reg a; top dut(a, ); gone g(); initial begin #1 $fsdbDumpvars; a = glbl.x; a = nothing; end endmodule\nbind tb.dut watch v(.a);",
    };
    const modules = ["top", "leaf", "watch"];
    const clean = { passed: true, diagnostics: [], skipped: [{ what: "bind statements for another top" }] };
    expect(await listed(contents, { modules })).toMatchObject({ ...clean, notElaborated: [] });
    expect(await listed(contents, SYNTHESIS)).toMatchObject(clean);
    const wrong = { ...contents, "watch.sv": contents["watch.sv"].replace("(a !==", "(b !==") };
    expect(places(await listed(wrong, { modules }))).toEqual(["undeclared-identifier watch.sv:2"]);
  });
});

describe("a ROM", () => {
  const rom = (
    fill: string,
  ) => `module top #(parameter Name = "rom")(input clk, input [1:0] a, output reg [3:0] d);
    reg [3:0] m[0:3];
    ${fill}
    always @(posedge clk) d <= m[a];
  endmodule`;
  const DATA = { "data/rom.hex": "3\r\n5\r\n9\r\ne\r\n" };

  test("gets its contents from a data file, whatever other initial blocks do", async () => {
    const written = await listed(
      { "top.v": rom("initial begin m[0] = 3; m[1] = 5; m[2] = 9; m[3] = 14; end") },
      SYNTHESIS,
    );
    const fill = 'initial $readmemh({"../data/", Name, ".hex"}, m);\n reg idle; initial idle = clk;';
    const read = await listed({ "top.v": rom(fill), ...DATA }, { ...SYNTHESIS, dataFolders: ["sim"] });
    expect(written.statistics?.cells).toBeGreaterThan(0);
    expect(read).toMatchObject({
      passed: true,
      statistics: written.statistics,
      skipped: [{ what: "the initial block at top.v:4" }],
    });
  });

  test("is no pass without them", async () => {
    const missing = await listed({ "top.v": rom('initial $readmemh("gone.hex", m);') }, SYNTHESIS);
    expect(missing.passed).toBe(false);
    expect(places(missing)).toEqual(["data-file top.v:3"]);
    const fill = 'initial begin $readmemh("data/rom.hex", m); m[0] = a; end';
    expect((await listed({ "top.v": rom(fill), ...DATA }, SYNTHESIS)).passed).toBe(null);
  });
});
