// The times that a query can read, and the words for those that it cannot.
import { formatCount } from "../../base/text.ts";
import { describeUnrecorded, type Unrecorded } from "../recording.ts";
import type { Waveform } from "../waveform.ts";

/** Times that were recorded without a break, with both ends included. */
export interface Stretch {
  from: number;
  to: number;
}

/** Each whole stretch that reaches `from` or lies after it. */
export function* recordedFrom(waveform: Waveform, from: number): Generator<Stretch> {
  const { startTime, endTime } = waveform;
  if (startTime === null) return;
  let start = startTime;
  for (const gap of waveform.gaps(startTime, endTime)) {
    if (gap.to !== null && gap.to < gap.from) continue;
    if (gap.from > Math.max(start, from)) yield { from: start, to: gap.from - 1 };
    start = Math.max(start, (gap.to ?? endTime) + 1);
  }
  if (endTime >= Math.max(start, from)) yield { from: start, to: endTime };
}

/** Sentences on the times from `from` to `to` that have no values, and on a recording that stopped early. */
export function describeCoverage(waveform: Waveform, from: number, to: number): string[] {
  const { startTime, endTime, stop } = waveform;
  const told = new Map<string, Unrecorded>();
  const tell = (stretch: Unrecorded) => told.has(stretch.why) || !told.set(stretch.why, stretch);
  if (startTime !== null && from < startTime) tell({ from: 0, to: startTime - 1, why: "before_start" });
  let untold = 0;
  for (const gap of from > endTime ? [] : waveform.gaps(from, Math.min(to, endTime))) {
    if ((gap.to ?? gap.from) >= gap.from && tell(gap)) untold++;
  }
  if (startTime === null || to > endTime) tell({ from: endTime + 1, to: null, why: stop });
  const start = startTime === null ? undefined : { offset: 0, time: startTime };
  const why = stop === "cut" || stop === "dump_limit" || stop === "time_limit" ? stop : "after_end";
  const recording = { vcd: new Uint8Array(), headerEnd: 0, start, endTime, stop: why } as const;
  const sentences = describeUnrecorded(recording, [...told.values()]);
  if (untold > 0)
    sentences.push(`Later gaps in this range: ${formatCount(untold)}. jobs.waveform lists them.`);
  return sentences;
}

export const noteOf = (sentences: string[]) => (sentences.length > 0 ? { note: sentences.join(" ") } : {});
