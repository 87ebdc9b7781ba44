import { onTestFinished } from "vitest";
import { startRunner } from "../../cli/runner/runner.ts";
import { KIND_NAMES } from "../../shared/jobs/kinds/index.ts";
import { succeeded } from "./http.ts";

export * from "./job-calls.ts";

export const DESIGN = { "top.sv": "module top; endmodule\n" };

/** The real runner, in this process, for the length of one test. */
export async function runnerWith(engines, who, { origin, pool = true, runtimeSetup, slots }) {
  const { token, tokenId } = succeeded(await who.admin("runners/create", { name: "test", pool }));
  const runner = startRunner({ url: origin, token }, engines, () => {}, runtimeSetup, slots);
  onTestFinished(() => runner.stop());
  await runner.online;
  return { ...runner, token, tokenId };
}

export const poolRunner = (organization, engines) => runnerWith(engines, organization, organization);

/** An engine whose runs end when the test says so, for tests of timing. `runs` holds each one that began. */
export function heldEngine(name = "slang") {
  const runs = [];
  function run(job, signal) {
    return new Promise((resolve, reject) => {
      signal.addEventListener("abort", () => reject(signal.reason));
      const finish = (result) =>
        resolve({
          completed: true,
          passed: true,
          summary: "Done.",
          diagnostics: [],
          artifacts: [],
          ...result,
        });
      runs.push({ job, signal, finish });
    });
  }
  return { name, kinds: KIND_NAMES, version: async () => "1", runs, run };
}
