// Adds a simulation's line coverage to its result.
import { formatBytes, MiB } from "../../../../shared/base/limits.ts";
import { Lines } from "../../../../shared/base/lines.ts";
import { clip } from "../../../../shared/base/text.ts";
import { LCOV_NAME, lcovRecord } from "../../../../shared/coverage/lcov.ts";
import type { FileCoverage } from "../../../../shared/coverage/lines.ts";
import { describeChanged, describeShare, reportCoverage } from "../../../../shared/coverage/report.ts";
import { artifactLength } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import type { EngineResultOf } from "../common/engine.ts";
import type { SimulatorRun } from "../simulators/run.ts";
import { COUNTS_FILE } from "./harness.ts";
import { linesOfPoints, type Point, readPoints } from "./points.ts";

const MAX_COUNTS_BYTES = 64 * MiB;
/** Leaves room in a summary for the sentences on coverage. */
const MAX_VERDICT_LENGTH = 1400;
/** Bondpad's own sources lie beside the project, and Verilator has a package of its own. */
const TOOLS_OWN = /^\.\.\/[\w-]+\.sv$|\/verilated_std\w*\.sv$/;

type Result = EngineResultOf<"simulate">;

export async function withCoverage(run: SimulatorRun, result: Result): Promise<Result> {
  const { plan, sandbox } = run;
  const skipped = [...(result.skipped ?? [])];
  const counts = await sandbox.read(COUNTS_FILE, MAX_COUNTS_BYTES + 1);
  if (!counts || counts.length > MAX_COUNTS_BYTES) {
    const why = counts
      ? `Verilator's counts take more than ${formatBytes(MAX_COUNTS_BYTES)}. Simulate a smaller top.`
      : "The simulation ended before it wrote its counts, as it does if it crashes or loops within one time step.";
    return { ...result, skipped: [...skipped, skipping("line coverage", why)] };
  }

  const points = readPoints(counts.toString("latin1"));
  const { files, testbench, foreign } = byFile(points, run);
  if (foreign.size > 0) {
    const why = "A `line directive gives code this name, which is no file of the job.";
    skipped.push(skipping(`the coverage of ${someOf([...foreign])}`, why));
  }

  const changed = plan.changedLines?.ranges.filter(({ path }) => !testbench.has(path)) ?? [];
  const sources = plan.sources.filter((path) => !testbench.has(path));
  const { coverage, ofChanged } = reportCoverage(files, sources, changed);
  const lcov = Buffer.from(Array.from(files, ([path, lines]) => lcovRecord(path, lines)).join(""));
  const bytes = lcov.subarray(0, artifactLength(lcov));
  const sentences = [
    clip(result.summary, MAX_VERDICT_LENGTH).replace(/[^.?!…]$/, "$&."),
    `Coverage: ${describeShare(coverage)} ran, not counting the testbench ${clip(plan.top)} or lines with no coverage point, such as most assigns.`,
    changed.length > 0 && `${describeChanged(ofChanged)} (against ${plan.changedLines?.since}).`,
  ];
  return {
    ...result,
    summary: sentences.filter(Boolean).join(" "),
    skipped,
    coverage,
    artifacts: [...result.artifacts, { name: LCOV_NAME, bytes, truncated: bytes.length < lcov.length }],
  };
}

/** `testbench` are the files whose points all lie in a top, and `foreign` the names that are no file's. */
function byFile(points: Point[], { plan, layout }: SimulatorRun) {
  const tops = new Set([plan.top, ...plan.otherTops]);
  const inDesign = ({ module }: Point) => !tops.has(module);
  const [byPath, foreign] = [new Map<string, Point[]>(), new Set<string>()];
  for (const [named, some] of Map.groupBy(points, ({ file }) => layout.restore(file))) {
    const path = layout.projectPath(named);
    if (path !== null) byPath.set(path, [...(byPath.get(path) ?? []), ...some]);
    else if (some.some(inDesign) && !TOOLS_OWN.test(named)) foreign.add(named);
  }
  const [files, testbench] = [new Map<string, FileCoverage>(), new Set<string>()];
  for (const path of [...byPath.keys()].toSorted()) {
    const own = byPath.get(path)?.filter(inDesign) ?? [];
    if (own.length === 0) testbench.add(path);
    else files.set(path, linesOfPoints(own, new Lines(layout.sourceText(path)).count));
  }
  return { files, testbench, foreign };
}
