// What the gateway and the runner add to an engine's own time, and whether a runner grows.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startRunner } from "../../../cli/runner/runner.ts";
import { runJob } from "../../support/job-calls.ts";
import { yosysEngines } from "../../support/yosys-engines.ts";
import { root, startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { residentMib } from "../support/processes.ts";

const SAMPLE = join(root, "cli/sample");

async function projectFrom(gateway, folder) {
  const paths = readdirSync(folder, { recursive: true }).filter(
    (path) => /\.s?vh?$/.test(path) && statSync(join(folder, path)).isFile(),
  );
  const place = await gateway.newProject(paths.map((path) => [path, readFileSync(join(folder, path))]));
  return (tool, args) => gateway.call(tool, { ...place, ...args });
}

const runnerToken = async (gateway) =>
  (await gateway.admin("runners/create", { name: "bench", pool: true })).token;

/** Both sides use one warm engine on the very same job, so the difference is Bondpad's alone. */
async function overhead(gateway, core, top) {
  const [slang] = yosysEngines;
  let job;
  const watched = { ...slang, run: (given, signal) => slang.run((job = given), signal) };
  const runner = startRunner({ url: gateway.origin, token: await runnerToken(gateway) }, [watched], () => {});
  await runner.online;
  const call = await projectFrom(gateway, core ?? SAMPLE);

  const throughGateway = () =>
    milliseconds(async () => assert.equal((await runJob(call, { top })).passed, true));
  const byHand = () => milliseconds(() => slang.run(job, new AbortController().signal));
  await throughGateway();
  const figures = await compare({ measured: throughGateway, against: byHand }, { warmUps: 1, rounds: 5 });
  await runner.stop();
  const design = core
    ? basename(core)
    : "the sample, which is too small to judge by (name a real one with --core DIR)";
  return {
    name: "analyze, estimate to result : the engine",
    unit: "ms",
    atMost: 1.3,
    note: `The job is ${job.plan.top} of ${design}: ${job.files.size} files.`,
    ...figures,
  };
}

async function growth(gateway) {
  const env = {
    PATH: process.env.PATH,
    BONDPAD_URL: gateway.origin,
    BONDPAD_RUNNER_TOKEN: await runnerToken(gateway),
  };
  const runner = spawn(process.execPath, [join(root, "cli/bin.js"), "runner"], { env, stdio: "ignore" });
  try {
    const call = await projectFrom(gateway, SAMPLE);
    while ((await call("jobs.estimate")).offers.length === 0) await sleep(100);
    const sizes = [];
    for (let count = 0; count < 100; count++) {
      assert.equal((await runJob(call)).passed, true);
      sizes.push(residentMib(runner.pid));
    }
    return {
      name: "runner's peak memory, jobs 76-100 : 1-25",
      unit: "MiB",
      atMost: 1.1,
      measured: Math.max(...sizes.slice(75)),
      against: Math.max(...sizes.slice(0, 25)),
    };
  } finally {
    runner.kill();
    await once(runner, "close");
  }
}

export default async function jobs({ scratch, core, top }) {
  await using gateway = await startGateway(scratch);
  return [await overhead(gateway, core, top), await growth(gateway)];
}
