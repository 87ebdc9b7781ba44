import { randomBytes, randomUUID } from "node:crypto";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { readBackup, verifyBackup } from "../../../cli/backup/file.ts";
import { balanceOf, withHeldEngine } from "../../jobs/helpers.ts";
import { killableGateway } from "../../support/crash.ts";
import { eventually } from "../../support/eventually.ts";
import { newOrganization, newProject, ownGateway, post, succeeded } from "../../support/gateway.ts";
import { cloneOf, commitIn, pushedInto, save } from "../../support/git.ts";
import { SECRET } from "../../support/launch.ts";
import { consoleSession } from "../../support/providers.ts";
import { admin, altered, backUp, home, linesOf, operator, restore, tableIn } from "./helpers.ts";

const OTHER_SECRET = "the secret of another deployment, as long";
const FILES = { "top.sv": "module top; endmodule\n" };

const read = ({ owner }, projectId, path = "top.sv") =>
  owner.call("workspace.files.read", { projectId, path });

test("an organization arrives whole in another deployment, and works on there", async () => {
  const project = await withHeldEngine();
  const { organization, projectId } = project;
  await project.finishWith({
    artifacts: [{ name: "simulation.log", truncated: false, bytes: Buffer.from("ran") }],
  });
  await save(project, { "top.sv": null });
  const large = Object.fromEntries([1, 2, 3].map((n) => [`data/${n}.bin`, randomBytes(900_000)]));
  await pushedInto(project, {
    ...FILES,
    ...large,
    "run.sh": { executable: "#!/bin/sh\r\n" },
    link: { target: "top.sv" },
  });
  const commit = await commitIn(project, { "latin.v": Buffer.from("// \xb5m\n", "latin1") });
  await save(project, { "staged.v": "// staged\n", "nul\u2028.v": "a\0b" });
  succeeded(await project.call("git.stage", { paths: ["staged.v"] }));
  const { settingsVersion } = await project.call("workspace.settings.get");
  succeeded(
    await project.call("workspace.settings.update", { settingsVersion, patch: { note: "µ\u2028😀" } }),
  );
  await project.newMember("viewer");
  succeeded(await organization.admin("policy/update", { deny: ["ai.chat"], callsPerMinute: 999 }));

  const views = [
    "workspace.files.list",
    "workspace.settings.get",
    "git.status",
    "git.history",
    "git.refs",
    "jobs.list",
    "workspace.changes.list",
  ];
  const look = async ({ owner, admin: asAdmin }, generation) => [
    ...(
      await Promise.all(
        views.map((tool) => owner.call(tool, { projectId, ...(tool !== views[0] && { generation }) })),
      )
    ).map((reply) => ({ ...succeeded(reply), generation: 0, manifestVersion: 0 })),
    await owner.call("members.list", { projectId }),
    ...(
      await Promise.all(["policy/get", "users/list", "credits/get", "usage/get"].map((path) => asAdmin(path)))
    ).map(succeeded),
  ];
  const before = await look(organization, 1);
  const pins = await project.sql("SELECT sum(pins) FROM blobs");
  const file = await backUp(organization);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(await project.sql("SELECT sum(pins) FROM blobs")).toEqual(pins);
  expect(await project.sql("SELECT name FROM sqlite_master WHERE name GLOB 'backup_*'")).toEqual([]);

  const { origin } = await ownGateway({ BONDPAD_SECRET: OTHER_SECRET });
  const restored = await restore(origin, file, OTHER_SECRET);
  expect(restored).toMatchObject({ status: 0, projects: [{ projectId, generation: 2, damage: [] }] });
  expect(await look(restored, 2)).toEqual(before);
  const clone = await cloneOf({ projectId, organization: restored });
  clone.git("fsck", "--strict");
  expect(clone.git("rev-parse", "HEAD")).toBe(commit);
  expect(readFileSync(`${clone.folder}/data/3.bin`).equals(large["data/3.bin"])).toBe(true);

  // The triggers are back if emptying the project frees all of its content.
  succeeded(await restored.admin("projects/reset", { projectId, confirm: project.slug }));
  const name = `${organization.organizationId}/${projectId}`;
  expect(
    await post(`${origin}/test/sql`, "", { object: "WORKSPACE", name, query: "SELECT 1 FROM chunks" }),
  ).toEqual([]);
});

