import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listPaths } from "../../files/helpers.ts";
import { commitIn, save, wholePatch } from "../../support/git.ts";
import { succeeded } from "../../support/http.ts";
import { checkoutWith, newFolder, servedCheckout, serveFolder, WRITE } from "./helpers.ts";

const unsupported = (words) => ({
  code: "NOT_SUPPORTED_HERE",
  details: { status: 501 },
  message: expect.stringContaining(words),
});

test("the user's Git and the tools take turns on one checkout", async () => {
  const local = await servedCheckout({ "a.sv": "base\n" });
  succeeded(await local.call("git.switch", { branch: "topic", create: true }));
  const commit = await commitIn(local, { "a.sv": "topic\n", 'sp ace/"é.sv': "x\n" }, "From a tool");
  expect(local.git("log", "-1", "--format=%H %an %s")).toBe(`${commit} Local Author From a tool`);
  expect(local.git("status", "--porcelain")).toBe("");
  local.git("switch", "-");
  local.commit({ "a.sv": "main\n" });
  local.git("gc", "--quiet");

  expect(await local.call("git.merge", { ref: "topic" })).toMatchObject({ conflicts: ["a.sv"] });
  expect([1, 2, 3].map((stage) => local.git("show", `:${stage}:a.sv`))).toEqual(["base", "main", "topic"]);
  local.git("merge", "--abort");
  expect(await local.call("git.status")).toMatchObject({ merging: null, total: 0 });
  local.attempt(["merge", "topic"]);
  expect(await local.call("git.status")).toMatchObject({
    merging: commit,
    entries: [{ index: "conflicted" }, { index: "added" }],
  });
  await commitIn(local, { "a.sv": "both\n" });
  expect(local.git("rev-parse", "HEAD^2")).toBe(commit);
  expect(local.git("status", "--porcelain") + local.git("fsck", "--strict", "--no-dangling")).toBe("");

  local.git("switch", "--detach");
  const detached = await commitIn(local, { "a.sv": "detached\n" });
  expect(await local.call("git.status")).toMatchObject({ branch: "HEAD", head: detached });
  expect(local.git("rev-parse", "main")).toBe(local.git("rev-parse", "HEAD~"));
});

test("a switch that cannot lock the index leaves the files as they were", async () => {
  const local = await servedCheckout({ a: "main" });
  local.git("switch", "--create", "topic");
  local.commit({ a: "topic", b: "" });
  writeFileSync(join(local.folder, ".git/index.lock"), "");
  expect((await local.call("git.switch", { branch: "main" })).error).toMatchObject({
    code: "UNAVAILABLE",
    applied: "no",
  });
  rmSync(join(local.folder, ".git/index.lock"));
  expect(local.git("status", "--porcelain", "--branch")).toBe("## topic");
});

test("a merge whose autostash holds the user's work is left for Git to end", async () => {
  const local = await servedCheckout({ a: "base\n", mine: "old" });
  local.git("switch", "--create", "topic");
  local.commit({ a: "topic\n" });
  local.git("switch", "main");
  local.commit({ a: "main\n" });
  local.write({ mine: "uncommitted" });
  local.attempt(["merge", "--autostash", "topic"]);
  const refused = { code: "GIT_CONFLICT", applied: "no", message: expect.stringContaining("autostash") };
  expect((await local.call("git.merge", { abort: true })).error).toMatchObject(refused);
  expect(readFileSync(join(local.folder, "a"), "utf8")).toContain("<<<<<<<");
  succeeded(await local.call("git.stage", { paths: ["a"] }));
  expect((await local.call("git.commit", { message: "Merge" })).error).toMatchObject(refused);
  local.git("merge", "--abort");
  expect(readFileSync(join(local.folder, "mine"), "utf8")).toBe("uncommitted");
});

test("a reset to ORIG_HEAD undoes a merge, and no more", async () => {
  const local = await servedCheckout({ a: "" });
  local.git("reset", "--hard");
  local.git("switch", "--create", "topic");
  local.commit({ b: "" });
  local.git("switch", "main");
  const before = local.commit({ c: "" });
  expect(await local.call("git.merge", { ref: "topic" })).toMatchObject({ outcome: "merged" });
  expect(local.git("rev-parse", "ORIG_HEAD")).toBe(before);
  expect(local.git("reflog", "-1", "--format=%gs")).toBe("bondpad: git.merge");
});

