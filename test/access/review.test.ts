// Required review: its switch, and the ways in that are not tools.
import { describe, expect, inject, test } from "vitest";
import { Home, writeFiles } from "../cli/harness.ts";
import { withSource } from "../git/transfer-helpers.ts";
import { withHook } from "../hooks/inbound-helpers.ts";
import { backUp, restore } from "../objects/backup/helpers.ts";
import { ready, withSlack } from "../slack/helpers.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, ownGateway, succeeded } from "../support/gateway.ts";
import { cloneOf, pushedInto } from "../support/git.ts";
import { consoleSession, sessionFrom, useProviders } from "../support/providers.ts";
import { changeRuntime, reasonsIn, savedFiles, withRuntime } from "../support/runtime.ts";
import { guardedState, ownerSession, REFUSED, requireReview } from "./review-helpers.ts";

const FILES = { "top.sv": "module top; endmodule\n" };

const submit = (session, { projectId }, form, fields) =>
  session.submit(`/console/projects/${projectId}/settings`, `settings.${form}`, fields);
const isRequired = async ({ call }) => succeeded(await call("projects.get")).reviewRequired ?? false;

describe("the switch", () => {
  test("is an owner's, shows, and is audited with what it refuses", async () => {
    const project = await newProject(FILES);
    const { projectId, organization } = project;
    const editor = await project.newMember("editor");
    expect((await editor.admin("projects/review", { projectId, required: true })).error.code).toBe(
      "ROLE_REQUIRED",
    );
    expect(await isRequired(project)).toBe(false);
    await requireReview(project);
    expect(await isRequired(project)).toBe(true);
    expect((await project.call("projects.list")).projects).toMatchObject([{ reviewRequired: true }]);
    expect((await project.write("a", "")).response.status).toBe(403);
    expect(await organization.sql("SELECT action, outcome FROM audit")).toEqual(
      expect.arrayContaining([
        { action: "admin.projects.review", outcome: "ok" },
        { action: "workspace.files.write", outcome: "REVIEW_REQUIRED" },
      ]),
    );
  });

  test("goes off only in a session that stems from no admin token", async () => {
    const project = await newProject(FILES);
    const { projectId, organization } = project;
    await requireReview(project);
    expect((await organization.admin("projects/review", { projectId, required: false })).error.code).toBe(
      "REVIEW_REQUIRED",
    );
    const made = await consoleSession(organization);
    const page = await (await made.submit("/console/devices", "access.link")).text();
    const descended = await sessionFrom(/class="secret">([^<]+)/.exec(page)[1]);
    for (const session of [made, descended])
      expect(await (await submit(session, project, "review", { required: "false" })).text()).toContain(
        "that an admin token made",
      );
    expect(await isRequired(project)).toBe(true);

    await submit(await ownerSession(organization), project, "review", { required: "false" });
    expect(await isRequired(project)).toBe(false);
    succeeded(await project.write("a", ""));
  });

  test("lets a person reset the project and no admin token, and stays on", async () => {
    const project = await newProject(FILES);
    const { projectId, slug: confirm, organization } = project;
    await requireReview(project);
    expect((await organization.admin("projects/reset", { projectId, confirm })).error).toMatchObject(REFUSED);
    expect((await organization.admin("projects/clear-changes", { projectId })).error).toMatchObject(REFUSED);
    await submit(await ownerSession(organization), project, "reset", { confirm });
    expect(await project.call("projects.get")).toMatchObject({ generation: 2, reviewRequired: true });
  });

  test("holds when only the Workspace has recorded it, as for a call that was admitted just before", async () => {
    const project = await newProject(FILES);
    await requireReview(project);
    await project.organization.sql("DELETE FROM required_review");
    expect((await project.call("terminals.run", { command: "true" })).error).toMatchObject(REFUSED);
    expect(await isRequired(project)).toBe(true);
  });

  test("outlasts a restart, and the restore of a backup from before it", async () => {
    const first = await ownGateway();
    const project = await newProject(FILES, first.origin);
    const { projectId, organization } = project;
    const file = await backUp(organization);
    await requireReview(project);
    await first.stop();
    const { origin } = await ownGateway({}, first.stateFolder, Number(new URL(first.origin).port));
    expect((await project.write("a", "")).error).toMatchObject(REFUSED);

    const { owner } = await restore(origin, file);
    expect((await owner.call("projects.list", {})).projects).toMatchObject([{ reviewRequired: true }]);
    expect((await owner.call("git.stage", { projectId, paths: ["."] })).error).toMatchObject(REFUSED);
    expect(await project.sql("SELECT review_required FROM guard")).toEqual([{ review_required: 1 }]);
  });
});

test("the Git remote takes no push, and Git shows why", async () => {
  const project = await newProject();
  const checkout = await pushedInto(project, FILES);
  await requireReview(project);
  const before = await project.call("git.refs");
  checkout.commit({ "top.sv": "unreviewed" });
  for (const ref of ["heads/main", "heads/other", "heads/drafts/forged", "tags/v1"]) {
    expect(await checkout.talk("push", "origin", `HEAD:refs/${ref}`)).toEqual({
      ok: false,
      output: expect.stringMatching(/remote rejected.*REVIEW_REQUIRED.*bondpad push --draft/),
    });
  }
  expect((await project.call("git.refs")).refs).toEqual(before.refs);
  expect(await savedFiles(project)).toEqual(FILES);
  expect((await cloneOf(project)).git("rev-parse", "HEAD")).toBe(before.refs[0].commit);
});

