import { describe, expect, test } from "vitest";
import { newProject, succeeded } from "../support/gateway.ts";
import { cloneOf, commitIn, save, stateOf, worked } from "../support/git.ts";

const lines = (changed = {}) =>
  Array.from({ length: 12 }, (_, at) => `${changed[at] ?? `wire w${at};`}\n`).join("");
const FILES = { "a.sv": lines(), "b.sv": "b\n", "rom.bin": "\0one", ".gitignore": "*.log\n" };

const refusal = (reason) => ({ error: { code: "GIT_CONFLICT", details: { reason } } });

/** A project, and the draft `d` of its owner. */
async function withDraft(committed = FILES) {
  const project = await newProject();
  const head = committed && (await commitIn(project, committed));
  const call = (tool, args?) => project.call(tool, { draft: "d", ...args });
  const version = async () => succeeded(await call("workspace.manifest.get")).manifestVersion;
  let isBegun = false;
  async function change(files) {
    const changes = [];
    for (const [path, content] of Object.entries(files)) {
      const file = await call("workspace.files.stat", { path, draft: isBegun ? "d" : undefined });
      const kind = content === null ? { op: "delete" } : { op: "write", content };
      changes.push({ ...kind, path, fileVersion: file.version ?? null });
    }
    succeeded(await call("workspace.files.apply", { changes }));
    isBegun = true;
  }
  return {
    project,
    head,
    call,
    change,
    version,
    merge: async () => call("drafts.merge", { draftVersion: await version() }),
    submit: (rest?) => call("drafts.submit", { title: "Mend", ...rest }),
    saved: async (path) => String(await project.bytes(path)),
    status: async () => succeeded(await project.call("git.status")).entries,
    filesOf: async (commit) =>
      succeeded(await project.call("git.show", { commit })).files.map(({ path }) => path),
  };
}

