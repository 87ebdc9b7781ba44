// What the pages of tests share.
import type { JobOutcome } from "../../../shared/jobs/outcome.ts";
import { outcomeOfTests } from "../../../shared/tests/overall.ts";
import type { RunReport } from "../../../shared/tests/report.ts";
import { jobUrl } from "../jobs/parts.tsx";
import { Badge, Notice } from "../ui/components.tsx";
import { type Project, projectUrl } from "../ui/project.tsx";
import { ResultBadge } from "../views/badge.tsx";

export const testRunUrl = (project: Project, runId: string) => projectUrl(project, `tests/runs/${runId}`);

interface Result {
  target: string;
  outcome: JobOutcome | "pending";
  jobId: string | null;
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
