// Starting a job in one call. It is stored first, and its first report reserves its credits, so that
// a call that breaks off leaves no reservation behind.
import { CallError, rateLimited } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import type { Work } from "../base/pacer.ts";
import { counted, formatCount } from "../base/text.ts";
import type { InWorkspace } from "../call/action.ts";
import type { Guard } from "../call/guard.ts";
import { type ChosenSources, draftOrigin } from "../drafts/store/chosen-files.ts";
import { bundleFiles } from "./against.ts";
import type { Job } from "./jobs.ts";
import type { JobWorkspace, PlannedJob } from "./plan-job.ts";
import type { JobTerms } from "./protocol/terms.ts";

export type JobContext = InWorkspace<
  JobWorkspace & { guard: Guard; runtimeRecord: { requireNotStopped(): void } }
>;

/** A planned job with its offer chosen. */
export interface ReadyJob extends Pick<PlannedJob, "operation" | "design" | "files" | "notes"> {
  sources: ChosenSources;
  engine: string;
  credits: number;
  timeoutSeconds: number;
}

export function requireJobsAllowed({ workspace }: JobContext): void {
  // The guard lets the console in, but would refuse the job's runner, so this checks as any other caller.
  workspace.guard.check(undefined);
  workspace.runtimeRecord.requireNotStopped();
}

export function requireRoom({ workspace }: JobContext, adding: number, most: number): void {
  const live = workspace.jobs.live().length;
  if (live + adding > most) throw rateLimited(`This project has ${live} jobs waiting or running.`);
}

export function requireCredits(required: number, { creditsLeft }: JobTerms, maxCredits = Infinity): void {
  const available = Math.min(creditsLeft ?? Infinity, maxCredits);
  if (required <= available) return;
  const limit =
    available === maxCredits
      ? `maxCredits is ${formatCount(available)}. Nothing ran. Raise it, or run less.`
      : `the organization has ${formatCount(available)} left. Nothing ran. An administrator can raise the limit.`;
  throw new CallError("INSUFFICIENT_CREDITS", `This costs ${counted(required, "credit")}, and ${limit}`, {
    required,
    available,
  });
}

/** `inputsHash` lets later runs find the job's result. */
export function startJob(
  { workspace, principal }: JobContext,
  ready: ReadyJob,
  inputsHash?: string,
): Work<Job> {
  const { operation, engine, credits, design, notes, sources, timeoutSeconds } = ready;
  const [jobId, { organizationId, projectId, userId }] = [crypto.randomUUID(), principal];
  const reservation = {
    ticket: sha256(`${projectId} ${jobId}`),
    projectId,
    jobId,
    userId,
    operation,
    engine,
    credits,
  };
  const inputs = {
    design,
    notes,
    paths: ready.files.map(({ path }) => path),
    manifestVersion: sources.files.manifestVersion(),
    commit: sources.commit,
    draft: draftOrigin(sources),
    policy: { timeoutSeconds },
    inputsHash,
  };
  return workspace.jobs.add(organizationId, reservation, inputs, bundleFiles(workspace, sources, design));
}
