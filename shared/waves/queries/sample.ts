// `waves.sample`: signals' values at one time or before a clock's edges, and without a time, their names.
import { z } from "zod";
import { invalidArgument } from "../../base/errors.ts";
import { cursor as cursorField, nextCursor } from "../../base/fields.ts";
import type { Work } from "../../base/pacer.ts";
import type { Cursor } from "../../call/paging.ts";
import { signalName, signalNames } from "../name-patterns.ts";
import { timeIn, type WaveTime, waveTime } from "../time.ts";
import type { Waveform } from "../waveform.ts";
import { chooseClock, Edges } from "./clock.ts";
import { describeCoverage, noteOf, recordedFrom } from "./coverage.ts";
import { listNames } from "./names.ts";
import { Table, tableFields } from "./table.ts";
import { Meter } from "./track.ts";

const SIGNALS_AT_ONE_TIME = 200;
const SIGNALS_AT_EDGES = 50;
const DEFAULT_EDGES = 16;
const ROWS_IN_PAGE = 500;
/** Each gap costs a seek, so a page ends after this much work even if it has few rows. */
const MAX_WORK = 100_000_000;

export const sampleInput = {
  signals: signalNames.optional(),
  at: waveTime.optional(),
  clock: signalName.optional(),
  from: waveTime.optional(),
  count: z.int().min(1).max(100_000).optional(),
  cursor: cursorField.optional(),
};

export const sampleFields = {
  timescale: z.string().nullable(),
  endTime: z.int(),
  ...tableFields,
  scopes: z.array(z.string()).optional(),
  note: z.string().optional(),
  nextCursor,
};

type Request = z.output<z.ZodObject<typeof sampleInput>>;

export function* sampleWaveform(
  waveform: Waveform,
  request: Request,
  cursor: Cursor,
): Work<z.output<z.ZodObject<typeof sampleFields>>> {
  const { signals = [], at, clock } = checked(request);
  const { timescale, endTime } = waveform;
  if (at === undefined && clock === undefined) {
    const { fields, notes } = yield* listNames(waveform, signals, cursor);
    return {
      timescale,
      endTime,
      ...fields,
      ...noteOf([...notes, ...describeCoverage(waveform, 0, endTime)]),
    };
  }
  const table = yield* Table.of(waveform, signals, clock ? SIGNALS_AT_EDGES : SIGNALS_AT_ONE_TIME);
  const { notes, next } = clock
    ? yield* atEdges(waveform, table, { ...request, clock }, cursor)
    : yield* atTime(waveform, table, at ?? 0);
  return { timescale, endTime, ...table.fields(), ...noteOf([...notes, ...table.notes()]), nextCursor: next };
}

function checked(request: Request): Request {
  const { signals = [], at, clock, from, count } = request;
  if (clock !== undefined && at !== undefined)
    throw invalidArgument("at", "Give at for one time, or clock with from for its edges, but not both.");
  if (clock === undefined && (from ?? count) !== undefined)
    throw invalidArgument("clock", "from and count need a clock. For the values at one time, give at.");
  if (signals.length === 0 && (at ?? clock) !== undefined)
    throw invalidArgument(
      "signals",
      "Give signals, as names or globs. To list them, leave out at and clock.",
    );
  return request;
}

function* atTime(waveform: Waveform, table: Table, at: WaveTime) {
  const time = timeIn(waveform.timescale, at, "at");
  const [stretch] = recordedFrom(waveform, time);
  if (stretch && stretch.from <= time)
    yield* table.add({ waveform, stretch: { from: time, to: time }, meter: new Meter() }, time, time);
  return { notes: describeCoverage(waveform, time, time), next: null };
}

function* atEdges(waveform: Waveform, table: Table, request: Request & { clock: string }, cursor: Cursor) {
  const clock = yield* chooseClock(waveform, request.clock);
  const [from, count] = cursor.position(z.tuple([z.int(), z.int()])) ?? [
    timeIn(waveform.timescale, request.from ?? 0, "from", "up"),
    request.count ?? DEFAULT_EDGES,
  ];
  const { rows } = table;
  const pageBefore = (time: number) => ({
    notes: describeCoverage(waveform, from, Math.max(time - 1, from)),
    next: rows.length < count ? cursor.seal([time, count - rows.length]) : null,
  });
  const meter = new Meter();
  for (const stretch of recordedFrom(waveform, from)) {
    if (meter.spent > MAX_WORK) return pageBefore(stretch.from);
    const reading = { waveform, stretch, meter };
    const edges = new Edges(reading, clock);
    for (let edge = yield* edges.first(from); edge !== undefined; edge = yield* edges.first(edge + 1)) {
      if (!(yield* table.add(reading, edge, edge - 1))) return pageBefore(edge);
      if (rows.length === Math.min(count, ROWS_IN_PAGE)) return pageBefore(edge + 1);
    }
  }
  const end = `${clock.name} has no ${rows.length > 0 ? "later rising edge" : `rising edge from ${from} on`}.`;
  return { notes: [end, ...describeCoverage(waveform, from, Infinity)], next: null };
}
