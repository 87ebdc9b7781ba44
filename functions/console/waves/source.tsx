// A source file as a job ran it, for the lines that the viewer or its coverage names.
import { z } from "zod";
import { CallError } from "../../../shared/base/errors.ts";
import { anyPath, uuid } from "../../../shared/base/fields.ts";
import { Lines } from "../../../shared/base/lines.ts";
import { formatCount } from "../../../shared/base/text.ts";
import { bytes, defineInternalAction } from "../../../shared/edge/actions/internal.ts";
import { sourcesOfJob } from "../../../shared/jobs/sources-of.ts";
import * as jobs from "../../tools/jobs.ts";
import { marksOf, readJobCoverage } from "../jobs/coverage.tsx";
import { jobUrl } from "../jobs/parts.tsx";
import { readText, Source } from "../projects/file-view.tsx";
import { consoleHandler } from "../ui/app.tsx";
import { Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { fileUrl, projectOf, projectPage, runIn } from "../ui/project.tsx";

const LINES_AROUND = 500;

export const openJobSource = defineInternalAction({
  name: "console.jobSource",
  opensWith: jobs.result.name,
  role: jobs.result.role,
  input: { jobId: uuid, path: anyPath },
  output: z.object({ bytes, saved: z.enum(["same", "changed", "gone"]) }),
  *run({ jobId, path }, { workspace }) {
    const sources = yield* sourcesOfJob(workspace, workspace.jobs.get(jobId));
    const file = sources?.files.get(path);
    if (!sources || !file)
      throw new CallError("NOT_FOUND", "This job did not read that file, or its sources are no longer kept.");
    const version = workspace.files.find(path)?.version;
    const saved = version === file.version ? "same" : version === undefined ? "gone" : "changed";
    return { bytes: sources.bytes(file), saved } as const;
  },
});

export const sourcePage = consoleHandler().get("/jobs/:jobId/source", async (c) => {
  const [project, jobId] = [await projectOf(c), c.req.param("jobId")];
  const { path = "", line: asked } = queryOf(c, "path", "line");
  const file = await runIn(c, project, openJobSource, { jobId, path });
  const [covered] = (await runIn(c, project, readJobCoverage, { jobId, paths: [path] })).files;
  const lines = new Lines(readText(file.bytes)?.text ?? "");
  const line = Math.min(Math.max(Math.floor(Number(asked)) || 1, 1), lines.count);
  const [first, last] = [Math.max(line - LINES_AROUND, 1), Math.min(line + LINES_AROUND, lines.count)];
  const partAt = (at: number) => `?${new URLSearchParams({ path, line: String(at) }).toString()}#L${at}`;
  const savedFile = <a href={fileUrl(project, path, line)}>Open the saved file</a>;
  return projectPage(
    c,
    project,
    { tab: "Jobs", title: path },
    <>
      {/* It stays in sight, since the page opens far down, at the line. */}
      <div class="as-run">
        <Notice tone={file.saved === "same" ? "info" : "warning"}>
          This is <code>{path}</code> as <a href={jobUrl(project, jobId)}>the job</a> ran it.{" "}
          {file.saved === "same" && <>It has not changed since. {savedFile}</>}
          {file.saved === "changed" && (
            <>The saved file has changed since, so its lines may differ. {savedFile}</>
          )}
          {file.saved === "gone" && "No saved file has this path now."}
        </Notice>
      </div>
      <section class="panel">
        <header>
          Lines {formatCount(first)} to {formatCount(last)} of {formatCount(lines.count)}
          {covered && ". A line without a mark has no coverage point."}
          <span class="actions">
            {first > 1 && <a href={partAt(first - 1)}>Earlier lines</a>}
            {last < lines.count && <a href={partAt(last + 1)}>Later lines</a>}
          </span>
        </header>
        <Source lines={lines} first={first} last={last} coloured after={marksOf(covered?.states)} />
      </section>
    </>,
  );
});
