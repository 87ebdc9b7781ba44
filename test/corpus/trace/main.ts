// Compares `sources.trace` with Yosys's netlist: `npm run corpus:trace -- NAME=CLONE…`.
import { readCommit } from "../lint/repository.ts";
import { compare } from "./compare.ts";
import { CORES } from "./cores.ts";

const LEAST_AGREEMENT = 0.95;

const table = {};
for (const [name, folder] of process.argv.slice(2).map((argument) => argument.split("="))) {
  const core = CORES[name];
  if (!core || !folder)
    throw new Error(`Give NAME=CLONE, where NAME is one of ${Object.keys(CORES).join(", ")}.`);
  const isIncluded = (path) =>
    /\.s?vh?$/.test(path) && core.includeDirs?.some((each) => path.startsWith(`${each}/`));
  const files = readCommit(folder, core.commit, (path) => core.sources.test(path) || isIncluded(path));
  const rows = await compare(files, {
    ...core,
    sources: Object.keys(files).filter((path) => core.sources.test(path)),
  });
  const differing = rows.filter(({ isFound, lacks, adds }) => !isFound || lacks.length + adds.length > 0);
  for (const { name, isFound, lacks, adds } of differing) {
    console.error(
      isFound ? `${name} lacks [${lacks.join(" ")}] adds [${adds.join(" ")}]` : `${name} is not found`,
    );
  }
  table[name] = {
    signals: rows.length,
    identical: rows.filter(({ isIdentical }) => isIdentical).length,
    same: rows.length - differing.length,
    onlyAdds: differing.filter(({ isFound, lacks }) => isFound && lacks.length === 0).length,
    lacks: differing.filter(({ isFound, lacks }) => !isFound || lacks.length > 0).length,
    withOperator: rows.filter(({ hasLines }) => hasLines).length,
    onLine: rows.filter(({ hasLine }) => hasLine).length,
  };
}
console.table(table);
const results = Object.values(table);
process.exitCode =
  results.length > 0 && results.every(({ signals, same }) => same / signals >= LEAST_AGREEMENT) ? 0 : 1;
