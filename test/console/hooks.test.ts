import { expect, test } from "vitest";
import { withSource } from "../git/transfer-helpers.ts";
import { newHook, passingEngine, pushPayload, withHook } from "../hooks/inbound-helpers.ts";
import { SIGNERS } from "../hooks/signers.ts";
import { badgesOf, expectUsable, signedInPage } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, post } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { ENDINGS } from "../support/outcomes.ts";
import { useProviders } from "../support/providers.ts";
import { subscribedReceiver } from "../support/receiver.ts";

const world = useProviders();
const MARKUP = '<img src=x alt="CI">';

const hooksUrl = ({ organization, projectId }) =>
  `${organization.origin}/console/projects/${projectId}/hooks`;
const textOf = (page) => page.locator("main").innerText();
const reloaded = (page) => eventually(() => page.reload().then(() => textOf(page)));
const press = (page, name) => page.getByRole("button", { name }).click();

async function opened(project, person) {
  const page = await signedInPage(project.organization, person);
  await page.goto(hooksUrl(project));
  return page;
}

test("an owner adds an inbound hook, sees its secret once and its runs, and deletes it", async () => {
  const { project, remote } = await withSource(world.github, world.gateway.origin);
  await poolRunner(project.organization, [passingEngine]);
  const page = await opened(project);
  await page.getByLabel("Name").fill(MARKUP);
  await page.getByLabel("Branch").fill("a..b");
  await press(page, "Add hook");
  expect(await page.getByRole("alert").innerText()).toContain("valid Git branch name");
  expect(await page.getByLabel("Name").inputValue()).toBe(MARKUP);
  await page.getByLabel("Branch").fill("main");
  await page.getByLabel("Credits a day").fill("1");
  await press(page, "Add hook");
  await page.getByText("Copy it now").waitFor();
  const [url, secret] = await page.locator(".secret").allInnerTexts();
  await expectUsable(page);

  await page.getByRole("link", { name: "Done" }).click();
  await page.getByRole("link", { name: MARKUP }).click();
  for (const shown of ["Passed", "0 of its 1"]) {
    const body = JSON.stringify(pushPayload("github", remote.commit({ "a.txt": shown })));
    await post(url, "", body, SIGNERS.github(secret, body));
    await reloaded(page).toContain(shown);
  }
  expect(await textOf(page)).toContain("Fast-forwarded. Commit status sent.");
  expect(await page.content()).not.toContain(secret);
  await expectUsable(page);
  await page.getByRole("link", { name: "Open job" }).click();
  await page.getByRole("heading", { name: "Analyze top" }).waitFor();
  expect(await textOf(page)).toMatch(/Hook\s+<img src=x alt="CI">\s+Branch\s+main\s+Commit\s+[0-9a-f]{7}/);

  await page.getByRole("navigation", { name: "Project" }).getByText("Hooks").click();
  await page.getByText("1 of 1 credits").waitFor();
  await expectUsable(page);
  await press(page, `Delete ${MARKUP}`);
  await press(page, "Delete hook");
  await page.getByText("No inbound hooks.").waitFor();
  expect((await post(url, "")).error.code).toBe("NOT_FOUND");
});

test("a hook's runs show each outcome, and only a pass that skipped nothing is green", async () => {
  const { project, remote, hook, engine } = await withHook(world.github, world.gateway.origin, {
    runner: "held",
  });
  for (const [index, { verdict, label }] of ENDINGS.toReversed().entries()) {
    const accepted = await hook.push(remote.commit({ "n.txt": label }));
    await eventually(() => engine.runs.length).toBe(index + 1);
    engine.runs[index].finish(verdict);
    await hook.finished(accepted);
  }
  const page = await opened(project);
  await page.goto(`${hooksUrl(project)}/inbound/${hook.hookId}`);
  expect(await badgesOf(page, "tbody")).toEqual(ENDINGS.map(({ label, isGreen }) => ({ label, isGreen })));
});

test("an owner subscribes, reads the delivery log, redelivers and deletes", async () => {
  const project = await newProject({}, world.gateway.origin);
  const receiver = await subscribedReceiver(project, ["files.changed"]);
  const page = await opened(project);
  const url = `${world.github.url}/events`;
  await page.getByLabel("URL").fill(url);
  for (const box of await page.getByRole("group", { name: "Events" }).getByRole("checkbox").all())
    await box.uncheck();
  await press(page, "Add subscription");
  expect(await page.getByRole("alert").innerText()).toContain("Tick at least one");
  await page.getByLabel("job.finished").check();
  await press(page, "Add subscription");
  expect(await page.locator(".secret").innerText()).toMatch(/^whsec_/);
  await page.getByRole("link", { name: "Done" }).click();
  expect(await page.getByRole("row", { name: url }).innerText()).not.toContain("files.changed");
  await press(page, `Delete ${url}`);
  await press(page, "Delete subscription");
  await page.getByText("Deleted.").waitFor();
  expect(await textOf(page)).not.toContain(url);

  await project.add({ "a.sv": "" });
  await page.getByRole("link", { name: "/events" }).click();
  await reloaded(page).toContain("Delivered");
  await press(page, "Redeliver");
  await page.getByText("being sent again").waitFor();
  await eventually(() => receiver.taken).toEqual([receiver.taken[0], receiver.taken[0]]);
  await expectUsable(page);
});

test("an administrator sees every project's hooks and can delete one, and an editor sees none", async () => {
  const project = await newProject({}, world.gateway.origin);
  const { organization } = project;
  await newHook(project, { signature: "standard", fetch: false, name: "Nightly" });
  await subscribedReceiver(await organization.newProject(), ["job.finished"]);
  const overview = `${organization.origin}/console/admin/hooks`;

  const page = await signedInPage(organization, await organization.newPerson("admin"));
  await page.getByRole("navigation", { name: "Console" }).getByText("Hooks").click();
  await page.getByRole("row", { name: "job.finished" }).waitFor();
  await expectUsable(page);
  await page.getByRole("row", { name: "Nightly" }).getByRole("link").click();
  await page.getByText("Only the project's owners add them").waitFor();
  expect(await page.getByRole("button", { name: "Add" }).count()).toBe(0);
  await press(page, "Delete Nightly");
  await press(page, "Delete hook");
  await page.getByText("No inbound hooks.").waitFor();

  const editor = await signedInPage(organization, await project.newMember("editor"));
  for (const url of [hooksUrl(project), overview]) expect((await editor.goto(url)).status()).toBe(403);
  await editor.goto(hooksUrl(project).replace(/hooks$/, "files"));
  expect(await editor.getByRole("link", { name: "Hooks" }).count()).toBe(0);
});

test("the form makes a hook that runs some of the tests", async () => {
  const project = await newProject({}, world.gateway.origin);
  const page = await opened(project);
  await page.getByLabel("Name").fill("CI");
  await page.getByLabel("Job", { exact: true }).selectOption("test");
  await page.getByLabel("Targets").fill("{fifo,uart}_tb, lint:*");
  await page.getByLabel("Fetch from").uncheck();
  await press(page, "Add hook");
  await page.getByRole("link", { name: "Done" }).click();
  expect(await textOf(page)).toContain("on any branch");
  const { hooks } = await project.organization.admin("hooks/list", { projectId: project.projectId });
  expect(hooks).toMatchObject([{ operation: "test", targets: ["{fifo,uart}_tb", "lint:*"] }]);
});
