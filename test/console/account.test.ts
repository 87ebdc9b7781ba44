import { expect, test } from "vitest";
import { expectAccessible, newPage, signedInPage } from "../support/browser.ts";
import { connection, newOrganization, newProject, ownGateway, post, succeeded } from "../support/gateway.ts";
import { serveHttp } from "../support/listen.ts";

const HTML = '<img src="x" id="injected">';
const ADMIN_PAGES = ["accounts", "policy", "organization", "audit"].map((name) => `admin/${name}`);

const open = (page, path: string) => page.goto(new URL(`/console/${path}`, page.url()).href);
const button = (page, name: string) => page.getByRole("button", { name, exact: true });
const field = (page, label: string) => page.getByLabel(label, { exact: true });
const text = (page) => page.locator("main").innerText();
const secret = (page) => page.locator(".secret").innerText();
const statusOfCall = async (who) => (await who.call("projects.list")).response.status;

async function follow(page, control) {
  await Promise.all([page.waitForEvent("load"), control.click()]);
}

const press = (page, name: string) => follow(page, button(page, name));

async function pageAt(path: string, organization, person?) {
  const page = await signedInPage(organization, person);
  await open(page, path);
  return page;
}

test.each(["light", "dark"])(
  "every page is accessible in %s, fits a phone, and shows names as text",
  async (colorScheme) => {
    const { organization, call } = await newProject({ "top.sv": "module top;" });
    const { userId } = await organization.newPerson();
    succeeded(await call("projects.update", { name: HTML }));
    succeeded(await organization.admin("users/update", { userId, name: HTML }));
    succeeded(await organization.admin("organization/update", { name: HTML }));
    await organization.connect({ name: HTML });
    await organization.sql("DELETE FROM tool_policy WHERE tool = 'fetch'");
    const page = await signedInPage(organization, undefined, {
      colorScheme,
      viewport: { width: 390, height: 800 },
    });

    async function check() {
      await expectAccessible(page);
      expect(await page.locator("body").textContent()).toContain(HTML);
      expect(await page.locator("#injected, script, [style]").count()).toBe(0);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
    }

    for (const path of ["connect", "usage", ...ADMIN_PAGES, `admin/accounts/${userId}`, "devices"]) {
      expect((await open(page, path)).status()).toBe(200);
      await check();
    }
    await field(page, "Token name").fill(HTML);
    await press(page, "Create token");
    await check();
  },
);

test("connect gives this deployment's addresses, and usage each project's storage", async () => {
  const { organization } = await newProject({ "top.sv": "x".repeat(2048) });
  succeeded(await organization.admin("policy/update", { workspaceBytes: 8192 }));
  const page = await pageAt("connect", organization);
  expect(await text(page)).toContain(
    `claude mcp add --transport http bondpad ${organization.origin}/mcp/assist`,
  );
  expect(await text(page)).toContain("public HTTPS address, which this is not");
  await open(page, "usage");
  expect(await page.getByRole("row", { name: "Chip" }).innerText()).toMatch(/1\s+2 KiB\s+0 B\s+0 B\s+25%/);
});

test("a token is shown once, has the chosen access, and fails on the call after it is revoked", async () => {
  const { organization, projectId, callAs } = await newProject();
  const page = await pageAt("devices", organization);
  await field(page, "Token name").fill("nightly");
  await field(page, "Pin to a project").selectOption("Chip");
  await press(page, "Create token");
  const nightly = connection(organization.origin, await secret(page));
  succeeded(await callAs(nightly)("workspace.files.list"));
  expect((await nightly.call("projects.create", { name: "x" })).error.code).toBe("TOOL_NOT_AVAILABLE");
  const { devices } = await organization.admin("tokens/list");
  expect(devices[0]).toMatchObject({ name: "nightly", projectId, expiresAt: expect.any(String) });

  await open(page, "devices");
  expect(await page.content()).not.toContain(nightly.token);
  await press(page, "Revoke nightly");
  await press(page, "Revoke");
  expect(await statusOfCall(nightly)).toBe(401);
  expect(await text(page)).not.toContain("nightly");

  await field(page, "Token name").fill("scripts");
  await field(page, "Access").selectOption("admin");
  await field(page, "Expires").selectOption("Never");
  await press(page, "Create token");
  succeeded(await post(`${organization.origin}/admin/users/list`, await secret(page)));
});

