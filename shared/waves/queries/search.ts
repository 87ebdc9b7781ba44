// Searches one recorded stretch for a condition. It goes from change to change of the signals that decide it.
import type { Work } from "../../base/pacer.ts";
import type { Chosen } from "../choose.ts";
import { Edges } from "./clock.ts";
import type { Condition } from "./condition.ts";
import { Probe } from "./probe.ts";
import type { Reading } from "./track.ts";

export interface Search {
  condition: Condition;
  from: number;
  /** The work after which it stops. */
  maxWork: number;
  /** Takes a time that was found, and says whether to go on. */
  found(time: number): Work<boolean>;
  /** The first time at which a value that would decide the condition is not known. */
  undecidedAt?: number;
  /** Whether it became true before `from`, and still is. */
  heldBefore?: boolean;
}

/** Each search gives the time from which to go on, or undefined if it reached the stretch's end. */
type Rest = Work<number | undefined>;

/** The times at which the condition becomes true. */
export function* searchChanges(reading: Reading, search: Search): Rest {
  const { stretch, meter } = reading;
  const { test, operands } = search.condition;
  const probe = new Probe(reading, operands);
  let held = false;
  for (let time = Math.max(search.from - 1, stretch.from); time <= stretch.to;) {
    if (meter.isDue()) yield;
    if (meter.spent > search.maxWork && time > search.from) return time;
    const truth = probe.try(test, time, Math.max(time - 1, stretch.from)) ?? (yield* probe.catchUp(test));
    // `$rose` and its kin are true only in the instant of a change.
    const after = probe.sawChange ? (probe.try(test, time, time) ?? (yield* probe.catchUp(test))) : truth;
    if (time >= search.from) {
      if (truth === "?") search.undecidedAt ??= time;
      if (truth === "1" && held && time === search.from) search.heldBefore = true;
      if (truth === "1" && !held && !(yield* search.found(time))) return time;
    }
    held = truth === "1" && after === "1";
    time = time < search.from || (after !== truth && after !== "0") ? time + 1 : probe.until;
  }
  return undefined;
}

/** The rising edges just before which the condition holds. */
export function searchEdges(reading: Reading, search: Search, clock: Chosen): Rest {
  const looksBack = search.condition.operands.some((operand) => operand.looksBack);
  return (looksBack ? edgeByEdge : whereItHolds)(reading, search, new Edges(reading, clock));
}

/** Reads the clock only while the condition holds. */
function* whereItHolds(reading: Reading, search: Search, edges: Edges): Rest {
  const { stretch, meter } = reading;
  const { test, operands } = search.condition;
  const probe = new Probe(reading, operands);
  for (let time = Math.max(search.from, stretch.from + 1); time <= stretch.to; time = probe.until + 1) {
    if (meter.isDue()) yield;
    if (meter.spent > search.maxWork && time > search.from) return time;
    const truth = probe.try(test, time - 1, time - 1) ?? (yield* probe.catchUp(test));
    if (truth !== "1" && (truth !== "?" || search.undecidedAt !== undefined)) continue;
    const to = Math.min(probe.until, stretch.to);
    let edge = yield* edges.first(time, to);
    if (truth === "?") search.undecidedAt = edge;
    else
      for (; edge !== undefined; edge = yield* edges.first(edge + 1, to))
        if (!(yield* search.found(edge))) return edge;
  }
  return undefined;
}

/** Before the first edge, the earlier values are those with which the recording starts. */
function* edgeByEdge(reading: Reading, search: Search, edges: Edges): Rest {
  const { stretch, meter } = reading;
  const { test, operands } = search.condition;
  const probe = new Probe(reading, operands);
  let previous: number | undefined;
  let truth = "0";
  for (let edge = yield* edges.first(search.from); edge !== undefined;) {
    if (meter.isDue()) yield;
    if (meter.spent > search.maxWork && edge > search.from) return edge;
    previous ??= (yield* edges.lastBefore(edge)) ?? stretch.from + 1;
    if (probe.sawChange || edge > probe.until)
      truth = probe.try(test, edge - 1, previous - 1) ?? (yield* probe.catchUp(test));
    if (truth === "?") search.undecidedAt ??= edge;
    if (truth === "1" && !(yield* search.found(edge))) return edge;
    previous = probe.hasSkipped ? undefined : edge;
    edge = yield* edges.first((previous ?? probe.until) + 1);
  }
  return undefined;
}
