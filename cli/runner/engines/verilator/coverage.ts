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
import { linesOfPoints, readPoints } from "./points.ts";

const MAX_COUNTS_BYTES = 64 * MiB;
/** Leaves room in a summary for the sentences on coverage. */
const MAX_VERDICT_LENGTH = 1400;

type Result = EngineResultOf<"simulate">;

export async function withCoverage(run: SimulatorRun, result: Result): Promise<Result> {
  const { plan, layout, sandbox } = run;
  const skipped = [...(result.skipped ?? [])];
  const counts = await sandbox.read(COUNTS_FILE, MAX_COUNTS_BYTES + 1);
  if (!counts || counts.length > MAX_COUNTS_BYTES) {
    const why = counts
      ? `Verilator's counts take more than ${formatBytes(MAX_COUNTS_BYTES)}. Simulate a smaller top.`
      : "The simulation ended before it wrote its counts, as it does if it crashes or loops within one time step.";
    return { ...result, skipped: [...skipped, skipping("line coverage", why)] };
  }

  const points = readPoints(counts.toString("latin1"));
  const tops = new Set([plan.top, ...plan.otherTops]);
  const [files, testbench, foreign] = [new Map<string, FileCoverage>(), new Set<string>(), new Set<string>()];
  for (const [named, all] of Map.groupBy(
    points,
    ({ file }) => layout.projectPath(layout.restore(file)) ?? `\0${file}`,
  )) {
    const own = all.filter(({ module }) => !tops.has(module));
    if (named.startsWith("\0")) {
      // Bondpad's own files lie beside the project, and Verilator's have absolute paths.
      if (own.length > 0 && !/^\0(?:\.\.)?\//.test(named)) foreign.add(named.slice(1));
    } else if (own.length === 0) testbench.add(named);
    else files.set(named, linesOfPoints(own, new Lines(layout.sourceText(named)).count));
  }
  if (foreign.size > 0) {
    const why = "A `line directive gives code this name, which is no file of the job.";
    skipped.push(skipping(`the coverage of ${someOf([...foreign])}`, why));
  }

  const changed = plan.changedLines?.ranges.filter(({ path }) => !testbench.has(path)) ?? [];
  const sources = plan.sources.filter((path) => !testbench.has(path));
  const { coverage, ofChanged } = reportCoverage(files, sources, changed);
  const lcov = Buffer.from(
    [...files.keys()]
      .toSorted()
      .map((path) => lcovRecord(path, files.get(path) ?? new Map()))
      .join(""),
  );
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
