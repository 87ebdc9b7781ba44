import { expect, test } from "vitest";
import { linesOfPoints } from "../../cli/runner/engines/verilator/points.ts";
import { LCOV_NAME, lcovRecord } from "../../shared/coverage/lcov.ts";
import { reportCoverage } from "../../shared/coverage/report.ts";
import { follow, open, texts } from "../console/project-pages.ts";
import { expectUsable } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { designWith, instantEngines, testbench } from "../tests/helpers.ts";
import { change, draft, reviewOf } from "./review-helpers.ts";

const PATH = "rtl/dut.v";
const CHANGED = `module dut(output q); reg r; assign q = r;
  // A comment is no code.
  initial begin
    if (1) r = 0; else r = 1;
    if (r)
      r = 0;
    if (!r)
      r = 1;
  end
endmodule
`;

const point = (line, column, last, hits) => ({
  line,
  column,
  spans: [{ startLine: line, endLine: last }],
  hits,
});
const lacking = (line, hits) => ({ line, column: 6, spans: [], hits });

/** Both take the first branch of line 4. Only `a_tb` reaches line 6, and neither reaches line 8. */
function measured({ plan }) {
  if (!plan.options?.coverage) return {};
  const isA = Number(plan.top === "a_tb");
  const points = [
    point(3, 3, 3, 1),
    point(4, 5, 4, 1),
    point(4, 6, 4, 0),
    point(5, 5, 6, isA),
    lacking(5, 1 - isA),
    point(7, 5, 8, 0),
    lacking(7, 1),
  ];
  const lines = linesOfPoints(points, 10);
  const { coverage } = reportCoverage(new Map([[PATH, lines]]), [], plan.changedLines.ranges);
  return {
    coverage,
    artifacts: [{ name: LCOV_NAME, bytes: Buffer.from(lcovRecord(PATH, lines)), truncated: false }],
  };
}

test("a review adds up the coverage checks that hold, and offers what is missing", async () => {
  const project = await newProject(designWith("a_tb", "b_tb"));
  const statistics = { cells: 12, flipFlops: 1, latches: 0, latchSignals: [] };
  const engines = instantEngines((job) =>
    job.against ? { statistics, change: { since: job.plan.against.name, cells: 2 } } : measured(job),
  );
  const [one] = engines;
  const run = (request) => project.call("jobs.run", { draft, ...request });
  const about = async (wanted) => (await reviewOf(project)).evidence.filter(({ topic }) => topic === wanted);
  await change(project, { [PATH]: CHANGED });

  await poolRunner(project.organization, engines);
  expect((await run({ target: "a_tb", coverage: true })).error.message).toContain("Only Verilator measures");
  expect((await run({ target: "a_tb", against: "base" })).error.message).toContain("only with coverage");
  await poolRunner(
    project.organization,
    ["verilator", "yosys"].map((name) => ({ ...one, name })),
  );
  expect((await run({ target: "a_tb", coverage: true, engine: "icarus" })).error.message).toContain(
    "icarus cannot",
  );
  expect((await reviewOf(project)).evidence).toMatchObject([
    { topic: "equivalence", state: "missing", run: [{ operation: "equivalence", top: "dut" }] },
    { topic: "coverage", state: "missing", run: [{ target: "a_tb", coverage: true }, { target: "b_tb" }] },
    { topic: "area", state: "missing", run: [{ operation: "synthesize", top: "dut" }] },
  ]);

  const { jobId, engine, coverage } = succeeded(await run({ target: "b_tb", coverage: true }));
  expect([engine, coverage.uncovered[0]]).toEqual([
    "verilator",
    { path: PATH, startLine: 6, endLine: 6, changed: true },
  ]);
  expect((await about("coverage"))[0].text).toContain("Never ran: rtl/dut.v:6, rtl/dut.v:8.");

  expect((await reviewOf(project)).warnings).toContain("Never run in this draft: a_tb, lint:dut.");

  const page = await open(project, "drafts/1");
  await follow(page, "button", "Measure a_tb");
  await eventually(async () => (await about("coverage")).map(({ state }) => state)).toEqual(["note"]);
  succeeded(await run({ operation: "synthesize", top: "dut" }));
  expect((await about("coverage"))[0].text).toMatch(
    /^Of 7 changed lines of code, 3 ran, 2 ran only in part, 1 never ran and 1 has no coverage point. Never ran: rtl\/dut.v:8\./,
  );
  expect(await about("area")).toMatchObject([{ text: expect.stringContaining("base: cells +2 (20.0%).") }]);
  await page.reload();
  expect(await texts(page, ".diff .reach")).toEqual([
    "no coverage point",
    "ran in part",
    "ran in part",
    "never ran",
  ]);
  await expectUsable(page);

  await change(project, { "tb/a_tb.v": testbench("a_tb", "") });
  expect(await about("coverage")).toMatchObject([
    { text: expect.stringContaining("rtl/dut.v:6, rtl/dut.v:8") },
    { state: "stale", run: [{ target: "a_tb", coverage: true }] },
  ]);
  await change(project, { [PATH]: `\n${CHANGED}` });
  expect((await reviewOf(project)).evidence.map(({ state }) => state)).toEqual(["missing", "stale", "stale"]);
  await page.reload();
  expect(await texts(page, ".diff .reach")).toEqual([]);

  await page.goto(page.url().replace(/drafts\/1.*/, `jobs/${jobId}`));
  await expectUsable(page);
  await follow(page, "link", "rtl/dut.v:6");
  expect(await texts(page, ".source > :has(.uncovered) > a")).toEqual(["6", "8"]);

  await page.goto(page.url().replace(/jobs\/.*/, "jobs/new?operation=simulate&top=a_tb&coverage=true"));
  expect(await texts(page, "fieldset strong")).toEqual(["verilator"]);
});

test("a difference from the base is told apart from an error, and from a proof", async () => {
  const project = await newProject(designWith("a_tb"));
  let found;
  await poolRunner(project.organization, [{ ...instantEngines(() => found)[0], name: "yosys" }]);
  await change(project, { [PATH]: CHANGED });
  async function reviewAfter(passed, report) {
    found = { passed, equivalence: report && { against: "the base", ...report } };
    succeeded(await project.call("jobs.run", { draft, operation: "equivalence", top: "dut" }));
    const { checks, evidence } = await reviewOf(project);
    return [checks[0].differs, ...evidence.filter(({ topic }) => topic === "equivalence")];
  }
  expect(await reviewAfter(false)).toMatchObject([undefined, { state: "open" }]);
  expect(await reviewAfter(true, { assumes: ["It starts from reset."] })).toMatchObject([
    undefined,
    { state: "good", text: "equivalence dut: equivalent to the base. It starts from reset." },
  ]);
  expect(await reviewAfter(false, { differing: ["q"] })).toMatchObject([
    true,
    { state: "note", text: expect.stringContaining("not equivalent to the base, as it should be if") },
  ]);
});
