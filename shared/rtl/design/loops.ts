import type { Work } from "../../base/pacer.ts";
import type { Signal } from "./scope.ts";
import type { Step } from "./steps.ts";

/** Looks among the steps that a trace took for signals that depend on themselves with no clock between. */
export function* findLoop(taken: Map<Signal, Step[]>): Work<Signal[] | undefined> {
  const edges = new Map<Signal, Signal[]>();
  for (const [signal, steps] of taken) {
    const next = steps.filter(isCombinational).flatMap((step) => {
      // Within one process, a variable is read as earlier statements left it.
      const isOwn = (other: Signal) =>
        step.kind !== "assign" &&
        step.link?.within &&
        taken.get(other)?.some(({ link }) => link?.within === step.link?.within);
      return [...new Set([...step.next, ...step.when])].filter((other) => !isOwn(other));
    });
    edges.set(signal, next);
    yield;
  }
  // Each edge is taken once, so a signal that was left has none to follow again.
  for (const start of edges.keys()) {
    const [path, onPath] = [[start], new Set([start])];
    for (let signal = path.at(-1); signal; signal = path.at(-1)) {
      const next = edges.get(signal)?.pop();
      if (!next) onPath.delete(path.pop() ?? signal);
      else if (onPath.has(next)) return path.slice(path.indexOf(next));
      else {
        path.push(next);
        onPath.add(next);
      }
    }
  }
  return undefined;
}

function isCombinational({ link }: Step): boolean {
  if (!link || (link.kind === "assignment" && link.assignment.isDelayed)) return false;
  // The two directions of an inout are one wire.
  if (!link.within) return "port" in link && link.port.declaration.direction !== "inout";
  const { kind, events } = link.within.process;
  return (
    kind === "assign" ||
    kind === "gate" ||
    kind === "always_comb" ||
    Boolean(events?.every(({ edge }) => !edge))
  );
}
