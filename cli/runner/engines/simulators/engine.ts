// Runs a job in a sandbox, and again if the simulation asks for a data file under a name that nobody foresaw.
import { SECOND } from "../../../../shared/base/limits.ts";
import { Sandbox, type Setup } from "../../sandbox/sandbox.ts";
import { namesLike } from "../common/data-links.ts";
import type { EngineResult, Job, Run } from "../common/engine.ts";
import { JobLayout } from "./layout.ts";
import { refusal } from "./refusal.ts";
import { type Simulator, SimulatorRun } from "./run.ts";

const MAX_ATTEMPTS = 5;

export function inSandbox(simulator: Simulator, work: (run: SimulatorRun) => Promise<EngineResult>): Run {
  async function attempt(
    job: Job,
    setup: Setup,
    deadline: number,
    signal: AbortSignal,
    onUnopened: (name: string) => void,
  ) {
    const layout = new JobLayout(job, simulator.prepare);
    const own = Object.entries({ "stubs.sv": job.plan.stubs, ...simulator.files(job.plan, layout) });
    const entries = [...layout.entries, ...own.map(([path, text]) => ({ path, bytes: Buffer.from(text) }))];
    const sandbox = await Sandbox.open(setup, entries, signal);
    try {
      return await work(new SimulatorRun({ job, layout, sandbox, simulator, deadline, onUnopened }));
    } finally {
      await sandbox.close();
    }
  }

  async function run(
    job: Job,
    setup: Setup,
    deadline: number,
    signal: AbortSignal,
    attempts: number,
  ): Promise<EngineResult> {
    const restart = new AbortController();
    let found: Record<string, string> = {};
    function onUnopened(unopened: string): void {
      if (attempts === MAX_ATTEMPTS || restart.signal.aborted) return;
      found = namesLike(job, unopened);
      if (Object.keys(found).length > 0) restart.abort();
    }
    try {
      const result = await attempt(
        job,
        setup,
        deadline,
        AbortSignal.any([signal, restart.signal]),
        onUnopened,
      );
      if (!restart.signal.aborted) return result;
    } catch (error) {
      if (signal.aborted || !restart.signal.aborted) throw error;
    }
    const plan = { ...job.plan, dataNames: { ...found, ...job.plan.dataNames } };
    return run({ ...job, plan }, setup, deadline, signal, attempts + 1);
  }

  return async (job, signal, setup) => {
    const summary = refusal(job.plan);
    if (summary)
      return { completed: false, refused: true, passed: null, summary, diagnostics: [], artifacts: [] };
    return run(job, setup, performance.now() + job.plan.timeoutSeconds * SECOND, signal, 1);
  };
}
