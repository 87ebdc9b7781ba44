import { describe, expect, test } from "vitest";
import { bench, design, find, namesOf, targetsOf } from "./helpers.ts";

const INCLUDE = "include $(shell cocotb-config --makefiles)/Makefile.sim\n";
const PYTHON = "import cocotb\n@cocotb.test()\nasync def test_it(dut): pass\n";
const cocotb = (lines, files = {}) =>
  targetsOf({ "t/Makefile": `MODULE = test_a\n${lines}\n${INCLUDE}`, ...files })["cocotb:test_a"];

describe("cocotb", () => {
  test.each([
    ["TOPLEVEL", "MODULE", "\n"],
    ["COCOTB_TOPLEVEL", "COCOTB_TEST_MODULES", "\r\n"],
  ])("a Makefile with %s runs in place of its wrapper and its Python", (top, module, end) => {
    const makefile = `\ufeffDUT := tb # caf\n${top} = $(DUT)\n${module} = \\\n  test_a\n${INCLUDE}`;
    const targets = targetsOf({
      "src/cpu.v": design("cpu"),
      "test/tb.v": bench("tb", "cpu"),
      "test/Makefile": makefile.replaceAll("\n", end),
      "test/test_a.py": `from more import *\n${PYTHON}`,
      "test/more.py": PYTHON,
      "test/test_forgotten.py": PYTHON,
      "other/tb.v": bench("tb", "cpu"),
    });
    expect(Object.keys(targets)).toEqual(["cocotb:test_a", "lint:cpu", "python:test_forgotten", "tb"]);
    expect(targets.tb.paths).toEqual(["other/tb.v"]);
    expect(targets["cocotb:test_a"]).toMatchObject({
      operation: "command",
      engine: "cocotb",
      top: "tb",
      command: { line: "make", cwd: "test", results: "test/results.xml" },
      needs: [],
    });
  });

  test.each([
    ["SIM ?= verilator", "make"],
    ["SIM ?= questa\nVERILOG_SOURCES = a.v", "make SIM=icarus"],
    ["SIM ?= xcelium\nVHDL_SOURCES = a.vhd", "make SIM=ghdl"],
    [
      "L ?= v\nSIM ?= vcs\nifeq ($(L),v)\nVERILOG_SOURCES = a.v\nelse\nVHDL_SOURCES = a.vhd\nendif",
      "make SIM=icarus",
    ],
    ["help:\n\techo SIM = vcs", "make sim"],
    ["COCOTB_RESULTS_FILE = $(shell date).xml", "make COCOTB_RESULTS_FILE=results.xml"],
  ])("%j runs as %s", (lines, line) => {
    expect(cocotb(lines)).toMatchObject({ command: { line, results: "t/results.xml" }, needs: [] });
  });

  test.each([
    ["SIM = questa", "questa"],
    ["SIM ?= vcs\nVERILOG_SOURCES = a.v\nVHDL_SOURCES = b.vhd", "mixed languages"],
  ])("%j needs %s", (lines, need) => {
    expect(cocotb(lines).needs).toEqual([expect.stringContaining(need)]);
  });

  test("sources in a missing submodule are lacked", () => {
    const lines = "VERILOG_SOURCES = $(addprefix $(PWD)/../lib/axi/,a.v b.v)";
    expect(cocotb(lines, { ".gitmodules": "path = lib/axi" }).lacks).toEqual(["the submodule lib/axi"]);
  });

  test("a shared include is no target, and each Makefile over it is", () => {
    const { targets } = find({
      "mk/common.mk": `COCOTB_RESULTS_FILE = out/$(MODULE).xml\n${INCLUDE}`,
      "a/Makefile": "MODULE = test\ninclude ../mk/common.mk",
      "b/my rom.mk": "MODULE = test\ninclude $(shell git rev-parse --show-toplevel)/mk/common.mk",
      "b/Makefile.old": "MODULE = test\ninclude ../mk/common.mk",
    });
    expect(targets.map(({ name, command }) => [name, command.line, command.results])).toEqual([
      ["a/cocotb:test", "make", "a/out/test.xml"],
      ["b/cocotb:test", "make -f 'my rom.mk'", "b/out/test.xml"],
    ]);
  });

  test("variables and includes that go in circles end", () => {
    expect(cocotb("TOPLEVEL = $(TOPLEVEL)$(TOPLEVEL)\ninclude Makefile").top).toBeNull();
  });

  test("a Makefile that is too much to expand gives a warning", () => {
    const Makefile = `${"B := $(B)$(B)x\n".repeat(500)}${INCLUDE}`;
    expect(find({ Makefile }).warnings).toEqual([expect.stringContaining("Makefile is too long")]);
  });
});

