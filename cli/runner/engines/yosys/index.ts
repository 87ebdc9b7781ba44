// The engines that are WebAssembly, and so need nothing installed and no sandbox.
import { createRequire } from "node:module";
import { dirname } from "node:path";
import { type Engine, type EngineResult, type Job, type Run, unfinished } from "../common/engine.ts";
import { analyze } from "./analyze.ts";
import { measureArea } from "./area.ts";
import { equivalence } from "./equivalence.ts";
import { prove } from "./prove.ts";
import { countInWords } from "./triage.ts";

const packages = () => [dirname(createRequire(import.meta.url).resolve("@yowasp/yosys"))];

export const slang: Engine = { needs: [], packages, runs: { analyze: withinTime(analyze) } };
export const yosys: Engine = {
  needs: [],
  packages,
  runs: {
    equivalence: withinTime(equivalence),
    prove: withinTime(prove),
    synthesize: withinTime(measureArea),
  },
};

function withinTime(run: (job: Job, signal: AbortSignal) => Promise<EngineResult>): Run {
  return async (job, signal) => {
    const { timeoutSeconds } = job.plan;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutSeconds * 1000);
    try {
      return await run(job, AbortSignal.any([signal, deadline.signal]));
    } catch (error) {
      if (signal.aborted || !deadline.signal.aborted) throw error;
      return unfinished(
        `The engine did not finish within ${countInWords(timeoutSeconds, "second")}. Try a smaller top or smaller parameters.`,
      );
    } finally {
      clearTimeout(timer);
    }
  };
}
