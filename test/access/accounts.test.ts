import { expect, test } from "vitest";
import { newOrganization, newProject, succeeded } from "../support/gateway.ts";

const codeOf = async (reply) => (await reply).error?.code;

/** Every entry of a list, two at a time. */
async function inPages(fetchPage, list: string) {
  const entries = [];
  let cursor;
  do {
    const page = succeeded(await fetchPage({ limit: 2, cursor }));
    expect(page[list].length).toBeLessThanOrEqual(2);
    entries.push(...page[list]);
    cursor = page.nextCursor;
  } while (cursor);
  return entries;
}

test("the last active owner can be neither demoted nor deactivated, even by two calls at once", async () => {
  const { admin, owner, newPerson, sql } = await newOrganization();
  const { userId } = owner;
  expect(await codeOf(admin("users/update", { userId, role: "admin" }))).toBe("LAST_OWNER");
  expect(await codeOf(admin("users/deactivate", { userId }))).toBe("LAST_OWNER");
  succeeded(await owner.call("projects.list"));

  const second = await newPerson("owner");
  const codes = await Promise.all([
    codeOf(admin("users/update", { userId, role: "member" })),
    codeOf(second.admin("users/deactivate", { userId: second.userId })),
  ]);
  expect(codes.filter(Boolean)).toEqual(["LAST_OWNER"]);
  expect(await sql("SELECT id FROM accounts WHERE role = 'owner' AND state = 'active'")).toHaveLength(1);
});

test("activating an account again revives none of its tokens", async () => {
  const { admin, newPerson, connect } = await newOrganization();
  const person = await newPerson();
  const { userId } = person;
  expect(await admin("users/deactivate", { userId })).toMatchObject({ state: "deactivated" });
  expect(await codeOf(person.call("projects.list"))).toBe("UNAUTHENTICATED");
  expect(await codeOf(admin("users/sign-in-link", { userId }))).toBe("NOT_FOUND");

  succeeded(await admin("users/activate", { userId }));
  expect(await admin("users/get", { userId })).toMatchObject({ email: person.email, state: "active" });
  expect(await codeOf(person.call("projects.list"))).toBe("cloud_reauthorization_required");
  expect(await codeOf(person.admin("tokens/list"))).toBe("cloud_reauthorization_required");
  expect((await admin("tokens/list", { userId })).devices).toEqual([]);
  succeeded(await (await connect({ userId })).call("projects.list"));
});

test("a member acts on nobody else, an administrator on no owner, and nobody on another organization", async () => {
  const [{ owner, newPerson }, other] = await Promise.all([newOrganization(), newOrganization()]);
  const [member, admin] = await Promise.all([newPerson(), newPerson("admin")]);
  for (const path of [
    "users/update",
    "users/deactivate",
    "users/activate",
    "users/sign-in-link",
    "tokens/list",
  ]) {
    const codes = await Promise.all([
      codeOf(member.admin(path, { userId: admin.userId })),
      codeOf(admin.admin(path, { userId: owner.userId })),
      codeOf(other.admin(path, { userId: member.userId })),
    ]);
    expect([path, ...codes]).toEqual([path, "ROLE_REQUIRED", "ROLE_REQUIRED", "NOT_FOUND"]);
  }
  const refusals = await Promise.all([
    ...["users/list", "audit/list", "sso/get"].map((path) => member.admin(path)),
    member.admin("users/get", { userId: owner.userId }),
    member.admin("organization/update", { name: "Mine" }),
    member.call("audit.list"),
    admin.admin("users/update", { userId: admin.userId, role: "owner" }),
    admin.admin("sso/remove"),
  ]);
  for (const { error } of refusals) expect(error.code).toBe("ROLE_REQUIRED");
  expect(await codeOf(other.admin("users/get", { userId: member.userId }))).toBe("NOT_FOUND");
});

test("accounts are listed by email, page by page", async () => {
  const { admin, newPerson } = await newOrganization();
  await Promise.all(["z", "a", "b"].map((name) => newPerson("member", `${name}@example.com`)));
  const accounts = await inPages((page) => admin("users/list", page), "accounts");
  expect(accounts.map(({ email }) => email.split("@")[0])).toEqual(["a", "b", "owner", "z"]);
});

test("organization.devices lists the caller's working connections, and never another user's or a token", async () => {
  const { admin, owner, newPerson, connect } = await newOrganization();
  const member = await newPerson();
  const [revoked, ...kept] = await Promise.all([connect(), connect(), connect()]);
  succeeded(await admin("tokens/revoke", { tokenId: revoked.tokenId }));

  const devices = await inPages((page) => owner.call("organization.devices", page), "devices");
  const tokens = devices.filter(({ kind }) => kind === "api").map(({ id }) => id);
  expect(tokens).toHaveLength(3);
  expect(new Set(tokens)).toEqual(new Set([owner, ...kept].map(({ tokenId }) => tokenId)));
  expect(devices.filter(({ current }) => current)).toMatchObject([{ id: owner.tokenId }]);
  expect(devices.filter(({ userId }) => userId !== owner.userId)).toEqual([]);
  expect(JSON.stringify(devices)).not.toContain(owner.token);
  expect(await codeOf(owner.call("organization.devices", { userId: member.userId }))).toBe(
    "INVALID_ARGUMENT",
  );
  const theirs = (await member.call("organization.devices")).devices;
  expect(new Set(theirs.map(({ userId }) => userId))).toEqual(new Set([member.userId]));
});

test("usage counts the storage of the projects that the caller can see", async () => {
  const { organization, projectId } = await newProject({ "a.sv": "12345" });
  expect(await organization.admin("usage/get")).toMatchObject({
    projectCount: 1,
    projects: [{ projectId, fileCount: 1, byteLength: 5 }],
  });
  expect((await (await organization.newPerson()).admin("usage/get")).projects).toEqual([]);
});

test("audit.list filters, pages newest first, and holds no path or content", async () => {
  const project = await newProject({ "secret_path.sv": "secret_content" });
  const { organization, projectId } = project;
  const second = await organization.newProject({ "secret_other.sv": "" });
  const viewer = await project.newMember("viewer");
  succeeded(await project.callAs(viewer)("workspace.files.read", { path: "secret_path.sv" }));
  const list = (filter) =>
    inPages((page) => organization.owner.call("audit.list", { ...filter, ...page }), "records");

  const all = await list({});
  const times = all.map(({ time }) => time);
  expect(times).toEqual(times.toSorted((a, b) => b.localeCompare(a)));
  expect(JSON.stringify(all)).not.toContain("secret_");
  expect(await list({ userId: viewer.userId })).toMatchObject([
    {
      tool: "workspace.files.read",
      projectId,
      email: viewer.email,
      connectionId: viewer.tokenId,
      outcome: "ok",
    },
  ]);
  expect(await list({ tool: "workspace_files_apply" })).toMatchObject([
    { projectId: second.projectId },
    { projectId },
  ]);
  expect(await list({ projectId })).toEqual(all.filter((record) => record.projectId === projectId));
  expect(await list({ since: times[2] })).toEqual(all.filter(({ time }) => time >= times[2]));
  expect(all).toEqual((await organization.admin("audit/list", { limit: 50 })).records);
  expect(await codeOf(organization.owner.call("audit.list", { since: "yesterday" }))).toBe(
    "INVALID_ARGUMENT",
  );
});
