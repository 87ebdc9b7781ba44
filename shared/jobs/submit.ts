// Submitting spans two objects: the credits are reserved in the Organization, and then the job is stored here.
import { CallError, estimateStale } from "../base/errors.ts";
import { sha256 } from "../base/hash.ts";
import { canonicalJson } from "../base/json.ts";
import type { Work } from "../base/pacer.ts";
import { chosenFiles, chosenSources, draftOrigin } from "../drafts/store/chosen-files.ts";
import { bundleFiles } from "./against.ts";
import { rtlVersionOf } from "./estimate.ts";
import type { Job } from "./jobs.ts";
import { type JobContext, requireJobsAllowed, requireRoom } from "./start.ts";

export interface Submission {
  jobId: string;
  estimateId: string;
  offerId: string;
  policyId: string;
  policyVersion: number;
  manifestVersion?: string;
}

/** With this many jobs waiting or running, no single job is taken. */
export const MAX_LIVE_JOBS = 100;

/**
 * A ticket is the same for every repeat of a submission and for no other, so it also tells a repeat from a
 * conflict. A `manifestVersion` that is left out counts as that of the estimate, which its job keeps.
 */
function ticketOf(submission: Submission, planned: { manifestVersion: string }): string {
  const { manifestVersion = planned.manifestVersion } = submission;
  return sha256(canonicalJson({ ...submission, manifestVersion }));
}

export async function reserveFor(submission: Submission, context: JobContext): Promise<void> {
  const { workspace, principal, call } = context;
  if (earlierJob(submission, context)) return;
  const { reservation } = accept(submission, context);
  // Should the job never be stored, this report releases its credits.
  workspace.jobs.reportSoon(principal.organizationId, reservation.ticket);
  await workspace.queue.reserve(
    principal.organizationId,
    reservation,
    submission.policyVersion,
    call.requestId,
  );
}

export function* storeJob(
  submission: Submission,
  context: JobContext,
): Work<{ job: Job; replayed: boolean }> {
  const earlier = earlierJob(submission, context);
  if (earlier) return { job: earlier, replayed: true };
  const { reservation, estimate } = accept(submission, context);
  const { workspace, principal } = context;
  const sources = yield* chosenSources(workspace, estimate.inDraft ?? { ref: estimate.commit });
  const inputs = { ...estimate, draft: draftOrigin(sources) };
  const files = bundleFiles(workspace, sources, estimate.design);
  return {
    job: yield* workspace.jobs.add(principal.organizationId, reservation, inputs, files),
    replayed: false,
  };
}

function earlierJob(submission: Submission, { workspace }: JobContext): Job | undefined {
  const job = workspace.jobs.find(submission.jobId);
  if (!job || job.ticket === ticketOf(submission, job)) return job;
  throw new CallError(
    "OPERATION_CONFLICT",
    "This jobId was already submitted with other arguments. Use jobs.status on it, or a new jobId.",
  );
}

function accept(submission: Submission, context: JobContext) {
  const { workspace, principal } = context;
  requireJobsAllowed(context);
  const estimate = workspace.estimates.get(submission.estimateId);
  const { manifestVersion, policy, operation } = estimate;
  if (
    !estimate.commit &&
    manifestVersion !== chosenFiles(workspace, estimate.inDraft ?? {}).files.manifestVersion()
  )
    throw estimateStale("The files changed after the estimate.");
  if (submission.manifestVersion && submission.manifestVersion !== manifestVersion)
    throw estimateStale("manifestVersion is not the estimate's.");
  if (estimate.rtlVersion !== rtlVersionOf(workspace))
    throw estimateStale("The rtl settings changed after the estimate.");
  if (policy.id !== submission.policyId || policy.version !== submission.policyVersion) {
    throw estimateStale("policyId and policyVersion are not those of the estimate's policy.");
  }
  const offer = estimate.offers.find(({ offerId }) => offerId === submission.offerId);
  if (!offer)
    throw new CallError(
      "INVALID_ARGUMENT",
      "offerId is not one of this estimate's offers. Choose one of them.",
      { argument: "offerId" },
    );
  requireRoom(context, 1, MAX_LIVE_JOBS);

  const { projectId, userId } = principal;
  const { engine, credits } = offer;
  return {
    estimate,
    reservation: {
      ticket: ticketOf(submission, estimate),
      projectId,
      jobId: submission.jobId,
      userId,
      operation,
      engine,
      credits,
    },
  };
}
