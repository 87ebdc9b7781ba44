// What a review says beyond pass and fail: whether the circuit is the same, whether tests reach the change, and its area.
import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { clip, listSome } from "../../base/text.ts";
import { reportOf } from "../../jobs/kinds/index.ts";
import { describeChange, synthesize } from "../../jobs/kinds/synthesize.ts";
import type { JobWorkspace } from "../../jobs/plan-job.ts";
import { attemptWork } from "../../rtl/manifests/source.ts";
import { hasSource } from "../../sources/design-files.ts";
import { isRtlFile } from "../../sources/source-text.ts";
import { requestOf } from "../../tests/draft-checks.ts";
import type { ChangedFile } from "./changed-files.ts";
import type { DraftCheck, StoredChecks } from "./checks.ts";
import { comparisonIn, resultOf } from "./details.ts";
import type { Sides } from "./side.ts";

export const MAX_SUGGESTED = 5;
const MAX_PER_TOPIC = 5;

export const evidence = z.object({
  topic: z.enum(["equivalence", "coverage", "area"]),
  /** `good` is a proof, or a change that ran whole. `note` is a fact to weigh. `open` decides nothing. */
  state: z.enum(["good", "note", "open", "stale", "missing"]),
  text: z.string(),
  jobId: z.string().optional(),
  /** Arguments for `jobs.run` in this draft, each of which would fill a gap. */
  run: z.array(z.record(z.string(), z.unknown())).optional(),
});
export type Evidence = z.output<typeof evidence>;

export interface Reviewed {
  workspace: JobWorkspace;
  /** Undefined for a closed draft, in which nothing can run. */
  sides: Sides | undefined;
  checks: StoredChecks;
  changes: ChangedFile[];
  isTest: (file: ChangedFile) => boolean;
}

export const changedDesignFiles = ({ changes, isTest }: Reviewed): ChangedFile[] =>
  changes.filter(
    (file) => isRtlFile(file.path) && !isTest(file) && file.after?.version !== file.before?.version,
  );

type Finding = Pick<Evidence, "state" | "text">;

function undecided({ target, outcome, summary }: DraftCheck): Finding {
  return {
    state: "open",
    text: outcome === "pending" ? `${target} is under way.` : `${target} does not settle it. ${summary}`,
  };
}

function sameness(check: DraftCheck, workspace: JobWorkspace): Finding {
  const { target, outcome, summary, skipped, differs, custom } = check;
  const found = comparisonIn(resultOf(workspace, check));
  if (found && outcome === "passed") {
    const caveats = [...(found.assumes ?? []), ...(skipped ? ["Its job left something out."] : [])];
    const text = [`${target}: equivalent to ${found.against}.`, ...caveats].join(" ");
    return { state: skipped ? "open" : "good", text: clip(text, 1000) };
  }
  if (!found || !differs) return undecided(check);
  const meaning = custom
    ? "as it should be if the draft means to change behaviour"
    : "though this target demands it";
  return { state: "note", text: `${target}: not equivalent to ${found.against}, ${meaning}. ${summary}` };
}

function area(check: DraftCheck, workspace: JobWorkspace): Finding {
  const { statistics, change } = reportOf(synthesize, resultOf(workspace, check));
  if (!statistics || !change) return undecided(check);
  const doubt =
    check.outcome === "passed" && !check.skipped
      ? ""
      : " Its job left something out, so the counts may be incomplete.";
  return {
    state: "note",
    text: `${check.target}, since ${change.since}: ${describeChange(statistics, change)}.${doubt}`,
  };
}

/** Each kind of job compares the design under one top, so the other changed files are named. */
export function* comparisonsOf(reviewed: Reviewed, topic: "equivalence" | "area"): Work<Evidence[]> {
  const { workspace, sides, checks } = reviewed;
  const [operation, read] =
    topic === "area" ? (["synthesize", area] as const) : (["equivalence", sameness] as const);
  const own = [...checks].filter(([, stored]) => stored.operation === operation);
  const found: Evidence[] = own.slice(0, MAX_PER_TOPIC).map(([check, stored]) => {
    const { state, text } = read(
      { ...check, target: check.target.replace(/ \(not a target\)$/, "") },
      workspace,
    );
    const base = { topic, ...(check.jobId && { jobId: check.jobId }) };
    if (check.current) return { ...base, state, text };
    return {
      ...base,
      state: "stale",
      text: `Out of date. ${text}`,
      ...(sides && { run: [requestOf(stored)] }),
    };
  });
  const rest = own.slice(MAX_PER_TOPIC).map(([{ target }]) => target);
  if (rest.length > 0)
    found.push({ topic, state: "open", text: `See also the checks ${listSome(rest, 5, 120)}.` });

  const unseen = new Map(
    changedDesignFiles(reviewed).flatMap((file) => (file.after ? [[file.path, file]] : [])),
  );
  if (!sides)
    return own.length === 0 && unseen.size > 0
      ? [{ topic, state: "missing", text: "It was not checked." }]
      : found;
  for (const [, stored] of own) {
    if (unseen.size === 0) break;
    const used = yield* attemptWork(sides.own.comparedBy(stored));
    if (!(used instanceof CallError)) for (const { path } of used) unseen.delete(path);
  }
  if (unseen.size === 0) return found;
  const tops = yield* topsFor([...unseen.values()], sides);
  const run = tops.slice(0, MAX_SUGGESTED).map((top) => ({ operation, top }));
  const text = `Not compared with the base: ${listSome([...unseen.keys()], 5, 200)}.`;
  return [...found, { topic, state: "missing", text, ...(run.length > 0 && { run }) }];
}

/** The modules that these files declared before too. Without any, as for a package or a header, the design's roots. */
function* topsFor(files: ChangedFile[], { own, base }: Sides): Work<string[]> {
  const tops: string[] = [];
  for (const { before, after } of files) {
    if (tops.length >= MAX_SUGGESTED) break;
    if (!before || !after || !hasSource(before) || !hasSource(after)) continue;
    yield;
    const earlier = base.sources.outlines.of(before).units.map(({ name }) => name);
    for (const { name, kind } of own.sources.outlines.of(after).units)
      if (kind === "module" && earlier.includes(name)) tops.push(name);
  }
  if (tops.length > 0) return tops;
  const earlier = new Set((yield* base.targets()).map(({ top }) => top));
  return (yield* own.targets()).flatMap(({ operation, top }) =>
    operation === "analyze" && top && earlier.has(top) ? top : [],
  );
}
