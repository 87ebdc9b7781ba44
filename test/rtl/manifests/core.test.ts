import { describe, expect, test } from "vitest";
import { applyFlags } from "../../../shared/rtl/manifests/core-view.ts";
import { FUSESOC } from "../../../shared/rtl/manifests/core-yaml.ts";
import { readVlnv, satisfies } from "../../../shared/rtl/manifests/vlnv.ts";
import { core, empty, listAt, omitted, simpleCore } from "./helpers.ts";

const UART = core(
  "acme:ip:uart:1.0",
  `# Größe
filesets:
  rtl:
    file_type: systemVerilogSource-3.1
    files:
      - inc/deep/a.vh: {is_include_file: yes, include_path: inc}
      - rtl/b.vh: {is_include_file: true}
      - rtl/uart.sv
      - "fast ? (rtl/fast.sv)"
      - "!tool_icarus? (is_toplevel? (rtl/other.sv))"
      - pins.xdc: {file_type: xdc}
  tb:
    file_type: verilogSource
    files: [tb.v]
    files_append:
      - data/rom.hex: {file_type: user, copyto: boot.hex}
      - data: {file_type: user, copyto: all}
parameters:
  WIDTH: {datatype: int, paramtype: vlogparam, default: 0x10}
  ROM: {datatype: file, paramtype: vlogparam}
  TRACE: {datatype: bool, paramtype: vlogdefine, default: no}
  UNSET: {datatype: bool, paramtype: vlogdefine}
  seed: {datatype: int, paramtype: plusarg, default: 1}
targets:
  default: &default
    filesets: [rtl]
    parameters: [WIDTH, UNSET]
    tools: {icarus: {iverilog_options: [-g2012, -DA=2]}}
  sim:
    <<: *default
    default_tool: icarus
    flags: {fast: true}
    filesets_append: ["target_sim? (tb)"]
    parameters_append: [ROM=boot.hex, TRACE, seed=7]
    toplevel: [tb, glbl]
    tools:
      icarus: {timescale: 1ns / 1ps, iverilog_options: [-gno-xtypes], vvp_options: [-n, +loud]}
`,
);
const FILES = empty(
  ...["inc/deep/a.vh", "rtl/b.vh", "rtl/uart.sv", "rtl/fast.sv", "rtl/other.sv", "tb.v", "data/rom.hex"].map(
    (path) => `ip/${path}`,
  ),
);
const uart = (rtl = {}, text: string | Uint8Array = UART) =>
  listAt("ip/uart.core", { ...FILES, "ip/uart.core": text }, rtl);

describe("a core's target", () => {
  test("gives its files, values and options", () => {
    expect(uart({ coreTarget: "sim" })).toMatchObject({
      files: ["ip/rtl/uart.sv", "ip/rtl/fast.sv", "ip/tb.v"],
      includeDirs: ["ip/inc", "ip/rtl"],
      tops: ["tb", "glbl"],
      parameters: [
        { name: "WIDTH", value: "16" },
        { name: "ROM", value: '"boot.hex"' },
      ],
      defines: new Map(Object.entries({ TRACE: "0", A: "2" })),
      plusargs: ["+seed=7", "+loud"],
      timescale: "1ns/1ps",
      dataNames: new Map(Object.entries({ "boot.hex": "ip/data/rom.hex", "all/rom.hex": "ip/data/rom.hex" })),
      ignored: ["-gno-xtypes"],
      missing: [],
      omissions: [],
    });
  });

  test("is chosen by the settings, with its tool and flags", () => {
    expect(uart().files).toEqual(["ip/rtl/uart.sv", "ip/rtl/other.sv"]);
    const list = uart({ coreTarget: "sim", coreTool: "verilator", coreFlags: ["-fast"] });
    expect(list.files).toEqual(["ip/rtl/uart.sv", "ip/rtl/other.sv", "ip/tb.v"]);
    expect(list.timescale).toBeUndefined();
    expect(() => uart({ coreTarget: "smi" })).toThrow("Set rtl.coreTarget to one that it has: default, sim.");
  });

  test("reads the same however the file was saved", () => {
    const windows = UART.replaceAll("\n", "\r\n");
    for (const saved of [`\uFEFF${windows}`, Buffer.from(windows, "latin1")])
      expect(uart({ coreTarget: "sim" }, saved)).toEqual(uart({ coreTarget: "sim" }));
  });

  test("reports all that is not done", () => {
    const text = core(
      "::a",
      `filesets:
  all:
    files:
      - a.v: {file_type: verilogSource, is_inclde_file: true}
      - gone.v: {file_type: verilogSource}
      - main.cpp: {file_type: cppSource}
      - waive.vlt: {file_type: vlt}
parameters: {N: {datatype: int, paramtype: cmdlinearg, default: 1}}
targets:
  default:
    flow: sim
    flow_options: {tool: verilator, verilator_options: [-Wall, --x-assign 0, -I../up, -D$(X)], novel: 1}
    filesets: [all]
    parameters: [N]
    generate: [{regs: {width: 8}}]
    hooks: {pre_build: [firmware], post_run_append: [compare]}
    vpi: [loader]
    filters: [custom]
`,
    );
    const list = listAt("a.core", { "a.core": text, "a.v": "" });
    expect(omitted(list)).toEqual([
      "detail: is_inclde_file in a.core",
      "harness: a build of its C or C++ (main.cpp)",
      "detail: Verilator's control files (waive.vlt)",
      "elsewhere: FuseSoC's generator regs",
      "harness: the VPI library loader",
      "script: FuseSoC's pre_build script firmware",
      "harness: FuseSoC's post_run script compare",
      "detail: FuseSoC's filter custom",
      "detail: the parameter N",
    ]);
    expect(list.ignored).toEqual(["-D$(X)", "novel: 1", "--x-assign 0", "../up"]);
    expect(list.missing).toEqual(["gone.v"]);
  });
});

