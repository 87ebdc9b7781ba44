import { expect, test } from "vitest";
import { SESSION_LIFE } from "../../shared/access/sign-in.ts";
import { newPage, signedInPage } from "../support/browser.ts";
import { newOrganization, succeeded } from "../support/gateway.ts";
import { follow } from "./project-pages.ts";

const expire = ({ sql }, where) => sql(`UPDATE connections SET expires_at = 1 WHERE ${where}`);
const textOf = (page) => page.locator("main").innerText();

test("an expired link, token and session each name the cause and the next step", async () => {
  const organization = await newOrganization();
  const newLink = async () => succeeded(await organization.admin("users/sign-in-link")).signInUrl;
  const late = await newLink();
  await expire(organization, "kind = 'link'");
  const page = await newPage();
  await page.goto(late);
  expect(await page.getByRole("alert").innerText()).toMatch(/has expired.*Ask an administrator/);
  expect(await textOf(page)).not.toContain("session has ended");

  await page.goto(await newLink());
  const token = await organization.connect({ name: "Laptop" });
  await page.goto(`${organization.origin}/console/devices`);
  expect(await textOf(page)).toContain("Laptop");
  await expire(organization, "name = 'Laptop'");
  expect((await token.call("projects.list")).error.message).toMatch(/expired.*new one in the console/);
  await page.reload();
  expect(await textOf(page)).not.toContain("Laptop");

  // A browser that dropped the cookie with its session could not be told why it is signed out.
  const [cookie] = (await page.context().cookies()).filter(({ name }) => name.includes("session"));
  expect(cookie.expires * 1000).toBeGreaterThan(Date.now() + 2 * SESSION_LIFE);
  await expire(organization, "kind = 'session'");
  await page.reload();
  expect(await textOf(page)).toMatch(/session has ended: it was over 14 days old.*out\. Sign in again/);
  await page.goto(await newLink());
  expect(page.url()).toBe(`${organization.origin}/console/devices`);
});

test("a form that is sent after its session ended says that it was not saved", async () => {
  const organization = await newOrganization();
  const { projectId } = await organization.newProject();
  const page = await signedInPage(organization);
  await page.goto(`${organization.origin}/console/projects/${projectId}/settings`);
  await expire(organization, "kind = 'session'");
  await follow(page, "button", "Save RTL settings");
  expect(await textOf(page)).toContain("What you just sent was not saved. Sign in again.");
});
