import { expect, test } from "vitest";
import { fromFields, toFields } from "../../functions/console/projects/rtl-fields.ts";
import { withHeldEngine } from "../jobs/helpers.ts";
import { expectAccessible } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { heldEngine, poolRunner, settled, submissionFor } from "../support/jobs.ts";
import { consoleSession } from "../support/providers.ts";
import { designWith } from "../tests/helpers.ts";
import { follow, open, texts } from "./project-pages.ts";

test("a search of a large project goes on to a rare word, or says that there is none", async () => {
  const files = Object.fromEntries(Array.from({ length: 1100 }, (_, at) => [`a/${at}.txt`, "common"]));
  const project = await newProject({ ...files, "z.txt": "a rare word" });
  const { get } = await consoleSession(project.organization);
  const search = async (query) =>
    (await get(`/console/projects/${project.projectId}/search?query=${query}`)).text();
  const found = await search("rare");
  expect(found).toContain("<mark>rare</mark>");
  expect(found).not.toContain("Next page");
  expect(await search("absent")).toContain("No matches.");
  expect(await search("common")).toContain("Next page");
});

test.each([
  { top: "top", includeDirs: ["b", "a"], defines: { A: true, B: 2, C: "x=y", D: "" }, passOn: "finish" },
  { defines: { OFF: false }, parameters: { TEXT: "12", REAL: 1.5 }, sources: [], top: " padded" },
])("the RTL fields give back exactly what they were given: %j", (rtl) => {
  const { fields, rest } = toFields(rtl);
  expect(fromFields({ ...fields, rtl: JSON.stringify(rest) })).toEqual(rtl);
});

test("the top and the include folders are fields that offer the project's own, and no other key is lost", async () => {
  const project = await newProject({ ...designWith("a_tb"), "inc/defs.svh": "" });
  const read = async () => succeeded(await project.call("workspace.settings.get"));
  const update = async (patch) =>
    succeeded(
      await project.call("workspace.settings.update", {
        patch,
        settingsVersion: (await read()).settingsVersion,
      }),
    );
  const kept = { passOn: "finish", defines: { OFF: false } };
  await update({ other: 1, rtl: kept });
  const page = await open(project, "settings");
  const offered = (label) =>
    page.getByLabel(label).evaluate(({ list }) => [...list.options].map(({ value }) => value));
  expect(await offered("Top module")).toEqual(["a_tb", "dut"]);
  expect(await offered("Add a folder")).toEqual(["inc", "rtl", "tb"]);
  await page.getByLabel("Top module").fill("dut");
  await page.getByLabel("Add a folder").fill("rtl");
  await page.getByRole("checkbox", { name: "inc" }).check();
  await page.getByLabel("Parameters").fill("WIDTH");
  await follow(page, "button", "Save RTL settings");
  expect(await texts(page, ".field:has([name=parameters]) .mistake")).toEqual([
    expect.stringContaining("number"),
  ]);
  await expectAccessible(page);

  await page.getByLabel("Parameters").fill("WIDTH=8");
  await follow(page, "button", "Save RTL settings");
  const rtl = { ...kept, top: "dut", includeDirs: ["inc", "rtl"], parameters: { WIDTH: 8 } };
  expect((await read()).settings).toEqual({ other: 1, rtl });
  await update({ rtl: { top: "a_tb" } });
  await follow(page, "button", "Save RTL settings");
  expect(await page.getByRole("alert").innerText()).toContain('was "dut", and is now "a_tb"');
});

test("a queued job says that no runner is there, keeps the focus on Cancel as it starts, and is free if cancelled", async () => {
  const project = await withHeldEngine();
  const { organization, call } = project;
  const waiting = async (jobId) => succeeded(await call("jobs.status", { jobId })).waiting;
  const estimates = [await call("jobs.estimate"), await call("jobs.estimate")];
  await project.runner.stop();
  await eventually(async () => (await call("jobs.estimate")).reason).toBeDefined();
  const [dropped, kept] = estimates.map((estimate) => submissionFor(estimate));
  for (const submission of [dropped, kept]) succeeded(await call("jobs.submit", submission));
  expect(await waiting(kept.jobId)).toMatch(/No runner.*`bondpad runner`/);
  succeeded(await call("jobs.cancel", { jobId: dropped.jobId }));
  await settled(call, dropped.jobId);

  const page = await open(project, `jobs/${kept.jobId}`);
  await page.clock.install();
  await page.reload();
  expect(await page.locator(".notice").innerText()).toMatch(/No runner.*bondpad runner/);
  await page.getByRole("button", { name: "Cancel job" }).focus();
  const engine = heldEngine();
  await poolRunner(organization, [engine]);
  await eventually(() => engine.runs).toHaveLength(1);
  expect(await waiting(kept.jobId)).toBeUndefined();
  await page.clock.runFor(3000);
  await page.getByText("Running", { exact: true }).waitFor();
  expect(await texts(page, ":focus")).toEqual(["Cancel job"]);
  expect(await texts(page, ".notice")).toEqual([]);

  await page.goto(`${organization.origin}/console/usage`);
  expect(await texts(page, "[aria-label=Ledger] td:nth-child(3)")).toEqual(["1 credit reserved", "No cost"]);
  for (const name of ["AI", "AI policy", "Slack"]) {
    await follow(page, "link", name);
    expect(await texts(page, ".sidebar [aria-current]")).toEqual([name]);
  }
});
