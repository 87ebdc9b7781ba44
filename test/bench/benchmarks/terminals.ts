// What the gateway and the folder's upkeep add to a command, and whether output fills memory.
import assert from "node:assert/strict";
import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { promisify } from "node:util";
import { PROGRAMS } from "../../../cli/runner/engines/available.ts";
import { findRuntimeSetup } from "../../../cli/runner/runtime/setup.ts";
import { confinement, jobSandboxOptions } from "../../../cli/runner/sandbox/bubblewrap.ts";
import { installMissing } from "../../../cli/runner/sandbox/programs.ts";
import { root, startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { residentMib } from "../support/processes.ts";

const ROUNDS = { warmUps: 20, rounds: 100 };

async function runtimeOf(gateway, count) {
  const files = Array.from({ length: count }, (_, at) => [
    `rtl/unit${at % 100}/m${at}.sv`,
    `module m${at}; endmodule\n`,
  ]);
  const place = await gateway.newProject(files);
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });
  assert.equal((await call("runtime.start", { operationId: randomUUID() })).state, "running");
  return call;
}

const timeTrue = (call) => () =>
  milliseconds(async () => assert.equal((await call("terminals.run", { command: "true" })).exitCode, 0));

async function outputMemory(call, runner) {
  const { terminalId } = await call("terminals.open", { name: "flood" });
  async function peakDuring(megabytes) {
    const done = randomUUID();
    await call("terminals.write", {
      terminalId,
      input: `head -c ${megabytes}MB /dev/zero; touch /tmp/${done}\n`,
    });
    let peak = 0;
    const sampling = setInterval(() => (peak = Math.max(peak, residentMib(runner.pid))), 10);
    await call("terminals.run", {
      command: `until [ -e /tmp/${done} ]; do sleep 0.1; done`,
      timeoutSeconds: 50,
    });
    clearInterval(sampling);
    return peak;
  }
  const figures = { against: await peakDuring(10), measured: await peakDuring(100) };
  assert.equal((await call("terminals.read", { terminalId })).truncated, true);
  return { name: "runner's peak memory, 100 MB of output : 10", unit: "MiB", atMost: 1.2, ...figures };
}

export default async function terminals({ scratch }) {
  installMissing(PROGRAMS);
  await using gateway = await startGateway(scratch);
  const { token } = await gateway.admin("runners/create", { name: "bench", pool: true });
  const env = { ...process.env, BONDPAD_URL: gateway.origin, BONDPAD_RUNNER_TOKEN: token };
  const runner = spawn(process.execPath, [join(root, "cli/bin.js"), "runner"], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  try {
    for await (const said of runner.stderr.iterator({ destroyOnReturn: false }))
      if (String(said).includes("Connected")) break;
    const [small, large] = [await runtimeOf(gateway, 50), await runtimeOf(gateway, 5000)];
    const { bubblewrap, tools, limits } = await findRuntimeSetup({ unsandboxed: false });
    const [program, ...args] = confinement(bubblewrap, tools, jobSandboxOptions(limits.diskBytes));
    const byHand = () =>
      milliseconds(() =>
        promisify(execFile)(program, [...args, "bash", "-c", "true"], { env: { PATH: "/usr/bin:/bin" } }),
      );
    return [
      {
        name: "terminals.run true : that sandbox by hand",
        unit: "ms",
        atMost: 3,
        ...(await compare({ measured: timeTrue(small), against: byHand }, ROUNDS)),
      },
      {
        name: "terminals.run true, 5,000 files : 50",
        unit: "ms",
        atMost: 1.5,
        ...(await compare({ measured: timeTrue(large), against: timeTrue(small) }, ROUNDS)),
      },
      await outputMemory(small, runner),
    ];
  } finally {
    runner.kill();
    await once(runner, "close");
  }
}
