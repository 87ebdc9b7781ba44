import type { EngineResultOf, Job } from "../common/engine.ts";
import { elaborate } from "./elaborate.ts";
import { Inputs } from "./inputs.ts";
import { checkNetlist } from "./lower.ts";
import { countInWords, summarize, triage } from "./triage.ts";
import { crashed, rejected } from "./verdicts.ts";

/** slang judges the language. Only a design that it accepts is lowered, for what shows in a netlist. */
export async function analyze(job: Job, signal: AbortSignal): Promise<EngineResultOf<"analyze">> {
  const { top, modules, timeoutSeconds } = job.plan;
  // The netlist only adds warnings, so it is given up before the job's time is, to save slang's verdict.
  const timeLimit = AbortSignal.timeout(timeoutSeconds * 850);
  const inputs = new Inputs(job);
  const { ran, found, unseen, skipped } = await elaborate(inputs, modules, signal);
  if (ran.ending === "crashed") return crashed();
  if (ran.ending === "failed") return { ...rejected(top, found, ran), skipped };

  const checks = await checkNetlist(inputs, signal, timeLimit);
  const diagnostics = triage([...found, ...checks.diagnostics]);
  const caveat =
    unseen.length === 0
      ? ""
      : ` These parameters leave out ${countInWords(unseen.length, "module")}, where errors go unseen.`;
  return {
    completed: true,
    passed: true,
    summary: summarize(top, diagnostics) + caveat,
    diagnostics,
    skipped: [...checks.skipped, ...skipped],
    ...(checks.repeatable === false && { repeatable: false }),
    notElaborated: unseen.slice(0, 50),
    artifacts: [],
  };
}
