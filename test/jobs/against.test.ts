import { expect, test } from "vitest";
import { change, commitAll, draft, reviewOf } from "../drafts/review-helpers.ts";
import { newProject, succeeded } from "../support/gateway.ts";
import { poolRunner, runJob } from "../support/jobs.ts";
import { yosysEngines } from "../support/yosys-engines.ts";

const top = (body) => `module top(input clk, input [3:0] a, output reg [3:0] y = 0);\n${body}\nendmodule\n`;
const request = { operation: "equivalence", top: "top" };

test("each side has its own files, at a commit or at a draft's base", async () => {
  const project = await newProject({
    "top.sv": top('`include "step.svh"\nalways @(posedge clk) y <= a + `STEP;'),
    "step.svh": "`define STEP 1\n",
    "bondpad.json": JSON.stringify({ targets: { same: { ...request, against: "main" } } }),
  });
  const { call } = project;
  await poolRunner(project.organization, yosysEngines);
  expect((await call("jobs.run", request)).error.message).toContain("Cannot compare with HEAD");
  expect((await call("jobs.run", { top: "top", against: "HEAD" })).error.message).toContain(
    "analyze takes no against",
  );
  await commitAll(project);

  await change(project, {
    "top.sv": top("wire [3:0] next; step u(a, next);\nalways @(posedge clk) y <= next;"),
    "step.sv": "module step(input [3:0] a, output [3:0] b); assign b = -(~a); endmodule\n",
    "step.svh": null,
  });
  expect(await runJob(call, { ...request, draft })).toMatchObject({
    outcome: "passed",
    equivalence: { against: "the draft's base" },
  });
  const runTarget = async () => succeeded(await call("tests.run", { draft, targets: ["same"] })).results[0];
  expect(await runTarget()).toMatchObject({ outcome: "passed", cached: false });
  expect(await runTarget()).toMatchObject({ outcome: "passed", cached: true });
  const check = async () => (await reviewOf(project)).checks.find(({ target }) => target === "same");
  expect(await check()).toMatchObject({ current: true });

  // Only the include differs, under the same path.
  const { files } = succeeded(await call("workspace.files.list"));
  const { version } = files.find(({ path }) => path === "step.svh");
  const changes = [{ op: "write", path: "step.svh", fileVersion: version, content: "`define STEP 2\n" }];
  succeeded(await call("workspace.files.apply", { changes }));
  const { jobId, outcome, failureTime, equivalence } = succeeded(await call("jobs.run", request));
  expect([outcome, equivalence.differing]).toEqual(["failed", ["y"]]);
  const { rows } = succeeded(
    await call("waves.sample", { jobId, signals: ["top.y", "against.y"], at: failureTime }),
  );
  expect((Number.parseInt(rows[0][2], 16) + 1) % 16).toBe(Number.parseInt(rows[0][1], 16));
  const { steps } = succeeded(await call("waves.trace", { jobId, signal: "top.y", at: failureTime }));
  expect(steps[0]).toMatchObject({ path: "top.sv", line: 3 });

  // The draft is as it was, but the ref that its check compared with has moved.
  const { commit: expectedHead } = equivalence;
  succeeded(await call("git.stage", { paths: ["."] }));
  succeeded(await call("git.commit", { message: "Step by two", expectedHead }));
  expect(await check()).toMatchObject({ current: false });
  expect(await runTarget()).toMatchObject({ outcome: "failed", cached: false });
});
