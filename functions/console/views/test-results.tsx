// A test run's results, as `tests.result` gives them.
import type { Child } from "hono/jsx";
import { counted } from "../../../shared/base/words.ts";
import type { RunReport } from "../../../shared/tests/report.ts";
import { outcomeOfTests } from "../../../shared/tests/tally.ts";
import { Badge, ResultBadge } from "./badge.tsx";
import { Card, Notice } from "./boxes.tsx";
import { Records } from "./table.tsx";

export function RunBadge({
  run,
  gaps,
}: {
  run: Pick<RunReport, "state" | "passed" | "counts">;
  gaps: number;
}) {
  if (run.state === "cancelled") return <Badge>Cancelled</Badge>;
  return <ResultBadge outcome={run.state === "running" ? "pending" : outcomeOfTests(run)} skipped={gaps} />;
}

export function Warnings({ warnings = [] }: { warnings: string[] | undefined }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warning">
      <p>Further targets may be missing:</p>
      <ul>
        {warnings.map((warning) => (
          <li class="prose">{warning}</li>
        ))}
      </ul>
    </Notice>
  );
}

export const Needs = ({ needs }: { needs: string[] }) =>
  needs.length > 0 ? <p class="hint">Needs {needs.join(", and ")}.</p> : null;

export type TargetResult = RunReport["results"][number];

interface Links {
  jobUrl?: (jobId: string) => string;
  /** The way to a result's log. */
  log: (result: TargetResult) => Child;
}

function ResultRow({ result, jobUrl, log }: Links & { result: TargetResult }) {
  const { target, summary, jobId, cached, before, failedCases } = result;
  return (
    <tr>
      <td class="prose">
        {jobId && jobUrl ? <a href={jobUrl(jobId)}>{target}</a> : <strong>{target}</strong>}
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
      <td class="nowrap">{log(result)}</td>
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

export const RunResults = ({ run, ...links }: Links & { run: RunReport }) => (
  <>
    <Warnings warnings={run.warnings} />
    <Records caption="Results" headings={["Target", "Outcome", ""]} empty="No target ran.">
      {run.results.map((result) => (
        <ResultRow result={result} {...links} />
      ))}
    </Records>
    {run.counts.leftOut > 0 && <LeftOut run={run} />}
  </>
);
