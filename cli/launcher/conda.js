// Plain JavaScript, because the launcher fetches Node itself this way.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";

/** @param {string} name */
export function cacheFolder(name) {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "bondpad", name);
}

/**
 * Installs from conda-forge alone, whatever other channels the user has set up.
 * @param {string} prefix
 * @param {string[]} packages
 */
export function installFromCondaForge(prefix, packages) {
  const action = existsSync(join(prefix, "conda-meta")) ? "install" : "create";
  const source = ["--override-channels", "--channel", "conda-forge"];
  const args = [action, "--yes", "--quiet", "--prefix", prefix, ...source, ...packages];
  return spawnSync("micromamba", args, { stdio: ["ignore", 2, 2] });
}
