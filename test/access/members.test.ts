import { expect, test } from "vitest";
import { newProject, succeeded } from "../support/gateway.ts";

test("a role holds from the very next call", async () => {
  const project = await newProject();
  const person = await project.newMember("editor");
  const { userId } = person;
  const write = (path) =>
    project.callAs(person)("workspace.files.apply", {
      changes: [{ op: "write", path, fileVersion: null, content: "" }],
    });
  succeeded(await write("a"));
  succeeded(await project.call("members.set", { userId, role: "viewer" }));
  expect((await write("b")).error.code).toBe("ROLE_REQUIRED");
  succeeded(await project.call("members.remove", { userId }));
  expect((await write("b")).error.code).toBe("PROJECT_NOT_FOUND");
  expect((await project.call("members.remove", { userId })).error.code).toBe("NOT_FOUND");
});

test("runtime authority is an owner's always, an editor's when given, and a viewer's never", async () => {
  const project = await newProject();
  const { userId } = await project.organization.newPerson();
  const set = async (role, runtime) => {
    const reply = await project.call("members.set", { userId, role, runtime });
    return reply.error?.code ?? reply.runtime;
  };
  expect([await set("editor"), await set("editor", true), await set("editor"), await set("viewer")]).toEqual([
    false,
    true,
    true,
    false,
  ]);
  expect([await set("viewer", true), await set("owner", false), await set("editor")]).toEqual([
    "INVALID_ARGUMENT",
    true,
    false,
  ]);
});

test("the last active owner stays, even when two calls race", async () => {
  const project = await newProject();
  const { owner, newPerson, sql } = project.organization;
  const [second, gone, admin] = [
    await project.newMember("owner"),
    await project.newMember("owner"),
    await newPerson("admin"),
  ];
  await sql(`UPDATE accounts SET state = 'deactivated' WHERE id = '${gone.userId}'`);
  const replies = await Promise.all([
    project.callAs(admin)("members.remove", { userId: owner.userId }),
    project.callAs(admin)("members.set", { userId: second.userId, role: "editor" }),
  ]);
  expect(replies.flatMap((reply) => reply.error?.code ?? [])).toEqual(["LAST_OWNER"]);
});

test("members, candidates and accounts come in pages, by email", async () => {
  const project = await newProject();
  for (const name of ["c", "a", "b"]) await project.organization.newPerson("member", `${name}@example.org`);
  const emails = async (tool, field, args) => {
    const all = [];
    for (let cursor; cursor !== null;) {
      const page = succeeded(await project.call(tool, { ...args, cursor, limit: 2 }));
      all.push(...page[field].map((entry) => entry.email.split("@")[0]));
      cursor = page.nextCursor;
    }
    return all;
  };
  expect(await emails("organization.iam", "accounts")).toEqual(["a", "b", "c", "owner"]);
  expect(await emails("members.candidates", "candidates")).toEqual(["a", "b", "c"]);
  expect(await emails("members.candidates", "candidates", { query: "B@" })).toEqual(["b"]);
  expect(await emails("members.list", "members")).toEqual(["owner"]);
  expect((await project.call("members.list", { limit: 51 })).error.code).toBe("INVALID_ARGUMENT");
});
