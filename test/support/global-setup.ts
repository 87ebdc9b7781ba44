import { existsSync, mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { OPTIONAL_PROGRAMS, PROGRAMS } from "../../cli/runner/engines/available.ts";
import { sharedLibrary, toolchainOf } from "../../cli/runner/engines/verilator/library.ts";
import { VERILATOR_PROGRAMS } from "../../cli/runner/engines/verilator/programs.ts";
import { findSandbox, installMissing } from "../../cli/runner/sandbox/programs.ts";
import { bundleWorker } from "../../scripts/bundle-worker.ts";
import { GiB } from "../../shared/base/limits.ts";
import { ensureChromium } from "./chromium.ts";
import { launch } from "./launch.ts";
import { buildNodeSnapshot } from "./node-start.ts";

const MEMORY = "/dev/shm";

/** A gateway waits for the disk at every write, so its state is kept in memory where there is room. */
function scratchParent() {
  if (!existsSync(MEMORY)) return tmpdir();
  const { bavail, bsize } = statfsSync(MEMORY);
  return bavail * bsize >= 6 * GiB ? MEMORY : tmpdir();
}

/** Otherwise each test file that simulates with Verilator could build the library at once, within a test's time. */
async function buildVerilatorLibrary() {
  const bubblewrap = await findSandbox();
  if ("advice" in bubblewrap) return;
  const setup = { bubblewrap, tools: VERILATOR_PROGRAMS.map((program) => program.find()) };
  await sharedLibrary(setup, toolchainOf(setup), new AbortController().signal);
}

/** One gateway serves most tests. Each test makes its own organization in it. */
export default async function setup({ provide }) {
  ensureChromium();
  installMissing([...PROGRAMS, ...OPTIONAL_PROGRAMS]);
  await buildVerilatorLibrary();
  const scratch = mkdtempSync(join(scratchParent(), "bondpad-test-"));

  // Every Node and workerd would parse the machine's extra certificates, which only `npm install` needs.
  provide("extraCertificates", process.env.NODE_EXTRA_CA_CERTS);
  delete process.env.NODE_EXTRA_CA_CERTS;

  bundleWorker("test/support/worker.ts", join(scratch, "bundle"));
  buildNodeSnapshot(scratch);
  const gateway = await launch(scratch);
  provide("scratch", scratch);
  provide("origin", gateway.origin);
  return async () => {
    await gateway.stop();
    rmSync(scratch, { recursive: true, force: true });
  };
}