test("a restore in place revokes every token, keeps protection and the audit log, and raises each generation", async () => {
  const project = await newProject(FILES);
  const { organization } = project;
  const { origin } = organization;
  const [guarded, deleted] = [await organization.newProject(FILES), await organization.newProject(FILES)];
  const session = await consoleSession(organization);
  const { signInUrl } = await organization.admin("users/sign-in-link");
  const file = await backUp(organization);

  for (let resets = 0; resets < 2; resets++)
    succeeded(
      await organization.admin("projects/reset", { projectId: project.projectId, confirm: project.slug }),
    );
  await Promise.all([guarded.protect(), deleted.protect()]);
  succeeded(await deleted.call("projects.delete"));
  await eventually(async () => (await deleted.call("projects.get")).error?.code).toBe("PROJECT_NOT_FOUND");
  const later = await organization.newProject(FILES);

  const unasked = await admin(origin, ["restore", file]);
  expect(unasked.stderr).toContain(`deletes ${later.slug}, which it lacks. Add --replace`);
  expect((await admin(origin, ["restore", file, "--dry-run", "--replace"])).json).toMatchObject({
    replaces: true,
  });
  succeeded(await read(organization, later.projectId));

  const restored = await restore(origin, file);
  expect(restored.projects).toMatchObject([
    { projectId: project.projectId, generation: 4, ndaProtected: false },
    { projectId: guarded.projectId, generation: 2, ndaProtected: true },
    { projectId: deleted.projectId, generation: 2, ndaProtected: true },
  ]);
  expect(await read(restored, project.projectId)).toMatchObject({ content: FILES["top.sv"] });
  expect((await read(restored, deleted.projectId)).error.code).toBe("NDA_PROJECT_PROTECTED");
  expect((await read(organization, project.projectId)).error.code).toBe("UNAUTHENTICATED");
  expect((await organization.admin("policy/get")).error.code).toBe("UNAUTHENTICATED");
  expect((await session.get("/console/devices")).status).not.toBe(200);
  expect((await fetch(signInUrl, { headers: { "sec-fetch-site": "none" }, redirect: "manual" })).status).toBe(
    401,
  );
  await eventually(() => later.sql("SELECT 1 FROM chunks")).toEqual([]);
  const actions = (await organization.sql("SELECT action FROM audit")).map(({ action }) => action);
  expect(actions).toEqual(expect.arrayContaining(["admin.backup", "admin.projects.reset", "admin.restore"]));
});

test("whoever was deactivated since the backup stays so, unless no owner would be left", async () => {
  const organization = await newOrganization();
  const { origin, owner: founder } = organization;
  const leaver = await organization.newPerson();
  const withOneOwner = await backUp(organization);
  const heir = await organization.newPerson("owner");
  const withHeir = await backUp(organization);
  for (const { userId } of [leaver, founder]) succeeded(await heir.admin("users/deactivate", { userId }));

  for (const [file, { userId }] of [
    [withHeir, heir],
    [withOneOwner, founder],
  ]) {
    const restored = await restore(origin, file);
    expect((await restored.owner.call("identity.get")).user.id).toBe(userId);
    const active = await organization.sql("SELECT id FROM accounts WHERE state = 'active'");
    expect(active).toEqual([{ id: userId }]);
  }
});

