// The view of `tests.run`.
import { render } from "hono/jsx/dom";
import { Notice } from "../../functions/console/views/boxes.tsx";
import { RunBadge, RunResults, type TargetResult } from "../../functions/console/views/test-results.tsx";
import { counted } from "../../shared/base/words.ts";
import type { RunReport } from "../../shared/tests/report.ts";
import { gapsOf, tallyOf } from "../../shared/tests/tally.ts";
import { html } from "../dom.ts";
import { Excerpt, type Lines } from "./excerpt.tsx";
import { changes, startView } from "./frame.ts";
import type { Session } from "./session.ts";

const LOG_LINES = 20;

type Run = RunReport & { waiting?: string; outdated?: true };

async function endOfLog(session: Session, jobId: string): Promise<Lines> {
  const { lines, totalLines, note } = await session.call<Lines & { totalLines: number }>("jobs.log", {
    jobId,
    startLine: -LOG_LINES,
  });
  const extent = lines.length < totalLines && `It has ${counted(totalLines, "line")} in all.`;
  return { lines, note: [totalLines === 0 && "The log is empty.", extent, note].filter(Boolean).join(" ") };
}

function filesOf({ draft, ref, commit, against }: Run) {
  const files = draft
    ? `${ref ? "the base of " : ""}draft ${draft}`
    : (commit?.slice(0, 8) ?? "the saved files");
  return `Tests of ${files}${against ? `, against ${against.slice(0, 8)}` : ""}`;
}

startView({
  subject: "the test results",
  open(session, { result: { runId } }) {
    const [results, excerpt, isNew] = [html("div", { class: "stack" }), new Excerpt(), changes()];
    const args = { runId, waitSeconds: 0 };
    const log = ({ target, outcome, jobId }: TargetResult) =>
      jobId !== null &&
      outcome !== "pending" && (
        <button
          type="button"
          class="button"
          aria-label={`Log of ${target}`}
          onClick={() => void excerpt.show(`The end of the log of ${target}`, endOfLog(session, jobId))}
        >
          Log
        </button>
      );

    async function draw(first: Run) {
      const pages = await session.pages("tests.result", args, first);
      // While a run goes on, a target can move from one page to another.
      const distinct = new Map(pages.flatMap((page) => page.results).map((each) => [each.target, each]));
      const run = { ...first, results: [...distinct.values()] };
      render(
        <>
          <div class="heading">
            <h1>
              {filesOf(run)} <RunBadge run={run} gaps={gapsOf(run)} />
            </h1>
            <p class="muted">{run.state === "running" ? `${tallyOf(run.counts)}.` : run.summary}</p>
            <p class="hint">
              It ran on the files as they were on {new Date(run.createdAt).toLocaleString()}.
            </p>
          </div>
          {run.outdated && (
            <Notice tone="warning">
              A file or a setting has changed since this run, so it may no longer hold.
            </Notice>
          )}
          {run.waiting && <Notice tone="warning">{run.waiting}</Notice>}
          <div class="stack capped" tabindex={0}>
            <RunResults run={run} log={log} />
          </div>
        </>,
        results,
      );
      if (!results.isConnected) session.element.replaceChildren(results, excerpt.element);
    }

    return async () => {
      const first = await session.call<Run>("tests.result", args);
      if (isNew(first)) await draw(first);
      return first.state === "running" && !first.waiting ? "live" : "settled";
    };
  },
});
