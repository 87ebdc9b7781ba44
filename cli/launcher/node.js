// Plain JavaScript: this runs before anything is installed, on a Node that cannot load TypeScript.
import { spawn } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { constants } from "node:os";
import { delimiter, dirname, join } from "node:path";
import { cacheFolder, installFromCondaForge } from "./conda.js";

/** Whether this Node is at least 22.19, which workerd's tooling needs. */
export function nodeIsRecent() {
  const [major = 0, minor = 0] = process.versions.node.split(".").map(Number);
  return major > 22 || (major === 22 && minor >= 19);
}

/** Runs the current command again under conda-forge's Node 24, and ends as it ends. */
export function rerunUnderRecentNode() {
  const node = installNode();
  // The channel closes even when this process is killed outright, which tells the child to stop.
  const child = spawn(node, process.argv.slice(1), {
    stdio: ["inherit", "inherit", "inherit", "ipc"],
    env: { ...process.env, PATH: dirname(node) + delimiter + process.env.PATH },
  });
  process.on("SIGINT", () => child.kill("SIGINT"));
  process.on("SIGTERM", () => child.kill("SIGTERM"));
  child.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : (code ?? 1)));
}

/** Stops this process when the one that called `rerunUnderRecentNode` is gone. */
export function followLauncher() {
  process.once("disconnect", () => process.kill(process.pid, "SIGTERM"));
  process.channel?.unref();
}

function installNode() {
  const prefix = cacheFolder("node-24");
  const installed = join(prefix, ".installed");
  if (!existsSync(installed)) {
    console.error(`Node ${process.versions.node} is too old for Bondpad. Fetching Node 24 into ${prefix}`);
    rmSync(prefix, { recursive: true, force: true });
    if (installFromCondaForge(prefix, ["nodejs=24"]).status !== 0) {
      console.error("micromamba is missing or failed. Install Node 22.19 or later, then run this again.");
      process.exit(1);
    }
    writeFileSync(installed, "");
  }
  return join(prefix, "bin", "node");
}
