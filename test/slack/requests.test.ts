import { expect, inject, test } from "vitest";
import { newOrganization, succeeded } from "../support/gateway.ts";
import { installed, ready, withSlack } from "./helpers.ts";
import { signedHeaders } from "./mock.ts";
import { deliver, slackUser } from "./user.ts";

const world = withSlack();
const send = (body, headers) => deliver(world.gateway.origin, body, headers);
const eventFor = (team, event, age = 0) =>
  JSON.stringify({
    type: "event_callback",
    team_id: team.id,
    event_id: crypto.randomUUID(),
    event_time: Math.floor(Date.now() / 1000) - age,
    event,
  });

test("a bad or stale signature, an oversize body and a foreign response URL run nothing", async () => {
  const { user, organization } = await installed(world);
  await user.link();
  const inbox = world.slack.newResponseUrl();
  const body = user.commandBody("use chip", inbox.id);
  const refusal = async (response) => [response.status, (await response.json()).error.message];

  for (const headers of [{}, signedHeaders(body, { secret: "another" }), signedHeaders(`${body}x`)])
    expect(await refusal(await send(body, headers))).toEqual([
      401,
      expect.stringContaining("X-Slack-Signature"),
    ]);
  for (const age of [310, -310])
    expect(await refusal(await send(body, signedHeaders(body, { age })))).toEqual([
      401,
      expect.stringContaining("5 minutes"),
    ]);
  expect(await refusal(await send(`${body}&more=${"x".repeat(300_000)}`))).toEqual([
    413,
    expect.stringContaining("256 KiB"),
  ]);
  // Slack does not sign this check.
  const check = await send(`${body}&ssl_check=1`, { "content-type": "application/x-www-form-urlencoded" });
  expect([check.status, await check.text()]).toEqual([200, ""]);
  expect((await send("payload=%7B")).status).toBe(400);
  // The mock itself, under a name that is not the configured one.
  const foreign = await send(user.commandBody("use chip", inbox.id.replace("127.0.0.1", "localhost")));
  expect(await foreign.text()).toContain("is not Slack's");

  expect((await user.type("use")).shown).toContain("no project yet");
  expect(inbox.messages).toEqual([]);
  expect(await organization.sql("SELECT * FROM slack_channels")).toEqual([]);
});

test("a deployment without a signing secret refuses everything", async () => {
  const response = await deliver(inject("origin"), "text=help", signedHeaders("text=help", { secret: "" }));
  expect([response.status, await response.text()]).toEqual([
    503,
    expect.stringContaining("BONDPAD_SLACK_SIGNING_SECRET"),
  ]);
});

test("a replayed or retried request does nothing twice", async () => {
  const { user, organization } = await installed(world);
  await user.link();
  const inbox = world.slack.newResponseUrl();
  const body = user.commandBody("use chip", inbox.id);
  const retry = { ...signedHeaders(body, { age: -3 }), "x-slack-retry-num": "1" };
  const responses = await Promise.all([send(body), send(body), send(body, retry)]);
  await inbox.at(0);
  await user.type("ls");

  expect(responses.map(({ status }) => status)).toEqual([200, 200, 200]);
  expect(inbox.messages).toHaveLength(1);
  expect(await organization.sql("SELECT 1 FROM audit WHERE action = 'slack.use'")).toHaveLength(1);
});

test("help and mistyped commands are answered at once, with no installation", async () => {
  const { slack, gateway } = world;
  const user = slackUser(slack, gateway, slack.newTeam(), slack.newChannel());
  const names =
    "help link projects use ls read search hierarchy status log diff diagnostics check subscribe".split(" ");
  const help = await user.type("");
  expect(help).toMatchObject({ atOnce: true, response_type: "ephemeral" });
  for (const name of names) expect(help.shown).toContain(`/bondpad ${name}`);

  for (const [typed, advice] of [
    ["serch fifo", "Did you mean search?"],
    ["<!channel>", "no command <!channel>"],
    ["constructor", "no command constructor"],
    ["read", "/bondpad read PATH"],
    [`search ${"x".repeat(600)}`, "500 characters"],
  ])
    expect(await user.type(typed)).toMatchObject({
      atOnce: true,
      mentions: [],
      shown: expect.stringContaining(advice),
    });
  expect((await user.type("projects")).shown).toContain("not installed");
  expect(await (await send(JSON.stringify({ type: "url_verification", challenge: "abc" }))).json()).toEqual({
    challenge: "abc",
  });
});

