import { randomUUID } from "node:crypto";
import { describe, expect, test } from "vitest";
import { setRtl } from "../sources/helpers.ts";
import { eventually } from "../support/eventually.ts";
import { newProject, sha256, succeeded } from "../support/gateway.ts";
import { DESIGN, heldEngine, poolRunner, settled, submissionFor, submitJob } from "../support/jobs.ts";
import { balanceOf, withHeldEngine } from "./helpers.ts";

const estimate = async (project, request) => succeeded(await project.call("jobs.estimate", request));

describe("an estimate", () => {
  test("gives offers, the policy and the sources, and charges nothing", async () => {
    const project = await newProject(DESIGN);
    await poolRunner(project.organization, [heldEngine("verilator"), heldEngine("slang")]);
    expect(await estimate(project)).toMatchObject({
      top: "top",
      manifestVersion: await project.manifestVersion(),
      offers: [{ engine: "slang", credits: 1 }, { engine: "verilator" }],
      policy: { id: expect.any(String), version: 1, text: expect.any(String) },
      sources: { files: 1, bytes: DESIGN["top.sv"].length },
      expiresAt: expect.any(String),
    });
    expect(await balanceOf(project.organization)).toEqual({ used: 0, reserved: 0 });
  });

  test("says why there is no offer", async () => {
    const project = await newProject({
      ...DESIGN,
      "big.sv": `module big; endmodule // ${"x".repeat(24 * 1024)}`,
    });
    expect(await estimate(project)).toMatchObject({
      offers: [],
      reason: expect.stringContaining("bondpad runner"),
    });
    await poolRunner(project.organization, [heldEngine()]);
    expect(await estimate(project, { operation: "synthesize" })).toMatchObject({
      offers: [],
      reason: expect.stringContaining("bondpad doctor"),
    });

    succeeded(await project.organization.admin("policy/update", { jobBundleBytes: 24 * 1024 }));
    expect(await estimate(project, { top: "big" })).toMatchObject({
      offers: [],
      reason: expect.stringContaining("24 KiB"),
    });
    expect((await estimate(project, { top: "top" })).offers).toHaveLength(1);
  });

  test("of another operation lists those there are", async () => {
    const { error } = await (await newProject(DESIGN)).call("jobs.estimate", { operation: "evolve" });
    expect(error).toMatchObject({
      code: "INVALID_ARGUMENT",
      message: expect.stringMatching(/analyze.*synthesize.*simulate/),
    });
  });

  test.each([
    ["the files", (project) => project.add({ "new.txt": "" })],
    ["the rtl settings", (project) => setRtl(project, { defines: { FAST: 1 } })],
    [
      "the policy",
      ({ organization }) => organization.admin("policy/update", { jobPolicyText: "New terms." }),
    ],
    ["the time", (project) => project.sql("UPDATE estimates SET expires_at = expires_at - 900000")],
  ])("is stale after a change of %s", async (_, change) => {
    const project = await withHeldEngine();
    const submission = submissionFor(await estimate(project));
    await change(project);
    expect((await project.call("jobs.submit", submission)).error).toMatchObject({
      code: "ESTIMATE_STALE",
      applied: "no",
    });
    expect(await balanceOf(project.organization)).toEqual({ used: 0, reserved: 0 });
  });
});

test("a submit repeated twenty times at once makes one job, and charges once", async () => {
  const project = await withHeldEngine();
  const submission = submissionFor(await estimate(project));
  const replies = await Promise.all(
    Array.from({ length: 20 }, () => project.call("jobs.submit", submission)),
  );
  expect(replies.filter((reply) => succeeded(reply).replayed)).toHaveLength(19);
  expect(await balanceOf(project.organization)).toEqual({ used: 0, reserved: 1 });

  await eventually(() => project.engine.runs).toHaveLength(1);
  project.engine.runs[0].finish();
  expect(await settled(project.call, submission.jobId)).toMatchObject({
    state: "succeeded",
    passed: true,
    credits: 1,
  });
  await project.add({ "later.txt": "" });
  expect(await project.call("jobs.submit", submission)).toMatchObject({ state: "succeeded", replayed: true });
  expect((await project.call("jobs.submit", { ...submission, offerId: randomUUID() })).error.code).toBe(
    "OPERATION_CONFLICT",
  );
  expect([await balanceOf(project.organization), project.engine.runs.length]).toEqual([
    { used: 1, reserved: 0 },
    1,
  ]);
});

test("of two submits that race for one jobId, the loser's credits come back", async () => {
  const project = await withHeldEngine();
  const jobId = randomUUID();
  const submissions = [submissionFor(await estimate(project)), submissionFor(await estimate(project))];
  const replies = await Promise.all(
    submissions.map((submission) => project.call("jobs.submit", { ...submission, jobId })),
  );
  expect(replies.flatMap((reply) => reply.error?.code ?? [])).toEqual(["OPERATION_CONFLICT"]);
  await eventually(() => balanceOf(project.organization)).toEqual({ used: 0, reserved: 1 });
});

test("parallel jobs cannot pass the credit limit, and a refund makes room", async () => {
  const project = await withHeldEngine();
  succeeded(await project.organization.admin("credits/set", { limit: 3 }));
  const offered = await estimate(project);
  const submit = () => project.call("jobs.submit", submissionFor(offered));
  const replies = await Promise.all(Array.from({ length: 10 }, submit));
  const refused = replies.filter((reply) => reply.error);
  expect(refused.map(({ error, response }) => [response.status, error.code])).toEqual(
    Array.from({ length: 7 }, () => [402, "INSUFFICIENT_CREDITS"]),
  );

  await eventually(() => project.engine.runs).toHaveLength(1);
  const [{ jobId }] = (await project.call("jobs.list", { state: "queued" })).jobs;
  succeeded(await project.call("jobs.cancel", { jobId }));
  expect(await settled(project.call, jobId)).toMatchObject({ state: "cancelled", credits: 0 });
  expect((await submit()).state).toBe("queued");
});

test("a job gets the files as they were at its submit, and frees them at its end", async () => {
  const project = await withHeldEngine();
  const first = await project.start();
  const jobId = await submitJob(project.call);
  succeeded(await project.write("top.sv", "module top; broken", { fileVersion: sha256(DESIGN["top.sv"]) }));
  first.finish();
  await eventually(() => project.engine.runs).toHaveLength(2);
  expect(String(project.engine.runs[1].job.files.get("top.sv"))).toBe(DESIGN["top.sv"]);
  project.engine.runs[1].finish();
  await settled(project.call, jobId);
  await project.clearChanges();
  expect(await project.sql("SELECT count(*) AS blobs FROM blobs")).toEqual([{ blobs: 1 }]);
});

test("an editor runs jobs only with runtime authority", async () => {
  const project = await withHeldEngine();
  const editor = await project.newMember("editor");
  expect((await project.callAs(editor)("jobs.estimate")).error.code).toBe("ROLE_REQUIRED");
  succeeded(await project.call("members.set", { userId: editor.userId, role: "editor", runtime: true }));
  succeeded(await project.callAs(editor)("jobs.cancel", { jobId: await submitJob(project.callAs(editor)) }));
  const ofOwner = await submitJob(project.call);
  expect((await project.callAs(editor)("jobs.cancel", { jobId: ofOwner })).error.code).toBe("ROLE_REQUIRED");
});
