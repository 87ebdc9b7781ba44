// Which of a draft's changed lines its tests reached, over all of its coverage checks that still hold.
import { z } from "zod";
import { MiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import { counted, listSome } from "../../base/text.ts";
import { changedCodeLines } from "../../coverage/changed-lines.ts";
import { addLcov, LCOV_NAME } from "../../coverage/lcov.ts";
import { type FileCoverage, formatRange, lineRange, rangesOf, stateOf } from "../../coverage/lines.ts";
import { describeChanged, noLines } from "../../coverage/report.ts";
import { MAX_TEXT_BYTES } from "../../files/size-rules.ts";
import { reportOf } from "../../jobs/kinds/index.ts";
import { simulate } from "../../jobs/kinds/simulate.ts";
import { requestOf } from "../../tests/draft-checks.ts";
import type { DraftCheck } from "./checks.ts";
import { resultOf } from "./details.ts";
import { changedDesignFiles, type Evidence, MAX_SUGGESTED, type Reviewed } from "./evidence.ts";

const MAX_COMPARED_BYTES = 8 * MiB;
const MAX_LISTED = 12;
const topic = "coverage";

/** Changed lines that are not known to have run whole. */
export const unreached = lineRange.extend({ state: z.enum(["uncovered", "partial", "unmeasured"]) });
export type Unreached = z.output<typeof unreached>;

const LISTS = [
  ["uncovered", "Never ran"],
  ["partial", "Ran in part"],
  ["unmeasured", "No coverage point"],
] as const;

const names = (checks: DraftCheck[]) =>
  listSome(
    checks.map(({ target }) => target),
    4,
    120,
  );

export function* coverageOf(reviewed: Reviewed): Work<{ evidence: Evidence[]; unreached: Unreached[] }> {
  const { workspace, sides, checks, changes } = reviewed;
  const targets = sides
    ? (yield* sides.own.targets()).filter(({ operation }) => operation === "simulate")
    : [];
  const asked = [...checks].filter(([check, stored]) => {
    const { target, coverage } = requestOf(stored);
    const byTarget = targets.find(({ name }) => name === target)?.options?.coverage;
    return (
      stored.operation === "simulate" &&
      (coverage ?? byTarget ?? reportOf(simulate, resultOf(workspace, check)).coverage)
    );
  });

  const changed = new Set(changes.map(({ path }) => path));
  const files = new Map<string, FileCoverage>();
  const [counting, empty]: [DraftCheck[], DraftCheck[]] = [[], []];
  for (const [check] of asked.filter(([{ current, outcome }]) => current && outcome !== "pending")) {
    const job = check.jobId === null ? undefined : workspace.jobs.find(check.jobId);
    const kept = job && workspace.artifacts.list(job).find(({ name }) => name === LCOV_NAME);
    if (job && kept)
      yield* addLcov(workspace.artifacts.whole(job, LCOV_NAME), (path) => changed.has(path), files);
    if (kept) counting.push(check);
    if (!kept || kept.truncated) empty.push(check);
  }
  const design = new Set(changedDesignFiles(reviewed));
  const wanted = changes.filter((file) => file.after && (design.has(file) || files.has(file.path)));
  if (wanted.length === 0) return { evidence: [], unreached: [] };

  const found =
    counting.length > 0 ? yield* measure({ ...reviewed, changes: wanted }, files, counting) : undefined;
  const evidence = found ? [found.evidence] : [];
  const add = (state: Evidence["state"], text: string, run: Evidence["run"] = []) =>
    evidence.push({
      topic,
      state,
      text,
      ...(sides && run.length > 0 && { run: run.slice(0, MAX_SUGGESTED) }),
    });
  const stale = asked.filter(([{ current }]) => !current);
  const pending = asked.flatMap(([check]) => (check.current && check.outcome === "pending" ? check : []));
  const run = new Set(asked.flatMap(([, stored]) => requestOf(stored).target ?? requestOf(stored).top ?? []));
  const unrun = targets.filter(
    ({ name, needs, lacks }) => !run.has(name) && needs.length + lacks.length === 0,
  );
  if (pending.length > 0) add("open", `Under way: ${names(pending)}.`);
  if (empty.length > 0)
    add("open", `The counts of ${names(empty)} are missing, cut short or no longer kept.`);
  if (stale.length > 0)
    add(
      "stale",
      `Out of date, and not counted: ${names(stale.map(([check]) => check))}.`,
      stale.map(([, stored]) => requestOf(stored)),
    );
  if (unrun.length > 0)
    add(
      "missing",
      `Not measured for ${listSome(
        unrun.map(({ name }) => name),
        5,
        120,
      )}.`,
      unrun.map(({ name }) => ({ target: name, coverage: true })),
    );
  if (evidence.length === 0)
    add(
      "missing",
      sides ? "Not measured, since the draft has no testbench that can run." : "It was not measured.",
    );
  return { evidence, unreached: found?.lines ?? [] };
}

function* measure({ workspace, changes }: Reviewed, files: Map<string, FileCoverage>, checks: DraftCheck[]) {
  const [counts, lines, left]: [ReturnType<typeof noLines>, Unreached[], string[]] = [noLines(), [], []];
  let bytes = 0;
  for (const { path, before, after } of changes) {
    yield;
    const size = Math.max(before?.byteLength ?? 0, after?.byteLength ?? 0);
    if (!after || size > MAX_TEXT_BYTES || (bytes += size) > MAX_COMPARED_BYTES) {
      left.push(path);
      continue;
    }
    const code = yield* changedCodeLines(
      before && workspace.files.bytes(before),
      workspace.files.bytes(after),
    );
    for (const [state, those] of Map.groupBy(code, (line) => stateOf(files.get(path)?.get(line)))) {
      counts[state] += those.length;
      if (state !== "reached") for (const range of rangesOf(path, those)) lines.push({ ...range, state });
    }
  }
  const unpassed = checks.filter(({ outcome }) => outcome !== "passed");
  const isWhole = counts.reached > 0 && lines.length + left.length + unpassed.length === 0;
  const sentences = [
    counts.reached + lines.length > 0
      ? `${describeChanged(counts)}.`
      : "The design has no new or changed line of code to reach.",
    ...LISTS.flatMap(([state, label]) => {
      const those = lines.filter((each) => each.state === state).map(formatRange);
      return those.length > 0 ? `${label}: ${listSome(those, MAX_LISTED, 200)}.` : [];
    }),
    left.length > 0 && `Too large to compare: ${listSome(left, 3, 200)}.`,
    `Measured by ${names(checks)}${unpassed.length > 0 ? `, with ${counted(unpassed.length, "run")} that did not pass` : ""}.`,
  ];
  const [only, other] = checks;
  const evidence: Evidence = {
    topic,
    state: isWhole ? "good" : "note",
    text: sentences.filter(Boolean).join(" "),
    ...(only?.jobId && !other && { jobId: only.jobId }),
  };
  return { evidence, lines };
}
