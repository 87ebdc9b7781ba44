// Why a queued job does not start.
import { z } from "zod";
import type { Job } from "./jobs.ts";
import { whyNoRunner } from "./plan-job.ts";
import { pairOf } from "./protocol/presence.ts";
import type { JobTerms } from "./protocol/terms.ts";

export const waitingField = { waiting: z.string().optional() };

export const isQueued = ({ state }: Job): boolean => state === "queued";

/** Says so if no connected runner could take one of these jobs. One that waits for its turn needs no reason. */
export function whyWaiting(jobs: Job[], terms: JobTerms | undefined): { waiting?: string } {
  if (!terms) return {};
  const stuck = jobs.find((job) => isQueued(job) && !terms.runs.includes(pairOf(job.operation, job.engine)));
  if (!stuck) return {};
  const { operation, engine } = stuck;
  return { waiting: whyNoRunner(operation === "command" ? operation : `${operation} with ${engine}`, terms) };
}
