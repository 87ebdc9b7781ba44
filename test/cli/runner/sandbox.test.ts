import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, resolve } from "node:path";
import { expect, inject, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { findEngines } from "../../../cli/runner/engines/available.ts";
import { WaveformCollector } from "../../../cli/runner/engines/common/waveform.ts";
import { IVERILOG } from "../../../cli/runner/engines/icarus/index.ts";
import { findSandbox } from "../../../cli/runner/sandbox/programs.ts";
import { type Limits, Sandbox, type Setup } from "../../../cli/runner/sandbox/sandbox.ts";
import { MiB } from "../../../shared/base/limits.ts";
import { hostFile } from "./native-jobs.ts";

const bubblewrap = await findSandbox();
if ("advice" in bubblewrap) throw new Error(bubblewrap.advice);
const confined: Setup = { bubblewrap, tools: [] };
const unconfined: Setup = { bubblewrap: undefined, tools: [] };
const MODES = Object.entries({ confined, unconfined });

async function open(limits?: Partial<Limits>, setup = confined) {
  const entries = [{ path: "own.txt", bytes: Buffer.from("own") }];
  const sandbox = await Sandbox.open({ ...setup, limits }, entries, new AbortController().signal);
  onTestFinished(() => sandbox.close());
  return sandbox;
}

async function shell(sandbox: Sandbox, script: string, seconds = 20) {
  let output = "";
  const ending = await sandbox.run(["bash", "-c", script], {
    seconds,
    onOutput: (chunk) => (output += String(chunk)),
  });
  return { ending, output };
}

const isRunning = (name: string) =>
  readdirSync("/proc").some((id) => {
    try {
      return readFileSync(`/proc/${id}/cmdline`, "utf8").startsWith(name);
    } catch {
      return false;
    }
  });

test("a job sees its own files, and no host file, variable or other job", async () => {
  vi.stubEnv("BONDPAD_TEST_VALUE", "private");
  onTestFinished(() => void vi.unstubAllEnvs());
  const [sandbox, other] = [await open(), await open()];
  await shell(other, "echo other > other.txt");
  expect(await shell(sandbox, "cat own.txt > /dev/stdout")).toEqual({ ending: 0, output: "own" });
  for (const path of [hostFile("private"), resolve("package.json"), "other.txt"]) {
    expect((await shell(sandbox, `test -e '${path}'`)).ending).toBe(1);
  }
  expect((await shell(sandbox, "env")).output).not.toContain("private");
  expect((await shell(sandbox, "test -w /usr/bin || test -w / || test -w /dev/shm")).ending).toBe(1);
});

test("a job cannot reach a server on the runner's machine", async () => {
  const server = createServer((socket) => socket.end()).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const connect = `exec 5<>/dev/tcp/127.0.0.1/${z.object({ port: z.int() }).parse(server.address()).port}`;
  expect((await shell(await open({}, unconfined), connect)).ending).toBe(0);
  expect((await shell(await open(), connect)).ending).toBe(1);
});

test("disk, memory, processes and output are limited", async () => {
  const disk = await shell(await open({ diskBytes: MiB }), "head -c 2M /dev/zero > big");
  expect(disk.output).toContain("No space left");
  const memory = await shell(
    await open({ memoryBytes: 64 * MiB }),
    "dd if=/dev/zero of=/dev/null bs=100M count=1",
  );
  expect(memory.output).toContain("memory exhausted");
  const processes = await shell(
    await open({ processes: 16 }),
    "sh -c 'for i in $(seq 30); do sleep 5 & done'",
    3,
  );
  expect(processes.output).toMatch(/fork/);
  expect((await shell(await open({ outputBytes: MiB }), "head -c 2M /dev/zero")).ending).toBe("output");
});

test.each(MODES)("%s, a command that outlives its time is ended with its children", async (_, setup) => {
  const name = randomUUID();
  const sandbox = await open({}, setup);
  const result = await shell(sandbox, `trap '' TERM; echo begun; (exec -a ${name} sleep 30) & wait`, 0.5);
  expect(result).toEqual({ ending: "time", output: "begun\n" });
  await expect.poll(() => isRunning(name)).toBe(false);
  expect(String(await sandbox.read("own.txt", 2))).toBe("ow");
});

test("only a plain file is read back", async () => {
  const sandbox = await open();
  await shell(sandbox, `ln -s ${hostFile("private")} link; ln -s own.txt inner; mkfifo pipe`);
  for (const path of ["link", "inner", "pipe", "absent"])
    expect(await sandbox.read(path, 100)).toBeUndefined();
});

test.each(MODES)("%s, a job and its folder end with a runner that is killed", async (_, setup) => {
  const name = randomUUID();
  const script = `import { Sandbox } from "./cli/runner/sandbox/sandbox.ts";
    const sandbox = await Sandbox.open(${JSON.stringify(setup)}, [], new AbortController().signal);
    console.log(sandbox.root);
    await sandbox.run(["bash", "-c", "exec -a ${name} sleep 30"], { seconds: 30, onOutput() {} });`;
  const runner = spawn(process.execPath, ["--input-type=module", "--eval", script]);
  onTestFinished(() => void runner.kill());
  const root = String(await once(runner.stdout, "data")).trim();
  await expect.poll(() => isRunning(name), { timeout: 10_000 }).toBe(true);
  runner.kill("SIGKILL");
  await expect.poll(() => isRunning(name) || existsSync(root), { timeout: 10_000 }).toBe(false);
});

test("without a working sandbox there is no native engine, unless the operator says so", async () => {
  const folder = dirname(hostFile(""));
  writeFileSync(`${folder}/bwrap`, "#!/bin/sh\necho 'no namespaces' >&2; exit 1\n", { mode: 0o755 });
  vi.stubEnv("PATH", [folder, dirname(IVERILOG.find() ?? ""), process.env.PATH].join(":"));
  vi.stubEnv("XDG_CACHE_HOME", folder);
  onTestFinished(() => void vi.unstubAllEnvs());
  const { engines, missing } = await findEngines(false);
  expect(engines.map(({ name }) => name)).toEqual(["slang", "yosys"]);
  expect(missing[0]).toEqual({ what: "bubblewrap", advice: expect.stringContaining("no namespaces") });
  expect((await findEngines(true)).engines.map(({ name }) => name)).toContain("icarus");
});

test("doctor finds the tools and the server, and says how to get what is missing", () => {
  const doctor = (env: NodeJS.ProcessEnv) => {
    const script = 'await (await import("./cli/commands/doctor.ts")).doctor({ json: true })';
    const options = {
      env: { ...process.env, BONDPAD_URL: inject("origin"), ...env },
      encoding: "utf8",
    } as const;
    return JSON.parse(spawnSync(process.execPath, ["--input-type=module", "--eval", script], options).stdout)
      .checks;
  };
  expect(doctor({})).not.toContainEqual(expect.objectContaining({ ok: false }));
  const empty = dirname(hostFile(""));
  expect(doctor({ PATH: empty, XDG_CACHE_HOME: empty })).toContainEqual({
    name: "Verilator",
    ok: false,
    detail: expect.stringContaining("bondpad doctor --install"),
  });
});

test.each(MODES)("%s, a waveform is read while it is written, also if it is begun anew", async (_, setup) => {
  const sandbox = await open({}, setup);
  const peek = vi.spyOn(sandbox, "peek");
  const collector = new WaveformCollector(sandbox, {});
  await shell(sandbox, "echo first > w.vcd");
  const seen = () => peek.mock.settledResults.map(({ value }) => String(value));
  await collector.follow(
    vi.waitFor(() => expect(seen()).toContain("first\n"), 10_000),
    () => "w.vcd",
  );
  await shell(sandbox, "seq 5000 > w.vcd");
  const { bytes, truncated } = await collector.finish("w.vcd", "w.vcd", false);
  expect([String(bytes), truncated]).toEqual([(await shell(sandbox, "cat w.vcd")).output, false]);
});
