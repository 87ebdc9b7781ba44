import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { devNull } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";
import { cacheFolder, installFromCondaForge } from "../../../cli/launcher/conda.js";
import { MiB } from "../../../shared/base/limits.ts";

// The user's own settings stay out, and so does the packing that Git may start in the background.
const GIT_VARIABLES = { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: "1" };
const GIT_SETTINGS = ["user.name=Bench", "user.email=bench@example.com", "maintenance.auto=false"];

export function run(cwd, command, args, variables) {
  const env = { PATH: process.env.PATH, ...variables };
  return promisify(execFile)(command, args, { cwd, env, maxBuffer: 64 * MiB, timeout: 120_000 });
}

export function gitIn(cwd, variables) {
  const settings = GIT_SETTINGS.flatMap((setting) => ["-c", setting]);
  return (...args) => run(cwd, "git", [...settings, ...args], { ...GIT_VARIABLES, ...variables });
}

/** A program on the PATH, or else conda-forge's build of it, fetched once. */
export function programFrom(condaPackage, name) {
  const prefix = cacheFolder(condaPackage);
  const places = [...process.env.PATH.split(delimiter), join(prefix, "bin")].map((folder) =>
    join(folder, name),
  );
  if (!places.some(existsSync)) {
    const { status } = installFromCondaForge(prefix, [condaPackage]);
    assert.equal(status, 0, `micromamba is missing or failed. Put ${name} on the PATH.`);
  }
  return places.find(existsSync);
}
