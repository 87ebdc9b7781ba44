// Runs the files in benchmarks/. Each exports a function that takes `{ scratch, repo, core, top, limits }` and returns rows.
import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { availableParallelism, cpus, loadavg, tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { Argument, program } from "commander";
import { isMet, table } from "./support/table.ts";

const names = readdirSync(join(import.meta.dirname, "benchmarks")).map((file) => basename(file, ".ts"));

program
  .name("npm run bench --")
  .addArgument(new Argument("[names...]", "the benchmarks to run, or else all").choices(names))
  .option("--repo <dir>", "the repository to push, or whose testbenches to run, or else a generated one")
  .option("--core <dir>", "the RTL to read and to analyze, or else a generated core and the sample")
  .option("--top <module>", "the module to analyze, or else the root")
  .option("--mib <size>", "the size of the long waveform, or else 256")
  .option("--limits", "also take in Git packs at each of their limits")
  .option("--only <names...>", "the files of test/bench/stalls or test/bench/proofs to run, or else all")
  .parse();

// npm runs scripts in the package's folder, but a path is meant from where the command was typed.
const [repo, core] = [program.opts().repo, program.opts().core].map(
  (folder) => folder && resolve(process.env.INIT_CWD ?? "", folder),
);
const machine = `${availableParallelism()} cores of ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)} at the start`;
const scratch = mkdtempSync(join(tmpdir(), "bondpad-bench-"));
process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));

const rows = [];
for (const name of program.args.length > 0 ? program.args : names) {
  console.error(`Measuring ${name}…`);
  const { default: benchmark } = await import(`./benchmarks/${name}.ts`);
  rows.push(
    ...(await benchmark({
      scratch: mkdtempSync(join(scratch, `${name}-`)),
      repo,
      core,
      top: program.opts().top,
      mib: program.opts().mib,
      only: program.opts().only,
      limits: program.opts().limits,
    })),
  );
}

console.log(`\n${table(rows)}\n`);
for (const note of new Set(rows.flatMap((row) => row.note ?? []))) console.log(note);
console.log(`Node ${process.versions.node}, ${machine}.`);
process.exitCode = rows.every(isMet) ? 0 : 1;
