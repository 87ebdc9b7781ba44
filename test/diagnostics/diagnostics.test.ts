import { randomUUID } from "node:crypto";
import { expect, test } from "vitest";
import { newProject, succeeded } from "../support/gateway.ts";

const at = (minute) => new Date(Date.UTC(2026, 0, 1, 0, minute)).toISOString();
const record = (fields) => ({
  id: randomUUID(),
  time: at(0),
  severity: "error",
  source: "lint",
  code: "W1",
  message: "Text",
  ...fields,
});
const append = async (project, ...records) =>
  succeeded(await project.call("diagnostics.append", { records }));
const messages = async (project, filter) =>
  succeeded(await project.call("diagnostics.search", filter)).records.map(({ message }) => message);

test("records come back as given, newest first, and each filter narrows them", async () => {
  const project = await newProject();
  const first = record({ message: "Width mismatch", path: "rtl/a.sv", line: 3, time: at(1) });
  await append(
    project,
    record({ message: "b", severity: "info", source: "sim", time: "2026-01-01T01:02:00+01:00" }),
    first,
    record({ message: "c", code: "W2" }),
  );
  expect((await project.call("diagnostics.search")).records).toEqual([
    expect.objectContaining({ time: at(2) }),
    first,
    expect.objectContaining({ message: "c" }),
  ]);
  for (const [filter, expected] of [
    [{ query: "WIDTH" }, [first.message]],
    [{ severity: "info" }, ["b"]],
    [{ source: "sim" }, ["b"]],
    [{ code: "W2" }, ["c"]],
    [{ path: "rtl" }, [first.message]],
    [{ path: "rtl/a.sv" }, [first.message]],
    [{ since: at(2) }, ["b"]],
    [{ jobId: randomUUID() }, []],
  ]) {
    expect(await messages(project, filter)).toEqual(expected);
  }
});

test("an ID never changes its content", async () => {
  const project = await newProject();
  const [a, b, c] = [record(), record(), record()];
  await append(project, a, b);
  expect(await append(project, a, { ...b, line: 1 }, c, c)).toMatchObject({
    appendedIds: [c.id],
    duplicateIds: [a.id, c.id],
    conflictingIds: [b.id],
  });
  expect((await project.call("diagnostics.search")).records).toEqual([c, b, a]);
});

test.each([{ message: "x".repeat(2001) }, { time: "yesterday" }, { severity: "fatal" }, { line: 0 }])(
  "a bad record stores none of its call (%#)",
  async (fields) => {
    const project = await newProject();
    expect(
      (await project.call("diagnostics.append", { records: [record(), record(fields)] })).error.code,
    ).toBe("INVALID_ARGUMENT");
    expect(await messages(project)).toEqual([]);
  },
);

test("secrets are redacted before they are stored, and a compiler's tokens are not", async () => {
  const project = await newProject();
  const secret = "Zq7".repeat(12);
  const shapes = [
    `ghp_${secret}`,
    `glpat-${secret}`,
    `sk-ant-${secret}`,
    `xoxb-${secret}`,
    `Authorization: Bearer ${secret}`,
    `https://user:${secret}@example.com`,
    `DB_PASSWORD=${secret}`,
    `password   =  ${secret}`,
    `login --password ${secret}`,
    `https://hooks.slack.com/services/T0/B0/${secret}`,
    `-----BEGIN PGP PRIVATE KEY BLOCK-----\n${secret}`,
    `{"token": "${secret}"}`,
    `-----BEGIN RSA PRIVATE KEY-----\n${secret}`,
    project.organization.owner.token.slice(0, -36) + secret,
  ];
  await append(
    project,
    ...shapes.map((message) => record({ message: `failed: ${message}` })),
    record({ message: "unexpected token: ';'" }),
  );
  expect(JSON.stringify(await project.sql("SELECT * FROM diagnostics"))).not.toContain("Zq7");
  expect(await messages(project, { query: "token: '" })).toEqual(["unexpected token: ';'"]);
});

test("pages and a deletion leave alone what arrived after the search began", async () => {
  const project = await newProject();
  await append(project, record({ message: "a" }), record({ message: "b" }));
  const { nextCursor: cursor, highWatermark } = await project.call("diagnostics.search", { limit: 1 });
  await append(project, record({ message: "late", time: at(-1) }));
  expect(await project.call("diagnostics.search", { cursor })).toMatchObject({
    records: [{ message: "a" }],
    highWatermark,
    nextCursor: null,
  });
  expect(await project.call("diagnostics.delete", { highWatermark })).toMatchObject({ deleted: 2 });
  expect(await messages(project)).toEqual(["late"]);
  expect((await project.call("diagnostics.delete", { highWatermark: 99 })).error.code).toBe(
    "INVALID_ARGUMENT",
  );
});

test("the history keeps the newest 2,000 records, for 30 days", async () => {
  const project = await newProject();
  await append(project, record({ message: "oldest" }));
  for (let batch = 0; batch < 100; batch++)
    await append(project, ...Array.from({ length: 20 }, () => record()));
  expect(
    await project.sql("SELECT count(*) AS kept, max(message = 'oldest') AS oldest FROM diagnostics"),
  ).toEqual([{ kept: 2000, oldest: 0 }]);

  await project.sql(
    "UPDATE diagnostics SET stored_at = stored_at - 30 * 86400000; UPDATE timers SET due = 0",
  );
  expect(await messages(project)).toEqual([]);
  await project.sql("ALARM");
  expect(await project.sql("SELECT 1 FROM diagnostics")).toEqual([]);
});
