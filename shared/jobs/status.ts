import { z } from "zod";
import { ranInFields, showRanIn } from "../drafts/store/chosen-files.ts";
import { ranIn } from "../drafts/store/draft.ts";
import { isLive, type Job, jobState } from "./jobs.ts";
import { jobOutcome, passedOf } from "./outcome.ts";
import { skip } from "./protocol/plan.ts";

const skips = z.array(skip);

export const statusFields = {
  jobId: z.string(),
  passed: z.boolean().nullable().optional(),
  outcome: jobOutcome.optional(),
  summary: z.string().optional(),
  state: jobState,
  /** Not a fixed list, since another release may have stored the job. */
  operation: z.string(),
  engine: z.string(),
  top: z.string(),
  manifestVersion: z.string(),
  commit: z.string().optional(),
  ...ranInFields,
  cancellationRequested: z.boolean(),
  settlement: z.enum(["pending", "settled"]),
  /** The credits that are reserved while the job is live, and afterwards what it cost. */
  credits: z.int(),
  skipped: skips.optional(),
  createdAt: z.string(),
  endedAt: z.string().optional(),
};

export function statusOf(job: Job): z.output<z.ZodObject<typeof statusFields>> {
  const { jobId, state, operation, engine, top, manifestVersion, outcome, summary, endedAt } = job;
  const hasVerdict = endedAt !== null && outcome;
  return {
    jobId,
    // The verdict comes first, since a job that ran and found a failure has the state "succeeded".
    ...(hasVerdict && { passed: passedOf(outcome), outcome, summary: summary ?? "" }),
    state,
    operation,
    engine,
    top,
    manifestVersion,
    ...(job.commitId && { commit: job.commitId }),
    ...(job.draft !== null && showRanIn(ranIn.parse(JSON.parse(job.draft)))),
    cancellationRequested: job.cancellationRequested === 1,
    settlement: job.settled ? "settled" : "pending",
    credits: isLive(job) || job.charged ? job.credits : 0,
    createdAt: new Date(job.createdAt).toISOString(),
    ...(hasVerdict && {
      skipped: skips.parse(JSON.parse(job.skipped)),
      endedAt: new Date(endedAt).toISOString(),
    }),
  };
}
