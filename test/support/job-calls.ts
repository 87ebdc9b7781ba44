import { randomUUID } from "node:crypto";
import { succeeded } from "./http.ts";

export function submissionFor({ estimateId, offers, policy, manifestVersion }, engine = offers[0].engine) {
  const { offerId } = offers.find((offer) => offer.engine === engine);
  return {
    jobId: randomUUID(),
    estimateId,
    offerId,
    policyId: policy.id,
    policyVersion: policy.version,
    manifestVersion,
  };
}

/** `call` takes a tool's name and its own arguments. */
export async function submitJob(call, request, engine) {
  return succeeded(
    await call("jobs.submit", submissionFor(succeeded(await call("jobs.estimate", request)), engine)),
  ).jobId;
}

export async function settled(call, jobId) {
  for (;;) {
    const status = succeeded(await call("jobs.status", { jobId, waitSeconds: 25 }));
    if (status.settlement === "settled") return status;
  }
}

export async function runJob(call, request, engine) {
  const jobId = await submitJob(call, request, engine);
  await settled(call, jobId);
  return succeeded(await call("jobs.result", { jobId }));
}
