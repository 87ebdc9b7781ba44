import { expect, test } from "vitest";
import { findEngines } from "../../../cli/runner/engines/available.ts";
import { MiB } from "../../../shared/base/limits.ts";
import { newProject, succeeded } from "../../support/gateway.ts";
import { poolRunner } from "../../support/jobs.ts";
import { runCommand } from "./command-jobs.ts";
import { artifact, testbench } from "./native-jobs.ts";

const said = async (...args) => (await runCommand(...args)).said;
const suite = (cases) => `<testsuites><testsuite name="s">${cases}</testsuite></testsuites>`;
const GOOD = suite('<testcase name="a"/>');
const BAD = suite(
  '<testcase name="a"/><testcase classname="m" name="b"><failure message="3 &lt; 4"/></testcase>',
);
const writing = (xml, path = "results.xml") => `echo '${xml}' > ${path}`;
const RESULTS = { results: "results.xml" };

test("a command runs in its folder, with executables, links, a home and a /tmp", async () => {
  const script = `#!/bin/sh -e
rm -rf /tmp/*; touch /tmp/a ~/b /dev/shm/c
python3 -c 'print("caf\\u00e9", open("link").read())'
echo All tests passed`;
  const files = { "sim/run.sh": script, "sim/link": "../data.txt", "data.txt": "é" };
  const result = await runCommand("./run.sh", files, {
    cwd: "sim",
    executables: ["sim/run.sh"],
    links: ["sim/link"],
  });
  expect(result).toMatchObject({ outcome: "passed", logEnd: "café é\nAll tests passed\n" });
  expect(artifact(result, "command.log").text).toBe(result.logEnd);
  expect(await said("true", files, { cwd: "nowhere" })).toMatch(/^not_run: .*no file in nowhere/);
});

test("a case that only an attribute marks as failed fails", async () => {
  expect(await said(writing(suite('<testcase name="a" result="failed"/>')), {}, RESULTS)).toMatch(/^failed/);
});

test("committed outputs are made again, whatever order they come in", async () => {
  const files = {
    Makefile: `test: tb.log\n\tcat $<\n%.log: %.sim\n\tvvp $< > $@\n%.sim: %.v net.v\n\tiverilog -o $@ $^
net.v: rtl.v\n\tcp $< $@\n`,
    "rtl.v": "module net; wire a = 0; endmodule\n",
    "tb.v": testbench('#1 if (net.a) $display("PASS"); else $display("FAIL: a is low");'),
    "net.v": "module net; wire a = 1; endmodule\n",
    "tb.sim": "old",
    "tb.log": "PASS\n",
  };
  const result = await runCommand("make test", files);
  expect(result.said).toMatch(/^failed: .*status 0, but printed "FAIL: a is low"/);
  expect(result.failureLines.at(-1).text).toBe("FAIL: a is low");
  const built = {
    "sim.vvp": '#! /usr/bin/vvp\n:ivl_version "12.0";\n',
    "obj_dir/Vtop": "",
    "obj_dir/rom.hex": "",
  };
  expect((await runCommand("find . -type f", built)).logEnd).toBe("./obj_dir/rom.hex\n");
});

test("a generated file is made again, or the result says that it was not", async () => {
  const Makefile = `GEN = a.v\ntest: $(GEN) b.v c.v\n\t@cat $^\n$(GEN): a.txt\n\t@cp $< $@\n%.v: %.txt\n\t@cp $< $@
c.v d.v:\n\techo > $@\nlog: run.log\n\t@cat $<\nrun.log:\n\techo FAIL > $@\n`;
  const old = { "a.v": "old\n", "b.v": "old\n", "c.v": "PASS\n", "d.v": "", "run.log": "PASS\n" };
  const files = { Makefile, ...old, "a.txt": "new\n", "b.txt": "new\n" };
  expect(await runCommand("make test", files)).toMatchObject({
    outcome: "passed",
    logEnd: "new\nnew\nPASS\n",
    skipped: [{ what: "making c.v again" }],
  });
  expect(await said("make log", files)).toMatch(/^unclear: .*committed run.log/);
});

