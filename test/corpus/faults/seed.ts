// Simulates a design and its mutants, until enough of them have failed its testbench.
import { execFileSync } from "node:child_process";
import { matchesGlob } from "node:path";
import { readCommit } from "../lint/repository.ts";
import { writeFiles } from "../testbenches/checkout.ts";
import { withHarmlessEdits } from "./harmless.ts";
import { mutantsOf } from "./mutations.ts";
import { openProject } from "./project.ts";

export const FAULTS_PER_DESIGN = 20;
/** Only a loop that takes no simulated time gets this far: the watchdog ends the other hangs. */
const TIMEOUT_SECONDS = 10;

const mapValues = (object, change) =>
  Object.fromEntries(Object.entries(object).map(([key, value]) => [key, change(value, key)]));

/** The design's files as Latin-1 text, which keeps every byte. */
export function readDesign(clone, { commit, testbench, support, rtl }) {
  const read = (globs) =>
    mapValues(
      readCommit(clone, commit, (path) => globs.some((glob) => matchesGlob(path, glob))),
      (bytes) => bytes.toString("latin1"),
    );
  return { rtl: read(rtl), rest: read([testbench, ...support]) };
}

function withWatchdog(source, { top, watchdog }) {
  const end = source.indexOf("endmodule", source.search(new RegExp(`module\\s+${top}\\b`)));
  const line = `initial begin #${watchdog}; $fatal(1, "The test did not end in time."); end\n`;
  return source.slice(0, end) + line + source.slice(end);
}

function commitAll(folder) {
  const git = (...args) => execFileSync("git", ["-C", folder, ...args], { stdio: "pipe" });
  git("init", "--quiet");
  git("add", "--all");
  git(
    "-c",
    "user.name=Corpus",
    "-c",
    "user.email=corpus@example.com",
    "commit",
    "--message",
    "Add the design",
  );
}

/** Why a mutant's job is not counted, if it is not. */
function reasonToSkip({ outcome, summary, artifacts }) {
  if (outcome === "passed") return "passed";
  if (/time limit|timed out|too much output/i.test(summary)) return "hung";
  if (!artifacts.some(({ name }) => name === "waveform.vcd")) return "did not compile";
  return outcome === "failed" ? undefined : "had no verdict";
}

/** Leaves `folder` with the good design committed, and its harmless edits in the work tree. */
export async function seedFaults(folder, design, { rtl, rest }, { seed, plain }) {
  const { name, top, testbench } = design;
  const write = (files) =>
    writeFiles(
      folder,
      mapValues(files, (text) => Buffer.from(text, "latin1")),
    );
  const edit = (source, path) =>
    plain ? { source, lineOf: (line) => line } : withHarmlessEdits(source, `${seed} ${path}`);

  const target = { top, paths: [testbench], engine: "icarus", timeoutSeconds: TIMEOUT_SECONDS };
  const manifest = JSON.stringify({ targets: { "*": null, test: target } });
  write({ ...rtl, ...rest, [testbench]: withWatchdog(rest[testbench], design), "bondpad.json": manifest });
  commitAll(folder);

  await using project = openProject(folder);
  async function run() {
    const job = await project.call("jobs.run", { target: "test" });
    if (!job.outcome) throw new Error(`A job of ${name} has not ended. Is the machine too busy?`);
    return job;
  }
  async function runGood(what) {
    const { jobId, outcome, summary } = await run();
    if (outcome !== "passed") throw new Error(`${name} does not pass ${what}: ${String(summary)}`);
    return jobId;
  }

  const good = await runGood("as it is");
  const edited = mapValues(rtl, (source, path) => edit(source, path).source);
  write(edited);
  const harmless = await runGood("with the harmless edits");

  const [faults, skipped] = [[], {}];
  for (const { source, ...mutant } of mutantsOf(rtl, `${seed} ${name}`)) {
    const faulty = edit(source, mutant.path);
    write({ [mutant.path]: faulty.source });
    const job = await run();
    write({ [mutant.path]: edited[mutant.path] });

    const reason = reasonToSkip(job);
    const line = faulty.lineOf(mutant.line);
    if (reason) skipped[reason] = (skipped[reason] ?? 0) + 1;
    else faults.push({ ...mutant, line, text: faulty.source.split("\n")[line - 1].trim(), jobId: job.jobId });
    if (faults.length === FAULTS_PER_DESIGN) break;
  }
  return { seed, plain, good, harmless, faults, skipped };
}
