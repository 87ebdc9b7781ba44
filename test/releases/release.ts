// A release is a built checkout, whose `bondpad` runs as real processes.
import { execFileSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { connection, post, succeeded } from "../support/http.ts";
import { serveFolder, startBondpad } from "../support/start-bondpad.ts";

/** Exports a commit. Its own launcher then runs `npm ci` and the build in that folder. */
export function buildCommit(commit, folder) {
  const archive = execFileSync("git", ["archive", commit], { maxBuffer: Infinity });
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-x", "-C", folder], { input: archive });
  execFileSync(process.execPath, ["scripts/run.js", "true"], { cwd: folder, stdio: ["ignore", 2, 2] });
}

/** Serves `design` with no runner. `call` takes a tool's name and its own arguments. */
export async function startGateway(release, design, scratch) {
  const server = await serveFolder(release, design, scratch, ["--no-runner"]);
  const { url, token, adminToken, projectId } = server;
  const state = { XDG_STATE_HOME: join(scratch, "state") };
  const client = connection(url, token);
  const { generation } = succeeded(await client.call("workspace.files.list", { projectId }));

  /** Keeps a runner connected while `work` runs. */
  async function withRunner(runnerRelease, work) {
    const registration = { name: runnerRelease.name, pool: true };
    const runner = succeeded(await post(`${url}/admin/runners/create`, adminToken, registration));
    const variables = { ...state, BONDPAD_URL: url, BONDPAD_RUNNER_TOKEN: runner.token };
    const { stop } = await startBondpad(runnerRelease, ["runner"], variables, /Connected to /);
    return work().finally(stop);
  }
  return {
    [Symbol.asyncDispose]: server.stop,
    withRunner,
    call: (tool, own) => client.call(tool, { projectId, generation, ...own }),
    read: (path) => client.call("workspace.files.read", { projectId, path }),
  };
}
