// The form of `waves.sample` that the viewer uses: the hierarchy without `signals`, and their pictures with them.
import { z } from "zod";
import { invalidArgument } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { PAGE_BUDGET, takeFitting } from "../base/response-budget.ts";
import { formatCount } from "../base/text.ts";
import { plainName } from "./name-patterns.ts";
import { type Budget, differenceOf, type Entry, type Frame, levelsOf, pictureOf } from "./picture.ts";
import type { Signal, Waveform } from "./waveform.ts";

const MAX_COLUMNS = 2000;
const MAX_WIDTH = 16_384;
const NAMES_IN_PAGE = 300;
/** The changes that one call may read, which take about a second. */
const STEPS_IN_CALL = 2_000_000;

const count = z.int().min(0).default(0);

const viewRequest = z.strictObject({
  from: count,
  to: count,
  columns: z.int().min(1).max(MAX_COLUMNS).default(1),
  against: z.uuid().optional(),
  scope: z.string().max(1024).default(""),
  match: z.string().max(200).optional(),
  offset: count,
});
type ViewRequest = z.output<typeof viewRequest>;

/** The tool's schema leaves the fields out, since only the viewer sends them and a model pays for each. */
export const viewField = z.looseObject({}).optional();

export function readViewRequest(view: unknown): ViewRequest {
  const { data, error } = viewRequest.safeParse(view);
  if (!data) throw invalidArgument("view", `view is for the waveform viewer. ${z.prettifyError(error)}`);
  if (data.to < data.from) throw invalidArgument("view", "view.to lies before view.from.");
  return data;
}

/** A slice of a vector is told from the others by its range. */
const nameOf = ({ name, range, width }: Signal) =>
  range === `[${width - 1}:0]` || range === `[0:${width - 1}]` ? plainName(name) : plainName(name) + range;

/** A scope's own scopes (a width of 0) and signals, or all signals that have every word of `match` in their names. */
function* list(waveform: Waveform, { scope, match, offset }: ViewRequest) {
  const words = match?.toLowerCase().split(/[\s*]+/);
  const prefix = scope && `${scope}.`;
  const scopes = new Set<string>();
  const page: [name: string, width: number][] = [];
  let total = 0;
  for (const signal of waveform.signals()) {
    yield;
    const name = nameOf(signal);
    if (!name.startsWith(prefix) || words?.some((word) => !name.toLowerCase().includes(word))) continue;
    const dot = words ? -1 : name.indexOf(".", prefix.length);
    const child = dot < 0 ? name : name.slice(0, dot);
    if (dot >= 0 && scopes.size === scopes.add(child).size) continue;
    if (total++ >= offset && page.length < NAMES_IN_PAGE) page.push([child, dot < 0 ? signal.width || 1 : 0]);
  }
  return { names: takeFitting(page).taken, total };
}

function* find(waveform: Waveform, names: string[]): Work<Map<string, Signal>> {
  const wanted = new Set(names);
  const found = new Map<string, Signal>();
  for (const signal of waveform.signals()) {
    yield;
    const plain = plainName(signal.name);
    for (const name of [nameOf(signal), plain + signal.range])
      if (wanted.delete(name)) found.set(name, signal);
    // Other tools leave out the range of a vector's first slice, and some keep the simulator's own spelling.
    for (const name of [plain, signal.name])
      if (wanted.has(name) && !found.has(name)) found.set(name, signal);
    if (wanted.size === 0) break;
  }
  return found;
}

type Trace = { width: number; entries: Entry[]; next?: number; problem?: string };

const without = (problem: string): Trace => ({ width: 0, entries: [], problem });

/** The traces of the first names, as many as fit. With another run, each shows where the two differ. */
function* draw(waveform: Waveform, names: string[], frame: Frame, other?: Waveform) {
  const signals = yield* find(waveform, names);
  const others = other && (yield* find(other, names));
  const budget: Budget = { bytes: PAGE_BUDGET * 0.6, steps: STEPS_IN_CALL };
  const traces: Trace[] = [];
  for (const name of names) {
    if (budget.bytes < 0 || budget.steps < 0) break;
    const [signal, counterpart] = [signals.get(name), others?.get(name)];
    if (!signal || (other && !counterpart)) traces.push(without("Not in this run's waveform"));
    else if (signal.width > MAX_WIDTH) traces.push(without(`Wider than ${formatCount(MAX_WIDTH)} bits`));
    else {
      const own = levelsOf(waveform, signal);
      const levels = other && counterpart ? differenceOf(own, levelsOf(other, counterpart)) : own;
      const hasUnknownIn = (from: number, to: number) => waveform.hasUnknown(signal.net, from, to);
      const picture = yield* pictureOf(levels, frame, budget, other ? undefined : hasUnknownIn);
      traces.push({ width: other ? 1 : signal.width, ...picture });
    }
  }
  return { traces };
}

export function* viewOf(waveform: Waveform, names: string[], request: ViewRequest, other?: Waveform) {
  const { timescale, startTime, endTime, stop, hasAllSignals } = waveform;
  if (other && other.timescale !== timescale) {
    const message = `The runs count time in ${timescale} and in ${other.timescale}, so they cannot be laid over each other.`;
    throw invalidArgument("view", message);
  }
  if (names.length > 0) return yield* draw(waveform, names, request, other);
  return { timescale, startTime, endTime, stop, hasAllSignals, ...(yield* list(waveform, request)) };
}
