// Simulations and test runs through a gateway and a runner's own process, against the same tools by hand.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { lstatSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { findEngines, PROGRAMS } from "../../../cli/runner/engines/available.ts";
import { unfinished } from "../../../cli/runner/engines/common/engine.ts";
import { startRunner } from "../../../cli/runner/runner.ts";
import { searchPath } from "../../../cli/runner/sandbox/bubblewrap.ts";
import { installMissing } from "../../../cli/runner/sandbox/programs.ts";
import { MiB } from "../../../shared/base/limits.ts";
import { layOut } from "../support/by-hand.ts";
import { root, startGateway } from "../support/gateway.ts";
import { compare, median, milliseconds } from "../support/measure.ts";
import { run } from "../support/programs.ts";
import { generatedTestbenches } from "../support/testbenches.ts";

const COUNT = 20;

function filesIn(folder) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => !path.split("/").includes(".git"))
    .filter((path) => lstatSync(join(folder, path)).isFile() && lstatSync(join(folder, path)).size <= MiB)
    .map((path) => [path, readFileSync(join(folder, path))]);
}

const shell = (command) =>
  run("/", "sh", ["-c", command], { PATH: searchPath(PROGRAMS.flatMap((program) => program.find() ?? [])) });

const succeeds = (command) =>
  shell(command).then(
    () => true,
    () => false,
  );

async function openProject(gateway, files) {
  const place = await gateway.newProject();
  await gateway.save(place, files);
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });

  async function runTests(targets, more) {
    let report = await call("tests.run", { targets, ...more });
    while (report.state === "running") report = await call("tests.result", { runId: report.runId });
    return report.results;
  }

  async function runJob(request) {
    let job = await call("jobs.run", { dump: false, ...request });
    while (!job.outcome) job = await call("jobs.result", { jobId: job.jobId, waitSeconds: 45 });
    return job;
  }
  return { call, runTests, runJob, save: (changed) => gateway.save(place, changed) };
}

/** The first targets that go to Icarus and also run by hand, each with its job and its outcome. */
async function chooseTestbenches({ call, runTests }, endpoint, scratch) {
  let job;
  const engines = (await findEngines(false)).engines.map((engine) => ({
    ...engine,
    run: async (given, signal) =>
      engine.name === "icarus" ? engine.run((job = given), signal) : unfinished("Left out."),
  }));
  const runner = startRunner(endpoint, engines, () => {});
  await runner.online;
  const chosen = [];
  for (let cursor; cursor !== null && chosen.length < COUNT;) {
    const page = await call("tests.list", { cursor });
    for (const { name, operation } of page.targets) {
      if (operation !== "simulate" || chosen.length === COUNT) continue;
      job = undefined;
      const [{ outcome }] = await runTests([name]);
      if (!job || outcome === "not_run") continue;
      const byHand = layOut(join(scratch, crypto.randomUUID()), job);
      const start = performance.now();
      if (await succeeds(byHand.icarus))
        chosen.push({ name, job, outcome, byHand, time: performance.now() - start });
    }
    cursor = page.nextCursor;
  }
  await runner.stop();
  return chosen;
}

async function icarusJob({ runJob }, testbenches) {
  const { name, outcome, byHand } = testbenches.toSorted((a, b) => a.time - b.time)[COUNT * 0.75];
  const simulate = async () =>
    assert.equal((await runJob({ target: name, engine: "icarus" })).outcome, outcome);
  const sides = {
    measured: () => milliseconds(simulate),
    against: () => milliseconds(() => shell(byHand.icarus)),
  };
  const figures = await compare(sides, { warmUps: 1, rounds: 5 });
  return {
    name: "an Icarus job, no dump : iverilog and vvp",
    unit: "ms",
    atMost: 1.3,
    note: `The Icarus job is ${name}.`,
    ...figures,
  };
}

