import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { launchOptions } from "./chromium.ts";
import { succeeded } from "./gateway.ts";

const AXE = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** One for all the files that this worker runs. Playwright ends it with the worker. */
let browser;

/** A page in a browser that has no cookies yet. `options` are Playwright's, such as `viewport` or `colorScheme`. */
export async function newPage(options) {
  browser ??= chromium.launch(launchOptions());
  const context = await (await browser).newContext(options);
  context.setDefaultTimeout(15_000);
  onTestFinished(() => context.close());
  return context.newPage();
}

/** A page that is signed in to the console: as the organization's owner, or as the person given. */
export async function signedInPage(organization, person, options) {
  const { signInUrl } = succeeded(await organization.admin("users/sign-in-link", { userId: person?.userId }));
  const page = await newPage(options);
  await page.goto(signInUrl);
  return page;
}

/** Evaluating, unlike a script tag, is not stopped by the page's content security policy. */
export async function expectAccessible(page) {
  if (!(await page.evaluate("'axe' in window"))) await page.evaluate(AXE);
  // Every rule runs. Describing the elements that pass would take longer than the rules do.
  const violations = await page.evaluate(
    "axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations)",
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
}

/** Accessible in light and in dark, and no wider than a phone. */
export async function expectUsable(page) {
  await expectAccessible(page);
  const wide = page.viewportSize();
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 390, height: 800 });
  await expectAccessible(page);
  expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(390);
  await page.emulateMedia({ colorScheme: "light" });
  await page.setViewportSize(wide);
}

/** The badges within an element, by their words and the colour that the browser gives them. */
export function badgesOf(page, selector) {
  return page.locator(`${selector} .badge`).evaluateAll((badges) =>
    badges.map((badge) => {
      const { color } = badge.ownerDocument.defaultView.getComputedStyle(badge);
      const [red, green, blue] = color.match(/[\d.]+/g).map(Number);
      return { label: badge.textContent, isGreen: green > red && green > blue };
    }),
  );
}
