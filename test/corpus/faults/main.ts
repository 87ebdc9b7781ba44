// Seeds faults in public designs, and scores how near `waves.compare` comes. See docs/contributors/accuracy.md.
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Option, program } from "commander";
import { checkoutFolder } from "../testbenches/checkout.ts";
import { DESIGNS } from "./designs.ts";
import { openProject } from "./project.ts";
import { describeMiss, meetsTargets, ranksOf, table } from "./score.ts";
import { FAULTS_PER_DESIGN, readDesign, seedFaults } from "./seed.ts";

const { seed, plain, only, keep } = program
  .name("npm run corpus:faults --")
  .argument("[folder]", "holds a clone of each repository, named OWNER+NAME")
  .option("--seed <n>", "chooses the faults and the harmless edits", "1")
  .addOption(new Option("--only <design...>", "only these designs").choices(DESIGNS.map(({ name }) => name)))
  .option("--keep <dir>", "keep the jobs there, and score those that it has without simulating again")
  .option("--plain", "make no harmless edits", false)
  .parse()
  .opts();

// npm runs scripts in the package's folder, but a path is meant from where the command was typed.
const [clones, kept] = [program.args[0], keep].map(
  (path) => path && resolve(process.env.INIT_CWD ?? "", path),
);
const home = kept ?? mkdtempSync(join(tmpdir(), "bondpad-faults-"));
if (!kept) process.on("exit", () => rmSync(home, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
process.env.XDG_STATE_HOME = join(home, "state");

function filesOf(design) {
  try {
    return readDesign(checkoutFolder(clones, design.repository), design);
  } catch {
    const wanted = DESIGNS.map(({ repository, commit }) => `  ${repository} at ${commit}`).join("\n");
    return program.error(
      `There is no clone of ${design.repository} with its commit. Name a folder that holds these, as OWNER+NAME:\n${wanted}`,
    );
  }
}

async function seededIn(folder, design) {
  const record = `${folder}.json`;
  if (!existsSync(record)) {
    if (existsSync(folder)) program.error(`${folder} is there, but holds no finished run. Remove it.`);
    writeFileSync(
      record,
      JSON.stringify(await seedFaults(folder, design, filesOf(design), { seed, plain }), null, 2),
    );
  }
  const seeded = JSON.parse(readFileSync(record, "utf8"));
  if (seeded.seed !== seed || seeded.plain !== plain)
    program.error(
      `${home} was made with --seed ${seeded.seed}${seeded.plain ? " --plain" : ""}. Keep this run elsewhere.`,
    );
  return seeded;
}

const scored = [];
let isSound = true;
for (const design of DESIGNS.filter(({ name }) => only?.includes(name) ?? true)) {
  const folder = join(home, design.name);
  const { good, harmless, faults, skipped } = await seededIn(folder, design);
  const others = Object.entries(skipped).map(([reason, count]) => [count, reason].join(" "));
  console.log(
    `${design.name}: ${[`${faults.length} mutants failed`, ...others].join(", ")}. The good job is ${good}.`,
  );

  await using project = openProject(folder);
  const compare = (jobId) =>
    project
      .call("waves.compare", { jobId, against: good })
      .catch(({ message }) => ({ differences: [], error: message }));

  const control = await compare(harmless);
  const problem = control.error ?? control.differences[0]?.signal.concat(" differs");
  if (problem) console.log(`With the harmless edits alone (job ${harmless}): ${problem}`);
  isSound &&= !problem && faults.length === FAULTS_PER_DESIGN;

  for (const fault of faults) {
    const { differences, error } = await compare(fault.jobId);
    const result = { ...fault, design: design.name, differences, error, ranks: ranksOf(fault, differences) };
    if (result.ranks.line > 3) console.log(describeMiss(result));
    scored.push(result);
  }
}

console.log(`\n${table("kind", [...Map.groupBy(scored, ({ kind }) => kind)])}`);
console.log(`\n${table("design", [...Map.groupBy(scored, ({ design }) => design), ["all", scored]])}`);
process.exitCode = isSound && meetsTargets(scored) ? 0 : 1;
