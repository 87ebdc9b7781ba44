// Diagnostics and a job's result, as Slack shows them.
import { z } from "zod";
import { fileUrl, projectUrl } from "../base/console-urls.ts";
import { describeReport, reportFields } from "../jobs/kinds/index.ts";
import type { Section } from "../jobs/kinds/kind.ts";
import type { JobOutcome } from "../jobs/outcome.ts";
import type { Skip } from "../jobs/protocol/plan.ts";
import { countSkipped } from "../jobs/protocol/skipped.ts";
import { rankedDiagnostic } from "../jobs/results.ts";
import { statusFields } from "../jobs/status.ts";
import { code, join, link, type Markup, markup, plain } from "./markup.ts";
import type { SlackView } from "./message.ts";

export const FINDINGS_A_PAGE = 10;
const MAX_SKIPPED_SHOWN = 5;

const MARKS = {
  error: markup`:red_circle:`,
  warning: markup`:large_yellow_circle:`,
  info: markup`:large_blue_circle:`,
};

interface Finding {
  severity: keyof typeof MARKS;
  code: string;
  message: string;
  path?: string | null;
  line?: number | null;
}

/** A project in this deployment's console. */
export interface ConsoleProject {
  origin: string;
  projectId: string;
}

export const consoleLink = (site: ConsoleProject, rest: string, label = "Open in the console"): Markup =>
  link(site.origin + projectUrl(site, rest), label);

const placeOf = (path: string, line?: number | null) => (line ? `${path}:${line}` : path);

export const fileLink = (
  site: ConsoleProject,
  path: string,
  line?: number | null,
  label = placeOf(path, line),
): Markup => link(site.origin + fileUrl(site, path, line ?? undefined), label);

/** One diagnostic as a line. Without a `site`, its place in the file is not linked. */
export function findingLine(
  { severity, path, line, ...finding }: Finding,
  site: ConsoleProject | undefined,
): Markup {
  const place = path && (site ? fileLink(site, path, line) : code(placeOf(path, line)));
  const label = finding.code && code(finding.code, 60);
  return join([markup`${MARKS[severity]} *${severity}*`, place, plain(finding.message, 300), label], " ");
}

export function skippedLines(label: string, skipped: Skip[] = []): Markup[] {
  const lines = skipped
    .slice(0, MAX_SKIPPED_SHOWN)
    .map(({ what, why }) => markup`:warning: *${label}* ${plain(what, 120)}: ${plain(why, 300)}`);
  const rest = countSkipped(skipped.slice(MAX_SKIPPED_SHOWN));
  return rest > 0 ? [...lines, markup`:warning: *${label}* ${rest} more, which the console lists`] : lines;
}

const OUTCOMES: Record<JobOutcome, [Markup, string]> = {
  passed: [markup`:white_check_mark:`, "Passed"],
  failed: [markup`:x:`, "Did not pass"],
  unclear: [markup`:warning:`, "No verdict"],
  not_run: [markup`:warning:`, "Not run"],
};

/** A mark and a few words. Only a pass that left nothing out is green. */
export const outcomeLabel = (outcome: JobOutcome, skipped: number): [Markup, string] =>
  outcome === "passed" && skipped > 0 ? [markup`:warning:`, `Passed, ${skipped} skipped`] : OUTCOMES[outcome];

export const jobResult = z.object({
  ...statusFields,
  diagnostics: z.array(rankedDiagnostic),
  totalDiagnostics: z.int(),
  ...reportFields,
  offset: z.int(),
});

function sectionLine({ title, note, rows = [], names }: Section): Markup {
  const values = rows.map(([label, value]) => plain(`${label}: ${[value].flat().join(", ")}`, 200));
  return join([
    markup`*${title}*`,
    ...values.slice(0, 10),
    rows.length > 10 && `${rows.length - 10} more in the console`,
    names && plain(names.join(", "), 500),
    note,
  ]);
}

export function resultView(site: ConsoleProject, job: z.output<typeof jobResult>): SlackView {
  const { state, outcome = "unclear", skipped = [], commit, offset, totalDiagnostics } = job;
  const [mark, label] = outcomeLabel(outcome, countSkipped(skipped));
  const shown = job.diagnostics.slice(0, FINDINGS_A_PAGE);
  const end = offset + shown.length;
  return {
    title: join([
      markup`${mark} *${state === "cancelled" ? "The job was cancelled" : label}*`,
      markup`${job.operation} ${code(job.top)}`,
      commit && code(commit.slice(0, 8)),
      job.summary,
    ]),
    body: [
      ...(offset === 0 ? [...skippedLines("Skipped", skipped), ...describeReport(job).map(sectionLine)] : []),
      // The console shows the saved files, whose lines need not be a commit's.
      ...shown.map((finding) => findingLine(finding, commit ? undefined : site)),
    ],
    footer: join([
      shown.length < totalDiagnostics && `Diagnostics ${offset + 1}–${end} of ${totalDiagnostics}`,
      job.engine,
      consoleLink(site, `jobs/${job.jobId}`),
    ]),
    next: end < totalDiagnostics ? end : null,
  };
}
