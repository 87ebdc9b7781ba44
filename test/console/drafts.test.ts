import { expect, test } from "vitest";
import { change, draft, reviewOf } from "../drafts/review-helpers.ts";
import { badgesOf, expectUsable } from "../support/browser.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { poolRunner } from "../support/jobs.ts";
import { designWith, instantEngines } from "../tests/helpers.ts";
import { follow, open, texts } from "./project-pages.ts";

const LONG = Array.from({ length: 80 }, (_, at) => `line ${at + 1}\n`).join("");
const submit = async ({ call }, title) => succeeded(await call("drafts.submit", { draft, title }));

async function merge(page) {
  await follow(page, "button", "Merge");
  await follow(page, "button", "Merge all the same");
}

test("a comment follows its line, and a merge takes only what the page showed", async () => {
  const project = await newProject({ ...designWith("a_tb"), "notes.txt": LONG });
  await poolRunner(
    project.organization,
    instantEngines(() => ({ skipped: [] })),
  );
  succeeded(await project.call("git.stage", { paths: ["."] }));
  succeeded(await project.call("git.commit", { message: "Start" }));
  const edited = LONG.replace("line 40", "line forty");
  await change(project, { "notes.txt": edited });
  await submit(project, "<b>First</b>");
  const viewer = await open(project, "drafts/1", await project.newMember("viewer"));
  expect(await viewer.locator("main form, .diff a").count()).toBe(0);

  const page = await open(project, "drafts/1");
  expect(await page.getByText("line 30").isVisible()).toBe(false);
  await page.locator(".diff summary").first().click();
  await follow(page, "link", "Comment on line 30");
  await page.locator("#line-comment textarea").fill("<img src=x>");
  await follow(page, "button", "Add comment");
  await follow(page, "link", "Run the checks");
  await follow(page, "button", /^Run for \d+ credits?$/);
  await eventually(() => page.reload().then(() => texts(page, "[data-live]"))).toEqual([]);
  expect(await texts(page, ".diff aside .message")).toEqual(["<img src=x>"]);
  await expectUsable(page);

  await change(project, { "notes.txt": `new\n${edited}`, "rtl/dut.v": "module dut(output q); endmodule\n" });
  expect((await reviewOf(project)).comments).toMatchObject([
    { line: 31, lineText: "line 30", changed: false },
  ]);
  await follow(page, "button", "Merge");
  expect(await page.getByRole("alert").innerText()).toMatch(/Nothing was (?:done|merged)/);
  expect(await page.locator("#warnings").innerText()).toMatch(
    /changed since it was submitted[^]*Out of date/,
  );
  expect((await badgesOf(page, ".checks")).filter(({ isGreen }) => isGreen)).toEqual([]);
  await submit(project, "Second");
  await merge(page);
  expect(await page.getByRole("alert").innerText()).toContain("was “<b>First</b>”, and is now “Second”");
  await follow(page, "button", "Merge");
  expect(await page.locator("main").innerText()).toContain("Checks: 2 out of date.");
  expect((await reviewOf(project)).state).toBe("submitted");
  await follow(page, "button", "Merge all the same");
  await page.getByText("Merged as").waitFor();
  const [{ changeId }] = succeeded(await project.call("workspace.changes.list")).changes;
  succeeded(await project.call("workspace.changes.undo", { changeId }));
  await page.reload();
  await page.getByText("later undone in the saved files").waitFor();

  await change(project, { "other.txt": "1\n" });
  await page.reload();
  expect(await texts(page, ".draft-title")).toEqual(["Second"]);
});

test("a conflict is shown and brought into the draft, and a discard asks first", async () => {
  const project = await newProject({ "a.txt": "1\n" });
  await change(project, { "a.txt": "2\n", "long.txt": LONG.repeat(30) });
  const { version } = succeeded(await project.call("workspace.files.read", { path: "a.txt" }));
  succeeded(await project.write("a.txt", "3\n", { fileVersion: version }));
  const page = await open(project, "drafts/1");
  expect(await page.getByRole("alert").innerText()).toContain("a.txt: against the saved files");
  expect(await page.getByRole("button", { name: "Merge" }).count()).toBe(0);
  const alone = await page.request.get(
    new URL(await page.getByText("Open this file alone").getAttribute("href"), page.url()).href,
  );
  expect((await alone.text()).match(/class="line added"/g)).toHaveLength(2400);

  await change(project, { "long.txt": null });
  await page.reload();
  await follow(page, "button", "Update from the saved files");
  await follow(page, "button", "Update the draft");
  expect(await page.getByRole("alert").innerText()).toContain("left unresolved in the draft");
  await follow(page, "button", "Discard");
  expect((await reviewOf(project)).state).toBe("open");
  await follow(page, "button", "Discard");
  await page.getByText("discarded it").waitFor();
  expect((await reviewOf(project)).state).toBe("discarded");
});

test("another editor can decide on a draft only once it is submitted, and cannot discard it", async () => {
  const project = await newProject({ "a.txt": "1\n" });
  await change(project, { "a.txt": "2\n" });
  const page = await open(project, "drafts/1", await project.newMember("editor"));
  expect(await texts(page, "main button")).toEqual([]);
  await submit(project, "Two");
  await page.reload();
  expect(await texts(page, "main button")).toEqual(["Comment", "Return with this comment", "Merge"]);

  await page.getByLabel("Comment", { exact: true }).fill("Why two?");
  await change(project, { "a.txt": "3\n" });
  await follow(page, "button", "Return with this comment");
  expect(await page.getByRole("alert").innerText()).toContain("Nothing was done");
  await follow(page, "button", "Return with this comment");
  await page.getByText("Returned.").waitFor();
  expect(await texts(page, "main button")).toEqual(["Comment"]);
  expect(await reviewOf(project)).toMatchObject({ state: "open", comments: [{ text: "Why two?" }] });
});
