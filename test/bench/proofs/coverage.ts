// Line coverage and a device's counts, each through a gateway and a runner, against the same tools run by hand.
import assert from "node:assert/strict";
import { exec } from "node:child_process";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { findEngines } from "../../../cli/runner/engines/available.ts";
import { startRunner } from "../../../cli/runner/runner.ts";
import { cellsByYosys, hitsByVerilator } from "../../corpus/coverage/by-hand.ts";
import { runJob } from "../../support/job-calls.ts";
import { layOut } from "../support/by-hand.ts";
import { startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { generatedTestbenches } from "../support/testbenches.ts";

export default async function coverage({ scratch }) {
  await using gateway = await startGateway(scratch);
  const files = generatedTestbenches().slice(0, 2);
  const place = await gateway.newProject(files);
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });
  let job;
  // Without kept builds, each side builds every time.
  const engines = (await findEngines(false)).engines.map((engine) => ({
    ...engine,
    run: (given, signal) => engine.run((job = { ...given, builds: undefined }), signal),
  }));
  const { token } = await gateway.admin("runners/create", { name: "bench", pool: true });
  const runner = startRunner({ url: gateway.origin, token }, engines, () => {});
  await runner.online;

  /** The first job pays for what a runner does once, such as compiling Yosys. */
  async function row(name, request, field, rounds, byHand) {
    const measured = () => milliseconds(async () => assert.ok((await runJob(call, request))[field]));
    await measured();
    const figures = await compare({ measured, against: () => milliseconds(byHand) }, { warmUps: 0, rounds });
    return { name, unit: "ms", atMost: 1.3, ...figures };
  }
  const simulation = { operation: "simulate", top: "mixer0_tb", coverage: true, dump: false };
  const synthesis = { operation: "synthesize", top: "mixer0", device: "ice40" };
  try {
    return [
      await row("coverage : Verilator and verilator_coverage", simulation, "coverage", 1, async () => {
        const commands = layOut(scratch, job);
        await promisify(exec)(commands.coverage);
        hitsByVerilator(readFileSync(commands.counts, "utf8"));
      }),
      await row("synthesis for iCE40 : Yosys", synthesis, "statistics", 3, () =>
        cellsByYosys(
          Object.fromEntries(files),
          "read_slang -j 1 --top mixer0 rtl/mixer0.v",
          "ice40",
          "mixer0",
        ),
      ),
    ];
  } finally {
    await runner.stop();
  }
}
