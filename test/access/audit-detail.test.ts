// What the audit log says, its filters and its exports.
import { expect, test } from "vitest";
import { DEEDS } from "../../functions/console/account/audit-words.ts";
import { adminActions } from "../../functions/routes/admin.ts";
import { eventually } from "../support/eventually.ts";
import { newOrganization, newProject, succeeded, useGateway } from "../support/gateway.ts";
import { consoleSession } from "../support/providers.ts";

const gateway = useGateway();
const logOf = async ({ admin }, filter) =>
  succeeded(await admin("audit/list", { limit: 50, ...filter })).records;

const exported = ({ origin, adminToken }, filter, token = adminToken) =>
  fetch(`${origin}/admin/audit/export`, {
    method: "POST",
    headers: { authorization: `Bearer ${token}`, "content-type": "application/json" },
    body: JSON.stringify(filter),
  });

test("every change under /admin has words and a detail", () => {
  const changes = adminActions.filter(({ effect }) => effect !== "read");
  expect(changes.map(({ name }) => name).filter((name) => !DEEDS[name])).toEqual([]);
  expect(changes.filter((action) => !("detail" in action)).map(({ path }) => path)).toEqual([
    "projects/clear-changes",
  ]);
});

test("says which tool, which roles and whose token, and names the app and project after they are gone", async () => {
  const project = await newProject();
  const { organization, projectId } = project;
  const { admin } = organization;
  const { userId, email } = await project.newMember("viewer");
  const app = await organization.connect({ name: "Nightly bot" });
  succeeded(await admin("policy/update", { allow: ["fetch"], deny: ["git.patch"], callsPerMinute: 900 }));
  succeeded(await admin("users/update", { userId, role: "admin" }));
  succeeded(await project.callAs(app)("members.set", { userId, role: "editor" }));
  const { token } = succeeded(await admin("tokens/create", { name: "Laptop", profile: "read", userId }));
  succeeded(await admin("tokens/revoke", { tokenId: app.tokenId }));
  succeeded(await project.call("projects.delete"));
  await eventually(() => organization.sql("SELECT 1 FROM projects")).toEqual([]);

  const log = await logOf(organization);
  const detailOf = (tool) => log.find((record) => record.tool === tool).detail;
  expect(detailOf("admin.policy.update")).toEqual({
    switchedOff: ["git.patch"],
    callsPerMinute: { before: 1200, after: 900 },
  });
  expect(detailOf("admin.users.update")).toEqual({
    account: email,
    role: { before: "member", after: "admin" },
  });
  expect(detailOf("admin.tokens.create")).toMatchObject({ token: "Laptop", holder: email });
  expect(detailOf("admin.tokens.revoke")).toMatchObject({
    token: "Nightly bot",
    holder: "owner@example.com",
  });
  expect(JSON.stringify(log)).not.toContain(token);
  expect(
    await logOf(organization, { via: "NIGHT", project: "hi", tool: "members", user: "owner@" }),
  ).toMatchObject([
    {
      via: "Nightly bot",
      projectId,
      projectName: "Chip",
      detail: { account: email, role: { before: "viewer", after: "editor" } },
    },
  ]);
  for (const filter of [{ project: "%" }, { user: "nobody" }, { until: "2020-01-01T00:00:00Z" }])
    expect(await logOf(organization, filter)).toEqual([]);
});

test("records refused sign-ins, and past 30 in an hour only counts them", async () => {
  const organization = await newOrganization(gateway.origin);
  const { signInUrl } = succeeded(await organization.admin("users/sign-in-link"));
  const use = async () =>
    (await fetch(signInUrl, { redirect: "manual", headers: { "sec-fetch-site": "none" } })).text();
  await use();
  const startedIn = new Date().getUTCHours();
  await Promise.all(Array.from({ length: 34 }, use));
  const refused = (await logOf(organization, { tool: "sessions.start" })).filter(
    ({ outcome }) => outcome !== "ok",
  );
  expect(refused.at(-1)).toMatchObject({ outcome: "UNAUTHENTICATED", detail: { method: "sign-in link" } });
  expect(refused.reduce((sum, { count }) => sum + count, 0)).toBe(34);
  expect(refused.length).toBeLessThanOrEqual(new Date().getUTCHours() === startedIn ? 31 : 34);
});

test("exports every record, past one page, and no cell is a formula", async () => {
  const organization = await newOrganization();
  await organization.sql(`
    WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 2100)
    INSERT INTO audit (request_id, time, user_id, connection_id, action, outcome, count)
    SELECT i, unixepoch() * 1000, 'u', 'c', 'git.commit', 'ok', 1 FROM n`);
  const lines = (await (await exported(organization, { format: "jsonl", tool: "git." })).text())
    .trim()
    .split("\n");
  expect(lines).toHaveLength(2100);
  expect(new Set(lines.map((line) => JSON.parse(line).requestId)).size).toBe(2100);

  succeeded(await organization.owner.call("projects.create", { name: '=1+"a",b' }));
  const session = await consoleSession(organization);
  const csv = await (await session.get("/console/admin/audit/export?format=csv&tool=projects.create")).text();
  expect(csv.split("\r\n")).toEqual([
    expect.stringMatching(/^time,/),
    expect.stringContaining(`,"'=1+""a"",b",`),
    "",
  ]);
  expect(await logOf(organization, { tool: "export", via: "console" })).toHaveLength(1);

  expect((await exported(organization, { format: "xls" })).status).toBe(400);
  expect((await exported(organization, {}, organization.owner.token)).status).toBe(401);
  const member = await consoleSession(organization, (await organization.newPerson()).userId);
  expect((await member.get("/console/admin/audit/export")).status).toBe(403);
});
