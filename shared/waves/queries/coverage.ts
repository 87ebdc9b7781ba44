// The times that a query can read, and the words for those that it cannot.
import { formatCount } from "../../base/text.ts";
import { describeUnrecorded, type Unrecorded } from "../recording.ts";
import type { Waveform } from "../waveform.ts";

/** Times that were recorded without a break, with both ends included. */
export interface Stretch {
  from: number;
  to: number;
}

/** Recording stopped and resumed within one time step. */
const isEmpty = ({ from, to }: Unrecorded) => to !== null && to < from;

/** Each whole stretch that reaches `from` or lies after it. */
export function* recordedFrom(waveform: Waveform, from: number): Generator<Stretch> {
  const { startTime, endTime } = waveform;
  if (startTime === null) return;
  let start = startTime;
  for (const gap of waveform.gaps(startTime, endTime)) {
    if (isEmpty(gap)) continue;
    if (gap.from > Math.max(start, from)) yield { from: start, to: gap.from - 1 };
    start = Math.max(start, (gap.to ?? endTime) + 1);
  }
  if (endTime >= Math.max(start, from)) yield { from: start, to: endTime };
}

/** Sentences on the times from `from` to `to` that have no values, and on a recording that stopped early. */
export function describeCoverage(waveform: Waveform, from: number, to: number): string[] {
  const { startTime, endTime, stop } = waveform;
  const told: Unrecorded[] = [];
  if (startTime !== null && from < startTime) told.push({ from: 0, to: startTime - 1, why: "before_start" });
  let untold = 0;
  for (const gap of from > endTime ? [] : waveform.gaps(from, Math.min(to, endTime))) {
    if (isEmpty(gap)) continue;
    if (told.some(({ why }) => why === gap.why)) untold++;
    else told.push(gap);
  }
  if (startTime === null || to > endTime) told.push({ from: endTime + 1, to: null, why: stop });
  const sentences = describeUnrecorded(waveform, told);
  if (untold > 0)
    sentences.push(
      `Later gaps in this range: ${formatCount(untold)}. Start at a later time to see the next.`,
    );
  return sentences;
}

export const noteOf = (sentences: string[]) => (sentences.length > 0 ? { note: sentences.join(" ") } : {});
