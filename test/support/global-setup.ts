import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PROGRAMS } from "../../cli/runner/engines/available.ts";
import { installMissing } from "../../cli/runner/sandbox/programs.ts";
import { bundleWorker } from "../../scripts/bundle-worker.ts";
import { ensureChromium } from "./chromium.ts";
import { launch } from "./launch.ts";

/** One gateway serves most tests. Each test makes its own organization in it. */
export default async function setup({ provide }) {
  ensureChromium();
  installMissing(PROGRAMS);
  const scratch = mkdtempSync(join(tmpdir(), "bondpad-test-"));
  bundleWorker("test/support/worker.ts", join(scratch, "bundle"));
  const gateway = await launch(scratch);
  provide("scratch", scratch);
  provide("origin", gateway.origin);
  return async () => {
    await gateway.stop();
    rmSync(scratch, { recursive: true, force: true });
  };
}
