// A run, or a list of targets, as text for a terminal.
import { z } from "zod";
import { clip } from "../../shared/base/text.ts";
import type { RunReport } from "../../shared/tests/report.ts";
import { printable, table } from "../base/terminal.ts";

type Result = RunReport["results"][number];

export const listedTarget = z.looseObject({
  name: z.string(),
  operation: z.string(),
  path: z.string().nullable(),
  origin: z.string(),
  needs: z.array(z.string()),
});
export type ListedTarget = z.output<typeof listedTarget>;

const SUMMARY_WIDTH = 70;
const LABELS = {
  passed: "passed",
  failed: "FAILED",
  unclear: "UNCLEAR",
  not_run: "NOT RUN",
  pending: "pending",
};

const oneLine = (text: string) => printable(text.replaceAll(/\s+/g, " ").trim());
const quoted = (word: string) =>
  /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;

/** A command to paste, in the form in which this one was started. */
export function commandLine(...words: string[]): string {
  const program = process.env.npm_lifecycle_event === "bondpad" ? "npm run -s bondpad --" : "bondpad";
  return printable([program, ...words.map(quoted)].join(" "));
}

/** `logCommand` gives the command that prints a target's log. */
export function renderRun(run: RunReport, logCommand: (target: string, jobId: string) => string): string {
  const { results, leftOut = [], warnings = [], counts, summary, passed } = run;
  const rows = [
    ...results.map((result) => [
      LABELS[result.outcome],
      printable(result.target),
      marksOf(result),
      clip(oneLine(result.summary), SUMMARY_WIDTH),
    ]),
    ...leftOut.map(({ target, needs }) => ["left out", printable(target), "", needsText(needs)]),
  ];
  const unlisted = counts.leftOut - leftOut.length;
  const verdict = passed === null ? "No verdict." : passed ? "Passed." : "Did not pass.";
  return paragraphs([
    table(withoutEmptyColumns(rows)),
    unlisted > 0 ? `${unlisted} more were left out. --list shows what each needs.` : "",
    ...byCause(results.filter(({ outcome }) => outcome !== "passed")).map((same) =>
      details(same, logCommand),
    ),
    warningLines(warnings),
    installAdvice([...leftOut.flatMap(({ needs }) => needs), ...results.map((result) => result.summary)]),
    `${verdict} ${oneLine(summary)}`,
  ]);
}

export function renderList(targets: ListedTarget[], warnings: string[]): string {
  const rows = targets.map(({ name, operation, origin, path, needs }) =>
    [name, operation, origin, path === origin ? "" : (path ?? ""), needsText(needs)].map(printable),
  );
  return paragraphs([
    table(withoutEmptyColumns(rows)) || "No target was found. Name the project's tests in bondpad.json.",
    warningLines(warnings),
    installAdvice(targets.flatMap(({ needs }) => needs)),
  ]);
}

const paragraphs = (texts: string[]) => texts.filter(Boolean).join("\n\n");
const needsText = (needs: string[]) => (needs.length > 0 ? oneLine(`needs ${needs.join(", and ")}`) : "");
const warningLines = (warnings: string[]) => warnings.map((text) => `warning: ${oneLine(text)}`).join("\n");

const withoutEmptyColumns = (rows: string[][]) =>
  rows.map((row) => row.filter((_, column) => rows.some((each) => each[column])));

function marksOf({ cached, skipped, before }: Result): string {
  const marks = [
    cached && "cached",
    skipped && `${skipped} skipped`,
    before && `before: ${before.replace("_", " ")}`,
  ];
  return marks.filter(Boolean).join(", ");
}

/** One broken file can fail dozens of targets in the same words. */
const byCause = (results: Result[]) => [
  ...Map.groupBy(results, ({ outcome, summary, failedCases }) =>
    JSON.stringify([outcome, summary, failedCases]),
  ).values(),
];

function details(
  [result, ...others]: Result[],
  logCommand: (target: string, jobId: string) => string,
): string {
  if (!result) return "";
  const { outcome, target, summary, failedCases = [], jobId } = result;
  const lines = [
    oneLine(summary),
    ...failedCases.map(({ name, message }) => oneLine(`case ${name}: ${message}`)),
    ...(jobId ? [`log: ${logCommand(target, jobId)}`] : []),
  ];
  const alike = others.length > 0 ? `, and ${others.length} more in the same way` : "";
  return [`${LABELS[outcome]} ${printable(target)}${alike}`, ...lines].join("\n  ");
}

/** Gathers the set-up that the targets ask for, one by one, into one command. */
function installAdvice(texts: string[]): string {
  const asksFor = (words: string) => texts.some((text) => text.includes(`(bondpad doctor ${words})`));
  const extras = asksFor("--install cocotb") ? ["cocotb"] : [];
  if (extras.length === 0 && !asksFor("--install")) return "";
  return `To fetch what is missing, run this on the machine that runs the jobs, then try again:\n  ${commandLine("doctor", "--install", ...extras)}`;
}
