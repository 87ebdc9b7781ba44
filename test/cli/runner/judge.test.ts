import { describe, expect, test } from "vitest";
import { ExpectedOutput } from "../../../cli/runner/judge/expected-output.ts";
import { Judge } from "../../../cli/runner/judge/judge.ts";

function judge(lines: string[], { end = "finished", expected, ...rules } = {}) {
  const output = expected && new ExpectedOutput("golden.txt", Buffer.from(expected), (line) => line);
  const reader = new Judge({ ...rules, expect: expected && "golden.txt" }, { expected: output });
  for (const line of lines) reader.read(line);
  return reader.verdict(end);
}
const each = (text: string) => text.trim().split(/\n\s*/);

const FAILURES = each(String.raw`
  Error: sum is 3, wanted 4
  error: bad sum
  [  120ns] ERROR read 0x00
  0 ERROR: no reset
  ERROR: 0 != 1
  FAIL: 0 + 1 = 2
  FAIL 00
  got 0 FAIL
  a=1 b=0 FAILED
  Test 0 failed
  Test #0: Fail
  test2 FAILED
  TEST_FAILED
  ALU_ADD_FAILED
  T E S T   F A I L E D
  *** Failure ***
  ❌ adder
  not ok 3 - carry
  Result: NOK
  status=FAIL
  Test 1 error, Test 2 PASSED
  ERROR: wanted the word PASS
  Test data error at 3
  Test 1 PASSED, Test 2 failed
  2 cases did not complete successfully
  Test did not pass
  Not all tests passed
  The check didn't succeed
  Test was unsuccessful
  output does not match
  Mismatch at 40
  data missmatch on lane 2
  MIS-MATCH
  miscompare: 3 vs 4
  Wrong result for 3 + 4
  Incorrect output
  expected 5, got 4
  read 3f but expected 40
  CRC error at byte 3
  Test 3: error
  Test 3: data mismatch at 0x10
  check 4 error
  Assertion failed in tb.dut
  Setup violation at 30
  FATAL
  UVM_ERROR : 1
  UVM_FATAL @ 0: reporter [NOCOMP] no components
  TIMEOUT
  Simulation timed out
  [TB] Timeout waiting for done
  Watchdog expired
  no response before timeout
  Test finished with 1 error
  Simulation done: 3 error(s)
  5 errors. 0 warnings
  Errors: 2
  Errors ........ 2
  errors=2
  err_cnt = 2
  errorCount: 7
  Number of mismatches is 4
  11 PASSED, 1 FAILED
  17 PASSED  |  2 FAILED
  PASS=4 FAIL=1
  PASS 4 FAIL 1
  Passed: 12 Failed: 3
  0 errors, 2 mismatches
  3/4 tests passed
  Passed 3 of 4
  pass rate: 80%
  PASS: 3, errors: 1
  TESTS=3 PASS=2 FAIL=1 SKIP=0
  Mismatches: 4 in 100 samples
  *** 02 TCs did not complete successfully
  Watchdog timer expired
  Timeout limit reached
  Timeout counter expired
  ERROR TEST 3
  Fail test 3
  Mismatch bit 3
  Test 3: BAD
  Test 3 NG
  Test 3 ABORTED
  Test completed with errors
  HIT BAD TRAP
  Expected sum=5 but got sum=4
  sum should be 7 but is 3
  got 4 instead of 5
  expected ff, got fe
  expected -5, got -4
  TESTFAILED
  test_add_failed
  FAILED_TEST 3
  AssertionError
  DataMismatch
  ERR01: carry
  errcnt=3
  nerr=3
  nfail=2
  OK: 9 NG: 1
  Read without error failed
  Test passed? No
  Expected 3 Fail
  addr 0 errors 3
  Errors in phase 1: 2
  Failed transactions: 2
  ✖ adder
  🔴 adder
  Test FAILLED
  Erorr: sum
  Wrong flags: 0
  Mismatch on bus: 0
  error: 0 expected: 4
  Waiting for done timed out
`);

/** These fail a run that they end. */
const STALLS = each(`
  Simulation time limit reached
  Max cycles reached
  Maximum simulation time exceeded
  Reached MAX_CYCLES
  hang detected
  Test 3 did not finish
  DUT never asserted done
  No response from DUT
  Expected error did not occur
`);

