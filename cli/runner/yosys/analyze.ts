import type { JobDiagnostic } from "../../../shared/jobs/plan.ts";
import type { EngineResult, Job } from "../engine.ts";
import { checkFindings, LATCHES, latchFindings, LIST_LATCHES, merged, RUN_CHECK } from "./findings.ts";
import { DESIGN, DIAGNOSTICS, Inputs, READ } from "./inputs.ts";
import { notElaborated, PROBES, writeProbes } from "./probes.ts";
import { type Place, Signals } from "./signals.ts";
import { NOWHERE, printedBy, slangDiagnostics, yosysError } from "./slang-diagnostics.ts";
import { runInThread } from "./threads.ts";
import { counted, describe, triage } from "./triage.ts";
import { crashed, rejected } from "./verdicts.ts";

const MAX_LOWERING_MILLISECONDS = 20_000;
const WARNINGS =
  "-Wextra -Wno-case-redundant-default -Wno-empty-stmt -Wno-int-bool-conv -Wno-invalid-source-encoding";
const ELABORATE = `${READ} --ast-compilation-only --ignore-initial ${WARNINGS} ${PROBES} ${DESIGN}`;
const LOWER = `${READ} --ignore-initial --ignore-timing --ignore-assertions ${DESIGN}; ${RUN_CHECK}; ${LIST_LATCHES}`;

/** slang judges the language. Only a design that it accepts is lowered, for what shows in a netlist. */
export async function analyze(job: Job, signal: AbortSignal): Promise<EngineResult> {
  const { top, modules, timeoutSeconds } = job.plan;
  // The netlist only adds warnings, so it is given up before the job's time is, to save slang's verdict.
  const patience = AbortSignal.timeout(Math.min(timeoutSeconds * 800, MAX_LOWERING_MILLISECONDS));
  const inputs = new Inputs(job);
  const files = new Map(inputs.files).set(PROBES, writeProbes(modules));
  const ran = await runInThread({ script: ELABORATE, files, outputs: [DIAGNOSTICS] }, signal);
  if (ran.ending === "crashed") return crashed();
  const printed = printedBy(ran);
  const found = slangDiagnostics(printed, inputs);
  if (ran.ending === "failed") return rejected(top, found, ran);

  const checks = await netlistChecks(job, inputs, AbortSignal.any([signal, patience])).catch(
    (error: unknown) => {
      if (signal.aborted || !patience.aborted) throw error;
      return [unchecked("lowering the design to a netlist takes too long.")];
    },
  );
  const diagnostics = triage([...found, ...checks]);
  const unseen = notElaborated(modules, printed);
  const caveat =
    unseen.length === 0
      ? ""
      : ` These parameters leave out ${counted(unseen.length, "module")}, where errors go unseen.`;
  return {
    completed: true,
    passed: true,
    summary: describe(top, diagnostics) + caveat,
    diagnostics,
    notElaborated: unseen.slice(0, 50),
    artifacts: [],
  };
}

async function netlistChecks(job: Job, inputs: Inputs, signal: AbortSignal): Promise<JobDiagnostic[]> {
  const outputs = [DIAGNOSTICS, LATCHES];
  const ran = await runInThread({ script: LOWER, files: inputs.files, outputs }, signal);
  if (ran.ending === "finished")
    return merged([...checkFindings(ran, inputs), ...latchFindings(ran, inputs)], new Signals(job));

  // Legal code that is not hardware, such as a testbench, is no mistake.
  const cause = slangDiagnostics(printedBy(ran), inputs).find(({ severity }) => severity === "error");
  return [
    unchecked(`the design cannot be lowered to a netlist: ${cause?.message ?? yosysError(ran)}`, cause),
  ];
}

function unchecked(reason: string, place: Place = NOWHERE): JobDiagnostic {
  const message = `Drivers, loops and latches were not checked, since ${reason}`;
  return { ...place, severity: "info", code: "not-lowered", message };
}
