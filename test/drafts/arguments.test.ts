// The arguments `draft` and `ref`, through a real MCP client.
import { randomUUID } from "node:crypto";
import { unpackTar } from "modern-tar";
import { describe, expect, test } from "vitest";
import { create, numbered, remove, replace, rewrite } from "../files/helpers.ts";
import { withHeldEngine } from "../jobs/helpers.ts";
import { newProject, sha256, succeeded, tools } from "../support/gateway.ts";
import { commitIn, pushedInto, save, worked } from "../support/git.ts";
import { submissionFor } from "../support/jobs.ts";
import { callTool, mcpClient } from "../support/mcp.ts";

const draft = "fix";
const top = (mark) => `module top(input ${mark}, output y);\n  assign y = ${mark};\nendmodule\n`;
const testbench = (mark) => `module ${mark}_tb;\n  top u();\n  initial $finish;\nendmodule\n`;
const design = (mark) => ({ "top.sv": top(mark), "top_tb.sv": testbench(mark) });
const rewriteAll = (from, to) =>
  Object.entries(design(from)).map(([path, text]) => rewrite(path, text, design(to)[path]));

async function overMcp({ projectId, organization }, who = organization.owner) {
  const client = await mcpClient(who);
  const call = (name, args) => callTool(client, name, { projectId, ...args });
  return Object.assign(call, {
    apply: (changes, rest) => call("workspace.files.apply", { changes, draft, ...rest }),
    text: async (path, choice) => {
      const { content, error } = await call("workspace.files.read", { path, ...choice });
      return content ?? error.code;
    },
  });
}

const download = ({ projectId, organization }, route, query) =>
  organization.owner.get(`/api/workspace/${route}?${new URLSearchParams({ projectId, ...query })}`);

const takers = (effect) =>
  tools
    .filter((tool) => tool.group !== "drafts" && "draft" in tool.arguments.schema.shape)
    .filter((tool) => (tool.effect === "read") === (effect === "read"))
    .map(({ name }) => name);

test("every reading tool sees the files that draft and ref choose", async () => {
  const project = await newProject();
  await commitIn(project, design("committed"));
  await save(project, design("starting"));
  const call = await overMcp(project);
  succeeded(await call.apply(rewriteAll("starting", "drafted_work")));
  await save(project, design("saved"));

  const path = "top.sv";
  const size = (mark) => `"byteLength":${Object.values(design(mark)).join("").length},`;
  const version = (mark) => sha256(top(mark));
  /** Each tool's arguments, and what its reply must hold. */
  const readers = {
    "workspace.manifest.get": { args: {}, expected: size },
    "workspace.files.list": { args: {}, expected: version },
    "workspace.files.stat": { args: { path }, expected: version },
    "workspace.files.read": { args: { path }, expected: String },
    "workspace.files.view": { args: { files: [{ path }] }, expected: String },
    "sources.search": { args: { query: "assign" }, expected: String },
    "sources.hierarchy": { args: { includeTestbenches: true }, expected: String },
    "sources.outline": { args: { path }, expected: String },
    "sources.trace": { args: { module: "top", signal: "y" }, expected: String },
    "tests.list": { args: {}, expected: String },
  };
  const testedBelow = ["git.blame", "git.patch", "jobs.estimate"];
  expect(takers("read").filter((name) => !readers[name] && !testedBelow.includes(name))).toEqual([]);

  const choices = {
    saved: {},
    committed: { ref: "main" },
    drafted_work: { draft },
    starting: { draft, ref: "base" },
  };
  for (const [mark, choice] of Object.entries(choices)) {
    for (const [name, { args, expected }] of Object.entries(readers))
      expect(JSON.stringify(await call(name, { ...args, ...choice })), `${name}, ${mark}`).toContain(
        expected(mark),
      );
    expect(await (await download(project, "files/raw", { path, ...choice })).text()).toBe(top(mark));
  }
  for (const [name, { args }] of Object.entries(readers)) {
    expect((await call(name, { ...args, draft: "absent" })).error.code).toBe("NOT_FOUND");
    expect((await call(name, { ...args, draft, ref: "main" })).error.code).toBe("INVALID_ARGUMENT");
  }
  const archive = await unpackTar(await (await download(project, "archive", { draft })).bytes());
  expect(archive.map(({ header, data }) => [header.name, Buffer.from(data).toString()])).toEqual(
    Object.entries(design("drafted_work")),
  );
});