/** A testbench may print "All tests passed" after these, whatever they meant. */
const SUSPECTS = each(`
  Error case 2: got 4
  Error bit 2
  Error flag not set
  Error code: 3
  Test 3: wrong result
  Test 3: Output Error
  Test 3: FALSE
  Test 2 Failed: 0
  DATA_MISMATCH at 30
  data_err_cnt=3
  Expected: 5, Got: 4
  exp=$1f | act=$1e
  expected=1 obtained=0 expected_c=0 obtained_c=0
  sum = 12 (expected 13)
  sum 3 != 4
  Total tests: 0
  Fehler bei 3
  测试失败
  [X] adder
  9 correct out of 10
  Score: 9/10
  Failed (0)
  Bad data at 3
`);

const SHORT_TALLIES = each(`
  Total: 10, Passed: 9
  9 passed out of 10
  Passed 9 tests out of 10
  10 tests, 9 passed
  PASS: 9 / TOTAL: 10
  Summary: total 10 pass 9
  Tests run: 10; Tests passed: 9
  Passed: 9; Total: 10
  Total | Pass | Fail; ------; 10 | 9 | 1
`);

const MENTIONS = each(String.raw`
  testing the parity error flag
  error = 0x0
  error=0
  t=10 data=ff error=1
  err = 1'b1
  parity_error=1 fail_safe=1
  tb.dut.error rose
  UVM_ERROR :    0
  UVM_FATAL :    0
  errors: 0
  Failed: 0
  Failures: none
  no parity errors
  Injecting a CRC error
  Expecting a timeout
  this write should fail
  the write failed as expected
  Error injection enabled
  error-free transfer
  timeout = 1000
  Setting timeout to 100
  watchdog armed
  reading errors.hex
  PASS/FAIL
  BYPASS mode
  first pass
  Pass 2 of 3
  low-pass filter on
  100 ns passed
  this test should pass
  image loaded successfully
  test image loaded successfully
  Simulation completed
  Test complete
  expected 0a, got a
  max error 0.003
  3512:  found nothing       OK
  BRESP: OKAY
  Test vectors loaded successfully
  Test data written successfully
  state=PASS
  ALU op: PASS A
  Enter pass code
  PASS 1: writing memory
  Test 1: Successful write
  Test 2: Address match
  Expected result: PASS
  Please check that all outputs match
  Test failed: 0
  ❌ FAILED: 0
  Errors encountered: 0
  Errors in phase 1: 0
  Failed transactions: 0
  Mismatched pixels: 0
  Wrong outputs: 0
  Read addr=03 data=55 expected=55
  Error code: 0
  Timeout: 1000 cycles
  Using timeout of 1000 cycles
  time: 10 error: 0 data: 3
  Time A B Sum Error
  State: ERROR
  IDLE -> ERROR
  Watchdog reset test
  Stuck-at-0 fault test
  Checking that write fails when full
  Single-bit error detected and corrected
  Error: 0.0012
  Errors will be printed below
  Read 0x10 expected 16
  read 3: expected 5, got 5
  sum = 13 (expected 13)
  a=3 b=4 expected=7
`);

const PASSES = each(String.raw`
  PASS
  Passed.
  [PASS] adder
  Test 1 passed
  TEST_PASSED
  All tests passed!
  ALL TESTS OK
  All 9 cases completed successfully
  Simulation succeeded
  SUCCESS
  ✅ adder
  3 + 4 = 7 -> Ok
  12 PASSED, 0 FAILED
  Results: 17 PASSED  |  0 FAILED
  checks: PASS=4 FAIL=0
  Passed: 12 Failed: 0
  5 passed 0 failed
  Tests: 0 failed, 5 passed
  4/4 tests passed
  TESTS=3 PASS=3 FAIL=0 SKIP=0
  Test completed with 0 errors
  Test finished, no errors
  Testbench completed with 0 total errors
  Mismatches: 0 in 100 samples
  PASS: a bad frame raises error
  [PASS] login fails on a wrong key
  timeout on an idle bus ... PASS
  PASS: expected 5, got 5
  All results match
  ALU_TB_PASS
  ---Verified OK---
  errors: 0 checks: 20
  Passed in 300 cycles
  Test 3 passed (timeout occurred)
  ok 3 - error on bad address
  Number of failed test cases: 0
  Total: 10, Passed: 10
  10 tests, 9 passed, 1 skipped
`);

const dressings = [(line) => line, (line) => `\u001b[1;31m${line}\u001b[0m`, (line) => `  ${line}\r`];

