import { describe, expect, test } from "vitest";
import { connection, newOrganization, newProject, ownGateway, succeeded } from "../support/gateway.ts";

describe("creating", () => {
  test("makes the caller the owner of an empty project", async () => {
    const person = await (await newOrganization()).newPerson();
    const created = await person.call("projects.create", { name: "Crème Core (v2)", description: "null" });
    expect(created).toMatchObject({
      slug: "creme-core-v2",
      description: "null",
      role: "owner",
      state: "active",
      generation: 1,
      ndaProtected: false,
    });
    expect(await person.call("projects.get", { projectId: created.projectId.toUpperCase() })).toEqual(
      created,
    );
  });

  test("makes a derived slug unique, and refuses a given one that is taken", async () => {
    const { owner } = await newOrganization();
    const slugOf = async (name) => (await owner.call("projects.create", { name })).slug;
    const long = "x".repeat(100);
    expect([await slugOf("芯片"), await slugOf("芯片"), await slugOf(long), await slugOf(long)]).toEqual([
      "project",
      "project-2",
      "x".repeat(48),
      `${"x".repeat(46)}-2`,
    ]);
    expect((await owner.call("projects.create", { name: "a", slug: "project" })).error.code).toBe(
      "SLUG_TAKEN",
    );
  });

  test.each([
    { name: " " },
    { name: "x".repeat(101) },
    { name: "a", slug: "A b" },
    { name: "a", description: "x".repeat(501) },
  ])("refuses bad fields (%#)", async (args) => {
    const { owner } = await newOrganization();
    expect((await owner.call("projects.create", args)).error.code).toBe("INVALID_ARGUMENT");
  });

  test("stops at the organization's limit, which deleting makes room under", async () => {
    const { origin } = await ownGateway({ BONDPAD_MAX_PROJECTS: "1" });
    const { call } = await newProject({}, origin);
    const { error, response } = await call("projects.create", { name: "Second" });
    expect([response.status, error.code]).toEqual([507, "storage_limit_exceeded"]);
    expect(error.details).toEqual({
      reason: expect.any(String),
      guidance: expect.any(String),
      planUrl: `${origin}/console/usage`,
    });
    succeeded(await call("projects.delete"));
    succeeded(await call("projects.create", { name: "Second" }));
  });
});

test("a list holds what the caller can see, by slug, in pages", async () => {
  const { owner, newPerson } = await newOrganization();
  for (const name of ["Gamma UART", "Alpha uart", "Beta"])
    succeeded(await owner.call("projects.create", { name }));
  const first = await owner.call("projects.list", { query: "UART", limit: 1 });
  const second = await owner.call("projects.list", { query: "UART", after: first.nextCursor });
  expect([first, second]).toMatchObject([
    { projects: [{ slug: "alpha-uart" }] },
    { projects: [{ slug: "gamma-uart" }], nextCursor: null },
  ]);
  expect((await (await newPerson()).call("projects.list")).projects).toEqual([]);
  expect(
    (await (await newPerson("admin")).call("projects.list")).projects.map((project) => project.role),
  ).toEqual([null, null, null]);
});

test("an update changes what is given, and null clears the description", async () => {
  const { call, organization } = await newProject();
  expect(await call("projects.update", { description: "Text", name: null })).toMatchObject({
    name: "Chip",
    description: "Text",
  });
  expect(await call("projects.update", { slug: "core" })).toMatchObject({
    slug: "core",
    description: "Text",
  });
  expect(await call("projects.update", { description: "" })).toMatchObject({ description: "" });
  expect(await call("projects.update", { description: null })).toMatchObject({ description: null });
  expect((await (await organization.newProject()).call("projects.update", { slug: "core" })).error.code).toBe(
    "SLUG_TAKEN",
  );
});

