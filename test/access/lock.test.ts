// A locked project: what it refuses, to whom, and the ways round it.
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { adminActions } from "../../functions/routes/admin.ts";
import { backUp, restore } from "../objects/backup/helpers.ts";
import { expectUsable, newPage } from "../support/browser.ts";
import { newProject, post, succeeded, tools, useGateway } from "../support/gateway.ts";
import { SECRET } from "../support/launch.ts";
import { listen } from "../support/listen.ts";
import { consoleSession, sessionFrom } from "../support/providers.ts";
import { ownerSession, requireReview } from "./review-helpers.ts";

const FILES = { "top.sv": "module hidden_design; endmodule\n" };
const LOCKED = { code: "NDA_PROJECT_PROTECTED", applied: "no", details: { reason: "locked" } };
const gateway = useGateway({ BONDPAD_ALLOWED_HOSTS: "127.0.0.1" });

const lock = async ({ organization, projectId }) =>
  succeeded(await organization.admin("projects/nda", { projectId, protected: true, lock: true }));
const isLocked = async ({ call }) => succeeded(await call("projects.get")).locked ?? false;

/** Sends the protection form as a page that showed a lock would. */
function sendProtection(session, { projectId }, fields) {
  const ticket = {
    id: crypto.randomUUID(),
    name: "settings.nda",
    about: {},
    shown: { "NDA protection": "on, and locked" },
  };
  return session.post(`/console/projects/${projectId}/settings`, {
    formTicket: JSON.stringify(ticket),
    ...fields,
  });
}

/** An identity provider that only describes itself. It answers once `beforeReply` has ended. */
async function providerSettings(beforeReply = async () => {}) {
  async function describeItself(response) {
    await beforeReply();
    const endpoints = {
      authorization_endpoint: `${issuer}/a`,
      token_endpoint: `${issuer}/t`,
      jwks_uri: `${issuer}/k`,
    };
    response.setHeader("content-type", "application/json").end(JSON.stringify({ issuer, ...endpoints }));
  }
  const server = createServer((_, response) => void describeItself(response));
  const issuer = `http://127.0.0.1:${await listen(server)}`;
  onTestFinished(() => void server.close());
  return { name: `team-${crypto.randomUUID()}`, issuer, clientId: "bondpad", clientSecret: "one" };
}

test("only these actions pass a lock", () => {
  const passing = [...tools, ...adminActions].filter((action) => action.whileLocked).map(({ name }) => name);
  expect(passing.toSorted()).toEqual([
    "admin.hooks.list",
    "admin.projects.nda",
    "admin.projects.review",
    "members.candidates",
    "members.list",
    "projects.get",
    "projects.source.get",
    "projects.update",
  ]);
});

test("tokens cannot delete or reset it, or change its members, source or hooks", async () => {
  const project = await newProject(FILES);
  const { projectId, slug, organization, call } = project;
  const admin = (path, args) => organization.admin(path, { projectId, ...args });
  await project.protect();
  const { userId } = await project.newMember("viewer");
  expect(await isLocked(project)).toBe(false);

  await lock(project);
  const source = { provider: "github", remoteUrl: "https://github.com/team/chip", executionMode: "cloud" };
  const replies = await Promise.all([
    call("members.set", { userId, role: "owner" }),
    call("members.remove", { userId }),
    call("projects.delete"),
    call("projects.source.set", source),
    call("projects.source.remove"),
    admin("projects/reset", { confirm: slug }),
    admin("projects/clear-changes"),
    admin("projects/nda", { protected: true, lock: false }),
    admin("hooks/create", { name: "h", signature: "standard", operation: "analyze", fetch: false }),
    admin("subscriptions/create", { url: `${organization.origin}/events`, events: ["files.changed"] }),
  ]);
  expect(replies.map(({ error }) => error)).toMatchObject(replies.map(() => LOCKED));
  await project.protect();
  expect(await isLocked(project)).toBe(true);
  expect((await call("members.list")).members).toHaveLength(2);
});

