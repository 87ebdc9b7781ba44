import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { DAY, MiB } from "../../shared/base/limits.ts";
import { contents, create, move, numbered, remove, rewrite } from "../files/helpers.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, sha256, succeeded } from "../support/gateway.ts";
import { commitIn, pushedInto } from "../support/git.ts";
import { withRuntime } from "../support/runtime.ts";
import { latest, list, made, undo } from "./helpers.ts";

const idsOf = ({ changes }) => changes.map(({ changeId }) => changeId);
const isStored = async (project, content) =>
  (await project.sql(`SELECT 1 FROM blobs WHERE sha256 = '${sha256(content)}'`)).length > 0;

/** Has a saved file count as this large, which spares writing it. The benchmark `stalls` writes real ones. */
const weigh = (project, content, bytes) =>
  project.sql(`UPDATE blobs SET byte_length = ${bytes} WHERE sha256 = '${sha256(content)}';
               UPDATE manifest SET byte_length = byte_length + ${bytes - content.length}`);

test("the list names who changed what, by path and time, and leaves out what changed nothing", async () => {
  const project = await newProject({ "rtl/a": "a", "rtl.f": "f" });
  const [first, editor] = [await latest(project), await project.newMember("editor")];
  const apply = (changes, rest) => project.callAs(editor)("workspace.files.apply", { changes, ...rest });
  succeeded(await apply([rewrite("rtl.f", "f", "g")]));
  succeeded(await apply([rewrite("rtl.f", "g", "g")]));
  succeeded(await apply([create("dry", "")], { dryRun: true }));
  expect((await apply([create("x", ""), create("rtl", "")])).error.code).toBe("PATH_CONFLICT");

  const { changes, nextCursor, expiredUntil } = await list(project);
  expect([changes.length, nextCursor, expiredUntil]).toEqual([2, null, undefined]);
  expect(changes[0]).toEqual({
    changeId: expect.any(String),
    time: expect.any(String),
    user: { id: editor.userId, name: "A member", email: editor.email },
    via: "test",
    tool: "workspace.files.apply",
    fileCount: 1,
    files: [{ path: "rtl.f", before: sha256("f"), after: sha256("g") }],
  });
  expect((await list(project, { path: "rtl" })).changes).toEqual([{ ...first, files: [first.files[1]] }]);
  expect(idsOf(await list(project, { since: changes[0].time }))).toEqual([changes[0].changeId]);
  const page = await list(project, { limit: 1 });
  await made(project, create("later", ""));
  expect(await list(project, { limit: 1, cursor: page.nextCursor })).toMatchObject({
    changes: [first],
    nextCursor: null,
  });
});

test("a large change is listed in part, says so, and can be paged through and undone", async () => {
  const paths = numbered(600, (index) => `${"long/".repeat(40)}${1000 + index}`);
  const project = await newProject(Object.fromEntries(paths.map((path) => [path, path])));
  const change = await made(project, ...paths.map((path) => move(path, path, `to/${path}`)));
  expect(change).toMatchObject({ fileCount: 1200, filesTruncated: true });
  const listed = [];
  for (let cursor; cursor !== null;) {
    const page = await list(project, { changeId: change.changeId, path: "long", cursor });
    listed.push(...page.changes[0].files.map(({ path }) => path));
    cursor = page.nextCursor;
  }
  expect(listed).toEqual(paths);
  expect(await undo(project, change)).toMatchObject({ fileCount: 1200, filesTruncated: true });
  expect(String(await project.bytes(paths.at(-1)))).toBe(paths.at(-1));
});

test("a push, a switch, a merge and a restore are each one change, whose undo moves no branch", async () => {
  const project = await newProject();
  const checkout = await pushedInto(project, { a: "1\n", big: Buffer.alloc(5 * MiB), gone: "x" });
  async function expectUndone(tool, change) {
    const before = await project.manifestVersion();
    await change();
    const [logged, { head }] = [await latest(project), await project.call("git.status")];
    expect(logged.tool).toBe(tool);
    const undone = succeeded(await undo(project, logged));
    expect(undone.manifestVersion).toBe(before);
    expect((await project.call("git.status")).head).toBe(head);
    succeeded(await undo(project, undone));
  }
  const git = (tool, args) => expectUndone(tool, async () => succeeded(await project.call(tool, args)));

  checkout.commit({ a: "2\n", big: Buffer.alloc(5 * MiB, 1), gone: null, z: "z" });
  await expectUndone("git.remote.push", () => checkout.git("push", "origin", "main"));
  succeeded(await project.call("git.switch", { branch: "side", create: true }));
  await commitIn(project, { a: "3\n", side: "s" });
  await git("git.switch", { branch: "main" });
  await git("git.merge", { ref: "side" });
  await made(project, rewrite("a", "3\n", "the only copy\n"));
  await git("git.restore", { files: [{ path: "a", fileVersion: sha256("the only copy\n") }] });
});