describe("a merge", () => {
  test("is one commit of the draft's changes, by its author, and one change to undo", async () => {
    const { project, head, status, saved } = await withDraft();
    const [author, merger] = [await project.newMember("editor"), await project.newMember("editor")];
    const [byAuthor, byMerger] = [project.callAs(author), project.callAs(merger)];
    const changes = ["new.sv", "run.log"].map((path) => ({
      op: "write",
      path,
      fileVersion: null,
      content: path,
    }));
    const draftVersion = succeeded(
      await byAuthor("workspace.files.apply", { draft: "d", changes }),
    ).manifestVersion;
    await save(project, { "a.sv": "staged", "b.sv": "unstaged" });
    await project.call("git.stage", { paths: ["a.sv"] });
    const before = await status();

    expect(await byMerger("drafts.merge", { draft: "d", draftVersion })).toMatchObject({
      error: { code: "ROLE_REQUIRED" },
    });
    const { url } = succeeded(
      await byAuthor("drafts.submit", { draft: "d", title: "Add one", body: "Why.\n\nVia: Other" }),
    );
    expect(await byMerger("drafts.discard", { draft: "d" })).toMatchObject({
      error: { code: "ROLE_REQUIRED" },
    });
    const stale = await byMerger("drafts.merge", { draft: "d", draftVersion: "0".repeat(64) });
    expect(stale).toMatchObject({ error: { code: "MANIFEST_CONFLICT" } });
    const merged = succeeded(await byMerger("drafts.merge", { draft: "d", draftVersion }));
    expect(merged).toMatchObject({ branch: "main", changed: 2, note: expect.stringContaining("run.log") });
    expect([await status(), await saved("run.log")]).toEqual([before, "run.log"]);

    const [listed] = succeeded(await project.call("drafts.list", { state: "merged" })).drafts;
    expect(listed).toMatchObject({ draft: "d", title: "Add one", url, user: { id: author.userId } });
    const clone = await cloneOf(project);
    clone.git("fsck", "--strict");
    const shown = (format) => clone.git("log", "-1", `--format=${format}`);
    expect(shown("%H %P %ae %s")).toBe(`${merged.commit} ${head} ${listed.user.email} Add one`);
    expect(shown("%ce")).not.toBe(listed.user.email);
    expect(shown("%(trailers:only)")).toBe(
      `Via: ${listed.via}\nMerged-by: ${shown("%cn <%ce>")}\nMerged-via: ${listed.via}`,
    );
    expect(clone.git("diff", "--name-only", "HEAD~")).toBe("new.sv");
    expect(clone.git("branch", "--remotes", "--list", "*drafts*")).toBe("");
    expect(clone.git("log", "-1", "--format=%(trailers:only)", head)).toMatch(/^Via: .+$/);

    const [{ changeId }] = succeeded(await project.call("workspace.changes.list")).changes;
    succeeded(await project.call("workspace.changes.undo", { changeId }));
    expect(await status()).toContainEqual({ path: "new.sv", index: null, worktree: "deleted" });
    expect(await project.call("workspace.files.stat", { path: "run.log" })).toHaveProperty("error");
  });

  test.each(["from its base", "unstaged", "staged"])(
    "commits nothing beside changes that are %s",
    async (kind) => {
      const { project, head, change, merge, saved } = await withDraft();
      if (kind === "from its base") await save(project, { "a.sv": lines({ 0: "other" }) });
      await change({
        "a.sv": lines({ ...(kind === "from its base" && { 0: "other" }), 9: "mine" }),
        "c.sv": "c",
      });
      if (kind !== "from its base") await save(project, { "a.sv": lines({ 0: "other" }) });
      if (kind === "staged") await project.call("git.stage", { paths: ["a.sv"] });
      expect(await merge()).toMatchObject({
        commit: null,
        note: expect.stringMatching(/nothing was committed.* a\.sv\./),
      });
      expect([await saved("a.sv"), await saved("c.sv")]).toEqual([lines({ 0: "other", 9: "mine" }), "c"]);
      expect(await project.call("git.status")).toMatchObject({ head });
    },
  );

  test.each([false, true])(
    "commits no folder in place of a file whose deletion is uncommitted (staged: %s)",
    async (staged) => {
      const { project, change, merge } = await withDraft();
      await save(project, { "b.sv": null });
      if (staged) await project.call("git.stage", { paths: ["."] });
      await change({ "b.sv/c.sv": "c" });
      expect(await merge()).toMatchObject({ commit: null, note: expect.stringContaining("to b.sv.") });
    },
  );

  test("makes a project's first commit, and refuses an empty draft", async () => {
    const { project, change, merge, submit, filesOf } = await withDraft(null);
    await save(project, { "other.sv": "x" });
    await change({ "a.sv": "a" });
    await change({ "a.sv": null });
    expect([await merge(), await submit()]).toMatchObject([refusal("empty_draft"), refusal("empty_draft")]);
    await change({ "a.sv": "a" });
    expect(await filesOf(succeeded(await merge()).commit)).toEqual(["a.sv"]);
  });

  test("waits for its own branch and for a merge in progress, and moves only when told to", async () => {
    const { project, head, call, change, merge, filesOf } = await withDraft();
    await commitIn(project, { "b.sv": "main\n" });
    await change({ "a.sv": "mine" });
    await project.call("git.switch", { branch: "side", create: true, from: head });
    await commitIn(project, { "b.sv": "side\n" });
    expect([await merge(), await call("drafts.update")]).toMatchObject([
      refusal("other_branch"),
      refusal("other_branch"),
    ]);
    succeeded(await call("drafts.update", { branch: "side" }));
    await project.call("git.merge", { ref: "main" });
    expect(await merge()).toMatchObject(refusal("merge_in_progress"));
    await project.call("git.merge", { abort: true });
    expect(await filesOf(succeeded(await merge()).commit)).toEqual(["a.sv"]);
  });

  test("needs room for its commit, and counts the draft's content no longer", async () => {
    const { project, change, merge, submit } = await withDraft();
    const allow = async (workspaceBytes) =>
      succeeded(await project.organization.admin("policy/update", { workspaceBytes }));
    await change({ "large.sv": "x".repeat(100_000) });
    await allow(150_000);
    const full = { error: { code: "STORAGE_LIMIT_EXCEEDED" } };
    expect([await merge(), await submit()]).toMatchObject([full, full]);
    expect(await project.call("drafts.list")).toMatchObject({ drafts: [{ state: "open", title: null }] });
    await allow(210_000);
    succeeded(await merge());
  });

  test("never turns a submodule's bad content into a hash", async () => {
    const { project, change, merge } = await withDraft();
    const clone = await cloneOf(project);
    clone.git("update-index", "--add", "--cacheinfo", `160000,${"1".repeat(40)},ip`);
    clone.git("commit", "--message", "Add a submodule");
    worked(await clone.talk("push"));
    await change({ ip: "no hash" });
    await commitIn(project, { "b.sv": "later" });
    expect(await merge()).toMatchObject({ error: { code: "INVALID_ARGUMENT", details: { path: "ip" } } });
  });
});

