// What workspaces ask of their Organization about jobs.
import { estimateStale } from "../../base/errors.ts";
import type { JobReport, JobTerms, Reservation } from "../protocol/terms.ts";
import type { QueueModules } from "./feature.ts";

export function jobTerms({ jobPolicy, runners, ledger }: QueueModules, projectId: string): JobTerms {
  return {
    policy: jobPolicy.current(),
    runs: [...new Set(runners.serving(projectId).flatMap(({ runs }) => runs))],
    usesOwnRunners: runners.usesOwnRunners(projectId),
    creditsLeft: ledger.balance().left,
  };
}

export function reserveCredits(
  { jobPolicy, ledger }: QueueModules,
  sent: { reservation: Reservation; policyVersion: number },
) {
  if (jobPolicy.current().version !== sent.policyVersion)
    throw estimateStale("The job policy changed after the estimate.");
  ledger.reserve(sent.reservation);
}

export function reportJob({ database, ledger, runners }: QueueModules, report: JobReport) {
  database.transaction(() => ledger.record(report));
  if (report.state === "charged" || report.state === "refunded")
    for (const listener of ledger.onJobEnd) listener(report.jobId);
  runners.dispatch();
}
