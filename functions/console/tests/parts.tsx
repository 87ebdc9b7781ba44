// What the pages of tests share.
import type { JobOutcome } from "../../../shared/jobs/outcome.ts";
import { outcomeOfTests } from "../../../shared/tests/overall.ts";
import type { RunReport } from "../../../shared/tests/report.ts";
import { jobUrl, outcomeBadge } from "../jobs/parts.tsx";
import { Badge, Notice } from "../ui/components.tsx";
import { type Project, projectUrl } from "../ui/project.tsx";

export const testRunUrl = (project: Project, runId: string) => projectUrl(project, `tests/runs/${runId}`);

interface Result {
  target: string;
  outcome: JobOutcome | "pending";
  jobId: string | null;
  skipped?: number;
}

/** A result of files that have changed since has no colour. */
export function ResultBadge({
  outcome,
  skipped = 0,
  isOld,
}: Pick<Result, "outcome" | "skipped"> & { isOld?: boolean }) {
  if (outcome === "pending") return <Badge tone="info">Under way</Badge>;
  const [label, tone] = outcomeBadge(outcome, skipped);
  return <Badge tone={isOld ? "neutral" : tone}>{label}</Badge>;
}

export function RunBadge({
  run,
  gaps,
}: {
  run: Pick<RunReport, "state" | "passed" | "counts">;
  gaps: number;
}) {
  if (run.state === "cancelled") return <Badge>Cancelled</Badge>;
  return <ResultBadge outcome={run.state === "running" ? "pending" : outcomeOfTests(run)} skipped={gaps} />;
}

export function LogLink({
  project,
  result: { target, outcome, jobId },
}: {
  project: Project;
  result: Result;
}) {
  if (jobId === null || outcome === "pending") return null;
  return (
    <a href={`${jobUrl(project, jobId)}/log`} aria-label={`Log of ${target}`}>
      Log
    </a>
  );
}

export function Warnings({ warnings = [] }: { warnings: string[] | undefined }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning">
      <p>Further targets may be missing:</p>
      <ul>
        {warnings.map((warning) => (
          <li class="prose">{warning}</li>
        ))}
      </ul>
    </Notice>
  );
}

export const Needs = ({ needs }: { needs: string[] }) =>
  needs.length > 0 ? <p class="hint">Needs {needs.join(", and ")}.</p> : null;
