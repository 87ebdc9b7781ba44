import { clip } from "../../../../shared/base/text.ts";
import { type JobDiagnostic, MAX_ARTIFACT_BYTES } from "../../../../shared/jobs/protocol/plan.ts";
import { type Artifact, type EngineResult, unfinished } from "../common/engine.ts";
import { errorsIn, type Printed, printedBy, yosysError } from "./slang-diagnostics.ts";
import { summarize, triage } from "./triage.ts";
import type { YosysResult } from "./yosys-thread.ts";

const LOG = "engine.log";

export const artifact = (name: string, bytes: Uint8Array): Artifact => ({
  name,
  bytes: bytes.slice(0, MAX_ARTIFACT_BYTES),
  truncated: bytes.length > MAX_ARTIFACT_BYTES,
});

function logOf(ran: YosysResult): Artifact {
  const lines = printedBy(ran).map(
    ({ location, severity, message }) => `${location ? `${location}: ` : ""}${severity}: ${message}\n`,
  );
  return artifact(LOG, Buffer.from((lines.join("") + ran.log).replaceAll("project~/", "")));
}

const isOfParameter = ({ severity, message, location = "" }: Printed[number]): boolean =>
  severity === "error" &&
  (location.startsWith("<command-line>") || message.endsWith("is not a valid form of parameter override"));

/** The result of a run that failed. If no error in the design explains the failure, there is no verdict. */
export function rejected(top: string, found: JobDiagnostic[], ran: YosysResult): EngineResult {
  const errors = errorsIn(found);
  if (errors.length === 0) return stopped(clip(yosysError(ran), 300), ran);
  const diagnostics = triage(found);
  const refusal = printedBy(ran).find(isOfParameter);
  if (refusal) {
    const summary = `Not run. The engine refuses the value of a parameter that the job sets: ${clip(refusal.message, 300)}. Give it a constant, or text in quotes.`;
    return { completed: true, notRun: true, passed: null, summary, diagnostics, artifacts: [logOf(ran)] };
  }
  const needsLog = errorsIn(diagnostics).some(({ path }) => path === null);
  const summary = summarize(top, diagnostics) + (needsLog ? ` (see ${LOG})` : "");
  return { completed: true, passed: false, summary, diagnostics, artifacts: needsLog ? [logOf(ran)] : [] };
}

export const stopped = (reason: string, ran: YosysResult): EngineResult => ({
  ...unfinished(`The engine stopped, with no verdict on the design: ${reason}. See ${LOG}.`),
  artifacts: [logOf(ran)],
});

export const crashed = (): EngineResult =>
  unfinished("The engine broke down on this design, most likely for lack of memory. Try a smaller top.");
