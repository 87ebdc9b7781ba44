import { describe, expect, test } from "vitest";
import { killableGateway } from "../support/crash.ts";
import { eventually } from "../support/eventually.ts";
import { succeeded } from "../support/gateway.ts";
import { newCheckout, save, worked } from "../support/git.ts";
import { poolRunner } from "../support/jobs.ts";
import { ENDINGS } from "../support/outcomes.ts";
import { PROVIDERS, useProviders } from "../support/providers.ts";
import { subscribedReceiver } from "../support/receiver.ts";
import { yosysEngines } from "../support/yosys-engines.ts";
import { letRetryCome, passingEngine, pushPayload, withHook } from "./inbound-helpers.ts";

const world = useProviders();
const setUp = (settings) => withHook(world.github, world.gateway.origin, settings);

describe.each(PROVIDERS)("%s", (provider) => {
  test("a git push and its hook give a fast-forward, one job, a commit status and a verified event", async () => {
    const host = world[provider];
    const { project, remote, hook, jobs, state } = await withHook(host, world.gateway.origin, {
      runner: "none",
    });
    await poolRunner(project.organization, yosysEngines);
    const receiver = await subscribedReceiver(project, ["job.finished"]);
    const user = provider === "github" ? "x-access-token" : "oauth2";
    const url = `${remote.url.replace("//", `//${user}:${host.grants.at(-1).accessToken}@`)}.git`;
    const checkout = newCheckout();
    worked(await checkout.talk("pull", url, "main"));

    async function pushed(body) {
      const commit = checkout.commit({ "rtl/top.sv": `module top (output y);\n${body}\nendmodule\n` });
      worked(await checkout.talk("push", url, "main"));
      return hook.finished(await hook.push(commit));
    }
    const broken = await pushed("assign y = secret_wire;");
    const { commit, jobId } = broken;
    expect(broken).toMatchObject({ commit: remote.tip(), fastForward: "fast_forward", verdict: "failed" });
    expect(await state()).toMatchObject({ head: commit, entries: [] });
    expect(String(await project.bytes("rtl/top.sv"))).toContain("secret_wire");
    expect((await project.call("workspace.changes.list")).changes[0]).toMatchObject({
      via: expect.stringContaining("(hook)"),
      files: [{ path: "rtl/top.sv" }],
    });
    expect(await jobs()).toMatchObject([{ jobId, operation: "analyze", commit, passed: false }]);
    await eventually(() => receiver.taken).toMatchObject([
      { type: "job.finished", data: { jobId, passed: false } },
    ]);
    expect(remote.statuses).toEqual([
      {
        commit,
        description: "Did not pass. The details are in Bondpad.",
        target_url: `${world.gateway.origin}/console/projects/${project.projectId}/jobs/${jobId}`,
        ...(provider === "github"
          ? { state: "failure", context: "bondpad/analyze" }
          : { state: "failed", name: "bondpad/analyze", ref: "main" }),
      },
    ]);

    const mended = await pushed("assign y = 1'b0;");
    expect(remote.statuses[1]).toMatchObject({ commit: mended.commit, state: "success" });
  });

  test("the run, the commit status and the event give each outcome, and only a count of what was skipped", async () => {
    const { project, remote, hook, engine } = await withHook(world[provider], world.gateway.origin, {
      runner: "held",
    });
    const receiver = await subscribedReceiver(project, ["job.finished"]);
    for (const [index, { verdict, outcome, passed, label }] of ENDINGS.entries()) {
      const accepted = await hook.push(remote.commit({ "n.txt": label }));
      await eventually(() => engine.runs.length).toBe(index + 1);
      engine.runs[index].finish(verdict);
      const skipped = verdict.skipped?.length ?? 0;
      const run = await hook.finished(accepted);
      expect(run).toMatchObject({ outcome, skipped, verdict: passed === null ? "none" : outcome });
      const atGitHub = passed ? "success" : passed === null ? "error" : "failure";
      expect(remote.statuses[index]).toMatchObject({
        state: provider === "github" || passed ? atGitHub : "failed",
        description: expect.stringContaining(`${label}.`),
      });
      await eventually(() => receiver.taken[index]?.data).toMatchObject({ outcome, passed, skipped });
    }
    expect(JSON.stringify([remote.statuses, receiver.taken])).not.toContain("secret_cell");
  });
});

