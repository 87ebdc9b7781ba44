// Reads from Git's objects, so that the state of a clone's work tree does not matter.
import { execFileSync } from "node:child_process";

const isVerilog = (path) => /\.(?:s?vh?|h)$/.test(path);

/** Some files of a commit, by path. */
export function readCommit(folder, commit, isWanted = isVerilog) {
  const git = (args, input?) =>
    execFileSync("git", ["-C", folder, ...args], { input, maxBuffer: 2 ** 30, stdio: "pipe" });
  const entries = git(["ls-tree", "-r", "-z", commit])
    .toString()
    .split("\0")
    .map((entry) => /^100\d+ blob (\w+)\t(.*)$/.exec(entry))
    .filter((entry) => entry && isWanted(entry[2]));
  const batch = git(["cat-file", "--batch"], entries.map(([, id]) => `${id}\n`).join(""));
  const files = {};
  let at = 0;
  for (const [, , path] of entries) {
    const start = batch.indexOf("\n", at) + 1;
    const [, kind, size] = batch.toString("latin1", at, start - 1).split(" ");
    at = kind === "blob" ? start + Number(size) + 1 : start;
    if (kind === "blob") files[path] = batch.subarray(start, at - 1);
  }
  return files;
}
