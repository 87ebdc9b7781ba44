// Orders and thins diagnostics, so that the first page is what an engineer would fix first.
import { clip } from "../../../../shared/base/text.ts";
import {
  type JobDiagnostic,
  MAX_DIAGNOSTICS,
  MAX_MESSAGE_LENGTH,
} from "../../../../shared/jobs/protocol/plan.ts";
import { NOWHERE } from "../common/engine.ts";

const SEVERITIES = ["error", "warning", "info"];
/** Causes before what follows from them, and likely bugs before matters of style. All else comes after. */
const FIRST = [
  "missing-include",
  "unknown-macro",
  "syntax",
  "unknown-package",
  "unknown-module",
  "undeclared-identifier",
  "unconnected-input-port",
  "unconnected-inout-port",
  "multiple-drivers",
  "combinational-loop",
  "undriven",
  "latch",
  "inferred-latch",
  "implicit-net",
  "index-oob",
  "range-oob",
  "range-width-oob",
  "unconnected-output-port",
  "port-width-trunc",
  "port-width-expand",
  "width-trunc",
];
/** After one of these the parser has lost its way, and the rest of the file's errors say little. */
const CASCADING = new Set(["missing-include", "unknown-macro", "syntax"]);
const MAX_CASCADING_ERRORS = 3;
const MAX_WARNINGS_OF_A_KIND = 10;
/** Each of these is a likely bug, and none repeats another. */
const SERIOUS = new Set(["multiple-drivers", "combinational-loop", "latch"]);
const MAX_SERIOUS_WARNINGS_OF_A_KIND = 100;

/** `found` is in the engine's order, which follows each file from its start. */
export function triage(found: JobDiagnostic[]): JobDiagnostic[] {
  const distinct = foldRepeats(found);
  const unparsed = new Set(distinct.filter(({ code }) => CASCADING.has(code)).map(({ path }) => path));
  const ordered = distinct
    .filter(({ code }) => code !== "invalid-top" || unparsed.size === 0)
    .toSorted(
      (a, b) =>
        SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity) ||
        rankOf(a) - rankOf(b) ||
        Number(a.path === null) - Number(b.path === null),
    );

  const counts = new Map<string, number>();
  const omitted: JobDiagnostic[] = [];
  const kept = ordered.filter((diagnostic) => {
    const { severity, code, path } = diagnostic;
    if (severity === "error" && !unparsed.has(path)) return true;
    const [key, limit] =
      severity === "error"
        ? [`/${path}`, MAX_CASCADING_ERRORS]
        : [code, SERIOUS.has(code) ? MAX_SERIOUS_WARNINGS_OF_A_KIND : MAX_WARNINGS_OF_A_KIND];
    const count = (counts.get(key) ?? 0) + 1;
    counts.set(key, count);
    if (count > limit) omitted.push(diagnostic);
    return count <= limit;
  });
  omitted.push(...kept.splice(MAX_DIAGNOSTICS - 1));
  return [...kept, ...omissionNote(omitted)].map((diagnostic) => ({
    ...diagnostic,
    message: clip(diagnostic.message, MAX_MESSAGE_LENGTH - 1),
  }));
}

/** Cascading errors share a rank, so that the earliest in a file stays first. */
function rankOf({ code }: JobDiagnostic): number {
  if (CASCADING.has(code)) return code === "missing-include" ? -1 : 0;
  return FIRST.includes(code) ? FIRST.indexOf(code) : FIRST.length;
}

/** Each instance of a module repeats its diagnostics, and each use of an unknown name its error. */
function foldRepeats(found: JobDiagnostic[]): JobDiagnostic[] {
  const groups = Map.groupBy(found, ({ severity, code, message, path, line, column }) => {
    if (code.startsWith("unknown-")) return message;
    if (code === "undeclared-identifier") return `${path} ${message}`;
    const isSamePlace = severity === "warning" && path !== null && !code.startsWith("unconnected-");
    return `${code} ${path}:${line}:${column} ${isSamePlace && !SERIOUS.has(code) && code !== "undriven" ? "" : message}`;
  });
  return [...groups.values()].flatMap((group) => {
    const others = new Set(group.map(({ path, line }) => `${path}:${line}`)).size - 1;
    const suffix = others > 0 ? ` (and on ${countInWords(others, "more line")})` : "";
    return group.slice(0, 1).map((first) => ({ ...first, message: first.message + suffix }));
  });
}

function omissionNote(omitted: JobDiagnostic[]): JobDiagnostic[] {
  if (omitted.length === 0) return [];
  const kinds = Map.groupBy(omitted, ({ severity, code }) => (severity === "error" ? "later errors" : code));
  const message = `Left out: ${Array.from(kinds, ([kind, { length }]) => `${kind} (${length})`).join(", ")}.`;
  return [{ severity: "info", code: "omitted", message, ...NOWHERE }];
}

export const countInWords = (count: number, noun: string): string =>
  `${count === 0 ? "no" : count.toLocaleString("en-US")} ${noun}${count === 1 ? "" : noun.endsWith("ch") ? "es" : "s"}`;

/** One sentence on how many there are, and one on the first error. */
export function summarize(top: string, diagnostics: JobDiagnostic[]): string {
  const [errors = [], warnings = []] = SEVERITIES.map((each) =>
    diagnostics.filter(({ severity }) => severity === each),
  );
  const more = diagnostics.at(-1)?.code === "omitted" ? ", with similar ones left out" : "";
  const totals = `${clip(top, 256)} has ${countInWords(errors.length, "error")} and ${countInWords(warnings.length, "warning")}${more}.`;
  const [first] = errors;
  if (!first) return totals;
  const place = first.path === null ? "" : ` at ${first.path}:${first.line}`;
  return `${totals} The first error${place}: ${clip(first.message, 300)}`;
}
