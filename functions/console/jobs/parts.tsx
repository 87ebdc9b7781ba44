// What the pages of jobs share.
import type { z } from "zod";
import { CallError } from "../../../shared/base/errors.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { DESIGN_KINDS, kindTitle } from "../../../shared/jobs/kinds/index.ts";
import type { JobDiagnostic, Skip } from "../../../shared/jobs/protocol/plan.ts";
import { countSkipped } from "../../../shared/jobs/protocol/skipped.ts";
import { jobOwnership } from "../../internal/jobs.ts";
import type { status } from "../../tools/jobs.ts";
import { SEVERITY_TONES } from "../projects/diagnostics.tsx";
import { Badge, Card, Notice, type Tone } from "../ui/components.tsx";
import { fileUrl, type Project, projectUrl, runIn } from "../ui/project.tsx";
import { Records } from "../ui/table.tsx";
import { outcomeBadge } from "../views/badge.tsx";

export type JobStatus = z.output<typeof status.output>;

/** Turns a refusal by role into undefined. The page cannot ask first: only the call path knows who may run jobs. */
export function withoutAuthority(error: unknown): undefined {
  if (!(error instanceof CallError) || error.failure.code !== "ROLE_REQUIRED") throw error;
}

/** An owner cancels any job, and others their own. */
export async function mayCancel(c: EdgeContext, project: Project, jobId: string): Promise<boolean> {
  return project.role === "owner" || (await runIn(c, project, jobOwnership, { jobId })).isOwn;
}

export const KIND_OPTIONS = DESIGN_KINDS.map(({ name, title }) => ({ value: name, label: title }));

export const titleOf = ({ operation, top }: Pick<JobStatus, "operation" | "top">) =>
  `${kindTitle(operation)} ${top}`;

export const jobUrl = (project: Project, jobId: string) => projectUrl(project, `jobs/${jobId}`);

type RanIn = Pick<JobStatus, "draft" | "draftId" | "ref">;

/** The draft that a job or a test run ran in, in words. */
export const draftLabel = ({ draft, ref }: RanIn) => draft && `${ref ? "Base of draft" : "Draft"} ${draft}`;

export const DraftLink = ({ project, of }: { project: Project; of: RanIn }) => (
  <a href={projectUrl(project, `drafts/${of.draftId}`)}>{draftLabel(of)}</a>
);

export const isLive = ({ state }: Pick<JobStatus, "state">) => state === "queued" || state === "running";

type JobProgress = Pick<JobStatus, "state" | "outcome" | "skipped" | "cancellationRequested">;

/** A job that `succeeded` may have found errors, so it is shown by its verdict. */
function badgeOf(job: JobProgress): [string, Tone] {
  if (isLive(job) && job.cancellationRequested) return ["Cancelling", "warning"];
  if (job.state === "queued") return ["Queued", "neutral"];
  if (job.state === "running") return ["Running", "info"];
  if (job.state === "cancelled") return ["Cancelled", "neutral"];
  if (job.state === "failed" && job.outcome === "unclear") return ["Could not finish", "danger"];
  return outcomeBadge(job.outcome ?? "unclear", countSkipped(job.skipped ?? []));
}

export function JobBadge({ job }: { job: JobProgress }) {
  const [label, tone] = badgeOf(job);
  return <Badge tone={tone}>{label}</Badge>;
}

/** Why a queued job does not start. The reason marks a command as Markdown does. */
export function Waiting({ reason }: { reason: string | undefined }) {
  if (!reason) return null;
  return (
    <Notice tone="warning">
      {reason.split("`").map((part, index) => (index % 2 ? <code>{part}</code> : part))} See{" "}
      <a href="/console/runners">Runners</a>.
    </Notice>
  );
}

export function SkippedCard({ title, skipped = [] }: { title: string; skipped: Skip[] | undefined }) {
  if (skipped.length === 0) return null;
  return (
    <Card title={title} description="Each of these could change the answer.">
      <ul class="stack">
        {skipped.map(({ what, why }) => (
          <li class="prose">
            <strong>{what}</strong>
            <p class="message hint">{why}</p>
          </li>
        ))}
      </ul>
    </Card>
  );
}

interface FindingsProps {
  project: Project;
  caption: string;
  findings: (JobDiagnostic & { new?: boolean })[];
}

export function Findings({ project, caption, findings }: FindingsProps) {
  return (
    <Records caption={caption} headings={["Severity", "Message", "Code"]}>
      {findings.map(({ severity, message, path, line, column, code, new: isNew }) => (
        <tr>
          <td class="nowrap">
            <Badge tone={SEVERITY_TONES[severity]}>{severity}</Badge> {isNew && <Badge>new</Badge>}
          </td>
          <td class="prose">
            <p class="message">{message}</p>
            {path && (
              <a href={fileUrl(project, path, line ?? undefined)}>
                <code>{[path, line, line && column].filter(Boolean).join(":")}</code>
              </a>
            )}
          </td>
          <td>
            <code class="muted">{code}</code>
          </td>
        </tr>
      ))}
    </Records>
  );
}
