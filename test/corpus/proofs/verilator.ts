// Compares the cycles in which properties fail with Verilator's own concurrent assertions, on a random trace.
import { replay } from "../../../cli/runner/engines/yosys/model/run.ts";
import { randomTrace } from "../../cli/runner/proofs/meanings.ts";
import { modelOf, printedFor, runWith, seeded } from "../../cli/runner/proofs/support.ts";

const CAUSES = ["a", "$rose(a)", "$fell(b) || $stable(c)"];
const EFFECTS = ["b", "$past(c, 2)", "$changed({b, c})"];
const ARROWS = ["|->", "|=>", "|-> ##2"];
const CYCLES = 400;

export async function compareWithVerilator() {
  const properties = ["", "disable iff (rst)"].flatMap((reset) =>
    CAUSES.flatMap((cause) =>
      ARROWS.flatMap((arrow) => EFFECTS.map((effect) => `${reset} ${cause} ${arrow} ${effect}`)),
    ),
  );
  const body = properties.map(
    (text, at) => `assert property (@(posedge clk) ${text}) else $display("fails ${at} %0d", $time / 10);`,
  );
  const design = `module top(input clk, rst, a, b, c);\n${body.join("\n")}\nendmodule`;
  const trace = randomTrace(seeded(5), CYCLES);
  const steps = trace.map(
    ({ rst, a, b, c }) => `{rst, a, b, c} = 4'b${rst}${a}${b}${c}; #4 clk = 1; #4 clk = 0; #2;`,
  );
  const printed = printedFor(
    `${design}\nmodule tb; reg clk = 0, rst, a, b, c; top dut(.*); initial begin ${steps.join("\n")} $finish; end endmodule`,
    [
      "verilator",
      "--binary",
      "--assert",
      "-Wno-fatal",
      "-Wno-lint",
      "-MAKEFLAGS",
      "OPT_FAST=-O0 OPT_GLOBAL=-O0",
      "--top-module",
      "tb",
      "all.sv",
    ],
    ["obj_dir/Vtb"],
  );
  const theirs = new Set(printed.match(/(?<=^fails )\d+ \d+/gm));

  const { circuit, checks } = await modelOf(design);
  const goals = checks.assertions.map(({ goal }) => goal);
  const rows = Array.from(replay(circuit.graph, runWith(circuit, trace), goals), (valueOf) =>
    goals.map(valueOf),
  );
  const ours = new Set(
    rows.flatMap((row, step) => row.flatMap((fails, at) => (fails ? [`${at} ${step}`] : []))),
  );
  const differences = [...ours.symmetricDifference(theirs)].map((each) => {
    const [at, step] = each.split(" ");
    return `${properties[at]} fails in cycle ${step} only for ${ours.has(each) ? "Bondpad" : "Verilator"}`;
  });
  console.log(
    `${properties.length} properties, ${CYCLES} cycles: ${theirs.size} failures in Verilator, ${differences.length} differences.`,
  );
  for (const difference of differences.slice(0, 10)) console.log(`  ${difference}`);
  return theirs.size > 0 && differences.length === 0;
}
