import { expect, test, vi } from "vitest";
import { ownGateway, succeeded } from "../support/gateway.ts";
import { DESIGN, heldEngine, poolRunner, settled } from "../support/jobs.ts";
import { ENDINGS, LEFT_OUT, SKIPPING } from "../support/outcomes.ts";
import { yosysEngines } from "../support/yosys-engines.ts";
import { commitAll, installed, numbered, pagesOf, ready, withSlack } from "./helpers.ts";

const world = withSlack();
const until = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });

const resultsIn = (...inboxes) =>
  inboxes.flatMap(({ messages }) => messages).filter(({ text }) => text.includes("has ended"));

/** Waits until no result is awaited any more, so that whatever will be posted is on its way. */
const noneAwaited = (organization) =>
  until(async () =>
    expect(await organization.sql("SELECT job_id FROM slack_results WHERE request IS NOT NULL")).toEqual([]),
  );

const hasten = async (organization) => {
  await organization.sql("UPDATE timers SET due = 0 WHERE task = 'postSlackResult'");
  await organization.sql("ALARM");
};

/** A confirmed check whose job is running. */
async function running(place = world) {
  const scene = await ready(place, DESIGN, "execute");
  const engine = heldEngine();
  const runner = await poolRunner(scene.organization, [engine]);
  const offer = await scene.user.type("check");
  const { inbox } = await scene.user.press(offer, "confirm");
  await until(() => expect(engine.runs).toHaveLength(1));
  return { ...scene, offer, inbox, runner, finish: engine.runs[0].finish };
}

/** The job has ended, and Slack has refused its result once. */
async function refusedOnce({ inbox, finish, organization }) {
  const tried = Promise.withResolvers();
  inbox.answer = () => (tried.resolve(), 503);
  finish();
  await tried.promise;
  await until(async () =>
    expect(await organization.sql("SELECT 1 FROM slack_results WHERE request IS NOT NULL")).toHaveLength(1),
  );
  inbox.answer = () => undefined;
}

test("link, use, search, page, check, and Confirm twice give one job and one result", async () => {
  const wires = numbered(12, (n) => `  wire net${n};\n`).join("");
  const { user, project, organization } = await installed(world, {
    "top.sv": `module top;\n${wires}  assign net1 = absent;\nendmodule\n`,
  });
  await poolRunner(organization, yosysEngines);
  await user.link({ profile: "execute" });
  await user.type("use chip");
  expect((await pagesOf(user, "search wire")).map(({ links }) => links.length)).toEqual([10, 2]);

  const offer = await user.type("check");
  expect(offer.shown).toMatch(/check `top`\nslang reads 1 file .* \*1 credit\*/);
  expect((await project.call("jobs.list")).jobs).toEqual([]);
  const presses = await Promise.all([user.press(offer, "confirm"), user.press(offer, "confirm")]);
  const inboxes = presses.map(({ inbox }) => inbox);
  await until(() => expect(resultsIn(...inboxes)).toHaveLength(1));
  const late = await user.press(offer, "confirm");
  await hasten(organization);
  await noneAwaited(organization);

  const [result, ...more] = resultsIn(...inboxes, late.inbox);
  expect(more).toEqual([]);
  expect((await project.call("jobs.list")).jobs).toHaveLength(1);
  expect(result).toMatchObject({
    response_type: "ephemeral",
    shown: expect.stringMatching(/Did not pass[^]*top.sv:14 .*absent/),
  });
  expect(result.links[0]).toBe(
    `${organization.origin}/console/projects/${project.projectId}/files/top.sv#L14`,
  );
  expect((await user.press(result, "share")).response_type).toBe("in_channel");
});

test("check takes a branch, and says why it cannot run", async () => {
  const { user, project, organization } = await ready(world, DESIGN);
  expect((await user.type("check")).shown).toContain("choose Read and run");
  await user.link({ profile: "execute" });
  expect((await user.type("check")).shown).toContain("No runner");

  await poolRunner(organization, [heldEngine()]);
  const commit = await commitAll(project, "Begin");
  const [saved, branch] = [await user.type("check"), await user.type("check main top=top")];
  await project.add({ "later.sv": "" });
  expect((await user.press(saved, "confirm")).shown).toContain("/bondpad check again");
  await user.press(branch, "confirm");
  expect((await project.call("jobs.list")).jobs).toMatchObject([{ commit }]);
});

