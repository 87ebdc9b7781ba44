import { ENGINE_NAMES } from "../../../shared/jobs/kinds/index.ts";
import { pairOf } from "../../../shared/jobs/protocol/presence.ts";
import { findProgram, findSandbox, missingProgram, type Program } from "../sandbox/programs.ts";
import { type Limits, LIMITS } from "../sandbox/sandbox.ts";
import type { ToolFolders } from "../sandbox/tool-folders.ts";
import type { Engine, EngineResult, Job, Run } from "./common/engine.ts";
import { filesOfProgram, whole } from "./common/stamps.ts";
import * as registry from "./registry.ts";
import { filesOfMachine, versionOf } from "./versions.ts";

export const ENGINES = Object.entries<Engine>(registry)
  .map(([name, engine]) => ({ ...engine, name }))
  .toSorted((a, b) => ENGINE_NAMES.indexOf(a.name) - ENGINE_NAMES.indexOf(b.name));

const NEEDED = [...new Set(ENGINES.flatMap(({ needs }) => needs))];
export const PROGRAMS = NEEDED.filter(({ optional }) => !optional);
export const OPTIONAL_PROGRAMS = NEEDED.filter(({ optional }) => optional);
/** No engine runs these, but a command or a terminal may. */
const OTHER_PROGRAMS = ["yosys", "slang", "sby", "ghdl", "nvc"];

/** What a command or a terminal gets, in the order of its PATH. cocotb is first, so that `python3` is its own. */
export function allPrograms(): string[] {
  return [
    ...[...OPTIONAL_PROGRAMS, ...PROGRAMS].map((program) => program.find()),
    ...OTHER_PROGRAMS.map((name) => findProgram(name)),
  ].filter((path) => path !== undefined);
}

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
export async function findEngines(unsandboxed: boolean, limits?: Partial<Limits>, toolFolders?: ToolFolders) {
  const paths = new Map(NEEDED.map((program) => [program, program.find(toolFolders?.folders)]));
  const missing = PROGRAMS.filter((program) => !paths.get(program)).map(missingProgram);
  const sandbox = await findSandbox();
  // `unsandboxed` allows a job to run without a sandbox. Where there is one, it is still used.
  const bubblewrap = "advice" in sandbox ? undefined : sandbox;
  if ("advice" in sandbox && !unsandboxed) missing.unshift(sandbox);

  const settings = [bubblewrap, { ...LIMITS, ...limits }];
  const filesOf = (programs: Program[]) =>
    programs.flatMap((program) => {
      const path = paths.get(program);
      return path ? filesOfProgram(path, program) : [];
    });
  // The engines that run commands see the same machine, and so share one version.
  const forCommands = { bubblewrap, tools: allPrograms(), limits, toolFolders };
  const commandVersion = versionOf(
    () => [...filesOf(NEEDED), ...filesOfMachine(forCommands.tools, toolFolders)],
    [settings, forCommands],
  );

  const engines = ENGINES.flatMap(({ name, needs, usesAllPrograms, packages, runs }): ReadyEngine[] => {
    const tools = needs.flatMap((program) => paths.get(program) ?? []);
    if (tools.length < needs.length || ((needs.length > 0 || usesAllPrograms) && !bubblewrap && !unsandboxed))
      return [];
    const byKind = new Map(Object.entries<Run>(runs));
    function run(job: Job, signal: AbortSignal) {
      const ofKind = byKind.get(job.plan.operation);
      if (!ofKind) throw new TypeError("The gateway sent a job that this engine never announced");
      return ofKind(job, signal, usesAllPrograms ? forCommands : { bubblewrap, tools, limits });
    }
    const version = usesAllPrograms
      ? commandVersion
      : versionOf(() => [...filesOf(needs), ...(packages?.() ?? []).map(whole)], settings);
    return [{ name, kinds: [...byKind.keys()], version, run }];
  });
  return { engines, missing };
}
