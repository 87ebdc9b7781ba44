import { formatCount } from "../../base/text.ts";
import { formatRange } from "../../coverage/lines.ts";
import { type CoverageReport, coverageReport, describeShare } from "../../coverage/report.ts";
import { defineJobKind, type Section } from "./kind.ts";

export const simulate = defineJobKind({
  title: "Simulate",
  command: { name: "sim", description: "run a testbench" },
  // Verilator compiles a simulation first, which takes a runner longer.
  engines: { icarus: { credits: 2, plainVerilog: true, lacks: ["coverage"] }, verilator: { credits: 4 } },
  sources: { simulates: true, readsData: true, binds: true },
  options: ["coverage", "against"],
  comparesLines: true,
  report: { coverage: coverageReport },
  describe: ({ coverage }) => (coverage ? [describeCoverage(coverage)] : []),
});

function describeCoverage(coverage: CoverageReport): Section {
  const { uncovered, partial = [], unmeasured = [], unmeasuredFiles = [], more } = coverage;
  const rows: [string, string[]][] = [
    ["Changed, and never ran", uncovered.filter(({ changed }) => changed).map(formatRange)],
    ["Changed, with no coverage point", unmeasured.map(formatRange)],
    ["Never ran", uncovered.filter(({ changed }) => !changed).map(formatRange)],
    ["Ran only in part", partial.map(formatRange)],
    ["Files with no coverage point", unmeasuredFiles],
  ];
  const rest = more ? ` These lists leave out ${formatCount(more)} more.` : "";
  return {
    title: "Line coverage",
    note: `${describeShare(coverage)} ran.${rest}`,
    rows: rows.filter(([, names]) => names.length > 0),
  };
}
