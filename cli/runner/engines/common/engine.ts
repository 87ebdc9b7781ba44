import type { EngineName, JobPlan, Verdict } from "../../../../shared/jobs/protocol/plan.ts";

export interface Job {
  plan: JobPlan;
  /** The sources, includes and data files, by their paths in the project. */
  files: Map<string, Uint8Array>;
}

export interface Artifact {
  /** Such as `simulation.log`, `waveform.vcd` or `netlist.v`. */
  name: string;
  /** At most `MAX_ARTIFACT_BYTES`. */
  bytes: Uint8Array;
  truncated: boolean;
}

export interface EngineResult extends Verdict {
  artifacts: Artifact[];
}

export interface Engine {
  name: EngineName;
  /** Keeps to `plan.timeoutSeconds`. When `signal` aborts, it stops all that it started, cleans up and rejects. */
  run(job: Job, signal: AbortSignal): Promise<EngineResult>;
}
