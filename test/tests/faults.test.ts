// Whatever happens during a run, each target ends in one state and the ledger balances.
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { Home } from "../cli/harness.ts";
import { eventually } from "../support/eventually.ts";
import { newOrganization, newProject, succeeded } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { designWith, expectBalanced, instantEngines, testbench } from "./helpers.ts";

const NAMES = ["a_tb", "b_tb", "c_tb", "d_tb"];
const TARGETS = { targets: ["*_tb"] };

test("twenty runs at once share one job for each target", async () => {
  const project = await newProject(designWith(...NAMES));
  const engines = instantEngines();
  await Promise.all([1, 2].map(() => poolRunner(project.organization, engines)));
  const runs = await Promise.all(
    Array.from({ length: 20 }, async () => succeeded(await project.call("tests.run", TARGETS))),
  );
  expect(new Set(runs.map(({ runId }) => runId)).size).toBe(20);
  expect(runs.map(({ passed }) => passed)).toEqual(Array(20).fill(true));
  expect(engines.jobs).toHaveLength(4);
  expect([await expectBalanced(project), runs.reduce((sum, { credits }) => sum + credits, 0)]).toEqual([
    8, 8,
  ]);
});

test("a cancelled run charges for the job that had begun, and the next run does that again", async () => {
  const project = await newProject(designWith(...NAMES));
  let hangs = true;
  const engines = instantEngines((_, signal) =>
    hangs ? once(signal, "abort").then(() => signal.throwIfAborted()) : {},
  );
  await poolRunner(project.organization, engines);
  const { runId, results, ...started } = succeeded(
    await project.call("tests.run", { ...TARGETS, waitSeconds: 0 }),
  );
  expect(started).toMatchObject({ state: "running", passed: null, counts: { pending: 4 } });
  await eventually(() => engines.jobs).toHaveLength(1);
  const begun = engines.jobs[0].plan.top;
  for (const { jobId } of results.toSorted((a, b) => Number(a.target === begun) - Number(b.target === begun)))
    succeeded(await project.call("jobs.cancel", { jobId }));
  expect(await project.call("tests.result", { runId })).toMatchObject({
    state: "cancelled",
    passed: null,
    counts: { unclear: 1, not_run: 3, pending: 0 },
  });
  expect(await expectBalanced(project)).toBe(2);
  hangs = false;
  expect(await project.call("tests.run", TARGETS)).toMatchObject({ passed: true, credits: 8 });
});

test("runs that compete for the last credits never overdraw them", async () => {
  const organization = await newOrganization();
  await poolRunner(organization, instantEngines());
  succeeded(await organization.admin("credits/set", { limit: 13 }));
  const projects = [];
  while (projects.length < 4) projects.push(await organization.newProject(designWith(...NAMES)));
  const replies = await Promise.all(projects.map(({ call }) => call("tests.run", TARGETS)));
  const results = replies.flatMap((reply) => reply.results ?? []);
  const refused = results.filter(({ outcome }) => outcome !== "passed");
  for (const { error } of replies.filter((reply) => reply.error))
    expect(error.code).toBe("INSUFFICIENT_CREDITS");
  for (const result of refused)
    expect(result).toMatchObject({ outcome: "not_run", summary: expect.stringContaining("credits") });
  expect(replies.filter(({ passed }) => passed).length).toBeLessThan(2);
  const { used, reserved } = succeeded(await organization.admin("credits/get"));
  expect([used, reserved]).toEqual([2 * (results.length - refused.length), 0]);
  expect(used).toBeLessThanOrEqual(13);
});

test("credits that run out after a run has started leave the other targets not run", async () => {
  const project = await newProject(designWith(...NAMES));
  await poolRunner(project.organization, instantEngines());
  // The limit falls just when the first job's credits are reserved.
  await project.organization.sql(
    "CREATE TRIGGER lowered AFTER INSERT ON ledger BEGIN UPDATE job_policy SET credit_limit = 5; END",
  );
  expect(await project.call("tests.run", TARGETS)).toMatchObject({
    state: "succeeded",
    passed: null,
    counts: { passed: 2, not_run: 2 },
  });
  expect(await expectBalanced(project)).toBe(4);
});

test("a run ends whole after its runner is killed, and then the gateway", { timeout: 120_000 }, async () => {
  const home = new Home();
  onTestFinished(() => home.remove());
  const slow = NAMES.map((name) => [
    `tb/${name}.v`,
    testbench(name, 'repeat (1500000) #1; $display("PASS");'),
  ]);
  let server = await home.serve([
    home.folder("slow", { ...designWith(), ...Object.fromEntries(slow) }),
    "--no-runner",
  ]);
  const { url, projectId, port } = server;
  const { token } = await server.admin("runners/create", { name: "separate", pool: true });
  const startRunner = () =>
    home.spawn(["runner", "--slots", "2"], { BONDPAD_URL: url, BONDPAD_RUNNER_TOKEN: token });
  const call = (tool, args) => server.call(tool, { projectId, ...args });
  const running = async () => (await call("jobs.list", { state: "running" })).jobs.map(({ jobId }) => jobId);

  const runner = startRunner();
  await eventually(async () => (await server.admin("runners/list", {})).runners[0].state).toBe("idle");
  const { runId } = await call("tests.run", { ...TARGETS, waitSeconds: 0 });
  await eventually(running).toHaveLength(2);
  runner.kill("SIGKILL");
  await once(runner, "close");
  const lost = await running();
  startRunner();
  await eventually(async () => (await running()).some((jobId) => !lost.includes(jobId))).toBe(true);
  await server.stop("SIGKILL");
  server = await home.serve(["--no-runner", "--port", port]);

  expect(await call("tests.result", { runId })).toMatchObject({
    state: "succeeded",
    passed: true,
    counts: { passed: 4 },
  });
  const { used, reserved, ledger } = await server.admin("credits/get", {});
  expect([used, reserved, ledger.map(({ state }) => state)]).toEqual([8, 0, Array(4).fill("charged")]);
});
