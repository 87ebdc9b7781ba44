// A job's log, opened at its first failure, with a search.
import type { Child } from "hono/jsx";
import type { z } from "zod";
import type { JsonObject } from "../../../shared/base/json.ts";
import { formatCount } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import * as jobs from "../../tools/jobs.ts";
import { consoleHandler } from "../ui/app.tsx";
import { Empty, LinkButton, Notice } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { Refusal, refused, SearchBox } from "../ui/forms.tsx";
import { type Project, projectOf, projectPage, runIn } from "../ui/project.tsx";
import { NextPage } from "../ui/table.tsx";
import { isLive, JobBadge, jobUrl, titleOf } from "./parts.tsx";

type Page = z.output<typeof jobs.log.output>;

/** The lines in a page of `jobs.log`. */
const PAGE_LINES = 100;
const LINES_BEFORE = 10;

const around = (url: string, line: number) => `${url}?from=${Math.max(line - LINES_BEFORE, 1)}#L${line}`;

function LogLines({ url, page, marked }: { url: string; page: Page; marked: number[] }) {
  const rows: Child[] = page.lines.flatMap(({ line, text, match }, index) => [
    line > (page.lines[index - 1]?.line ?? line) + 1 && <hr />,
    <div id={`L${line}`} class={match || marked.includes(line) ? "marked" : undefined}>
      <a href={around(url, line)} tabindex={match ? undefined : -1}>
        {line}
      </a>
      <code>{text}</code>
    </div>,
  ]);
  return (
    <div class="scroller" role="group" aria-label="Log" tabindex={0}>
      <div class="source log">{rows}</div>
    </div>
  );
}

function Steps({ url, page: { lines, totalLines } }: { url: string; page: Page }) {
  const [first, last] = [lines[0]?.line ?? 1, lines.at(-1)?.line ?? totalLines];
  const steps = [
    ...(first > 1 ? Object.entries({ Start: 1, Earlier: Math.max(first - PAGE_LINES, 1) }) : []),
    ...(last < totalLines ? Object.entries({ Later: last + 1, End: -PAGE_LINES }) : []),
  ];
  if (steps.length === 0) return null;
  return (
    <nav class="actions" aria-label="Parts of the log">
      {steps.map(([label, from]) => (
        <LinkButton href={`${url}?from=${from}`}>{label}</LinkButton>
      ))}
    </nav>
  );
}

function extentOf({ lines, totalLines }: Page, isSearch: boolean): string {
  const [first, last, total] = [lines[0]?.line ?? 0, lines.at(-1)?.line ?? 0, totalLines].map(formatCount);
  return isSearch
    ? `Matches in ${total} lines. A line's number opens the log there.`
    : `Lines ${first} to ${last} of ${total}`;
}

const MAX_CALLS = 50;

/** A call searches only a part of a long log, so a page goes on to the first match. */
async function readLog(c: EdgeContext, project: Project, request: JsonObject) {
  let page = await runIn(c, project, jobs.log, request);
  for (let calls = 1; page.lines.length === 0 && page.nextCursor && calls < MAX_CALLS; calls++)
    page = await runIn(c, project, jobs.log, { ...request, cursor: page.nextCursor });
  return page;
}

export const logPage = consoleHandler().get("/jobs/:jobId/log", async (c) => {
  const [project, jobId] = [await projectOf(c), c.req.param("jobId")];
  if (isLive(await runIn(c, project, jobs.status, { jobId }))) return c.redirect(jobUrl(project, jobId));
  const job = await runIn(c, project, jobs.result, { jobId });
  const { query, cursor, from } = queryOf(c, "query", "cursor", "from");
  const marked = job.failureLines?.map(({ line }) => line) ?? [];
  // Where no line was found to report a failure, its cause is most often at the end.
  const opening = marked[0] ?? (job.passed ? 1 : -PAGE_LINES);
  const request = query ? { query, cursor, ignoreCase: true, context: 2 } : { startLine: from ?? opening };
  const page = await readLog(c, project, { jobId, ...request }).catch(refused);
  // A job without a log, such as a lint, has all that it found on its own page.
  if (page instanceof Refusal && page.failure.code === "NOT_FOUND") return c.redirect(jobUrl(project, jobId));

  const url = `${jobUrl(project, jobId)}/log`;
  return projectPage(
    c,
    project,
    { tab: "Jobs", title: `Log of ${titleOf(job)}`, status: page instanceof Refusal ? page.status : 200 },
    <>
      <div class="toolbar">
        <h2 class="prose">
          Log of <a href={jobUrl(project, jobId)}>{titleOf(job)}</a> <JobBadge job={job} />
        </h2>
        <SearchBox action={url} label="Search the log" value={query} />
      </div>
      <p class="message prose">{job.summary}</p>
      {page instanceof Refusal ? (
        <Notice tone="danger">{page.failure.message}</Notice>
      ) : (
        <>
          {page.note && <Notice tone="warning">{page.note}</Notice>}
          <div class="panel">
            <header>
              <span>{extentOf(page, Boolean(query))}</span>
              {marked[0] && (query || from) && <a href={url}>Go to the first failure</a>}
            </header>
            {page.lines.length > 0 ? (
              <LogLines url={url} page={page} marked={query ? [] : marked} />
            ) : (
              <Empty>
                {!query
                  ? "The log is empty."
                  : page.nextCursor
                    ? "No match so far. The search goes on in the next page."
                    : "No line matches."}
              </Empty>
            )}
          </div>
          {query ? <NextPage c={c} cursor={page.nextCursor} /> : <Steps url={url} page={page} />}
        </>
      )}
    </>,
  );
});
