import { expect, test } from "vitest";
import { badgesOf, expectUsable } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { heldEngine, poolRunner } from "../support/jobs.ts";
import { finishTests, touchTest, TWO_TESTS } from "../support/targets.ts";
import { follow, open, texts } from "./project-pages.ts";

const HTML = "ERROR: <img src=x onerror=alert(1)>";
const LOG = Array.from({ length: 500 }, (_, index) => (index === 299 ? HTML : `cycle ${index + 1}`));
const FAILURE = {
  passed: false,
  summary: HTML,
  failureLines: [{ line: 300, text: HTML }],
  artifacts: [{ name: "simulation.log", bytes: Buffer.from(LOG.join("\n")), truncated: false }],
};

test("runs the tests once, leads from a failure to its log, and cancels a run", async () => {
  const project = await newProject(TWO_TESTS);
  const engine = heldEngine("icarus");
  await poolRunner(project.organization, [engine]);
  const page = await open(project, "tests");
  await follow(page, "link", "Run all");
  expect(await page.locator("dl").innerText()).toMatch(/To run\s+2 targets[^]*Cost\s+\d+ credits/);
  expect(await project.sql("SELECT id FROM test_runs")).toEqual([]);
  const confirm = () => page.getByRole("button", { name: "Run for" }).click();

  // An answer of 204 leaves the form on the page, as a slow one does.
  let first;
  const hold = async (route) => {
    first = await route.fetch({ maxRedirects: 0 });
    await route.fulfill({ status: 204 });
  };
  await page.route("**/tests/new", hold, { times: 1 });
  await confirm();
  await eventually(() => first?.status()).toBe(303);
  await confirm();
  await page.waitForURL("**/tests/runs/*");
  expect(await project.sql("SELECT id FROM test_runs")).toHaveLength(1);
  await page.getByText("keeps itself up to date").waitFor();
  await finishTests(engine, { fifo_tb: {}, uart_tb: FAILURE });
  await eventually(() => page.reload().then(() => texts(page, "[data-live]"))).toEqual([]);
  expect((await texts(page, "tbody tr"))[0]).toContain(HTML);
  await expectUsable(page);

  await follow(page, "link", "Log of uart_tb");
  expect(await texts(page, ".marked code")).toEqual([HTML]);
  await expectUsable(page);
  await page.getByLabel("Search the log").fill("CYCLE 499");
  await follow(page, "button", "Search");
  expect(await texts(page, ".marked code")).toEqual(["cycle 499"]);

  await follow(page, "link", "Tests");
  const fifoBadge = async () => (await badgesOf(page, "[aria-label=Targets]"))[0];
  expect(await fifoBadge()).toEqual({ label: "Passed", isGreen: true });
  const { settingsVersion } = succeeded(await project.call("workspace.settings.get"));
  const patch = { rtl: { passOn: "finish" } };
  succeeded(await project.call("workspace.settings.update", { settingsVersion, patch }));
  await page.reload();
  expect((await texts(page, "tbody tr"))[0]).toContain("Settings have changed since");
  await touchTest(project, "fifo_tb");
  await page.reload();
  expect(await fifoBadge()).toEqual({ label: "Passed", isGreen: false });
  expect((await texts(page, "tbody tr"))[0]).toContain("Files have changed since");
  await expectUsable(page);

  await follow(page, "link", "Run fifo_tb");
  await confirm();
  await eventually(() => engine.runs).toHaveLength(3);
  await follow(page, "button", "Cancel run");
  await eventually(() => page.reload().then(() => texts(page, ".card .badge"))).toEqual(["Cancelled"]);
});

test("only those who may cancel are offered it, and a job of another release's kind is shown", async () => {
  const project = await newProject(TWO_TESTS);
  await poolRunner(project.organization, [heldEngine("icarus")]);
  const { runId, results } = succeeded(await project.call("tests.run", { waitSeconds: 0 }));
  const editor = await project.newMember("editor");
  succeeded(await project.call("members.set", { userId: editor.userId, role: "editor", runtime: true }));
  const page = await open(project, `tests/runs/${runId}`, editor);
  expect(await texts(page, "main button")).toEqual([]);
  await project.sql("UPDATE jobs SET operation = 'route', engine = 'nextpnr'");
  await follow(page, "link", "Jobs");
  await follow(page, "link", `route ${results[0].target}`);
  expect(await texts(page, "main dd")).toContain("nextpnr");
  expect(await texts(page, "main button")).toEqual([]);
});

test("a viewer sees the targets or the mistake that hides them, and nothing of their runs", async () => {
  const project = await newProject(TWO_TESTS);
  const { runId } = succeeded(await project.call("tests.run"));
  const page = await open(project, "tests", await project.newMember("viewer"));
  expect(await texts(page, "main th")).toEqual(["Target"]);
  expect((await texts(page, "tbody tr"))[0]).toMatch(/fifo_tb[^]*Needs a connected runner/);
  expect(await texts(page, "main button")).toEqual([]);
  expect((await page.goto(`${page.url()}/runs/${runId}`)).status()).toBe(403);

  const path = "bondpad.json";
  const { version } = succeeded(await project.call("workspace.files.read", { path }));
  const content = '{\n  "targets": {\n    "a": { "operation": "simulat" }\n  }\n}\n';
  succeeded(await project.call("workspace.files.write", { path, fileVersion: version, content }));
  await page.goBack();
  await follow(page, "link", "Open line 3 of bondpad.json");
  expect(await texts(page, ".source > :target code")).toEqual([content.split("\n")[2]]);
});
