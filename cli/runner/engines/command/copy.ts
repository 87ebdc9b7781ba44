// The copy of the project that a command runs on, laid out so that nothing committed can stand for its result.
import { basename } from "node:path/posix";
import { globMatcher } from "../../../../shared/base/glob.ts";
import { MINUTE } from "../../../../shared/base/limits.ts";
import { asBuffer, decode } from "../../../../shared/base/text.ts";
import type { JobPlan } from "../../../../shared/jobs/protocol/plan.ts";
import type { SandboxEntry } from "../../sandbox/sandbox.ts";
import type { Job } from "../common/engine.ts";
import { madeFiles, MAKEFILE } from "./made-files.ts";

export type PlannedCommand = NonNullable<JobPlan["command"]>;

export const PROJECT = "project";
/** A file beside the project that is newer than all of the copy, and older than all that the command writes. */
export const START = "start";

const VERILATED =
  /(?:^|\/)(?:obj_dir|sim_build)[^/]*\/(?:.*\/)?(?:V|verilated)\w*(?:\.(?:cpp|h|mk|[aod]|dat))?$/;
const COMPILED_BY_ICARUS = /^(?:#!.*\n)?:ivl_version /;
const RESULT = /\.(?:log|xml|vcd|fst|ghw|rpt|res|results?|ok|pass|passed|done|stamp|diff)$/i;

/** Whether a file is what a test leaves, and not what it is compared with. */
export const isTestOutput = (path: string): boolean =>
  RESULT.test(path) && !/gold|expect|(?<![a-z])(?:exp|ref|reference|good)(?![a-z])/i.test(path);

/**
 * Git keeps no times, and make rebuilds only what is older than its inputs. So files are dated by their
 * kind, each older than the kinds that it is usually made from. This is the order, oldest first.
 */
const KINDS = [
  RESULT,
  /\.(?:out|vvp|exe)$|(?:^|\/)[^./]+$/i,
  /\.(?:hex|mem|bin|mif|coe|vmem)$/i,
  /\.(?:elf|a|so|cf)$/i,
  /\.o$/i,
  // Anything else.
  undefined,
  /\.(?:v|vh)$/i,
  /\.(?:sv|svh|vhdl?|s|asm)$/i,
  /\.(?:c|cc|cpp|cxx|h|hpp|rs|ld|lds|f)$/i,
  /\.(?:py|pl|rb|sh|tcl|scala|bsv|tlv|ys|m4|j2|tpl|in|ya?ml|toml|rdl)$/i,
];

export function makefilesOf({ files }: Job): string[] {
  return [...files].flatMap(([path, bytes]) => (MAKEFILE.test(path) ? [decode(bytes)] : []));
}

/** `stale` names the committed results and simulator builds, which the copy lacks. */
export function copyOf(job: Job, { results, executables, links }: PlannedCommand) {
  const isResult = results === undefined ? () => false : globMatcher(results);
  const [isExecutable, isLink] = [new Set(executables), new Set(links)];
  const made = madeFiles(job);
  const start = Date.now() - MINUTE;
  const entries: SandboxEntry[] = [{ path: PROJECT }, { path: START, bytes: Buffer.alloc(0), time: start }];
  const stale: string[] = [];
  for (const [path, bytes] of job.files) {
    const inCopy = `${PROJECT}/${path}`;
    if (isResult(path) || isBuiltSimulator(path, bytes)) {
      stale.push(path);
      entries.push({ path: inCopy.slice(0, inCopy.lastIndexOf("/")) });
    } else if (isLink.has(path)) entries.push({ path: inCopy, link: decode(bytes) });
    else {
      const age = KINDS.length - (made.names.has(basename(path)) || made.paths.has(path) ? -1 : kindOf(path));
      entries.push({ path: inCopy, bytes, executable: isExecutable.has(path), time: start - age * MINUTE });
    }
  }
  return { entries, stale, made: made.paths };
}

function kindOf(path: string): number {
  if (MAKEFILE.test(path)) return KINDS.length - 1;
  const kind = KINDS.findIndex((pattern) => pattern?.test(path));
  return kind < 0 ? KINDS.indexOf(undefined) : kind;
}

const isBuiltSimulator = (path: string, bytes: Uint8Array) =>
  VERILATED.test(path) || COMPILED_BY_ICARUS.test(asBuffer(bytes).toString("latin1", 0, 500));
