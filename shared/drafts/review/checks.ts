// What a draft's checks say of it as it is now, and what they leave open.
import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import { filter, type Work } from "../../base/pacer.ts";
import { clip, counted, listSome } from "../../base/text.ts";
import { sameFile } from "../../files/files.ts";
import { jobOutcome } from "../../jobs/outcome.ts";
import type { JobWorkspace } from "../../jobs/plan-job.ts";
import { skip } from "../../jobs/protocol/plan.ts";
import { countSkipped } from "../../jobs/protocol/skipped.ts";
import { describeHidden } from "../../tests/choose.ts";
import {
  type DraftChecks,
  MAX_CUSTOM_CHECKS,
  requestOf,
  type StoredCheck,
} from "../../tests/draft-checks.ts";
import type { Draft } from "../store/draft.ts";
import { comparisonIn, detailsOf, resultOf, section } from "./details.ts";
import { isInformation } from "./information.ts";
import { type Sides, sidesOf } from "./side.ts";

const outcome = z.enum([...jobOutcome.options, "pending"]);

export const draftCheck = z.object({
  target: z.string(),
  outcome,
  /** At the draft's starting point. Null if it was not run there. */
  before: outcome.nullable(),
  current: z.boolean(),
  summary: z.string(),
  jobId: z.string().nullable(),
  beforeJobId: z.string().optional(),
  /** How many things its job left out. */
  skipped: z.int().optional(),
  /** What it skipped, and what its kind of job reports. */
  details: z.array(section).optional(),
  /** Set for a job that is no target's own, such as one with other parameters. */
  custom: z.literal(true).optional(),
  /** Set if it failed only by showing two versions to differ. With `custom`, that is information and no fault. */
  differs: z.literal(true).optional(),
});
export type DraftCheck = z.output<typeof draftCheck>;

/** Each check as it is shown, and as it is stored. */
export type StoredChecks = Map<DraftCheck, StoredCheck>;

export interface Checks {
  /** Whatever is not a current pass comes first. */
  checks: DraftCheck[];
  stored: StoredChecks;
  /** Every reason not to take the checks for a pass of the merged result, as sentences that hold targets' names. */
  warnings: string[];
  /** Whether the saved files have changed since the draft's base. */
  isBehind: boolean;
}

export type ChecksWorkspace = JobWorkspace & { draftChecks: DraftChecks };

/** A draft's checks. Show the `warnings` wherever the checks are shown. */
export function* checksOf(workspace: ChecksWorkspace, draft: Draft, known?: Sides): Work<Checks> {
  const sides = known ?? (yield* sidesOf(workspace, draft));
  const stored = workspace.draftChecks.of(draft);
  const holding = yield* stillHolding(stored, draft, sides);
  const keyOf = ({ name, request }: StoredCheck) => `${name} ${request}`;
  const before = new Map([...holding].filter(({ isBefore }) => isBefore).map((each) => [keyOf(each), each]));
  const pairs = stored
    .filter(({ isBefore }) => !isBefore)
    .map((check) => [show(workspace, check, holding.has(check), before.get(keyOf(check))), check] as const)
    .toSorted(
      ([a], [b]) => rank(a) - rank(b) || Number(a.outcome === a.before) - Number(b.outcome === b.before),
    );
  const checks = pairs.map(([check]) => check);
  const warnings = [
    ...gapsIn(checks),
    ...(sides
      ? [
          ...(yield* gapsInTargets(
            pairs.map(([, check]) => check),
            sides,
          )),
          ...(yield* movedOn(workspace, draft)),
        ]
      : []),
  ];
  return {
    checks,
    stored: new Map(pairs),
    warnings,
    isBehind: draft.closedAt === null && draft.baseVersion !== workspace.files.manifestVersion(),
  };
}

/** Call it before a draft is closed, since its files cannot be planned afterwards. */
export function* freezeChecks(workspace: ChecksWorkspace, draft: Draft): Work<void> {
  const stored = workspace.draftChecks.of(draft);
  const holding = yield* stillHolding(stored, draft, yield* sidesOf(workspace, draft));
  for (const check of stored)
    workspace.draftChecks.freeze(check, holding.has(check) ? versionFor(check, draft) : "");
}

const versionFor = ({ isBefore }: StoredCheck, draft: Draft) =>
  isBefore ? draft.baseVersion : draft.version;

