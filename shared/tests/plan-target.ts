import { CallError } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { canonicalJson } from "../base/json.ts";
import { map, type Work } from "../base/pacer.ts";
import type { ChosenSources } from "../drafts/store/chosen-files.ts";
import { optionsIn } from "../jobs/kinds/options.ts";
import { type JobRequest, type JobWorkspace, planJob, type PlannedJob } from "../jobs/plan-job.ts";
import type { JobTerms } from "../jobs/protocol/terms.ts";
import type { ReadyJob } from "../jobs/start.ts";
import { needsOf } from "./choose.ts";
import type { Target } from "./targets/target.ts";

/** Takes the offer of an engine, or else the first. Throws if there is none. */
export function withOffer({ offers, reason, ...planned }: PlannedJob, engine: string | undefined) {
  const offer = offers.find((each) => each.engine === (engine ?? each.engine));
  if (offer) return { ...planned, ...offer };
  const others = offers.map((each) => each.engine).join(", ");
  const lack = planned.design.options?.coverage ? "cannot measure coverage" : "is not on offer";
  throw new CallError("INVALID_ARGUMENT", reason ?? `${engine} ${lack}. Choose from ${others}.`, {
    reason: "no_offer",
  });
}

/** What is planned for a target: its request, and the files with its own settings. */
export function jobOfTarget(sources: ChosenSources, target: Target, overrides: Partial<JobRequest>) {
  const { operation, command } = target;
  const top = command ? target.name : (target.top ?? undefined);
  const request = {
    ...overrides,
    ...target.options,
    ...optionsIn(overrides),
    operation,
    top,
    command,
    paths: [...(overrides.paths ?? []), ...(target.paths ?? [])],
  };
  return { request, sources: { ...sources, settings: { rtl: () => target.rtl } } };
}

/** A target's job, with `overrides` over its own settings. Throws if it cannot run. */
export function* planTarget(
  workspace: JobWorkspace,
  sources: ChosenSources,
  target: Target,
  overrides: Partial<JobRequest>,
  terms: JobTerms,
): Work<ReadyJob> {
  const missing = [...target.lacks, ...needsOf(target, terms)];
  if (missing.length > 0)
    throw new CallError("INVALID_ARGUMENT", `${target.name} needs ${missing.join(", and ")}.`, {
      needs: missing,
    });
  const job = jobOfTarget(sources, target, overrides);
  const planned = yield* planJob(workspace, job.sources, job.request, terms);
  const limit = terms.policy.timeoutSeconds;
  const timeoutSeconds = Math.min(target.timeoutSeconds ?? limit, limit);
  if (timeoutSeconds < (target.timeoutSeconds ?? 0)) {
    const message = `The target asks for ${target.timeoutSeconds} s, and the job policy allows ${limit} s. An administrator can raise that.`;
    planned.notes.unshift({
      severity: "warning",
      code: "time-limit",
      message,
      path: null,
      line: null,
      column: null,
    });
  }
  return { ...withOffer(planned, target.engine ?? (target.command && "shell")), sources, timeoutSeconds };
}

/**
 * The cache's key. A runner sees nothing of a project but a job's plan and files, and the plan holds the
 * engine's versions, so whatever could change the result changes this.
 */
export function* inputsHashOf({
  operation,
  engine,
  timeoutSeconds,
  design,
  notes,
  files,
}: ReadyJob): Work<string> {
  const contents = yield* map(files, ({ path, version }) => [path, version]);
  // The order of defines and parameters is kept, since an engine may depend on it.
  return sha256(canonicalJson([operation, engine, timeoutSeconds, JSON.stringify(design), notes, contents]));
}
