// A project's targets, their last outcomes, and starting a run.
import { z } from "zod";
import { counted } from "../../../shared/base/text.ts";
import type { EdgeContext } from "../../../shared/edge/http/edge.ts";
import { tallyOf } from "../../../shared/tests/tally.ts";
import { testHistory } from "../../internal/tests.ts";
import * as tests from "../../tools/tests.ts";
import { draftLabel, withoutAuthority } from "../jobs/parts.tsx";
import { consoleHandler } from "../ui/app.tsx";
import { LinkButton, Notice, Time } from "../ui/components.tsx";
import { queryOf } from "../ui/fields.ts";
import { Refusal, refused } from "../ui/forms.tsx";
import {
  fileUrl,
  type PageProps,
  type Project,
  projectOf,
  projectPage,
  projectUrl,
  runIn,
} from "../ui/project.tsx";
import { NextPage, Records, TimeCell } from "../ui/table.tsx";
import { ResultBadge } from "../views/badge.tsx";
import { Needs, RunBadge, Warnings } from "../views/test-results.tsx";
import { LogLink, testRunUrl } from "./parts.tsx";

type Listing = z.output<typeof tests.list.output>;
type History = z.output<typeof testHistory.output>;

const place = z.object({ path: z.string(), line: z.int().optional() });

function Problem({ project, refusal: { failure } }: { project: Project; refusal: Refusal }) {
  const { path, line } = place.safeParse(failure.details).data ?? {};
  return (
    <Notice tone="danger">
      <p class="prose">{failure.message}</p>
      {path && (
        <p>
          <a href={fileUrl(project, path, line)}>Open {line ? `line ${line} of ${path}` : path}</a>
        </p>
      )}
    </Notice>
  );
}

/** Leads to the run's cost. */
function RunLink({ project, target }: { project: Project; target: string }) {
  const url = projectUrl(project, `tests/new?${new URLSearchParams({ target }).toString()}`);
  return (
    <LinkButton href={url} aria-label={`Run ${target}`}>
      Run
    </LinkButton>
  );
}

function LastOutcome({ project, last }: { project: Project; last: History["last"][number] | undefined }) {
  if (!last) return <span class="muted">No run yet</span>;
  return (
    <>
      <ResultBadge {...last} isOld={last.changed !== undefined} /> <LogLink project={project} result={last} />
      {last.outcome !== "passed" && <p class="hint excerpt">{last.summary}</p>}
      <p class="hint">
        <a href={testRunUrl(project, last.runId)}>
          <Time value={last.createdAt} />
        </a>
        {last.changed && ` · ${last.changed} have changed since.`}
      </p>
    </>
  );
}

function Targets({ c, project, listing, history }: PageProps & { listing: Listing; history?: History }) {
  const mayRun = history !== undefined && !project.ndaProtected;
  return (
    <>
      <div class="toolbar">
        <div>
          <h2>{counted(listing.total, "target")}</h2>
          <p class="hint">
            {history
              ? "A run tests the saved files. You see its cost first, and a target that has not changed is free."
              : "Results and runs are for the project's owners, and for editors who may run jobs."}
          </p>
        </div>
        {mayRun && listing.total > 0 && (
          <a class="button primary" href={projectUrl(project, "tests/new")}>
            Run all
          </a>
        )}
      </div>
      <Warnings warnings={listing.warnings} />
      <Records
        caption="Targets"
        headings={["Target", ...(history ? ["Last outcome"] : []), ...(mayRun ? [""] : [])]}
        empty="No target was found. Name the project's tests in a bondpad.json at its root."
      >
        {listing.targets.map(({ name, operation, origin, path, needs }) => (
          <tr>
            <td class="prose">
              <strong>{name}</strong>
              <p class="hint">
                {operation} · {path ? <a href={fileUrl(project, path)}>{path}</a> : origin}
              </p>
              <Needs needs={needs} />
            </td>
            {history && (
              <td class="prose">
                <LastOutcome project={project} last={history.last.find(({ target }) => target === name)} />
              </td>
            )}
            {mayRun && <td>{needs.length === 0 && <RunLink project={project} target={name} />}</td>}
          </tr>
        ))}
      </Records>
      <NextPage c={c} cursor={listing.nextCursor} />
    </>
  );
}

const RecentRuns = ({ project, runs }: { project: Project; runs: History["runs"] }) => (
  <>
    <h2>Recent runs</h2>
    <Records caption="Recent runs" headings={["Run", "Result", "Files", "Started"]}>
      {runs.map((run) => (
        <tr>
          <td class="prose">
            <a href={testRunUrl(project, run.runId)}>{tallyOf(run.counts)}</a>
          </td>
          <td>
            <RunBadge run={run} gaps={run.gaps} />
          </td>
          <td>{run.commit ? <code>{run.commit.slice(0, 8)}</code> : (draftLabel(run) ?? "Saved files")}</td>
          <TimeCell value={run.createdAt} />
        </tr>
      ))}
    </Records>
  </>
);

async function showTargets(c: EdgeContext) {
  const project = await projectOf(c);
  const found = await runIn(c, project, tests.list, queryOf(c, "cursor")).catch(refused);
  const [listing, problem] = found instanceof Refusal ? [undefined, found] : [found, undefined];
  const targets = listing?.targets.map(({ name }) => name) ?? [];
  const history = await runIn(c, project, testHistory, { targets }).catch(withoutAuthority);
  return projectPage(
    c,
    project,
    { tab: "Tests" },
    <>
      {problem && <Problem project={project} refusal={problem} />}
      {project.ndaProtected && (
        <Notice tone="warning">
          No test can start while this project is NDA protected, since runners cannot get its sources.
        </Notice>
      )}
      {listing && <Targets c={c} project={project} listing={listing} history={history} />}
      {history && history.runs.length > 0 && <RecentRuns project={project} runs={history.runs} />}
    </>,
  );
}

export const targetPages = consoleHandler().get("/tests", showTargets);
