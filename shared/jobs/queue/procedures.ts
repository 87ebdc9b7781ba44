// What workspaces ask of their Organization about jobs.
import { estimateStale } from "../../base/errors.ts";
import type { OrganizationModules } from "../../objects/organization/modules.ts";
import type { JobReport, JobTerms, Reservation } from "../protocol/terms.ts";

export function jobTerms({ jobPolicy, runners, ledger }: OrganizationModules, projectId: string): JobTerms {
  const serving = runners.connected().filter(({ runner }) => runners.mayServe(runner, projectId));
  return {
    policy: jobPolicy.current(),
    engines: [...new Set(serving.flatMap(({ engines }) => engines))],
    usesOwnRunners: runners.usesOwnRunners(projectId),
    creditsLeft: ledger.balance().left,
  };
}

export function reserveCredits(
  { jobPolicy, ledger }: OrganizationModules,
  reservation: Reservation,
  policyVersion: number,
): void {
  if (jobPolicy.current().version !== policyVersion)
    throw estimateStale("The job policy changed after the estimate.");
  ledger.reserve(reservation);
}

export function takeReport(
  { database, ledger, runners, slackResults }: OrganizationModules,
  report: JobReport,
): void {
  database.transaction(() => ledger.record(report));
  if (report.state === "charged" || report.state === "refunded") slackResults.lookAt(report.jobId);
  runners.dispatch();
}
