import { type Failure, settle, unwrap } from "../../base/errors.ts";
import { HOUR, SECOND } from "../../base/limits.ts";
import { logFault } from "../../base/log.ts";
import type { Catalog } from "../../call/catalog.ts";
import type { Env } from "../../call/env.ts";
import { invoke } from "../../call/invoke.ts";
import type { Scheduler } from "../../storage/timers.ts";
import { hookCaller, type InboundHooks } from "./hooks.ts";
import type { HookRun, HookRuns } from "./runs.ts";
import type { StageContext } from "./stage.ts";
import { isTransient, type StageName, stagesOf } from "./stages.ts";

/** How soon a stage that a crash has cut off is begun again. */
const WATCHDOG_DELAY = 5 * SECOND;
const FIRST_RETRY = 5 * SECOND;
const MAX_ATTEMPTS = 8;

interface Parts {
  env: Env;
  catalog: Catalog;
  timers: Scheduler<"advanceHookRun">;
  hooks: InboundHooks;
  runs: HookRuns;
}

/** Takes runs from stage to stage. A timer only starts a stage, so a slow one holds up no other timer. */
export class HookDriver {
  readonly #parts: Parts;
  readonly #busyRuns = new Set<string>();
  /** Two fetches at once could leave `origin/<branch>` at the older commit. */
  readonly #fetchingProjects = new Set<string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  wake(runId: string): void {
    const { timers, hooks, runs } = this.#parts;
    const run = runs.find(runId);
    if (!run || run.stage === "done") return;
    const wakeAt = (time: number) => timers.schedule("advanceHookRun", time, runId);
    if (run.notBefore > Date.now()) return wakeAt(run.notBefore);
    wakeAt(Date.now() + WATCHDOG_DELAY);
    if (this.#busyRuns.has(runId)) return;

    const hook = hooks.get(run.hookId);
    const fetches = run.stage === "fetch";
    if (fetches && this.#fetchingProjects.has(hook.projectId)) return wakeAt(Date.now() + SECOND / 2);
    if (fetches) this.#fetchingProjects.add(hook.projectId);
    this.#busyRuns.add(runId);
    void this.#advance(run.stage, { hook, run, runs, call: this.#callsOf(hook.organizationId, run) })
      .then(() => wakeAt(Date.now()))
      .catch((error: unknown) => logFault(error, { task: "advanceHookRun" }))
      .finally(() => {
        this.#busyRuns.delete(runId);
        if (fetches) this.#fetchingProjects.delete(hook.projectId);
      });
  }

  async #advance(stage: StageName, context: StageContext): Promise<void> {
    const { hook, run, runs } = context;
    const outcome = await settle(run.id, () => stagesOf(hook.preset)[stage](context));
    if (outcome.error) return runs.update(run.id, afterFailure(run, outcome.error));
    // Estimating and submitting share their attempts, since a stale estimate leads from one back to the other.
    const attempts = stage === "estimate" ? run.attempts : 0;
    runs.update(run.id, { ...outcome.value, attempts, problem: whyNoVerdict(run) });
  }

  #callsOf(organizationId: string, { hookId, origin, since }: HookRun): StageContext["call"] {
    const { env, catalog } = this.#parts;
    return async (name, args) => {
      const caller = hookCaller(env, organizationId, hookId, origin);
      const tool = catalog.findTool(name);
      const sent = tool ? { ...args, generation: since.generation } : args;
      // The delivery has already counted once against the connection's rate, for all of its calls.
      return unwrap(await invoke(caller, tool ?? catalog.internal(name), sent, { recheck: true }));
    };
  }
}

/** The reason why a run has no verdict. It is kept, whether or not sending the commit status then fails. */
const whyNoVerdict = (run: HookRun) => (run.verdict === "none" ? run.problem : undefined);

function afterFailure(run: HookRun, failure: Failure): Partial<HookRun> {
  const { code, message, details, applied } = failure;
  const problem = whyNoVerdict(run) ?? { code, message };
  const attempts = run.attempts + 1;
  if (isTransient(failure) && attempts < MAX_ATTEMPTS) {
    const asked = Math.min(Number(details?.retryAfterSeconds ?? 0) * SECOND, HOUR);
    return {
      stage: code === "ESTIMATE_STALE" ? "estimate" : run.stage,
      attempts,
      notBefore: Date.now() + Math.max(FIRST_RETRY * 2 ** run.attempts, asked),
      problem,
    };
  }
  if (run.stage === "report") return { stage: "done", problem };
  return {
    // A commit that the project's source lacks has no place there for a status.
    stage: code === "NOT_FOUND" ? "done" : "report",
    verdict: "none",
    credits: run.jobId || run.testRunId || applied === "maybe" ? run.credits : 0,
    attempts: 0,
    problem,
  };
}
