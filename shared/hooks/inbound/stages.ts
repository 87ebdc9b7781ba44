// The stages of a hook run. Each can be repeated after a crash, and returns what it found and which stage is
// next.
import { z } from "zod";
import { projectUrl } from "../../base/console-urls.ts";
import { CallError, type Failure } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { BRANCHES } from "../../git/objects/names.ts";
import { jobOffer } from "../../jobs/estimates.ts";
import { countSkipped } from "../../jobs/protocol/skipped.ts";
import { statusFields } from "../../jobs/status.ts";
import type { InboundHook } from "./hooks.ts";
import { type HookRun, type HookRuns, outcomeOfRun } from "./runs.ts";

export interface StageContext {
  hook: InboundHook;
  run: HookRun;
  runs: HookRuns;
  /** Runs an action as the hook. Throws the refusal. */
  call: (action: string, args: JsonObject) => Promise<JsonObject>;
}

type Stage = (context: StageContext) => Promise<Partial<HookRun>>;

const TRANSIENT_PROVIDER_FAULTS = ["rate_limited", "timeout", "unreachable", "unavailable", "damaged_pack"];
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

const estimate: Stage = async ({ hook, run, runs, call }) => {
  const { operation, top, creditsPerDay } = hook.preset;
  const ref = run.commit ?? (run.branch ? BRANCHES + run.branch : "HEAD");
  const { estimateId, commit, manifestVersion, offers, reason, policy } = estimated.parse(
    await call("jobs.estimate", { operation, top, ref }),
  );
  const [offer] = offers;
  // A runner may be only restarting.
  if (!offer) throw new CallError("UNAVAILABLE", reason ?? "No runner offers this job.");
  const left = creditsPerDay - runs.creditsUsed(hook.id) + run.credits;
  if (offer.credits > left) {
    const message = `This hook has ${left} of its ${creditsPerDay} daily credits left, and the job needs ${offer.credits}. Wait, or make a hook with a higher cap.`;
    throw new CallError("INSUFFICIENT_CREDITS", message);
  }
  // Taken before anything awaits, so that two runs cannot both have the last credit.
  runs.update(run.id, { credits: offer.credits });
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
  const verdict = outcome === "passed" || outcome === "failed" ? outcome : "none";
  return { stage: "report", credits, verdict, outcome, skipped: countSkipped(skipped) };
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
  if (outcome !== "passed" || !run.skipped) return STATUSES[outcome];
  return {
    ...STATUSES.passed,
    description: `Passed, ${run.skipped} skipped. Bondpad shows what was left out.`,
  };
}

const report: Stage = async ({ hook: { preset, projectId }, run, call }) => {
  const { since, branch, commit, jobId } = run;
  if (!preset.commitStatus || !commit) return { stage: "done" };
  const status = {
    ...commitStatusOf(run),
    name: `bondpad/${preset.operation}`,
    url: run.origin + projectUrl({ projectId }, jobId ? `jobs/${jobId}` : "hooks"),
    branch,
  };
  await call("hooks.status", { projectId, since, commit, status });
  return { stage: "done", statusSent: true };
};

export const STAGES = { fetch: fetchBranch, estimate, submit, wait, report };
