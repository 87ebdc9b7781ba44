// One run: following it, its results, and cancelling it.
import type { Child } from "hono/jsx";
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { gapsOf, tallyOf, withAllResults } from "../../../shared/tests/overall.ts";
import type { RunReport } from "../../../shared/tests/report.ts";
import { cancelTestRun } from "../../internal/tests.ts";
import * as tests from "../../tools/tests.ts";
import { DraftLink, jobUrl, mayCancel, Waiting } from "../jobs/parts.tsx";
import { hookFacts } from "../jobs/started-by.tsx";
import { Badge, Button, Card, Fact, Time } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { keepUpToDate } from "../ui/live.tsx";
import { type PageProps, type Project, projectOf, projectPage, runIn } from "../ui/project.tsx";
import { Records } from "../ui/table.tsx";
import { ResultBadge } from "../views/badge.tsx";
import { LogLink, Needs, RunBadge, Warnings } from "./parts.tsx";

/** A live job that the run started, and did not find in the cache. */
const ownLiveJob = ({ results }: RunReport) =>
  results
    .map(
      ({ outcome, cached, jobId, beforeJobId }) => (outcome === "pending" && !cached && jobId) || beforeJobId,
    )
    .find(Boolean);

const cancel = defineForm({ name: "tests.cancel", action: cancelTestRun, undoable: true });

function Overview({
  c,
  project,
  run,
  canCancel,
  hook,
}: PageProps & { run: RunReport; canCancel: boolean; hook: Child }) {
  const { runId, state, commit, against, credits, createdAt } = run;
  const isRunning = state === "running";
  return (
    <Card title="Test run">
      <p class="prose">{isRunning ? `${tallyOf(run.counts)}.` : run.summary}</p>
      <dl>
        <Fact label="Result">
          <RunBadge run={run} gaps={gapsOf(run)} />
        </Fact>
        {hook}
        <Fact label="Files">
          {run.draft ? (
            <DraftLink project={project} of={run} />
          ) : commit ? (
            <code>{commit.slice(0, 8)}</code>
          ) : (
            "As saved when it started"
          )}
        </Fact>
        {against && (
          <Fact label="Compared with">
            <code>{against.slice(0, 8)}</code>
          </Fact>
        )}
        <Fact label="Cost">{credits > 0 ? `Up to ${counted(credits, "credit")}` : "Free"}</Fact>
        <Fact label="Started">
          <Time value={createdAt} />
        </Fact>
      </dl>
      {isRunning && (
        <div class="actions">
          {canCancel && (
            <cancel.Form c={c} project={project} about={{ runId }}>
              <Button variant="danger">Cancel run</Button>
            </cancel.Form>
          )}
        </div>
      )}
    </Card>
  );
}

function ResultRow({ project, result }: { project: Project; result: RunReport["results"][number] }) {
  const { target, summary, jobId, cached, before, failedCases } = result;
  return (
    <tr>
      <td class="prose">
        {jobId ? <a href={jobUrl(project, jobId)}>{target}</a> : <strong>{target}</strong>}
        <p class="message hint">{summary}</p>
        {failedCases && (
          <ul class="hint">
            {failedCases.map(({ name, message }) => (
              <li>
                <code>{name}</code> {message}
              </li>
            ))}
          </ul>
        )}
      </td>
      <td class="nowrap">
        <ResultBadge {...result} /> {cached && <Badge>Cached</Badge>}
        {before && (
          <p class="hint">
            Before: <ResultBadge outcome={before} isOld />
          </p>
        )}
      </td>
      <td class="nowrap">
        <LogLink project={project} result={result} />
      </td>
    </tr>
  );
}

function LeftOut({ run: { leftOut = [], counts } }: { run: RunReport }) {
  const unlisted = counts.leftOut - leftOut.length;
  return (
    <Card title="Left out" description="These did not run, and the result says nothing about them.">
      <ul>
        {leftOut.map(({ target, needs }) => (
          <li class="prose">
            <strong>{target}</strong>
            <Needs needs={needs} />
          </li>
        ))}
        {unlisted > 0 && <li>{counted(unlisted, "more target")}</li>}
      </ul>
    </Card>
  );
}

async function showRun(c: EdgeContext) {
  const project = await projectOf(c);
  const first = await runIn(c, project, tests.result, { runId: c.req.param("runId"), waitSeconds: 0 });
  const run = await withAllResults(first, (args) => runIn(c, project, tests.result, args));
  const hook = await hookFacts(c, project, run.runId);
  const jobId = ownLiveJob(run);
  const canCancel = jobId !== undefined && (await mayCancel(c, project, jobId));
  return projectPage(
    c,
    project,
    { tab: "Tests", title: "Test run" },
    <>
      <Waiting reason={first.waiting} />
      <Overview c={c} project={project} run={run} canCancel={canCancel} hook={hook} />
      {run.state === "running" && keepUpToDate(c, "the run ends")}
      <Warnings warnings={run.warnings} />
      <Records caption="Results" headings={["Target", "Outcome", ""]} empty="No target ran.">
        {run.results.map((result) => (
          <ResultRow project={project} result={result} />
        ))}
      </Records>
      {run.counts.leftOut > 0 && <LeftOut run={run} />}
    </>,
  );
}

export const runPages = pageWithForms("/tests/runs/:runId", showRun, [cancel]);
