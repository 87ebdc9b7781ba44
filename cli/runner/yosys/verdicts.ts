import type { JobDiagnostic } from "../../../shared/jobs/plan.ts";
import type { EngineResult } from "../engine.ts";
import { NOWHERE, yosysError } from "./slang-diagnostics.ts";
import { describe, triage } from "./triage.ts";
import type { Ran } from "./yosys-thread.ts";

/** For a run that failed on the design. It always has an error to show for it. */
export function rejected(top: string, found: JobDiagnostic[], ran: Ran): EngineResult {
  const explained = found.some(({ severity }) => severity === "error");
  const reason: JobDiagnostic = { severity: "error", code: "yosys", message: yosysError(ran), ...NOWHERE };
  const diagnostics = triage(explained ? found : [reason, ...found]);
  return { completed: true, passed: false, summary: describe(top, diagnostics), diagnostics, artifacts: [] };
}

export const unfinished = (summary: string): EngineResult => ({
  completed: false,
  passed: null,
  summary,
  diagnostics: [],
  artifacts: [],
});

export const crashed = (): EngineResult =>
  unfinished("The engine broke down on this design, most likely for lack of memory. Try a smaller top.");
