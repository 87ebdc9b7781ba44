// The engines that are WebAssembly, and so need nothing installed and no sandbox.
import type { Engine } from "../common/engine.ts";
import { analyze } from "./analyze.ts";
import { synthesize } from "./synthesize.ts";
import { counted } from "./triage.ts";
import { unfinished } from "./verdicts.ts";

export const yosysEngines: Engine[] = [
  { name: "slang", run: withinTime(analyze) },
  { name: "yosys", run: withinTime(synthesize) },
];

function withinTime(run: Engine["run"]): Engine["run"] {
  return async (job, signal) => {
    const { timeoutSeconds } = job.plan;
    const deadline = new AbortController();
    const timer = setTimeout(() => deadline.abort(), timeoutSeconds * 1000);
    try {
      return await run(job, AbortSignal.any([signal, deadline.signal]));
    } catch (error) {
      if (signal.aborted || !deadline.signal.aborted) throw error;
      return unfinished(
        `The engine did not finish within ${counted(timeoutSeconds, "second")}. Try a smaller top or smaller parameters.`,
      );
    } finally {
      clearTimeout(timer);
    }
  };
}