test("a backup is of one moment while writes go on, and a job that ran then is settled once", async () => {
  const project = await withHeldEngine();
  const { organization, projectId } = project;
  const { origin, organizationId } = organization;
  const files = Object.fromEntries([1, 2, 3, 4].map((n) => [`${n}.bin`, randomBytes(900_000)]));
  await save(project, files);
  const { jobId, job } = await project.start();
  job.builds.keep("key", { program: new Uint8Array(1), output: [], filesRead: "", filesHash: "" });
  const file = await backUp(organization);

  const page = async (after) =>
    succeeded(await operator(origin, "backup/read", { organizationId, projectId, after }));
  const pages = [await page()];
  await save(project, Object.fromEntries(Object.keys(files).map((path) => [path, "replaced"])));
  while (pages.at(-1).next) pages.push(await page(pages.at(-1).next));
  expect(pages.length).toBeGreaterThan(2);
  await project.clearChanges();
  expect(await project.sql("SELECT 1 FROM blobs WHERE byte_length = 900000")).toEqual([]);

  const mixed = altered(file, (lines) =>
    lines.splice(
      2,
      Infinity,
      ...pages.map(({ schemaVersion, tables }) => ({ projectId, schemaVersion, tables })),
    ),
  );
  expect(job.builds.find("key")).toBeDefined();
  const restored = await restore(origin, mixed);
  await eventually(() => job.builds.find("key")).toBeUndefined();
  expect(restored.projects[0].damage).toEqual([]);
  const raw = await restored.owner.get(`/api/workspace/files/raw?projectId=${projectId}&path=4.bin`);
  expect(Buffer.from(await raw.arrayBuffer()).equals(files["4.bin"])).toBe(true);
  expect(await restored.owner.call("jobs.status", { projectId, generation: 2, jobId })).toMatchObject({
    state: "cancelled",
  });
  expect(await balanceOf(restored)).toEqual({ used: 1, reserved: 0 });
});

test("a backup that is left half-read lets its content go, and a reset ends it", async () => {
  const project = await newProject({ "a.bin": randomBytes(1_000_000), "b.bin": randomBytes(1_000_000) });
  const { origin, organizationId } = project.organization;
  const page = (after) =>
    operator(origin, "backup/read", { organizationId, projectId: project.projectId, after });
  await page();
  await project.sql(
    "UPDATE backup_state SET expires_at = 0; UPDATE timers SET due = 0 WHERE task = 'expireDump'",
  );
  await project.sql("ALARM");
  expect(await project.sql("SELECT pins FROM blobs")).toEqual([{ pins: 1 }, { pins: 1 }]);

  const { next } = await page();
  succeeded(
    await project.organization.admin("projects/reset", {
      projectId: project.projectId,
      confirm: project.slug,
    }),
  );
  expect(await project.sql("SELECT 1 FROM chunks")).toEqual([]);
  expect((await page(next)).error.code).toBe("OPERATION_CONFLICT");
});

test("a file that is damaged, foreign or from a newer release is refused, and nothing changes", async () => {
  const project = await newProject(FILES);
  const { organization } = project;
  const file = await backUp(organization);
  const bytes = readFileSync(file);
  const holding = (content) => {
    const copy = `${file}.${randomUUID()}`;
    writeFileSync(copy, content);
    return copy;
  };
  const cases = [
    [holding(bytes.subarray(0, -40)), "cut short"],
    [holding("text"), "not gzip"],
    [holding(gzipSync("{}\n")), "is not a Bondpad backup"],
    [
      holding(
        gzipSync(
          linesOf(file)
            .map((line) => JSON.stringify(line).replace("Test Silicon", "Other"))
            .join("\n"),
        ),
      ),
      "checksum",
    ],
    [altered(file, (lines) => lines.pop()), "lacks a part"],
    [altered(file, ([header]) => header.bondpadBackup++), "newer Bondpad"],
    [altered(file, (lines) => lines.at(-1).schemaVersion++), "newer Bondpad"],
    [`${file}.absent`, "no such file"],
    [home.path, "is not a file"],
  ];
  for (const [bad, cause] of cases) {
    const outcome = await admin(organization.origin, ["restore", bad, "--replace"]);
    expect(outcome).toMatchObject({ status: 1, stderr: expect.stringContaining(cause) });
  }
  expect((await admin(organization.origin, ["backup", file])).stderr).toContain("exists");
  expect(
    (await admin(organization.origin, ["restore", file, "--replace"], organization.adminToken)).stderr,
  ).toContain("needs the deployment secret");
  expect(await read(organization, project.projectId)).toMatchObject({ generation: 1 });
});

