// Runs a job in a sandbox, and again if the simulation asks for a data file under a name that nobody foresaw.
import { SECOND } from "../../../../shared/base/limits.ts";
import type { JobPlan } from "../../../../shared/jobs/protocol/plan.ts";
import { Sandbox, type SandboxEntry } from "../../sandbox/sandbox.ts";
import { namesLike } from "../common/data-links.ts";
import { type EngineResult, type Job, type Run, unfinished } from "../common/engine.ts";
import { JobLayout } from "./layout.ts";
import { refusal } from "./refusal.ts";
import { type Simulator, SimulatorRun } from "./run.ts";

const MAX_ATTEMPTS = 5;

type Perform = (run: SimulatorRun) => Promise<EngineResult>;

/** Chooses what to do once a job's files are laid out, and what more the sandbox must hold for that. */
export type Prepare = (plan: JobPlan, layout: JobLayout) => { perform: Perform; entries?: SandboxEntry[] };

export const inSandbox = (simulator: Simulator, perform: Perform): Run =>
  withPreparation(simulator, () => ({ perform }));

export function withPreparation(simulator: Simulator, prepare: Prepare): Run {
  return async ({ plan, files }, signal, setup) => {
    const summary = refusal(plan);
    if (summary) return { ...unfinished(summary), refused: true };
    const deadline = performance.now() + plan.timeoutSeconds * SECOND;

    async function runOnce(job: Job, stop: AbortSignal, onUnopened: (name: string) => void) {
      const layout = new JobLayout(job, simulator.prepare);
      const own = Object.entries({ "stubs.sv": job.plan.stubs, ...simulator.files(job.plan, layout) });
      const entries = [...layout.entries, ...own.map(([path, text]) => ({ path, bytes: Buffer.from(text) }))];
      const { perform, entries: more = [] } = prepare(job.plan, layout);
      const sandbox = await Sandbox.open(setup, [...entries, ...more], stop);
      try {
        return await perform(new SimulatorRun({ job, layout, sandbox, simulator, deadline, onUnopened }));
      } finally {
        await sandbox.close();
      }
    }

    let { dataNames } = plan;
    for (let attempt = 1; ; attempt++) {
      const job = { files, plan: { ...plan, dataNames } };
      const restart = new AbortController();
      const onUnopened = (name: string) => {
        if (attempt === MAX_ATTEMPTS || restart.signal.aborted) return;
        const found = namesLike(job, name);
        dataNames = { ...found, ...dataNames };
        if (Object.keys(found).length > 0) restart.abort();
      };
      try {
        const result = await runOnce(job, AbortSignal.any([signal, restart.signal]), onUnopened);
        if (!restart.signal.aborted) return result;
      } catch (error) {
        if (signal.aborted || !restart.signal.aborted) throw error;
      }
    }
  };
}
