import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import * as jobs from "../../tools/jobs.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Button, Card, Form, Time } from "../ui/components.tsx";
import { filtersOf, type Project, projectOf, projectPage, runIn } from "../ui/project.tsx";
import { readForm } from "../ui/session.ts";
import { isLive, JobBadge, type JobStatus, jobUrl, titleOf } from "./parts.tsx";
import { ResultCards } from "./result.tsx";

const REFRESH_SECONDS = 3;

function Overview({ c, project, job }: { c: EdgeContext; project: Project; job: JobStatus }) {
  return (
    <Card title={titleOf(job)}>
      {job.summary && <p class="message prose">{job.summary}</p>}
      <dl>
        <dt>State</dt>
        <dd>
          <JobBadge job={job} />
        </dd>
        <dt>Engine</dt>
        <dd>{job.engine}</dd>
        <dt>{isLive(job) ? "Reserved" : "Cost"}</dt>
        <dd>{counted(job.credits, "credit")}</dd>
        <dt>Submitted</dt>
        <dd>
          <Time value={job.createdAt} />
        </dd>
        {job.endedAt && (
          <>
            <dt>Ended</dt>
            <dd>
              <Time value={job.endedAt} />
            </dd>
          </>
        )}
        <dt>Job ID</dt>
        <dd>
          <code>{job.jobId}</code>
        </dd>
      </dl>
      {isLive(job) && (
        <div class="actions">
          {project.role === "owner" && !job.cancellationRequested && (
            <Form c={c} action={`${jobUrl(project, job.jobId)}/cancel`}>
              <Button variant="danger">Cancel job</Button>
            </Form>
          )}
          <span class="hint">This page reloads every {REFRESH_SECONDS} seconds until the job ends.</span>
        </div>
      )}
    </Card>
  );
}

export const jobPages = consoleHandler()
  .get("/jobs/:jobId", async (c) => {
    const [project, jobId] = [await projectOf(c), c.req.param("jobId")];
    const job = await runIn(c, project, jobs.status, { jobId });
    const result = isLive(job)
      ? undefined
      : await runIn(c, project, jobs.result, { jobId, ...filtersOf(c, "offset") });
    // The only way for a page without a script to follow the job.
    if (!result) c.header("refresh", String(REFRESH_SECONDS));
    return projectPage(
      c,
      project,
      { tab: "Jobs", title: titleOf(job) },
      <>
        <Overview c={c} project={project} job={job} />
        {result && <ResultCards project={project} result={result} />}
      </>,
    );
  })
  .post("/jobs/:jobId/cancel", async (c) => {
    await readForm(c);
    const project = await projectOf(c);
    const { jobId } = await runIn(c, project, jobs.cancel, { jobId: c.req.param("jobId") });
    return c.redirect(jobUrl(project, jobId), 303);
  });