test("saved files that cannot follow stay as they are, and the job still reads the commit", async () => {
  const { project, remote, hook, jobs, state, commit } = await setUp();
  const first = remote.tip();
  async function expectLeft(fastForward, branch) {
    const before = await state();
    const pushed = remote.commit({ "rtl/top.sv": `module top; endmodule // ${fastForward}\n` }, branch);
    const run = await hook.finished(await hook.push(pushed, branch));
    expect(run).toMatchObject({ fastForward, verdict: "passed", statusSent: true });
    expect((await jobs())[0].commit).toBe(pushed);
    expect(await state()).toMatchObject({ head: before.head, manifestVersion: before.manifestVersion });
  }
  remote.git(["branch", "side", first]);
  await expectLeft("other_branch", "side");
  await save(project, { "rtl/top.sv": "// Being edited.\n" });
  await expectLeft("uncommitted_changes");
  await commit({ "ours.txt": "ours" });
  await expectLeft("non_fast_forward");
});

test("a payload chooses no repository, project or tool, and cannot move a branch to another's commit", async () => {
  const { project, account, remote, hook, jobs, state, fetch } = await setUp();
  const head = remote.tip();
  const other = account.newRepository("other");
  const foreign = other.commit({ "other.sv": "module other; endmodule\n" });
  const sibling = await project.organization.newProject();
  const naming = {
    repository: { id: Number(other.id), full_name: other.fullName, clone_url: `${other.url}.git` },
    projectId: sibling.projectId,
    operation: "synthesize",
  };
  const lost = await hook.finished(await hook.send({ ...pushPayload("github", foreign), ...naming }));
  expect(lost).toMatchObject({ verdict: "none", problem: { code: "NOT_FOUND" } });
  expect([await jobs(), other.statuses, remote.statuses]).toEqual([[], [], []]);

  remote.git(["branch", "side", head]);
  const unreviewed = remote.commit({ "side.txt": "side" }, "side");
  succeeded(await fetch({ branch: "side" }));
  await hook.finished(await hook.send({ ...pushPayload("github", unreviewed), ...naming }));
  expect(await state()).toMatchObject({ head });
  expect(await jobs()).toMatchObject([{ operation: "analyze" }]);
});

test("pushes at once stay within the credit cap, which is free again after a day", async () => {
  const { project, remote, hook, jobs, state } = await setUp({ creditsPerDay: 2 });
  const commits = [1, 2, 3, 4].map((n) => remote.commit({ "n.txt": String(n) }));
  const runs = await Promise.all(commits.map(async (commit) => hook.finished(await hook.push(commit))));
  expect(runs.filter(({ problem }) => problem?.code === "INSUFFICIENT_CREDITS")).toHaveLength(2);
  expect(await jobs()).toHaveLength(2);
  expect(remote.statuses.map((status) => status.state).toSorted((a, b) => a.localeCompare(b))).toEqual([
    "error",
    "error",
    "success",
    "success",
  ]);
  expect(await state()).toMatchObject({ head: commits[3] });

  await project.organization.sql("UPDATE hook_runs SET created_at = created_at - 86400000");
  const next = await hook.push(remote.commit({ "n.txt": "5" }));
  expect(await hook.finished(next)).toMatchObject({ verdict: "passed", credits: 1 });
});

test("the reply and the organization's other timers do not wait for a provider", async () => {
  const { project, remote, hook } = await setUp();
  const { organization } = project;
  const held = world.github.hold("fetch");
  const accepted = await hook.push(remote.commit({ "a.txt": "a" }));
  expect(accepted.response.status).toBe(202);
  await held.reached;

  const doomed = await organization.newProject();
  succeeded(await doomed.call("projects.delete"));
  await eventually(async () => (await doomed.call("projects.get")).error?.code).toBe("PROJECT_NOT_FOUND");
  expect(await hook.runs()).toMatchObject([{ stage: "fetch" }]);
  held.release();
  expect(await hook.finished(accepted)).toMatchObject({ verdict: "passed" });
});

test("a provider's fault and a missing runner are waited out, and in the end given up", async () => {
  const { project, remote, hook, jobs } = await setUp({ runner: "none" });
  const { organization } = project;
  const latest = async () => (await hook.runs())[0];
  const retrying = () => letRetryCome(organization).then(latest);

  await hook.push(remote.commit({ "a.txt": "a" }));
  await eventually(retrying).toMatchObject({ stage: "done", verdict: "none", statusSent: true });
  expect((await latest()).problem.message).toContain("bondpad runner");

  let mend = world.github.fail("fetch", "server error");
  const accepted = await hook.push(remote.commit({ "a.txt": "b" }));
  await eventually(latest).toMatchObject({ stage: "fetch", problem: { code: "PROVIDER_ERROR" } });
  mend();
  await letRetryCome(organization);
  await eventually(latest).toMatchObject({ stage: "estimate", problem: { code: "UNAVAILABLE" } });
  await poolRunner(organization, [passingEngine]);
  mend = world.github.fail("api", "rate limit");
  await letRetryCome(organization);
  await eventually(latest).toMatchObject({ stage: "report", problem: { code: "PROVIDER_ERROR" } });
  mend();
  await letRetryCome(organization);
  expect(await hook.finished(accepted)).not.toHaveProperty("problem");
  expect(remote.statuses).toMatchObject([{ state: "error" }, { state: "success" }]);
  expect(await jobs()).toHaveLength(1);
});

