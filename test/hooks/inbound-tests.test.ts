import { expect, test } from "vitest";
import { withSource } from "../git/transfer-helpers.ts";
import { eventually } from "../support/eventually.ts";
import { succeeded } from "../support/gateway.ts";
import { heldEngine, poolRunner } from "../support/jobs.ts";
import { useProviders } from "../support/providers.ts";
import { finishTests, TWO_TESTS } from "../support/targets.ts";
import { letRetryCome, newHook } from "./inbound-helpers.ts";

const world = useProviders();

async function setUp(settings) {
  const { project, remote, fetch } = await withSource(world.github, world.gateway.origin);
  succeeded(await fetch());
  const hook = await newHook(project, { signature: "github", operation: "test", ...settings });
  const engine = heldEngine("icarus");
  return { project, remote, hook, engine, connect: () => poolRunner(project.organization, [engine]) };
}

test("each push gets one status, of counts alone, and only new work counts against the cap", async () => {
  const { project, remote, hook, engine, connect } = await setUp({ targets: ["*_tb"], creditsPerDay: 9 });
  await connect();
  async function pushed(files, verdicts) {
    const accepted = await hook.push(remote.commit(files));
    await finishTests(engine, verdicts);
    return hook.finished(accepted);
  }
  const uart = (comment) => ({ "uart_tb.sv": `module uart_tb; endmodule // ${comment}\n` });
  const failed = await pushed(TWO_TESTS, { fifo_tb: {}, uart_tb: { passed: false, summary: "secret" } });
  expect(failed).toMatchObject({ verdict: "failed", credits: 4, counts: { passed: 1, failed: 1 } });
  expect(await pushed(uart(1), { uart_tb: { passed: null } })).toMatchObject({ verdict: "none", credits: 2 });
  expect(await pushed(uart(2), { uart_tb: {} })).toMatchObject({ verdict: "passed", credits: 2 });
  expect(await pushed({ "notes.txt": "" }, {})).toMatchObject({ verdict: "passed", credits: 0 });
  expect(await pushed(uart(3), {})).toMatchObject({ credits: 0, problem: { code: "INSUFFICIENT_CREDITS" } });

  expect(remote.statuses.map(({ state, description }) => `${state}: ${description}`)).toEqual([
    "failure: 1 failed, 1 passed. Did not pass. The details are in Bondpad.",
    "error: 1 without a verdict, 1 passed. No verdict. Bondpad shows why.",
    "success: 2 passed. Passed.",
    "success: 2 passed. Passed.",
    "error: No verdict. Bondpad shows why.",
  ]);
  expect(remote.statuses[0]).toMatchObject({
    commit: failed.commit,
    context: "bondpad/test",
    target_url: expect.stringContaining(`${project.projectId}/tests/runs/${failed.testRunId}`),
  });
});

test("waits for a runner, and starts one run though the reply is lost and the push repeated", async () => {
  const { project, remote, hook, engine, connect } = await setUp({ targets: ["uart_tb"] });
  const { organization } = project;
  const commit = remote.commit(TWO_TESTS);
  const accepted = await hook.push(commit);
  await eventually(hook.runs).toMatchObject([{ stage: "estimate", problem: { code: "UNAVAILABLE" } }]);

  await organization.sql(`CREATE TRIGGER lose_reply BEFORE UPDATE ON hook_runs WHEN new.stage = 'wait'
                          BEGIN SELECT RAISE(IGNORE); END`);
  await connect();
  await letRetryCome(organization);
  await finishTests(engine, { uart_tb: {} });
  expect(await hook.runs()).toMatchObject([{ stage: "submit", credits: 2 }]);
  await organization.sql("DROP TRIGGER lose_reply");
  expect(await hook.finished(accepted)).toMatchObject({ verdict: "passed", credits: 2 });
  expect(await hook.push(commit)).toMatchObject({ outcome: "duplicate" });
  expect(await project.sql("SELECT id FROM test_runs")).toHaveLength(1);
  expect(remote.statuses).toMatchObject([{ commit, state: "success" }]);
});

test("a misspelt target is an error at the provider, and settings that do not fit are refused", async () => {
  const { project, remote, hook, connect } = await setUp({ targets: ["uart_tv"] });
  await connect();
  const { problem } = await hook.finished(await hook.push(remote.commit(TWO_TESTS)));
  expect(problem.message).toContain("Did you mean uart_tb?");
  expect(remote.statuses).toMatchObject([{ state: "error" }]);

  const base = { projectId: project.projectId, name: "CI", signature: "github" };
  for (const settings of [{ operation: "test", top: "top" }, { targets: ["a"] }]) {
    const { error } = await project.organization.admin("hooks/create", { ...base, ...settings });
    expect(error.code).toBe("INVALID_ARGUMENT");
  }
});
