// `waves.find`: the times at which a condition holds, and some signals' values there.
import { z } from "zod";
import type { Work } from "../../base/pacer.ts";
import type { Chosen } from "../choose.ts";
import { signalName, signalNames } from "../name-patterns.ts";
import { timeIn, waveTime } from "../time.ts";
import type { Waveform } from "../waveform.ts";
import { chooseClock, Edges } from "./clock.ts";
import { conditionOf } from "./condition.ts";
import { describeCoverage, noteOf, recordedFrom } from "./coverage.ts";
import { type Search, searchChanges, searchEdges } from "./search.ts";
import { Table, tableFields } from "./table.ts";
import { Meter, type Reading } from "./track.ts";
import { MAX_LENGTH, readWhen } from "./when.ts";

const MOST_SIGNALS = 50;
const DEFAULT_LIMIT = 10;
/** A few seconds. A plain condition takes far less on the largest waveform that is kept. */
const MAX_WORK = 100_000_000;

export const findInput = {
  when: z.string().trim().min(1).max(MAX_LENGTH),
  clock: signalName.optional(),
  from: waveTime.optional(),
  signals: signalNames.optional(),
  limit: z.int().min(1).max(500).optional(),
};

export const findFields = {
  timescale: z.string().nullable(),
  times: z.array(z.int()),
  ...tableFields,
  /** Set if the search reached the end of a waveform that stops before the simulation did. */
  endsEarly: z.literal(true).optional(),
  searchedTo: z.int(),
  nextFrom: z.int().nullable(),
  note: z.string().optional(),
};

export function* findTimes(
  waveform: Waveform,
  request: z.output<z.ZodObject<typeof findInput>>,
  maxWork = MAX_WORK,
): Work<z.output<z.ZodObject<typeof findFields>>> {
  const { when, signals = [], limit = DEFAULT_LIMIT } = request;
  const { timescale, endTime } = waveform;
  const from = timeIn(timescale, request.from ?? 0, "from", "up");
  const condition = yield* conditionOf(waveform, yield* readWhen(when, request.clock !== undefined));
  const clock = request.clock === undefined ? undefined : yield* chooseClock(waveform, request.clock);
  const table = signals.length > 0 ? yield* Table.of(waveform, signals, MOST_SIGNALS) : undefined;

  const meter = new Meter();
  const times: number[] = [];
  const notes = new Set<string>();
  let [reading, hasMore]: [Reading | undefined, boolean] = [undefined, false];
  const search: Search = {
    condition,
    from,
    maxWork,
    *found(time) {
      hasMore = times.length === limit;
      if (table && reading && !hasMore) hasMore = !(yield* table.add(reading, time, clock ? time - 1 : time));
      if (hasMore) return false;
      if (time > 0 && time === reading?.stretch.from)
        notes.add("Where it holds as recording starts or resumes, it may have become true earlier.");
      times.push(time);
      return true;
    },
  };
  let nextFrom: number | undefined;
  for (const stretch of recordedFrom(waveform, from)) {
    reading = { waveform, stretch, meter };
    nextFrom = yield* clock ? searchEdges(reading, search, clock) : searchChanges(reading, search);
    if (nextFrom !== undefined) break;
  }

  if (hasMore) notes.add("There are more: pass nextFrom as from.");
  else if (nextFrom !== undefined)
    notes.add("The search stopped at its limit of work: pass nextFrom as from.");
  else if (clock && times.length === 0 && !(yield* hasEdge(waveform, clock, from, meter)))
    notes.add(`${clock.name} has no rising edge from ${from} on.`);
  if (search.heldBefore) notes.add(`It is already true at ${from}.`);
  if (search.undecidedAt !== undefined)
    notes.add(`Times are left out where a value that it needs is not known, first at ${search.undecidedAt}.`);
  if (/[<>=] *-|(?:<|>=) *0(?![\w.'])/.test(when) && !when.includes("$signed") && isOfBits(search))
    notes.add("Signals count as unsigned, unless in $signed().");
  // That a whole waveform ends where the search did goes without saying.
  const searchedTo = nextFrom === undefined ? endTime : nextFrom - 1;
  const coverage = describeCoverage(waveform, from, Math.max(searchedTo, from));
  const endsEarly = nextFrom === undefined && waveform.stop !== "after_end";
  if (endsEarly) coverage.push("The rest of the simulation was not searched, and may have more.");
  return {
    timescale,
    times,
    ...table?.fields(),
    ...(endsEarly && { endsEarly }),
    searchedTo,
    nextFrom: nextFrom ?? null,
    ...noteOf([...notes, ...coverage, ...(table?.notes() ?? [])]),
  };
}

const isOfBits = ({ condition }: Search) => condition.operands.every(({ chosen }) => !chosen.signal.type);

function* hasEdge(waveform: Waveform, clock: Chosen, from: number, meter: Meter): Work<boolean> {
  for (const stretch of recordedFrom(waveform, from)) {
    if ((yield* new Edges({ waveform, stretch, meter }, clock).first(from)) !== undefined) return true;
  }
  return false;
}
