// What a job's `dump` asked for and did not get. None of it is the design's fault.
import { listSome } from "../../../../shared/base/text.ts";
import type { JobPlan, Skip } from "../../../../shared/jobs/protocol/plan.ts";
import { skipping, someOf } from "../../../../shared/jobs/protocol/skipped.ts";
import { meaningsOf } from "../../../../shared/waves/dump.ts";

/** `known` are the whole names of the design's scopes. */
export function missingScopes({ dumpChoice, top }: JobPlan, known: string[]): Skip[] {
  const names = new Set(known);
  const missing = (dumpChoice?.scopes ?? []).filter(
    (scope) => !meaningsOf(scope, top).some((name) => names.has(name)),
  );
  if (missing[0] === undefined) return [];
  const ancestors = meaningsOf(missing[0], top).flatMap((name) =>
    name.split(".").map((_, length, parts) => parts.slice(0, length).join(".")),
  );
  const parent =
    ancestors.filter((name) => names.has(name)).toSorted((a, b) => b.length - a.length)[0] ?? top;
  const children = [...names].filter(
    (name) => name.startsWith(`${parent}.`) && !/\.|^\$|^bondpad_/.test(name.slice(parent.length + 1)),
  );
  const hint = children.length > 0 ? `has ${listSome(children, 8, 60)}` : "has no scope in it";
  const why = `dump.scopes names an instance or block that the design lacks: ${parent} ${hint}. The verdict does not depend on it.`;
  return [skipping(`the waveform of ${someOf(missing)}`, why)];
}

export const NEVER_RECORDED = skipping(
  "the waveform",
  "Nothing was recorded: the simulation ended before dump.from, or dump.to lies before it. A time without a unit counts in the simulation's precision. The verdict does not depend on it.",
);

export const LATE_TIMES = skipping(
  "the end of the waveform",
  "Its times pass 2^53 units, so the waves tools and the viewer cannot read it from there on, though the file itself is whole. Give the testbench a `timescale, or a coarser precision. The verdict does not depend on it.",
);
