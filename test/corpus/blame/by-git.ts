/** For each line, `COMMIT PATH` as `git blame` gives them. A line that is not committed has only its path. */
export function blameByGit(git, path, ...options) {
  const output = git(["-c", "core.quotePath=false", "blame", "--line-porcelain", ...options, "--", path]);
  const records = output.toString().matchAll(/(?<=^|\n)([0-9a-f]{40}) \d[^]*?\nfilename ([^\n]*)\n\t[^\n]*/g);
  return Array.from(records, ([, commit, name]) => (/^0+$/.test(commit) ? name : `${commit} ${name}`));
}

/** The same of `git.blame`'s ranges. */
export const lineByLine = (path, ranges) =>
  ranges.flatMap(({ startLine, endLine, commit, path: name = path }) =>
    Array.from({ length: endLine - startLine + 1 }, () => (commit ? `${commit} ${name}` : name)),
  );