test("conflicts change nothing, and those that an update leaves hold the draft until they are resolved", async () => {
  const { project, call, change, merge, submit, saved } = await withDraft();
  await change({ "a.sv": lines({ 3: "mine" }), "rom.bin": "\0mine" });
  await commitIn(project, { "a.sv": lines({ 3: "theirs" }), "rom.bin": "\0theirs", "c.sv": "c" });
  const before = await stateOf(project);
  expect(await merge()).toMatchObject({
    error: { details: { reason: "draft_conflicts", paths: ["a.sv", "rom.bin"] } },
  });
  expect((await stateOf(project)).slice(0, 3)).toEqual(before.slice(0, 3));

  expect(await call("drafts.update")).toMatchObject({
    reasons: [
      { kind: "content", paths: ["a.sv"] },
      { kind: "binary", paths: ["rom.bin"], message: expect.stringContaining("The draft's is kept") },
    ],
  });
  const marked = lines({ 3: "<<<<<<< drafts/d\nmine\n=======\ntheirs\n>>>>>>> saved files" });
  expect(await call("workspace.files.read", { path: "a.sv" })).toMatchObject({ content: marked });
  await commitIn(project, { "c.sv": "later" });
  const held = refusal("unresolved_conflicts");
  expect([await merge(), await submit(), await call("drafts.update")]).toMatchObject([held, held, held]);

  await change({ "a.sv": null, "moved.sv": marked });
  const resolved = ["rom.bin", "moved.sv"];
  expect(await call("drafts.update", { resolved })).toMatchObject({ conflicts: ["moved.sv"], changed: 0 });
  await change({ "moved.sv": lines({ 3: "both" }) });
  expect(await merge()).toMatchObject({ commit: expect.any(String) });
  expect([await saved("rom.bin"), await saved("c.sv")]).toEqual(["\0mine", "later"]);
});

describe("a submitted draft's branch", () => {
  test("is fetched by Git, moves only forward, and is nobody else's to move", async () => {
    const { project, head, call, change, submit } = await withDraft();
    await save(project, { "a.sv": lines({ 0: "uncommitted" }), "b.sv": "uncommitted\n" });
    await change({ "a.sv": lines({ 0: "uncommitted", 9: "mine" }), "b.sv": "built on\n", "run.log": "x" });
    const first = succeeded(await submit());
    expect(first.note).toMatch(/to a\.sv, which its commit lacks.* also holds .* b\.sv .*run\.log/);
    expect(await submit()).toMatchObject({ commit: first.commit });
    const clone = await cloneOf(project);
    expect(clone.git("rev-parse", "origin/drafts/d^")).toBe(head);
    expect(`${clone.git("show", "origin/drafts/d:a.sv")}\n`).toBe(lines({ 9: "mine" }));
    expect(await project.call("git.show", { commit: "drafts/d" })).toMatchObject({ parents: [head] });

    const base = await commitIn(project, { "c.sv": "c" });
    succeeded(await call("drafts.update"));
    const second = succeeded(await submit());
    expect(second.note).not.toMatch(/uncommitted/);
    worked(await clone.talk("fetch", "origin", "drafts/d"));
    clone.git("fsck", "--strict");
    expect(clone.git("log", "-1", "--format=%H %P", "FETCH_HEAD")).toBe(
      `${second.commit} ${first.commit} ${base}`,
    );
    expect(clone.git("diff", "--name-only", base, "FETCH_HEAD")).toBe("a.sv\nb.sv");

    clone.git("switch", "drafts/d");
    clone.commit({ "x.sv": "x" });
    for (const refspec of ["drafts/d", ":drafts/d"])
      expect(await clone.talk("push", "origin", refspec)).toMatchObject({
        ok: false,
        output: expect.stringContaining("belongs to a draft"),
      });
    expect(await project.call("git.switch", { branch: "drafts/d" })).toMatchObject(refusal("branch_exists"));

    succeeded(await project.call("git.switch", { branch: "old", create: true, from: head }));
    expect(await call("drafts.update", { branch: "old" })).toMatchObject(refusal("other_branch"));
    succeeded(await call("drafts.discard"));
    expect(await clone.talk("ls-remote", "origin", "*drafts*")).toEqual({ ok: true, output: "" });
  });

  test.each(["drafts/d", "drafts"])("leaves a user's branch %s as it is", async (branch) => {
    const { project, head, call, change, submit } = await withDraft();
    await project.call("git.switch", { branch, create: true });
    await change({ "a.sv": "mine" });
    const { commit, note } = succeeded(await submit());
    expect(note).toContain("fetch refs/drafts/d");
    const clone = await cloneOf(project);
    worked(await clone.talk("fetch", "origin", "drafts/d"));
    expect(clone.git("rev-parse", "FETCH_HEAD", `origin/${branch}`)).toBe(`${commit}\n${head}`);
    succeeded(await call("drafts.discard"));
    expect(await project.call("git.status")).toMatchObject({ branch, head });
  });
});
