import { randomBytes } from "node:crypto";
import { gunzipSync } from "node:zlib";
import { beforeEach, expect, test } from "vitest";
import { Log } from "../../cli/runner/engines/common/log.ts";
import { succeeded } from "../support/gateway.ts";
import { withHeldEngine } from "./helpers.ts";

let project;
beforeEach(async () => void (project = await withHeldEngine()));

function logOf(lines) {
  const log = new Log("simulation.log");
  for (const line of lines) log.add(line);
  return log;
}

/** A function that calls jobs.log on a job that left these artifacts. */
async function readerOf(artifacts) {
  const { jobId } = await project.finishWith({ artifacts });
  return (args) => project.call("jobs.log", { jobId, ...args });
}

async function allPages(read, args) {
  const lines = [];
  for (let cursor; cursor !== null;) {
    const page = succeeded(await read({ ...args, cursor }));
    lines.push(...page.lines);
    cursor = page.nextCursor;
  }
  return lines;
}

const numbered = (count, textOf) => Array.from({ length: count }, (_, index) => textOf(index + 1));

test("reads from a line or from the end, and finds what a filter over the lines finds", async () => {
  const lines = numbered(30_000, (line) =>
    line % 211 === 0 ? `Mismatch at ${line}, mismatch é` : `step ${line} of many is fine`,
  );
  const read = await readerOf(logOf(lines).artifacts);
  const at = (line) => ({ line, text: lines[line - 1] });
  expect(await read({ startLine: -2 })).toMatchObject({
    lines: [at(29_999), at(30_000)],
    totalLines: 30_000,
    nextCursor: null,
  });
  expect(await allPages(read, { startLine: 29_750 })).toEqual(numbered(251, (index) => at(29_749 + index)));
  const matches = numbered(142, (index) => at(211 * index));
  expect(await allPages(read, { query: "MISMATCH", ignoreCase: true })).toEqual(matches);
  expect(await allPages(read, { query: "^Mis.*é$", regex: true })).toEqual(matches);
  expect((await read({ query: "step 2999", startLine: 29_998, context: 1 })).lines).toEqual([
    at(29_997),
    { ...at(29_998), match: true },
    { ...at(29_999), match: true },
    at(30_000),
  ]);
  for (const startLine of [0, 30_001])
    expect((await read({ startLine })).error.code).toBe("INVALID_ARGUMENT");
});

test("a log past 8 MiB is searched whole, and downloads as a gzip file", async () => {
  const lines = numbered(12_000, (line) => `${line} ${line === 11_900 ? "ERROR" : "ok"} ${"-".repeat(1000)}`);
  const { artifacts } = logOf(lines);
  expect(artifacts.map(({ name, truncated }) => [name, truncated])).toEqual([
    ["simulation.log", true],
    ["simulation.log.gz", false],
  ]);
  expect(gunzipSync(artifacts[1].bytes).toString() === `${lines.join("\n")}\n`).toBe(true);
  const found = await (await readerOf(artifacts))({ query: "ERROR" });
  expect(found).toMatchObject({ lines: [{ line: 11_900 }], totalLines: 12_000, nextCursor: null });
  expect(found.note).toBeUndefined();
  const ofOldRunner = await (await readerOf(artifacts.slice(0, 1)))({ query: "ERROR" });
  expect(ofOldRunner).toMatchObject({ lines: [], note: expect.stringContaining("cut at 8 MiB") });
});

test("a log that does not fit even packed keeps its start and its end, and says what is missing", async () => {
  const lines = numbered(14_000, (line) => `${line} ${randomBytes(690).toString("base64")}`);
  const read = await readerOf(
    logOf(lines).artifacts.map((each, index) => (index ? each : { ...each, bytes: Buffer.from("1") })),
  );
  const { note, lines: last } = await read({ startLine: -1 });
  expect(last).toEqual([{ line: 14_000, text: lines.at(-1) }]);
  const [from, to] = note.replaceAll(",", "").match(/\d+/g).map(Number);
  const across = (await read({ startLine: from - 1 })).lines.slice(0, 2);
  expect(across).toEqual([from - 1, to + 1].map((line) => ({ line, text: lines[line - 1] })));
});

test("a job without a log, or one that is still live, says so", async () => {
  expect((await (await readerOf([]))({})).error.code).toBe("NOT_FOUND");
  expect((await project.call("jobs.log", { jobId: (await project.start()).jobId })).error.code).toBe(
    "JOB_NOT_READY",
  );
});
