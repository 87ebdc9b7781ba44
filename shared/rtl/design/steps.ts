// One step of a trace in the source: the statements that drive a signal, or those that read it.
import type { Work } from "../../base/pacer.ts";
import type { Place } from "../logic/syntax.ts";
import { countersOf, edgesOf, guardReads, guardsOf, valueReads, writesOf } from "./dependence.ts";
import type { Design } from "./design.ts";
import type { Guard, Link } from "./links.ts";
import type { Signal } from "./scope.ts";

export const STEP_KINDS = [
  "assign",
  "register",
  "always",
  "initial",
  "gate",
  "port",
  "call",
  "condition",
  "clock",
  "external",
  "none",
  "stop",
] as const;

export interface Step {
  kind: (typeof STEP_KINDS)[number];
  at: Place;
  endLine?: number;
  link?: Link;
  /** Why the trace stops, for the kinds `stop`, `none` and `external`. */
  reason?: string;
  /** For drivers what gives the value, and for loads what gets it. */
  next: Signal[];
  /** What its conditions read. */
  when: Signal[];
}

export interface Steps {
  steps: Step[];
  /** The statements that the parameters turn off. */
  off: Place[];
}

/** The most conditions that are followed outwards from one statement. */
const MAX_GUARDS = 500;

const stop = ({ at, reason }: { at: Place; reason: string }, kind: Step["kind"] = "stop"): Step => ({
  kind,
  at,
  reason,
  next: [],
  when: [],
});

function stepOf(link: Link, next: Signal[], when: Signal[] = []): Step {
  const endLine = link.kind === "assignment" ? link.assignment.endLine : undefined;
  return { kind: kindOf(link), at: link.at, endLine, link, next, when };
}

function kindOf(link: Link): Step["kind"] {
  const process = link.within?.process;
  if (!process) return "port";
  if (link.kind !== "assignment") return "call";
  if (process.kind === "assign" || process.kind === "gate") return process.kind;
  if (process.kind === "initial" || process.kind === "final") return "initial";
  return process.events?.some(({ edge }) => edge) ? "register" : "always";
}

/** Ends a list that is empty, or may be short, with the reason. */
function* concluded(
  design: Design,
  signal: Signal,
  { steps, off }: Steps,
  direction: "input" | "output",
): Work<Steps> {
  const { scope, declaration } = signal;
  const { at } = declaration;
  const isPort = scope === scope.instance && declaration.direction !== undefined;
  if (isPort && !scope.parent && (declaration.direction === direction || declaration.direction === "inout")) {
    steps.push(stop({ at, reason: `an ${declaration.direction} of the top module` }, "external"));
  }
  if (steps.length > 0) return { steps, off };
  if (scope.instance.module === undefined)
    return { steps: [stop({ at, reason: "a variable outside any module is not followed" })], off };
  const doubts = yield* design.doubtsAbout(signal);
  const reason = direction === "input" ? "nothing drives it" : "nothing reads it";
  return {
    steps:
      doubts.length > 0 ? doubts.slice(0, 3).map((doubt) => stop(doubt)) : [stop({ at, reason }, "none")],
    off,
  };
}

export function* driverSteps(design: Design, signal: Signal): Work<Steps> {
  const found: Steps = { steps: [], off: [] };
  for (const link of yield* design.driversOf(signal)) {
    yield;
    if (link.isOff) found.off.push(link.at);
    else if (link.kind === "stop") found.steps.push(stop(link));
    else {
      const guards = guardsOf(link);
      const [value, conditions] = [valueReads(link), guards.slice(0, MAX_GUARDS).map(guardReads)];
      const when = new Set(conditions.flatMap(({ signals }) => [...signals]));
      const counters = new Set(guards.flatMap(countersOf));
      found.steps.push(stepOf(link, [...value.signals.difference(counters)], [...when.difference(counters)]));
      const gaps = [value, ...conditions].flatMap((reads) => reads.gaps);
      if (guards.length > MAX_GUARDS)
        gaps.unshift({ at: link.at, reason: `only its ${MAX_GUARDS} nearest conditions are followed` });
      for (const gap of gaps.slice(0, 3)) found.steps.push(stop(gap));
    }
  }
  return yield* concluded(design, signal, found, "input");
}

const readings = new WeakMap<Link, Signal[]>();

/** A trace of loads asks this of the same links for signal after signal. */
function readBy(link: Link): Signal[] {
  const signals = readings.get(link) ?? (link.kind === "stop" ? link.signals : [...valueReads(link).signals]);
  readings.set(link, signals);
  return signals;
}

export function* loadSteps(design: Design, signal: Signal): Work<Steps> {
  const found: Steps = { steps: [], off: [] };
  /** For each condition, the step of the nearest one that reads the signal: itself, or one around it. */
  const nearest = new Map<Guard | undefined, Step | undefined>();
  const seen = new Set<Guard>();
  let clocked: { within?: Link["within"]; isBySignal?: boolean } = {};
  const controls = new Map<Place, Step>();
  const control = (kind: Step["kind"], at: Place, link: Link) => {
    const step = controls.get(at) ?? { kind, at, link, next: [], when: [] };
    if (!controls.has(at)) found.steps.push(step);
    controls.set(at, step);
    return step;
  };
  for (const [index, link] of (yield* design.linksAround(signal)).entries()) {
    if (index % 64 === 0) yield;
    const reads = readBy(link).includes(signal);
    if (link.isOff) {
      if (reads) found.off.push(link.at);
      continue;
    }
    for (const guard of guardsOf(link, seen).toReversed()) {
      const asks = guardReads(guard).signals.has(signal);
      nearest.set(
        guard,
        asks
          ? control("condition", guard.kind === "case" ? guard.statement.at : guard.at, link)
          : nearest.get(guard.outer),
      );
    }
    if (link.within !== clocked.within) {
      clocked = {
        within: link.within,
        isBySignal: edgesOf(link).some((edge) => edge.reads.signals.has(signal)),
      };
    }
    const clock = clocked.isBySignal && link.within && control("clock", link.within.process.at, link);
    const condition = nearest.get(link.guard);
    const written = link.kind !== "stop" && (reads || clock || condition) ? writesOf(link) : [];
    if (reads) found.steps.push(link.kind === "stop" ? stop(link) : stepOf(link, written));
    for (const each of written) for (const step of [condition, clock]) if (step) step.next.push(each);
  }
  return yield* concluded(design, signal, found, "output");
}
