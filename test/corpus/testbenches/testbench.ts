// One testbench of the list, under the bare simulator.
import { SECOND } from "../../../shared/base/limits.ts";
import { memorySources } from "../../jobs/memory-sources.ts";
import { selectSources } from "../../support/at-once.ts";
import { BareSimulator, HANG } from "./bare.ts";
import { possibleFaults, seededFault } from "./faults.ts";

const LONGEST_SECONDS = 300;
const FAULTS = 3;
const SEEDS_TRIED = { icarus: 40, verilator: 6 };

/** Time limits, by what a run is known to do. They are far apart, so that a busy machine changes no case. */
const SECONDS = {
  ends: () => LONGEST_SECONDS,
  unknown: (clean) => 15 + 10 * clean,
  hangs: (clean) => 3 + 2 * clean,
};

/** Seed 0 is the clean design. It is run first, because the time limits follow from it. */
export function openTestbench(scratch, files, testbench) {
  const { file, top } = testbench;
  const selection = selectSources(memorySources(files), { operation: "simulate", top, paths: [file] });
  const faults = possibleFaults(files, selection.design.sources, file);
  if (faults.length === 0)
    throw new Error("No source but the testbench has a token that a fault could change.");
  const bare = new BareSimulator(scratch, files, testbench, selection);
  const faultOf = (seed) => (seed === 0 ? undefined : seededFault(files, faults, seed));
  const clean = { simulating: LONGEST_SECONDS, withCompiling: LONGEST_SECONDS };
  const limit = (expected, seconds) => Math.min(LONGEST_SECONDS, Math.ceil(SECONDS[expected](seconds)));
  return {
    faultOf,
    /** A job's limit also covers compiling. */
    jobSeconds: (expected) => limit(expected, clean.withCompiling),
    async run(seed, expected) {
      const start = performance.now();
      const result = await bare.run(faultOf(seed), limit(expected, clean.simulating));
      if (seed === 0 && result.compiled) {
        clean.simulating = result.seconds;
        clean.withCompiling = (performance.now() - start) / SECOND;
      }
      return result;
    },
    [Symbol.dispose]: () => bare[Symbol.dispose](),
  };
}

/** The first seeds whose faults compile and give a new log. Those that change nothing make up the number. */
export async function chooseSeeds({ run, faultOf }, engine) {
  const clean = await run(0, "ends");
  if (!clean.compiled || clean.hung) return [0];
  const seenLogs = new Set([clean.hash]);
  const seenFaults = new Set();
  const noticed = [];
  const unnoticed = [];
  for (let seed = 1; seed <= SEEDS_TRIED[engine] && noticed.length < FAULTS; seed++) {
    const { description } = faultOf(seed);
    if (seenFaults.has(description)) continue;
    seenFaults.add(description);
    const { compiled, hash } = await run(seed, seenLogs.has(HANG) ? "hangs" : "unknown");
    if (!compiled) continue;
    (seenLogs.has(hash) ? unnoticed : noticed).push(seed);
    seenLogs.add(hash);
  }
  return [0, ...noticed, ...unnoticed].slice(0, 1 + FAULTS);
}
