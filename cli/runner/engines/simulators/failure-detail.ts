// What a failed simulation's summary says besides its first failure.
import { clip } from "../../../../shared/base/text.ts";
import type { JobDiagnostic } from "../../../../shared/jobs/protocol/plan.ts";
import type { JobLayout } from "./layout.ts";
import type { Transcript } from "./transcript.ts";

/** How the simulators report an assertion, or a `$fatal`, that has no message of its own. */
const BARE = /^Assertion failed(?:\.| in \S+: 'assert' failed\.)$/;

export function withDetail(
  summary: string,
  { judge, beforeFailure }: Transcript,
  [first]: JobDiagnostic[],
  layout: JobLayout,
): string {
  const isBare = first?.severity === "error" && BARE.test(first.message);
  const source = isBare && statementAt(layout, first);
  const sentences = [
    source && `The check is ${clip(source, 200)}`,
    isBare && beforeFailure && `The line before it is "${clip(beforeFailure.trim(), 200)}"`,
    judge.laterFailures,
  ];
  return sentences.reduce<string>(
    (text, next) => (next ? `${text}${/[.;]$/.test(text) ? "" : "."} ${next}` : text),
    summary,
  );
}

/** The condition of an `else $fatal` often stands a line above it. */
function statementAt(layout: JobLayout, { path, line }: JobDiagnostic): string {
  const own = layout.sourceLine(path, line).trim();
  return line && /^else\b/.test(own) ? `${layout.sourceLine(path, line - 1).trim()} ${own}` : own;
}
