import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { excessLint } from "../../shared/tests/choose.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { heldEngine, poolRunner } from "../support/jobs.ts";
import { designWith, expectBalanced, instantEngines, outcomesOf, testbench } from "./helpers.ts";

/** A simulation fails if its sources hold the word FAIL. */
const bySources = ({ plan, files }) => ({
  passed: plan.operation !== "simulate" || ![...files.values()].join().includes("FAIL"),
});

async function withEngines(files, decide = bySources, names) {
  const project = await newProject(files);
  const engines = instantEngines(decide);
  await poolRunner(
    project.organization,
    engines.filter(({ name }) => names?.includes(name) ?? true),
  );
  return { ...project, engines, run: async (args) => succeeded(await project.call("tests.run", args)) };
}

test("one call runs every target, gives failures first, and a second is cached and free", async () => {
  const project = await withEngines({
    ...designWith("a_tb"),
    "tb/b_tb.v": testbench("b_tb", '$display("FAIL");'),
  });
  const first = await project.run();
  expect(first).toMatchObject({
    state: "succeeded",
    passed: false,
    summary: "1 failed, 2 passed.",
    credits: 5,
    counts: { passed: 2, failed: 1 },
  });
  expect(first.results.map(({ target, cached }) => [target, cached])).toEqual([
    ["b_tb", false],
    ["a_tb", false],
    ["lint:dut", false],
  ]);
  expect(project.engines.jobs.map(({ plan }) => plan.dump)).toEqual([false, false, false]);
  expect(await project.call("tests.result", { runId: first.runId })).toEqual(first);

  const again = await project.run();
  expect(again).toMatchObject({
    credits: 0,
    results: first.results.map((result) => ({ ...result, cached: true })),
  });
  expect(await project.run({ targets: ["a_*"], rerun: true })).toMatchObject({
    passed: true,
    credits: 2,
    results: [{ cached: false }],
  });
  expect(await expectBalanced(project)).toBe(7);
});

test("against gives each outcome at another commit, and runs what is the same there once", async () => {
  const project = await withEngines(designWith("a_tb"));
  succeeded(await project.call("git.stage", { paths: ["."] }));
  succeeded(await project.call("git.commit", { message: "Start", expectedHead: null }));
  const { version } = succeeded(await project.call("workspace.files.read", { path: "tb/a_tb.v" }));
  succeeded(
    await project.write("tb/a_tb.v", testbench("a_tb", '$display("FAIL");'), { fileVersion: version }),
  );
  await project.add({ "tb/new_tb.v": testbench("new_tb") });
  const failed = await project.run({ against: "HEAD" });
  expect(failed.hint).toContain("call jobs_run with the target a_tb,");
  expect(JSON.stringify(failed)).toMatch(/"passed":false.*"state":"succeeded"/);
  expect(failed.results).toMatchObject([
    { target: "a_tb", outcome: "failed", before: "passed" },
    { target: "lint:dut", outcome: "passed", before: "passed" },
    { target: "new_tb", outcome: "passed", before: "not_run" },
  ]);
  expect(await project.run({ ref: "main" })).toMatchObject({ passed: true, credits: 0 });
  expect(project.engines.jobs).toHaveLength(4);

  succeeded(await project.call("git.stage", { paths: ["."] }));
  const { commit } = await project.run({ ref: "main" });
  succeeded(await project.call("git.commit", { message: "Add a test", expectedHead: commit }));
  expect((await project.run({ ref: commit, against: "main" })).warnings).toEqual([
    expect.stringMatching(/are gone.*new_tb/),
  ]);
});

test("lint gives way to tests in a run that is too large", () => {
  const many = (count, operation) => Array.from({ length: count }, () => ({ operation }));
  expect(excessLint([...many(500, "analyze"), ...many(30, "simulate")])).toEqual(many(130, "analyze"));
  expect(excessLint([...many(5, "analyze"), ...many(401, "simulate")])).toHaveLength(5);
  expect(excessLint(many(400, "analyze"))).toEqual([]);
});