test("content that no longer matches its hash is reported, and never replaces a sound backup", async () => {
  const project = await newProject();
  await pushedInto(project, FILES);
  const { origin, organizationId } = project.organization;
  const sound = await backUp(project.organization);
  const spoiled = altered(sound, (lines) => {
    for (const name of ["chunks", "git_pack_chunks"]) tableIn(lines, name).rows[0].at(-1).base64 = "AAAA";
  });
  const restored = await restore(origin, spoiled);
  expect([restored.status, restored.projects[0].damage.length]).toEqual([1, 2]);

  const before = readFileSync(sound);
  const again = await admin(origin, ["backup", sound, "--force", "--organization", organizationId]);
  expect([again.status, again.json.damage.length, again.json.file]).toEqual([1, 2, `${sound}.damaged`]);
  expect(readFileSync(sound).equals(before)).toBe(true);
  expect((await admin(origin, ["restore", again.json.file])).stderr).toContain(
    `was made from damaged content (${project.slug}: contents that differ`,
  );
});

test("a file is read no faster than its pages are taken", async () => {
  const project = await newProject(Object.fromEntries([1, 2, 3, 4].map((n) => [n, randomBytes(900_000)])));
  const file = await backUp(project.organization);
  const reader = readBackup(file);
  await reader.next();
  // Time enough for a reader that runs ahead to reach the end.
  for (let turns = 0; turns < 2; turns++) await verifyBackup(file);
  truncateSync(file, statSync(file).size - 40);
  await expect(Array.fromAsync(reader)).rejects.toThrow("cut short");
});

test("a backup that is interrupted or fails leaves no file", async () => {
  const project = await newProject(FILES);
  const { origin, organizationId } = project.organization;
  const folder = home.folder(randomUUID());
  const args = ["backup", `${folder}/b.gz`, "--organization", organizationId];

  // A server that stalls after the Organization's page.
  const pages = [await operator(origin, "backup/read", { organizationId })];
  await using stalling = createServer((_, reply) => pages[0] && reply.end(JSON.stringify(pages.pop())));
  await once(stalling.listen(0, "127.0.0.1"), "listening");
  const env = { BONDPAD_URL: `http://127.0.0.1:${stalling.address().port}`, BONDPAD_SECRET: SECRET };
  const child = home.spawn(["admin", ...args], env);
  await eventually(() => readdirSync(folder)).toHaveLength(1);
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([null, "SIGINT"]);
  expect(readdirSync(folder)).toEqual([]);

  await project.sql("DELETE FROM guard");
  expect((await admin(origin, args)).stderr).toContain(`stopped at the project ${project.slug}`);
  expect(readdirSync(folder)).toEqual([]);
});

test("after kill -9 at any step of a restore nobody gets in, and the next restore still keeps protection", async () => {
  const { origin, killAndRestart } = await killableGateway();
  const project = await newProject(FILES, origin);
  const { organizationId } = project.organization;
  const file = await backUp(project.organization);
  await project.protect();

  const steps = linesOf(file)
    .slice(1, -1)
    .flatMap(({ projectId, schemaVersion, tables }) => [
      ["restore/begin", { projectId, schemaVersion }],
      ["restore/write", { projectId, tables }],
      ["restore/finish", { projectId, rowCount: tables.flatMap(({ rows }) => rows).length }],
    ]);
  for (let taken = 1; taken <= steps.length; taken++) {
    const restoreId = randomUUID();
    for (const [name, args] of steps.slice(0, taken))
      succeeded(await operator(origin, name, { organizationId, restoreId, ...args }));
    if (taken % 2 === 1) await killAndRestart();
    expect((await project.call("projects.list")).error.code).toMatch(/^(?:UNAVAILABLE|UNAUTHENTICATED)$/);
    expect((await operator(origin, "organizations/recover", { organizationId })).error.details).toEqual({
      reason: "restoring",
    });
    const { error } = await operator(origin, "restore/open", { organizationId, restoreId });
    expect(error === undefined).toBe(taken === steps.length);
  }
  expect((await restore(origin, file)).projects).toMatchObject([{ generation: 3, ndaProtected: true }]);
});
