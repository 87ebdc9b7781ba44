// `jobs.run`: one job, of a target or of a top module.
import { invalidArgument } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { chosenSources, type DraftOrRef } from "../drafts/store/chosen-files.ts";
import type { Job } from "../jobs/jobs.ts";
import { type JobRequest, planJob } from "../jobs/plan-job.ts";
import type { JobTerms } from "../jobs/protocol/terms.ts";
import {
  type JobContext,
  type ReadyJob,
  requireCredits,
  requireJobsAllowed,
  requireRoom,
  startJob,
} from "../jobs/start.ts";
import { MAX_LIVE_JOBS } from "../jobs/submit.ts";
import { noSuchTarget, targetNamed } from "./choose.ts";
import { customRequest, type DraftChecks } from "./draft-checks.ts";
import { planTarget, withOffer } from "./plan-target.ts";
import { recordCheck } from "./record-check.ts";
import { findTargets } from "./targets/find.ts";

interface Request extends Partial<JobRequest>, DraftOrRef {
  target?: string;
  engine?: string;
  maxCredits?: number;
}

type Context = JobContext & { workspace: { draftChecks: DraftChecks } };

export function* startOne(request: Request, context: Context, terms: JobTerms): Work<Job> {
  requireJobsAllowed(context);
  const ready = yield* planOne(request, context, terms);
  requireCredits(ready.credits, terms, request.maxCredits);
  requireRoom(context, 1, MAX_LIVE_JOBS);
  const job = yield* startJob(context, ready);
  yield* recordCheck(context.workspace, customRequest.parse(request), ready, job, terms.policy.bundleBytes);
  return job;
}

function* planOne(
  { target: name, draft, ref, engine, ...request }: Request,
  { workspace }: JobContext,
  terms: JobTerms,
): Work<ReadyJob> {
  const sources = yield* chosenSources(workspace, { draft, ref });
  if (name === undefined) {
    const planned = yield* planJob(
      workspace,
      sources,
      { ...request, operation: request.operation ?? "analyze" },
      terms,
    );
    return { ...withOffer(planned, engine), sources, timeoutSeconds: terms.policy.timeoutSeconds };
  }
  const { targets, hidden } = yield* findTargets(sources);
  const target = targetNamed(targets, name);
  if (!target) throw noSuchTarget(targets, name, hidden);
  const fixed = (["operation", "top"] as const).find(
    (field) => (request[field] ?? target[field]) !== target[field],
  );
  if (fixed)
    throw invalidArgument(fixed, `The target ${name} has its own ${fixed}. Leave out one of the two.`);
  const unused = (["paths", "parameters", "defines", "plusargs"] as const).find(
    (field) => target.command && request[field],
  );
  if (unused)
    throw invalidArgument(
      unused,
      `The target ${name} is a command, which takes no ${unused}. Leave that out.`,
    );
  return yield* planTarget(
    workspace,
    sources,
    // Coverage chooses its own engine.
    { ...target, engine: engine ?? (request.coverage ? undefined : target.engine) },
    request,
    terms,
  );
}
