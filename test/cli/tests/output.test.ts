import { XMLParser, XMLValidator } from "fast-xml-parser";
import { expect, test } from "vitest";
import { progressOf } from "../../../cli/tests/follow.ts";
import { junitOf } from "../../../cli/tests/junit.ts";
import { renderRun } from "../../../cli/tests/render.ts";

const ODD = '<a> & "b" ]]> \0\x1b[31m \ud800 \uffff µ';
const result = (target, outcome, more) => ({
  target,
  outcome,
  summary: "Done.",
  jobId: "7",
  cached: false,
  ...more,
});
const cocotb = { target: "spi", needs: ["a runner with cocotb (bondpad doctor --install cocotb)"] };

const RUN = {
  passed: false,
  summary: "1 failed.",
  counts: { leftOut: 1 },
  leftOut: [cocotb],
  results: [
    result("alu", "failed", {
      summary: ODD,
      before: "passed",
      failedCases: [{ name: "adds", message: "3 != 4" }],
    }),
    result(ODD, "unclear"),
    result("cpu", "not_run", { jobId: null }),
    result("uart", "passed", { cached: true, skipped: 2 }),
  ],
};

function suiteOf(run) {
  const xml = junitOf(run);
  expect(XMLValidator.validate(xml)).toBe(true);
  // The characters that XML 1.0 allows, which that validator does not check.
  expect(xml).toMatch(/^[\n -\ud7ff\ue000-\ufffd]*$/u);
  const parser = new XMLParser({ ignoreAttributes: false, attributeNamePrefix: "", htmlEntities: true });
  return parser.parse(xml).testsuites.testsuite;
}

test("JUnit is valid whatever the text, and only a pass looks like one", () => {
  expect(suiteOf(RUN)).toMatchObject({
    tests: "5",
    failures: "1",
    errors: "2",
    skipped: "1",
    testcase: [
      { name: "alu", failure: { "#text": expect.stringMatching(/^<a> & "b" ]]>.*µ\nadds: 3 != 4$/) } },
      { error: { message: "Done." } },
      { name: "cpu", error: {} },
      { name: "uart", "system-out": "Done." },
      { name: "spi", skipped: {} },
    ],
  });
});

test.each([[[]], [[result("lint", "passed")]]])("a run without a verdict has a JUnit error", (results) => {
  expect(suiteOf({ ...RUN, passed: null, results })).toMatchObject({ errors: "1", failures: "0" });
});

test("the table gives causes, cases, logs, marks and the way to what is missing", () => {
  const text = renderRun(RUN, (target) => `show ${target.length}`);
  expect(text).not.toContain("\x1b");
  expect(text).toMatch(/^FAILED +alu +before: passed +<a>/);
  expect(text).toMatch(
    /\npassed +uart +cached, 2 skipped +Done\.\nleft out +spi +needs a runner with cocotb/,
  );
  expect(text).toContain("\n  case adds: 3 != 4\n  log: show 3\n");
  expect(text).toContain("NOT RUN cpu\n  Done.\n\n");
  expect(text).toMatch(/\n {2}bondpad doctor --install cocotb\n\nDid not pass\. 1 failed\.$/);
});

test("targets that fail in the same words have a row each, and one explanation", () => {
  const results = [
    result("a", "failed"),
    result("b", "failed", { summary: "Other." }),
    result("c", "failed"),
  ];
  const text = renderRun({ ...RUN, results }, (target) => `show ${target}`);
  expect(text).toMatch(/^FAILED +c +Done\.$/m);
  expect(text).toContain(
    "FAILED a, and 1 more in the same way\n  Done.\n  log: show a\n\nFAILED b\n  Other.",
  );
  expect(text).not.toContain("show c");
});

test("progress names the last targets that a run waits for", () => {
  const counts = { passed: 1, failed: 0, unclear: 0, not_run: 0, pending: 1, leftOut: 0 };
  const results = [
    { target: "rx_tb", outcome: "pending" },
    { target: "tx_tb", outcome: "passed" },
  ];
  expect(progressOf({ counts, results })).toBe("1 still to end, 1 passed… Waiting for rx_tb");
  expect(progressOf({ counts: { ...counts, pending: 60 }, results })).not.toContain("Waiting");
});
