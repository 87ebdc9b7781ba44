import { describe, expect, test } from "vitest";
import { newOrganization, newProject, post, succeeded, tools } from "../support/gateway.ts";

describe("accounts and tokens", () => {
  test("an address has one account, in any letter case", async () => {
    const { admin, owner } = await newOrganization();
    const reply = await admin("users/create", { email: " Owner@Example.com", name: "Twin", role: "member" });
    expect(reply.error).toMatchObject({ code: "EMAIL_TAKEN", details: { userId: owner.userId } });
  });

  test("members act on themselves, administrators on others, and only owners on owners", async () => {
    const { newPerson, owner } = await newOrganization();
    const [member, admin] = [await newPerson(), await newPerson("admin")];
    const token = (userId) => ({ name: "t", profile: "read", userId });
    const account = (role) => ({ email: `${role}@example.org`, name: role, role });

    for (const reply of [
      await member.admin("users/create", account("member")),
      await member.admin("policy/update", { callsPerMinute: 0 }),
      await member.admin("tokens/create", token(admin.userId)),
      await member.admin("users/sign-out", { userId: admin.userId }),
      await admin.admin("users/create", account("owner")),
      await admin.admin("tokens/create", token(owner.userId)),
      await admin.admin("tokens/revoke", { tokenId: owner.tokenId }),
    ]) {
      expect(reply.error.code).toBe("ROLE_REQUIRED");
    }
    expect((await member.admin("tokens/revoke", { tokenId: admin.tokenId })).error.code).toBe("NOT_FOUND");
    succeeded(await member.admin("tokens/create", token()));
    succeeded(await admin.admin("tokens/create", token(member.userId)));
    succeeded(await admin.admin("users/create", account("admin")));
  });

  test("a token that an administrator made for someone does not become an owner's", async () => {
    const { admin, newPerson, origin } = await newOrganization();
    const [{ userId }, maker] = [await newPerson(), await newPerson("admin")];
    const { token } = await maker.admin("tokens/create", { name: "kept", admin: true, userId });
    succeeded(await admin("users/update", { userId, role: "owner" }));
    expect((await post(`${origin}/admin/policy/get`, token)).error.code).toBe(
      "cloud_reauthorization_required",
    );
  });

  test("a token ends no later than the admin token that made it", async () => {
    const { admin, origin } = await newOrganization();
    const { token, expiresAt } = await admin("tokens/create", {
      name: "a day",
      admin: true,
      expiresInDays: 1,
    });
    expect(
      await post(`${origin}/admin/tokens/create`, token, { name: "for ever", admin: true }),
    ).toMatchObject({ expiresAt });
  });

  test("organizations share no account, token or project", async () => {
    const [project, other] = [await newProject(), await newOrganization()];
    const { owner } = project.organization;
    expect((await other.admin("users/sign-out", { userId: owner.userId })).error.code).toBe("NOT_FOUND");
    expect((await other.admin("tokens/revoke", { tokenId: owner.tokenId })).error.code).toBe("NOT_FOUND");
    expect(
      (await other.admin("projects/nda", { projectId: project.projectId, protected: true })).error.code,
    ).toBe("PROJECT_NOT_FOUND");
    expect(
      (await project.call("members.set", { userId: other.owner.userId, role: "viewer" })).error.code,
    ).toBe("NOT_FOUND");
    expect((await other.owner.call("projects.list")).projects).toEqual([]);
  });

  test.each([{}, { profile: "read", tools: ["identity.get"] }, { tools: ["identity.gett"] }])(
    "a token for %j is refused",
    async (grant) => {
      const { admin } = await newOrganization();
      expect((await admin("tokens/create", { name: "t", ...grant })).error.code).toBe("INVALID_ARGUMENT");
    },
  );
});

describe("the policy", () => {
  test("changes only what is named, and returns the whole", async () => {
    const { admin } = await newOrganization();
    succeeded(await admin("policy/update", { deny: ["projects.delete"], workspaceBytes: 1000 }));
    expect(await admin("policy/update", { callsPerMinute: "50" })).toMatchObject({
      allowedTools: tools.map((tool) => tool.name).filter((name) => name !== "projects.delete"),
      deniedTools: ["projects.delete"],
      newTools: [],
      callsPerMinute: 50,
      workspaceBytes: 1000,
    });
  });

  test("a mistyped tool is refused, with the rest of the change", async () => {
    const { admin } = await newOrganization();
    const { error } = await admin("policy/update", { deny: ["projects.create", "projects.delte"] });
    expect(error).toMatchObject({ code: "INVALID_ARGUMENT", details: { nearest: "projects.delete" } });
    expect((await admin("policy/get")).deniedTools).toEqual([]);
  });
});

describe("the NDA record", () => {
  test("is switched on by the project's owner alone, and never off by a token", async () => {
    const project = await newProject();
    const { projectId, organization } = project;
    for (const person of [await project.newMember("editor"), await organization.newPerson("admin")]) {
      expect((await person.admin("projects/nda", { projectId, protected: true })).error.code).toBe(
        "ROLE_REQUIRED",
      );
    }
    await project.protect();
    expect((await organization.admin("projects/nda", { projectId, protected: false })).error.code).toBe(
      "NDA_SETTINGS_OWNER_REQUIRED",
    );
    expect(await project.call("projects.get")).toMatchObject({ ndaProtected: true });
  });

  test("is out of every tool's reach", async () => {
    const project = await newProject();
    const { settingsVersion } = await project.call("workspace.settings.get");
    for (const reply of [
      await project.call("projects.update", { nda: { protected: false } }),
      await project.call("workspace.settings.update", { settingsVersion, patch: { nda: null } }),
    ]) {
      expect([reply.response.status, reply.error.code]).toEqual([403, "NDA_SETTINGS_OWNER_REQUIRED"]);
    }
  });
});

describe("a reset", () => {
  test("needs the slug, empties the workspace and ends its generation and cursors", async () => {
    const project = await newProject({ a: "1", b: "2" });
    const { projectId, slug, organization } = project;
    const { nextCursor } = await project.call("workspace.files.list", { limit: 1 });
    expect((await organization.admin("projects/reset", { projectId, confirm: "other" })).error.code).toBe(
      "INVALID_ARGUMENT",
    );

    expect(await organization.admin("projects/reset", { projectId, confirm: slug })).toMatchObject({
      generation: 2,
    });
    expect(await project.call("workspace.files.list")).toMatchObject({ generation: 2, files: [] });
    expect((await project.call("workspace.files.list", { after: nextCursor })).error.code).toBe(
      "INVALID_CURSOR",
    );
    expect((await project.call("workspace.manifest.get")).error).toMatchObject({
      code: "GENERATION_CONFLICT",
      details: { generation: 2 },
    });
    expect(await project.sql("SELECT 1 FROM blobs UNION SELECT 1 FROM chunks")).toEqual([]);
  });

  test("keeps NDA protection", async () => {
    const { projectId, slug, organization, protect, call } = await newProject();
    await protect();
    succeeded(await organization.admin("projects/reset", { projectId, confirm: slug }));
    expect(await call("projects.get")).toMatchObject({ generation: 2, ndaProtected: true });
  });
});
