// One run: following it, its results, and cancelling it.
import type { Child } from "hono/jsx";
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { withAllResults } from "../../../shared/tests/overall.ts";
import type { RunReport } from "../../../shared/tests/report.ts";
import { gapsOf, tallyOf } from "../../../shared/tests/tally.ts";
import { cancelTestRun } from "../../internal/tests.ts";
import * as tests from "../../tools/tests.ts";
import { DraftLink, jobUrl, mayCancel, Waiting } from "../jobs/parts.tsx";
import { hookFacts } from "../jobs/started-by.tsx";
import { Button, Card, Fact, Time } from "../ui/components.tsx";
import { defineForm } from "../ui/define-form.tsx";
import { pageWithForms } from "../ui/form-page.tsx";
import { keepUpToDate } from "../ui/live.tsx";
import { type PageProps, projectOf, projectPage, runIn } from "../ui/project.tsx";
import { RunBadge, RunResults } from "../views/test-results.tsx";
import { LogLink } from "./parts.tsx";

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
      <RunResults
        run={run}
        jobUrl={(id) => jobUrl(project, id)}
        log={(result) => <LogLink project={project} result={result} />}
      />
    </>,
  );
}

export const runPages = pageWithForms("/tests/runs/:runId", showRun, [cancel]);
