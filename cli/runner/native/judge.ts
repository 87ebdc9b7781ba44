// The verdict on a simulation. Most testbenches exit 0 whatever happens, so their output counts too.
import { RE2JS } from "re2js";
import type { JobPlan } from "../../../shared/jobs/plan.ts";
import { formatBytes } from "../../../shared/limits.ts";
import { clip } from "../../../shared/text.ts";
import type { Ending, Limits } from "../sandbox/sandbox.ts";

const DEFAULT_FAIL = /\b(?:ERROR|FATAL|FAIL|FAILED)\b/;
const DEFAULT_PASS = /\b(?:PASS|PASSED)\b|success/;

export class Judge {
  readonly #plan: JobPlan;
  readonly #fails: (line: string) => boolean;
  readonly #passes: (line: string) => boolean;
  #failure: string | undefined;
  #pass: string | undefined;

  constructor(plan: JobPlan) {
    this.#plan = plan;
    this.#fails = matcher(plan.failPattern, DEFAULT_FAIL);
    this.#passes = matcher(plan.passPattern, DEFAULT_PASS);
  }

  /** `isError` marks the simulator's own report of an error, which fails whatever the patterns are. */
  read(line: string, isError: boolean): void {
    if (this.#failure !== undefined) return;
    if (isError || this.#fails(line)) this.#failure = quote(line);
    else if (this.#pass === undefined && this.#passes(line)) this.#pass = quote(line);
  }

  verdict(ending: Ending, limits: Limits): { passed: boolean | null; summary: string } {
    if (ending !== 0) {
      const cause = `Failed: the simulation ${describeEnding(ending, this.#plan, limits)}.`;
      if (this.#failure) return { passed: false, summary: `${cause} It printed ${this.#failure}` };
      return { passed: false, summary: ending === "time" ? `${cause} Does it reach $finish?` : cause };
    }
    if (this.#failure) return { passed: false, summary: `Failed: ${this.#failure}` };
    if (this.#pass) return { passed: true, summary: `Passed: ${this.#pass}` };
    const summary =
      "No verdict: the simulation ended, and no line says that it passed or failed. Print PASS or FAIL, or set rtl.passPattern and rtl.failPattern.";
    return { passed: null, summary };
  }
}

export function describeEnding(ending: Ending, plan: JobPlan, limits: Limits): string {
  if (ending === "time") return `timed out after ${plan.timeoutSeconds} s`;
  if (ending === "output") return `was stopped after ${formatBytes(limits.outputBytes)} of output`;
  return ending === "lost" ? "ended its own sandbox" : `exited with status ${ending}`;
}

const quote = (line: string) => `"${clip(line.trim(), 300)}"`;

function matcher(pattern: string | undefined, byDefault: RegExp): (line: string) => boolean {
  const compiled = pattern === undefined ? byDefault : RE2JS.compile(pattern);
  return (line) => compiled.test(line);
}
