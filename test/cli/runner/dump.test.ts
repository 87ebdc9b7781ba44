import { describe, expect, test } from "vitest";
import { LineSplitter } from "../../../cli/runner/engines/common/line-splitter.ts";
import { mark, Marks } from "../../../cli/runner/engines/simulators/marks.ts";
import { open } from "../../waves/queries.ts";
import { artifact, runNative, testbench } from "./native-jobs.ts";

const DESIGN = `\`timescale 1ns/100ps
module file #(parameter DEPTH = 4) (input clk);
  reg [7:0] regs [DEPTH:1], most [0:255], deep [0:256];
  reg [3:0] grid [0:1][0:2];
  wire [7:0] taps [3:2];
  reg [7:0] count = 0;
  assign taps[2] = count;
  assign taps[3] = ~count;
  always @(posedge clk) begin
    count <= count + 1; regs[DEPTH] <= count; most[count] <= 1; deep[count] <= 1; grid[1][2] <= 1;
  end
endmodule
module tb;
  reg clk = 0;
  always #5 clk = ~clk;
  file dut (clk);
  for (genvar i = 0; i < 2; i++) begin : lane file #(i + 2) one (clk); end
  initial begin
    $dumpfile("own.vcd"); $dumplimit(100000); $dumpvars(0, tb);
    $write("check"); #20 $dumpoff; $write("ing\\n"); #2 $dumpon;
    #20 if ($test$plusargs("bad")) $display("\\nFAIL at 7"); else $display("PASS");
    #10 $finish;
  end
endmodule`;

/** Each signal's changes, as "time:value" in decimal. */
function changesOf(result) {
  const [scopes, codes, changes] = [[], {}, {}];
  let time;
  for (const line of artifact(result, "waveform.vcd").text.split("\n")) {
    const words = line.trim().split(/ +/);
    const [, bits, code] = /^b([01xz]+) (\S+)$/.exec(line) ?? /^([01xz])(\S+)$/.exec(line) ?? [];
    if (words[0] === "$scope") scopes.push(words[2]);
    else if (words[0] === "$upscope") scopes.pop();
    else if (words[0] === "$var")
      changes[[...scopes, words[4].replace("\\", "")].join(".")] = codes[words[3]] ??= [];
    else if (line.startsWith("#")) time = line.slice(1);
    else if (/^[01]+$/.test(bits)) codes[code].push(`${time}:${Number.parseInt(bits, 2)}`);
  }
  return changes;
}

describe.each(["icarus", "verilator"])("%s", { timeout: 120_000 }, (engine) => {
  // One build serves every choice.
  const kept = new Map();
  const builds = { find: (key) => kept.get(key), keep: (key, build) => kept.set(key, build) };
  const simulate = (dumpChoice, plusargs = []) =>
    runNative(engine, { "tb.sv": DESIGN }, { builds, dumpChoice, plusargs });

  test("records small arrays, and tells when a plain line failed", async () => {
    const result = await simulate({}, ["bad"]);
    expect(result).toMatchObject({ passed: false, failureTime: 420, skipped: [] });
    expect(result.logEnd).toMatch(/^checking\n\nFAIL at 7\n/m);
    const changes = changesOf(result);
    expect(changes["tb.lane[1].one.regs[3]"].slice(-4)).toEqual(["150:1", "250:2", "350:3", "450:4"]);
    expect(changes["tb.dut.taps[3]"].slice(0, 2)).toEqual(["0:255", "50:254"]);
    expect(changes).toHaveProperty(["tb.dut.most[255]"]);
    expect(Object.keys(changes).filter((name) => /deep|grid\[\d]$/.test(name))).toEqual([]);
  });

  test("records the job's scopes and times, and says which scope is not there", async () => {
    const result = await simulate({ scopes: ["lane[0]", "tb.dtu"], from: "17ns", to: 350 });
    expect(result).toMatchObject({ passed: true, skipped: [{ what: "the waveform of tb.dtu" }] });
    expect(result.skipped[0].why).toContain("tb.dut");
    expect(result).not.toHaveProperty("failureTime");
    expect(result.logEnd).toMatch(/^checking\nPASS\n/m);
    const changes = changesOf(result);
    expect(changes["tb.lane[0].one.count"]).toEqual(["170:2", "250:3", "350:4"]);
    expect(Object.keys(changes).filter((name) => !name.startsWith("tb.lane[0]."))).toEqual([]);
  });

  test("says so if the range is never reached", async () => {
    expect(await simulate({ from: "9999999s" })).toMatchObject({
      passed: true,
      skipped: [{ what: "the waveform" }],
    });
    expect(kept.size).toBe(engine === "verilator" ? 1 : 0);
  });
});

