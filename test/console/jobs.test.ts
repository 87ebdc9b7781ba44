import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { startRunner } from "../../cli/runner/runner.ts";
import { withHeldEngine } from "../jobs/helpers.ts";
import { badgesOf, expectAccessible, expectUsable, signedInPage } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newOrganization, newProject, succeeded } from "../support/gateway.ts";
import { heldEngine, poolRunner, settled, submitJob } from "../support/jobs.ts";
import { ENDINGS, LEFT_OUT, SKIPPING } from "../support/outcomes.ts";
import { designWith, instantEngines } from "../tests/helpers.ts";

const HTML = "<img src=x onerror=alert(1)><b>bold</b>";

async function open(organization, path, person) {
  const page = await signedInPage(organization, person);
  await page.goto(`${organization.origin}/console/${path}`);
  return page;
}
const openJobs = ({ organization, projectId }, rest = "", person) =>
  open(organization, `projects/${projectId}/jobs${rest}`, person);

async function press(page, name, role = "button") {
  await page.getByRole(role, { name, exact: true }).click();
  await page.waitForLoadState();
}
const fill = (page, label, text) => page.getByLabel(label, { exact: true }).fill(text);
const textOf = (page, selector = "main") => page.locator(selector).innerText();

test("estimates a job, makes one however often it is submitted, and follows it until it is cancelled", async () => {
  const project = await withHeldEngine();
  const page = await openJobs(project);
  await fill(page, "Top module", "missing");
  await press(page, "Estimate");
  expect(await textOf(page, "[role=alert]")).toContain("missing");
  await fill(page, "Top module", "top");
  await press(page, "Estimate");
  expect(await textOf(page)).toMatch(/slang\s+1 credit\s+Job policy/);
  await expectAccessible(page);

  await project.add({ "notes.txt": "A change makes the estimate stale." });
  await press(page, "Submit");
  expect(await textOf(page, "[role=alert]")).toContain("The files changed");

  // An answer of 204 leaves the form on the page, as a slow one does.
  let first;
  const hold = async (route) => {
    first = await route.fetch({ maxRedirects: 0 });
    await route.fulfill({ status: 204 });
  };
  await page.route("**/jobs/new?*", hold, { times: 1 });
  await press(page, "Submit");
  await eventually(() => first?.status()).toBe(303);
  await press(page, "Submit");
  const { jobs } = succeeded(await project.call("jobs.list"));
  expect(jobs).toHaveLength(1);
  await page.waitForURL(`**/jobs/${jobs[0].jobId}`);

  await page.getByText("keeps itself up to date").waitFor();
  await press(page, "Cancel job");
  await settled(project.call, jobs[0].jobId);
  await page.getByText("Cancelled", { exact: true }).waitFor();
  expect(await page.locator("[data-live]").count()).toBe(0);
});

test("passes a simulation's scopes and times on from the form", async () => {
  const project = await newProject(designWith("a_tb"));
  const engines = instantEngines();
  await poolRunner(project.organization, engines);
  const page = await openJobs(project, "/new?operation=simulate");
  await fill(page, "Record scopes", "a_tb.d, a_tb.e");
  await fill(page, "Record from", "soon");
  await press(page, "Estimate");
  expect(await textOf(page, "[role=alert]")).toContain("231us");
  await fill(page, "Record from", "2us");
  await press(page, "Estimate");
  await press(page, "Submit");
  await eventually(() => engines.jobs[0]?.plan.dumpChoice).toEqual({
    scopes: ["a_tb.d", "a_tb.e"],
    from: "2us",
  });
});

test("shows a result as text, links its lines, and gives its artifacts only to those who may run jobs", async () => {
  const project = await withHeldEngine();
  const log = "A line of the log.\n".repeat(2000);
  const { jobId } = await project.finishWith({
    passed: false,
    summary: `1 error: ${HTML}`,
    diagnostics: [{ severity: "error", code: "Syntax", message: HTML, path: "top.sv", line: 1, column: 8 }],
    notElaborated: ["spare"],
    logEnd: HTML,
    artifacts: [{ name: "run.log", bytes: Buffer.from(log), truncated: false }],
  });
  const page = await openJobs(project);
  expect(await textOf(page, "tbody")).toContain(HTML);
  await expectAccessible(page);
  await press(page, "Analyze top", "link");
  expect((await textOf(page)).split(HTML)).toHaveLength(4);
  expect(await textOf(page)).toMatch(/Did not pass.*spare/s);
  await expectAccessible(page);

  const [download] = await Promise.all([page.waitForEvent("download"), press(page, "run.log", "link")]);
  expect(download.suggestedFilename()).toBe("run.log");
  expect(readFileSync(await download.path(), "utf8")).toBe(log);
  await press(page, "top.sv:1:8", "link");
  expect(await textOf(page, ":target")).toContain("module top");

  const viewer = await project.organization.newPerson();
  succeeded(await project.call("members.set", { userId: viewer.userId, role: "viewer" }));
  const other = await openJobs(project, "", viewer);
  expect(await textOf(other)).toContain("editors who may run jobs");
  expect((await other.goto(`${other.url()}/${jobId}/artifacts/run.log`)).status()).toBe(403);
});

