// Pages of a simulation's waveform: its signals, or their changes.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import type { Cursor } from "../call/paging.ts";
import { describeEnd, describeUnrecorded, type Recording, recordingOf, unrecorded } from "./recording.ts";
import { chooseSignals } from "./signal-names.ts";
import { VcdHeader } from "./vcd.ts";
import {
  OPENING,
  position,
  valueChange,
  waveEntries,
  type WaveEntry,
  type WavePosition,
  type WaveQuery,
} from "./waveform-entries.ts";

const PAGE_SIZE = 200;
const ON_EVENTS = "An event has no value: its entries are the times at which it fired.";

const signal = z.object({ name: z.string(), width: z.int(), type: z.enum(["real", "event"]).optional() });

export const waveformFields = {
  timescale: z.string().nullable(),
  startTime: z.int().nullable(),
  endTime: z.int(),
  truncated: z.boolean(),
  note: z.string().optional(),
  signals: z.array(signal).optional(),
  changes: z.array(valueChange).optional(),
  unrecorded: z.array(unrecorded).optional(),
  nextCursor: z.string().nullable(),
};

interface Request {
  signals?: string[];
  from?: number;
  to?: number;
}

export function* readWaveform(
  vcd: Uint8Array,
  { signals: names = [], from = 0, to = Infinity }: Request,
  cursor: Cursor,
  wasCut = false,
): Work<z.output<z.ZodObject<typeof waveformFields>>> {
  if (to < from) {
    throw new CallError("INVALID_ARGUMENT", "to is before from. Swap them.", { argument: "to" });
  }
  const header = new VcdHeader(vcd);
  if (names.length === 0) {
    const page = yield* listSignals(header, cursor);
    const recording = recordingOf(vcd, header.end, wasCut);
    return { ...overview(header, recording, describeUnrecorded(recording, [])), ...page };
  }
  const signals = yield* chooseSignals(header, names);
  const recording = recordingOf(vcd, header.end, wasCut);
  // The last values of a waveform say nothing of later times.
  if (from > recording.endTime) {
    const { startTime, endTime, truncated } = overview(header, recording, []);
    const message = `${describeEnd(recording)} Give a from that is no later than ${endTime}.`;
    throw new CallError("INVALID_ARGUMENT", message, { argument: "from", startTime, endTime, truncated });
  }
  const page = yield* listChanges(recording, { signals, from, to }, cursor);
  const sentences = describeUnrecorded(recording, page.unrecorded);
  if (signals.some(({ type }) => type === "event")) sentences.push(ON_EVENTS);
  return { ...overview(header, recording, sentences), ...page };
}

const overview = ({ timescale }: VcdHeader, { start, endTime, stop }: Recording, sentences: string[]) => ({
  timescale,
  startTime: start?.time ?? null,
  endTime,
  truncated: stop !== "after_end",
  ...(sentences.length > 0 && { note: sentences.join(" ") }),
});

function* listSignals(header: VcdHeader, cursor: Cursor) {
  const first = cursor.position(z.int()) ?? 0;
  const window: z.output<typeof signal>[] = [];
  let index = 0;
  for (const { name, width, type } of header.variables()) {
    if (index++ >= first && window.length <= PAGE_SIZE) window.push({ name, width, ...(type && { type }) });
    yield;
  }
  const page = cursor.page(window, PAGE_SIZE, (entry) => first + window.indexOf(entry) + 1);
  return { signals: page.entries, nextCursor: page.nextCursor };
}

/** Changes and unrecorded times share the pages, so that no gap goes untold however many there are. */
function* listChanges(recording: Recording, query: WaveQuery, cursor: Cursor) {
  // The position is kept off the entries, where it would count against the page's size.
  const positions = new WeakMap<object, WavePosition>();
  const all: WaveEntry[] = [];
  for (const found of waveEntries(recording, query, cursor.position(position) ?? [OPENING, 0, 0])) {
    yield;
    if (!found) continue;
    positions.set(...found);
    if (all.push(found[0]) > PAGE_SIZE) break;
  }
  const { entries, nextCursor } = cursor.page(all, PAGE_SIZE, (entry) => positions.get(entry));
  return {
    changes: entries.filter((entry) => "value" in entry),
    unrecorded: entries.filter((entry) => "why" in entry),
    nextCursor,
  };
}