async function wholeRun({ runTests }, testbenches, scratch) {
  const rules = testbenches.map(
    ({ byHand }, at) => `all: test${at}\ntest${at}:\n\t${byHand.icarus.replaceAll("$", "$$$$")}\n`,
  );
  writeFileSync(join(scratch, "Makefile"), rules.join(""));
  const names = testbenches.map(({ name }) => name);
  async function runAll(rerun) {
    const results = await runTests(names, { rerun });
    assert.deepEqual(
      new Map(results.map(({ target, outcome, cached }) => [target, [outcome, cached]])),
      new Map(testbenches.map(({ name, outcome }) => [name, [outcome, !rerun]])),
    );
  }
  const repeats = [];
  async function measured() {
    const time = await milliseconds(() => runAll(true));
    repeats.push(await milliseconds(() => runAll(false)));
    return time;
  }
  const against = () => milliseconds(() => shell(`make -s -j2 -C '${scratch}'`));
  const figures = await compare({ measured, against }, { warmUps: 0, rounds: 3 });
  return [
    { name: `tests.run of ${COUNT} testbenches : make -j2`, unit: "ms", atMost: 1.3, ...figures },
    {
      name: "those again, unchanged : the first run",
      unit: "ms",
      atMost: 0.05,
      measured: median(repeats),
      against: figures.measured,
    },
  ];
}

async function verilatorJobs({ runJob, save }, testbenches) {
  const size = ({ job }) => job.plan.sources.reduce((sum, path) => sum + job.files.get(path).length, 0);
  for (const { name, job, outcome, byHand } of testbenches.toSorted((a, b) => size(b) - size(a))) {
    const simulate = async (plusargs) =>
      (await runJob({ target: name, engine: "verilator", plusargs })).outcome;
    // On a new machine, this also builds the library that all projects share.
    if (outcome === "failed" || (await simulate()) !== outcome) continue;
    const timed = (plusargs) => milliseconds(async () => assert.equal(await simulate(plusargs), outcome));
    const [path] = job.plan.sources;
    const repeats = [];
    async function measured() {
      await save([
        [path, Buffer.concat([job.files.get(path), Buffer.from(`\n// Edit ${repeats.length}\n`)])],
      ]);
      const time = await timed();
      repeats.push(await timed([`+seed=${repeats.length + 2}`]));
      return time;
    }
    const against = () => milliseconds(() => shell(byHand.verilator));
    const figures = await compare({ measured, against }, { warmUps: 0, rounds: 3 });
    const common = { ...figures, unit: "ms", note: `The Verilator job is ${name}.` };
    return [
      { ...common, name: "Verilator after an edit : a cold bare build", atMost: 0.6 },
      { ...common, name: "Verilator, other plusargs : the same", atMost: 0.2, measured: median(repeats) },
    ];
  }
  throw new Error("Verilator gives none of these testbenches the outcome that Icarus does.");
}

export default async function tests({ scratch, repo }) {
  installMissing(PROGRAMS);
  await using gateway = await startGateway(scratch);
  const { token } = await gateway.admin("runners/create", { name: "bench", pool: true });
  async function open(files, origin) {
    const project = await openProject(gateway, files);
    return {
      project,
      origin,
      testbenches: await chooseTestbenches(project, { url: gateway.origin, token }, scratch),
    };
  }
  const real = repo && (await open(filesIn(repo), `those of ${basename(repo)}`));
  const lack = real ? `, since ${basename(repo)} has only ${real.testbenches.length} for Icarus` : "";
  const { project, origin, testbenches } =
    real?.testbenches.length === COUNT ? real : await open(generatedTestbenches(), `generated${lack}`);
  assert.equal(testbenches.length, COUNT);

  const env = { ...process.env, BONDPAD_URL: gateway.origin, BONDPAD_RUNNER_TOKEN: token };
  const runner = spawn(process.execPath, [join(root, "cli/bin.js"), "runner", "--slots", "2"], {
    env,
    stdio: "ignore",
  });
  try {
    while ((await gateway.admin("runners/list", {})).runners[0].state === "offline") await sleep(100);
    const single = await icarusJob(project, testbenches);
    const [first, again] = await wholeRun(project, testbenches, scratch);
    const times = testbenches.map(({ time }) => Math.round(time));
    const note = `The testbenches are ${origin}. By hand they take ${Math.min(...times)} to ${Math.max(...times)} ms, with a median of ${median(times)}.`;
    return [single, ...(await verilatorJobs(project, testbenches)), { ...first, note }, again];
  } finally {
    runner.kill();
    await once(runner, "close");
  }
}