test("bondpad push says to use --draft, which sends the folder's changes and no more", async () => {
  const project = await newProject();
  const checkout = await pushedInto(project, { ...FILES, gone: "old", theirs: "old" });
  await project.add({ added: "by someone else" });
  await requireReview(project);
  const before = await guardedState(project);
  const { origin, owner } = project.organization;
  const home = new Home(inject("scratch"));
  const env = { BONDPAD_URL: origin, BONDPAD_TOKEN: owner.token };
  const bondpad = (...words) => home.run([...words, "--project", project.slug, "--json"], { env });
  const push = (...flags) => bondpad("push", checkout.folder, ...flags);

  checkout.commit({ "top.sv": "first", gone: null });
  expect(await push()).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/requires review.*--draft NAME/),
  });
  expect((await push("--draft", "fix")).json).toMatchObject({
    draft: "fix",
    saved: 1,
    deleted: 1,
    conflicts: [],
  });
  writeFiles(checkout.folder, { "top.sv": "second" });
  expect((await push("--draft", "fix")).json).toMatchObject({ saved: 1, deleted: 0, conflicts: [] });
  const { files } = await project.call("workspace.files.list", { draft: "fix" });
  expect(files.map(({ path }) => path)).toEqual(["added", "theirs", "top.sv"]);
  expect((await project.call("workspace.files.read", { draft: "fix", path: "top.sv" })).content).toBe(
    "second",
  );
  expect(await guardedState(project)).toEqual(before);

  for (const command of ["check", "test"])
    expect((await bondpad(command, "--draft", "absent")).json.error).toMatchObject({
      details: { draft: "absent" },
    });
});

test("shells that were running end, and what they had not saved is reported", async () => {
  const project = await withRuntime(FILES);
  const terminal = await project.open();
  await terminal.type("while echo more >>top.sv; do sleep 0.05; done &\n");
  const running = project.call("terminals.run", { command: "echo early >new; sleep 30" });
  await eventually(async () => (await project.call("workspace.status")).unsavedCount).toBe(2);
  await requireReview(project);
  const saved = await savedFiles(project);

  const { terminalId } = terminal;
  expect((await project.call("terminals.write", { terminalId, input: "rm *\n" })).error).toMatchObject(
    REFUSED,
  );
  expect((await running).error).toMatchObject({ code: "REVIEW_REQUIRED", applied: "maybe" });
  await eventually(async () => reasonsIn(await project.call("workspace.status"))).toEqual({
    new: "refused",
    "top.sv": "refused",
  });
  const { unsaved } = succeeded(await changeRuntime(project, "stop"));
  for (const { message } of unsaved) expect(message).toMatch(/requires? review/);
  expect(saved).not.toHaveProperty("new");
  expect(await savedFiles(project)).toEqual(saved);
});

describe("a project's source", () => {
  const world = useProviders();

  test("is followed by a hook, and gets no branch but the current one", async () => {
    const { project, remote, hook, push, fetch, state, commit } = await withHook(
      world.github,
      world.gateway.origin,
    );
    succeeded(await project.call("git.switch", { branch: "unreviewed", create: true }));
    await commit({ "new.sv": "" });
    succeeded(await project.call("git.switch", { branch: "main" }));
    await requireReview(project);
    expect((await push({ branch: "unreviewed" })).error).toMatchObject(REFUSED);
    expect((await fetch({ repositoryId: "1" })).error).toMatchObject(REFUSED);
    succeeded(await push());

    remote.commit({ "README.md": "Reviewed there.\n" });
    expect(await hook.finished(await hook.push(remote.tip()))).toMatchObject({
      fastForward: "fast_forward",
      verdict: "passed",
      statusSent: true,
    });
    expect(await state()).toMatchObject({ head: remote.tip() });
  });

  test("is not checked out by a connection's fetch", async () => {
    const { project, fetch } = await withSource(world.github, world.gateway.origin);
    await requireReview(project);
    const before = await guardedState(project);
    expect((await fetch()).error).toMatchObject(REFUSED);
    expect(await guardedState(project)).toEqual(before);
  });
});

describe("Slack", () => {
  const world = withSlack();

  test("has no command that changes the project, and none that is refused", async () => {
    const { project, user } = await ready(world, FILES, "execute");
    await requireReview(project);
    const before = await guardedState(project);
    const commands = [...(await user.type("help")).shown.matchAll(/\/bondpad (?!link)([a-z]+)/g)];
    expect(commands.length).toBeGreaterThan(10);
    const words = { use: project.slug, read: "top.sv", search: "top" };
    for (const [, name] of commands)
      expect((await user.type(`${name} ${words[name] ?? ""}`)).shown).not.toContain("requires review");
    expect(await guardedState(project)).toEqual(before);
  });
});
