import type { JobOptions } from "../../jobs/kinds/options.ts";
import type { Command } from "../../jobs/protocol/plan.ts";
import type { RtlSettings } from "../../rtl/settings.ts";

export const ORIGINS = [
  "testbench",
  "design",
  "cocotb",
  "fusesoc",
  "bender",
  "makefile",
  "sby",
  "bondpad.json",
] as const;

/** One named thing to run. */
export interface Target {
  name: string;
  /** A kind of job. A target that has `needs` may name one that this release lacks. */
  operation: string;
  origin: (typeof ORIGINS)[number];
  top: string | null;
  /** The file that it was found in. */
  path: string | null;
  /** All the settings of its job: the project's own, as far as they apply, with the target's over them. */
  rtl: RtlSettings;
  /** Files or folders whose modules win over others of the same name. */
  paths?: string[];
  /** Without one, the first that is on offer. */
  engine?: string;
  timeoutSeconds?: number;
  command?: Command;
  /** Its kind's own arguments. */
  options?: JobOptions;
  /** What it needs that Bondpad cannot give, such as a vendor's simulator. A run of all targets leaves it out. */
  needs: string[];
  /** What it needs that the project lacks, such as a submodule. It counts as `not_run`, so no run with it passes. */
  lacks: string[];
}

export interface FoundTargets {
  /** In the order of their names, which are unique. */
  targets: Target[];
  /** Those that `bondpad.json` sets to null. */
  hidden: Target[];
  /** What could hold further targets and was not read, each as a sentence. */
  warnings: string[];
}
