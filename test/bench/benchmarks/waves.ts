// What a long waveform costs to index, to store and to query.
import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { createReadStream, createWriteStream, existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { MiB } from "../../../shared/base/limits.ts";
import { Indexer } from "../../../shared/waves/indexer.ts";
import { iverilog, vvp } from "../../support/icarus.ts";
import { runJob } from "../../support/job-calls.ts";
import { root, startGateway } from "../support/gateway.ts";
import { compare, milliseconds } from "../support/measure.ts";
import { TESTBENCH } from "../support/picorv32.ts";

const TRIAL_CYCLES = 5000;
// V8 grows its young generation the longer a process runs, whatever that process keeps.
const FIXED_NURSERY = "--max-semi-space-size=16";

const peakMib = (pid) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))[1]) / 1024;

export default async function waves({ scratch, core, mib = 256 }) {
  const design = core && join(core, "picorv32.v");
  if (!design || !existsSync(design)) {
    console.error("waves needs --core DIR, a copy of https://github.com/YosysHQ/picorv32. It was left out.");
    return [];
  }
  await using gateway = await startGateway(scratch);
  const { token } = await gateway.admin("runners/create", { name: "bench", pool: true });
  const env = { PATH: process.env.PATH, BONDPAD_URL: gateway.origin, BONDPAD_RUNNER_TOKEN: token };
  const runner = spawn(process.execPath, [FIXED_NURSERY, join(root, "cli/bin.js"), "runner"], {
    env,
    stdio: "ignore",
  });
  try {
    return await measure(gateway, runner.pid, design, scratch, Number(mib));
  } finally {
    runner.kill();
    await once(runner, "exit");
  }
}

async function measure(gateway, runnerPid, design, scratch, mib) {
  await gateway.admin("policy/update", { jobTimeoutSeconds: 300 });
  const place = await gateway.newProject([
    ["picorv32.v", readFileSync(design)],
    ["tb.v", TESTBENCH],
  ]);
  const call = (tool, args) => gateway.call(tool, { ...place, ...args });
  const request = { operation: "simulate", top: "tb" };
  while ((await call("jobs.estimate", request)).offers.length === 0) await sleep(100);
  async function simulate(cycles) {
    let result;
    const plusargs = [`cycles=${cycles}`];
    const ms = await milliseconds(
      async () => (result = await runJob(call, { ...request, plusargs }, "icarus")),
    );
    const start = result.artifacts.find(({ name }) => name === "waveform.vcd");
    const { byteLength, truncated } = start.whole ?? start;
    assert.deepEqual([result.passed, truncated], [true, false]);
    return { jobId: result.jobId, cycles, ms, byteLength, peak: peakMib(runnerPid) };
  }
  // Each job sets the length of the next. The long one stays just under the limit.
  const ofSize = (size, last) => simulate(Math.floor((0.98 * size * MiB * last.cycles) / last.byteLength));
  const short = await ofSize(8, await simulate(TRIAL_CYCLES));
  const middle = await ofSize(mib / 4, short);
  const long = await ofSize(mib, middle);

  writeFileSync(join(scratch, "tb.v"), TESTBENCH);
  const byHand = await milliseconds(() => {
    execFileSync(iverilog, ["-s", "tb", "-o", "tb.vvp", "tb.v", design], { cwd: scratch });
    execFileSync(vvp, ["-N", "tb.vvp", `+cycles=${long.cycles}`], { cwd: scratch });
  });

  const vcd = join(scratch, "waveform.vcd");
  const query = new URLSearchParams({ projectId: place.projectId, jobId: long.jobId, name: "waveform.vcd" });
  const reply = await fetch(`${gateway.origin}/api/jobs/artifact/raw?${query}`, { headers: gateway.headers });
  await pipeline(reply.body, createWriteStream(vcd));
  let storedBytes = 0;
  const indexer = new Indexer((bytes) => (storedBytes += bytes.length));
  for await (const piece of createReadStream(vcd)) indexer.add(piece);
  indexer.end(false);

  const signals = ["tb.address", "tb.wdata", "core.reg_pc", "core.cpu_state", "tb.resetn"];
  const sampleOf =
    ({ jobId, cycles }) =>
    () =>
      milliseconds(async () =>
        assert.equal((await call("waves.sample", { jobId, signals, at: 9000 * cycles })).rows.length, 1),
      );
  // No time fits, so every change of these signals is read.
  const when = "tb.wdata == 32'hdeadbeef && tb.wstrb != 0";
  const find = () =>
    milliseconds(async () =>
      assert.deepEqual((await call("waves.find", { jobId: long.jobId, when })).times, []),
    );
  const grep = () =>
    milliseconds(() =>
      execFileSync("sh", ["-c", 'grep -c "^b$1 " "$2" || true', "grep", (0xdeadbeef).toString(2), vcd]),
    );

  const note = `The waveform is PicoRV32's: ${long.cycles} cycles, ${(long.byteLength / MiB).toFixed(0)} MiB.`;
  const samples = await compare(
    { measured: sampleOf(long), against: sampleOf(short) },
    { warmUps: 5, rounds: 21 },
  );
  const searches = await compare({ measured: find, against: grep }, { warmUps: 1, rounds: 5 });
  return [
    { name: `waves.sample, ${mib} MiB : 8 MiB`, unit: "ms", atMost: 2, ...samples, note },
    { name: `waves.find, ${mib} MiB : grep -c`, unit: "ms", atMost: 1, ...searches },
    {
      name: "a stored waveform : its VCD",
      unit: "MiB",
      atMost: 0.2,
      measured: storedBytes / MiB,
      against: long.byteLength / MiB,
    },
    {
      name: `a job that dumps ${mib} MiB : iverilog and vvp`,
      unit: "ms",
      atMost: 1.3,
      measured: long.ms,
      against: byHand,
    },
    {
      name: `runner's peak memory, ${mib} MiB : ${mib / 4} MiB`,
      unit: "MiB",
      atMost: 1.2,
      measured: long.peak,
      against: middle.peak,
    },
  ];
}
