import { expect, test } from "vitest";
import { newApp } from "../edge/oauth/app.ts";
import { expectAccessible, newPage, signedInPage } from "../support/browser.ts";
import { newOrganization } from "../support/gateway.ts";

const PHONE = { viewport: { width: 390, height: 700 } };

test.each(["light", "dark"])(
  "consent in %s shows no ticked tool under an unticked scope",
  async (colorScheme) => {
    const organization = await newOrganization();
    const page = await signedInPage(organization, undefined, { ...PHONE, colorScheme });
    await page.goto((await newApp(organization)).authorizeUrl());
    expect(await page.getByLabel("projects.delete").isVisible()).toBe(true);
    await page.getByLabel("cloud.write").uncheck();
    expect(await page.getByLabel("projects.delete").isVisible()).toBe(false);
    await expectAccessible(page);
  },
);

test("the sign-in page says when an app led there", async () => {
  const organization = await newOrganization();
  const page = await newPage();
  await page.goto(`${organization.origin}/console/devices`);
  expect(await page.locator("main").innerText()).not.toContain("An app");
  await page.goto((await newApp(organization)).authorizeUrl());
  expect(await page.locator("main").innerText()).toContain("An app");
});

test("a phone's navigation takes three lines, and a row's button stands at its end", async () => {
  const organization = await newOrganization();
  const page = await signedInPage(organization, undefined, PHONE);
  await page.goto(`${organization.origin}/console/admin/accounts`);
  const tops = await page
    .locator(".sidebar nav a")
    .evaluateAll((links) => links.map((link) => link.offsetTop));
  expect(new Set(tops).size).toBe(3);

  await page.setViewportSize({ width: 1280, height: 700 });
  await page.goto(`${organization.origin}/console/devices`);
  const [table, button] = await Promise.all(
    ["table", "td button"].map((selector) => page.locator(selector).first().boundingBox()),
  );
  expect(table.x + table.width - button.x - button.width).toBeLessThan(20);
});

test("a missing project is explained without naming a tool", async () => {
  const organization = await newOrganization();
  const page = await signedInPage(organization);
  await page.goto(`${organization.origin}/console/projects/${crypto.randomUUID()}/files`);
  expect(await page.getByRole("alert").innerText()).toContain("you are not a member");
});