test.each([
  ["nothing in it", { "README.md": "" }, undefined, "Nothing ran. No target was found"],
  [
    "only lint, where no runner can simulate",
    designWith("a_tb"),
    ["slang"],
    "Only lint ran, and no test. Left out for what they need: a_tb",
  ],
  [
    "a target whose top is gone",
    { ...designWith("a_tb"), "bondpad.json": '{"targets": {"b": {"operation": "simulate", "top": "gone"}}}' },
    undefined,
    "1 not run, 2 passed.",
  ],
])("a run with %s is no pass", async (_, files, engines, summary) => {
  expect(await (await withEngines(files, bySources, engines)).run()).toMatchObject({
    passed: null,
    summary: expect.stringContaining(summary),
  });
});

test("a target that lacks a runner is named, and is not run when it is asked for", async () => {
  const project = await withEngines({ ...designWith("a_tb"), Makefile: "test:\n\ttrue\n" }, bySources, [
    "slang",
    "icarus",
  ]);
  const { leftOut, ...all } = await project.run();
  expect(all).toMatchObject({ passed: true, counts: { passed: 2, leftOut: 1 } });
  expect(leftOut[0].needs).toEqual([expect.stringContaining("sandbox")]);
  expect(await project.run({ targets: [leftOut[0].target] })).toMatchObject({
    passed: null,
    results: [{ outcome: "not_run", jobId: null }],
  });
  expect((await project.call("tests.run", { targets: ["a_tb", "a_bt"] })).error).toMatchObject({
    code: "NOT_FOUND",
    details: { nearest: "a_tb" },
  });
});

test("a run that costs too much starts nothing", async () => {
  const project = await withEngines(designWith("a_tb"));
  const refused = { code: "INSUFFICIENT_CREDITS", details: { required: 3, available: 2 } };
  expect((await project.call("tests.run", { maxCredits: 2 })).error).toMatchObject(refused);
  succeeded(await project.organization.admin("credits/set", { limit: 2 }));
  expect((await project.call("tests.run")).error).toMatchObject(refused);
  expect(await project.sql("SELECT 1 FROM jobs UNION SELECT 1 FROM test_runs")).toEqual([]);
});

test("a result that need not repeat, such as a timeout, is never cached", async () => {
  let result = {};
  const project = await withEngines(designWith("a_tb"), () => result);
  await project.run({ targets: ["a_tb"] });
  result = { passed: false, repeatable: false };
  await project.run({ targets: ["a_tb"], rerun: true });
  expect((await project.run({ targets: ["a_tb"] })).results).toMatchObject([
    { outcome: "failed", cached: false },
  ]);
});

test("a run keeps its results when its jobs expire, and a reset forgets it", async () => {
  const project = await withEngines(designWith("a_tb"));
  const { runId } = await project.run();
  await project.sql("DELETE FROM jobs");
  expect(outcomesOf(await project.call("tests.result", { runId }))).toEqual({
    a_tb: "passed",
    "lint:dut": "passed",
  });
  succeeded(
    await project.organization.admin("projects/reset", {
      projectId: project.projectId,
      confirm: project.slug,
    }),
  );
  expect((await project.call("tests.result", { runId, generation: 2 })).error.code).toBe("NOT_FOUND");
});

test("jobs.run gives the result, with its first ten diagnostics, of a top or of a target", async () => {
  const warning = (line) => ({
    severity: "warning",
    code: `w${line}`,
    message: `m${line}`,
    path: "rtl/dut.v",
    line,
    column: 1,
  });
  const project = await withEngines(designWith("a_tb"), () => ({
    diagnostics: Array.from({ length: 12 }, (_, at) => warning(at)),
  }));
  const linted = succeeded(await project.call("jobs.run", { top: "dut" }));
  expect(linted).toMatchObject({
    operation: "analyze",
    outcome: "passed",
    settlement: "settled",
    totalDiagnostics: 12,
    nextOffset: 10,
  });
  expect(await project.call("jobs.run", { target: "a_tb", plusargs: ["seed=2"] })).toMatchObject({
    engine: "icarus",
    top: "a_tb",
  });
  expect(project.engines.jobs[1].plan).toMatchObject({ plusargs: ["seed=2"] });
  expect(project.engines.jobs[1].plan.dump).toBeUndefined();
  for (const [args, code] of [
    [{ target: "a_tb", top: "dut" }, "INVALID_ARGUMENT"],
    [{ target: "b_tb" }, "NOT_FOUND"],
    [{ top: "dut", engine: "verilator" }, "INVALID_ARGUMENT"],
    [{ top: "dut", maxCredits: 0 }, "INSUFFICIENT_CREDITS"],
  ])
    expect((await project.call("jobs.run", args)).error.code).toBe(code);
  expect(await expectBalanced(project)).toBe(3);
});

