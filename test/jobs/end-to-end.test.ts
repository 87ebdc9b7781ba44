// The real program and the real engines, as a user meets them.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { Home } from "../cli/harness.ts";
import { eventually } from "../support/eventually.ts";
import { connection, post, succeeded } from "../support/http.ts";
import { runJob, settled, submitJob } from "../support/jobs.ts";
import { callTool, mcpClient } from "../support/mcp.ts";
import { balanceOf } from "./helpers.ts";

describe("with the runner that serve starts", () => {
  const home = new Home();
  let server;
  beforeAll(async () => {
    server = await home.serve();
  });
  afterAll(() => home.remove());

  test("an assistant breaks the sample, finds the line, mends it, simulates it and reads the byte on the wire", async () => {
    const client = await mcpClient(
      { origin: server.url, token: server.token },
      `/mcp/execute?project=${server.projectId}`,
    );
    const call = (name, args) => callTool(client, name.replaceAll(".", "_"), { generation: 1, ...args });
    const path = "rtl/uart_tx.sv";
    async function edit(oldText, newText) {
      const [{ version, text }] = (await call("workspace.files.view", { files: [{ path }] })).files;
      succeeded(
        await call("workspace.files.edit", { path, fileVersion: version, edits: [{ oldText, newText }] }),
      );
      return text.split("\n").findIndex((line) => line.includes(oldText)) + 1;
    }

    const line = await edit("shifter <= data_i;", "shifter <= dta_i;");
    const broken = await runJob(call, { operation: "analyze" });
    expect(broken).toMatchObject({ state: "succeeded", passed: false, top: "uart_top" });
    expect(broken.diagnostics[0]).toMatchObject({ severity: "error", path, line, new: true });
    await edit("dta_i", "data_i");
    expect((await runJob(call, { operation: "analyze" })).passed).toBe(true);

    const { jobId, passed, summary } = await runJob(call, { operation: "simulate" });
    expect([passed, summary]).toEqual([true, expect.stringContaining("PASS")]);
    const { changes } = succeeded(await call("jobs.waveform", { jobId, signals: ["uart_tb.tx_line"] }));
    // A bit lasts 16 clocks of 10 units, and a frame has a start bit, eight from the least significant, and a stop bit.
    const bytes = [];
    for (let from = changes.find(({ value }) => value === "1").time; bytes.length < 6;) {
      const start = changes.find(({ time, value }) => time > from && value === "0").time;
      const bitAt = (bit) => changes.findLast(({ time }) => time <= start + 160 * bit + 80).value;
      bytes.push(Number.parseInt([8, 7, 6, 5, 4, 3, 2, 1].map(bitAt).join(""), 2));
      from = start + 160 * 9 + 80;
    }
    expect(bytes).toEqual([0, 1, 2, 3, 4, 5]);
  });

  test("check prints diagnostics as path:line:column, and exits with the verdict", async () => {
    await home.run([
      "push",
      home.folder("broken", { "a b.v": "module top (output y);\n  assign y = ;\nendmodule\n" }),
    ]);
    const { status, stdout } = await home.run(["check", "--project", "broken", "--yes"]);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/^a b\.v:2:\d+: error: /)]);
  });

  test("nothing is submitted without a confirmation", async () => {
    const before = await server.admin("credits/get");
    expect(await home.run(["check"])).toMatchObject({ status: 1, stderr: expect.stringContaining("--yes") });
    expect((await server.admin("credits/get")).ledger).toHaveLength(before.ledger.length);
  });

  test("synth and sim pass on the sample, and save their artifacts", async () => {
    const out = home.folder("out");
    const synthesized = await home.run(["synth", "-y", "-P", "FifoDepth=2", "--out", out, "--json"]);
    expect([synthesized.status, synthesized.json.statistics.flipFlops > 0]).toEqual([0, true]);
    expect(readFileSync(join(out, "netlist.v"), "utf8")).toContain("module uart_top");
    const chosen = ["--dump-scope", "dut", "--dump-scope", "gone", "--dump-from", "1us", "--dump-to", "2us"];
    expect(await home.run(["sim", "-y", "--engine", "icarus", ...chosen])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("skipped: the waveform of gone: "),
    });
    expect(await home.run(["sim", "-y", "--out", out])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining("PASS"),
    });
    expect(readFileSync(join(out, "waveform.vcd"), "utf8")).toContain("tx_line");
  });
});

describe("a job ends once, and is charged once, when", () => {
  // Some seconds of simulation, with nothing to dump.
  const SLOW = {
    "slow_tb.v":
      'module slow_tb; initial begin repeat (20000000) #1; $display("PASS"); $finish; end endmodule',
  };

  /** `--host` puts the proxy between the runners and the gateway. */
  async function withSeparateRunner() {
    const home = new Home();
    onTestFinished(() => home.remove());
    const flags = ["--no-runner", "--host", "127.0.0.1"];
    const server = await home.serve([home.folder("slow", SLOW), ...flags]);
    const { token } = await server.admin("runners/create", { name: "separate", pool: true });
    const admin = (path, body) => post(`${server.url}/admin/${path}`, server.adminToken, body);
    const call = (tool, args) =>
      connection(server.url, server.token).call(tool, {
        projectId: server.projectId,
        generation: 1,
        ...args,
      });
    const startRunner = () =>
      home.spawn(["runner"], { BONDPAD_URL: server.url, BONDPAD_RUNNER_TOKEN: token });

    const runner = startRunner();
    await eventually(async () => (await admin("runners/list")).runners[0].state).toBe("idle");
    const jobId = await submitJob(call, { operation: "simulate" }, "icarus");
    await eventually(async () => (await call("jobs.status", { jobId })).state).toBe("running");
    const ending = async () => ({ ...(await settled(call, jobId)), ...(await balanceOf({ admin })) });
    return {
      server,
      runner,
      startRunner,
      ending,
      restart: () => home.serve([...flags, "--port", server.port]),
    };
  }

  const ONCE = { state: "succeeded", passed: true, credits: 2, used: 2, reserved: 0 };

  test("its runner is killed in the middle", { timeout: 120_000 }, async () => {
    const { runner, startRunner, ending } = await withSeparateRunner();
    runner.kill("SIGKILL");
    await once(runner, "close");
    startRunner();
    expect(await ending()).toMatchObject(ONCE);
  });

  test("the gateway is killed in the middle, and started again", { timeout: 120_000 }, async () => {
    const { server, restart, ending } = await withSeparateRunner();
    await server.stop("SIGKILL");
    await restart();
    expect(await ending()).toMatchObject(ONCE);
  });
});
