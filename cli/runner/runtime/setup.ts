import { GiB, MiB } from "../../../shared/base/limits.ts";
import { allPrograms } from "../engines/available.ts";
import { findProgram, findSandbox } from "../sandbox/programs.ts";
import { LIMITS, type Limits } from "../sandbox/sandbox.ts";
import type { RuntimeSetup } from "./environment.ts";

export interface RuntimeOptions extends Partial<
  Pick<RuntimeSetup, "shell" | "network" | "maxRuntimes" | "toolFolders">
> {
  unsandboxed: boolean;
  limits?: Partial<Limits>;
}

/** A workspace of 1 GiB needs room for its build too. */
const RUNTIME_LIMITS = { ...LIMITS, diskBytes: 2 * GiB, outputBytes: 256 * MiB };

/** How this machine can hold runtimes, or undefined if it cannot. */
export async function findRuntimeSetup(options: RuntimeOptions): Promise<RuntimeSetup | undefined> {
  const { unsandboxed, limits, shell = ["bash", "--norc"], network = false, maxRuntimes = 8 } = options;
  const sandbox = await findSandbox();
  const bubblewrap = "advice" in sandbox || !findProgram("nsenter") ? undefined : sandbox;
  if (process.platform !== "linux" || (!bubblewrap && !unsandboxed)) return undefined;
  return {
    bubblewrap,
    tools: allPrograms(),
    toolFolders: options.toolFolders,
    limits: { ...RUNTIME_LIMITS, ...limits },
    shell,
    network,
    maxRuntimes,
  };
}
