// Verilator's runtime and its precompiled headers. They are built once on a machine, from no project's
// code, and every job sees them read-only.
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readdir, rename, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { sha256 } from "../../../../shared/base/hash.ts";
import { DAY, SECOND } from "../../../../shared/base/limits.ts";
import { cacheFolder } from "../../../launcher/conda.js";
import { searchPath } from "../../sandbox/bubblewrap.ts";
import type { Setup } from "../../sandbox/sandbox.ts";
import { filesOfProgram, stampOf } from "../common/stamps.ts";
import { COVERAGE_HARNESS, HARNESS } from "./harness.ts";
import { BUILD_OPTIONS, MAKE_OPTIONS, MAKEFILE } from "./makefile.ts";
import { VERILATOR_PROGRAMS } from "./programs.ts";

/** Less than the time that a lease allows beyond a job's own limit. */
const BUILD_TIME = 100 * SECOND;

/** Verilator writes the compiler's flags only for a design. */
const EMPTY_DESIGN = "module empty; initial #1 $finish; endmodule\n";

/** By folder, each build under way, and each that has failed and so is not tried again. */
const attempts = new Map<string, Promise<void>>();

/** A hash of all that goes into every build. */
export function toolchainOf({ tools }: Setup): string {
  const programs = stampOf(tools.flatMap((path, index) => filesOfProgram(path, VERILATOR_PROGRAMS[index])));
  return sha256(JSON.stringify([programs, HARNESS, COVERAGE_HARNESS, MAKEFILE, BUILD_OPTIONS])).slice(0, 32);
}

/** The library's folder. Undefined if it cannot be built, or if no sandbox would keep jobs from changing it. */
export async function sharedLibrary(
  setup: Setup,
  toolchain: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  if (!setup.bubblewrap) return undefined;
  const folder = join(cacheFolder("verilator-library"), toolchain);
  if (existsSync(folder)) return folder;
  // The build goes on when its job is stopped, since the next job needs it too.
  const attempt =
    attempts.get(folder) ??
    build(folder, setup).then(
      () => void attempts.delete(folder),
      () => {},
    );
  attempts.set(folder, attempt);
  signal.throwIfAborted();
  await Promise.race([attempt, new Promise((resolve) => signal.addEventListener("abort", resolve))]);
  signal.throwIfAborted();
  return existsSync(folder) ? folder : undefined;
}

async function build(folder: string, { tools }: Setup): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  await removeOld(dirname(folder));
  const scratch = await mkdtemp(`${folder}-`);
  const cwd = join(scratch, "build");
  const env = { PATH: searchPath(tools), LC_ALL: "C", TMPDIR: scratch };
  const run = (program: string, args: string[]) =>
    promisify(execFile)(program, args, { cwd, env, timeout: BUILD_TIME });
  try {
    for (const path of [cwd, join(scratch, "library")]) await mkdir(path);
    const files = {
      "empty.sv": EMPTY_DESIGN,
      "harness.cpp": HARNESS,
      "coverage.cpp": COVERAGE_HARNESS,
      "build.mk": MAKEFILE,
    };
    for (const [name, text] of Object.entries(files)) await writeFile(join(scratch, name), text);
    await run("verilator_bin", ["--timing", "--trace", ...BUILD_OPTIONS, "../empty.sv"]);
    await run("make", [...MAKE_OPTIONS, "LIBRARY=../library", "library"]);
    // It appears whole or not at all. This fails if another runner was quicker, whose library is as good.
    await rename(join(scratch, "library"), folder);
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

/** The libraries of tools that have since been replaced, and what a runner that was killed has left. */
async function removeOld(parent: string): Promise<void> {
  for (const name of await readdir(parent)) {
    const stats = await stat(join(parent, name)).catch(() => undefined);
    if (stats && stats.mtimeMs < Date.now() - DAY)
      await rm(join(parent, name), { recursive: true, force: true });
  }
}
