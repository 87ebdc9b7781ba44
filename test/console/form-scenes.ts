// Projects whose pages, between them, show every form of the console.
import { onTestFinished } from "vitest";
import { eventType } from "../../shared/call/events.ts";
import { newKey } from "../ai/helpers.ts";
import { startMock } from "../ai/mock.ts";
import { changeDraft, withDraft } from "../drafts/publish-helpers.ts";
import { startSlack } from "../slack/mock.ts";
import { slackUser } from "../slack/user.ts";
import { newProject, ownGateway, succeeded } from "../support/gateway.ts";
import { commitIn } from "../support/git.ts";
import { poolRunner } from "../support/jobs.ts";
import { serveHttp } from "../support/listen.ts";
import { github } from "../support/providers/github.ts";
import { startHost } from "../support/providers/host.ts";
import { changeRuntime, withRuntime } from "../support/runtime.ts";
import { designWith, instantEngines, testbench } from "../tests/helpers.ts";

const pageOf = ({ projectId }, rest) => `/console/projects/${projectId}/${rest}`;

async function outsideWorld() {
  const [host, slack, ai] = await Promise.all([startHost(github), startSlack(), startMock()]);
  onTestFinished(() => {
    slack[Symbol.dispose]();
    ai.stop();
    host.stop();
  });
  // It serves as an identity provider, and as the receiver of events.
  const server = await serveHttp((_, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify({ issuer: server })),
  );
  const { origin } = await ownGateway({
    ...slack.variables,
    ...ai.variables,
    BONDPAD_GITHUB_URL: host.url,
    BONDPAD_GITHUB_CLIENT_ID: host.clientId,
    BONDPAD_GITHUB_CLIENT_SECRET: host.clientSecret,
  });
  return { host, slack, ai, server, origin };
}

/** An organization that uses everything. `typed` has what a field needs where any text will not do. */
export async function wellFilled() {
  const { host, slack, ai, server, origin } = await outsideWorld();
  const { project } = await withDraft(host, origin);
  const { organization, projectId } = project;
  const call = async (name, args) => succeeded(await project.call(name, args));
  const admin = async (path, args) => succeeded(await organization.admin(path, args));

  await admin("subscriptions/create", { projectId, url: server, events: eventType.options });
  // One is revoked under Devices, and one under Runners.
  for (const pool of [true, false]) await admin("runners/create", { name: "spare", pool });
  await project.newMember("editor");
  const { userId } = await organization.newPerson();
  await organization.connect({ name: "spare", userId });

  let holds = false;
  const untilCancelled = (signal) =>
    new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  const engines = instantEngines((_, signal) => (holds ? untilCancelled(signal) : { passed: false }));
  // A draft's page offers jobs that only Yosys does.
  await poolRunner(organization, [...engines, { ...engines[0], name: "yosys" }]);
  await project.add(designWith("a_tb"));
  await call("git.stage", { paths: ["."] });
  await call("git.commit", { message: "Design" });
  for (const draft of ["second", "third"])
    await changeDraft(
      project,
      {
        [`${draft}.v`]: `module ${draft}; endmodule\n`,
        "rtl/dut.v": `module dut(output q); assign q = 0; endmodule // ${draft}\n`,
      },
      draft,
    );
  await call("tests.run", { draft: "third", waitSeconds: 20 });
  const { results } = await call("tests.run", { waitSeconds: 20 });
  const failed = results.find(({ target }) => target === "a_tb");
  holds = true;
  await project.add({ "tb/b_tb.v": testbench("b_tb") });
  const { runId } = await call("tests.run", { waitSeconds: 0 });

  const team = slack.newTeam();
  await admin("slack/install", { botToken: team.botToken });
  const invite = async () =>
    (await slackUser(slack, organization, team, slack.newChannel()).type("link")).links[0];
  const invitations = [await invite(), await invite()];
  await organization.sql("DELETE FROM tool_policy WHERE tool = 'fetch'");

  let count = 0;
  return {
    project,
    start: [
      pageOf(project, `jobs/${failed.jobId}`),
      pageOf(project, `tests/runs/${runId}`),
      "/console",
      pageOf(project, "jobs/new?operation=simulate&top=a_tb"),
      ...invitations,
    ],
    typed: {
      email: "new@example.com",
      issuer: server,
      url: server,
      key: newKey(ai),
      botToken: slack.newTeam().botToken,
      limit: "100000",
      confirm: project.slug,
    },
    before: async (name) => {
      if (!/^changes\.(?:stage|unstage|discard|commit)/.test(name)) return;
      await project.add({ [`staged${++count}.txt`]: "1", [`saved${count}.txt`]: "1" });
      await call("git.stage", { paths: [`staged${count}.txt`] });
    },
  };
}

export async function midMerge() {
  const project = await newProject();
  const call = async (name, args) => succeeded(await project.call(name, args));
  const commit = (side) => commitIn(project, { "a.v": `${side}\n`, "b.v": `${side}\n`, "c.v": `${side}\n` });
  await commit("base");
  await call("git.switch", { branch: "topic", create: true });
  await commit("theirs");
  await call("git.switch", { branch: "main" });
  await commit("ours");
  await call("git.merge", { ref: "topic" });
  return { project, start: [pageOf(project, "changes")], within: /\/changes/, typed: { text: "mine\n" } };
}

export async function withRunningRuntime() {
  const project = await withRuntime();
  const before = (name) => name !== "runtime.stop" && changeRuntime(project, "stop");
  return { project, start: [pageOf(project, "jobs")], within: /\/jobs$/, before };
}
