// Runs public testbenches through Bondpad, and compares its outcomes with labels of the bare simulator's logs.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Option, program } from "commander";
import { HANG } from "./bare.ts";
import { startBondpad } from "./bondpad.ts";
import { checkoutFolder, checkoutProblem, readFiles } from "./checkout.ts";
import { caseName, GROUP_NAMES, readGroup, writeGroup } from "./groups.ts";
import { describeDisagreement, score, table } from "./score.ts";
import { chooseSeeds, openTestbench } from "./testbench.ts";

const options = program
  .name("npm run corpus --")
  .argument("<folder>", "holds a checkout of each repository, named OWNER+NAME")
  .addOption(new Option("--group <name>", "run only this group").choices(GROUP_NAMES))
  .option("--repository <owner/name...>", "run only these repositories")
  .option("--logs <dir>", "write the bare simulator's logs there, as NAME.LABEL.log")
  .option("--record", "without Bondpad: choose missing seeds, store the hashes, and clear outdated labels")
  .parse()
  .opts();

// npm runs scripts in the package's folder, but a path is meant from where the command was typed.
const [folder, logFolder] = [program.args[0], options.logs].map(
  (path) => path && resolve(process.env.INIT_CWD ?? "", path),
);
const isWanted = ({ repository }) => options.repository?.includes(repository) ?? true;
const groups = (options.group ? [options.group] : GROUP_NAMES).map((name) => [name, readGroup(name)]);
const listed = new Set(groups.flatMap(([, testbenches]) => testbenches.map(({ repository }) => repository)));
const unlisted = options.repository?.find((repository) => !listed.has(repository));
if (unlisted) program.error(`${unlisted} is not listed. Choose from: ${[...listed].join(", ")}.`);

const scratch = mkdtempSync(join(tmpdir(), "bondpad-corpus-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => process.exit(1));
if (logFolder) mkdirSync(logFolder, { recursive: true });

/** What kept cases from being scored. */
const problems = new Set<string>();

function saveLog(name, label, { log, hung }) {
  if (!logFolder) return;
  const kept = hung ? `${log.slice(0, 100_000)}\n(Stopped at the time limit.)\n` : log;
  writeFileSync(join(logFolder, `${name}.${label ?? "unlabelled"}.log`), kept, "latin1");
}

async function record(testbench, opened) {
  const { cases, engine } = testbench;
  const seeds = cases.length > 0 ? cases.map(({ seed }) => seed) : await chooseSeeds(opened, engine);
  const recorded = [];
  for (const seed of seeds) {
    const bare = await opened.run(seed, "unknown");
    if (!bare.compiled) throw new Error(`The bare simulator cannot compile seed ${seed}:\n${bare.log}`);
    const label = cases.find((each) => each.seed === seed && each.hash === bare.hash)?.label ?? null;
    recorded.push({ seed, hash: bare.hash, label });
    saveLog(caseName(testbench, seed), label, bare);
  }
  testbench.cases = recorded;
  return [];
}

async function compare(testbench, opened, project) {
  if (testbench.cases.length === 0) throw new Error("It has no cases. Run with --record.");
  const rows = [];
  for (const { seed, hash, label } of testbench.cases) {
    const name = caseName(testbench, seed);
    const expected = hash === HANG ? "hangs" : "ends";
    const [bare, result] = await Promise.all([
      opened.run(seed, expected),
      project.run(testbench, opened.faultOf(seed), opened.jobSeconds(expected)),
    ]);
    saveLog(name, bare.hash === hash ? label : null, bare);
    if (!bare.compiled) problems.add(`${name}: the bare simulator cannot compile the chosen sources.`);
    else if (bare.hash !== hash) problems.add(`${name}: the bare log is not the one that was labelled.`);
    else if (label === null) problems.add(`${name}: it has no label.`);
    else rows.push({ ...testbench, ...result, name, seed, label, fault: opened.faultOf(seed)?.description });
  }
  return rows;
}

async function runRepository(bondpad, testbenches) {
  const [{ repository }] = testbenches;
  const unusable = testbenches.flatMap((testbench) => checkoutProblem(folder, testbench) ?? []);
  for (const problem of unusable) problems.add(problem);
  if (unusable.length > 0) return [];

  console.error(`${repository}… (${Math.round(process.uptime())} s)`);
  const files = readFiles(checkoutFolder(folder, repository));
  const project = await bondpad?.push(files);
  const rows = [];
  for (const testbench of testbenches) {
    try {
      using opened = openTestbench(scratch, files, testbench);
      rows.push(
        ...(await (options.record ? record(testbench, opened) : compare(testbench, opened, project))),
      );
    } catch (error) {
      problems.add(`${repository} ${testbench.file}: ${error.message}`);
    }
  }
  return rows;
}

await using bondpad = options.record ? undefined : await startBondpad(scratch);
const scores = [];
for (const [name, testbenches] of groups) {
  const rows = [];
  for (const same of Map.groupBy(testbenches.filter(isWanted), ({ repository }) => repository).values()) {
    rows.push(...(await runRepository(bondpad, same)));
    if (options.record) writeGroup(name, testbenches);
  }
  for (const row of rows) if (row.outcome !== row.label) console.log(describeDisagreement(row));
  if (rows.length > 0) scores.push([name, score(rows)]);
}

if (scores.length > 0) console.log(`\n${table(scores)}\n`);
for (const problem of problems) console.log(`Left out: ${problem}`);
process.exitCode = problems.size === 0 && scores.every(([, { isMet }]) => isMet) ? 0 : 1;
