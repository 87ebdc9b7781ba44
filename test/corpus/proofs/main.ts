// Runs public modules' own proofs, as they are and with a fault. See docs/contributors/accuracy.md.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { program } from "commander";
import { openProject } from "../faults/project.ts";
import { readCommit } from "../lint/repository.ts";
import { checkoutFolder, writeFiles } from "../testbenches/checkout.ts";
import { DESIGNS } from "./designs.ts";
import { compareWithVerilator } from "./verilator.ts";

const { only, verilator } = program
  .name("npm run corpus:proofs --")
  .argument("[folder]", "holds a clone of each repository, named OWNER+NAME")
  .option("--only <text>", "only the designs whose source's path holds this")
  .option("--verilator", "instead, compare the meaning of properties with Verilator's")
  .parse()
  .opts();
if (verilator) process.exit((await compareWithVerilator()) ? 0 : 1);

const home = mkdtempSync(join(tmpdir(), "bondpad-proofs-"));
process.on("exit", () => rmSync(home, { recursive: true, force: true }));
process.env.XDG_STATE_HOME = join(home, "state");

function filesOf({ repository, commit, sby, source, others }) {
  try {
    const clone = checkoutFolder(resolve(process.env.INIT_CWD ?? "", program.args[0]), repository);
    return readCommit(clone, commit, (path) => path === sby || path === source || others?.test(path));
  } catch {
    return program.error(`Name a folder that holds a clone of ${repository} with ${commit}, as OWNER+NAME.`);
  }
}

async function run(files, { sby, task, parameters }) {
  const folder = mkdtempSync(join(home, "project-"));
  writeFiles(folder, files);
  await using project = openProject(folder);
  const start = performance.now();
  let result = await project.call("jobs.run", {
    target: ["sby", basename(sby, ".sby"), task].filter(Boolean).join(":"),
    parameters,
  });
  const { jobId } = result;
  while (!result.outcome) result = await project.call("jobs.status", { jobId, waitSeconds: 25 });
  result = await project.call("jobs.result", { jobId });
  console.log(
    "  %s in %d s. %s",
    result.outcome,
    Math.round((performance.now() - start) / 1000),
    result.summary,
  );
  return result;
}

const designs = DESIGNS.filter(({ source }) => source.includes(only ?? ""));
let [passes, finds] = [0, 0];
for (const design of designs) {
  const { repository, source, fault } = design;
  console.log(`${repository} ${source}`);
  const files = filesOf(design);
  const text = files[source].toString();
  if (!text.includes(fault.from)) program.error(`${source} lacks ${fault.from}.`);
  passes += Number((await run(files, design)).outcome === (design.outcome ?? "passed"));

  const { outcome, properties = [] } = await run(
    { ...files, [source]: text.replace(fault.from, fault.to) },
    design,
  );
  const first = properties.filter(({ status, step }) => status === "failed" && step === properties[0].step);
  const isRight =
    outcome === "failed" &&
    first.some(({ path, line }) => files[path].toString().split("\n")[line - 1].includes(fault.at));
  finds += Number(isRight);
  console.log(`  ${fault.at} is ${isRight ? "" : "NOT "}among the first to fail, which are ${first.length}.`);
}
console.log(
  `Of ${designs.length} designs ${passes} end as expected, and ${finds} faults fail at the expected assertion.`,
);
process.exit(passes === designs.length && finds === designs.length ? 0 : 1);
