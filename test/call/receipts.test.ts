import { randomUUID } from "node:crypto";
import { beforeEach, expect, test } from "vitest";
import { newProject, sha256, succeeded } from "../support/gateway.ts";

let project, edit;
beforeEach(async () => {
  project = await newProject({ "a.sv": "a" });
  edit = {
    path: "a.sv",
    fileVersion: sha256("a"),
    edits: [{ oldText: "a", newText: "aa" }],
    operationId: randomUUID(),
  };
});

test("a repeat gets the first result, though versions have moved on", async () => {
  const first = succeeded(await project.call("workspace.files.edit", edit));
  await project.add({ "b.sv": "b" });
  const again = {
    ...edit,
    operationId: edit.operationId.toUpperCase(),
    edits: [{ newText: "aa", oldText: "a" }],
  };
  expect(await project.callAs(await project.organization.connect())("workspace.files.edit", again)).toEqual({
    ...first,
    replayed: true,
  });
  expect(String(await project.bytes("a.sv"))).toBe("aa");
});

test("twenty repeats at once run once", async () => {
  const args = { name: "Once", operationId: randomUUID() };
  const replies = await Promise.all(Array.from({ length: 20 }, () => project.call("projects.create", args)));
  expect(new Set(replies.map((reply) => reply.projectId)).size).toBe(1);
  expect(replies.filter((reply) => reply.replayed)).toHaveLength(19);
});

test("the same ID with other arguments is a conflict", async () => {
  succeeded(await project.call("workspace.files.edit", edit));
  const { error } = await project.call("workspace.files.edit", {
    ...edit,
    edits: [{ oldText: "a", newText: "b" }],
  });
  expect(error.code).toBe("OPERATION_CONFLICT");
});

test("another user's call with the same ID is their own", async () => {
  succeeded(await project.call("workspace.files.edit", edit));
  const { error } = await project.callAs(await project.newMember("editor"))("workspace.files.edit", edit);
  expect(error.code).toBe("FILE_VERSION_CONFLICT");
});

test("a refused call and a dry run store nothing", async () => {
  expect((await project.call("workspace.files.edit", { ...edit, path: "b.sv" })).error.code).toBe(
    "FILE_NOT_FOUND",
  );
  succeeded(await project.call("workspace.files.edit", { ...edit, dryRun: true }));
  expect(succeeded(await project.call("workspace.files.edit", edit)).replayed).toBeUndefined();
});

test("access and the NDA guard are checked before a replay", async () => {
  const editor = await project.newMember("editor");
  const repeat = () => project.callAs(editor)("workspace.files.edit", edit);
  succeeded(await repeat());
  await project.protect();
  expect((await repeat()).error.code).toBe("NDA_PROJECT_PROTECTED");
  succeeded(await project.call("members.set", { userId: editor.userId, role: "viewer" }));
  expect((await repeat()).error.code).toBe("ROLE_REQUIRED");
});

test("a receipt lasts a day, and is then removed", async () => {
  succeeded(await project.call("workspace.files.edit", edit));
  await project.sql("UPDATE receipts SET expires_at = expires_at - 23 * 3600000");
  expect((await project.call("workspace.files.edit", edit)).replayed).toBe(true);
  await project.sql("UPDATE receipts SET expires_at = expires_at - 3600000; UPDATE timers SET due = 0");
  expect((await project.call("workspace.files.edit", edit)).error.code).toBe("FILE_VERSION_CONFLICT");
  await project.sql("ALARM");
  expect(await project.sql("SELECT 1 FROM receipts")).toEqual([]);
});

test("over HTTP, Idempotency-Key does the same with any text", async () => {
  const create = (key, args) =>
    project.call("projects.create", { name: "Once", ...args }, { "idempotency-key": key });
  const first = succeeded(await create("build #42"));
  expect(await create("build #42")).toEqual({ ...first, replayed: true });
  expect((await create("k".repeat(256))).error.code).toBe("INVALID_ARGUMENT");
  expect((await create("build #42", { operationId: randomUUID() })).error.code).toBe("INVALID_ARGUMENT");
});