test.each([
  [{ Makefile: "check:\n\ta\nall test: b\n\tc" }, ["make:test"]],
  [{ GNUmakefile: "include r.mk", "r.mk": "check::\n\ta", Makefile: "test:" }, ["make:check"]],
  [{ makefile: ".PHONY: test\ntest := 1\nall:\n\techo test: x\ndefine A\ntest:\nendef" }, []],
  [
    { Makefile: "tests: a\n\tb", "sim/run_tests.sh": "", "sim/build.sh": "" },
    ["make:tests", "script:run_tests"],
  ],
  [{ "sim/Makefile": "all:\ncheck:\n\ta" }, ["make:check"]],
  [{ Makefile: "test:\n\tmake -C sim check", "sim/Makefile": "check:\n\ta" }, ["make:test"]],
  [{ Makefile: "test:\n\tpytest", "test_a.py": "def test_a(): pass" }, ["make:test"]],
])("the root Makefile of %j gives %j", (files, names) => {
  expect(namesOf(files)).toEqual(names);
});

test("proofs, VHDL and pytest are listed with what they need", () => {
  const { targets } = find({
    "f/fifo.sby": "[tasks]\nbmc deep\n# no\nprove cover: all\n.*_x: y\n[script]\nprep -top props",
    "f/plain.sby": "[options]\nmode bmc",
    "f/props.sv": "module props; initial assume (1); initial $display; fifo f(); endmodule",
    "uart.vhd": "entity uart is port (c: in bit); end;\nENTITY uart_tb IS END;",
    "test_run.py": "from cocotb_tools.runner import get_runner\ndef test_it(): get_runner('icarus')",
    "venv/site-packages/x/test_x.py": "def test_x(): pass",
  });
  expect(targets.map(({ name, operation, needs }) => [name, operation, needs.join()])).toEqual([
    ["python:test_run", "command", expect.stringContaining('{"command": "pytest test_run.py"}')],
    ...["fifo:bmc", "fifo:cover", "fifo:prove", "plain"].map((name) => [
      `sby:${name}`,
      "prove",
      expect.stringContaining("a [script] that reads Verilog"),
    ]),
    ["uart_tb", "command", expect.stringContaining("ghdl -r")],
  ]);
});

describe("a Makefile that compiles a testbench again", () => {
  const withSecond = (recipe) =>
    targetsOf({
      "rtl/fifo.v": design("fifo"),
      "tb/a_tb.v": bench("a_tb", "fifo"),
      "tb/b_tb.v": bench("b_tb", "fifo"),
      "sim/Makefile": `CC = iverilog
A = ../rtl/*.v ../tb/a_tb.v
one: $(A)\n\t$(CC) -o $@ $^
all:\n\tiverilog ../rtl/*.v ../tb/*.v
two:\n\t${recipe}\n`,
    });

  test("with other defines gives it a second target", () => {
    const targets = withSecond("@$(CC) -DFAST -D DEPTH=4 -DVCD -o two $(A) && vvp two");
    expect(Object.keys(targets)).toEqual(["a_tb", "a_tb:DEPTH=4+FAST", "b_tb", "lint:fifo"]);
    expect(targets["a_tb:DEPTH=4+FAST"]).toMatchObject({ top: "a_tb", needs: [] });
    expect(targets["a_tb:DEPTH=4+FAST"].rtl.defines).toEqual({ DEPTH: "4", FAST: true });
  });

  test.each([
    "$(CC) -DGATES netlist.v ../tb/a_tb.v",
    "$(CC) -DDUMP $(A)",
    "$(CC) -DSEED=$(shell date) $(A)",
    "$(CC) -DFAST ../rtl/*.v ../tb/*.v",
  ])("as %s does not", (recipe) => {
    expect(Object.keys(withSecond(recipe))).toEqual(["a_tb", "b_tb", "lint:fifo"]);
  });
});

const LOAD = '$readmemh("sw/boot.hex", rom);';

test.each([
  [`initial ${LOAD}`, {}, ["boot.hex, which sw/Makefile builds (give it a command in bondpad.json)"]],
  [`initial ${LOAD}`, { "sw/boot.hex": "00" }, []],
  [`initial ${LOAD}`, { "sw/Makefile": "IMAGE := boot.hex\n" }, []],
  [`initial if (BOOTS) ${LOAD}`, {}, []],
  [`\`ifdef BOOTS\ninitial ${LOAD}\n\`endif`, {}, []],
])("a testbench over %j with %j lacks %j", (body, files, lacks) => {
  const { soc_tb } = targetsOf({
    "rtl/soc.v": design("soc", body),
    "tb/soc_tb.v": bench("soc_tb", "soc"),
    "sw/Makefile": "boot.hex: boot.c\n\tcc boot.c\n",
    ...files,
  });
  expect(soc_tb).toMatchObject({ needs: [], lacks });
});
