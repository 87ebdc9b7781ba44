// Follows a signal through the source, breadth first.
import { takeFitting } from "../base/response-budget.ts";
import { clip, counted, listSome } from "../base/text.ts";
import type { Design } from "../rtl/design/design.ts";
import { findLoop } from "../rtl/design/loops.ts";
import { mentionedIn } from "../rtl/design/mentions.ts";
import type { Signal } from "../rtl/design/scope.ts";
import { driverSteps, loadSteps, type Step } from "../rtl/design/steps.ts";
import type { Place } from "../rtl/logic/syntax.ts";
import type { Sources } from "./design-files.ts";
import { firstOf } from "./gaps.ts";
import { instancesOf, readLibrary } from "./logic.ts";
import { signalsCalled } from "./trace-start.ts";
import { describe, placeOf, qualified, quoter, type TraceStep } from "./trace-steps.ts";

interface TraceRequest {
  module: string;
  signal: string;
  direction: "drivers" | "loads";
  depth: number;
}

/** The most steps in a result, and the most that a signal beyond the first may bring it to. */
const [MAX_STEPS, USUAL_STEPS] = [100, 40];
/** The most signals that are followed, with each instance's counted apart. */
const MAX_SIGNALS = 500;

export function* traceSignal(sources: Sources, request: TraceRequest) {
  const read = yield* readLibrary(sources);
  const { design, instances } = yield* instancesOf(read, request.module);
  const { warnings } = read;
  const stepsOf = request.direction === "drivers" ? driverSteps : loadSteps;
  const quote = quoter(sources.files);
  const [taken, shown] = [new Map<Signal, Step[]>(), new Set<string>()];
  const [steps, off, left]: [TraceStep[], Set<string>, Set<string>] = [[], new Set(), new Set()];
  let level = signalsCalled(design, instances.slice(0, MAX_SIGNALS + 1), request.module, request.signal);
  const [first] = level;
  for (let depth = 1; depth <= request.depth; depth++) {
    const next = new Set<Signal>();
    for (const [name, signals] of Map.groupBy(level, qualified)) {
      const found: [Signal, Step][] = [];
      for (const signal of signals.filter((each) => !taken.has(each))) {
        if (taken.size >= MAX_SIGNALS || steps.length >= USUAL_STEPS) {
          left.add(name);
          break;
        }
        const own = yield* stepsOf(design, signal);
        taken.set(signal, own.steps);
        for (const step of own.steps) found.push([signal, step]);
        if (depth === 1) for (const at of own.off) off.add(placeOf(at));
      }
      for (const [key, same] of Map.groupBy(found, ([, { kind, at, reason }]) =>
        [name, kind, placeOf(at), reason].join("\n"),
      )) {
        if (steps.length >= MAX_STEPS) left.add(name);
        else if (same[0] && !shown.has(key))
          steps.push(
            describe(
              ...same[0],
              same.map(([, step]) => step),
              depth,
              request.direction,
              quote,
            ),
          );
        shown.add(key);
        for (const [, step] of same) for (const each of step.next.concat(step.when)) next.add(each);
      }
    }
    level = [...next];
  }

  const fitting = takeFitting(steps).taken;
  for (const { module, signal } of steps.slice(fitting.length)) left.add(`${module}:${signal}`);
  if (left.size > 0)
    warnings.push(
      `To stay short, steps of ${counted(left.size, "signal")} are left out. Trace one by itself: ${firstOf([...left])}`,
    );
  for (const at of blocksOff(design, first)) off.add(placeOf(at));
  if (off.size > 0) warnings.push(`The parameters turn off code that names it: ${firstOf([...off])}`);
  const doubts = first ? yield* design.doubtsAbout(first) : [];
  const unread = doubts.filter(
    ({ at }) =>
      !steps.some(({ kind, path, line }) => kind === "stop" && path === at.path && line === at.line),
  );
  if (unread.length > 0)
    warnings.push(
      `Code that could not be read may add steps: ${listSome(
        unread.map(({ at, reason }) => `${placeOf(at)} (${reason})`),
        3,
        300,
      )}`,
    );
  if (request.direction === "loads")
    warnings.push("Concurrent assertions, and modules that a bind adds, are not listed among the loads.");
  const loop = yield* findLoop(taken);
  if (loop)
    warnings.push(
      `A combinational loop, unless it passes through different bits: ${listSome(loop.map(qualified), 10, 200)}`,
    );
  const missing = [...taken.keys()].flatMap(({ scope }) =>
    [...scope.children.values()].filter((child) => child.missing),
  );
  const vhdl = steps.some(({ kind }) => kind === "stop") && missing.length > 0 ? read.vhdl() : undefined;
  for (const name of [...new Set(missing.map(({ moduleName }) => moduleName))].slice(0, 5))
    warnings.push(...[vhdl?.whyMissing(name) ?? []].flat());
  return {
    steps: fitting,
    instances: instances.slice(0, 5).map(({ path }) => clip(path, 300)),
    ...(instances.length > 5 && { totalInstances: instances.length }),
    ...(warnings.length > 0 && { warnings }),
  };
}

function blocksOff(design: Design, signal: Signal | undefined): Place[] {
  const blocks = design.scopes
    .filter(({ instance }) => instance === signal?.scope.instance)
    .flatMap(({ off }) => off);
  return blocks
    .filter((block) => mentionedIn(block).includes(signal?.declaration.name ?? ""))
    .map(({ at }) => at);
}
