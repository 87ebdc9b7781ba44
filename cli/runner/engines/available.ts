import { ENGINE_NAMES } from "../../../shared/jobs/kinds/index.ts";
import { pairOf } from "../../../shared/jobs/protocol/presence.ts";
import { findSandbox, missingProgram } from "../sandbox/programs.ts";
import type { Limits } from "../sandbox/sandbox.ts";
import type { Engine, EngineResult, Job, Run } from "./common/engine.ts";
import * as registry from "./registry.ts";
import { versionOf } from "./versions.ts";

export const ENGINES = Object.entries<Engine>(registry)
  .map(([name, engine]) => ({ ...engine, name }))
  .toSorted((a, b) => ENGINE_NAMES.indexOf(a.name) - ENGINE_NAMES.indexOf(b.name));

export const PROGRAMS = [...new Set(ENGINES.flatMap(({ needs }) => needs))];

/** An engine whose programs this machine has. */
export interface ReadyEngine {
  name: string;
  kinds: string[];
  /** A text that changes whenever something on this machine could change the engine's results. */
  version(): Promise<string>;
  run(job: Job, signal: AbortSignal): Promise<EngineResult>;
}

export const pairsOf = (engines: ReadyEngine[]): string[] =>
  engines.flatMap(({ name, kinds }) => kinds.map((kind) => pairOf(kind, name)));

/** The engines that this machine can run, and what it lacks for the others. */
export async function findEngines(unsandboxed: boolean, limits?: Partial<Limits>) {
  const paths = new Map(PROGRAMS.map((program) => [program, program.find()]));
  const missing = PROGRAMS.filter((program) => !paths.get(program)).map(missingProgram);
  const sandbox = await findSandbox();
  // `unsandboxed` allows a job to run without a sandbox. Where there is one, it is still used.
  const bubblewrap = "advice" in sandbox ? undefined : sandbox;
  if ("advice" in sandbox && !unsandboxed) missing.unshift(sandbox);

  const engines = ENGINES.flatMap(({ name, needs, runs }): ReadyEngine[] => {
    const tools = needs.flatMap((program) => paths.get(program) ?? []);
    if (tools.length < needs.length || (needs.length > 0 && !bubblewrap && !unsandboxed)) return [];
    const byKind = new Map(Object.entries<Run>(runs));
    function run(job: Job, signal: AbortSignal) {
      const ofKind = byKind.get(job.plan.operation);
      if (!ofKind) throw new TypeError("The gateway sent a job that this engine never announced");
      return ofKind(job, signal, { bubblewrap, tools, limits });
    }
    return [{ name, kinds: [...byKind.keys()], version: () => versionOf(tools), run }];
  });
  return { engines, missing };
}
