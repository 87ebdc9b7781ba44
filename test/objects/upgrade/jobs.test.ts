// The fixtures cannot show this, since their jobs expire.
import { DatabaseSync } from "node:sqlite";
import { expect, test } from "vitest";
import { passedOf } from "../../../shared/jobs/outcome.ts";
import { WORKSPACE_MIGRATIONS } from "../../../shared/objects/workspace/migrations.ts";

test("jobs that were stored without an outcome keep their verdict and summary", () => {
  const jobs = [
    ["succeeded", true, 1, "Passed: image loaded successfully", "passed"],
    ["succeeded", false, 1, "1 error", "failed"],
    ["succeeded", null, 1, "No verdict", "unclear"],
    ["failed", null, 1, "The engine broke down", "unclear"],
    ["failed", null, 0, "Its runner was lost 3 times.", "unclear"],
    ["failed", null, 0, "No runner took this job within an hour.", "not_run"],
    ["cancelled", null, 1, "Cancelled while it ran.", "unclear"],
    ["cancelled", null, 0, "Cancelled before it ran.", "not_run"],
    ["queued", null, 0, null, null],
  ];
  const database = new DatabaseSync(":memory:");
  database.exec(WORKSPACE_MIGRATIONS.slice(0, 6).join(""));
  const insert = database.prepare(
    `INSERT INTO jobs (ticket, id, organization_id, project_id, user_id, operation, engine, credits, top,
                       manifest_version, deadline, created_at, state, passed, charged, summary, ended_at)
     VALUES (random(), random(), '', '', '', 'simulate', 'icarus', 2, 'tb', '', 0, 0, ?, ?, ?, ?, ?)`,
  );
  for (const [state, passed, charged, summary] of jobs)
    insert.run(state, passed === null ? null : Number(passed), charged, summary, summary && 1);

  database.exec(WORKSPACE_MIGRATIONS.slice(6).join(""));
  const rows = database.prepare("SELECT state, charged, summary, outcome FROM jobs ORDER BY number").all();
  expect(
    rows.map(({ state, charged, summary, outcome }) => [state, passedOf(outcome), charged, summary, outcome]),
  ).toEqual(jobs);
});
