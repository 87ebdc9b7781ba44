import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { eventually } from "../../support/eventually.ts";
import { newProject, succeeded } from "../../support/gateway.ts";
import { heldEngine, poolRunner } from "../../support/jobs.ts";
import { touchTest, TWO_TESTS } from "../../support/targets.ts";
import { commitAll } from "../../slack/helpers.ts";
import { Home } from "../harness.ts";
import { serveFolder } from "../local/helpers.ts";

const home = new Home();
afterAll(() => home.remove());

const bench = (name, line) => `module ${name}; initial begin $display("${line}"); $finish; end endmodule\n`;

test("tests a folder with no server, and shares its cache with local MCP", async () => {
  const folder = home.folder("soc", {
    ...TWO_TESTS,
    "fifo_tb.sv": bench("fifo_tb", "All tests passed"),
    "uart_tb.sv": bench("uart_tb", "ERROR: bad parity"),
  });
  // A folder that is named wins over a server that is named.
  const env = { BONDPAD_URL: "http://unused.invalid" };
  const first = await home.run(["test", "./soc", "--junit", "out/junit.xml", "--log"], { env });
  expect(first.stderr).toContain(`Testing the folder ${folder}`);
  expect(first.stdout).toMatch(
    /The log of uart_tb:\nERROR: bad parity\n[^]*\nFAILED +uart_tb .*\npassed +fifo_tb/,
  );
  expect(first.stdout).toContain("log: bondpad test ./soc uart_tb --log");
  expect(first.status).toBe(1);
  expect(readFileSync(join(home.path, "out/junit.xml"), "utf8")).toContain(
    'tests="2" failures="1" errors="0"',
  );

  home.folder("soc", { "uart_tb.sv": bench("uart_tb", "All tests passed") });
  const variables = { XDG_STATE_HOME: join(home.path, "state") };
  const { call } = await serveFolder(folder, ["--allow", "execute"], { variables });
  expect(succeeded(await call("tests.list")).total).toBe(2);
  const run = succeeded(await call("tests.run"));
  expect(run).toMatchObject({
    passed: true,
    credits: 0,
    results: [
      { target: "fifo_tb", cached: true },
      { target: "uart_tb", cached: false },
    ],
  });
  expect(await call("tests.result", { runId: run.runId })).toMatchObject({ results: run.results });
  expect(await call("jobs.run", { target: "uart_tb" })).toMatchObject({ outcome: "passed" });
});

test("on a server it says so, and Ctrl-C cancels the jobs that it started and no others", async () => {
  const project = await newProject(TWO_TESTS);
  await commitAll(project, "Begin");
  const engine = heldEngine("icarus");
  await poolRunner(project.organization, [engine]);
  const theirs = succeeded(await project.call("tests.run", { targets: ["fifo_tb"], waitSeconds: 0 }));
  await touchTest(project, "uart_tb");

  const env = { BONDPAD_URL: project.organization.origin, BONDPAD_TOKEN: project.organization.owner.token };
  const child = home.spawn(["test", "--project", project.slug, "--against", "HEAD"], env);
  let said = "";
  child.stderr.on("data", (chunk) => (said += chunk));
  await eventually(() => said).toContain("2 still to end");
  child.kill("SIGINT");
  expect(await once(child, "close")).toEqual([130, null]);
  expect(said).toMatch(/^Testing the saved files of the project .*no folder of yours[^]*cancelled 2 jobs/);
  const { jobs } = succeeded(await project.call("jobs.list"));
  expect(jobs.filter((job) => !job.cancellationRequested)).toMatchObject([
    { jobId: theirs.results[0].jobId },
  ]);
});
