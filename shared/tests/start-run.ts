// Starting a test run: a job for each target, unless an earlier one had the same inputs.
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { counted, formatCount } from "../base/text.ts";
import type { InWorkspace } from "../call/action.ts";
import {
  type ChosenSources,
  chosenSources,
  comparedWith,
  draftOrigin,
  type DraftOrRef,
} from "../drafts/store/chosen-files.ts";
import type { Job } from "../jobs/jobs.ts";
import type { EngineVersions, JobQueue, JobTerms } from "../jobs/protocol/terms.ts";
import {
  type JobContext,
  type ReadyJob,
  requireCredits,
  requireJobsAllowed,
  requireRoom,
  startJob,
} from "../jobs/start.ts";
import { withListedFiles } from "../sources/design-files.ts";
import {
  chooseTargets,
  describeHidden,
  excessLint,
  lostTests,
  matching,
  MAX_TARGETS,
  needsOf,
} from "./choose.ts";
import { type DraftChecks, stateHashOf, usedHashOf } from "./draft-checks.ts";
import { inputsHashOf, planTarget } from "./plan-target.ts";
import { hashOfSettings, type TestRun, type TestRuns } from "./runs.ts";
import { findTargets } from "./targets/find.ts";
import type { Target } from "./targets/target.ts";

const MAX_LIVE_JOBS = 900;
/** Every job pins its own list of files, and a command's has all of the project's. */
const MAX_PINNED_FILES = 300_000;

export interface RunRequest extends DraftOrRef {
  targets?: string[];
  against?: string;
  maxCredits?: number;
  rerun?: boolean;
}

export type RunTerms = JobTerms & { versions: EngineVersions };
type Context = JobContext & { workspace: { testRuns: TestRuns; draftChecks: DraftChecks } };

/** `inputs` is the cache's key. */
type Plan = { ready: ReadyJob; inputs: string } | { notRun: string };
type Entry = { target: Target; isBefore: boolean; plan: Plan };

/** A tool may have been replaced just now, so the runners are asked for their versions. */
export async function runTermsOf(
  _: unknown,
  { workspace: { queue }, principal, call }: InWorkspace<{ queue: JobQueue }>,
) {
  const { organizationId, projectId } = principal;
  const versions = await queue.versions(organizationId, projectId, call.requestId);
  return { ...(await queue.terms(organizationId, projectId, call.requestId)), versions };
}

/** Chooses and plans a run's jobs, and changes nothing. `jobs` are those found in the cache. */
function* planRun(request: RunRequest, context: Context, terms: RunTerms) {
  const { workspace } = context;
  requireJobsAllowed(context);
  const sources = yield* listedSourcesAt(context, request);
  const { targets, hidden, warnings } = yield* findTargets(sources);
  const cannotRun = (target: Target) => target.lacks.length === 0 && needsOf(target, terms).length > 0;
  const named = request.targets?.length ? chooseTargets(targets, request.targets, hidden) : undefined;
  const runnable = named ?? targets.filter((target) => !cannotRun(target));
  const excess = new Set(named ? [] : excessLint(runnable));
  if (excess.size > 0)
    warnings.unshift(
      `A run can have ${MAX_TARGETS} targets, so this one leaves out the lint of ${counted(excess.size, "design")}. Run that in parts, with targets.`,
    );
  const chosen = runnable.filter((target) => !excess.has(target));
  if (chosen.length > MAX_TARGETS)
    throw tooLarge(`${formatCount(chosen.length)} targets, and a run can have ${MAX_TARGETS}`);

  const entries: Entry[] = [];
  for (const target of chosen)
    entries.push({ target, isBefore: false, plan: yield* planOf(context, sources, target, terms) });
  const against = comparedWith(request.draft, request.against);
  const before = against && (yield* listedSourcesAt(context, against));
  if (before) {
    const earlier = (yield* findTargets(before)).targets;
    entries.push(...(yield* entriesBefore(context, before, earlier, chosen, terms)));
    if (!named) warnings.unshift(...lostTests(earlier, targets));
  }

  const plans = new Map(
    entries.flatMap(({ plan }) => ("ready" in plan ? [[plan.inputs, plan.ready] as const] : [])),
  );
  const jobs = new Map<string, Job>();
  for (const [inputs, { design }] of plans) {
    const earlier = !request.rerun && design.engineVersions && workspace.jobs.reusable(inputs);
    if (earlier) jobs.set(inputs, earlier);
  }
  const fresh = [...plans].filter(([inputs]) => !jobs.has(inputs));
  const credits = fresh.reduce((sum, [, ready]) => sum + ready.credits, 0);
  if (fresh.reduce((sum, [, { files }]) => sum + files.length, 0) > MAX_PINNED_FILES)
    throw tooLarge(`jobs with more than ${formatCount(MAX_PINNED_FILES)} files in all`);
  const leftOut = (named ? [] : [...targets.filter(cannotRun), ...excess]).map((target) => ({
    target: target.name,
    operation: target.operation,
    needs: excess.has(target) ? ["a run with fewer targets"] : needsOf(target, terms),
  }));
  const hides = describeHidden(
    named ? [...new Set(request.targets?.flatMap((pattern) => matching(hidden, pattern)))] : hidden,
  );
  return { sources, before, entries, jobs, fresh, credits, leftOut, hides, warnings };
}

