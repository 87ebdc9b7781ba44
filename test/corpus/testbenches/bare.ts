// The simulators run directly, as a testbench's author would run them. Nothing here comes from the runner.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { join, posix } from "node:path";
import { MiB, MINUTE, SECOND } from "../../../shared/base/limits.ts";
import { writeFiles } from "./checkout.ts";

/** Stands for the hash of a run that was stopped, since how far it gets varies. */
export const HANG = "hang";

const UNOPENED = /\$readmem[bh]: Unable to open|\$readmem file not found/;
/** Verilator's closing report gives times of the clock. */
const CLOCK_TIMES = /^- (?:Verilator: |S i m u l a t i o n).*\n/gm;

function execute(cwd, [program, ...args], timeout = 5 * MINUTE) {
  const options = { cwd, timeout, killSignal: "SIGKILL", maxBuffer: 32 * MiB, encoding: "latin1" };
  return new Promise((resolve, reject) => {
    const child = execFile(program, args, options, (error, stdout, stderr) => {
      if (error?.code === "ENOENT") reject(new Error(`${program} is not on the PATH.`));
      const hung = Boolean(error?.killed) || error?.code === "ERR_CHILD_PROCESS_STDIO_MAXBUFFER";
      resolve({ ok: !error, hung, log: stdout + stderr });
    });
    child.stdin.end();
  });
}

function designArguments({ includeDirs, defines, sources }) {
  return [
    ...[...includeDirs, "."].map((folder) => `-I${folder}`),
    ...Object.entries<string>(defines).map(([name, value]) => `-D${name}=${value}`),
    ...sources,
  ];
}

const SIMULATORS = {
  icarus: {
    async compile(copy, build, design) {
      const rest = [
        "-grelative-include",
        "-o",
        join(build, "sim"),
        "-s",
        design.top,
        ...designArguments(design),
      ];
      const modern = await execute(copy, ["iverilog", "-g2012", ...rest]);
      if (modern.ok) return modern;
      const plain = await execute(copy, ["iverilog", "-g2005", ...rest]);
      return plain.ok ? plain : modern;
    },
    // -n ends at $stop instead of prompting, and -none writes no waveform.
    command: (build) => ["vvp", "-n", "-i", join(build, "sim"), "-none"],
  },
  verilator: {
    compile: (copy, build, design) =>
      execute(
        copy,
        [
          ["verilator", "--binary", "--assert", "-Wno-fatal", "--relative-includes", "--no-skip-identical"],
          ["-MAKEFLAGS", "OPT_FAST=-O0 OPT_GLOBAL=-O0 OBJCACHE=", "--Mdir", build, "-o", "sim"],
          ["--top-module", design.top, ...designArguments(design)],
        ].flat(),
      ),
    command: (build) => [join(build, "sim")],
  },
};

/** A copy of a checkout in which one testbench is compiled and run. */
export class BareSimulator {
  constructor(scratch, files, { file, engine }, selection) {
    this.folder = mkdtempSync(join(scratch, "bare-"));
    this.copy = join(this.folder, "copy");
    this.files = files;
    this.design = selection.design;
    this.simulator = SIMULATORS[engine];
    const besideFiles = selection.files.map(({ path }) => posix.dirname(path));
    this.runFolders = [...new Set([posix.dirname(file), ".", ...besideFiles.toSorted()])];
    writeFiles(this.copy, files);
  }

  /** Gives `compiled` and `log`, and for a design that compiled also `hung`, the log's `hash` and its `seconds`. */
  async run(fault, seconds) {
    if (fault) writeFiles(this.copy, { [fault.path]: fault.bytes });
    const { ok, log } = await this.simulator.compile(this.copy, this.folder, this.design);
    if (fault) writeFiles(this.copy, { [fault.path]: this.files[fault.path] });
    return ok ? await this.#simulate(seconds) : { compiled: false, log };
  }

  /** No recipe says where a testbench is run, so it is the first folder from which its data files open. */
  async #simulate(seconds) {
    let first;
    for (const folder of this.runFolders) {
      const command = this.simulator.command(this.folder);
      const start = performance.now();
      const { hung, log: whole } = await execute(join(this.copy, folder), command, seconds * SECOND);
      const log = whole.replace(CLOCK_TIMES, "");
      const hash = hung ? HANG : createHash("sha256").update(log).digest("hex").slice(0, 10);
      const result = { compiled: true, hung, log, hash, seconds: (performance.now() - start) / SECOND };
      if (!UNOPENED.test(log)) return result;
      first ??= result;
    }
    return first;
  }

  [Symbol.dispose]() {
    rmSync(this.folder, { recursive: true, force: true });
  }
}
