// What the pages of tests share.
import type { JobOutcome } from "../../../shared/jobs/outcome.ts";
import { jobUrl } from "../jobs/parts.tsx";
import { type Project, projectUrl } from "../ui/project.tsx";

export const testRunUrl = (project: Project, runId: string) => projectUrl(project, `tests/runs/${runId}`);

interface Result {
  target: string;
  outcome: JobOutcome | "pending";
  jobId: string | null;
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