/** What a run would cost now, and how many of its targets would run, be free, or not run. */
export function* priceRun(request: RunRequest, context: Context, terms: RunTerms) {
  const { entries, jobs, credits, leftOut } = yield* planRun(request, context, terms);
  const inputs = entries.flatMap(({ plan }) => ("ready" in plan ? [plan.inputs] : []));
  const cached = inputs.filter((each) => jobs.has(each)).length;
  const notRun = entries.length - inputs.length + leftOut.length;
  return { credits, creditsLeft: terms.creditsLeft, fresh: inputs.length - cached, cached, notRun };
}

export function* startRun(request: RunRequest, context: Context, terms: RunTerms): Work<TestRun> {
  const { workspace } = context;
  const { sources, before, entries, jobs, fresh, credits, leftOut, hides, warnings } = yield* planRun(
    request,
    context,
    terms,
  );
  const cached = new Set(jobs.keys());
  requireCredits(credits, terms, request.maxCredits);
  requireRoom(context, fresh.length, MAX_LIVE_JOBS);
  for (const [inputs, ready] of fresh) jobs.set(inputs, yield* startJob(context, ready, inputs));

  const run = workspace.testRuns.add({
    manifestVersion: sources.files.manifestVersion(),
    settingsHash: hashOfSettings(sources.settings.rtl()),
    commit: sources.commit,
    draft: draftOrigin(sources),
    against: before?.commit,
    credits,
    leftOut,
    hides,
    warnings,
  });
  for (const { target, isBefore, plan } of entries) {
    const job = "ready" in plan && jobs.get(plan.inputs);
    const started = job ? { job, cached: cached.has(plan.inputs) } : plan;
    if ("ready" in started) continue;
    workspace.testRuns.addResult(run, target, isBefore, started);
    const side = isBefore ? before : sources;
    if (!side?.draft) continue;
    const check = {
      name: target.name,
      operation: target.operation,
      stateHash: stateHashOf(workspace, side, "ready" in plan ? plan.ready.design : undefined),
      inputsHash: "ready" in plan ? yield* usedHashOf(plan.ready, target) : null,
      bundleBytes: terms.policy.bundleBytes,
    };
    workspace.draftChecks.record(side, check, started);
  }
  return run;
}

/** Lists the files once, for all of a run's targets. */
function* listedSourcesAt({ workspace }: Context, choice: DraftOrRef): Work<ChosenSources> {
  const sources = yield* chosenSources(workspace, choice);
  return { ...sources, ...(yield* withListedFiles(sources)) };
}

/** A target that cannot be planned does not keep the others from running. */
function* planOf(
  { workspace }: Context,
  sources: ChosenSources,
  target: Target,
  terms: RunTerms,
): Work<Plan> {
  try {
    const ready = yield* planTarget(workspace, sources, target, { dump: false }, terms);
    ready.design.engineVersions = terms.versions[ready.engine];
    return { ready, inputs: yield* inputsHashOf(ready) };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    return { notRun: `Not run. ${error.message}` };
  }
}

/** The same targets as the other commit has them. One that it lacks was `not_run` there. */
function* entriesBefore(
  context: Context,
  sources: ChosenSources,
  targets: Target[],
  chosen: Target[],
  terms: RunTerms,
): Work<Entry[]> {
  const earlier = new Map(targets.map((target) => [target.name, target]));
  const entries: Entry[] = [];
  for (const now of chosen) {
    const target = earlier.get(now.name);
    const plan = target
      ? yield* planOf(context, sources, target, terms)
      : { notRun: "Not run. That commit has no such target." };
    entries.push({ target: target ?? now, isBefore: true, plan });
  }
  return entries;
}

const tooLarge = (size: string) =>
  new CallError(
    "COMPLEXITY_LIMIT_EXCEEDED",
    `This run would have ${size}. Run a part of them at a time, with targets.`,
  );
