// The stages of a hook run. Each can be repeated after a crash, and returns what it found and which stage is
// next.
import { z } from "zod";
import { projectUrl } from "../../base/console-urls.ts";
import { CallError, type Failure } from "../../base/errors.ts";
import { jobOffer } from "../../jobs/estimates.ts";
import { countSkipped } from "../../jobs/protocol/skipped.ts";
import { statusFields } from "../../jobs/status.ts";
import { tallyOf } from "../../tests/tally.ts";
import { type HookRun, outcomeOfRun } from "./runs.ts";
import type { Preset } from "./settings.ts";
import { refOf, type Stage, type StageContext, takeCredits, verdictOf } from "./stage.ts";
import { TEST_STAGES } from "./test-stages.ts";

const TRANSIENT_PROVIDER_FAULTS = [
  "rate_limited",
  "busy",
  "timeout",
  "unreachable",
  "unavailable",
  "damaged_pack",
];
const TRANSIENT_FAULTS = ["UNAVAILABLE", "INTERNAL", "cloud_rate_limited", "ESTIMATE_STALE"];

/** Whether the same stage may succeed later. */
export const isTransient = ({ code, details }: Failure): boolean =>
  code === "PROVIDER_ERROR"
    ? TRANSIENT_PROVIDER_FAULTS.includes(String(details?.reason))
    : TRANSIENT_FAULTS.includes(code);

const fetched = z.object({ branch: z.string(), commit: z.string(), checkedOut: z.boolean() });

const estimated = z.object({
  estimateId: z.string(),
  commit: z.string(),
  manifestVersion: z.string(),
  offers: z.array(jobOffer),
  reason: z.string().optional(),
  policy: z.object({ id: z.string(), version: z.int() }),
});

const fetchBranch: Stage = async (context) => {
  const { run, call } = context;
  const { branch, commit, checkedOut } = fetched.parse(
    await call("git.transfer", { operation: "fetch", branch: run.branch, operationId: run.id }),
  );
  // The saved files follow what the provider itself has, and never a commit that a payload names.
  const fastForward = checkedOut ? "fast_forward" : await fastForwardTo(branch, commit, context);
  return { stage: "estimate", branch, commit: run.commit ?? commit, fastForward };
};

/** If the saved files cannot be fast-forwarded, the job still runs, since it reads the commit. */
async function fastForwardTo(branch: string, commit: string, { run, call }: StageContext): Promise<string> {
  try {
    const merge = { ref: commit, fastForwardOnly: true, expectedBranch: branch, operationId: run.id };
    return String((await call("git.merge", merge)).outcome);
  } catch (error) {
    if (!(error instanceof CallError) || isTransient(error.failure)) throw error;
    const { code, details } = error.failure;
    return code === "GIT_CONFLICT" ? String(details?.reason) : code;
  }
}

const estimate: Stage = async (context) => {
  const { hook, run, call } = context;
  const { operation, top } = hook.preset;
  const { estimateId, commit, manifestVersion, offers, reason, policy } = estimated.parse(
    await call("jobs.estimate", { operation, top, ref: refOf(run) }),
  );
  const [offer] = offers;
  // A runner may be only restarting.
  if (!offer) throw new CallError("UNAVAILABLE", reason ?? "No runner offers this job.");
  takeCredits(context, offer.credits);
  const terms = { policyId: policy.id, policyVersion: policy.version, manifestVersion };
  return { stage: "submit", commit, submission: { estimateId, offerId: offer.offerId, ...terms } };
};

const submit: Stage = async ({ run, call }) => {
  await call("jobs.submit", { ...run.submission, jobId: run.id });
  return { stage: "wait", jobId: run.id, submission: undefined };
};

const wait: Stage = async ({ run, call }) => {
  const status = await call("jobs.status", { jobId: run.id, waitSeconds: 25 });
  const { settlement, outcome, skipped = [], credits } = z.object(statusFields).parse(status);
  if (settlement === "pending") return {};
  return { stage: "report", credits, verdict: verdictOf(outcome), outcome, skipped: countSkipped(skipped) };
};

/** Fixed words and a count, so that a status holds nothing of the design. */
const STATUSES = {
  passed: { state: "success", description: "Passed." },
  failed: { state: "failure", description: "Did not pass. The details are in Bondpad." },
  unclear: { state: "error", description: "No verdict. Bondpad shows why." },
  not_run: { state: "error", description: "Not run. Bondpad shows why." },
};

function commitStatusOf(run: HookRun) {
  const outcome = outcomeOfRun(run);
  const { state, description } = STATUSES[outcome];
  const words =
    outcome === "passed" && run.skipped
      ? `Passed, ${run.skipped} skipped. Bondpad shows what was left out.`
      : description;
  return { state, description: run.counts ? `${tallyOf(run.counts)}. ${words}` : words };
}

const pageOf = ({ testRunId, jobId }: HookRun) =>
  testRunId ? `tests/runs/${testRunId}` : jobId ? `jobs/${jobId}` : "hooks";

const report: Stage = async ({ hook: { preset, projectId }, run, call }) => {
  const { since, branch, commit } = run;
  if (!preset.commitStatus || !commit) return { stage: "done" };
  const status = {
    ...commitStatusOf(run),
    name: `bondpad/${preset.operation}`,
    url: run.origin + projectUrl({ projectId }, pageOf(run)),
    branch,
  };
  await call("hooks.status", { projectId, since, commit, status });
  return { stage: "done", statusSent: true };
};

const STAGES = { fetch: fetchBranch, estimate, submit, wait, report };
export type StageName = keyof typeof STAGES;

export const stagesOf = ({ operation }: Preset) =>
  operation === "test" ? { ...STAGES, ...TEST_STAGES } : STAGES;
