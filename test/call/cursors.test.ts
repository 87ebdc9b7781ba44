import { expect, test } from "vitest";
import { newProject } from "../support/gateway.ts";

const FILES = { "a.sv": "", "b.sv": "", "c.sv": "" };

test("a cursor is URL-safe, and works with another page size and the same user's other connection", async () => {
  const project = await newProject(FILES);
  const { nextCursor } = await project.call("workspace.files.list", { limit: 1, glob: "*.sv" });
  expect(nextCursor).toMatch(/^[\w-]+$/);
  const page = await project.callAs(await project.organization.connect())("workspace.files.list", {
    after: nextCursor,
    glob: "*.sv",
  });
  expect(page).toMatchObject({ files: [{ path: "b.sv" }, { path: "c.sv" }], nextCursor: null });
});

test("a forged, foreign or mismatched cursor is refused", async () => {
  const project = await newProject(FILES);
  const other = await project.organization.newProject(FILES);
  const { nextCursor: after } = await project.call("workspace.files.list", { limit: 1 });
  const forged = after.slice(0, 22) + Buffer.from('"b.sv"').toString("base64url");
  for (const reply of [
    await project.call("workspace.files.list", { after: "nonsense" }),
    await project.call("workspace.files.list", { after: forged }),
    await project.call("workspace.files.list", { after: `${after}=` }),
    await project.call("workspace.files.list", { after, glob: "*.sv" }),
    await project.callAs(await project.newMember("viewer"))("workspace.files.list", { after }),
    await other.call("workspace.files.list", { after }),
    await project.call("projects.list", { after }),
  ]) {
    expect([reply.response.status, reply.error.code]).toEqual([400, "INVALID_CURSOR"]);
  }
});