test("a repeated jobs.run waits for the same job, which its submitter may cancel and no other editor", async () => {
  const project = await newProject(designWith());
  const engine = heldEngine();
  await poolRunner(project.organization, [engine]);
  const [submitter, other] = [await project.newMember("editor"), await project.newMember("editor")];
  for (const { userId } of [submitter, other])
    succeeded(await project.call("members.set", { userId, role: "editor", runtime: true }));
  const [call, operationId] = [project.callAs(submitter), randomUUID()];
  const { jobId, ...live } = succeeded(await call("jobs.run", { operationId, waitSeconds: 0 }));
  expect(live.outcome).toBeUndefined();
  await eventually(() => engine.runs).toHaveLength(1);
  expect((await project.callAs(other)("jobs.cancel", { jobId })).error.code).toBe("ROLE_REQUIRED");
  const waiting = [call("jobs.run", { operationId }), call("jobs.result", { jobId, waitSeconds: 45 })];
  succeeded(await call("jobs.cancel", { jobId }));
  expect(await Promise.all(waiting)).toMatchObject([
    { jobId, state: "cancelled", replayed: true },
    { jobId, state: "cancelled" },
  ]);
});

test("a run's result is withheld if the project is protected while the call waits", async () => {
  const project = await newProject(designWith());
  const engine = heldEngine();
  await poolRunner(project.organization, [engine]);
  const waiting = project.call("tests.run");
  await eventually(() => engine.runs).toHaveLength(1);
  await project.protect();
  expect(await waiting).toEqual({
    error: expect.objectContaining({ code: "NDA_PROJECT_PROTECTED", applied: "maybe" }),
  });
});

test("where the policy closes jobs.submit, no other tool submits", async () => {
  const project = await withEngines(designWith());
  succeeded(await project.organization.admin("policy/update", { deny: ["jobs.submit"] }));
  for (const tool of ["jobs.run", "tests.run"])
    expect((await project.call(tool)).error).toMatchObject({
      details: { gate: "policy" },
      message: expect.stringContaining("jobs.submit"),
    });
});

test("a run that names a setting says where it goes", async () => {
  const silent = { passed: null, summary: 'No verdict: set rtl.passOn to "finish".' };
  const project = await withEngines(designWith("a_tb"), ({ plan }) => (plan.top === "a_tb" ? silent : {}));
  expect(await project.run()).toMatchObject({
    passed: null,
    summary: expect.stringContaining("bondpad.json"),
  });
});

test("jobs.run passes dump on, after a test run too, and says if the runner ignored it", async () => {
  const project = await withEngines(designWith("a_tb"), ({ plan }) => ({
    passed: false,
    failureTime: 42,
    knowsDumpChoice: plan.dumpChoice?.to !== undefined,
  }));
  const run = (dump, more = { target: "a_tb" }) => project.call("jobs.run", { dump, ...more });
  await project.run({ targets: ["a_tb"] });
  const choice = { scopes: ["a_tb.d"], from: 5, to: "2us" };
  expect(await run(JSON.stringify(choice))).toMatchObject({ failureTime: 42, skipped: [] });
  expect((await run({ from: 5, to: null })).skipped).toMatchObject([
    { what: "the scopes and times of dump" },
  ]);
  await run("false");
  expect(project.engines.jobs.map(({ plan }) => [plan.dump, plan.dumpChoice])).toEqual([
    [false, undefined],
    [undefined, choice],
    [undefined, { from: 5 }],
    [false, undefined],
  ]);
  for (const [dump, cause, more] of [
    [{ scopes: ["tb); $finish; //"] }, "dotted name"],
    [{ from: "soon" }, "231us"],
    [{ scope: "tb" }, "scope"],
    [{ from: "2us", to: "30ns" }, "before dump.from"],
    [{}, "Only a simulation", { top: "dut" }],
  ])
    expect((await run(dump, more)).error).toMatchObject({
      code: "INVALID_ARGUMENT",
      message: expect.stringContaining(cause),
    });
});
