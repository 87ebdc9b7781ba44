import { expect, test } from "vitest";
import { MiB } from "../../shared/base/limits.ts";
import { expectUsable } from "../support/browser.ts";
import { newProject } from "../support/gateway.ts";
import { commitIn, pushedInto, save, worked } from "../support/git.ts";
import { follow, open, texts } from "./project-pages.ts";

const TOP = "module top;\n  wire a;\n  wire b;\nendmodule\n";
const MARKUP = '<img src=x> "&" #1.sv';

const listed = (page, name) => page.getByRole("table", { name, exact: true }).locator("a").allInnerTexts();

test("an editor reviews, stages and commits, and a viewer only reads", async () => {
  const project = await newProject();
  await commitIn(project, { "rtl/top.sv": TOP, old: "1\n" });
  await save(project, {
    "rtl/top.sv": TOP.replace("wire b", "logic b"),
    old: null,
    [MARKUP]: "<img src=x>\n",
  });
  const viewer = await open(project, "changes", await project.newMember("viewer"));
  expect(await listed(viewer, "Not staged")).toEqual([MARKUP, "old", "rtl/top.sv"]);
  expect(await viewer.locator("main form").count()).toBe(0);

  const page = await open(project, "changes", await project.newMember("editor"));
  expect(await texts(page, ".secret")).toEqual([`${project.organization.origin}/git/${project.projectId}`]);
  expect(await texts(page, ".panel strong")).toEqual([MARKUP, "old", "rtl/top.sv"]);
  expect(await texts(page, ".added code")).toEqual(["+<img src=x>", "+  logic b;"]);
  expect(await texts(page, ".removed span:first-child")).toEqual(["1", "3"]);
  await follow(page, "button", "Stage all");
  await page.getByRole("button", { name: `Unstage ${MARKUP}` }).press("Enter");
  await page.getByRole("table", { name: "Not staged" }).waitFor();
  expect(await listed(page, "Staged")).toEqual(["old", "rtl/top.sv"]);
  await expectUsable(page);

  await page.getByLabel("Message").fill("Use <b>logic</b>\n\nIt is <i>clearer</i>.");
  await follow(page, "button", "Commit");
  expect(await texts(page, "h2")).toEqual(["Use <b>logic</b>", "2 changed files"]);
  expect(await texts(page, ".message")).toEqual(["It is <i>clearer</i>."]);
  await expectUsable(page);
  expect((await project.call("git.status")).entries).toMatchObject([{ path: MARKUP, worktree: "untracked" }]);
});

test("history leads from a file and from a tag to commits, page by page", async () => {
  const project = await newProject();
  const checkout = await pushedInto(project, { "rtl/top.sv": TOP, "big.bin": Buffer.alloc(2 * MiB) });
  checkout.git("tag", "v1");
  for (let round = 0; round < 50; round++)
    checkout.git("commit", "--allow-empty", `--message=Round ${round}`);
  checkout.commit({ "rtl/top.sv": `${TOP}// end\n`, notes: "1\n" }, "Close");
  const library = "1".repeat(40);
  checkout.git("update-index", "--add", "--cacheinfo", `160000,${library},lib`);
  checkout.git("commit", "--message=Add lib");
  worked(await checkout.talk("push", "--tags", "origin", "main"));

  const page = await open(project, "history");
  await follow(page, "link", "Next page");
  expect(await listed(page, "Commits")).toEqual(["Round 1", "Round 0", "First"]);
  await expectUsable(page);
  await follow(page, "link", "Branches and tags");
  await follow(page, "link", "v1");
  expect(await listed(page, "Commits")).toEqual(["First"]);
  await page.getByLabel("Branch, tag or commit").fill("nowhere");
  await follow(page, "button", "Show");
  expect(await page.getByRole("alert").innerText()).toContain("no such branch");

  for (const [name, told] of Object.entries({
    "big.bin": "too large to open",
    lib: `at commit ${library}`,
  })) {
    await follow(page, "link", "Files");
    await follow(page, "link", name);
    expect(await page.locator(".empty").innerText()).toContain(told);
  }
  for (const name of ["Files", "rtl", "top.sv", "Its history"]) await follow(page, "link", name);
  expect(await listed(page, "Commits")).toEqual(["Close", "First"]);
  await follow(page, "link", "Close");
  expect(await texts(page, ".added code")).toEqual(["+// end"]);

  await follow(page, "link", "Usage");
  const { gitByteLength } = await project.call("workspace.manifest.get");
  expect(await texts(page, "tbody td")).toContain(`${Number((gitByteLength / 1024).toFixed(1))} KiB`);
});

test("a long diff is cut, and says so", async () => {
  const project = await newProject({
    "a.v": "wire w;\n".repeat(200).replaceAll("w;", "w".repeat(900)),
    "b.v": "1\n",
  });
  const page = await open(project, "changes");
  expect(await page.getByRole("status").innerText()).toContain("Choose a file");
  await follow(page, "link", "a.v");
  expect(await page.locator(".added").count()).toBe(200);
});

test("a file with a Latin-1 comment has a diff and search hits, and its patch stays one that Git applies", async () => {
  const latin = (name) => Buffer.from(`// 5 µm\nwire ${name}; // é\n`, "latin1");
  const project = await newProject();
  await commitIn(project, { "old.v": latin("a") });
  await save(project, { "old.v": latin("changed") });
  const page = await open(project, "changes");
  expect(await texts(page, ".diff code")).toEqual([
    "@@ -1,2 +1,2 @@",
    " // 5 µm",
    "-wire a; // é",
    "+wire changed; // é",
  ]);
  expect(await page.locator("main").innerText()).toContain("shown as Latin-1");
  expect((await project.call("git.patch")).patch).toContain("GIT binary patch");

  await page.goto(page.url().replace(/changes$/, "search?query=changed"));
  expect(await texts(page, ".hit code")).toEqual(["wire changed; // é"]);
});