test("a Latin-1 name is never renamed by a commit or in the index", async () => {
  const local = await servedCheckout({ "doc/a": "", "rtl/a": "" });
  writeFileSync(Buffer.from(join(local.folder, "doc/café"), "latin1"), "text");
  local.git("add", "--all");
  const refused = unsupported("caf? is not UTF-8");
  expect((await local.call("git.unstage", { paths: ["."] })).error).toMatchObject(refused);
  expect((await local.call("git.commit", { message: "Add" })).error).toMatchObject(refused);
  local.commit({});
  await commitIn(local, { "rtl/a": "elsewhere" });
  local.write({ "doc/a": "beside it" });
  succeeded(await local.call("git.stage", { paths: ["."] }));
  expect((await local.call("git.commit", { message: "Edit" })).error).toMatchObject(refused);
  expect(local.git("status", "--porcelain")).toBe("M  doc/a");
});

test("a file that Git keeps in another encoding is not checked out in the wrong one", async () => {
  const local = await servedCheckout({ ".gitattributes": "a working-tree-encoding=UTF-16LE", a: "1\0" });
  local.git("branch", "old");
  local.commit({ a: "2\0" });
  expect((await local.call("git.switch", { branch: "old" })).error).toMatchObject(unsupported("UTF-16LE"));
  expect(readFileSync(join(local.folder, "a"), "utf16le")).toBe("2");
});

test("no program that the checkout names is run", async () => {
  const checkout = checkoutWith({ "a.sv": "a\n", "big.bin": "b\n", ".gitattributes": "*.bin filter=mark\n" });
  const mark = join(newFolder(), "ran");
  const script = { executable: `#!/bin/sh\ntouch ${mark}\n` };
  const hooks = ["pre-commit", "post-commit", "post-checkout", "reference-transaction", "post-index-change"];
  checkout.write(Object.fromEntries(hooks.map((hook) => [`.git/hooks/${hook}`, script])));
  for (const key of ["core.fsmonitor", "filter.mark.clean", "filter.mark.process", "diff.external"])
    checkout.git("config", key, join(checkout.folder, ".git/hooks/pre-commit"));
  const local = await serveFolder(checkout.folder, WRITE);
  await commitIn(local, { "a.sv": "b\n" });
  succeeded(await local.call("git.switch", { branch: "old", create: true, from: "HEAD~" }));
  await save(local, { "big.bin": "c\n" });
  expect(await wholePatch(local)).toContain("+c");
  expect((await local.call("git.stage", { paths: ["."] })).error).toMatchObject(unsupported("filter mark"));
  expect(existsSync(mark)).toBe(false);
});

test("submodules, converted line ends, hidden edits and shallow history are as Git sees them", async () => {
  const origin = checkoutWith({ ".gitattributes": "*.txt eol=crlf\n", "a.txt": "a\n", hidden: "1" });
  origin.commit({ hidden: "2" });
  const local = checkoutWith();
  local.git("pull", "--depth=1", `file://${origin.folder}`, "main");
  local.git("clone", origin.folder, "vendor");
  local.git("add", "vendor");
  local.write({ "a.txt": "a\r\n", later: "text" });
  local.git("add", "--intent-to-add", "later");
  const served = await serveFolder(local.folder, WRITE);
  expect(await listPaths(served)).toContain("vendor/a.txt");
  expect((await served.call("git.status")).entries).toEqual([
    { path: "later", index: null, worktree: "untracked" },
    { path: "vendor", index: "added", worktree: null },
  ]);
  expect(await served.call("git.blame", { path: "a.txt" })).toMatchObject({
    ranges: [{ commit: origin.git("rev-parse", "HEAD") }],
    note: expect.stringContaining("shallow"),
  });
  expect((await served.call("git.blame", { path: "vendor/a.txt" })).error.message).toContain(
    "in the submodule vendor",
  );
  await commitIn(served, { "a.txt": "b\r\n", hidden: "3" });
  expect(local.git("cat-file", "-s", "HEAD:a.txt")).toBe("2");
  expect(local.git("status", "--porcelain")).toBe("");
  expect((await served.call("git.history")).commits).toHaveLength(2);

  local.commit({ "back\\slash": "1" });
  local.write({ "back\\slash": "changed" });
  expect(await served.call("git.stage", { paths: ["."] })).toMatchObject({ changed: 0 });

  local.git("update-index", "--assume-unchanged", "hidden");
  local.write({ hidden: "mine" });
  expect(
    (await served.call("git.switch", { branch: "old", create: true, from: "HEAD~2" })).error.details.paths,
  ).toEqual(["hidden"]);
  expect(readFileSync(join(local.folder, "hidden"), "utf8")).toBe("mine");
});

