// Compares coverage with `verilator_coverage`, and each device's counts with Yosys run by hand:
// `npm run corpus:coverage -- sha256=CLONE serv=CLONE`.
import { execSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findEngines } from "../../../cli/runner/engines/available.ts";
import { layOut } from "../../bench/support/by-hand.ts";
import { jobOf } from "../../cli/runner/yosys-jobs.ts";
import { readCommit } from "../lint/repository.ts";
import { CORES } from "../trace/cores.ts";
import { cellsByYosys, countsOf, hitsByLine, hitsByVerilator } from "./by-hand.ts";

const { engines } = await findEngines(false);
const run = (engine, job, options) =>
  engines
    .find(({ name }) => name === engine)
    .run(
      { ...job, plan: { ...job.plan, engine, options, dump: false, timeoutSeconds: 170 } },
      new AbortController().signal,
    );

async function compareCoverage(clone: string) {
  const testbench = "src/tb/tb_sha256.v";
  const files = readCommit(
    clone,
    CORES.sha256.commit,
    (path) => CORES.sha256.sources.test(path) || path === testbench,
  );
  const job = jobOf(files, { operation: "simulate", top: "tb_sha256" });
  const { coverage, summary, artifacts } = await run("verilator", job, { coverage: true });
  console.log(summary);
  const ours = hitsByLine(
    Buffer.from(artifacts.find(({ name }) => name === "coverage.info").bytes).toString(),
  );

  const folder = mkdtempSync(join(tmpdir(), "bondpad-coverage-"));
  try {
    const commands = layOut(folder, job);
    execSync(commands.coverage, { stdio: "ignore" });
    const { [testbench]: _testbench, ...theirs } = hitsByVerilator(readFileSync(commands.counts, "utf8"));
    const paths = [...new Set([...Object.keys(ours), ...Object.keys(theirs)])];
    const hits = paths.flatMap((path) =>
      Object.keys({ ...ours[path], ...theirs[path] }).map((line) => [
        ours[path]?.[line],
        theirs[path]?.[line],
      ]),
    );
    const row = {
      lines: coverage.total,
      "lines by hand": hits.filter(([, count]) => count !== undefined).length,
      covered: coverage.covered,
      "covered by hand": hits.filter(([, count]) => count > 0).length,
      "same count": hits.filter(([a, b]) => a === b).length,
    };
    console.table([row]);
    return (
      row["same count"] === hits.length && row.lines === hits.length && row.covered === row["covered by hand"]
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function compareDevices(clone: string) {
  const { commit, sources, top } = CORES.serv;
  const files = readCommit(clone, commit, (path) => sources.test(path));
  const table = {};
  let agrees = true;
  for (const device of ["ice40", "ecp5", "xilinx"]) {
    const job = jobOf(files, { operation: "synthesize", top, device });
    const { statistics, summary } = await run("yosys", job, { device });
    console.log(summary);
    const read = `read_slang -j 1 --allow-use-before-declare --top ${top} ${job.plan.sources.join(" ")}`;
    const theirs = countsOf(await cellsByYosys(files, read, device, top), device);
    table[device] = Object.fromEntries(Object.keys(theirs).map((name) => [name, statistics[name]]));
    table[`${device} by hand`] = theirs;
    agrees &&= Object.entries(theirs).every(([name, count]) => statistics[name] === count);
  }
  console.table(table);
  return agrees;
}

const COMPARISONS = { sha256: compareCoverage, serv: compareDevices };
const asked = process.argv.slice(2).map((argument) => argument.split("="));
if (asked.length === 0 || asked.some(([name, clone]) => !COMPARISONS[name] || !clone))
  throw new Error("Give sha256=CLONE for coverage, serv=CLONE for the devices, or both.");
for (const [name, clone] of asked) if (!(await COMPARISONS[name](clone))) process.exitCode = 1;