test.each([
  ["echo 'FAIL: 3' > a.log && echo PASS", {}, /^unclear: .*a.log says "FAIL: 3"/],
  ["echo 'FAIL: 3' > a.log && echo PASS", { failPattern: "BAD" }, /^passed/],
  ["echo 'PASS: 3, FAIL: 0' > a.log && echo PASS", {}, /^passed/],
  [`${writing(BAD)}; echo PASS`, {}, /^unclear: .*results.xml has the failed case m.b/],
  ["sh -c 'kill -SEGV $$'; echo PASS", {}, /^unclear: .*Segmentation fault/],
  ["cat absent", {}, /^failed: .*last line was "cat: absent/],
  ["true", {}, /^unclear: .*results.*passPattern.*passOn/],
  ["true", { passOn: "finish" }, /^passed/],
  ["echo fine", { passPattern: "^fine$" }, /^passed/],
  ["echo PASS", { passPattern: "^fine$" }, /^unclear: .*passPattern/],
  ["echo PASS; exit 3", {}, /^failed: .*status 3/],
  ["echo 2 mismatches", { passOn: "finish" }, /^failed/],
  ["make idle && echo PASS", {}, /^unclear: .*Nothing to be done/],
  ["make below", { passOn: "finish" }, /^unclear: .*Nothing to be done/],
  ["make ignored", {}, /^failed: .*\(ignored\)/],
  ["make ignored", { failPattern: "FAIL" }, /^passed/],
  ["make echoed", {}, /^unclear/],
  ["make echoed", { passPattern: "PASS" }, /^unclear/],
  ["make lost", {}, /^not_run: .*program vsim.*--tools/],
  ["no-such-gcc; echo PASS", {}, /^not_run: .*program no-such-gcc/],
  ["echo FAIL; gtkwave2", {}, /^failed/],
  ["./build/sim", {}, /^failed/],
  ["python3 -c 'import absent_package'", {}, /^not_run: .*package absent_package.*--tools/],
  ["true", { passPattern: "(" }, /^not_run: .*RE2/],
])("%s with %j", async (line, settings, expected) => {
  const Makefile = `idle:\nbelow:\n\t$(MAKE) idle\nignored:\n\t-false\n\t@echo PASS\nlost:\n\tvsim -c
echoed:\n\ttrue || echo FAIL $@\n\tif false; then \\\n\t  echo PASS; \\\n\tfi\n`;
  expect(await said(line, { Makefile }, { settings })).toMatch(expected);
});

test("JUnit results decide, and all files that match count", async () => {
  const both = `${writing(GOOD, "a.xml")}; ${writing(BAD, "b.xml")}; echo PASS`;
  const result = await runCommand(both, {}, { results: "*.xml" });
  expect(result.said).toMatch(/^failed: .*1 of 3 test cases failed, though the command exited with status 0/);
  expect(result.cases).toEqual({
    total: 3,
    failed: 1,
    skipped: 0,
    failures: [{ name: "m.b", message: "3 < 4" }],
  });
  expect(await said(writing(GOOD), {}, RESULTS)).toMatch(/^passed/);
  expect(await said(`${writing(GOOD)}; exit 1`, {}, RESULTS)).toMatch(/^failed/);
  expect(await said(`${writing(GOOD)}; echo 'ERROR: tb.v:3: bad'`, {}, RESULTS)).toMatch(/^failed/);
});

test.each([
  ["true", /wrote no JUnit file results.xml .*committed/],
  [": > results.xml", /is empty/],
  [writing(GOOD.slice(0, -5)), /not well-formed/],
  [writing(GOOD.replace('name="s"', 'tests="3"')), /counts more tests than it lists/],
  [writing(suite("")), /no test case/],
  [writing(suite("<testcase><skipped/></testcase>")), /only skipped/],
])("no pass from the results of %s", async (line, cause) => {
  const result = await runCommand(`${line}; echo PASS`, { "results.xml": GOOD }, RESULTS);
  expect(result).toMatchObject({ outcome: "unclear", summary: expect.stringMatching(cause) });
});

test("a submodule that the command needs keeps it from passing, and another does not", async () => {
  const files = { Makefile: "test: ip/fifo/fifo.v\nall:\n\t@echo PASS $(wildcard ip/fifo/*.v)\n" };
  expect(await said("make test", files, { submodules: ["ip/fifo"] })).toMatch(
    /^not_run: .*submodule ip\/fifo/,
  );
  expect(await said("make all", files, { submodules: ["ip/fifo"] })).toMatch(
    /^unclear: .*submodule ip\/fifo/,
  );
  expect(await said("make all", files, { submodules: ["theme"] })).toMatch(/^passed/);
});

test.concurrent.each([
  ["sleep 60", { settings: { timeoutSeconds: 1 } }, /^failed: .*timed out after 1 s/],
  ["yes 0123456789", { limits: { outputBytes: MiB / 8 } }, /^failed: .*of output/],
  [
    "head -c 2M /dev/zero >a 2>&-; head -c 2M /dev/zero >b 2>&-; true",
    { limits: { diskBytes: MiB } },
    /^failed: .*disk/,
  ],
  ["python3 -c 'bytearray(2**33)'", {}, /^failed: .*out of memory/],
  ["setsid sleep 60 &", {}, /^unclear: .*sleep still ran/],
])("%s is no pass, and is not cached", async (line, options, expected) => {
  const result = await runCommand(`echo PASS; ${line}`, {}, options);
  expect(result).toMatchObject({ said: expect.stringMatching(expected), repeatable: false });
});

test("the files that a command wrote are kept under safe names, and the rest are named", async () => {
  const line = `mkdir a b many; touch a/w.vcd b/w.vcd command.log 'x y.txt' many/{10..29}.z; head -c 9M /dev/zero > big.bin`;
  const artifacts = ["*.vcd", "*.log", "*.txt", "big.bin", "*.fst"];
  const result = await runCommand(line, { "old.vcd": "" }, { artifacts });
  const names = result.artifacts.map(({ name }) => name);
  expect(names).toEqual(["command.log", "a_w.vcd", "b_w.vcd", "2-command.log", "x_y.txt"]);
  expect(result.skipped.map(({ what }) => what)).toEqual(["keeping big.bin", "keeping *.fst"]);
  const many = await runCommand(line, {}, { artifacts: ["many"] });
  expect(many.artifacts).toHaveLength(15);
  expect(many.skipped[0].what).toMatch(/^keeping many\/24.z/);
});

test("cocotb passes with an expected failure, and fails with a fault", async () => {
  const files = (value) => ({
    Makefile: `VERILOG_SOURCES = dut.v\nCOCOTB_TOPLEVEL = dut\nCOCOTB_TEST_MODULES = test_dut
include $(shell cocotb-config --makefiles)/Makefile.sim\n`,
    "dut.v": `module dut(output [3:0] y); assign y = ${value}; endmodule\n`,
    "test_dut.py": `import cocotb
from cocotb.triggers import Timer
@cocotb.test()
async def error_flag(dut):
    await Timer(1, "ns")
    assert dut.y.value == 5
@cocotb.test(expect_fail=True)
async def known_bug(dut):
    dut._log.error("mismatch")
    assert False
@cocotb.test(skip=True)
async def later(dut): pass
`,
  });
  const options = { engine: "cocotb", ...RESULTS };
  expect(await runCommand("make", files(5), options)).toMatchObject({
    said: "passed: Passed: 2 of 3 test cases passed.",
    skipped: [{ what: "1 test case" }],
  });
  const broken = await runCommand("make", files(4), options);
  expect(broken.cases.failures).toEqual([
    { name: "test_dut.error_flag", message: expect.stringContaining("assert") },
  ]);
  expect(broken.failureLines.map(({ text }) => text).join()).toContain("error_flag failed");
});

test("a target's command runs through the gateway, and each of its waveforms can be read", async () => {
  const command = "for n in 1 2 3 4 5; do iverilog -DN=$n tb.v && ./a.out && mv dump.vcd $n.vcd; done";
  const target = { operation: "command", command, artifacts: ["*.vcd"], passOn: "finish" };
  const { call, organization } = await newProject({
    "bondpad.json": JSON.stringify({ targets: { waves: target } }),
    "tb.v": "module tb; reg [2:0] n = `N; initial begin $dumpvars; #1 $finish; end endmodule\n",
  });
  await poolRunner(organization, (await findEngines(false)).engines);
  const { jobId, outcome, artifacts } = succeeded(await call("jobs.run", { target: "waves" }));
  expect([outcome, artifacts.length]).toEqual(["passed", 6]);
  const valueIn = async (name) =>
    succeeded(await call("jobs.waveform", { jobId, signals: ["tb.n"], artifact: name })).changes[0].value;
  expect([await valueIn(), await valueIn("5.vcd")]).toEqual(["001", "101"]);
  const inLast = { jobId, artifact: "5.vcd" };
  expect((await call("waves.sample", { ...inLast, signals: ["n"], at: 0 })).rows).toEqual([[0, "5"]]);
  expect((await call("waves.find", { ...inLast, when: "n == 5" })).times).toEqual([0]);
  expect((await call("waves.find", { jobId, when: "n == 5" })).note).toContain("This is from 1.vcd");
});

test("a Makefile that asks Verilator for its root finds the headers", async () => {
  const Makefile = `VERILATOR_ROOT ?= $(shell verilator -V | grep VERILATOR_ROOT | head -1 | sed 's/.*= *//')
test:
\t@verilator --version && test -f $(VERILATOR_ROOT)/include/verilated.h && echo All tests passed
`;
  expect(await said("make test", { Makefile })).toBe('passed: Passed: "All tests passed"');
});