describe("dependencies", () => {
  const foldersOf = (contents) => listAt("top/ip.core", contents).files.map((path) => path.split("/")[0]);

  test("come first, the leaves by name, in the highest version that all accept", () => {
    const contents = {
      ...simpleCore("top", "::top", ["::fifo", "::z", "^::bus:1.0"]),
      ...simpleCore("bus", "::bus:1.4", ["<::fifo:2"]),
      ...simpleCore("bus2", "::bus:2.0"),
      ...simpleCore("fifo1", "::fifo:1.9"),
      ...simpleCore("fifo10", "::fifo:1.10"),
      ...simpleCore("fifo2", "::fifo:2.0"),
      ...simpleCore("z", "::z"),
      ...simpleCore("build/z", "::z:9"),
      ...empty("build/FUSESOC_IGNORE"),
    };
    expect(foldersOf(contents)).toEqual(["fifo10", "z", "bus", "top"]);
    expect(omitted(listAt("top/ip.core", contents))).toEqual(["detail: other cores for ::fifo"]);
  });

  test("give their parameters, which the top may set", () => {
    const contents = {
      "lib.core": core(
        "::lib",
        `parameters: {A: {datatype: int, paramtype: vlogdefine, default: 1}, B: {datatype: str, paramtype: vlogdefine}}
targets: {default: {parameters: [A, B, "is_toplevel? (A=5)"]}}`,
      ),
      "top.core": core(
        "::top",
        "filesets: {a: {depend: [lib]}}\ntargets: {default: {filesets: [a], parameters: [B=x]}}",
      ),
    };
    expect(Object.fromEntries(listAt("top.core", contents).defines)).toEqual({ A: "1", B: "x" });
  });

  test("take the virtual core that one of them names, and report a guess", () => {
    const rams = {
      ...simpleCore("generic", "p:generic:ram", [], "virtual: [p:any:ram]"),
      ...simpleCore("fpga", "p:fpga:ram", [], "virtual: [p:any:ram]"),
    };
    const settled = { ...rams, ...simpleCore("top", "::top", ["p:any:ram", "p:fpga:ram"]) };
    expect(foldersOf(settled)).toEqual(["fpga", "top"]);
    expect(omitted(listAt("top/ip.core", settled))).toEqual([]);
    const open = { ...rams, ...simpleCore("top", "::top", ["p:any:ram"]) };
    expect(foldersOf(open)).toEqual(["generic", "top"]);
    expect(omitted(listAt("top/ip.core", open))).toEqual(["detail: other cores for p:any:ram"]);
  });

  test("that are missing say where they would come from", () => {
    const list = listAt("top/ip.core", {
      ...simpleCore("top", "::top", ["::far", ">=::old:2", "::sub_ip", "::bad", "::remote"]),
      ...simpleCore("old", "::old:1"),
      "remote/ip.core": simpleCore("remote", "::remote", [], "provider: {name: github}")["remote/ip.core"],
      "bad.core": "CAPI=2:\nname: [",
      ".gitmodules": '[submodule "s"]\n\tpath = lib/sub-ip\n',
    });
    expect(omitted(list)).toEqual([
      "elsewhere: the core ::far",
      "elsewhere: the core >=::old:2",
      "absent: the submodule lib/sub-ip",
      expect.stringContaining("absent: the core ::bad (bad.core:2: This is not YAML"),
      "elsewhere: the files of ::remote, from github",
    ]);
  });

  test("may not form a circle", () => {
    const contents = { ...simpleCore("top", "::top", ["::a"]), ...simpleCore("a", "::a", ["::top"]) };
    expect(() => foldersOf(contents)).toThrow("top/ip.core:2: Dependencies form a circle among ::a, ::top.");
  });
});

