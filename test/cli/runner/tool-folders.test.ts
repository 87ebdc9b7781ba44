import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, mkdtempSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findEngines } from "../../../cli/runner/engines/available.ts";
import { COCOTB } from "../../../cli/runner/engines/command/index.ts";
import { type Watched, whole } from "../../../cli/runner/engines/common/stamps.ts";
import { versionOf } from "../../../cli/runner/engines/versions.ts";
import { openToolFolders } from "../../../cli/runner/sandbox/tool-folders.ts";
import { withRuntime } from "../../support/runtime.ts";
import { runCommand } from "./command-jobs.ts";

function write(folder, files) {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text, { mode: 0o755 });
  }
  return folder;
}

function folderWith(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), "bondpad-tools-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  chmodSync(folder, 0o755);
  return write(folder, files);
}

test("commands and terminals get the programs and packages of a venv and of a plain folder, read-only", async () => {
  const plain = folderWith({ "bin/greet": "#!/bin/sh\necho hello", "team_bus.py": "WIDTH = 8" });
  const venv = folderWith();
  const python = join(dirname(COCOTB.find()), "python3");
  execFileSync(python, ["-m", "venv", "--without-pip", venv]);
  const site = execFileSync(`${venv}/bin/python`, ["-c", "import site; print(site.getsitepackages()[0])"]);
  write(String(site).trim(), { "team_model.py": "DEPTH = 4" });
  const imports = "-c 'import team_bus, team_model; print(team_bus.WIDTH, team_model.DEPTH)'";
  const line = `greet; python3 ${imports}; touch /tmp/a; test -w ${plain} || echo closed`;

  // The second Python is cocotb's, under a Makefile that overwrites the variable.
  const job = await runCommand(`${line}; PYTHONPATH=. ${python} ${imports}`, {}, { tools: [plain, venv] });
  expect(job.logEnd).toBe("hello\n8 4\nclosed\n8 4\n");
  const { run } = await withRuntime({}, { toolFolders: openToolFolders([plain, venv]) });
  expect(await run(line)).toMatchObject({ exitCode: 0, output: "hello\n8 4\nclosed\n" });
});

test("a folder that is missing, or that holds Bondpad's secrets, is refused", () => {
  const folder = folderWith({ "etc/runner.env": "TOKEN=made-up-token", "data/notes": "" });
  expect(() => openToolFolders([`${folder}/absent`])).toThrow(/is not a folder/);
  expect(() => openToolFolders([folder], { dataFolder: `${folder}/new` })).toThrow(/own data/);
  expect(() => openToolFolders([folder], { token: "made-up-token" })).toThrow(/token in .*runner\.env/);
  expect(openToolFolders([folder], { token: "another" }).folders).toEqual([folder]);
  write(folder, { "data/.bondpad-private": "" });
  expect(() => openToolFolders([folder])).toThrow(/own data/);
});

test("an engine's version changes with each thing that could change its results, and with no other", async () => {
  const cache = folderWith();
  const prefix = write(join(cache, "bondpad/tools"), {
    "bin/iverilog": "",
    "bin/vvp": "",
    "lib/ivl/ivl": "",
    "conda-meta/history": "",
  });
  const tools = folderWith({ "bin/cocotb-config": "", "lib/deep/a.py": "a = 1" });
  vi.stubEnv("XDG_CACHE_HOME", cache);
  onTestFinished(() => void vi.unstubAllEnvs());
  const find = async (limits) =>
    (await findEngines(true, limits, openToolFolders([tools]))).engines.filter(
      ({ name }) => name !== "verilator",
    );
  let engines = await find();
  const versions = () => Promise.all(engines.map((engine) => engine.version()));
  let before = await versions();
  async function changedBy(change) {
    await change();
    const [old, now] = [before, (before = await versions())];
    return engines
      .filter((_, index) => old[index] !== now[index])
      .map(({ name }) => name)
      .toSorted()
      .join();
  }
  function editInDisguise() {
    const { atime, mtime } = statSync(`${tools}/lib/deep/a.py`);
    write(tools, { "lib/deep/a.py": "a = 2" });
    utimesSync(`${tools}/lib/deep/a.py`, atime, mtime);
  }

  expect(await changedBy(() => write(cache, { other: "" }))).toBe("");
  for (const path of ["bin/vvp", "lib/ivl/ivl", "conda-meta/history"])
    expect(await changedBy(() => write(prefix, { [path]: "new" }))).toBe("cocotb,icarus,shell");
  expect(await changedBy(editInDisguise)).toBe("cocotb,shell");
  expect(await changedBy(() => write(tools, { "lib/deep/b.py": "" }))).toBe("cocotb,shell");
  expect(await changedBy(() => rmSync(`${tools}/lib/deep/b.py`))).toBe("cocotb,shell");
  expect(await changedBy(async () => (engines = await find({ processes: 9 })))).toContain("icarus,shell");
});

test("callers share a walk, but never one that began before they asked", async () => {
  const folder = folderWith(Object.fromEntries(Array.from({ length: 1100 }, (_, name) => [name, ""])));
  const watched = vi.fn<() => Watched[]>(() => [whole(folder)]);
  const version = versionOf(watched, {});
  const early = [version(), version()];
  await Promise.resolve();
  expect(watched).toHaveBeenCalledTimes(1);
  write(folder, { 0: "changed" });
  const [first, second, third, fourth] = await Promise.all([...early, version(), version()]);
  expect([first === second, second === third, third === fourth]).toEqual([true, false, true]);
  expect(watched).toHaveBeenCalledTimes(2);
});
