import type { Child } from "hono/jsx";
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { jobOwnership } from "../../internal/jobs.ts";
import * as jobs from "../../tools/jobs.ts";
import { CommitLink } from "../git/parts.tsx";
import { Button, Card, Fact, Time } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { queryOf } from "../ui/fields.ts";
import { pageWithForms } from "../ui/form-page.tsx";
import { keepUpToDate } from "../ui/live.tsx";
import { type PageProps, projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { coverageCards } from "./coverage.tsx";
import { DraftLink, isLive, JobBadge, type JobStatus, mayCancel, titleOf, Waiting } from "./parts.tsx";
import { ResultCards } from "./result.tsx";
import { hookFacts } from "./started-by.tsx";
import { recordForm, waveformCard } from "./waveform.tsx";

// A job can be started again, and each second of a question would spend the runner's time.
const cancel = defineForm({ name: "jobs.cancel", action: jobs.cancel, undoable: true });

interface OverviewProps extends PageProps {
  job: JobStatus;
  canCancel: boolean;
  testRunId: string | undefined;
  hook: Child;
}

function Overview({ c, project, job, canCancel, testRunId, hook }: OverviewProps) {
  return (
    <Card title={titleOf(job)}>
      {job.summary && <p class="message prose">{job.summary}</p>}
      <Waiting reason={job.waiting} />
      <dl>
        <Fact label="State">
          <JobBadge job={job} />
        </Fact>
        {job.draft && (
          <Fact label="Files">
            <DraftLink project={project} of={job} />
          </Fact>
        )}
        {hook}
        {job.commit && !job.draft && (
          <Fact label="Commit">
            <CommitLink project={project} commit={job.commit} />
          </Fact>
        )}
        {testRunId && (
          <Fact label="Part of">
            <a href={projectUrl(project, `tests/runs/${testRunId}`)}>A test run</a>
          </Fact>
        )}
        <Fact label="Engine">{job.engine}</Fact>
        <Fact label={isLive(job) ? "Reserved" : "Cost"}>{counted(job.credits, "credit")}</Fact>
        <Fact label="Submitted">
          <Time value={job.createdAt} />
        </Fact>
        {job.endedAt && (
          <Fact label="Ended">
            <Time value={job.endedAt} />
          </Fact>
        )}
        <Fact label="Job ID">
          <code>{job.jobId}</code>
        </Fact>
      </dl>
      {isLive(job) && (
        <div class="actions">
          {canCancel && (
            <cancel.Form c={c} project={project} about={{ jobId: job.jobId }}>
              <Button variant="danger">Cancel job</Button>
            </cancel.Form>
          )}
        </div>
      )}
    </Card>
  );
}

async function showJob(c: EdgeContext) {
  const [project, jobId] = [await projectOf(c), c.req.param("jobId") ?? ""];
  const job = await runIn(c, project, jobs.status, { jobId });
  const result = isLive(job)
    ? undefined
    : await runIn(c, project, jobs.result, { jobId, ...queryOf(c, "offset") });
  const canCancel = isLive(job) && !job.cancellationRequested && (await mayCancel(c, project, jobId));
  const { testRunId } = await runIn(c, project, jobOwnership, { jobId });
  const hook = await hookFacts(c, project, testRunId ?? jobId);
  return projectPage(
    c,
    project,
    { tab: "Jobs", title: titleOf(job) },
    <>
      <Overview c={c} project={project} job={job} canCancel={canCancel} testRunId={testRunId} hook={hook} />
      {!result && keepUpToDate(c, "the job ends")}
      {result && (await waveformCard(c, project, result))}
      {result && (
        <ResultCards project={project} result={result} coverage={await coverageCards(c, project, result)} />
      )}
    </>,
  );
}

export const jobPages = pageWithForms("/jobs/:jobId", showJob, [cancel, recordForm]);
