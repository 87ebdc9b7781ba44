// What a stage of a hook run is, and what the stages of a job and of the tests share.
import { CallError } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { BRANCHES } from "../../git/objects/names.ts";
import type { JobOutcome } from "../../jobs/outcome.ts";
import type { InboundHook } from "./hooks.ts";
import type { HookRun, HookRuns } from "./runs.ts";

export interface StageContext {
  hook: InboundHook;
  run: HookRun;
  runs: HookRuns;
  /** Runs an action as the hook. Throws the refusal. */
  call: (action: string, args: JsonObject) => Promise<JsonObject>;
}

export type Stage = (context: StageContext) => Promise<Partial<HookRun>>;

export const refOf = ({ commit, branch }: HookRun): string => commit ?? (branch ? BRANCHES + branch : "HEAD");

export const verdictOf = (outcome: JobOutcome | undefined): HookRun["verdict"] =>
  outcome === "passed" || outcome === "failed" ? outcome : "none";

/** Counts a run's price against the daily cap. It never awaits, so two runs cannot both have the last credit. */
export function takeCredits({ hook, run, runs }: StageContext, credits: number): void {
  const { creditsPerDay, operation } = hook.preset;
  const left = creditsPerDay - runs.creditsUsed(hook.id) + run.credits;
  if (credits > left) {
    const message = `This hook has ${left} of its ${creditsPerDay} daily credits left, and ${operation === "test" ? "the tests need" : "the job needs"} ${credits}. Wait, or make a hook with a higher cap.`;
    throw new CallError("INSUFFICIENT_CREDITS", message);
  }
  runs.update(run.id, { credits });
}
