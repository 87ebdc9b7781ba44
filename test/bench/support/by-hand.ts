// A job's work without Bondpad: its files in a folder, and the commands that a person would type there.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { dataLinks } from "../../../cli/runner/engines/common/data-links.ts";

/** Deep enough for a data file's name to climb out of. */
const RUN_FOLDER = "run/_/_/_/_";

const line = (...words) =>
  words
    .flat()
    .map((word) => `'${word.replaceAll("'", `'\\''`)}'`)
    .join(" ");
const assigned = (flag, values) => Object.entries(values).map((pair) => flag + pair.join("="));

/** Gives shell commands that build and run the job with each simulator, from any folder. */
export function layOut(folder, job) {
  const { plan, files } = job;
  const data = [...dataLinks(job)].map(([name, path]) => [join(RUN_FOLDER, name), files.get(path)]);
  mkdirSync(join(folder, RUN_FOLDER), { recursive: true });
  for (const [path, bytes] of [
    ...[...files].map(([name, content]) => [join("project", name), content]),
    ...data,
  ]) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
  const design = [
    ...[...plan.includeDirs, "."].map((path) => `-I${path}`),
    ...assigned("-D", plan.defines),
    ...plan.sources,
  ];
  const plusargs = plan.plusargs.map((text) => text.replace(/^\+?/, "+"));
  const buildAndRun = (build, run) =>
    [
      line("cd", join(folder, "project")),
      build,
      line("cd", join(folder, RUN_FOLDER)),
      `${line(run, plusargs)} >log`,
    ].join(" && ");
  const [compiled, objects] = [join(folder, "simulation.vvp"), join(folder, "objects")];
  const tops = [plan.top, ...plan.otherTops].flatMap((top) => ["-s", top]);
  const verilator = [
    "verilator",
    "--binary",
    "-j",
    "2",
    "-Wno-fatal",
    "--relative-includes",
    "--Mdir",
    objects,
    "-o",
    "simulation",
  ];
  const verilated = (...options) =>
    buildAndRun(
      `${line("rm", "-rf", objects)} && ${line(verilator, options, "--top-module", plan.top, assigned("-G", plan.parameters), design)}`,
      [join(objects, "simulation")],
    );
  return {
    icarus: buildAndRun(
      line(
        "iverilog",
        "-g2012",
        "-grelative-include",
        "-o",
        compiled,
        tops,
        assigned(`-P${plan.top}.`, plan.parameters),
        design,
      ),
      ["vvp", "-n", compiled, "-none"],
    ),
    verilator: verilated(),
    coverage: verilated("--coverage-line"),
    counts: join(folder, RUN_FOLDER, "coverage.dat"),
  };
}
