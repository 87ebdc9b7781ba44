import { expect, test } from "vitest";
import { Log } from "../../../cli/runner/engines/common/log.ts";
import { withDetail } from "../../../cli/runner/engines/simulators/failure-detail.ts";
import { Judge } from "../../../cli/runner/judge/judge.ts";

function read(lines, rules = {}) {
  const [judge, log] = [new Judge(rules), new Log("log")];
  log.add("a compiler's notice");
  log.endBuild();
  for (const line of lines) {
    const { failureCount } = judge;
    log.add(line);
    judge.read(line);
    if (judge.hasSeenFailure) log.markFailure(judge.failureCount > failureCount);
  }
  return { judge, shown: log.failure(false).failureLines?.map(({ text }) => text) };
}

test("later failures are counted, and take the place of harmless lines", () => {
  const lines = ["ok: a", "FAIL b", "x=3", ...Array(9).fill("ok: c"), "FAIL d", "2 errors"];
  const { judge, shown } = read(lines);
  expect(shown).toEqual(["FAIL b", "x=3", "FAIL d", "2 errors"]);
  expect(judge.laterFailures).toBe('3 lines report a failure, the last "2 errors"');
  expect(read(lines, { failPattern: "^FAIL" }).judge.failureCount).toBe(2);
  expect(read(["ok: a", "FAIL b"]).shown).toEqual(["ok: a", "FAIL b"]);
  expect(read(Array(50).fill("FAIL")).shown).toHaveLength(11);
});

test("a value that was seen and not expected fails, and a count of none does not read as a failure", () => {
  const verdict = (line) => read([line], { passOn: "finish" }).judge.verdict("finished");
  expect(verdict("85 ns: data_o expected 0x08ae, saw 0x009f.").passed).toBe(false);
  expect(verdict("85 ns: data_o expected 0x08ae, saw 0x08ae.").passed).toBe(true);
  expect(verdict("Failed 0 of 9 tests").summary).toBe(
    'Passed: no failure is counted in "Failed 0 of 9 tests"',
  );
});

test("an assertion with no message gets its statement, and the line before it", () => {
  const layout = { sourceLine: (_, line) => ["  assert (a == 1)", "  else $fatal;"][line - 1] };
  const error = { severity: "error", message: "Assertion failed.", path: "tb.sv", line: 2 };
  expect(withDetail("Failed.", { judge: {}, beforeFailure: "a=2" }, [error], layout)).toBe(
    'Failed. The check is assert (a == 1) else $fatal; The line before it is "a=2"',
  );
});
