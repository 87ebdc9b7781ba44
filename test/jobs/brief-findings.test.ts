import { expect, test } from "vitest";
import { briefFindings } from "../../shared/jobs/brief-findings.ts";

const at = (line, message, severity = "warning") => ({ severity, code: "c", path: "a.v", line, message });
const brief = (page, status = { passed: false }) =>
  briefFindings({ diagnostics: [], nextOffset: null, ...page }, status);

test("like warnings are one, and nextOffset leads to the first that is not shown", () => {
  const errors = [at(1, "No 'a'", "error"), at(2, "No 'a'", "error")];
  const warnings = [at(3, "'a' has 4 bits"), at(7, "'b' has 12 bits"), at(8, "'b' is unused")];
  const { diagnostics, nextOffset } = brief({ diagnostics: [...errors, ...warnings] });
  expect(diagnostics).toEqual([...errors, at(3, "'a' has 4 bits (1 more like it, at line 7)"), warnings[2]]);
  expect(nextOffset).toBe(3);
});

test("the log's end is whole lines that no other field shows, and few of them on a pass", () => {
  const failureLines = [{ line: 2, text: "FAIL" }];
  expect(brief({ logEnd: "start\nFAIL\ndone\n", failureLines }).logEnd).toBe("done\n");
  expect(
    brief({ logEnd: "a.v:1: error: bad\n", diagnostics: [at(1, "bad", "error")] }).logEnd,
  ).toBeUndefined();
  expect(brief({ logEnd: `${"x".repeat(3994)}\nlast\n` }).logEnd).toBe("last\n");
  expect(brief({ logEnd: "ok\n".repeat(100) }, { passed: true }).logEnd).toBe("ok\n".repeat(5));
});

test("a choice among same-named modules is told once", () => {
  const diagnostics = ["pad", "top"].map((name) => ({
    ...at(1, `${name} is taken`, "info"),
    code: "duplicate",
  }));
  const status = { passed: false, skipped: [{ what: "pad in b/pad.v" }] };
  expect(brief({ diagnostics }, status).diagnostics).toEqual([diagnostics[1]]);
});
