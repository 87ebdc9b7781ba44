// What a link depends on, by the part that each signal plays.
import type { Expression } from "../logic/syntax.ts";
import { operandsOf } from "../logic/walk.ts";
import { askedBy, type Guard, type Link } from "./links.ts";
import { Reads, signalsWritten } from "./reads.ts";
import type { Scope, Signal } from "./scope.ts";

/** The signals that a link drives, in whole or in part. */
export function writesOf(link: Link): Signal[] {
  if (link.kind === "stop") return link.signals;
  if (link.kind === "input") return [link.port];
  return targetsOf(link).flatMap((target) => signalsWritten(target, link.scope));
}

export const targetsOf = (link: Link): Expression[] =>
  link.kind === "assignment"
    ? [link.assignment.target]
    : link.kind === "output"
      ? [link.target]
      : link.kind === "call"
        ? link.targets
        : [];

/** What gives the value, and what chooses the part of the target that gets it. */
export function valueReads(link: Link): Reads {
  const reads = new Reads();
  const targets = targetsOf(link);
  if (link.kind === "assignment") reads.add(link.assignment.value, link.scope);
  else if (link.kind === "input") reads.add(link.value, link.scope);
  else if (link.kind === "output") reads.signals.add(link.port);
  else if (link.kind === "call")
    for (const each of operandsOf(link.call)) if (!targets.includes(each)) reads.add(each, link.scope);
  for (const target of targets) reads.addIndexes(target, link.scope);
  return reads;
}

const guardReadings = new WeakMap<Guard, Reads>();

export function guardReads(guard: Guard): Reads {
  const known = guardReadings.get(guard);
  if (known) return known;
  const reads = new Reads();
  for (const { value, scope } of askedBy(guard)) reads.add(value, scope);
  guardReadings.set(guard, reads);
  return reads;
}

/** A link's conditions, innermost first. It stops at those in `seen`, to which it adds the others. */
export function guardsOf(link: Link, seen = new Set<Guard>()): Guard[] {
  const guards: Guard[] = [];
  for (let { guard } = link; guard && !seen.has(guard); guard = guard.outer) guards.push(guard);
  for (const guard of guards) seen.add(guard);
  return guards;
}

/** The variables that only count a loop's rounds, from a constant and by a constant. They carry no data. */
export function countersOf(guard: Guard): Signal[] {
  if (guard.kind !== "loop") return [];
  const { scope, statement } = guard;
  if (statement.keyword === "foreach")
    return statement.declarations.flatMap(({ name }) => scope.own(name) ?? []);
  const counting = [...statement.start, ...statement.step].filter((each) => each.kind === "assignment");
  const counters = counting.flatMap(({ target }) => signalsWritten(target, scope));
  const reads = counting.reduce((all, { value }) => all.add(value, scope), new Reads());
  return reads.signals.isSubsetOf(new Set(counters)) ? counters : [];
}

/** The edges at which a link's process runs, such as `posedge clk`. None for combinational logic. */
export function edgesOf({ within }: Link): { edge: string; reads: Reads }[] {
  const read = (scope: Scope) =>
    within?.process.events?.flatMap(({ edge, value }) =>
      edge ? { edge, reads: new Reads().add(value, scope) } : [],
    );
  return (within && read(within.scope)) ?? [];
}