test("a job's page shows what its kind reports", async () => {
  const project = await withHeldEngine();
  const yosys = heldEngine("yosys");
  await poolRunner(project.organization, [yosys]);
  const jobId = await submitJob(project.call, { operation: "synthesize" });
  await eventually(() => yosys.runs).toHaveLength(1);
  yosys.runs[0].finish({
    statistics: { cells: 1234, flipFlops: 56, latches: 1, latchSignals: ["top.held"] },
  });
  await settled(project.call, jobId);
  const page = await openJobs(project, `/${jobId}`);
  expect(await textOf(page)).toMatch(/Synthesize top.*Cells\s+1,234.*top\.held/s);
  await expectAccessible(page);
});

test("only a pass that skipped nothing is green, and a job's page lists what it skipped", async () => {
  const project = await withHeldEngine();
  for (const { verdict } of ENDINGS.toReversed()) await project.finishWith(verdict);
  const page = await openJobs(project);
  expect(await badgesOf(page, "tbody")).toEqual(ENDINGS.map(({ label, isGreen }) => ({ label, isGreen })));
  await page.getByRole("row", { name: "1 skipped" }).getByRole("link").click();
  await page.getByRole("heading", { name: "Skipped" }).waitFor();
  expect(await badgesOf(page, "main dl")).toEqual([{ label: "Passed, 1 skipped", isGreen: false }]);
  expect(await textOf(page, "main li:has(.message)")).toBe(`${LEFT_OUT.what}\n\n${LEFT_OUT.why}`);
  await expectUsable(page);
});

test("an estimate shows what the job would skip", async () => {
  const page = await openJobs(await withHeldEngine(SKIPPING.files));
  await press(page, "Estimate");
  expect(await textOf(page)).toMatch(SKIPPING.shown);
});

test("offers no job on an NDA-protected project", async () => {
  const project = await withHeldEngine();
  await project.protect();
  for (const rest of ["", "/new"]) {
    const page = await openJobs(project, rest);
    expect(await textOf(page)).toContain("No job can start");
    expect(await page.locator("main button").count()).toBe(0);
  }
});

test("registers a runner whose token works, and an administrator revokes it", async () => {
  const organization = await newOrganization();
  const page = await open(organization, "runners", await organization.newPerson());
  expect(await page.getByLabel("Kind").count()).toBe(0);
  await fill(page, "Runner name", "laptop");
  await press(page, "Register runner");
  await expectAccessible(page);
  const [url, token] = (await textOf(page, ".secret")).split(" ").map((word) => word.split("=")[1]);
  const runner = startRunner({ url, token }, [heldEngine()], () => {});
  await runner.online;
  await press(page, "Done", "link");
  expect(await textOf(page, "tbody")).toMatch(/laptop Personal.*Idle\s+slang/s);
  await runner.stop();
  await press(page, "Devices", "link");
  expect(await textOf(page)).toContain("laptop Personal runner");

  const admin = await open(organization, "runners");
  await fill(admin, "Runner name", "rack");
  await press(admin, "Register runner");
  await press(admin, "Done", "link");
  await expectAccessible(admin);
  await press(admin, "Revoke laptop");
  await press(admin, "Revoke runner");
  expect((await organization.admin("runners/list")).runners).toMatchObject([{ name: "rack", pool: true }]);
});

test("an administrator reads the ledger, and sets the credit limit and the job policy", async () => {
  const { organization, finishWith } = await withHeldEngine();
  await finishWith();
  const page = await open(organization, "usage");
  await fill(page, "Credit limit", "10");
  await press(page, "Set limit");
  expect(await textOf(page)).toMatch(/Used\s+1\s+Reserved\s+0\s+Left\s+9.*Chip.*Owner\s+1 credit\s+charged/s);
  await expectAccessible(page);
  await press(page, "Remove limit");
  expect((await organization.admin("credits/get")).limit).toBeNull();

  await press(page, "Tool policy", "link");
  await fill(page, "Job policy", `Ask first.\n${HTML}`);
  await fill(page, "Source bundle in KiB", "24");
  await fill(page, "Time limit in seconds", "90");
  await press(page, "Save policy");
  await expectAccessible(page);
  await press(page, "Save policy");
  expect(await organization.admin("policy/get")).toMatchObject({
    jobPolicyText: `Ask first.\n${HTML}`,
    jobPolicyVersion: 2,
    jobBundleBytes: 24 * 1024,
    jobTimeoutSeconds: 90,
  });

  const member = await open(organization, "usage", await organization.newPerson());
  expect(await textOf(member)).not.toContain("Credits");
});
