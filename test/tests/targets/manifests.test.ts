import { expect, test, vi } from "vitest";
import { complete } from "../../../shared/base/pacer.ts";
import { findTargets } from "../../../shared/tests/targets/find.ts";
import { findManifestTargets } from "../../../shared/tests/targets/manifests.ts";
import { runProject } from "../../cli/runner/native-jobs.ts";
import { memorySources } from "../../jobs/memory-sources.ts";
import { core } from "../../rtl/manifests/helpers.ts";
import { selectSources, wholeHierarchy } from "../../support/at-once.ts";

const find = (contents) => complete(findManifestTargets(memorySources(contents)));

const ROM = {
  "rom.v": `module rom #(parameter FILE = "") (output [7:0] q);
  reg [7:0] m [0:0];
  initial $readmemh({FILE, ".hex"}, m);
  assign q = m[0];
endmodule`,
  "tb.v": `module tb;
  parameter FILE = "none";
  wire [7:0] q;
  integer wanted;
  rom #(FILE) dut (q);
  initial begin
    #1 if ($value$plusargs("wanted=%d", wanted) && q + \`OFFSET === wanted) $display("TEST PASSED");
    else $display("TEST FAILED");
    $finish;
  end
endmodule`,
  "images/first.mem": "2a\n",
  "boot.hex": "00\n",
  "rom.core": core(
    "acme:ip:rom:1",
    `filesets:
  rtl: {files: [rom.v], file_type: verilogSource}
  tb: {files: [tb.v, images/first.mem: {file_type: user, copyto: boot.hex}], file_type: verilogSource}
  cpp: {files: [main.cpp], file_type: cppSource}
  vhdl: {files: [a.vhd], file_type: vhdlSource}
  far: {depend: ["::far"]}
  gone: {files: [gone.v], file_type: verilogSource}
parameters:
  FILE: {datatype: str, paramtype: vlogparam, default: boot}
  OFFSET: {datatype: int, paramtype: vlogdefine, default: 1}
  wanted: {datatype: int, paramtype: plusarg, default: 43}
targets:
  default: {filesets: [rtl], toplevel: rom, default_tool: icarus}
  sim: &sim {filesets: [rtl, tb], toplevel: tb, default_tool: icarus, parameters: [FILE, OFFSET, wanted]}
  lint: {filesets: [rtl], toplevel: rom, flow: lint, flow_options: {tool: verilator}}
  style: {filesets: [rtl], toplevel: rom, default_tool: veriblelint}
  board: {filesets: [rtl], toplevel: rom, default_tool: vivado}
  plain: {<<: *sim, default_tool: modelsim}
  either: {<<: *sim, default_tool: vcs, tools: {verilator: {mode: binary}}}
  mixed: {<<: *sim, default_tool: xsim, filesets_append: [vhdl]}
  harness: {filesets: [rtl, cpp], toplevel: rom, default_tool: verilator}
  fetched: {<<: *sim, filesets_append: [far]}
  partial: {<<: *sim, filesets_append: [gone]}
  broken: {<<: *sim, filesets_append: [typo]}
`,
  ),
};

test("a core's simulations and lints are targets, each with its engine or what stops it", () => {
  const { targets, warnings } = find({ ...ROM, "vendor/other/rom.core": ROM["rom.core"] });
  expect(warnings).toEqual([]);
  expect(targets.map((each) => [each.name, each.operation, each.engine, each.needs, each.lacks])).toEqual([
    [
      "rom:broken",
      "simulate",
      undefined,
      [],
      [expect.stringContaining("rom.core:26: There is no fileset typo")],
    ],
    ["rom:either", "simulate", "verilator", [], []],
    ["rom:fetched", "simulate", "icarus", ["the core ::far"], []],
    ["rom:harness", "simulate", "verilator", ["a build of its C or C++ (main.cpp)"], []],
    ["rom:lint", "analyze", "verilator", [], []],
    ["rom:mixed", "simulate", undefined, ["a simulator of VHDL (a.vhd)"], []],
    ["rom:partial", "simulate", "icarus", [], ["gone.v, which its manifest lists"]],
    ["rom:plain", "simulate", undefined, [], []],
    ["rom:sim", "simulate", "icarus", [], []],
    ["rom:style", "analyze", undefined, ["the tool veriblelint"], []],
  ]);
});

