import { expect, test } from "vitest";
import { sha256, succeeded } from "../support/gateway.ts";
import { withHeldEngine } from "./helpers.ts";

const found = (severity, message, line = 1) => ({
  severity,
  code: "c",
  message,
  path: "top.sv",
  line,
  column: 1,
});

test("a result waits for the job's end", async () => {
  const project = await withHeldEngine();
  const { jobId } = await project.start();
  expect(await project.call("jobs.status", { jobId, waitSeconds: 0.05 })).toMatchObject({
    state: "running",
    settlement: "pending",
    credits: 1,
  });
  for (const [tool, args] of [["jobs.result"], ["jobs.waveform"], ["jobs.artifact", { uri: "any" }]]) {
    expect((await project.call(tool, { jobId, ...args })).error.code).toBe("JOB_NOT_READY");
  }
});

test("errors come first, then what the last job did not have, and all enter the history", async () => {
  const project = await withHeldEngine();
  await project.finishWith({ diagnostics: [found("warning", "old")] });
  const result = await project.finishWith({
    passed: false,
    diagnostics: [found("warning", "old", 9), found("warning", "fresh"), found("error", "broken")],
  });
  expect(result).toMatchObject({ state: "succeeded", passed: false });
  expect(JSON.stringify(result)).toMatch(/"outcome":"failed".*"state":"succeeded"/);
  expect(result.diagnostics.map(({ message, new: isNew }) => [message, isNew])).toEqual([
    ["broken", true],
    ["fresh", true],
    ["old", false],
  ]);
  const { records } = await project.call("diagnostics.search", { jobId: result.jobId });
  expect(records.map(({ message, source }) => `${source} ${message}`)).toEqual([
    "slang broken",
    "slang fresh",
    "slang old",
  ]);
});

test("a warning is not new in a first job, or after a job that stopped at an error", async () => {
  const project = await withHeldEngine();
  const newOnes = async (...diagnostics) =>
    (await project.finishWith({ diagnostics })).diagnostics
      .filter((each) => each.new)
      .map(({ message }) => message);
  expect(await newOnes(found("warning", "old"))).toEqual([]);
  expect(await newOnes(found("error", "syntax"))).toEqual(["syntax"]);
  expect(await newOnes(found("warning", "old"), found("warning", "fresh"))).toEqual(["fresh"]);
});

test("many diagnostics come in pages", async () => {
  const project = await withHeldEngine();
  const { jobId, diagnostics, nextOffset } = await project.finishWith({
    diagnostics: Array.from({ length: 70 }, (_, index) => found("warning", `${index}`)),
  });
  const rest = await project.call("jobs.result", { jobId, offset: nextOffset });
  expect([diagnostics.length, rest.diagnostics.length, rest.nextOffset]).toEqual([50, 20, null]);
});

test.each(["utf-8", "base64"])("an artifact's chunks in %s join into its bytes", async (encoding) => {
  const project = await withHeldEngine();
  const bytes = Buffer.from(`a${"😀".repeat(9000)}${"\u0001".repeat(20_000)}`);
  const { jobId, artifacts } = await project.finishWith({
    artifacts: [{ name: "simulation.log", bytes, truncated: true }],
  });
  expect(artifacts).toMatchObject([
    { name: "simulation.log", byteLength: bytes.length, sha256: sha256(bytes), truncated: true },
  ]);
  const chunks = [];
  for (let offset = 0; offset !== null;) {
    const chunk = succeeded(
      await project.call("jobs.artifact", { jobId, uri: artifacts[0].uri, offset, encoding }),
    );
    chunks.push(Buffer.from(chunk.content, encoding));
    offset = chunk.nextOffset;
  }
  expect([sha256(Buffer.concat(chunks)), Math.max(...chunks.map((chunk) => chunk.length)) <= 16_384]).toEqual(
    [sha256(bytes), true],
  );
  expect((await project.call("jobs.waveform", { jobId })).error.code).toBe("NOT_FOUND");
});

test.each([
  ["that gives no verdict", { completed: false, summary: "Out of time." }, "Out of time."],
  ["whose report is not valid", { summary: "x".repeat(5000) }, "not valid"],
])("an engine %s fails its job, and never passes it", async (_, result, summary) => {
  expect(await (await withHeldEngine()).finishWith(result)).toMatchObject({
    state: "failed",
    passed: null,
    summary: expect.stringContaining(summary),
  });
});

test("jobs are listed newest first, in pages", async () => {
  const project = await withHeldEngine();
  const [first, second] = [await project.finishWith(), await project.finishWith()];
  const page = await project.call("jobs.list", { limit: 1 });
  expect([page, await project.call("jobs.list", { cursor: page.nextCursor })]).toMatchObject([
    { jobs: [{ jobId: second.jobId }] },
    { jobs: [{ jobId: first.jobId }], nextCursor: null },
  ]);
});
