// Blames the RTL of whole clones with Git and with Bondpad: `npm run corpus:blame -- DIR…`.
import { blameComparer } from "./compare.ts";

const MAX_FILES = 100;
const LEAST_AGREEMENT = 0.98;

const rows = {};
for (const folder of process.argv.slice(2)) {
  using comparer = blameComparer(folder);
  const ask = (...args) => comparer.git(args).toString().trim();
  const commit = ask("rev-parse", "HEAD");
  const sources = ask("ls-tree", "-rz", "--name-only", commit)
    .split("\0")
    .filter((path) => /\.(?:s?vh?|vhdl?)$/.test(path));
  const step = Math.ceil(sources.length / MAX_FILES);
  const commits = Number(ask("rev-list", "--count", commit));
  const row = { at: commit.slice(0, 7), commits, files: 0, lines: 0, differing: 0 };
  for (const path of sources.filter((_, at) => at % step === 0)) {
    const { lines, differing } = comparer.compare(commit, path);
    if (differing > 0) console.error(`${folder}: ${differing} of ${lines} lines differ in ${path}`);
    row.files++;
    row.lines += lines;
    row.differing += differing;
  }
  rows[folder] = row;
}
console.table(rows);
const results = Object.values(rows);
const holds = results.every(({ lines, differing }) => 1 - differing / lines >= LEAST_AGREEMENT);
process.exitCode = results.length > 0 && holds ? 0 : 1;