test("a session that stems from an admin token can neither open nor unlock it", async () => {
  const project = await newProject(FILES);
  const file = `/console/projects/${project.projectId}/files/top.sv`;
  const earlier = await consoleSession(project.organization);
  await lock(project);
  const { signInUrl } = await project.organization.admin("users/create", {
    email: "new@example.com",
    name: "New",
    role: "owner",
  });
  for (const session of [earlier, await sessionFrom(signInUrl)]) {
    const refusal = await session.get(file);
    expect(refusal.status).toBe(403);
    expect(await refusal.text()).not.toContain("hidden_design");
    for (const fields of [{ protected: "false" }, { protected: "true", lock: "false" }])
      expect((await sendProtection(session, project, fields)).status).toBe(403);
  }
  expect(await isLocked(project)).toBe(true);

  const owner = await ownerSession(project.organization);
  expect(await (await owner.get(file)).text()).toContain("hidden_design");
  await sendProtection(owner, project, { protected: "false" });
  succeeded(await project.write("a", ""));
});

test("an admin token cannot get itself a person's session, even by a call that began earlier", async () => {
  const project = await newProject(FILES, gateway.origin);
  const { admin } = project.organization;
  const [member, outsider] = [await project.newMember("viewer"), await project.organization.newPerson()];
  const settings = await providerSettings();
  succeeded(await admin("sso/set", settings));
  expect((await admin("sso/set", await providerSettings(() => lock(project)))).error).toMatchObject(LOCKED);
  for (const { userId } of [member, outsider]) succeeded(await admin("users/deactivate", { userId }));

  const replies = await Promise.all([
    admin("sso/remove"),
    admin("sso/set", { ...settings, trustEmails: true }),
    admin("users/create", { email: "new@example.com", name: "New", role: "admin" }),
    admin("users/update", { userId: outsider.userId, role: "admin" }),
    admin("users/activate", { userId: member.userId }),
  ]);
  expect(replies.map(({ error }) => error)).toMatchObject(replies.map(() => LOCKED));
  succeeded(await admin("users/activate", { userId: outsider.userId }));
  succeeded(await admin("sso/set", { ...settings, clientSecret: "two" }));

  const reviewed = await newProject({}, gateway.origin);
  const own = await providerSettings();
  succeeded(await reviewed.organization.admin("sso/set", own));
  await requireReview(reviewed);
  for (const change of [settings, { ...own, trustEmails: true }])
    expect((await reviewed.organization.admin("sso/set", change)).error.code).toBe("REVIEW_REQUIRED");
});

test("holds when only the Workspace has recorded it, and outlasts the restore of an earlier backup", async () => {
  const project = await newProject(FILES, gateway.origin);
  const { projectId, slug: confirm, organization } = project;
  const file = await backUp(organization);
  await lock(project);
  await organization.sql("DELETE FROM project_locks");
  expect((await organization.admin("projects/reset", { projectId, confirm })).error).toMatchObject(LOCKED);
  expect(await isLocked(project)).toBe(true);
  expect((await project.call("projects.delete")).error).toMatchObject(LOCKED);

  const { owner, admin } = await restore(gateway.origin, file);
  expect((await owner.call("projects.delete", { projectId })).error).toMatchObject(LOCKED);
  expect((await admin("audit/list", { tool: "projects.nda" })).records).toMatchObject([
    { projectName: "Chip", detail: { locked: { before: false, after: true } } },
  ]);
});

test("the console locks by default, marks the project in the list, and tells it in the audit log", async () => {
  const project = await newProject(FILES);
  const { origin, organizationId } = project.organization;
  const page = await newPage();
  const visit = (path) => page.goto(`${origin}/console${path}`);
  const press = (name) =>
    Promise.all([page.waitForEvent("load"), page.getByRole("button", { name }).click()]);
  await page.goto(
    (await post(`${origin}/admin/organizations/sign-in-link`, SECRET, { organizationId })).signInUrl,
  );
  await visit(`/projects/${project.projectId}/settings`);
  await press("Switch protection on");
  expect((await project.call("projects.delete")).error).toMatchObject(LOCKED);
  await press("Unlock");
  expect(await project.call("projects.get")).not.toHaveProperty("locked");
  await press("Lock the project");
  await visit("");
  expect(await page.locator("tbody tr").innerText()).toMatch(/NDA protected\s*Locked/);

  await visit("/admin/audit");
  const log = await page.locator("tbody").innerText();
  expect(log).toMatch(/owner@example.com changed NDA protection in the console.\s+Locked: from no to yes./);
  expect(log).toContain("tried to delete the project through “test”, but NDA protection forbids it.");
  await expectUsable(page);
});
