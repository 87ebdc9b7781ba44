import { readdirSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { Home, writeFiles } from "../cli/harness.ts";
import { expectUsable, newPage } from "../support/browser.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { commitIn, save } from "../support/git.ts";
import { runSync } from "../support/shell.ts";
import { follow, open, texts } from "./project-pages.ts";

const listed = (page, name) =>
  page.getByRole("table", { name, exact: true }).locator("td > a").allInnerTexts();
const alert = (page) => page.getByRole("alert").innerText();
const call = async (project, tool, args = {}) => succeeded(await project.call(tool, args));

async function contentOf(project, path) {
  const { content } = await project.call("workspace.files.read", { path, encoding: "base64" });
  return content === undefined ? null : Buffer.from(content, "base64").toString("latin1");
}

test("a new, changed, deleted or staged file is discarded alone, and undo brings it back", async () => {
  const project = await newProject();
  await commitIn(project, { changed: "1", deleted: "1", staged: "1", twice: "1", kept: "1" });
  await save(project, { changed: "2", deleted: null, staged: "2", twice: "2", kept: "2", added: "2" });
  await call(project, "git.stage", { paths: ["staged", "twice"] });
  await save(project, { twice: "3" });
  const page = await open(project, "changes");

  for (const [button, path, before, after] of [
    ["Discard added", "added", "2", null],
    ["Discard changed", "changed", "2", "1"],
    ["Discard deleted", "deleted", null, "1"],
    ["Discard staged staged", "staged", "2", "1"],
    ["Discard twice", "twice", "3", "2"],
  ]) {
    await follow(page, "button", button);
    expect(await contentOf(project, path)).toBe(after);
    await follow(page, "button", "Undo");
    expect(await contentOf(project, path)).toBe(before);
  }

  await follow(page, "button", "Discard staged twice");
  expect(await page.locator("main").innerText()).toContain("not its staged version");
  expect(await contentOf(project, "twice")).toBe("3");
  await follow(page, "button", "Discard both");
  expect(await listed(page, "Staged")).toEqual([]);
  expect(await listed(page, "Not staged")).toEqual(["added", "changed", "deleted", "kept", "staged"]);

  await save(project, { kept: "unseen" });
  await follow(page, "button", "Discard kept");
  expect(await alert(page)).toContain("File kept: modified and not staged, with other content");
  expect(await contentOf(project, "kept")).toBe("unseen");
});

test("a commit takes only what the page showed, and else shows the change and asks again", async () => {
  const project = await newProject();
  await commitIn(project, { a: "1" });
  await save(project, { a: "2", b: "1" });
  await call(project, "git.stage", { paths: ["a"] });
  const page = await open(project, "changes");
  await page.getByLabel("Message").fill("Mine");
  async function expectAskedAgain(change) {
    const { head } = await call(project, "git.status");
    await follow(page, "button", "Commit");
    expect(await alert(page)).toContain(change);
    expect(await page.getByLabel("Message").inputValue()).toBe("Mine");
    expect(await call(project, "git.status")).toMatchObject({ head });
  }

  await call(project, "git.stage", { paths: ["b"] });
  await expectAskedAgain("Staged: was 1 file (a), and is now 2 files (a, b)");
  await save(project, { b: "2" });
  await call(project, "git.stage", { paths: ["b"] });
  await expectAskedAgain("Staged: 2 files (a, b), with other content");
  await call(project, "git.switch", { branch: "other", create: true });
  await expectAskedAgain("Branch: was main, and is now other");
  await commitIn(project, { c: "1" });
  await expectAskedAgain("Last commit: was");

  await save(project, { d: "1" });
  await call(project, "git.stage", { paths: ["d"] });
  await expectAskedAgain("Staged: was none");
  await follow(page, "button", "Commit");
  expect(await texts(page, "h2")).toEqual(["Mine", "1 changed file"]);
});

test("the message stays, a mistake in it stands beside it, and a form sent twice commits once", async () => {
  const project = await newProject({ a: "1", b: "1", c: "1" });
  const page = await open(project, "changes");
  const message = page.getByLabel("Message");
  const typed = "\nFirst <b>\n\nBody";
  await message.fill(typed);
  for (const button of ["Stage all", "Unstage b", "Discard b", "Undo", "Unstage all", "Stage a"]) {
    await follow(page, "button", button);
    expect(await message.inputValue()).toBe(typed);
  }
  await call(project, "git.unstage", { paths: ["a"] });
  await page.reload();
  expect(await listed(page, "Staged")).toEqual([]);
  await follow(page, "button", "Stage a");

  await message.fill("x".repeat(5000));
  await follow(page, "button", "Commit");
  expect(await texts(page, ".field .mistake, .notice")).toEqual([
    "Message is over 4,096 bytes of UTF-8. Shorten it.",
  ]);
  expect(await message.inputValue()).toHaveLength(5000);

  await message.fill("Once");
  const form = await page.locator("#commit-form").evaluate((one) => Object.fromEntries(new FormData(one)));
  const sent = await Promise.all([1, 2].map(() => page.request.post(page.url(), { form })));
  const { commits } = await call(project, "git.history");
  expect(commits).toHaveLength(1);
  for (const response of sent) expect(response.url()).toContain(commits[0].commit);
});

test("ignored files are listed as such, the newest first", async () => {
  const project = await newProject();
  await commitIn(project, { ".gitignore": "build/\n" });
  const changes = Array.from({ length: 60 }, (_, n) => ({
    op: "write",
    path: `build/${n}`,
    content: "",
    fileVersion: null,
  }));
  for (const part of [changes.slice(0, 30), changes.slice(30)])
    await call(project, "workspace.files.apply", { changes: part });
  await save(project, { "build/z.svh": "`define SKIP\n" });
  const page = await open(project, "changes");
  expect((await texts(page, ".changed td:first-child"))[0]).toBe("build/z.svh ignored");
  expect(await page.locator("main").innerText()).toContain("the newest 50 of 61 files");
  await follow(page, "button", "Discard build/z.svh");
  expect(await contentOf(project, "build/z.svh")).toBe(null);
});

test("a merge is aborted, or each kind of conflict is resolved and committed", async () => {
  const project = await newProject();
  const versions = (side, clean = "old") => ({
    "each.v": Buffer.from(`${side}1\n// \xb5\n2\n3\n4\n5\n${side}2\n6\n7\n8\n9\n${clean}\n`, "latin1"),
    "edit.v": `top\r\n${side}\r\n`,
    "whole.v": `${side}\n`,
    "image.bin": `\0${side}`,
    "gone.v": side === "theirs" ? null : `${side}\n`,
  });
  await commitIn(project, versions("base"));
  await call(project, "git.switch", { branch: "topic", create: true });
  await commitIn(project, versions("theirs", "new"));
  await call(project, "git.switch", { branch: "main" });
  await commitIn(project, versions("ours"));

  await call(project, "git.merge", { ref: "topic" });
  const page = await open(project, "changes");
  await follow(page, "button", "Abort the merge");
  expect((await call(project, "git.status")).merging).not.toBe(null);
  await follow(page, "button", "Abort the merge");
  expect(await call(project, "git.status")).toMatchObject({ merging: null, total: 0 });

  await call(project, "git.merge", { ref: "topic" });
  await page.goto(page.url());
  await follow(page, "link", "Resolve each.v");
  await expectUsable(page);
  await page.getByRole("radiogroup").first().getByLabel("Theirs").check();
  await page.getByRole("radiogroup").last().getByLabel("Both").check();
  await follow(page, "button", "Resolve with these choices");
  expect(await contentOf(project, "each.v")).toBe(
    "theirs1\n// \xb5\n2\n3\n4\n5\nours2\ntheirs2\n6\n7\n8\n9\nnew\n",
  );

  await follow(page, "link", "Resolve edit.v");
  await follow(page, "button", "Resolve with this text");
  expect(await alert(page)).toContain("Line 2 still has a conflict marker");
  await page.getByLabel("Text").fill("top\nmine\n");
  await follow(page, "button", "Resolve with this text");
  expect(await contentOf(project, "edit.v")).toBe("top\r\nmine\r\n");

  for (const [path, button, content] of [
    ["whole.v", "Take ours", "ours\n"],
    ["image.bin", "Take theirs", "\0theirs"],
    ["gone.v", "Take theirs: delete the file", null],
  ]) {
    await follow(page, "link", `Resolve ${path}`);
    await follow(page, "button", button);
    expect(await contentOf(project, path)).toBe(content);
  }
  await follow(page, "button", "Commit");
  expect(await call(project, "git.status")).toMatchObject({ merging: null, total: 0 });
  expect((await call(project, "git.history")).commits[0].parents).toHaveLength(2);
});

test("a served folder without Git gets a baseline, which gives way to the folder's later history", async () => {
  const home = new Home();
  onTestFinished(() => home.remove());
  const folder = home.folder("chip", { "a.v": "1\n", "b.v": "1\n", notes: "1\n" });
  const first = await home.serve([folder, "--no-runner"]);
  const { projectId } = first;
  expect(readdirSync(folder)).toEqual(["a.v", "b.v", "notes"]);
  await first.stop();

  writeFiles(folder, { "a.v": "2\n" });
  const server = await home.serve([folder, "--no-runner"]);
  const page = await newPage();
  await page.goto(server.signInUrl);
  await page.goto(`${server.url}/console/projects/${projectId}/changes`);
  expect(await texts(page, ".changed td:first-child")).toEqual(["a.v modified"]);

  writeFiles(folder, { "b.v": "2\n" });
  for (const args of [
    ["init", "--initial-branch=trunk"],
    ["add", "a.v", "b.v"],
    ["commit", "--message=Own"],
  ])
    expect(runSync(["git", ...args], { cwd: folder }).status).toBe(0);
  expect((await home.run(["push", folder, "--json"])).json).toMatchObject({
    conflicts: [],
    deleted: 0,
    history: { sent: true, projectBranch: "trunk" },
  });
  expect(await server.call("git.status", { projectId })).toMatchObject({
    entries: [{ path: "notes", index: null, worktree: "untracked" }],
  });
  expect(await server.call("git.refs", { projectId })).toMatchObject({
    refs: [{ name: "bondpad-baseline" }, { name: "trunk" }],
  });
});