test("Icarus adds arrays to the testbench's own dump, as deep as that goes, and leaves the log as it was", async () => {
  const result = await runNative("icarus", { "tb.sv": DESIGN.replace("(0, tb)", "(2, tb)") });
  expect(result.logEnd).toMatch(
    /^VCD info: dumpfile own.vcd opened for output.\nchecking\nPASS\n(.*\$finish.*\n)?$/,
  );
  const names = Object.keys(changesOf(result));
  expect(names).toEqual(expect.arrayContaining(["tb.dut.regs[4]", "tb.dut.taps[2]"]));
  expect(names.filter((name) => name.includes(".one."))).toEqual([]);
});

test("a word of an array has a name without Icarus's backslash", async () => {
  const result = await runNative("icarus", {
    "tb.sv": "module tb; reg m [0:0]; reg [1:0] n [1:1]; initial begin m[0] = 1; n[1] = 1; end endmodule",
  });
  const waveform = open(artifact(result, "waveform.vcd").text);
  expect([...waveform.signals()].map(({ name }) => name)).toEqual(["tb.m[0]", "tb.n[1]"]);
});

test("Icarus names the arrays that found no room", async () => {
  const text = `module tb; for (genvar i = 0; i < 9; i++) begin : g reg m [0:255]; initial m[0] = 1; end endmodule`;
  const result = await runNative("icarus", { "tb.sv": text });
  expect(Object.keys(changesOf(result)).filter((name) => name.includes(".m["))).toHaveLength(2048);
  expect(result.diagnostics).toMatchObject([
    { severity: "info", message: expect.stringContaining("tb.g[8].m") },
  ]);
});

test.each([
  ['$write("a"); #5 $error("one\\ntwo"); #5 $error("again");', 6],
  ['#5 $display("ERROR: tb.sv:3: bad"); #5 $error("again");', 6],
  ['#5 $strobe("FAIL %0d", 99);', 6],
  ['#5 $fatal(1, "no");', 6],
  ['#5 $fdisplay(1, "FAIL");', undefined],
  ['#5 $readmemh("gone", m); #5 $error("again");', 11],
])("under Icarus, %s fails at %s", async (body, time) => {
  const text = testbench(`#1 $display("start at 3"); ${body} #5 $finish;`).replace(";", "; reg m [0:1];");
  const { passed, failureTime } = await runNative("icarus", { "tb.sv": text });
  expect(passed).toBe(false);
  expect(failureTime).toBe(time);
});

test("marks come out of the output wherever it is cut, and all else stays", () => {
  const output = Buffer.concat([
    Buffer.from(`${mark("5")}a\x1e\x1f!\n${mark("hideWarnings")}VCD warning: no\nkept\n${mark("show")}`),
    Buffer.from(`\xc3${mark("7")}\xa9\r${mark("hide")}gone\n${mark("show")}\n\x1e`, "latin1"),
  ]);
  for (let size = 1; size <= output.length; size++) {
    const lines = [];
    const marks = new Marks(new LineSplitter((line) => lines.push([marks.time, line])));
    for (let at = 0; at < output.length; at += size) marks.write(output.subarray(at, at + size));
    marks.end();
    expect(lines).toEqual([
      [5, "a\x1e\x1f!"],
      [5, "kept"],
      [7, "é"],
      [7, "\x1e"],
    ]);
  }
});