const doubling = Array.from({ length: 40 }, (_, at) => `k${at + 1}: &k${at + 1} [*k${at}, *k${at}]`);

test.each([
  ["name: ::a", 'a.core:1: The first line must be "CAPI=2:"'],
  ["CAPI=1\n[main]", "a.core:1: This is CAPI1"],
  [core("a:b", ""), "a.core:2: The name must be"],
  [core("::a", "targets:\n  default:\n\tfilesets: []"), "a.core:5: This is not YAML"],
  [
    core("::a", "targets:\n  default:\n    filesets: rtl"),
    "a.core:5: targets.default.filesets: expected array",
  ],
  [core("::a", "targets:\n  default:\n    filesets: [rtl]"), "a.core:5: There is no fileset rtl."],
  [core("::a", "targets:\n  default:\n    parameters: [N]"), "a.core:5: There is no parameter N."],
  [core("::a", 'targets:\n  default:\n    filesets: ["a ? (b"]'), "a.core:5: a ? (b is not of the form"],
  [core("::a", "targets:\n  default:\n    filesets:\n      - !a ? (b)"), "a.core:6: "],
  [core("::a", "loop: &loop [*loop]"), "a.core:3: No anchor &loop ends before this alias."],
  [core("::a", ["k0: &k0 x", ...doubling].join("\n")), "With its aliases it has over 200,000 values."],
  [core("::a", `deep: ${"[".repeat(100)}${"]".repeat(100)}`), "a.core:3: It nests more than 64 deep."],
  [core("::a", `deep: ${"[".repeat(5000)}`), "a.core:3: This is not YAML"],
  [core("::a", `many: [${"1,".repeat(30_000)}]`), "a.core:3: It has over 50,000 YAML tokens."],
  [core("::a", "#".repeat(600_000)), "a.core is over 512 KiB"],
])("mistake %# is refused with its place", (text, message) => {
  expect(() => listAt("a.core", { "a.core": text })).toThrow(message);
});

test("scalars are read as PyYAML reads them", () => {
  const cases = { On: true, NO: false, y: "y", "010": "8", "09": "09", "1_000": "1000", "1:30": "90" };
  const more = {
    "1e3": "1e3",
    "1.0e+3": "1000.0",
    "-0b11": "-3",
    "0xFFFFFFFFFFFFFFFF": "18446744073709551615",
  };
  for (const [text, value] of Object.entries({ ...cases, ...more }))
    expect([text, FUSESOC.plain(text)]).toEqual([text, value]);
});

test("conditions nest, and stand among words", () => {
  const flags = new Set(["a"]);
  expect(applyFlags("x a ? (y !b?(z) b? (no)) ! a ? (no) w", flags)).toBe("x y z w");
  for (const malformed of ["a ? b", "a ? (b))", "? (b)", "a ? (!b)"])
    expect([malformed, applyFlags(malformed, flags)]).toEqual([malformed, undefined]);
});

test.each([
  ["::a:1.2", "::a:1.2.0", true],
  ["::a:1.2", "::a:1.2-r1", false],
  ["~::a:1.2", "::a:1.2.9", true],
  ["~::a:1.2", "::a:1.3", false],
  ["^::a:0.2", "::a:0.9", true],
  [">::a:1.0rc1", "::a:1.0", true],
  ["<=a-1.2-r3", "a-1.2-r4", false],
])("%s takes %s: %s", (wanted, has, fits) => {
  expect(satisfies(readVlnv(has), readVlnv(wanted))).toBe(fits);
});
