import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import type { EngineResult, Job } from "../../cli/runner/engine.ts";
import { yosysEngines } from "../../cli/runner/yosys/index.ts";
import { verdict } from "../../shared/jobs/plan.ts";
import { type SelectionRequest, selectSources } from "../../shared/jobs/selection.ts";
import type { RtlSettings } from "../../shared/rtl/settings.ts";
import { type Contents, memorySources } from "../jobs/memory-sources.ts";

function jobOf(contents: Contents, request: Partial<SelectionRequest> = {}, rtl: RtlSettings = {}): Job {
  const sources = memorySources(contents, rtl);
  const { operation = "analyze" } = request;
  const { design, files } = selectSources(sources, { top: "top", ...request, operation });
  return {
    plan: { ...design, operation, engine: operation === "analyze" ? "slang" : "yosys", timeoutSeconds: 50 },
    files: new Map(files.map((file) => [file.path, sources.files.bytes(file)])),
  };
}

async function run(job: Job, signal = new AbortController().signal): Promise<EngineResult> {
  const engine = yosysEngines.find(({ name }) => name === job.plan.engine);
  if (!engine) throw new Error(`No engine ${job.plan.engine}`);
  const result = await engine.run(job, signal);
  verdict.parse(result);
  return result;
}

const check = (...design: Parameters<typeof jobOf>) => run(jobOf(...design));
const places = ({ diagnostics }: EngineResult) =>
  diagnostics.map(({ code, path, line }) => `${code} ${path}:${line}`);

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
      "multiple-drivers top.sv:1",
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
    expect(result.statistics).toEqual({ cells: 6, flipFlops: 2, latches: 4, latchSignals: ["q"] });
    expect(places(result)).toEqual(["latch top.sv:2"]);
    expect(result.artifacts).toMatchObject([{ name: "netlist.v", truncated: false }]);
    expect(Buffer.from(result.artifacts[0]?.bytes ?? []).toString()).toContain("module top(");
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
