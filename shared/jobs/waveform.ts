// Pages of a simulation's waveform: its signals, or their changes.
import { distance } from "fastest-levenshtein";
import { z } from "zod";
import type { Cursor } from "../continuation.ts";
import { CallError } from "../errors.ts";
import { clip, formatCount } from "../text.ts";
import { changesOf, Header, lastTime, type Variable } from "./vcd.ts";

const PAGE_SIZE = 200;
const MAX_WIDTH = 16_384;
const NEAR_NAMES = 5;

const change = z.object({ time: z.int(), signal: z.string(), value: z.string(), hex: z.string().optional() });

export const waveformFields = {
  timescale: z.string().nullable(),
  endTime: z.int(),
  signals: z.array(z.object({ name: z.string(), width: z.int() })).optional(),
  changes: z.array(change).optional(),
  nextCursor: z.string().nullable(),
};

/** Where to read on: an offset, the time there, and how many entries from there were given already. */
const position = z.tuple([z.int(), z.int(), z.int()]);
type Position = z.output<typeof position>;
/** The offset of the values at `from`, which come from no one place in the file. */
const OPENING = -1;

interface Request {
  signals?: string[];
  from?: number;
  to?: number;
}

export function readWaveform(
  vcd: Uint8Array,
  { signals = [], from = 0, to = Infinity }: Request,
  cursor: Cursor,
): z.output<z.ZodObject<typeof waveformFields>> {
  if (to < from) {
    throw new CallError("INVALID_ARGUMENT", "to is before from. Swap them.", { argument: "to" });
  }
  const header = new Header(vcd);
  const endTime = lastTime(vcd);
  if (signals.length === 0) {
    const page = listSignals(header, cursor);
    return { timescale: header.timescale, endTime, ...page };
  }
  const chosen = choose(header, signals);
  // The last values of a waveform that was cut say nothing of later times.
  if (from > endTime) {
    const message = `The waveform ends at ${endTime}. Give a from that is no later.`;
    throw new CallError("INVALID_ARGUMENT", message, { argument: "from", endTime });
  }
  const resume = cursor.position(position) ?? [OPENING, 0, 0];
  const entries = entriesOf(vcd, header.end, chosen, from, to, resume).drop(resume[2]);
  // The position is kept off the entries, where it would count against the page's size.
  const positions = new WeakMap<object, Position>();
  const changes = entries.map(([entry, next]) => {
    positions.set(entry, next);
    return entry;
  });
  const page = cursor.page(changes, PAGE_SIZE, (entry) => positions.get(entry));
  return { timescale: header.timescale, endTime, changes: page.entries, nextCursor: page.nextCursor };
}

function listSignals(header: Header, cursor: Cursor) {
  const first = cursor.position(z.int()) ?? 0;
  const window: { name: string; width: number }[] = [];
  let index = 0;
  for (const { name, width } of header.variables()) {
    if (index++ >= first && window.length <= PAGE_SIZE) window.push({ name, width });
  }
  const page = cursor.page(window, PAGE_SIZE, (entry) => first + window.indexOf(entry) + 1);
  return { signals: page.entries, nextCursor: page.nextCursor };
}

/** The variable that each name means: its whole name, else the one name that ends with it. */
function choose(header: Header, names: string[]): Variable[] {
  const exact = new Map<string, Variable>();
  const endings = new Map(names.map((name): [string, Variable[]] => [name, []]));
  for (const variable of header.variables()) {
    const { name } = variable;
    if (endings.has(name) && !exact.has(name)) exact.set(name, variable);
    for (const [ending, found] of endings) {
      const fits = name.charAt(name.length - ending.length - 1) === "." && name.endsWith(ending);
      if (fits && found.length < NEAR_NAMES && found.every((other) => other.name !== name))
        found.push(variable);
    }
  }
  const chosen = [...endings].map(([name, found]) => {
    const variable = exact.get(name) ?? (found.length === 1 ? found[0] : undefined);
    if (!variable) throw found.length > 1 ? ambiguous(name, found) : unknown(name, header);
    if (variable.width <= MAX_WIDTH) return variable;
    const message = `${variable.name} is wider than ${formatCount(MAX_WIDTH)} bits. Dump a part of it as a signal of its own.`;
    throw new CallError("INVALID_ARGUMENT", message, { argument: "signals" });
  });
  return [...new Set(chosen)];
}

function ambiguous(name: string, found: Variable[]): CallError {
  const near = found.map((variable) => variable.name);
  const message = `Several signals end in "${clip(name)}". Give more of the name, as in ${near.join(", ")}.`;
  return new CallError("INVALID_ARGUMENT", message, { argument: "signals", near });
}

function unknown(name: string, header: Header): CallError {
  const typed = name.slice(-64);
  const parts = typed.split(".").length;
  let best: { name: string; cost: number }[] = [];
  for (const variable of header.variables()) {
    const cost = distance(typed, variable.name.slice(-64).split(".").slice(-parts).join("."));
    if (cost >= (best[NEAR_NAMES - 1]?.cost ?? Infinity)) continue;
    best = [...best, { name: variable.name, cost }].toSorted((a, b) => a.cost - b.cost).slice(0, NEAR_NAMES);
  }
  const near = best.map((candidate) => candidate.name);
  const hint = near.length > 0 ? ` The nearest are ${near.join(", ")}.` : "";
  const message = `The waveform has no signal "${clip(name)}".${hint} Leave signals out to list them all.`;
  return new CallError("NOT_FOUND", message, { near });
}

/** The entries from a position's offset on, each with the position after it. */
function* entriesOf(
  vcd: Uint8Array,
  headerEnd: number,
  chosen: Variable[],
  from: number,
  to: number,
  [offset, time]: Position,
): Generator<[z.output<typeof change>, Position]> {
  const byCode = Map.groupBy(chosen, (variable) => variable.code);
  const start = offset === OPENING ? { offset: headerEnd, time: 0 } : { offset, time };
  const changes = changesOf(vcd, byCode, start, to);
  let next = changes.next();
  if (offset === OPENING) {
    const values = new Map<string, string>();
    for (; !next.done && next.value.time <= from; next = changes.next()) {
      values.set(next.value.code, next.value.value);
    }
    for (const [index, variable] of chosen.entries()) {
      yield [entryFor(variable, from, values.get(variable.code) ?? "x"), [OPENING, 0, index + 1]];
    }
  }
  for (; !next.done; next = changes.next()) {
    const found = next.value;
    for (const [index, variable] of (byCode.get(found.code) ?? []).entries()) {
      yield [entryFor(variable, found.time, found.value), [found.offset, found.time, index + 1]];
    }
  }
}

function entryFor({ name: signal, width }: Variable, time: number, written: string): z.output<typeof change> {
  // A real number or a string has no bits to show.
  if (/^[rs]/i.test(written)) return { time, signal, value: clip(written.slice(1), 1000) };
  const digits = written.replace(/^b/i, "").slice(-Math.max(width, 1)).toLowerCase();
  const bits = digits.replaceAll(/[^01z]/g, "x") || "x";
  // A dump leaves out leading zeros, and repeats of a leading x or z.
  const value = bits.padStart(width, bits.startsWith("1") ? "0" : bits.charAt(0));
  if (width < 2 || /[xz]/.test(value)) return { time, signal, value };
  const hex = BigInt(`0b${value}`).toString(16);
  return { time, signal, value, hex: hex.padStart(Math.ceil(width / 4), "0") };
}