test("each command and button runs as its own user, under role, pin, policy, rate and epoch", async () => {
  const { user, newUser, project, organization } = await ready(world, { "a.sv": "// content\n" });
  const page = await user.type("read a.sv");
  const other = newUser();
  const bothSay = async (text) => {
    expect((await other.type("read a.sv")).shown).toContain(text);
    expect((await other.press(page, "share")).shown).toContain(text);
  };
  await bothSay("not linked");
  const person = await organization.newPerson();
  await other.link({ person });
  await bothSay("You cannot use this project");
  expect((await other.type("use chip")).shown).toContain("You have no project chip");
  succeeded(await project.call("members.set", { userId: person.userId, role: "viewer" }));
  await bothSay("// content");

  succeeded(await organization.admin("policy/update", { deny: ["workspace.files.view"] }));
  await bothSay("the organization does not allow it");
  await other.link({ person });
  succeeded(await organization.admin("policy/update", { allow: ["workspace.files.view"] }));
  await bothSay("was not granted");
  succeeded(await organization.admin("users/sign-out", { userId: person.userId }));
  await bothSay("Your link to Bondpad has ended");

  const { projectId } = succeeded(await organization.owner.call("projects.create", { name: "Other" }));
  await other.link({ projectId });
  await bothSay("You cannot use this project");
  succeeded(await organization.admin("policy/update", { callsPerMinute: 1 }));
  await bothSay("Wait 60 seconds");
});

test("a team belongs to one organization, until it is uninstalled", async () => {
  const { user, team, organization } = await ready(world);
  const rival = await newOrganization(world.gateway.origin);
  const install = (who, botToken = team.botToken) => who.admin("slack/install", { botToken });

  expect((await install(rival)).error.message).toContain("another organization");
  expect((await rival.admin("slack/uninstall", { teamId: team.id })).error.code).toBe("NOT_FOUND");
  await rival.sql("UPDATE timers SET due = 0");
  await rival.sql("ALARM");
  expect((await install(rival, "xoxb-wrong")).error.message).toContain("invalid_auth");
  expect((await install(rival, "xoxp-user")).error.message).toContain("xoxb-");
  expect((await install(await organization.newPerson())).error.code).toBe("ROLE_REQUIRED");
  expect(await install(organization)).toEqual({ teamId: team.id, name: team.name });
  expect((await user.type("projects")).shown).toContain("chip");
  expect(JSON.stringify(await organization.sql("SELECT * FROM slack_teams"))).not.toContain(team.botToken);

  succeeded(await organization.admin("slack/uninstall", { teamId: team.id }));
  expect((await user.type("projects")).shown).toContain("not installed");
  await expect.poll(async () => (await install(rival)).teamId).toBe(team.id);
  expect((await user.type("projects")).shown).toContain("not linked");
});

test("the token of another app claims no team", async () => {
  const organization = await newOrganization(world.gateway.origin);
  for (const [made, advice] of [
    [{ appId: "A0THER" }, "another Slack app's"],
    [{ scope: "chat:write" }, "scopes of the console's manifest"],
  ]) {
    const { botToken } = world.slack.newTeam(made);
    expect((await organization.admin("slack/install", { botToken })).error.message).toContain(advice);
  }
  expect((await organization.admin("slack/list")).teams).toEqual([]);
});

test.each([{ type: "app_uninstalled" }, { type: "tokens_revoked", tokens: { bot: ["U1"] } }])(
  "$type ends the installation and its links",
  async (event) => {
    const { team, organization } = await ready(world);
    const teams = async () => (await organization.admin("slack/list")).teams;
    await send(eventFor(team, { type: "tokens_revoked", tokens: { oauth: ["U1"] } }));
    await send(eventFor(team, event, 60));
    expect(await teams()).toMatchObject([{ linkedUsers: 1 }]);

    const body = eventFor(team, event);
    await send(body);
    expect(await teams()).toEqual([]);
    expect((await organization.admin("tokens/list")).devices.map(({ kind }) => kind)).not.toContain("slack");
    succeeded(await organization.admin("slack/install", { botToken: team.botToken }));
    await send(body);
    expect(await teams()).toMatchObject([{ linkedUsers: 0 }]);
  },
);