test("a link signs in another device, and signing out everywhere ends it and every token", async () => {
  const organization = await newOrganization();
  const member = await organization.newPerson();
  const [page, phone] = await Promise.all([pageAt("devices", organization, member), newPage()]);
  await press(page, "Make a sign-in link");
  await phone.goto(await secret(page));
  await open(phone, "devices");
  expect(await phone.getByText("Console session").count()).toBe(2);

  await press(phone, "Sign out everywhere");
  await press(phone, "Sign out everywhere");
  expect((await member.call("projects.list")).error.code).toBe("cloud_reauthorization_required");
  await open(page, "devices");
  for (const ended of [page, phone]) expect(ended.url()).toBe(`${organization.origin}/console/sign-in`);
  expect(await statusOfCall(organization.owner)).toBe(200);
});

test("an administrator creates an account, changes it, makes it a token and deactivates it", async () => {
  const organization = await newOrganization();
  const page = await pageAt("admin/accounts", organization);
  await field(page, "Name").fill("Dev");
  await field(page, "Email").fill("dev@example.com");
  await press(page, "Create account");
  expect(await secret(page)).toContain("/console/sign-in/");
  await open(page, "admin/accounts");
  await follow(page, page.getByRole("link", { name: "Dev", exact: true }));
  await field(page, "Name").fill("Lead");
  await field(page, "Role").selectOption("admin");
  await press(page, "Save");
  await field(page, "Token name").fill("theirs");
  await press(page, "Create token");
  const theirs = connection(organization.origin, await secret(page));
  expect(await theirs.call("identity.get")).toMatchObject({
    user: { name: "Lead" },
    organization: { role: "admin" },
  });

  await follow(page, page.getByRole("link", { name: "Done" }));
  await press(page, "Deactivate");
  await press(page, "Deactivate");
  expect(await statusOfCall(theirs)).toBe(401);
  expect(await button(page, "Create token").count()).toBe(0);
  await press(page, "Activate");
  expect(await text(page)).toContain("No connections");
});

test("a member is refused on administrator pages, and an administrator sees no owner's controls", async () => {
  const organization = await newOrganization();
  const ownerPage = `admin/accounts/${organization.owner.userId}`;
  const page = await pageAt("devices", organization, await organization.newPerson());
  expect(await page.getByRole("link", { name: "Accounts" }).count()).toBe(0);
  const formToken = await page.locator("[name=formToken]").first().inputValue();
  const about = { userId: organization.owner.userId };
  for (const [path, name] of [
    ["admin/policy", "policy.save"],
    [ownerPage, "access.link"],
    [ownerPage, "accounts.deactivate"],
  ]) {
    const formTicket = JSON.stringify({ id: crypto.randomUUID(), name, about, shown: {} });
    const reply = await page.request.post(`${organization.origin}/console/${path}`, {
      form: { formToken, formTicket, formConfirmed: "true" },
    });
    expect(await reply.text()).toContain("ROLE_REQUIRED");
  }
  for (const path of [...ADMIN_PAGES, ownerPage]) expect((await open(page, path)).status()).toBe(403);

  const admin = await pageAt(ownerPage, organization, await organization.newPerson("admin"));
  expect(await admin.locator("main form").count()).toBe(0);
  await open(admin, "admin/organization");
  expect(await admin.locator("main button").allInnerTexts()).toEqual(["Rename"]);
  await open(admin, "admin/accounts");
  expect(await admin.locator("option").allInnerTexts()).toEqual(["Member", "Administrator"]);
});

