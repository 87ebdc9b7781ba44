// A test run, as Slack shows it.
import { CallError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import { runReport, withAllResults } from "../tests/overall.ts";
import type { RunReport } from "../tests/report.ts";
import { gapsOf, outcomeOfTests } from "../tests/tally.ts";
import { consoleLink, type ConsoleProject, outcomeLabel } from "./findings.ts";
import { code, join, type Markup, markup, plain } from "./markup.ts";
import type { SlackView } from "./message.ts";

const MAX_TARGETS_SHOWN = 10;
const MAX_NOTES_SHOWN = 3;

function resultLine(site: ConsoleProject, result: RunReport["results"][number]): Markup {
  const { target, outcome, summary, jobId, cached, skipped = 0, failedCases = [] } = result;
  const [mark, label] =
    outcome === "pending" ? [markup`:hourglass:`, "Waiting"] : outcomeLabel(outcome, skipped);
  const cases = failedCases.map(({ name }) => code(name, 60));
  return join([
    markup`${mark} ${code(target)} ${label}`,
    cached && "cached",
    outcome !== "passed" && summary && plain(summary, 300),
    cases.length > 0 && join(cases, ", "),
    outcome !== "passed" && jobId && consoleLink(site, `jobs/${jobId}/log`, "Log"),
  ]);
}

/** `run` holds all of its results, since any of them can keep the mark from being green. */
export function testRunView(site: ConsoleProject, run: RunReport): SlackView {
  const { runId, state, commit, summary, results, leftOut = [], warnings = [] } = run;
  const [mark, label] = outcomeLabel(outcomeOfTests(run), gapsOf(run));
  return {
    title: join([
      markup`${mark} *${state === "cancelled" ? "The run was cancelled" : label}*`,
      "tests",
      commit && code(commit.slice(0, 8)),
      plain(summary, 700),
    ]),
    body: [
      ...results.slice(0, MAX_TARGETS_SHOWN).map((result) => resultLine(site, result)),
      ...leftOut
        .slice(0, MAX_NOTES_SHOWN)
        .map(
          ({ target, needs }) => markup`:warning: ${code(target)} Left out · needs ${needs.join(", and ")}`,
        ),
      ...warnings.slice(0, MAX_NOTES_SHOWN).map((warning) => markup`:warning: ${warning}`),
    ],
    footer: join([
      results.length > MAX_TARGETS_SHOWN && `The first ${MAX_TARGETS_SHOWN} of ${results.length} targets`,
      consoleLink(site, `tests/runs/${runId}`),
    ]),
  };
}

/** Reads a run that has ended, with `callResult` for `tests.result`. Throws JOB_NOT_READY for one that has not. */
export async function endedRun(
  callResult: (args: JsonObject) => Promise<unknown>,
  runId: string | undefined,
  waitSeconds = 0,
): Promise<RunReport> {
  const first = runReport.parse(await callResult({ runId, waitSeconds }));
  if (first.state === "running") throw new CallError("JOB_NOT_READY", "This run has not ended yet.");
  return withAllResults(first, callResult);
}
