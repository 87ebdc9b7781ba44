// Node starts a program by forking itself, which in a test worker takes several times as long as a short
// Git command does. So each worker keeps one small shell, which starts such commands for it.
import { execFileSync, spawn } from "node:child_process";
import { mkdtempSync, openSync, readFileSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inject } from "vitest";
import { env } from "./git-program.ts";

const quoted = (word) => `'${String(word).replaceAll("'", `'\\''`)}'`;

let shell;

/** The shell reads commands from one named pipe and writes their statuses to another. It ends with the worker. */
function startShell() {
  const folder = mkdtempSync(join(inject("scratch"), "shell-"));
  const path = (name) => join(folder, name);
  execFileSync("mkfifo", [path("commands"), path("statuses")]);
  spawn("sh", ["-c", "exec sh <commands >statuses"], { cwd: folder, env, stdio: "ignore" }).unref();
  return { path, commands: openSync(path("commands"), "w"), statuses: openSync(path("statuses"), "r") };
}

/** Runs a command to its end, with Git's test environment and these `variables`. Gives its output as bytes. */
export function runSync(command, { cwd = ".", input = "", variables = {} } = {}) {
  const { path, commands, statuses } = (shell ??= startShell());
  const [stdin, stdout, stderr] = ["stdin", "stdout", "stderr"].map(path);
  writeFileSync(stdin, input);
  const settings = Object.entries(variables).map(([name, value]) => `${name}=${quoted(value)}`);
  const line = `cd ${quoted(cwd)} && ${[...settings, "exec", ...command.map(quoted)].join(" ")}`;
  writeFileSync(commands, `(${line}) <${quoted(stdin)} >${quoted(stdout)} 2>${quoted(stderr)}; echo $?\n`);
  const status = Buffer.alloc(8);
  const length = readSync(statuses, status);
  if (length === 0) throw new Error(`The shell ended during ${command.join(" ")}`);
  return {
    status: Number(status.toString("latin1", 0, length)),
    stdout: readFileSync(stdout),
    stderr: readFileSync(stderr),
  };
}
