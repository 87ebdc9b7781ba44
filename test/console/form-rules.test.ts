// The forms' rules as a person meets them, in a browser.
import { expect, test } from "vitest";
import { connection, newProject, succeeded } from "../support/gateway.ts";
import { follow, open } from "./project-pages.ts";

const press = (page, name) => follow(page, "button", name);
const field = (page, label) => page.getByLabel(label, { exact: true });
const text = (page) => page.locator("main").innerText();
const go = (page, path) => page.goto(new URL(path, page.url()).href);
const mistakeAt = (page, label) => field(page, label).locator("xpath=../p[@class='mistake']").innerText();

/** The first press reaches the server, and the browser drops its answer when the second is made. */
async function doubleClick(page, name) {
  await page.route(
    "**/*",
    async (route) => route.continue(await route.fetch({ maxRedirects: 0 }).then(() => ({}))),
    { times: 1 },
  );
  await press(page, name);
}

test("a second tab shows what the first changed, asks again, and writes no old value", async () => {
  const project = await newProject();
  const { organization, call } = project;
  const { userId } = await project.newMember("editor");
  const page = await open(project, "members");
  const other = await page.context().newPage();
  const inBoth = (path) => Promise.all([page, other].map((tab) => tab.goto(organization.origin + path)));
  const members = async () => (await call("members.list")).members.length;

  await other.goto(page.url());
  await press(page, "Remove A member");
  expect([await text(page), await members()]).toEqual([expect.stringContaining("lose the project"), 2]);
  await press(page, "Remove member");
  await press(other, "Save the role of A member");
  expect([await text(other), await members()]).toEqual([
    expect.stringContaining("was editor, and is gone"),
    1,
  ]);

  await inBoth(`/console/admin/accounts/${userId}`);
  await field(page, "Role").selectOption("admin");
  await press(page, "Save");
  await field(other, "Name").fill("Renamed");
  await press(other, "Save");
  expect(await text(other)).toContain("was Member, and is now Administrator");
  await press(other, "Save");
  expect(await organization.admin("users/get", { userId })).toMatchObject({ name: "Renamed", role: "admin" });

  await inBoth(`/console/projects/${project.projectId}/settings`);
  await field(page, "Name").fill("Core");
  await press(page, "Save details");
  await field(other, "Description").fill("Mine");
  await press(other, "Save details");
  expect(await text(other)).toContain("was Chip, and is now Core");
  await press(other, "Save details");
  expect(await call("projects.get")).toMatchObject({ name: "Core", description: "Mine" });
});

test("a double click makes one record and shows its secret, which a reload does not show again", async () => {
  const project = await newProject();
  const { organization } = project;
  const page = await open(project, "members");
  await go(page, "/console");
  await field(page, "Name").fill("Twice");
  await doubleClick(page, "Create project");
  expect((await organization.owner.call("projects.list")).projects).toHaveLength(2);

  await go(page, "/console/devices");
  await field(page, "Token name").fill("nightly");
  await doubleClick(page, "Create token");
  succeeded(
    await connection(organization.origin, await page.locator(".secret").innerText()).call("identity.get"),
  );
  await page.reload();
  expect(await text(page)).toContain("Done already");
  expect(
    (await organization.admin("tokens/list")).devices.filter(({ name }) => name === "nightly"),
  ).toHaveLength(1);
});

test("what cannot be undone asks first, and a mistake comes back beside its field", async () => {
  const project = await newProject();
  const { organization, projectId } = project;
  const admin = async (path, args) => succeeded(await organization.admin(path, args));
  await admin("hooks/create", { projectId, name: "ci", signature: "github", fetch: false });
  await admin("runners/create", { name: "lab" });
  const person = await organization.newPerson();
  const { userId } = person;
  const page = await open(project, "hooks");
  async function expectAsked(button, consequence, yes, isDone) {
    await press(page, button);
    expect([await text(page), await isDone()]).toEqual([expect.stringContaining(consequence), false]);
    await press(page, yes);
    expect(await isDone()).toBe(true);
  }
  await expectAsked(
    "Delete ci",
    "record of its runs",
    "Delete hook",
    async () => (await admin("hooks/list", { projectId })).hooks.length === 0,
  );
  await go(page, "/console/runners");
  await expectAsked(
    "Revoke lab",
    "are cut off",
    "Revoke runner",
    async () => (await admin("runners/list")).runners.length === 0,
  );

  await go(page, "/console/admin/accounts");
  await field(page, "Name").fill("Again");
  await field(page, "Email").fill(person.email);
  await press(page, "Create account");
  expect(await mistakeAt(page, "Email")).toContain("already has an account");
  expect(await field(page, "Name").inputValue()).toBe("Again");

  await go(page, `/console/admin/accounts/${userId}`);
  await field(page, "Token name").fill("theirs");
  await field(page, "Pin to a project").selectOption("Chip");
  await press(page, "Create token");
  expect(await mistakeAt(page, "Pin to a project")).toContain("is not in that project");
  const { error } = await organization.admin("tokens/create", {
    name: "theirs",
    profile: "read",
    userId,
    projectId,
  });
  expect(error).toMatchObject({ code: "INVALID_ARGUMENT", details: { argument: "projectId" } });

  succeeded(await person.call("projects.create", { name: "Theirs alone" }));
  await go(page, `/console/admin/accounts/${userId}`);
  await field(page, "Role").selectOption("owner");
  const account = () => admin("users/get", { userId });
  await expectAsked(
    "Save",
    "manages every account",
    "Make owner",
    async () => (await account()).role === "owner",
  );
  await expectAsked(
    "Deactivate",
    "last active owner of Theirs alone",
    "Deactivate",
    async () => (await account()).state === "deactivated",
  );

  await press(page, "Sign out");
  await field(page, "Organization").fill("nobody");
  await press(page, "Continue with single sign-on");
  expect([await mistakeAt(page, "Organization"), await field(page, "Organization").inputValue()]).toEqual([
    expect.stringMatching(/\w/),
    "nobody",
  ]);
});
