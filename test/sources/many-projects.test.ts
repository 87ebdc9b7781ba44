import { afterEach, expect, test, vi } from "vitest";
import { MiB } from "../../shared/base/limits.ts";
import { searchInRounds } from "../../shared/sources/search-rounds.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { callTool, mcpClient } from "../support/mcp.ts";
import { moduleOf, numbered } from "./helpers.ts";

afterEach(() => vi.useRealTimers());

test(
  "search finds a module in the last of 500 projects, or counts what it left out",
  { timeout: 120_000 },
  async () => {
    const filler = numbered(12, (index) => [`${index}.v`, `// ${"x".repeat(200_000)}`]);
    // Under another name, in the largest file, and past an equal share of what is read.
    const { organization } = await newProject({ ...filler, "units.v": moduleOf("needle").padEnd(300_000) });
    const ids = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 499)";
    const id = "printf('00000000-0000-4000-8000-%012d', i)";
    await organization.sql(
      `${ids} INSERT INTO projects SELECT ${id}, 'a-' || i, 'A', NULL, 'active', 'cloud', 0 FROM n`,
    );
    await organization.sql(
      `${ids} INSERT INTO members SELECT ${id}, '${organization.owner.userId}', 'owner', 1 FROM n`,
    );

    const found = succeeded(
      await callTool(await mcpClient(organization.owner, "/mcp/read"), "search", { query: "needle" }),
    );
    // A machine that is busy enough runs out of time.
    const whole = { results: [expect.objectContaining({ title: "units.v (chip)" })] };
    const counted = {
      ...found,
      note: expect.stringContaining(`: ${found.projectsLeftOut ?? found.projectsReadInPart}.`),
    };
    expect(found).toEqual(found.note ? counted : whole);
  },
);

const projects = (count) => Array.from({ length: count }, (_, index) => index);

test("projects that are not begun in time are counted", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const searched = await searchInRounds(projects(500), async () => {
    vi.setSystemTime(Date.now() + 100);
    return { isWhole: true };
  });
  expect(searched).toMatchObject({ leftOut: 200, readInPart: 0 });
});

test("a large project gets what the small ones did not need, and one that is larger still is counted", async () => {
  const sizeOf = (project) => [20 * MiB, 40 * MiB][project] ?? 0;
  const searched = await searchInRounds(projects(500), async (project, budget) => ({
    isWhole: sizeOf(project) <= budget,
  }));
  expect(searched).toMatchObject({ leftOut: 0, readInPart: 1 });
});

test("a swamped project is counted, and the others are searched", async () => {
  const searched = await searchInRounds(projects(3), async (project) => {
    if (project === 1) throw Object.assign(new Error("Busy"), { overloaded: true });
    return { isWhole: true };
  });
  expect([searched.leftOut, searched.answers.filter(({ answer }) => answer).length]).toEqual([1, 2]);
});
