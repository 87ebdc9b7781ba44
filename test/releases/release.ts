// A release is a built checkout, whose `bondpad` runs as real processes.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { connection, post, succeeded } from "../support/http.ts";

/** Exports a commit. Its own launcher then runs `npm ci` and the build in that folder. */
export function buildCommit(commit, folder) {
  const archive = execFileSync("git", ["archive", commit], { maxBuffer: Infinity });
  mkdirSync(folder, { recursive: true });
  execFileSync("tar", ["-x", "-C", folder], { input: archive });
  execFileSync(process.execPath, ["scripts/run.js", "true"], { cwd: folder, stdio: ["ignore", 2, 2] });
}

/** Resolves once the program has printed a line that `ready` matches. */
async function start({ name, root }, args, variables, ready) {
  // The developer's own server, login and secret stay out of it.
  const inherited = Object.entries(process.env).filter(([key]) => !key.startsWith("BONDPAD_"));
  const env = { ...Object.fromEntries(inherited), ...variables };
  const child = spawn(process.execPath, [join(root, "cli", "bin.js"), ...args], { env });
  const closed = once(child, "close");
  const kill = () => child.kill();
  process.on("exit", kill);

  const printed = [];
  const line = await new Promise((resolve, reject) => {
    const fail = (what) => reject(new Error(`The ${name} \`${args[0]}\` ${what}:\n${printed.join("\n")}`));
    for (const input of [child.stdout, child.stderr]) {
      createInterface({ input }).on("line", (text) =>
        ready.test(text) ? resolve(text) : printed.push(text),
      );
    }
    child.on("close", () => fail("ended"));
    setTimeout(() => fail("was not ready in five minutes"), 300_000).unref();
  });
  async function stop() {
    kill();
    await closed;
  }
  return { line, stop };
}

/** Serves `design` with no runner. `call` takes a tool's name and its own arguments. */
export async function startGateway(release, design, scratch) {
  const args = ["serve", design, "--no-runner", "--json", "--port", "0", "--data", join(scratch, "data")];
  const state = { XDG_STATE_HOME: join(scratch, "state") };
  const server = await start(release, args, state, /"adminToken"/);
  const { url, token, adminToken, projectId } = JSON.parse(server.line);
  const client = connection(url, token);
  const { generation } = succeeded(await client.call("workspace.files.list", { projectId }));

  /** Keeps a runner connected while `work` runs. */
  async function withRunner(runnerRelease, work) {
    const registration = { name: runnerRelease.name, pool: true };
    const runner = succeeded(await post(`${url}/admin/runners/create`, adminToken, registration));
    const variables = { ...state, BONDPAD_URL: url, BONDPAD_RUNNER_TOKEN: runner.token };
    const { stop } = await start(runnerRelease, ["runner"], variables, /Connected to /);
    return work().finally(stop);
  }
  return {
    [Symbol.asyncDispose]: server.stop,
    withRunner,
    call: (tool, own) => client.call(tool, { projectId, generation, ...own }),
    read: (path) => client.call("workspace.files.read", { projectId, path }),
  };
}
