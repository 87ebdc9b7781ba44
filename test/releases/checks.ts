// What a runner and a gateway of different releases must do together.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { DESIGN_KINDS } from "../../shared/jobs/kinds/index.ts";
import { succeeded } from "../support/http.ts";
import { submissionFor } from "../support/job-calls.ts";

const testbench = (name, sum) => `module ${name};
  wire [4:0] sum;
  adder dut (.a(4'd9), .b(4'd8), .sum(sum));
  initial begin
    #1 if (sum !== ${sum}) $fatal(1, "the sum is %0d", sum);
    $display("PASS");
    $finish;
  end
endmodule
`;

export const DESIGN = {
  "bondpad.json": JSON.stringify({ targets: { script: { command: "echo PASS" } } }),
  "adder.sv":
    "module adder (input [3:0] a, b, output [4:0] sum);\n  assign sum = 5'(a) + 5'(b);\nendmodule\n",
  "broken.sv": "module broken (output y);\n  assign y = absent;\nendmodule\n",
  "right_tb.sv": testbench("right_tb", 17),
  "wrong_tb.sv": testbench("wrong_tb", 18),
};

const DESIGNS = { passes: "adder", fails: "broken", fault: /absent/ };
const TESTBENCHES = { passes: "right_tb", fails: "wrong_tb", fault: /the sum is 17/ };
const JOBS = [
  { operation: "analyze", engine: "slang", ...DESIGNS },
  { operation: "analyze", engine: "verilator", ...DESIGNS },
  { operation: "synthesize", engine: "yosys", ...DESIGNS },
  { operation: "simulate", engine: "icarus", ...TESTBENCHES },
];

const LATER_KINDS = DESIGN_KINDS.map(({ name }) => name).filter(
  (name) => !JOBS.some(({ operation }) => operation === name),
);

/** Asks again until `ask` gives something, for at most five minutes. */
async function until(what, ask) {
  const deadline = Date.now() + 300_000;
  while (Date.now() < deadline) {
    const answer = await ask();
    if (answer) return answer;
  }
  throw new Error(`Waited five minutes for ${what}.`);
}

async function submit({ call }, request, engine) {
  const estimate = succeeded(await call("jobs.estimate", request));
  const isOffered = estimate.offers.some((offer) => offer.engine === engine);
  assert(isOffered, `No offer to ${request.operation} with ${engine}. ${estimate.reason ?? ""}`);
  return succeeded(await call("jobs.submit", submissionFor(estimate, engine))).jobId;
}

async function resultOf({ call }, jobId) {
  await until("a job to end", async () => {
    const { settlement } = succeeded(await call("jobs.status", { jobId, waitSeconds: 25 }));
    return settlement === "settled";
  });
  const result = succeeded(await call("jobs.result", { jobId }));
  assert.equal(result.state, "succeeded", result.summary);
  return result;
}

export async function checkJobs(gateway) {
  for (const { operation, engine, passes, fails, fault } of JOBS) {
    const run = async (top) => resultOf(gateway, await submit(gateway, { operation, top }, engine));
    const [good, bad] = [await run(passes), await run(fails)];
    assert.equal(good.passed, true, good.summary);
    assert.equal(bad.passed, false, bad.summary);
    assert.match(JSON.stringify(bad.diagnostics), fault);
    if (operation === "synthesize") assert(good.statistics.cells > 0, "The adder has no cells.");
    console.log(`  ${operation} with ${engine}: ${passes} passes, ${fails} fails`);
  }
}

export async function checkTerminal({ call, read }) {
  const started = succeeded(await call("runtime.start", { operationId: randomUUID() }));
  assert.equal(started.state, "running", started.reason);

  const { terminalId } = succeeded(await call("terminals.open", { name: "shell" }));
  // The terminal echoes its input, so the answer is one that only the shell can work out.
  succeeded(await call("terminals.write", { terminalId, input: "echo $((6 * 7))-$(ls add*); exit 3\n" }));
  let [output, cursor] = ["", undefined];
  const { exitCode } = await until("the shell to exit", async () => {
    const page = succeeded(await call("terminals.read", { terminalId, cursor, waitSeconds: 10 }));
    for (const chunk of page.chunks) output += Buffer.from(chunk, "base64").toString();
    cursor = page.nextCursor;
    return !page.hasMore && Number.isInteger(page.exitCode) && page;
  });
  assert.match(output, /42-adder\.sv/);
  assert.equal(exitCode, 3);

  assert.equal(succeeded(await call("terminals.run", { command: "cp adder.sv copy.txt" })).exitCode, 0);
  assert.equal(succeeded(await read("copy.txt")).content, DESIGN["adder.sv"]);
  assert.equal(succeeded(await call("runtime.stop", { operationId: randomUUID() })).state, "stopped");
  console.log("  a terminal answers, and a command's file is saved");
}

/**
 * Leaves a job of each kind that the release lacks in the queue, with no runner. An estimate needs a runner
 * that has the kind, so one comes and goes.
 */
export async function queueLaterKinds(gateway, current) {
  if (LATER_KINDS.length === 0) return [];
  const estimates = [];
  await gateway.withRunner(current, async () => {
    for (const operation of LATER_KINDS) {
      const estimate = succeeded(await gateway.call("jobs.estimate", { operation, top: DESIGNS.passes }));
      assert.notEqual(estimate.offers.length, 0, `No offer to ${operation}. ${estimate.reason}`);
      estimates.push(estimate);
    }
  });
  const jobs = [];
  for (const estimate of estimates)
    jobs.push(succeeded(await gateway.call("jobs.submit", submissionFor(estimate))));
  return jobs;
}

/** With only the released runner connected, which has by now run jobs that were queued after these. */
export async function checkLeftAlone(gateway, jobs, current) {
  for (const { jobId, operation } of jobs) {
    assert.equal(succeeded(await gateway.call("jobs.status", { jobId })).state, "queued");
    const { offers } = succeeded(await gateway.call("jobs.estimate", { operation, top: DESIGNS.passes }));
    assert.deepEqual(offers, []);
  }
  if (jobs.length === 0) return;
  await gateway.withRunner(current, async () => {
    for (const { jobId, operation } of jobs) {
      await resultOf(gateway, jobId);
      console.log(`  ${operation} is not offered, and its queued job waits for a current runner`);
    }
  });
}

/** With only the released runner connected, which runs testbenches and knows no commands. */
export async function checkTargets(gateway, current) {
  async function outcomesOf(...targets) {
    let report = succeeded(await gateway.call("tests.run", { targets }));
    while (report.state === "running")
      report = succeeded(await gateway.call("tests.result", { runId: report.runId }));
    return Object.fromEntries(report.results.map(({ target, outcome }) => [target, outcome]));
  }
  assert.deepEqual(await outcomesOf("right_tb", "wrong_tb", "script"), {
    right_tb: "passed",
    wrong_tb: "failed",
    script: "not_run",
  });
  await gateway.withRunner(current, async () =>
    assert.deepEqual(await outcomesOf("script"), { script: "passed" }),
  );
  console.log("  a test run has its testbenches' verdicts, and a command needs a current runner");
}