describe("with no pattern set", () => {
  test.each(FAILURES)("%s outweighs any pass", (line) => {
    for (const dress of dressings)
      expect(judge(["PASS", dress(line), "All tests passed"])).toEqual({
        passed: false,
        summary: `Failed: "${line}"`,
      });
  });

  test.each(STALLS)("%s is never passed", (line) => {
    expect(judge(["Test 1 passed", line])).toEqual({ passed: false, summary: `Failed: "${line}"` });
    expect(judge([line, "All tests passed"]).passed).toBeNull();
  });

  test.each(SUSPECTS)("%s leaves a doubt", (line) => {
    expect(judge(["PASS", line, "All tests passed"]).passed).toBeNull();
  });

  test.each(SHORT_TALLIES)("%s has too few passes", (lines) => {
    expect(judge(["PASS", ...lines.split("; "), "All tests passed"]).passed).toBe(false);
  });

  test.each(MENTIONS)("%s reports nothing", (line) => {
    expect(judge([line]).passed).toBeNull();
    expect(judge([line, "PASS"]).passed).toBe(true);
  });

  test.each(PASSES)("%s is a pass", (line) => {
    for (const dress of dressings)
      expect(judge([dress(line)])).toEqual({
        passed: true,
        summary: expect.toBeOneOf([`Passed: "${line}"`, `Passed: no failure is counted in "${line}"`]),
      });
  });

  test.each([
    [["All 0 tests passed"], null],
    [["0 passed, 0 failed"], null],
    [["PASS", "error = 3"], null],
    [["PASSPASSFAIL"], null],
    [["VECTORS: 9", "ERRORS: 0", "TEST END"], true],
    [[`${"Test ok. ".repeat(100)}Bad sum: mismatch. PASS`], false],
    [["Test 1 passed", "exp=3 got=0"], null],
    [["Test 3: framing error", "Test 3 passed"], true],
    [["Test 3: framing error", "Test 4 passed"], null],
    [["Test 3: framing error", "Test 4 passed", "All tests passed"], true],
    [["Injecting a parity error", "parity error detected", "PASS"], true],
    [["Injecting a parity error", "PASS", "parity error detected", "PASS"], false],
    [["time  data  error", "PASS"], true],
    [["PASS", "Watchdog started", "Watchdog expired"], false],
    [["PASS", "Timeout set to 100", "Simulation timeout"], false],
    [["Testing the watchdog", "Watchdog expired", "PASS"], true],
    [["Test 3: framing error", "Tests passed: 9"], null],
    [["Expected: 5", "Got: 4", "All tests passed"], null],
    [["Expected: 5", "Got: 5", "Expected: 6", "Got: 6", "All tests passed"], true],
    [["exp=3 got=0", "Test finished with 0 errors"], true],
    [["Total: 10", "Passed: 9", "Skipped: 1"], true],
    [["Total | Pass | Fail", "10 | 10 | 0"], true],
  ])("%j is %s", (lines, passed) => {
    const summary = expect.stringMatching(passed === null ? /rtl\.failPattern/ : /^(Passed|Failed): /);
    expect(judge(lines)).toEqual({ passed, summary });
  });

  test("the summary quotes the first failure, or the last pass", () => {
    expect(judge(["FAIL 1", "FAIL 2"]).summary).toBe('Failed: "FAIL 1"');
    expect(judge(["Test 1 passed", "Test 2 passed", "bye"]).summary).toBe('Passed: "Test 2 passed"');
  });

  test.each([
    ["stopped", "All tests passed", true],
    ["stopped", "Test passed", null],
    ["stopped", "PASS", false],
    ["stopped", "PASSED", null],
    ["stopped", "All tests passed; Simulation finished", true],
    ["stopped", "All ADD tests passed; Testing SUB", null],
    ["starved", "PASS", true],
    ["starved", "Test 1 passed", null],
  ])("a simulation that %s after %s is %s", (end, line, passed) => {
    expect(judge(line.split("; "), { end }).passed).toBe(passed);
  });
});

test.each([
  [["Error: provoked", "PASS"], { failPattern: "^BAD" }, true],
  [["BAD", "PASS"], { failPattern: "^BAD" }, false],
  [["PASS"], { passPattern: "^done$" }, null],
  [["done"], { passPattern: "^done$" }, true],
  [["mismatch", "done"], { passPattern: "^done$" }, false],
  [[], { passOn: "finish" }, true],
  [["mismatch"], { passOn: "finish" }, false],
  [[], { passOn: "finish", end: "starved" }, null],
  [[], { passOn: "finish", end: "stopped" }, false],
  [["a", "b"], { expected: "\ufeffa\r\nb\r\n" }, true],
  [["a", "PASS"], { expected: "a\nb\n" }, false],
  [["a"], { expected: "a\nb" }, false],
  [["a", "b", "c"], { expected: "a\nb" }, false],
])("%j with %j is %s", (lines, rules, passed) => {
  expect(judge(lines, rules).passed).toBe(passed);
});
