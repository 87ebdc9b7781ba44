// What workspaces ask of their Organization about jobs.
import { estimateStale } from "../../base/errors.ts";
import { enginesIn } from "../protocol/presence.ts";
import type { EngineVersions, JobReport, JobTerms, Reservation } from "../protocol/terms.ts";
import type { QueueModules } from "./feature.ts";

export function jobTerms({ jobPolicy, runners, ledger }: QueueModules, projectId: string): JobTerms {
  return {
    policy: jobPolicy.current(),
    runs: [...new Set(runners.serving(projectId).flatMap(({ runs }) => runs))],
    usesOwnRunners: runners.usesOwnRunners(projectId),
    creditsLeft: ledger.balance().left,
  };
}

export async function engineVersions({ runners }: QueueModules, projectId: string): Promise<EngineVersions> {
  const answers = runners.serving(projectId).map(async ({ socket, runs, tellsVersions }) => {
    const versions = tellsVersions ? await runners.askVersions(socket) : undefined;
    return enginesIn(runs).map((engine) => ({ engine, version: versions?.[engine] }));
  });
  const byEngine = Map.groupBy((await Promise.all(answers)).flat(), ({ engine }) => engine);
  const known = [...byEngine].filter(([, each]) => each.every(({ version }) => version));
  return Object.fromEntries(
    known.map(([engine, each]) => [
      engine,
      [...new Set(each.flatMap(({ version }) => version ?? []))].sort(),
    ]),
  );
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
  database.transaction(() => {
    if (report.state === "queued") ledger.reserve(report);
    ledger.record(report);
  });
  if (report.state === "charged" || report.state === "refunded")
    for (const listener of ledger.onJobEnd) listener(report.jobId);
  if (report.state === "queued") runners.dispatch();
}

export function wipeBuilds({ runners }: QueueModules, projectId: string): void {
  runners.wipeBuilds(projectId);
}