function* stillHolding(stored: StoredCheck[], draft: Draft, sides?: Sides): Work<Set<StoredCheck>> {
  const holding = new Set<StoredCheck>();
  for (const check of stored) {
    const side = check.isBefore ? sides?.base : sides?.own;
    if (side ? yield* side.holds(check) : check.stateHash.startsWith(versionFor(check, draft)))
      holding.add(check);
  }
  return holding;
}

function show(
  workspace: JobWorkspace,
  check: StoredCheck,
  current: boolean,
  before: StoredCheck | undefined,
): DraftCheck {
  const skips = z.array(skip).parse(JSON.parse(check.skipped));
  const result = resultOf(workspace, check);
  const [skipped, details] = [countSkipped(skips), detailsOf(result, check, skips)];
  return {
    target: check.name,
    outcome: check.outcome ?? "pending",
    before: before ? (before.outcome ?? "pending") : null,
    current,
    summary: clip(check.summary ?? "", check.outcome === "passed" && skipped === 0 ? 120 : 400),
    jobId: check.jobId,
    ...(before?.jobId && { beforeJobId: before.jobId }),
    ...(skipped > 0 && { skipped }),
    ...(details.length > 0 && { details }),
    ...(check.request !== "" && { custom: true }),
    ...(check.outcome === "failed" && comparisonIn(result)?.differing?.length && { differs: true }),
  };
}

const ORDER = ["failed", "unclear", "not_run", "pending", "passed"];
const rank = (check: DraftCheck) =>
  2 * ORDER.indexOf(isInformation(check) ? "passed" : check.outcome) +
  Number(check.current && check.skipped === undefined);

const naming = (start: string, names: string[]) =>
  names.length > 0 ? [`${start}: ${listSome(names, 8, 120)}.`] : [];

function gapsIn(checks: DraftCheck[]): string[] {
  const those = (test: (check: DraftCheck) => unknown) => checks.filter(test).map(({ target }) => target);
  const custom = those((check) => check.custom).length;
  return [
    ...(checks.length === 0 ? ["No check has been run in this draft."] : []),
    ...naming(
      "Out of date, since a file or a setting that they use has changed",
      those((check) => !check.current),
    ),
    ...naming(
      "Passed, but skipped something",
      those((check) => check.outcome === "passed" && check.skipped),
    ),
    ...(custom >= MAX_CUSTOM_CHECKS
      ? [`Of the jobs that are no target's, only the last ${custom} are kept.`]
      : []),
  ];
}

function* gapsInTargets(checks: StoredCheck[], { own, base }: Sides): Work<string[]> {
  const found = yield* own.found();
  if (found instanceof CallError) return [`The draft's targets cannot be read. ${clip(found.message, 600)}`];
  // A target that ran with coverage, and no other change, has run.
  const run = new Set(
    checks
      .map(requestOf)
      .flatMap(({ target, coverage: _coverage, ...changes }) =>
        target !== undefined && Object.keys(changes).length === 0 ? target : [],
      ),
  );
  const names = new Set(found.targets.map(({ name }) => name));
  const earlier = (yield* base.targets()).map(({ name }) => name);
  const unrun = found.targets.filter(({ name }) => !run.has(name));
  const isTest = ({ operation }: { operation: string }) => operation !== "analyze";
  const hides = describeHidden(found.hidden.filter(isTest));
  return [
    ...naming(
      "Never run in this draft",
      unrun
        .toSorted((a, b) => Number(isTest(b)) - Number(isTest(a)))
        .map(({ name, needs }) => (needs.length > 0 ? `${name} (cannot run as it is)` : name)),
    ),
    ...naming(
      "No longer in the draft, or renamed",
      [...new Set([...earlier, ...run])].filter((name) => !names.has(name)),
    ),
    ...(hides ? [hides] : []),
    ...(found.targets.some(isTest) ? [] : ["The draft has no test, so at most lint can check it."]),
    ...found.warnings.slice(0, 3).map((warning) => `Further targets may be missing. ${clip(warning, 400)}`),
  ];
}

function* movedOn({ drafts, files }: JobWorkspace, draft: Draft): Work<string[]> {
  const own = drafts.filesOf(draft);
  const unseen = yield* filter(own.base.overrides(), ({ path, file }) => {
    const saved = files.find(path);
    return !sameFile(file, saved) && !sameFile(own.find(path), saved);
  });
  const start = `No check has seen the merged result, since the saved files have moved on in ${counted(unseen.length, "file")}`;
  return naming(
    start,
    unseen.map(({ path }) => path),
  );
}
