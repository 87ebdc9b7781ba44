import { expect, test } from "vitest";
import { GiB } from "../../shared/base/limits.ts";
import { maxProjects, storageRefusal } from "../../shared/storage/quota.ts";
import { newProject, ownGateway, succeeded } from "../support/gateway.ts";
import { apply, change, contents, create, move, remove, replace, rewrite } from "./helpers.ts";

const FULL = "STORAGE_LIMIT_EXCEEDED";
const manifest = (project) => project.call("workspace.manifest.get");
const limitBytes = async (project, workspaceBytes) =>
  succeeded(await project.organization.admin("policy/update", { workspaceBytes }));
const projectUnder = async (variables, files) => newProject(files, (await ownGateway(variables)).origin);

test("by default a workspace holds 1 GiB and 50,000 files, and an organization 1,000 projects", async () => {
  expect(await manifest(await newProject({ a: "é", b: "é" }))).toMatchObject({
    fileCount: 2,
    byteLength: 4,
    quota: { byteLength: GiB, fileCount: 50_000 },
  });
  expect(maxProjects({})).toBe(1000);
});

test("a policy's limit holds to the byte, and its refusal points to the usage page", async () => {
  const project = await newProject();
  await limitBytes(project, 4);
  succeeded(await project.write("a", "1234"));
  const { error, response } = await project.write("b", "5");
  expect(response.status).toBe(507);
  expect(error.code).toBe(FULL);
  expect(error.details).toEqual({
    reason: expect.stringContaining("4 bytes"),
    guidance: expect.stringContaining("Delete"),
    planUrl: `${project.organization.origin}/console/usage`,
  });
  expect((await change(project, replace("a", "1234", "4", "45"))).error.code).toBe(FULL);
  expect((await apply(project, [create("b", "5")], { dryRun: true })).error.code).toBe(FULL);
  expect(await contents(project)).toEqual({ a: "1234" });
});

test("only the outcome of an apply must fit", async () => {
  const project = await newProject({ a: "1234" });
  await limitBytes(project, 4);
  await apply(project, [create("b", "5678"), remove("a", "1234")]);
  expect(await contents(project)).toEqual({ b: "5678" });
});

test("over the limit, shrinking, renaming and deleting still work, and free the space", async () => {
  const project = await newProject({ a: "123456", b: "123456" });
  await limitBytes(project, 4);
  for (const entry of [
    rewrite("a", "123456", "12345"),
    move("a", "12345", "c"),
    remove("b", "123456"),
    remove("c", "12345"),
  ]) {
    succeeded(await change(project, entry));
  }
  expect(await project.write("d", "1234")).toMatchObject({ byteLength: 4 });
});

test("the operator sets the limits, the guidance and the link", async () => {
  const notice = { guidance: "Ask the CAD team.", planUrl: "https://example.com/plans" };
  const project = await projectUnder(
    {
      BONDPAD_WORKSPACE_BYTES: "10",
      BONDPAD_WORKSPACE_FILES: "2",
      BONDPAD_MAX_PROJECTS: "1",
      BONDPAD_STORAGE_GUIDANCE: notice.guidance,
      BONDPAD_PLAN_URL: notice.planUrl,
    },
    { a: "" },
  );
  const refusal = (code, reason) => ({
    code,
    details: { ...notice, reason: expect.stringContaining(reason) },
  });
  expect((await project.write("b", "x".repeat(11))).error).toMatchObject(refusal(FULL, "10 bytes"));
  succeeded(await project.write("b", ""));
  expect((await project.write("c", "")).error).toMatchObject(refusal(FULL, "2 files"));
  const second = await project.organization.owner.call("projects.create", { name: "Second" });
  expect(second.error).toMatchObject(refusal("storage_limit_exceeded", "1"));

  // A policy cannot raise what the operator set.
  await project.organization.admin("policy/update", { workspaceBytes: 100 });
  expect((await manifest(project)).quota).toEqual({ byteLength: 10, fileCount: 2 });
});

test("a deployment with blank guidance refuses with a bare code", async () => {
  const project = await projectUnder({ BONDPAD_WORKSPACE_FILES: "0", BONDPAD_STORAGE_GUIDANCE: "" });
  const { error } = await project.write("a", "");
  expect(error.code).toBe(FULL);
  expect(error.details).toBeUndefined();
});

test.each([
  { BONDPAD_STORAGE_GUIDANCE: " \n" },
  { BONDPAD_PLAN_URL: "" },
  { BONDPAD_PLAN_URL: "plans" },
  { BONDPAD_PLAN_URL: "javascript:void(0)" },
  { BONDPAD_PLAN_URL: "https://user:word@example.com/" },
])("%j yields a bare code", (env) => {
  const { failure } = storageRefusal(env, "https://example.com", FULL, "It is full.");
  expect(failure.code).toBe(FULL);
  expect(failure.details).toBeUndefined();
});

test("a limit that is not a number is reported, not ignored", async () => {
  const project = await projectUnder({ BONDPAD_WORKSPACE_BYTES: "1GiB" });
  expect((await apply(project, [create("a", "")])).error).toMatchObject({
    code: "UNAVAILABLE",
    message: expect.stringContaining("BONDPAD_WORKSPACE_BYTES"),
  });
});
