import { expect, test } from "vitest";
import { succeeded } from "../support/gateway.ts";
import { DESIGN, heldEngine, poolRunner, submitJob } from "../support/jobs.ts";
import { commitAll, ready, withSlack } from "./helpers.ts";

const world = withSlack();

const subscriptionsOf = async ({ organization, projectId }) =>
  (await organization.admin("subscriptions/list", { projectId })).subscriptions;

test("a subscribed channel hears of events, without their content, until it unsubscribes", async () => {
  const { user, project, channel, organization } = await ready(world, DESIGN);
  await user.type("subscribe");
  await user.type("subscribe all");
  expect((await channel.at(0)).shown).toContain("subscribed this channel to git.committed, job.finished");
  expect(await subscriptionsOf(project)).toHaveLength(1);

  await project.add({ "hidden.txt": "hidden" });
  const commit = await commitAll(project, "hidden");
  const engine = heldEngine();
  await poolRunner(organization, [engine]);
  await submitJob(project.call, {});
  await expect.poll(() => engine.runs).toHaveLength(1);
  engine.runs[0].finish({
    passed: false,
    diagnostics: [{ severity: "error", code: "E", message: "hidden", path: null, line: null, column: null }],
  });
  await channel.at(5);

  expect(
    channel.messages
      .slice(2)
      .map(({ shown }) => shown)
      .toSorted(),
  ).toEqual([
    "*chip* · 1 file changed",
    "*chip* · 1 new commit",
    "*chip* · 1 new diagnostic",
    "*chip* · analyze with slang :x: did not pass",
  ]);
  expect(channel.messages[3].links).toEqual([
    `${organization.origin}/console/projects/${project.projectId}/history/commits/${commit}`,
  ]);
  expect(JSON.stringify(channel.messages)).not.toContain("hidden");

  await project.protect();
  expect((await user.type("unsubscribe")).shown).toContain("no longer hears");
  expect(await subscriptionsOf(project)).toEqual([]);
});

test("subscribing needs the owner, known events and a channel that the app can post to", async () => {
  const { user, newUser, project, channel } = await ready(world);
  const editor = newUser();
  await editor.link({ person: await project.newMember("editor") });
  for (const command of ["subscribe", "unsubscribe"])
    expect((await editor.type(command)).shown).toContain("needs the role owner");
  expect((await user.type("subscribe pushes")).shown).toContain("git.committed");
  channel.answer = () => "channel_not_found";
  expect((await user.type("subscribe")).shown).toContain("/invite @bondpad");
  expect(await subscriptionsOf(project)).toEqual([]);
  channel.answer = () => "restricted_action";
  expect((await user.type("subscribe")).shown).toMatch(/first message failed.*restricted_action/);
});

test.each([
  ["an archived channel", ({ channel }) => (channel.answer = () => "is_archived"), "is_archived", "ended"],
  [
    "an uninstalled app",
    async ({ organization, team }) =>
      succeeded(await organization.admin("slack/uninstall", { teamId: team.id })),
    "uninstalled",
    "ended",
  ],
])("after %s, the log says why", async (_, change, outcome, state) => {
  const scene = await ready(world);
  const { project, organization } = scene;
  await scene.user.type("subscribe files.changed");
  await change(scene);
  await project.add({ "a.sv": "" });
  const [{ subscriptionId }] = await subscriptionsOf(project);
  const log = () =>
    organization.admin("subscriptions/deliveries", { projectId: project.projectId, subscriptionId });
  await expect.poll(async () => JSON.stringify(await log()), { timeout: 10_000 }).toContain(outcome);
  expect(await subscriptionsOf(project)).toMatchObject([{ state }]);
});

test("a channel gets one message a second, and none for as long as a 429 asks", async () => {
  const { user, project, organization, channel } = await ready(world);
  await user.type("subscribe files.changed");
  channel.answer = () => (channel.messages.length > 1 ? "ratelimited" : undefined);
  for (const name of "abc") await project.add({ [name]: "" });
  const [{ subscriptionId }] = await subscriptionsOf(project);
  const log = async () =>
    (await organization.admin("subscriptions/deliveries", { projectId: project.projectId, subscriptionId }))
      .deliveries;
  await expect.poll(log).toMatchObject([{ attempts: 0 }, { outcome: "ratelimited" }, { state: "delivered" }]);
  const [third, second, first] = await log();
  const secondsBetween = (from, to) => (Date.parse(to) - Date.parse(from)) / 1000;
  expect(secondsBetween(first.lastAttemptAt, second.lastAttemptAt)).toBeGreaterThan(0.5);
  expect(secondsBetween(second.lastAttemptAt, third.nextAttemptAt)).toBeCloseTo(30, 0);
  expect(await subscriptionsOf(project)).toMatchObject([{ state: "active" }]);
});