test("a result outlasts a restart and a Slack that was down, and pages", async () => {
  const gateway = await ownGateway(world.slack.variables);
  const scene = await running({ ...world, gateway });
  const finding = (n) => ({
    severity: "warning",
    code: "W",
    message: `finding ${n}`,
    path: null,
    line: null,
    column: null,
  });
  await refusedOnce({ ...scene, finish: () => scene.finish({ diagnostics: numbered(12, finding) }) });
  await scene.runner.stop();
  await gateway.stop();
  await ownGateway(world.slack.variables, gateway.stateFolder, Number(new URL(gateway.origin).port));
  await hasten(scene.organization);

  const result = await scene.inbox.at(1);
  expect(result.shown).toMatch(/Passed[^]*Diagnostics 1–10 of 12/);
  expect((await scene.user.press(result, "next")).shown).toContain("finding 12");
});

test.each(ENDINGS)("a result and a notification say $label", async ({ verdict, label, isGreen }) => {
  const { user, channel, inbox, finish } = await running();
  await user.type("subscribe job.finished");
  finish(verdict);
  const [result, news] = [await inbox.at(1), await channel.at(1)];
  expect(result.shown).toContain(`*${label}*`);
  expect(news.shown.endsWith(`: ${label.toLowerCase()}`)).toBe(true);
  for (const { shown } of [result, news]) expect(shown.includes(":white_check_mark:")).toBe(isGreen);
  expect(result.shown.includes(LEFT_OUT.why)).toBe("skipped" in verdict);
  expect(JSON.stringify([result.blocks, news.blocks])).not.toContain("<!channel>");
  expect(JSON.stringify(news)).not.toContain("secret_cell");
});

test("an offer shows what the job would skip", async () => {
  const { user, organization } = await ready(world, SKIPPING.files, "execute");
  await poolRunner(organization, [heldEngine()]);
  expect((await user.type("check")).shown).toMatch(SKIPPING.shown);
});

test("a result whose response URL is spent comes as a direct message", async () => {
  const { user, inbox, finish } = await running();
  inbox.answer = () => 404;
  finish();
  expect((await user.direct.at(0)).shown).toContain("Passed");
});

test("a result that Slack is slow to take holds up no other timer", async () => {
  const { inbox, finish, organization, project } = await running();
  const [reached, released] = [Promise.withResolvers(), Promise.withResolvers()];
  inbox.answer = () => (reached.resolve(), released.promise);
  finish();
  await reached.promise;
  succeeded(await project.call("projects.delete"));
  await until(async () => expect(await organization.sql("SELECT 1 FROM projects")).toEqual([]));
  released.resolve();
  expect((await inbox.at(1)).shown).toContain("Passed");
});

test.each([
  ["protecting the project", ({ project }) => project.protect()],
  [
    "protecting it for a moment",
    async ({ project }) => {
      await project.protect();
      await project.sql("UPDATE guard SET protected = 0");
    },
  ],
  [
    "revoking the link",
    async ({ organization: { admin } }) => {
      const { id } = (await admin("tokens/list")).devices.find(({ kind }) => kind === "slack");
      succeeded(await admin("tokens/revoke", { tokenId: id }));
    },
  ],
])("%s drops a result that is not yet sent", async (_, change) => {
  const scene = await running();
  await refusedOnce(scene);
  await change(scene);
  await hasten(scene.organization);
  await noneAwaited(scene.organization);
  await scene.user.type("projects");
  expect(resultsIn(scene.inbox, scene.user.direct)).toEqual([]);
});

test("on a protected project, no command or button gives out content", async () => {
  const { user, project, offer, inbox, finish } = await running();
  await project.add({ "hidden.sv": numbered(100, () => "// hidden\n").join("") });
  await commitAll(project, "hidden");
  finish({ summary: "hidden" });
  const result = await inbox.at(1);
  const [{ jobId }] = (await project.call("jobs.list")).jobs;
  await settled(project.call, jobId);
  const [, middle] = await pagesOf(user, "read hidden.sv");
  await project.protect();

  const commands = [
    "ls",
    "read hidden.sv",
    "read hidden.sv main",
    "search hidden",
    "hierarchy",
    "status",
    "log",
    "diff",
    "diff main",
    "diagnostics",
    "check",
    `result ${jobId}`,
    "subscribe",
  ];
  const buttons = [
    [middle, "next"],
    [middle, "previous"],
    [middle, "share"],
    [result, "share"],
    [offer, "confirm"],
  ];
  const replies = await Promise.all([
    ...commands.map((text) => user.type(text)),
    ...buttons.map((each) => user.press(...each)),
  ]);
  for (const reply of replies) {
    expect(reply).toMatchObject({
      response_type: "ephemeral",
      shown: expect.stringContaining("under NDA protection"),
    });
    expect(JSON.stringify(reply.blocks)).not.toContain("hidden");
  }
  expect((await user.type("use")).shown).toContain("under NDA protection");
});