test("a status that GitLab answers with 409 is sent again", async () => {
  const { project, remote, hook } = await withHook(world.gitlab, world.gateway.origin);
  remote.statusIsLocked = true;
  const accepted = await hook.push(remote.commit({ "a.txt": "a" }));
  await eventually(hook.runs).toMatchObject([{ stage: "report", problem: { code: "PROVIDER_ERROR" } }]);
  remote.statusIsLocked = false;
  await letRetryCome(project.organization);
  expect(await hook.finished(accepted)).not.toHaveProperty("problem");
  expect(remote.statuses).toMatchObject([{ state: "success" }]);
});

test("kill -9 during the fetch, and after the submission, still gives one job and one status", async () => {
  const gateway = await killableGateway(world.variables);
  const { project, remote, hook, jobs, engine, state } = await withHook(world.github, gateway.origin, {
    runner: "held",
  });
  const { organization } = project;
  // The submission is then made again, as after a crash that came before its reply.
  await organization.sql(`CREATE TRIGGER lose_reply BEFORE UPDATE ON hook_runs WHEN new.stage = 'wait'
                          BEGIN SELECT RAISE(IGNORE); END`);
  const held = world.github.hold("fetch");
  const commit = remote.commit({ "a.txt": "a" });
  const accepted = await hook.push(commit);
  await held.reached;
  await gateway.killAndRestart();
  held.release();
  await eventually(() => engine.runs.length).toBe(1);
  await gateway.killAndRestart();
  expect(await hook.runs()).toMatchObject([{ stage: "submit" }]);
  await organization.sql("DROP TRIGGER lose_reply");
  await letRetryCome(organization);
  engine.runs[0].finish();

  expect(await hook.finished(accepted)).toMatchObject({ verdict: "passed", credits: 1 });
  expect(await hook.push(commit)).toMatchObject({ outcome: "duplicate" });
  expect(await state()).toMatchObject({ head: commit });
  expect(await jobs()).toHaveLength(1);
  expect(remote.statuses).toMatchObject([{ commit, state: "success" }]);
});

describe("a protected project", () => {
  test("refuses a delivery, and asks nothing of the provider", async () => {
    const { project, remote, hook } = await setUp();
    await project.protect();
    const asked = world.github.requests.length;
    const { error } = await hook.send(pushPayload("github", remote.commit({ "a.txt": "a" })));
    expect(error.code).toBe("NDA_PROJECT_PROTECTED");
    expect((await hook.admin("runs")).error.code).toBe("NDA_PROJECT_PROTECTED");
    expect(await project.organization.sql("SELECT * FROM hook_runs")).toEqual([]);
    expect(world.github.requests).toHaveLength(asked);
  });

  test.each([
    ["stays on", ""],
    ["is off again", "UPDATE guard SET protected = 0"],
  ])("sends no status for a run under way, when protection %s", async (_, afterwards) => {
    const { project, remote, hook, engine } = await setUp({ runner: "held" });
    await hook.push(remote.commit({ "a.txt": "a" }));
    await eventually(() => engine.runs.length).toBe(1);
    const held = world.github.hold("api");
    engine.runs[0].finish();
    await held.reached;
    await project.protect();
    if (afterwards) await project.sql(afterwards);
    held.release();
    await eventually(() => project.organization.sql("SELECT stage FROM hook_runs")).toEqual([
      { stage: "done" },
    ]);
    expect(remote.statuses).toEqual([]);
  });
});

test("a run under way ends with its hook", async () => {
  const { project, remote, hook, engine } = await setUp({ runner: "held" });
  const accepted = await hook.push(remote.commit({ "a.txt": "a" }));
  await eventually(() => engine.runs.length).toBe(1);
  succeeded(await project.organization.admin("tokens/revoke", { tokenId: hook.hookId.split("_")[1] }));
  engine.runs[0].finish();
  expect(await hook.finished(accepted)).toMatchObject({ problem: { code: "UNAUTHENTICATED" } });
  expect(remote.statuses).toEqual([]);
});
