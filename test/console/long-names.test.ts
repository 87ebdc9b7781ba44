import { expect, test } from "vitest";
import { newHook } from "../hooks/inbound-helpers.ts";
import { signedInPage } from "../support/browser.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { instantEngines, testbench } from "../tests/helpers.ts";

const long = (letter, length = 100) => letter.repeat(length);

async function projectWithLongNames() {
  const [bench, path, draft] = [`${long("m")}_tb`, `${long("d")}/${long("f")}.svh`, long("w", 64)];
  const files = {
    "dut.v": "module dut(output q); endmodule\n",
    [`${bench}.v`]: testbench(bench),
    [path]: "a\n",
  };
  const project = await newProject(files);
  const { organization, projectId } = project;
  const call = async (name, args) => succeeded(await project.call(name, args));
  const admin = async (route, body) => succeeded(await organization.admin(route, body));
  await call("projects.update", { name: long("P"), description: long("D", 300) });
  const { userId } = await admin("users/create", {
    role: "member",
    name: long("U"),
    email: `${long("e", 60)}@example.com`,
  });
  await call("members.set", { userId, role: "editor" });
  await organization.connect({ name: long("T"), projectId });
  await admin("runners/create", { name: long("R") });
  await newHook(project, { name: long("H"), signature: "standard", fetch: false, branch: long("b") });
  await call("git.stage", { paths: ["."] });
  await call("git.commit", { message: long("C") });
  await call("git.switch", { branch: long("b"), create: true });
  await call("workspace.files.apply", {
    draft,
    changes: [{ op: "write", path: `${path}.txt`, fileVersion: null, content: "b" }],
  });
  await poolRunner(organization, instantEngines());
  await call("tests.run");
  await call("tests.run", { draft });
  await call("drafts.submit", { draft, title: long("S") });
  await project.add({ [`${long("u")}.txt`]: "a" });
  return project;
}

/** Runs in the page. Lists text and controls that reach out of a box around them, unless that box cuts or scrolls code. */
function overflows() {
  const { document, getComputedStyle, innerWidth } = globalThis;
  const found = document.documentElement.scrollWidth > innerWidth ? ["the page"] : [];
  for (const element of document.querySelectorAll(
    "body *:not(svg *, .visually-hidden, .skip, option, textarea, input, select)",
  )) {
    const excess = element.scrollWidth - element.clientWidth;
    if (element.clientWidth === 0 || excess <= 1) continue;
    const { overflowX, textOverflow } = getComputedStyle(element);
    if (textOverflow === "ellipsis" || element.matches(".scroller, .code-block, .sidebar nav p")) continue;
    // A phone scrolls a table of many columns, but by less than a long name's width.
    if (overflowX === "auto" && innerWidth < 600 && excess < 450) continue;
    found.push(`${element.localName}.${element.className} by ${excess}: ${element.textContent.slice(0, 40)}`);
  }
  return found.slice(-2);
}

/** Addresses that differ only in IDs, paths and the values of their query show the same page. */
const kindOf = ({ pathname, searchParams }) =>
  pathname
    .replace(/files\/.*\..*/, "files/FILE")
    .replace(/[0-9a-f_-]{36,}/g, "ID")
    .replace(/(\w)\1{50,}[^/]*/g, "$1") + [...searchParams.keys()].slice(0, 1).join();

test("no page lets a long name run out of its box, wide or narrow", async () => {
  const { organization, projectId } = await projectWithLongNames();
  const page = await signedInPage(organization);
  const starts = [
    "",
    "/slack",
    `/projects/${projectId}/search?query=a`,
    `/projects/${projectId}/jobs/new?operation=simulate`,
  ];
  const pages = new Map(
    starts.map((path) => new URL(`${organization.origin}/console${path}`)).map((url) => [kindOf(url), url]),
  );
  const faults = [];
  for (const [kind, url] of pages) {
    await page.goto(url.href);
    for (const width of page.viewportSize().width === 390 ? [390, 1280] : [1280, 390]) {
      await page.setViewportSize({ width, height: 800 });
      faults.push(...(await page.evaluate(overflows)).map((fault) => `${kind} at ${width}: ${fault}`));
    }
    for (const href of await page
      .locator("a[href^='/console']")
      .evaluateAll((all) => all.map((a) => a.getAttribute("href")))) {
      const next = new URL(href, url);
      if (!pages.has(kindOf(next)) && !/raw|download|artifact|export/.test(href))
        pages.set(kindOf(next), next);
    }
  }
  expect(faults).toEqual([]);
  expect(pages.size).toBeGreaterThan(35);

  // The measure does see a name that cannot wrap.
  await page.goto(`${organization.origin}/console/projects/${projectId}/files`);
  await page.locator("h1").evaluate((heading) => heading.classList.add("nowrap"));
  expect(await page.evaluate(overflows)).not.toEqual([]);
}, 180_000);
