import { z } from "zod";
import { givenOptions } from "./kinds/options.ts";
import type { JobPlan, Skip, Verdict } from "./protocol/plan.ts";
import { mentionSkipped, skipping, withinLimit } from "./protocol/skipped.ts";

/** `unclear`: it ran, and nothing decides. `not_run`: something that it needs is missing, or it never began. */
export const jobOutcome = z.enum(["passed", "failed", "unclear", "not_run"]);
export type JobOutcome = z.output<typeof jobOutcome>;

export const passedOf = (outcome: JobOutcome): boolean | null =>
  outcome === "passed" || outcome === "failed" ? outcome === "passed" : null;

export interface JobEnding {
  state: "succeeded" | "failed" | "cancelled";
  outcome: JobOutcome;
  skipped?: Skip[];
  summary: string;
  /** Whether a runner spent time on it. */
  charged: boolean;
  /** Whether its result may be cached. */
  repeatable?: boolean;
}

const IGNORED_DUMP = skipping(
  "the scopes and times of dump",
  "This job's runner is of an earlier release, so the waveform is the testbench's own, or else of the whole design. Upgrade the runner, then run the job again.",
);

/** How a job ends, given its runner's verdict. */
export function endingFor(verdict: Verdict, plan: JobPlan): JobEnding {
  const found = verdict.skipped ? verdict : fromOldRunner(verdict, plan);
  const ignoredDump = plan.dumpChoice && found.completed && !found.knowsDumpChoice;
  const skipped = withinLimit([
    ...(found.skipped ?? []),
    ...(ignoredDump ? [IGNORED_DUMP] : []),
    ...ignoredOptions(found, plan),
    ...plan.skipped,
  ]);
  return {
    state: found.completed ? "succeeded" : "failed",
    outcome: outcomeOf(found),
    skipped,
    summary: mentionSkipped(found.summary, skipped),
    charged: found.completed || !found.refused,
    repeatable: found.completed && found.repeatable,
  };
}

function ignoredOptions({ completed, knownOptions = [] }: Verdict, { options, against }: JobPlan): Skip[] {
  const why =
    "This job's runner is of an earlier release, and ran as if this had not been given. Upgrade the runner, then run the job again.";
  return givenOptions({ ...options, against: against?.name })
    .filter((name) => completed && !knownOptions.includes(name))
    .map((name) => skipping(`the argument ${name}`, why));
}

function outcomeOf({ completed, refused, notRun, passed }: Verdict): JobOutcome {
  if (notRun || (refused && !completed)) return "not_run";
  if (!completed || passed === null) return "unclear";
  return passed ? "passed" : "failed";
}

/** A runner of the first release ignores the plan's newer fields, and does not say what it leaves out. */
function fromOldRunner(verdict: Verdict, plan: JobPlan): Verdict {
  const skipped = [oldRunner(plan)];
  const ignored = [
    plan.expect !== undefined && "rtl.expect",
    plan.pathDelays && "rtl.pathDelays",
    plan.otherTops.length > 0 && "the further tops",
    plan.libraries.length + Object.keys(plan.shadowed).length > 0 && "the choice among libraries",
    Object.keys(plan.includes).length > 0 && "the choice among includes",
  ];
  const unchecked = ignored.filter(Boolean).join(" and ");
  if (!verdict.passed || !unchecked) return { ...verdict, skipped };
  const summary = `No verdict: its runner is too old for ${unchecked}. Upgrade the runner. It reported: ${verdict.summary}`;
  return { ...verdict, passed: null, summary, skipped };
}

function oldRunner({ operation }: JobPlan): Skip {
  const shortfall =
    operation === "simulate"
      ? "It judges a log by a rule that can pass a broken design, and ignores rtl.expect, rtl.passOn, further tops, library files, the timescale and data folders."
      : "It does not say which checks it could not run, and ignores library files and data folders.";
  return skipping(
    "checks that an outdated runner lacks",
    `This job's runner is of an earlier release. ${shortfall} Upgrade the runner, then run the job again.`,
  );
}
