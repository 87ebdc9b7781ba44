// Makes the merges of public repositories again, by Git and by Bondpad. See docs/contributors/accuracy.md.
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { comparer } from "./compare.ts";
import { gitIn, seeded } from "./history.ts";

const GROUPS = {
  development: [
    "YosysHQ/yosys",
    "chipsalliance/rocket-chip",
    "openhwgroup/cv32e40p",
    "pallets/flask",
    "psf/requests",
  ],
  "held-out": [
    "openhwgroup/core-v-verif",
    "enjoy-digital/litex",
    "steveicarus/iverilog",
    "YosysHQ/nextpnr",
    "SpinalHDL/VexRiscv",
  ],
};
const MAX_EXTRA_CONFLICTS = 0.02;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { merges: { type: "string", default: "300" }, picks: { type: "string", default: "100" } },
});
const [folder, ...named] = positionals;
const [merges, picks] = [Number(values.merges), Number(values.picks)];
const repositories = (named.length > 0 ? named : Object.keys(GROUPS)).flatMap((name) => GROUPS[name] ?? name);
const cloneOf = (repository) =>
  ["repo", ""].map((inner) => resolve(folder, repository.replace("/", "+"), inner)).find(isClone);
const isClone = (path) => existsSync(join(path, "objects")) || existsSync(join(path, ".git"));
const missing = folder ? repositories.filter((repository) => !cloneOf(repository)) : repositories;
if (missing.length > 0 || !(merges >= 0) || !(picks >= 0)) {
  console.error(`Usage: npm run corpus:merges -- FOLDER [development | held-out | OWNER/NAME]… [--merges N] [--picks N]
FOLDER holds a whole clone of each repository, named OWNER+NAME. Missing: ${missing.join(", ") || "none"}`);
  process.exit(2);
}

const linesOf = (bytes) => bytes.toString().split("\n").filter(Boolean);

/** The merges of two parents, newest first. */
const realMerges = (source) =>
  linesOf(source(["rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD"]))
    .map((line) => line.split(" "))
    .map(([name, ours, theirs]) => ({ name, ours, theirs }));

/** Harder than most real merges: a commit's change, merged into the tree of up to 100 commits before or after. */
function cherryPicks(source, git) {
  const commits = linesOf(source(["rev-list", "--first-parent", "HEAD"]));
  const { below, pick } = seeded(1);
  const identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"];
  return Array.from({ length: commits.length > 2 ? picks : 0 }, () => {
    const at = below(commits.length - 1);
    const reach = pick([5, 20, 100]);
    const onto = commits[Math.min(Math.max(at + below(2 * reach + 1) - reach, 0), commits.length - 1)];
    const [ours] = linesOf(
      git([...identity, "commit-tree", "-m", "Pick", "-p", commits[at + 1], `${onto}^{tree}`]),
    );
    return { name: `${commits[at]} onto ${onto}`, ours, theirs: commits[at] };
  });
}

const COLUMNS = [
  "merges",
  "same files",
  "several bases",
  "same",
  "both conflict",
  "extra conflict",
  "DIFFERS",
  "unreadable",
];
const rows = {};
function count(names, column) {
  for (const name of names) (rows[name] ??= Object.fromEntries(COLUMNS.map((each) => [each, 0])))[column]++;
}

for (const repository of repositories) {
  const source = gitIn(cloneOf(repository));
  // What Git writes goes here, and the clone stays as it is.
  const scratch = mkdtempSync(join(tmpdir(), "bondpad-merges-"));
  const git = gitIn(scratch);
  git(["init", "--quiet"]);
  const objects = source(["rev-parse", "--path-format=absolute", "--git-path", "objects"]);
  writeFileSync(join(scratch, ".git/objects/info/alternates"), objects);
  console.error(`${repository} at ${linesOf(source(["rev-parse", "--short=12", "HEAD"]))[0]}`);
  using comparing = comparer(scratch);

  for (const [kind, cases] of Object.entries({
    real: realMerges(source),
    picked: cherryPicks(source, git),
  })) {
    const names = [`${repository}, ${kind}`, `all, ${kind}`];
    for (const merge of cases) {
      if (kind === "real" && (rows[names[0]]?.merges ?? 0) >= merges) break;
      let result;
      try {
        result = comparing.compare(merge.ours, merge.theirs);
      } catch (error) {
        // A clone may lack its largest files.
        if (!/unable to read|lacks the object|missing|invalid object/i.test(error.message)) throw error;
        count(names, "unreadable");
      }
      if (!result) continue;
      const { verdict, bases, actual } = result;
      for (const column of ["merges", verdict]) count(names, column);
      if (comparing.changeSameFiles(bases[0], merge.ours, merge.theirs)) count(names, "same files");
      if (bases.length > 1) count(names, "several bases");
      if (verdict === "DIFFERS" || verdict === "extra conflict")
        console.error(
          `  ${verdict}: ${merge.name} ${[...new Set(actual.kinds)].map(String).join(" ")} ${actual.conflicts[0] ?? ""}`,
        );
    }
  }
  rmSync(scratch, { recursive: true });
}

const isTotal = ([name]) => name.startsWith("all, ");
console.table(Object.fromEntries(Object.entries(rows).toSorted((a, b) => isTotal(a) - isTotal(b))));
const totals = Object.entries(rows).filter(isTotal);
const holds = totals.every(
  ([, row]) => row.DIFFERS === 0 && row["extra conflict"] <= MAX_EXTRA_CONFLICTS * row.merges,
);
process.exitCode = totals.length > 0 && holds ? 0 : 1;
