// Pages of a simulation's waveform: its signals, or their changes.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { formatCount } from "../base/text.ts";
import type { Cursor } from "../call/paging.ts";
import { chooseDeclared } from "./choose.ts";
import { describeEnd, describeUnrecorded, unrecorded } from "./recording.ts";
import { MAX_SIGNALS } from "./stored-form.ts";
import type { StoredWaveform } from "./stored-waveform.ts";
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
const ON_LIMIT = `Only its first ${formatCount(MAX_SIGNALS)} signals are kept, and none with a name over 1,024 characters.`;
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
  waveform: StoredWaveform,
  { signals: names = [], from = 0, to = Infinity }: Request,
  cursor: Cursor,
): Work<z.output<z.ZodObject<typeof waveformFields>>> {
  if (to < from) {
    throw new CallError("INVALID_ARGUMENT", "to is before from. Swap them.", { argument: "to" });
  }
  if (names.length === 0) {
    const sentences = describeUnrecorded(waveform, []);
    if (waveform.contents.lacksSignals === "limit") sentences.push(ON_LIMIT);
    return { ...overview(waveform, sentences), ...(yield* listSignals(waveform, cursor)) };
  }
  const signals = yield* chooseDeclared(waveform, names);
  // The last values of a waveform say nothing of later times.
  if (from > waveform.endTime) {
    const { startTime, endTime, truncated } = overview(waveform, []);
    const message = `${describeEnd(waveform)} Give a from that is no later than ${endTime}.`;
    throw new CallError("INVALID_ARGUMENT", message, { argument: "from", startTime, endTime, truncated });
  }
  const page = yield* listChanges(waveform, { signals, from, to }, cursor);
  const sentences = describeUnrecorded(waveform, page.unrecorded);
  if (signals.some(({ type }) => type === "event")) sentences.push(ON_EVENTS);
  return { ...overview(waveform, sentences), ...page };
}

const overview = ({ timescale, startTime, endTime, stop }: StoredWaveform, sentences: string[]) => ({
  timescale,
  startTime,
  endTime,
  truncated: stop !== "after_end",
  ...(sentences.length > 0 && { note: sentences.join(" ") }),
});

function* listSignals(waveform: StoredWaveform, cursor: Cursor) {
  const first = cursor.position(z.int()) ?? 0;
  const window: z.output<typeof signal>[] = [];
  let index = 0;
  for (const { name, width, type } of waveform.signals()) {
    if (index++ >= first && window.push({ name, width, ...(type && { type }) }) > PAGE_SIZE) break;
    yield;
  }
  const page = cursor.page(window, PAGE_SIZE, (entry) => first + window.indexOf(entry) + 1);
  return { signals: page.entries, nextCursor: page.nextCursor };
}

/** Changes and unrecorded times share the pages, so that no gap goes untold however many there are. */
function* listChanges(waveform: StoredWaveform, query: WaveQuery, cursor: Cursor) {
  // The position is kept off the entries, where it would count against the page's size.
  const positions = new WeakMap<object, WavePosition>();
  const all: WaveEntry[] = [];
  for (const found of waveEntries(waveform, query, cursor.position(position) ?? [OPENING, 0])) {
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