describe("deleting", () => {
  test("answers at once, then frees the storage and forgets the project", async () => {
    const project = await newProject({ "top.sv": "module top; endmodule" });
    expect(await project.call("projects.delete")).toMatchObject({ state: "deleting" });
    await expect
      .poll(async () => (await project.call("projects.get")).error?.code, { timeout: 10_000 })
      .toBe("PROJECT_NOT_FOUND");
    expect(await project.sql("SELECT 1 FROM chunks UNION SELECT 1 FROM files")).toEqual([]);
    expect(await project.organization.sql("SELECT 1 FROM members")).toEqual([]);
    expect(
      await project.organization.sql("SELECT 1 FROM audit WHERE action = 'workspace.files.apply'"),
    ).toHaveLength(1);

    // A timer's ring leaves the mark that turns late calls away. Only the last alarm takes it.
    await project.sql("INSERT INTO timers VALUES ('deliverAudit', '', 0, 0)");
    await project.sql("ALARM");
    expect(await project.sql("SELECT deleted FROM guard")).toEqual([{ deleted: 1 }]);
    await project.sql("ALARM");
    expect(
      await project.sql(
        "SELECT name FROM sqlite_master WHERE name NOT LIKE '%cf%' AND name NOT LIKE '%miniflare%'",
      ),
    ).toEqual([]);
  });

  test("shows as deleting until the clean-up succeeds, which survives a restart", async () => {
    const first = await ownGateway();
    const project = await newProject({ a: "1" }, first.origin);
    const { projectId, organization } = project;
    // The trigger makes the first attempt fail.
    await project.sql("CREATE TRIGGER stuck BEFORE UPDATE ON guard BEGIN SELECT raise(ABORT, 'stuck'); END");
    succeeded(await project.call("projects.delete"));
    await expect.poll(() => organization.sql("SELECT 1 FROM timers WHERE attempts > 0")).toHaveLength(1);
    expect(await project.call("projects.get")).toMatchObject({ state: "deleting" });
    expect((await project.call("workspace.files.list")).error.code).toBe("PROJECT_DELETING");
    expect((await project.call("members.list")).error.code).toBe("PROJECT_DELETING");
    await project.sql("DROP TRIGGER stuck");
    await first.stop();

    const owner = connection((await ownGateway({}, first.stateFolder)).origin, organization.owner.token);
    const state = async () => (await owner.call("projects.get", { projectId })).error?.code;
    await expect.poll(state, { timeout: 20_000, interval: 250 }).toBe("PROJECT_NOT_FOUND");
  });
});

describe("a project's source", () => {
  const source = {
    provider: "gitlab",
    remoteUrl: "https://gitlab.com/team/cores/uart.git",
    branch: "dev/next",
    executionMode: "altifigence_cloud",
  };

  test("is recorded as sent, and removing it keeps the execution mode", async () => {
    const { call } = await newProject();
    expect(await call("projects.source.get")).toEqual({ source: null, executionMode: "cloud" });
    succeeded(await call("projects.source.set", source));
    expect((await call("projects.source.get")).source).toEqual(source);
    expect(await call("projects.source.remove")).toEqual({
      source: null,
      executionMode: "altifigence_cloud",
    });
  });

  test.each([
    { remoteUrl: "http://gitlab.com/team/uart" },
    { remoteUrl: "https://user:password@gitlab.com/team/uart" },
    { remoteUrl: "https://gitlab.com.example.com/team/uart" },
    { remoteUrl: "https://github.com/team/uart" },
    { remoteUrl: "https://gitlab.com/team/uart?private_token=password" },
    { remoteUrl: "https://gitlab.com/team" },
    { remoteUrl: "git@gitlab.com:team/uart.git" },
    { branch: "a..b" },
    { branch: "-f" },
  ])("refuses %j", async (change) => {
    const { call } = await newProject();
    const { error } = await call("projects.source.set", { ...source, ...change });
    expect(error.code).toBe("INVALID_ARGUMENT");
    expect(error.message).not.toContain("password");
  });
});
