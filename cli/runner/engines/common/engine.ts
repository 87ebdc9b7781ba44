import type { ReportOf } from "../../../../shared/jobs/kinds/kind.ts";
import type * as kinds from "../../../../shared/jobs/kinds/registry.ts";
import type { JobPlan, Verdict } from "../../../../shared/jobs/protocol/plan.ts";
import type { Program } from "../../sandbox/programs.ts";
import type { Setup } from "../../sandbox/sandbox.ts";
import type { ProjectBuilds } from "./kept-builds.ts";
import type { Spool } from "./spool.ts";

export interface Job {
  plan: JobPlan;
  /** The sources, includes and data files, by their paths in the project. */
  files: Map<string, Uint8Array>;
  /** The design at `plan.against`, with its own files by their own paths. */
  against?: Job;
  /** Absent if nothing may be kept, since the runner might not hear when to wipe it. */
  builds?: ProjectBuilds;
}

export interface Artifact {
  /** Such as `simulation.log`, `waveform.vcd` or `netlist.v`. */
  name: string;
  /** At most `MAX_ARTIFACT_BYTES`. */
  bytes: Uint8Array;
  truncated: boolean;
  /** The stored form of a whole VCD, of which `bytes` is the start. Whoever takes the result closes it. */
  indexed?: Spool;
}

export interface EngineResult extends Verdict {
  artifacts: Artifact[];
}

type Kinds = typeof kinds;
export type EngineResultOf<Kind extends keyof Kinds> = EngineResult & ReportOf<Kinds[Kind]>;

/** Keeps to `plan.timeoutSeconds`. When `signal` aborts, it stops all that it started, cleans up and rejects. */
export type Run<Result = EngineResult> = (job: Job, signal: AbortSignal, setup: Setup) => Promise<Result>;

export interface Engine {
  /** The programs that it runs. An engine that has any needs the sandbox too, and passes its `setup` to `Sandbox.open`. */
  needs: Program[];
  /** True if it runs a project's own commands, which may use any program here. That needs the sandbox too. */
  usesAllPrograms?: true;
  /** The folders of code that it loads into this process. */
  packages?: () => string[];
  runs: { [Kind in keyof Kinds]?: Run<EngineResultOf<Kind>> };
}

/** How programs say that they got no more memory or processes, which another run may get. */
export const OUT_OF_RESOURCES =
  /std::bad_alloc|\bMemoryError\b|[Cc]annot allocate memory|memory exhausted|: (?:ran )?out of memory|\(\) ran out of memory|Killed signal terminated|fork: .*Resource temporarily unavailable|[Cc]annot fork/;

/** The position of a diagnostic that is about no file. */
export const NOWHERE = { path: null, line: null, column: null };

/** The result of a job that ended with no verdict on the design. */
export function unfinished(summary: string): EngineResult {
  return { completed: false, passed: null, summary, diagnostics: [], artifacts: [] };
}
