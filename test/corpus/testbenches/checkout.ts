// A repository's checkout, which is only ever read.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join, posix } from "node:path";

export const checkoutFolder = (folder, repository) => join(folder, repository.replace("/", "+"));

/** Why a checkout cannot be used, if it cannot. */
export function checkoutProblem(folder, { repository, commit }) {
  const checkout = checkoutFolder(folder, repository);
  if (!existsSync(join(checkout, ".git")))
    return `${repository} is missing: check out ${commit} in ${checkout}.`;
  const head = spawnSync("git", ["-C", checkout, "rev-parse", "HEAD"], { encoding: "utf8" }).stdout.trim();
  return head === commit ? undefined : `${checkout} is at ${head || "no commit"}: check out ${commit}.`;
}

/** The bytes of each regular file, by its path. */
export function readFiles(checkout) {
  const walk = (folder) =>
    readdirSync(join(checkout, folder), { withFileTypes: true }).flatMap((entry) => {
      const path = posix.join(folder, entry.name);
      if (entry.name === ".git") return [];
      if (entry.isDirectory()) return walk(path);
      return entry.isFile() ? [[path, readFileSync(join(checkout, path))]] : [];
    });
  return Object.fromEntries(walk(""));
}

export function writeFiles(folder, files) {
  for (const [path, bytes] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), bytes);
  }
}
