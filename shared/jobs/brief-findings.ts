// What `jobs.run` shows of a result: the failure first, and each thing once. `jobs.result` has all of it.
import { listSome } from "../base/text.ts";
import type { JobDiagnostic, Verdict } from "./protocol/plan.ts";

const MAX_DIAGNOSTICS = 10;
/** Where no lines show the failure, as after a time-out, the log's end has to. */
const [SHORT_END, LONG_END] = [5, 30];
/** A `logEnd` that is this long was cut from a longer log, perhaps inside a line or a surrogate pair. */
const CUT_LENGTH = 3999;

interface Findings extends Pick<Verdict, "logEnd" | "failureLines"> {
  diagnostics: JobDiagnostic[];
  nextOffset: number | null;
}

type Status = { passed?: boolean | null; skipped?: { what: string }[] };

/** Errors count as one only at the same line. Warnings may also differ in their line and the names that they quote. */
function kindOf({ severity, code, path, line, message }: JobDiagnostic): string {
  const unnumbered = message.replaceAll(/\d+/g, "0");
  return JSON.stringify(
    severity === "warning"
      ? [severity, code, path, unnumbered.replaceAll(/[`'"][^\s`'"]+['"]/g, "''")]
      : [severity, code, path, line, unnumbered],
  );
}

function folded<Diagnostic extends JobDiagnostic>(first: Diagnostic, others: Diagnostic[]): Diagnostic {
  if (others.length === 0) return first;
  const lines = [...new Set(others.flatMap(({ line }) => (line && line !== first.line ? `${line}` : [])))];
  const where = lines.length > 0 ? `, at line ${listSome(lines, 10, 10)}` : "";
  return { ...first, message: `${first.message} (${others.length} more like it${where})` };
}

/** The last whole lines that come after all that the other fields show. */
function briefEnd({ logEnd = "", failureLines = [], diagnostics }: Findings, passed: boolean | null) {
  const lines = logEnd.trimEnd().split("\n");
  if (logEnd.length >= CUT_LENGTH && lines.length > 1) lines.shift();
  const errors = diagnostics.filter(({ severity, message }) => severity === "error" && message);
  const isShown = (line: string) =>
    (line !== "" && failureLines.some(({ text }) => text === line)) ||
    errors.some(({ message }) => line.endsWith(message));
  const most = passed || failureLines.length > 0 ? SHORT_END : LONG_END;
  const rest = lines
    .slice(lines.findLastIndex(isShown) + 1)
    .slice(-most)
    .join("\n");
  return rest ? `${rest}\n` : undefined;
}

export function briefFindings<Page extends Findings>(page: Page, { passed = null, skipped = [] }: Status) {
  const all: Page["diagnostics"][number][] = page.diagnostics;
  // Both a note and an entry of `skipped` on same-named modules start with the module's name.
  const isSkipped = ({ severity, code, message }: JobDiagnostic) =>
    severity === "info" &&
    code === "duplicate" &&
    skipped.some(({ what }) => what.startsWith(`${message.split(" ", 1)[0]} in `));
  const groups = [
    ...Map.groupBy(
      all.filter((each) => !isSkipped(each)),
      kindOf,
    ).values(),
  ].slice(0, MAX_DIAGNOSTICS);
  const diagnostics = groups.flatMap(([first, ...others]) => (first ? [folded(first, others)] : []));
  const shown = new Set(groups.map(([first]) => first));
  const firstUnshown = all.findIndex((diagnostic) => !shown.has(diagnostic));
  return {
    failureLines: page.failureLines,
    ...page,
    diagnostics,
    nextOffset: firstUnshown < 0 ? page.nextOffset : firstUnshown,
    logEnd: briefEnd(page, passed),
  };
}
