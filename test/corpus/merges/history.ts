// Histories that are written straight into a repository, and what Git makes of their merges.
import { spawnSync } from "node:child_process";
import { GitDialect } from "../../../shared/diff/dialect.ts";

/** `MERGE_GIT` names another Git to compare with. */
const program = process.env.MERGE_GIT ?? "git";
const env = { PATH: process.env.PATH, LC_ALL: "C", GIT_CONFIG_GLOBAL: "/dev/null", GIT_CONFIG_NOSYSTEM: "1" };

export function gitIn(folder) {
  /** Gives bytes. A merge exits with 1 for a conflict. */
  return (args, input?) => {
    const { status, stdout, stderr } = spawnSync(program, args, {
      cwd: folder,
      env,
      input,
      maxBuffer: 2 ** 30,
    });
    if (status !== 0 && !(status === 1 && args[0].startsWith("merge")))
      throw new Error(`git ${args.join(" ")}: ${String(stderr)}`);
    return stdout;
  };
}

export function dialectOf(git) {
  const minor = Number(/ 2\.(\d+)/.exec(git(["version"]).toString())[1]);
  return new GitDialect(minor < 54 ? "old" : "recent");
}

export function seeded(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  function below(limit) {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
    return ((mixed ^ (mixed >>> 14)) >>> 0) % limit;
  }
  return { below, pick: (list) => list[below(list.length)], oneIn: (count) => below(count) === 0 };
}

/** Commits are `{ name, parents, time, files }`, and each becomes a branch. A file is `{ mode, content }`. */
export function importCommits(git, commits) {
  const stream = commits.flatMap(({ name, parents = [], time = 1, files }) => [
    `commit refs/heads/${name}\ncommitter A <a@example.com> ${1_700_000_000 + time} +0000\n`,
    `data ${name.length}\n${name}\n`,
    ...parents.map((parent, at) => `${at === 0 ? "from" : "merge"} refs/heads/${String(parent)}\n`),
    "deleteall\n",
    ...[...files].map(([path, { mode = "100644", content }]) =>
      mode === "160000"
        ? `M ${mode} ${content} ${path}\n`
        : `M ${mode} inline ${path}\ndata ${content.length}\n${content}\n`,
    ),
  ]);
  git(["fast-import", "--quiet", "--force"], Buffer.from(stream.join(""), "latin1"));
}

/** Git's merge, which is the one of `git merge`, under the attributes of the folder's own files. */
export function mergeByGit(git, ours, theirs) {
  const output = git(["merge-tree", "--write-tree", "--name-only", "-z", ours, theirs]).toString();
  const [tree, ...rest] = output.split("\0");
  const conflicts = rest.slice(0, rest.indexOf(""));
  // Only a conflict is followed by messages, and some conflicts have no path.
  return { tree, conflicts, clean: rest.length <= 1 };
}

/** The bytes of many blobs, named as in `TREE:PATH`. */
export function readBlobs(git, names) {
  const output = git(["cat-file", "--batch"], names.map((name) => `${name}\n`).join(""));
  let at = 0;
  return names.map(() => {
    const start = output.indexOf(10, at) + 1;
    const size = Number(output.toString("latin1", at, start).split(" ")[2]);
    at = start + size + 1;
    return output.subarray(start, start + size);
  });
}