test("what a command deleted comes back, in the terminal too, and is its user's change", async () => {
  const project = await withRuntime({ "rtl/a.sv": "the only copy\n" });
  const token = await project.organization.connect({ name: "Assistant" });
  succeeded(await project.callAs(token)("terminals.run", { command: "rm -r rtl" }));
  const change = await latest(project);
  expect(change).toMatchObject({ via: "Assistant", tool: "terminals.run", user: { name: "Owner" } });
  succeeded(await undo(project, change));
  expect((await project.run("cat rtl/a.sv")).output).toContain("the only copy");
});

test("a change expires after seven days, says so, and is freed", async () => {
  const project = await newProject({ a: "first" });
  const [old, kept] = [
    await made(project, rewrite("a", "first", "second")),
    await made(project, remove("a", "second")),
  ];
  await project.sql(`UPDATE changes SET time = time - ${7 * DAY} + iif(id = '${kept.changeId}', 600000, 0)`);
  const expiredUntil = new Date(Date.parse(old.time) - 7 * DAY).toISOString();
  async function expectExpired() {
    expect(await list(project)).toMatchObject({ changes: [{ changeId: kept.changeId }], expiredUntil });
    expect((await undo(project, old)).error).toMatchObject({
      code: "NOT_FOUND",
      message: expect.stringContaining("expired"),
    });
  }
  await expectExpired();
  await project.sql("UPDATE timers SET due = 0 WHERE task = 'expireChanges'");
  await project.sql("ALARM");
  await expectExpired();
  expect(await isStored(project, "first")).toBe(false);
  expect(
    await project.sql("SELECT due - time AS wait FROM timers, changes WHERE task = 'expireChanges'"),
  ).toEqual([{ wait: 7 * DAY }]);
  succeeded(await undo(project, kept));
});

test("the newest 256 MiB are kept, and a larger change says that it is not, and evicts nothing", async () => {
  const project = await newProject({ a: "a", b: "b", c: "c", huge: "huge", small: "1" });
  for (const content of ["a", "b", "c"]) await weigh(project, content, 100 * MiB);
  const removals = [];
  for (const path of ["a", "b", "c"]) removals.unshift(await made(project, remove(path, path)));
  expect((await list(project)).changes).toEqual(removals.slice(0, 2));
  await eventually(() => isStored(project, "a")).toBe(false);

  const renamed = await made(project, move("huge", "huge", "moved"));
  await weigh(project, "huge", 257 * MiB);
  const large = await made(project, remove("moved", "huge"), remove("small", "1"));
  expect(large).toMatchObject({ fileCount: 2, tooLargeToUndo: true });
  expect(await isStored(project, "huge")).toBe(false);
  expect((await undo(project, large, { paths: ["small"] })).error.message).toContain("too large to keep");
  expect((await undo(project, renamed, { paths: ["huge"] })).error.message).toContain("too large to keep");
  expect(await undo(project, removals[1])).toMatchObject({ files: [{ path: "b", after: sha256("b") }] });
});

test("only an owner clears it, and a reset does", async () => {
  const project = await newProject({ a: "secret" });
  const { projectId, slug, organization } = project;
  const change = await made(project, rewrite("a", "secret", "plain"));
  const editor = await project.newMember("editor");
  expect((await editor.admin("projects/clear-changes", { projectId })).error.code).toBe("ROLE_REQUIRED");
  expect(await project.clearChanges()).toMatchObject({ cleared: 2 });
  expect(await isStored(project, "secret")).toBe(false);
  expect(await list(project)).toMatchObject({ changes: [], expiredUntil: change.time });
  for (const changeId of [change.changeId, randomUUID()])
    expect((await undo(project, { changeId })).error.code).toBe("NOT_FOUND");

  succeeded(await undo(project, await made(project, remove("a", "plain"))));
  expect(await contents(project)).toEqual({ a: "plain" });
  succeeded(await organization.admin("projects/reset", { projectId, confirm: slug }));
  expect((await list(project, { generation: 2 })).changes).toEqual([]);
  expect(await project.sql("SELECT id FROM blobs UNION SELECT change FROM change_files")).toEqual([]);
});

test("a path's list says when it may lack changes", async () => {
  const project = await newProject({ "a.v": "a" });
  expect((await list(project, { path: "a.v" })).note).toBeUndefined();
  expect((await list(project, { path: "*.v" })).note).toContain("not a pattern");
  await made(project, move("a.v", "a", "b.v"));
  expect((await list(project, { path: "b.v" })).note).toContain("renamed");
});
