// Commits a fault to the sample, and makes the calls with which an assistant finds it and submits a fix.
import assert from "node:assert/strict";
import { connection, post, succeeded } from "../support/http.ts";

const PATH = "rtl/uart_tx.sv";
const [RIGHT, WRONG] = ["{1'b1, shifter}", "{1'b0, shifter}"];
const TARGET = "uart_tb";
const DRAFT = "stop-bit";

export async function mendFault({ url, token, adminToken, projectId }) {
  const callerWith = (key) => async (tool, args) =>
    succeeded(await connection(url, key).call(tool, { projectId, ...args }));
  const granted = await post(`${url}/admin/tokens/create`, adminToken, {
    name: "Assistant",
    profile: "assist",
  });
  const [owner, assistant] = [callerWith(token), callerWith(succeeded(granted).token)];

  async function edit(call, oldText, newText, draft) {
    const { files } = await call("workspace.files.view", { files: [{ path: PATH }] });
    const edits = [{ oldText, newText }];
    await call("workspace.files.edit", { path: PATH, fileVersion: files[0].version, edits, draft });
  }
  async function finish(outcome, args) {
    let job = await assistant("jobs.run", args);
    while (!job.endedAt) job = await assistant("jobs.result", { jobId: job.jobId, waitSeconds: 45 });
    assert.equal(job.outcome, outcome, job.summary);
    return job.jobId;
  }

  await edit(owner, RIGHT, WRONG);
  await owner("git.stage", { paths: [PATH] });
  await owner("git.commit", { message: "Tidy the transmitter" });

  const failing = await finish("failed", { target: TARGET });
  const good = await finish("passed", { target: TARGET, ref: "HEAD~1" });
  const { differences } = await assistant("waves.compare", { jobId: failing, against: good });
  assert.ok(differences[0].text.includes(WRONG), "The comparison did not name the faulty line.");

  await edit(assistant, WRONG, RIGHT, DRAFT);
  let run = await assistant("tests.run", { draft: DRAFT });
  while (run.state === "running")
    run = await assistant("tests.result", { runId: run.runId, waitSeconds: 45 });
  assert.ok(run.passed, run.summary);
  const review = await assistant("drafts.submit", { draft: DRAFT, title: "Send the stop bit as a one" });
  return { failing, good, signal: differences[0].signal, reviewUrl: review.url };
}
