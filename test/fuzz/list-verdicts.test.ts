// A job on a file list, against the bare simulator on the same list.
import { execFile } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { IVERILOG } from "../../cli/runner/engines/icarus/index.ts";
import { VERILATOR_PROGRAMS } from "../../cli/runner/engines/verilator/programs.ts";
import { writeFiles } from "../cli/harness.ts";
import { runProject } from "../cli/runner/native-jobs.ts";
import { fuzz } from "./fuzz.ts";
import { listedProjects } from "./listed-project.ts";

const [icarus, verilator] = [IVERILOG.find(), VERILATOR_PROGRAMS[0].find()];
// conda-forge's Verilator needs the compiler that lies beside it.
const env = { ...process.env, PATH: dirname(verilator) + delimiter + process.env.PATH };
const COMMANDS = {
  "icarus simulate": [
    [icarus, "-g2012", "-o", "sim", "-f", "sim.f"],
    [join(icarus, "../vvp"), "sim"],
  ],
  "verilator analyze": [
    [verilator, "--lint-only", "--timing", "-Wno-fatal", "-Werror-USERERROR", "-f", "sim.f"],
  ],
  "verilator simulate": [
    [
      verilator,
      "--binary",
      "-j",
      "2",
      "-Wno-fatal",
      "-Werror-USERERROR",
      "-MAKEFLAGS",
      "OPT_FAST=-O0 OPT_GLOBAL=-O0 OBJCACHE=",
      "-o",
      "sim",
      "-f",
      "sim.f",
    ],
    ["obj_dir/sim"],
  ],
};

/** What the design printed, in any order. */
const linesOf = (log) =>
  [...new Set<string>(log.match(/(?:PASS|FAIL) [\w ]+$|^tick.*|^switched/gm))].toSorted();

async function runBare(files, commands) {
  const cwd = mkdtempSync(join(tmpdir(), "bondpad-list-"));
  try {
    writeFiles(cwd, files);
    let [log, failed] = ["", false];
    for (const [program, ...args] of commands) {
      if (failed) break;
      await new Promise((resolve) =>
        execFile(program, args, { cwd, env }, (error, stdout, stderr) => {
          [log, failed] = [log + stdout + stderr, Boolean(error)];
          resolve();
        }),
      );
    }
    const lines = linesOf(log);
    return {
      compiled: !failed || lines.length > 0,
      passed: !lines.some((line) => line.startsWith("FAIL")),
      lines,
    };
  } finally {
    rmSync(cwd, { recursive: true, force: true });
  }
}

test.each([
  ["icarus", "simulate", 40],
  ["verilator", "analyze", 15],
  ["verilator", "simulate", 1],
])("%s agrees with a job to %s, or the job says what it skipped", async (engine, operation, runs) => {
  const kinds = { same: 0, explained: 0, refused: 0 };
  const property = fc.asyncProperty(listedProjects(engine), async (files) => {
    const bare = await runBare(files, COMMANDS[`${engine} ${operation}`]);
    const job = await runProject(engine, files, { fileList: "sim.f" }, { operation, top: "tb" });
    const lines = linesOf([job.logEnd, ...job.diagnostics.map(({ message }) => message)].join("\n"));
    const found = { passed: job.passed === true, lines };
    // What the simulator cannot compile must not pass.
    const wanted = bare.compiled ? { passed: bare.passed, lines: bare.lines } : { passed: false, lines };
    const isExplained = !isDeepStrictEqual(found, wanted) && job.skipped.length > 0;
    kinds[!bare.compiled ? "refused" : isExplained ? "explained" : "same"]++;
    expect(isExplained ? wanted : found).toEqual(wanted);
  });
  await fuzz(runs, property);
  // Skipping everything would agree with anything.
  expect(kinds.same).toBeGreaterThanOrEqual(4 * kinds.explained);
});
