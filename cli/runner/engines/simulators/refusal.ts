import { RE2JS, RE2JSException } from "re2js";
import { clip } from "../../../../shared/base/text.ts";
import type { JobPlan } from "../../../../shared/jobs/protocol/plan.ts";

const IDENTIFIER = /^[A-Za-z_][\w$]*$/;
const CONTROL = /\p{Cc}/u;

/** Why a plan's text cannot be given to a tool, which would read it as more than a name or a value. */
export function refusal(plan: JobPlan): string | undefined {
  const top = [plan.top, ...plan.otherTops].find((name) => !IDENTIFIER.test(name));
  if (top !== undefined) return `The top ${quote(top)} is not a plain Verilog identifier.`;
  if (!/^[\w/]*$/.test(plan.timescale ?? "")) return "The timescale is not like 1ns/1ps.";
  for (const [kind, values] of Object.entries({ define: plan.defines, parameter: plan.parameters })) {
    for (const [name, value] of Object.entries(values)) {
      if (!IDENTIFIER.test(name)) return `The ${kind} ${quote(name)} is not a plain Verilog identifier.`;
      if (CONTROL.test(value)) return `The value of the ${kind} ${quote(name)} holds a control character.`;
    }
  }
  for (const plusarg of plan.plusargs) {
    if (CONTROL.test(plusarg)) return `The plusarg ${quote(plusarg)} holds a control character.`;
    if (/^\+?verilator\+/.test(plusarg))
      return `The plusarg ${quote(plusarg)} is an option of the simulator.`;
  }
  return patternRefusal(plan);
}

export function patternRefusal(plan: JobPlan): string | undefined {
  for (const setting of ["passPattern", "failPattern"] as const) {
    try {
      RE2JS.compile(plan[setting] ?? "");
    } catch (error) {
      if (!(error instanceof RE2JSException)) throw error;
      return `rtl.${setting} is not an RE2 pattern.`;
    }
  }
  return undefined;
}

const quote = (text: string) => JSON.stringify(clip(text));
