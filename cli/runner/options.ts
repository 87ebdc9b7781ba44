import { MiB } from "../../shared/base/limits.ts";
import { findRuntimeSetup } from "./runtime/setup.ts";
import type { ToolFolders } from "./sandbox/tool-folders.ts";

/** The flags that `runner` and `serve` share. */
export interface RunnerOptions {
  unsandboxed?: boolean;
  slots?: number;
  tools?: string[];
  shell?: string;
  allowNetwork?: boolean;
  runtimes?: number;
  diskMib?: number;
  processes?: number;
  outputMib?: number;
}

export function runtimeSetupFor(options: RunnerOptions, toolFolders: ToolFolders) {
  const { unsandboxed = false, shell, allowNetwork, runtimes, diskMib, processes, outputMib } = options;
  return findRuntimeSetup({
    unsandboxed,
    toolFolders,
    shell: shell?.split(" ").filter(Boolean),
    network: allowNetwork,
    maxRuntimes: runtimes,
    limits: {
      ...(diskMib && { diskBytes: diskMib * MiB }),
      ...(outputMib && { outputBytes: outputMib * MiB }),
      ...(processes && { processes }),
    },
  });
}
