// The stages that a hook has in place of a job's when it runs the tests.
import { z } from "zod";
import { CallError } from "../../base/errors.ts";
import { NO_RUNNER } from "../../tests/choose.ts";
import { creditsRequired, runReport, withAllResults } from "../../tests/overall.ts";
import { gapsOf, outcomeOfTests } from "../../tests/tally.ts";
import { refOf, type Stage, takeCredits, verdictOf } from "./stage.ts";

const listed = z.object({ targets: z.array(z.object({ needs: z.array(z.string()) })) });

/** A run would leave every target out at once, though the runner may be only restarting. */
const awaitRunner: Stage = async ({ run, call }) => {
  const { targets } = listed.parse(await call("tests.list", { ref: refOf(run) }));
  if (targets.some(({ needs }) => needs.includes(NO_RUNNER)))
    throw new CallError("UNAVAILABLE", "No runner is connected. Start one with `bondpad runner`.");
  return { stage: "submit" };
};

/**
 * Offers the credits that it holds, at first none. A refusal names the price, which it takes from the daily
 * cap before it tries again. A refusal leaves no receipt, so the one `operationId` starts one run.
 */
const start: Stage = async (context) => {
  const { hook, run, call } = context;
  const request = { targets: hook.preset.targets, ref: refOf(run), maxCredits: run.credits };
  try {
    const started = runReport.parse(
      await call("tests.run", { ...request, operationId: run.id, waitSeconds: 0 }),
    );
    return { stage: "wait", testRunId: started.runId, commit: started.commit, credits: started.credits };
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    // The commit was found in the last stage. What is missing is a target, and that deserves a status.
    if (error.failure.code === "NOT_FOUND") throw new CallError("INVALID_ARGUMENT", error.message);
    const required = creditsRequired(error.failure) ?? 0;
    if (required <= run.credits) throw error;
    takeCredits(context, required);
    return {};
  }
};

const wait: Stage = async ({ run, call }) => {
  const first = runReport.parse(await call("tests.result", { runId: run.testRunId, waitSeconds: 25 }));
  if (first.state === "running") return {};
  const whole = await withAllResults(first, (args) => call("tests.result", args));
  const outcome = outcomeOfTests(whole);
  return {
    stage: "report",
    verdict: verdictOf(outcome),
    outcome,
    skipped: gapsOf(whole),
    counts: whole.counts,
  };
};

export const TEST_STAGES = { estimate: awaitRunner, submit: start, wait };