test("a saved policy holds on the next call, and undoes no one else's change", async () => {
  const organization = await newOrganization();
  const forget = (names: string) => organization.sql(`DELETE FROM tool_policy WHERE tool IN (${names})`);
  await forget("'fetch', 'audit.list'");
  const page = await pageAt("admin/policy", organization);
  expect(
    await page.locator("label:has(:not(:checked)[type=checkbox])").getByText("New", { exact: true }).count(),
  ).toBe(2);
  await forget("'search'");
  succeeded(await organization.admin("policy/update", { deny: ["projects.delete"], callsPerMinute: 900 }));

  await page.getByRole("checkbox", { name: "projects.list" }).uncheck();
  await page.getByRole("checkbox", { name: "audit.list" }).check();
  await field(page, "Workspace size in MiB").fill("1.5");
  await press(page, "Save policy");
  expect(await text(page)).toMatch(/Nothing was done[^]*projects.delete: was on, and is now off/);
  await press(page, "Save policy");
  expect((await organization.owner.call("projects.list")).error.details.gate).toBe("policy");
  expect(await organization.admin("policy/get")).toMatchObject({
    deniedTools: expect.toSatisfy(
      (names) => names.toSorted().join() === "fetch,projects.delete,projects.list,search",
    ),
    newTools: [],
    callsPerMinute: 900,
    workspaceBytes: 1_572_864,
  });
  await field(page, "Calls a minute").fill("0");
  await press(page, "Save policy");
  expect((await organization.admin("policy/get")).callsPerMinute).toBe(0);
});

test("an owner renames the organization and sets its provider, whose secret is never shown", async () => {
  const issuer = await serveHttp((_, response) =>
    response.setHeader("content-type", "application/json").end(JSON.stringify({ issuer })),
  );
  const { origin } = await ownGateway({ BONDPAD_ALLOWED_HOSTS: "127.0.0.1" });
  const organization = await newOrganization(origin);
  const page = await pageAt("admin/organization", organization);
  await field(page, "Organization name").fill("Fab");
  await press(page, "Rename");
  expect((await organization.owner.call("identity.get")).organization.name).toBe("Fab");

  const settings = {
    "Sign-in name": "fab",
    Issuer: issuer,
    "Client ID": "bondpad",
    "Client secret": "not-for-pages",
  };
  for (const [label, value] of Object.entries(settings)) await field(page, label).fill(value);
  await page.getByLabel("Trust addresses").check();
  await press(page, "Save provider");
  const { provider, redirectUri } = await organization.admin("sso/get");
  expect(provider).toEqual({ name: "fab", issuer, clientId: "bondpad", trustEmails: true });
  expect(await text(page)).toContain(redirectUri);
  expect(await page.content()).not.toContain("not-for-pages");
  await press(page, "Remove provider");
  await press(page, "Remove provider");
  expect((await organization.admin("sso/get")).provider).toBeNull();
});

test("the audit log is filtered, and its next page keeps the filters", async () => {
  const project = await newProject();
  const editor = await project.newMember("editor");
  await Promise.all(Array.from({ length: 32 }, () => project.callAs(editor)("projects.delete")));
  const page = await pageAt("admin/audit", project.organization);
  await field(page, "Account").fill(editor.email.slice(2, 12));
  await field(page, "Project").fill("chi");
  await field(page, "Action").fill("projects.delete");
  await field(page, "Since (UTC)").fill("2020-01-01");
  await press(page, "Filter");
  expect(await page.getByText("ROLE_REQUIRED").count()).toBe(30);
  await follow(page, page.getByRole("link", { name: "Next page" }));
  expect(await page.locator("tbody tr").count()).toBe(2);
  await field(page, "Since (UTC)").fill("2999-01-01");
  await press(page, "Filter");
  expect(await text(page)).toContain("No record matches");
});
