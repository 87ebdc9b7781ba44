// Access changes while a call is under way, and the result is withheld.
import { randomBytes } from "node:crypto";
import { describe, expect, test } from "vitest";
import { newProject, succeeded, useGateway } from "../support/gateway.ts";

const switchOff = (project) => project.sql("UPDATE guard SET protected = 0, changes = changes + 1");

const INTERRUPTIONS = {
  "NDA protection is switched on": ["NDA_PROJECT_PROTECTED", (project) => project.protect()],
  "protection goes on and off again": [
    "NDA_PROJECT_PROTECTED",
    (project) => project.protect().then(() => switchOff(project)),
  ],
  "the NDA record becomes unreadable": [
    "NDA_PROTECTION_UNVERIFIED",
    (project) => project.sql("DELETE FROM guard"),
  ],
  "the workspace is reset": [
    "GENERATION_CONFLICT",
    ({ organization, projectId, slug }) => organization.admin("projects/reset", { projectId, confirm: slug }),
  ],
  "the token is revoked": [
    "UNAUTHENTICATED",
    ({ organization }, caller) => organization.admin("tokens/revoke", { tokenId: caller.tokenId }),
  ],
  "the policy is narrowed": [
    "TOOL_NOT_AVAILABLE",
    ({ organization }) =>
      organization.admin("policy/update", { deny: ["slow.read", "slow.write", "workspace.files.read"] }),
  ],
  "the caller leaves the project": [
    "PROJECT_NOT_FOUND",
    (project, caller) => project.call("members.remove", { userId: caller.userId }),
  ],
};

const gateway = useGateway({ TEST_SLOW_TOOLS: "1" });

async function duringSlowCall(tool, interrupt, argumentsFor = () => ({})) {
  const project = await newProject({}, gateway.origin);
  const caller = await project.newMember("editor");
  const reply = project.callAs(caller)(tool, argumentsFor(project));
  await expect.poll(() => project.sql("SELECT 1 FROM sqlite_master WHERE name = 'held'")).toHaveLength(1);
  await interrupt(project, caller);
  await project.sql("DELETE FROM held");
  return { reply: await reply, project };
}

test("a slow call that nothing disturbs gives its result", async () => {
  expect((await duringSlowCall("slow.read", () => {})).reply.content).toBe("the secret design");
});

test("a reset is caught in a call that named no generation", async () => {
  const [code, reset] = INTERRUPTIONS["the workspace is reset"];
  const { reply } = await duringSlowCall("slow.write", reset, () => ({ generation: undefined }));
  expect(reply.error.code).toBe(code);
});

test("a wait stays with its project when the slug that named it passes to another", async () => {
  const bySlug = ({ slug }) => ({ projectId: slug });
  async function passOn(project, caller) {
    succeeded(await project.call("projects.update", { slug: "renamed" }));
    succeeded(await caller.call("projects.create", { name: "Other", slug: project.slug }));
  }
  async function passOnAndLeave(project, caller) {
    await passOn(project, caller);
    succeeded(await project.call("members.remove", { userId: caller.userId }));
  }
  const { reply, project } = await duringSlowCall("slow.read", passOn, bySlug);
  expect(reply).toMatchObject({ projectId: project.projectId, content: "the secret design" });
  expect((await duringSlowCall("slow.read", passOnAndLeave, bySlug)).reply.error.code).toBe(
    "PROJECT_NOT_FOUND",
  );
});

test("a wait ends when its token is revoked, without waiting for its own end", async () => {
  const project = await newProject({}, gateway.origin);
  const caller = await project.newMember("viewer");
  const reply = project.callAs(caller)("slow.read");
  await expect.poll(() => project.sql("SELECT 1 FROM sqlite_master WHERE name = 'held'")).toHaveLength(1);
  succeeded(await project.organization.admin("tokens/revoke", { tokenId: caller.tokenId }));
  expect((await reply).error.code).toBe("UNAUTHENTICATED");
  await project.sql("DELETE FROM held");
});

describe.each(Object.entries(INTERRUPTIONS))("when %s", (_, [code, interrupt]) => {
  test("a slow read is withheld", async () => {
    const { reply } = await duringSlowCall("slow.read", interrupt);
    expect(reply).toEqual({ error: expect.objectContaining({ code, applied: "no" }) });
  });

  test("a slow change is withheld, and may have been applied", async () => {
    const { reply } = await duringSlowCall("slow.write", interrupt);
    expect(reply).toEqual({ error: expect.objectContaining({ code, applied: "maybe" }) });
    expect(reply.error.message).toContain("same operationId");
  });

  test("an archive that is being downloaded breaks off", async () => {
    // Far more than the sockets on the way can hold, and stored once.
    const project = await newProject({}, gateway.origin);
    const layout = randomBytes(4 << 20);
    await project.add({ "0.gds": layout });
    await project.sql(`WITH RECURSIVE n(i) AS (SELECT 1 UNION SELECT i + 1 FROM n WHERE i < 40)
                       INSERT INTO files SELECT i || '.gds', blob_id, mode, updated_at, bucket, i FROM files, n`);
    const caller = await project.newMember("viewer");
    const body = (await caller.get(`/api/workspace/archive?projectId=${project.projectId}`)).body.getReader();
    let received = (await body.read()).value.length;

    succeeded((await interrupt(project, caller)) ?? {});
    await expect(async () => {
      for (;;) received += (await body.read()).value.length;
    }).rejects.toThrow("terminated");
    expect(received).toBeLessThan(20 * layout.length);
  });
});
