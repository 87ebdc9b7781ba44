import { z } from "zod";
import { formatCount } from "../../base/text.ts";
import { defineJobKind, type Section } from "./kind.ts";

export const MAX_OTHER_CELLS = 50;

const counts = z
  .object({
    cells: z.int(),
    luts: z.int(),
    flipFlops: z.int(),
    latches: z.int(),
    /** Block RAMs. */
    rams: z.int(),
    lutRams: z.int(),
    dsps: z.int(),
    /** Of the design's arrays and ROMs, whatever they were mapped to. */
    memoryBits: z.int(),
    /** The logic cells on the longest path. Absent if the logic has a loop. */
    logicDepth: z.int(),
  })
  .partial();
export type Counts = z.output<typeof counts>;
export const COUNT_NAMES = counts.keyof().options;

const LABELS: Record<keyof Counts, string> = {
  cells: "Cells",
  luts: "LUTs",
  flipFlops: "Flip-flops",
  latches: "Latches",
  rams: "Block RAMs",
  lutRams: "LUT RAMs",
  dsps: "DSPs",
  memoryBits: "Memory bits",
  logicDepth: "Logic depth",
};

/** By type: black boxes, and each of a device's cells that no other count covers. */
const otherCells = z.record(z.string().max(100), z.int()).optional();

const statistics = counts.required({ cells: true, flipFlops: true, latches: true }).extend({
  /** The first signals that got a latch. */
  latchSignals: z.array(z.string().max(200)).max(20),
  device: z.string().max(20).optional(),
  otherCells,
});
export type Statistics = z.output<typeof statistics>;

/** Each count now, less the one at `since`. */
const change = counts.extend({ since: z.string().max(200), otherCells });
export type Change = z.output<typeof change>;

const signed = (count: number) => `${count > 0 ? "+" : ""}${formatCount(count)}`;

/** Such as "LUTs +12 (4.1%), flip-flops -2 (1.2%)". */
export function describeChange(now: Statistics, changed: Change): string {
  const parts = [
    ...COUNT_NAMES.map((name) => [LABELS[name], now[name], changed[name]] as const),
    ...Object.entries(changed.otherCells ?? {})
      .slice(0, 5)
      .map(([type, by]) => [type, now.otherCells?.[type], by] as const),
  ].flatMap(([label, count = 0, by]) => {
    if (!by) return [];
    const share = count === by ? "" : ` (${((100 * Math.abs(by)) / (count - by)).toFixed(1)}%)`;
    return `${label.replace(/^[A-Z](?=[a-z])/, (first) => first.toLowerCase())} ${signed(by)}${share}`;
  });
  return parts.join(", ") || "no count has changed";
}

export const synthesize = defineJobKind({
  title: "Synthesize",
  command: { name: "synth", description: "synthesize a design" },
  engines: { yosys: { credits: 2 } },
  sources: { simulates: false, readsData: true, binds: false },
  options: ["device", "against"],
  report: { statistics, change },
  describe({ statistics: now, change: changed }) {
    if (!now) return [];
    const shown = (count: number, by?: number) => `${formatCount(count)}${by ? ` (${signed(by)})` : ""}`;
    const rows: NonNullable<Section["rows"]> = [];
    for (const name of COUNT_NAMES)
      if (now[name] !== undefined) rows.push([LABELS[name], shown(now[name], changed?.[name])]);
    const [others, otherChanges] = [now.otherCells, changed?.otherCells].map(
      (each) => new Map(Object.entries(each ?? {})),
    );
    const types = [...new Set([...(others?.keys() ?? []), ...(otherChanges?.keys() ?? [])])];
    const listed = types.map((type) => `${type} ${shown(others?.get(type) ?? 0, otherChanges?.get(type))}`);
    if (listed.length > 0) rows.push(["Other cells", listed]);
    if (now.latchSignals.length > 0) rows.push(["Latched signals", now.latchSignals]);
    const note = changed && `Each change since ${changed.since} is in brackets.`;
    return [
      { title: now.device ? `Statistics for ${now.device}` : "Statistics", ...(note && { note }), rows },
    ];
  },
});