test.each(["true", "input", "false"])(
  "with core.autocrlf %s, line ends go in and out as Git's own do",
  async (setting) => {
    const names = ["plain", "auto", "dos", "unix", "raw"];
    const all = (text) => Object.fromEntries(names.map((name) => [name, text]));
    const local = await servedCheckout({ ...all("a\nb\n"), committed: "a\r\nb\r\n" });
    local.commit({ ".gitattributes": "auto text=auto\ndos eol=crlf\nunix text eol=lf\nraw -text\n" });
    local.git("switch", "-c", "other");
    local.commit(all("a\nc\n"));
    local.git("config", "core.autocrlf", setting);
    const onDisk = () => names.map((name) => readFileSync(join(local.folder, name), "utf8"));
    local.git("switch", "main");
    const asGitWrites = onDisk();
    local.git("switch", "other");
    succeeded(await local.call("git.switch", { branch: "main" }));
    expect(onDisk()).toEqual(asGitWrites);
    expect(local.git("status", "--porcelain")).toBe("");

    local.write({ dos: "a\r\nd\r\n", committed: "a\r\nd\r\n" });
    const { patch } = await local.call("git.patch");
    expect(patch.match(/^[-+][a-d]\r?\n/gm)).toEqual(["-b\r\n", "+d\r\n", "-b\n", "+d\n"]);
    succeeded(await local.call("git.stage", { paths: ["."] }));
    expect([":committed", ":dos"].map((name) => local.git("cat-file", "-s", name))).toEqual(["6", "4"]);
  },
);

test("what cannot be done here is a 501 that says what to do", async () => {
  const plain = await serveFolder(newFolder(), WRITE);
  expect((await plain.call("git.status")).error).toMatchObject(unsupported("git init"));
  expect((await plain.call("git.transfer", { operation: "fetch" })).error).toMatchObject(
    unsupported("git fetch"),
  );
  const withoutGit = await servedCheckout({ a: "" }, [], { variables: { PATH: newFolder() } });
  expect((await withoutGit.call("git.status")).error).toMatchObject(unsupported("git is not installed"));
  expect(await listPaths(withoutGit)).toEqual(["a"]);
});

test("a merge follows renames and the checkout's own attributes, and leaves Git all three sides", async () => {
  const text = (first, last) => `${first}\n${"wire a;\n".repeat(20)}${last}\n`;
  const local = await servedCheckout({ "a.sv": text(0, 0), "rom.hex": `:\n${text(0, 0)}` });
  writeFileSync(join(local.folder, ".git/info/attributes"), "*.hex binary\n");
  local.git("switch", "--create", "topic");
  local.commit({ "a.sv": null, "b.sv": text(1, 0), "rom.hex": `:\n${text(1, 0)}` });
  local.git("switch", "-");
  local.commit({ "a.sv": text(2, 0), "rom.hex": `:\n${text(0, 2)}` });

  expect(await local.call("git.merge", { ref: "topic" })).toMatchObject({ conflicts: ["b.sv", "rom.hex"] });
  const stages = local.git("ls-files", "--stage");
  succeeded(await local.call("git.merge", { abort: true }));
  expect(local.git("status", "--porcelain")).toBe("");
  local.attempt(["merge", "topic"]);
  expect(stages).toBe(local.git("ls-files", "--stage"));
});

test("blame takes no file outside a sparse checkout for renamed, and says when Git converts a file", async () => {
  const text = "wire a;\nwire b;\nwire c;\n";
  const local = checkoutWith({ ".gitattributes": "id.v ident\n", "a/id.v": "// $Id$\n", "b/old.v": text });
  local.git("sparse-checkout", "set", "a");
  local.write({ "a/id.v": null, "a/new.v": text });
  local.git("restore", "a/id.v");
  const served = await serveFolder(local.folder);
  expect((await served.call("git.blame", { path: "a/new.v" })).ranges).toMatchObject([{ commit: null }]);
  expect((await served.call("git.blame", { path: "a/id.v" })).note).toContain("Give ref HEAD");
});