test("every changing tool changes the draft alone, and git.restore puts its files back", async () => {
  const project = await newProject();
  await commitIn(project, { a: "committed", b: "b", c: "c", d: "d", e: "e" });
  await save(project, { a: "a" });
  const [call, before] = [await overMcp(project), await project.manifestVersion()];
  const file = (path, text = path) => ({ path, fileVersion: text && sha256(text) });
  const writers = {
    "workspace.files.write": { ...file("a"), content: "written", manifestVersion: before },
    "workspace.files.edit": { ...file("b"), edits: [{ oldText: "b", newText: "edited" }] },
    "workspace.files.rename": { ...file("c"), newPath: "moved" },
    "workspace.files.delete": file("d"),
    "workspace.files.apply": { changes: [create("d/new", "new")] },
    "sources.replace": { query: "e", replacement: "replaced", files: [file("e")] },
    "git.restore": { files: [file("a", "written")], from: "HEAD" },
  };
  expect(takers("change").filter((name) => !writers[name] && !/^(?:jobs|tests)\./.test(name))).toEqual([]);
  for (const [name, args] of Object.entries(writers)) succeeded(await call(name, { ...args, draft }));
  const texts = { a: "committed", b: "edited", c: null, d: null, e: "replaced", moved: "c", "d/new": "new" };
  for (const [path, text] of Object.entries(texts))
    expect(await call.text(path, { draft })).toBe(text ?? "FILE_NOT_FOUND");
  expect(await project.manifestVersion()).toBe(before);

  const restore = (...files) => call("git.restore", { files, draft });
  expect((await restore(file("d", null))).error.code).toBe("PATH_CONFLICT");
  expect((await restore(file("b"))).error.code).toBe("FILE_VERSION_CONFLICT");
  expect((await restore(file("typo", null))).error.code).toBe("FILE_NOT_FOUND");
  expect(await restore(...Object.entries(texts).map(([path, text]) => file(path, text)))).toMatchObject({
    changed: 7,
    manifestVersion: before,
  });
});

test("a draft keeps its base through a switch, an undo and a push, and git.blame and git.patch start from it", async () => {
  const project = await newProject();
  const checkout = await pushedInto(project, { a: "one\ntwo\n", b: "b" });
  const first = checkout.git("rev-parse", "HEAD");
  const call = await overMcp(project);
  succeeded(await call.apply([rewrite("a", "one\ntwo\n", "one\n2\n")]));
  const bases = new Map();
  async function begin(name) {
    const { files, manifestVersion } = await call("workspace.files.list");
    bases.set(name, { files, manifestVersion });
    succeeded(await call.apply([create("own", name)], { draft: name }));
  }

  await begin("before-push");
  checkout.commit({ a: "pushed\n", b: null, c: "c" });
  worked(await checkout.talk("push"));
  await begin("before-switch");
  succeeded(await call("git.switch", { branch: "old", create: true, from: first }));
  await save(project, { b: "changed", d: "d" });
  await begin("before-undo");
  const [{ changeId }] = (await call("workspace.changes.list")).changes;
  succeeded(await call("workspace.changes.undo", { changeId }));
  succeeded(await call("git.switch", { branch: "main" }));
  await project.clearChanges();

  for (const [name, base] of bases) {
    expect(await call("workspace.files.list", { draft: name, ref: "base" })).toMatchObject(base);
    for (const { path, version } of base.files)
      expect(sha256(await call.text(path, { draft: name }))).toBe(version);
  }
  const commits = async (choice) =>
    (await call("git.blame", { path: "a", ...choice })).ranges.map(({ commit }) => commit);
  expect(await commits({ draft })).toEqual([first, null]);
  expect(await commits({ draft, ref: "base" })).toEqual([first]);

  succeeded(await call.apply([remove("b", "b"), create("new", "\0binary")]));
  checkout.git("checkout", first);
  checkout.feed((await call("git.patch", { draft })).patch, "apply", "--index");
  expect([checkout.git("ls-files"), checkout.git("show", ":a", ":new")]).toEqual([
    "a\nnew",
    "one\n2\n\0binary",
  ]);
  expect((await call("git.patch", { draft, staged: true })).error.code).toBe("INVALID_ARGUMENT");
});

test("members read a draft, and only its author and owners change it", async () => {
  const project = await newProject();
  const [author, editor, viewer] = await Promise.all(
    ["editor", "editor", "viewer"].map(async (role) => overMcp(project, await project.newMember(role))),
  );
  succeeded(await author.apply([create("a", "a")]));
  for (const other of [editor, viewer]) {
    expect(await other.text("a", { draft })).toBe("a");
    for (const dryRun of [false, true])
      expect((await other.apply([remove("a", "a")], { dryRun })).error.code).toBe("ROLE_REQUIRED");
  }
  succeeded(await (await overMcp(project)).apply([remove("a", "a")]));
});

test("a dry run and a refused change begin no draft, and the hundred and first is refused", async () => {
  const project = await newProject({ a: "a" });
  const call = await overMcp(project);
  succeeded(await call.apply([replace("a", "a", "a", "b")], { dryRun: true }));
  expect((await call.apply([create("b", ""), create("a", "")])).error.code).toBe("FILE_VERSION_CONFLICT");
  expect(await project.sql("SELECT * FROM drafts")).toEqual([]);

  const begin = (name, dryRun) =>
    project.call("workspace.files.apply", { changes: [create(name, "")], draft: name, dryRun });
  (await Promise.all(numbered(100, (index) => begin(`d${index}`)))).forEach(succeeded);
  for (const dryRun of [true, false])
    expect((await begin("more", dryRun)).error.code).toBe("COMPLEXITY_LIMIT_EXCEEDED");
  succeeded(await call.apply([create("again", "")], { draft: "d0" }));
});

