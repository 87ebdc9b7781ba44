// Analyzes large public designs, clean and with planted faults. See docs/contributors/accuracy.md.
import { join } from "node:path";
import { parseArgs } from "node:util";
import { memorySources } from "../../jobs/memory-sources.ts";
import { selectSources } from "../../support/at-once.ts";
import { yosysEngines } from "../../support/yosys-engines.ts";
import { plant } from "./plant.ts";
import { readCommit } from "./repository.ts";
import { TOPS } from "./tops.ts";

const CHECKS = ["multiple-drivers", "latch", "combinational-loop"];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { seeds: { type: "string", default: "1" }, timeout: { type: "string", default: "120" } },
});
const [folder, ...only] = positionals;
const [seeds, timeoutSeconds] = [Number(values.seeds), Number(values.timeout)];
const chosen = TOPS.filter(({ top }) => only.length === 0 || only.includes(top));
if (!folder || !(seeds >= 1) || !(timeoutSeconds >= 1) || chosen.length < only.length) {
  console.error(`Usage: npm run corpus:lint -- FOLDER [TOP…] [--seeds N] [--timeout SECONDS]
FOLDER holds a clone of each of these, named OWNER+NAME:
${TOPS.map(({ repository, commit, top }) => `  ${repository} at ${commit}, for ${top}`).join("\n")}`);
  process.exit(2);
}

const analyze = (job) => yosysEngines[0].run(job, new AbortController().signal);
const where = ({ code, path, line }) => `${code} at ${path}:${line}`;
const findingsOf = ({ diagnostics }) => diagnostics.filter(({ code }) => CHECKS.includes(code));

function jobFor({ repository, commit, top }) {
  const clone = join(folder, repository.replace("/", "+"));
  let contents;
  try {
    contents = readCommit(clone, commit);
  } catch {
    console.error(`${clone} is not a clone of ${repository} that has commit ${commit}.`);
    process.exit(2);
  }
  const sources = memorySources(contents);
  const { design, files } = selectSources(sources, { operation: "analyze", top });
  return {
    plan: { ...design, operation: "analyze", engine: "slang", timeoutSeconds },
    files: new Map(files.map((file) => [file.path, sources.files.bytes(file)])),
  };
}

let isRight = true;
for (const entry of chosen) {
  const job = jobFor(entry);
  const lines = [...job.files.values()].reduce((sum, bytes) => sum + bytes.toString().split("\n").length, 0);
  const start = performance.now();
  const clean = await analyze(job);
  const seconds = ((performance.now() - start) / 1000).toFixed(1);
  console.log(`${entry.repository}: ${job.files.size} files, ${lines} lines, ${seconds} s. ${clean.summary}`);
  for (const { what, why } of clean.skipped ?? []) console.log(`  skipped ${what}: ${why}`);
  for (const finding of findingsOf(clean))
    console.log(`  in the clean design: ${where(finding)}: ${finding.message}`);
  isRight &&=
    clean.passed === true && !clean.diagnostics.some(({ code, path }) => code === "not-lowered" && !path);
  if (!clean.passed) continue;

  const modules = job.plan.modules.filter((name) => !clean.notElaborated.includes(name));
  let [found, total] = [0, 0];
  for (let seed = 1; seed <= seeds; seed++) {
    const { files, faults } = plant(job.files, modules, seed);
    const result = await analyze({ ...job, files });
    const reported = findingsOf(result).map(where);
    for (const { kind, signal, expected } of faults) {
      const missing = expected.map(where).filter((place) => !reported.includes(place));
      total++;
      if (missing.length === 0) found++;
      else
        console.log(
          `  MISSED with seed ${seed}: ${kind} on ${signal}: no ${missing.join(", no ")}. Got: ${reported.join(", ") || result.summary}`,
        );
    }
  }
  console.log(`  ${found} of ${total} planted faults were reported at their lines.`);
  isRight &&= found === total;
}
process.exitCode = isRight ? 0 : 1;
