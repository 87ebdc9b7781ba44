import type { z } from "zod";
import { outcomeOfRun } from "../../../shared/hooks/inbound/runs.ts";
import { noSuchHook } from "../../../shared/hooks/inbound/settings.ts";
import { tallyOf } from "../../../shared/tests/tally.ts";
import { listHookRuns, listHooks } from "../../admin/hooks.ts";
import { jobUrl } from "../jobs/parts.tsx";
import { testRunUrl } from "../tests/parts.tsx";
import { consoleHandler } from "../ui/app.tsx";
import { Badge, Card, Notice, Secret, type Tone } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { type Project, projectOf, projectPage, runIn } from "../ui/project.tsx";
import { NextPage, Records, TimeCell } from "../ui/table.tsx";
import { outcomeBadge } from "../views/badge.tsx";
import { creditsOf, presetOf } from "./parts.tsx";

type Run = z.output<typeof listHookRuns.output>["runs"][number];

const SAVED_FILES: Record<string, string> = {
  fast_forward: "Fast-forwarded.",
  up_to_date: "The saved files were up to date.",
  other_branch: "Fetched. The project is on another branch.",
  non_fast_forward: "Not fast-forwarded: the project has commits of its own.",
  uncommitted_changes: "Not fast-forwarded: uncommitted changes are in the way.",
  merge_in_progress: "Not fast-forwarded: a merge is under way.",
};

function badgeOf(run: Run): [string, Tone] {
  const { verdict, skipped = 0, problem, stage } = run;
  if (verdict) return outcomeBadge(outcomeOfRun(run), skipped);
  if (problem) return ["Trying again", "warning"];
  return [stage === "fetch" ? "Fetching" : "Running", "info"];
}

function RunRow({ project, run }: { project: Project; run: Run }) {
  const { branch, commit, fastForward, statusSent, problem, jobId, testRunId, counts, receivedAt } = run;
  const [label, tone] = badgeOf(run);
  return (
    <tr>
      <td class="prose">
        <strong>{branch ?? "Current branch"}</strong> {commit && <code>{commit.slice(0, 8)}</code>}
        <p class="hint">
          {fastForward && (SAVED_FILES[fastForward] ?? `Not fast-forwarded: ${fastForward}.`)}{" "}
          {statusSent && "Commit status sent."}
        </p>
        {counts && <p class="hint">{tallyOf(counts)}.</p>}
        {problem && <p class="hint">{problem.message}</p>}
      </td>
      <td>
        <Badge tone={tone}>{label}</Badge>
      </td>
      <td class="nowrap">
        {jobId && <a href={jobUrl(project, jobId)}>Open job</a>}
        {testRunId && <a href={testRunUrl(project, testRunId)}>Open run</a>}
      </td>
      <TimeCell value={receivedAt} />
    </tr>
  );
}

export const runsPage = consoleHandler().get("/hooks/inbound/:hookId", async (c) => {
  const [project, hookId] = [await projectOf(c), c.req.param("hookId")];
  const [{ hooks }, { runs, nextCursor }] = await Promise.all([
    runIn(c, project, listHooks),
    runIn(c, project, listHookRuns, { hookId, ...queryOf(c, "cursor") }),
  ]);
  const hook = hooks.find((each) => each.hookId === hookId);
  if (!hook) throw noSuchHook();
  return projectPage(
    c,
    project,
    { tab: "Hooks", title: hook.name },
    <>
      {hook.state === "ended" && (
        <Notice tone="warning">
          This hook has ended. It was revoked or has expired, or its maker signed out everywhere or stopped
          being an owner. Add a new one.
        </Notice>
      )}
      <Card
        title={hook.name}
        description={`${presetOf(hook)}, as ${hook.ownerEmail}. It has used ${creditsOf(hook)} in the last 24 hours.`}
      >
        <Secret>{hook.url}</Secret>
      </Card>
      <Records
        caption="Recent runs"
        headings={["Push", "Result", "Job", "Received"]}
        empty="No push has arrived yet."
      >
        {runs.map((run) => (
          <RunRow project={project} run={run} />
        ))}
      </Records>
      <NextPage c={c} cursor={nextCursor} />
    </>,
  );
});
