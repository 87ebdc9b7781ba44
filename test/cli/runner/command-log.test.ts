import { expect, test } from "vitest";
import { CommandLog } from "../../../cli/runner/engines/command/command-log.ts";
import { readJUnit } from "../../../cli/runner/engines/command/junit.ts";
import { decide } from "../../../cli/runner/engines/command/verdict.ts";
import { LIMITS } from "../../../cli/runner/sandbox/sandbox.ts";

const MAKEFILE =
  "test:\r\n\tgrep -q FAIL $(LOG) && exit 1\r\n\t$(ECHO) test FAILED\r\n\tcheck --stop-on error $@\r\n";

/** The summary of a command that printed this, and exited with 0. */
function summaryOf(log, plan = {}) {
  const output = new CommandLog({ plan, files: new Map([["Makefile", Buffer.from(MAKEFILE)]]) }, "/job");
  for (const line of log.split("\n")) output.read(line);
  const rest = { isDiskFull: false, leftBehind: [], submodules: [] };
  return decide({ plan, limits: LIMITS, ending: 0, output, ...rest }).summary;
}

const record = (level, logger, message) => `    10.00ns ${level.padEnd(8)} ${logger.padEnd(34)} ${message}`;
const totals = (counts) =>
  `${record("INFO", "cocotb.regression", "***")}\n${" ".repeat(56)}** ${counts}  1.0 **`;

test.each([
  "riscv64-unknown-elf-gcc -Werror -Wno-error=unused -o fail.elf error.c",
  "grep -q FAIL sim.log && exit 1",
  "check --stop-on error test",
  "ghdl -r tb --assert-level=error",
  "make[1]: Entering directory '/job/project/tests/fail'",
  'error.c: In function ‘fail’:\nerror.c:3:9: warning: unused variable ‘error’\n    3 |   puts("FAILED");\n      |   ^~~~',
  '%Warning-UNUSED: a.v:3:7: Signal is not used: \'error\'\n    3 | $display("FAIL");\n      ... Use "lint_off" to disable this error',
  "Compiling error.c",
  "test_a.py::test_failure PASSED   [ 50%]",
])("a tool's chatter is no report: %s", (line) => {
  expect(summaryOf(`${line}\nAll tests passed`)).toMatch(/^Passed/);
  expect(summaryOf(line)).toMatch(/^No verdict: .* no line says/);
});

test.each([
  "./tb_alu FAILED",
  "uart test FAILED",
  "size error at 3",
  "sh fail",
  "a.c:1:1: warning: unused\nok\n    3 | FAIL",
  "make[1]: *** [Makefile:2: test] Error 1",
  "tb.vhd:10:5:@10ns:(assertion error): sum",
  "[10] %Error: tb.v:3: Assertion failed in tb",
  "\u001b[31mFAILED\u001b[0m test_a.py::test_b - assert 1 == 2",
  totals("TESTS=2 PASS=1 FAIL=1 SKIP=0"),
  record("ERROR", "cocotb.dut", "got 3"),
  record("INFO", "cocotb.dut", "FAIL: got 3"),
  `${record("INFO", "cocotb.dut", "start")}\n                   5 MISMATCH at 3`,
])("a report among it counts: %s", (line) => {
  expect(summaryOf(`${line}\nAll tests passed`)).toMatch(/^Failed/);
});

test.each([
  "Segmentation fault",
  "Killed",
  "run.sh: line 4:    10 Killed                  vvp a.out",
  "bash: line 1: ./run.sh: Permission denied",
  "/bin/sh: 1: ./obj_dir/Vtb: not found",
  "bash: line 1: cd: sim: No such file or directory",
  "/bin/sh: 1: cd: can't cd to sim",
  "b.vvp: Unable to open input file.",
  "python3: can't open file '/job/project/b.py': [Errno 2] No such file or directory",
  "grep: b.log: No such file or directory",
])("a step that broke off is no pass: %s", (line) => {
  expect(summaryOf(`${line}\nAll tests passed`)).toMatch(/^No verdict: a step broke off/);
});

test.each([
  ["rm: cannot remove 'a.out': No such file or directory\nAll tests passed", {}, /^Passed/],
  ["Makefile:9: a.d: No such file or directory\nAll tests passed", {}, /^Passed/],
  [totals("TESTS=2 PASS=2 FAIL=0 SKIP=0"), {}, /^Passed/],
  [totals("TESTS=2 PASS=0 FAIL=0 SKIP=2"), { passOn: "finish" }, /ran no test/],
  [totals("TESTS=2 PASS=1 FAIL=1 SKIP=0"), { passOn: "finish", failPattern: "BAD" }, /^Failed/],
  ["test 1 passed\ntb.v:9: $stop called at 10 (1s)\ntest 2 passed", {}, /^No verdict: a simulation stopped/],
  ["All tests passed\ntb.v:9: $stop called at 10 (1s)", {}, /^Passed/],
  ["ERROR: tb.v:3: $readmemh: Unable to open a.hex for reading.\nPASS", {}, /^No verdict: .*data file/],
  ["ModuleNotFoundError: No module named 'cocotb.binary'", {}, /^Not run: .*cocotb 1/],
  ["make: cocotb-config: No such file or directory", {}, /^Not run: .*doctor --install cocotb/],
])("%s", (log, plan, expected) => expect(summaryOf(log, plan)).toMatch(expected));

test("JUnit is read in its several forms", () => {
  const read = (xml) => readJUnit(Buffer.from(xml, "latin1"));
  const nested = `\xef\xbb\xbf<?xml version="1.0"?>\r\n<testsuites><testsuite><testsuite>
    <testcase name="a"><system-out><![CDATA[<failure/>]]></system-out></testcase>
    <testcase name="b"><failure/></testcase>
    <testcase name="c"><error message="collection failure">x\nE   ImportError: it&#x27;s gone</error></testcase>
    <testcase name="d" status="notrun"/>
    <testcase name="e"><failure error_type="AssertionError" error_msg="1&#10;2"/></testcase>
  </testsuite></testsuite><testsuite name="f" errors="1"/></testsuites>`;
  expect(read(nested).map((each) => Object.values(each).join(" ").trim())).toEqual([
    "a passed",
    "b failed",
    "c failed collection failure: ImportError: it's gone",
    "d skipped",
    "e failed AssertionError: 1 2",
    "f failed The suite counts failures or errors, and names none.",
  ]);
  expect(read('<testsuite><!-- caf\xe9 --><testcase name="a"/></testsuite>')).toHaveLength(1);
  expect(read("<html/>")).toMatch(/not JUnit/);
});