test("a core's target runs with its parameters, defines, plusargs and copied data", async () => {
  const { rtl, top } = complete(findTargets(memorySources(ROM))).targets.find(
    ({ name }) => name === "rom:sim",
  );
  expect(await runProject("icarus", ROM, rtl, { top })).toMatchObject({ passed: true, skipped: [] });
  const other = await runProject("icarus", ROM, rtl, { top, plusargs: ["wanted=1"] });
  expect(other.passed).toBe(false);
});

test("a job that a core chooses the files of says what it leaves out", () => {
  const sources = memorySources(ROM, { fileList: "rom.core", coreTarget: "fetched" });
  const { design } = selectSources(sources, { operation: "simulate" });
  expect(design).toMatchObject({
    top: "tb",
    sources: ["rom.v", "tb.v"],
    skipped: [{ what: "the core ::far" }],
  });
});

test("the hierarchy follows a core, and warns of a dependency that the project lacks", () => {
  const sources = memorySources(ROM, { fileList: "rom.core", coreTarget: "fetched" });
  expect(JSON.stringify(wholeHierarchy(sources, {}))).toContain("rtl.fileList needs the core ::far.");
});

test("cores that share a name are told apart by their paths", () => {
  const text = core("::a", "targets: {sim: {toplevel: tb, default_tool: icarus}}");
  const { targets } = find({ "x/a.core": text, "y/a.core": text });
  expect(targets.map(({ name }) => name)).toEqual(["x/a:sim", "y/a:sim"]);
});

test("a manifest that cannot be read keeps a run from passing, if it may hold tests", () => {
  const { targets, warnings } = find({
    "a.core": core("::a", "targets:\n  sim: ["),
    "ip/Bender.yml": "sources: [{target: test}]",
    "board.core": core("::board", "targets: ["),
    "old.core": "CAPI=1\n[simulator]\ntoplevel = tb",
    "crash.core": Buffer.from([0x7f, 0x45, 0, 0]),
  });
  expect(targets).toMatchObject([
    { name: "a.core", lacks: [expect.stringContaining("a.core:4: This is not YAML")] },
    { name: "ip/Bender.yml", origin: "bender", lacks: [expect.stringContaining("ip/Bender.yml:1: package")] },
  ]);
  expect(warnings).toEqual([expect.stringContaining("board.core:3"), expect.stringContaining("CAPI1")]);
});

test("each version of a manifest is read once", () => {
  const sources = memorySources(ROM);
  const { targets } = complete(findManifestTargets(sources));
  const bytes = vi.spyOn(sources.files, "bytes");
  expect(complete(findManifestTargets(sources)).targets).toEqual(targets);
  expect(bytes).not.toHaveBeenCalled();
});

const bench = (name: string) => `module ${name}; dut u (); initial $display("PASS"); endmodule`;
const PACKAGE = {
  "Bender.yml": `package: {name: chip}
dependencies: {lib: {path: deps/lib}}
sources:
  - dut.sv
  - {target: test, files: [a_tb.sv]}
  - {target: tb, files: [check.sv]}`,
  "dut.sv": "module dut; endmodule",
  "a_tb.sv": bench("a_tb"),
  "check.sv": bench("check"),
  "deps/lib/Bender.yml": "package: {name: lib}\nsources: [{target: test, files: [lib_tb.sv]}]",
  "deps/lib/lib_tb.sv": bench("lib_tb"),
};

test("a Bender package's own testbenches are targets, each compiled with the sources that it needs", () => {
  const { targets } = find(PACKAGE);
  expect(targets).toMatchObject([
    { name: "chip:a_tb", top: "a_tb", origin: "bender", needs: [], lacks: [] },
    { name: "chip:check", top: "check" },
  ]);
  const { design } = selectSources(memorySources(PACKAGE, targets[0].rtl), { operation: "simulate" });
  expect(design).toMatchObject({
    top: "a_tb",
    sources: ["dut.sv", "a_tb.sv"],
    otherTops: [],
    skipped: [],
    defines: { TARGET_TEST: "1" },
  });
});

test("a testbench that a package keeps from Verilator is not given to it", () => {
  const manifest = PACKAGE["Bender.yml"].replace("target: tb", 'target: "all(tb, not(verilator))"');
  expect(find({ ...PACKAGE, "Bender.yml": manifest }).targets).toMatchObject([
    { name: "chip:a_tb", engine: "verilator", needs: [] },
    { name: "chip:check", needs: [expect.stringContaining("other than Verilator")] },
  ]);
});