test("a cursor and a receipt belong to their draft", async () => {
  const call = await overMcp(await newProject({ a: "", c: "" }));
  const operationId = randomUUID();
  const first = succeeded(await call.apply([create("b", "")], { operationId }));
  expect(await call.apply([create("b", "")], { operationId })).toEqual({ ...first, replayed: true });
  for (const other of ["other", undefined])
    expect((await call.apply([create("b", "")], { operationId, draft: other })).error.code).toBe(
      "OPERATION_CONFLICT",
    );

  const { nextCursor: after } = await call("workspace.files.list", { draft, limit: 1 });
  expect((await call("workspace.files.list", { draft, after })).files.map(({ path }) => path)).toEqual([
    "b",
    "c",
  ]);
  expect((await call("workspace.files.list", { after })).error.code).toBe("INVALID_CURSOR");
});

test("a call that forgets draft is told of the caller's own", async () => {
  const project = await newProject({ a: "a", b: "b" });
  const [call, other] = [await overMcp(project), await overMcp(project, await project.newMember("editor"))];
  const { manifestVersion } = await call.apply([rewrite("a", "a", "mine"), create("new", "")]);
  const forgetful = { draft: undefined };
  for (const { error } of [
    await call.apply([rewrite("a", "mine", "again")], forgetful),
    await call("workspace.files.read", { path: "new" }),
    await call("sources.search", { query: "a", manifestVersion }),
  ])
    expect(error).toMatchObject({ message: expect.stringContaining("your draft fix"), details: { draft } });
  for (const { error } of [
    await call.apply([rewrite("b", "stale", "again")], forgetful),
    await call.apply([rewrite("a", "a", "again")]),
    await other("workspace.files.read", { path: "new" }),
  ])
    expect(error.message).not.toContain("draft");
});

test("an estimate in a draft outlives a change of the saved files, but not one of the draft", async () => {
  const project = await withHeldEngine({ "top.sv": top("starting") });
  const call = await overMcp(project);
  succeeded(await call.apply([rewrite("top.sv", top("starting"), top("drafted"))]));
  const estimate = async (choice) => submissionFor(succeeded(await call("jobs.estimate", choice)));
  const [own, stale, base] = [
    await estimate({ draft }),
    await estimate({ draft }),
    await estimate({ draft, ref: "base" }),
  ];
  await save(project, { "top.sv": top("saved") });
  succeeded(await call("jobs.submit", own));
  succeeded(await call.apply([create("later", "")]));
  expect((await call("jobs.submit", stale)).error.code).toBe("ESTIMATE_STALE");
  succeeded(await call("jobs.submit", base));

  for (const [index, mark] of ["drafted", "starting"].entries()) {
    await expect.poll(() => project.engine.runs[index]).toBeDefined();
    const { job, finish } = project.engine.runs[index];
    expect(Buffer.from(job.files.get("top.sv")).toString()).toBe(top(mark));
    finish({});
  }
});

describe("the quota", () => {
  const FULL = "STORAGE_LIMIT_EXCEEDED";
  async function limited(files, workspaceBytes) {
    const project = await newProject(files);
    succeeded(await project.organization.admin("policy/update", { workspaceBytes }));
    return [project, await overMcp(project)];
  }

  test("counts a draft's changed files once, to the byte, in dry runs too, and usage shows them", async () => {
    const [project, call] = await limited({ a: "1234" }, 10);
    for (const dryRun of [true, false])
      expect((await call.apply([rewrite("a", "1234", "1234567")], { dryRun })).error.code).toBe(FULL);
    succeeded(await call.apply([rewrite("a", "1234", "12345")]));
    succeeded(await call.apply([create("b", "6")]));
    for (const name of [draft, "other", undefined])
      for (const dryRun of [true, false])
        expect((await call.apply([create("c", "7")], { draft: name, dryRun })).error.code).toBe(FULL);

    const usage = { byteLength: 4, draftByteLength: 6 };
    expect(await call("workspace.manifest.get")).toMatchObject(usage);
    expect((await call("workspace.status")).storage).toMatchObject(usage);
    expect((await project.organization.admin("usage/get")).projects).toMatchObject([usage]);

    succeeded(await project.organization.admin("policy/update", { workspaceBytes: 1 }));
    succeeded(await call.apply([rewrite("a", "12345", "1234"), remove("b", "6")]));
  });

  test("holds Git's history to what the drafts leave", async () => {
    const [, call] = await limited({ a: "1234" }, 10);
    succeeded(await call.apply([create("b", "567")]));
    expect((await call("git.stage", { paths: ["a"] })).error.code).toBe(FULL);
    succeeded(await call.apply([remove("b", "567")]));
    succeeded(await call("git.stage", { paths: ["a"] }));
  });
});
