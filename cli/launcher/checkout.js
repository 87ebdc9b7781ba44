import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";

export const root = join(import.meta.dirname, "..", "..");

/** In a checkout, installs and builds whatever is missing or stale. An installed package comes built. */
export function prepareCheckout() {
  if (!existsSync(join(root, "scripts", "build.ts"))) return;
  installPackages();
  build();
}

export function installPackages() {
  const lock = readFileSync(join(root, "package-lock.json"));
  // An npm that runs this hands down its own flags, such as those of `npm install --global`.
  const here = ["--prefix", root, "--global=false", "--location=project", "--dry-run=false"];
  const args = ["ci", ...here, "--include=dev", "--no-audit"];
  refresh("node_modules/.lock-hash", lock, "Installing packages", "npm", args);
}

export function build() {
  refresh("dist/.built", sourceTimes(), "Building", process.execPath, ["scripts/build.ts"]);
}

function sourceTimes() {
  const sources = ["viewer", "functions", "shared", "cli", "scripts"].flatMap(filesIn);
  return [...sources, "package.json", "package-lock.json", "wrangler.toml"]
    .map((path) => `${path} ${statSync(`${root}/${path}`).mtimeMs}`)
    .join("\n");
}

/**
 * Every command waits for this. Node's own recursive listing is slower, because it normalizes each path.
 * @param {string} folder
 * @returns {string[]}
 */
function filesIn(folder) {
  return readdirSync(`${root}/${folder}`, { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(`${folder}/${entry.name}`) : `${folder}/${entry.name}`,
  );
}

/**
 * Runs a command, unless its stamp file shows that it last ran on these inputs.
 * @param {string} stampFile
 * @param {string | Uint8Array} inputs
 * @param {string} label
 * @param {string} command
 * @param {string[]} args
 */
function refresh(stampFile, inputs, label, command, args) {
  const path = join(root, stampFile);
  const stamp = createHash("sha256").update(inputs).digest("hex");
  if (existsSync(path) && readFileSync(path, "utf8") === stamp) return;
  console.error(`${label}…`);
  if (spawnSync(command, args, { cwd: root, stdio: ["ignore", 2, 2] }).status !== 0) {
    console.error(`${label} failed. Mend the error above, then run this again.`);
    process.exit(1);
  }
  writeFileSync(path, stamp);
}
