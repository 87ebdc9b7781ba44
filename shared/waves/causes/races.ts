// A testbench that changes an input with `=` in the time step of a clock's edge races with that edge.
import { complete } from "../../base/pacer.ts";
import type { Link } from "../../rtl/design/links.ts";
import { Reads } from "../../rtl/design/reads.ts";
import type { Named } from "../../rtl/design/scope.ts";
import type { Run } from "./run.ts";

const MAX_SIGNALS = 40;

/** What a port or an `assign` passes on. Undefined for any other driver. */
function sourcesOf(link: Link): Iterable<Named> | undefined {
  if (link.kind === "output") return [link.port];
  if (link.kind === "input") return new Reads().add(link.value, link.scope).signals;
  if (link.kind !== "assignment" || link.within?.process.kind !== "assign") return undefined;
  return new Reads().add(link.assignment.value, link.scope).signals;
}

/**
 * Whether a signal changes at this time through blocking assignments alone, so that an edge may see the change.
 * It is `unknown` if no source makes the change, as with the inputs of a proof or a cocotb test.
 */
export function raceWith(run: Run, variable: Named, edge: number): "race" | "unknown" | undefined {
  const changes = (each: Named) => run.change({ variable: each, word: "" }, edge)?.time === edge;
  if (!run.design || !changes(variable)) return undefined;
  const signals = new Set([variable]);
  let isAssigned = false;
  for (const signal of signals) {
    for (const link of complete(run.design.driversOf(signal))) {
      const sources = sourcesOf(link);
      const isComputed =
        link.within?.process.kind === "always_comb" || link.within?.process.events?.length === 0;
      if (!sources && (link.kind !== "assignment" || !link.assignment.isBlocking || isComputed))
        return undefined;
      isAssigned ||= !sources;
      for (const source of sources ?? []) if (changes(source)) signals.add(source);
    }
    if (signals.size > MAX_SIGNALS) return undefined;
  }
  return isAssigned ? "race" : "unknown";
}
