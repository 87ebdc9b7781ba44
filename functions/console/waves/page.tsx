// The page around the waveform viewer, whose own code is in viewer/.
import { script, styles } from "#viewer";
import { CallError } from "../../../shared/base/errors.ts";
import * as jobs from "../../tools/jobs.ts";
import { isWaveform, listOtherRuns } from "../jobs/other-runs.ts";
import { draftLabel, JobBadge, type JobStatus, jobUrl, titleOf } from "../jobs/parts.tsx";
import { asset, serveAssets } from "../styles/stylesheet.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Button, LinkButton, Notice, Options } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { allowOwnScript } from "../ui/headers.ts";
import { projectOf, projectPage, projectUrl, runIn } from "../ui/project.tsx";
import { formToken } from "../ui/session.ts";
import { outcomeBadge } from "../views/badge.tsx";

const viewerScript = asset("/console/viewer.js", "text/javascript; charset=utf-8", script);
const viewerStyles = asset("/console/viewer.css", "text/css; charset=utf-8", styles);

export const viewerAssets = serveAssets(viewerScript, viewerStyles);

function describeRun(job: JobStatus) {
  const { outcome, createdAt, commit, engine } = job;
  const [verdict] = outcomeBadge(outcome ?? "unclear", 0);
  const time = `${createdAt.slice(0, 10)} ${createdAt.slice(11, 19)} UTC`;
  return [verdict, time, commit?.slice(0, 8) ?? draftLabel(job) ?? "saved files", engine].join(" · ");
}

function CompareForm({
  runs,
  against = "",
  artifact,
}: {
  runs: JobStatus[];
  against?: string;
  artifact?: string;
}) {
  const options = runs.map((run) => ({ value: run.jobId, label: describeRun(run) }));
  if (against && !runs.some(({ jobId }) => jobId === against))
    options.push({ value: against, label: `Job ${against}` });
  if (options.length === 0)
    return <span class="hint">No other run of this top has a waveform to compare with.</span>;
  return (
    <form class="actions">
      {artifact && <input type="hidden" name="artifact" value={artifact} />}
      <select name="against" aria-label="Run to compare with">
        <Options options={[{ value: "", label: "No other run" }, ...options]} value={against} />
      </select>
      <Button variant="plain">Compare</Button>
    </form>
  );
}

export const viewerPages = consoleHandler().get("/jobs/:jobId/waves", async (c) => {
  const [project, jobId] = [await projectOf(c), c.req.param("jobId")];
  const { against, artifact } = queryOf(c, "against", "artifact");
  const job = await runIn(c, project, jobs.result, { jobId });
  const waveform = job.artifacts.find((each) => isWaveform(each) && each.name === (artifact ?? each.name));
  if (!waveform)
    throw new CallError("NOT_FOUND", "This job has no such waveform. An old job's may have been dropped.");
  const { runs } = await runIn(c, project, listOtherRuns, { jobId });
  const url = jobUrl(project, jobId);
  allowOwnScript(c);
  return projectPage(
    c,
    project,
    { tab: "Jobs", title: `Waveform of ${job.top}` },
    <>
      <link rel="stylesheet" href={viewerStyles.url} />
      <div class="actions waves-title">
        <h2>
          <a href={url}>{titleOf(job)}</a> <JobBadge job={job} /> <span class="hint">{draftLabel(job)}</span>
        </h2>
        <CompareForm runs={runs} against={against} artifact={artifact} />
        <LinkButton
          href={`${url}/artifacts/${encodeURIComponent(waveform.name)}`}
          title="For GTKWave or Surfer"
        >
          Download VCD
        </LinkButton>
      </div>
      <div
        id="viewer"
        data-job-id={jobId}
        data-tools-url={projectUrl(project, "waves/tools")}
        data-source-url={`${url}/source`}
        data-form-token={formToken(c)}
      />
      <noscript>
        <Notice tone="warning">The viewer needs JavaScript. Without it, download the VCD.</Notice>
      </noscript>
      <script type="module" src={viewerScript.url} />
    </>,
  );
});
