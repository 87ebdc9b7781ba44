// Which times a waveform covers, and the words for those that it does not.
import type { Buffer } from "node:buffer";
import { z } from "zod";
import { asBuffer, clip } from "../base/text.ts";
import { firstPosition, stepsBackwards, type VcdPosition } from "./vcd.ts";

const STOPS = ["after_end", "cut", "dump_limit", "time_limit"] as const;

/** Times without values, with both ends included. Without `signal` it holds for all of them. */
export const unrecorded = z.object({
  signal: z.string().optional(),
  from: z.int(),
  to: z.int().nullable(),
  why: z.enum(["before_start", "dump_off", "no_value", "event_unknown", "unreadable", ...STOPS]),
});
export type Unrecorded = z.output<typeof unrecorded>;

export interface Recording {
  vcd: Uint8Array;
  headerEnd: number;
  /** Absent if no time step was recorded whole. */
  start: VcdPosition | undefined;
  endTime: number;
  /** Why there is nothing after `endTime`. */
  stop: (typeof STOPS)[number];
}

/** `wasCut` says that the file is only the first part of what the simulator wrote. */
export function recordingOf(file: Uint8Array, headerEnd: number, wasCut: boolean): Recording {
  const { vcd, endTime, stop } = soundPart(asBuffer(file), headerEnd, wasCut);
  const first = firstPosition(vcd, headerEnd);
  const start = first && first.time <= endTime ? first : undefined;
  return { vcd, headerEnd, start, endTime: Math.max(endTime, 0), stop };
}

/** The part of the file from which no change is missing, and the last time that it covers. */
function soundPart(file: Buffer, headerEnd: number, wasCut: boolean): Omit<Recording, "headerEnd" | "start"> {
  // Past its limit Icarus writes no more changes, but still writes checkpoints and their times.
  const limitAt = file.indexOf("$comment Dump file limit", headerEnd);
  const vcd = limitAt < 0 ? file : file.subarray(0, limitAt);

  let last: VcdPosition = { offset: headerEnd, time: 0 };
  let tooLate: VcdPosition | undefined;
  for (const step of stepsBackwards(vcd)) {
    if (Number.isSafeInteger(step.time + 1)) {
      last = step;
      break;
    }
    tooLate = step;
  }
  if (tooLate) return { vcd: vcd.subarray(0, tooLate.offset), endTime: last.time, stop: "time_limit" };

  if (limitAt >= 0) {
    // These are written in the middle of a step, whose later changes the limit may have stopped.
    const isPartial = ["$dumpall", "$dumpon"].some((word) => vcd.includes(word, last.offset));
    return { vcd, endTime: last.time - Number(isPartial), stop: "dump_limit" };
  }
  // A simulator that is killed leaves half a line.
  const tail = vcd.subarray(-24).toString("latin1");
  if (!wasCut && /\s$/.test(tail)) return { vcd, endTime: last.time, stop: "after_end" };
  // Changes may be missing from the step in which a file was cut, so that step's values are unknown.
  return { vcd, endTime: last.time - Number(!/\n#\d*$/.test(tail)), stop: "cut" };
}

export function describeEnd({ start, endTime, stop }: Recording): string {
  const end = start ? `The waveform ends at ${endTime}` : "The waveform holds no values";
  if (stop === "cut")
    return `${end}: it was cut short. To see later times, dump fewer signals or start later.`;
  if (stop === "dump_limit") return `${end}: it reached the testbench's $dumplimit.`;
  if (stop === "time_limit")
    return `${end}: later times are too large to give exactly. Use a coarser precision in \`timescale.`;
  return `${end}.`;
}

/** A sentence on the first stretch of each kind, and on a recording that stopped early. */
export function describeUnrecorded(recording: Recording, stretches: Unrecorded[]): string[] {
  const sentences = [...Map.groupBy(stretches, ({ why }) => why).values()].flatMap(([first, ...rest]) => {
    const more = rest.length > 0 ? ` unrecorded has ${rest.length} more of this kind.` : "";
    return first ? [describe(recording, first) + more] : [];
  });
  return [...new Set(recording.stop === "after_end" ? sentences : [...sentences, describeEnd(recording)])];
}

function describe(recording: Recording, { signal = "", from, to, why }: Unrecorded): string {
  switch (why) {
    case "before_start":
      return `Recording starts at ${recording.start?.time}, so earlier values are unknown.`;
    case "dump_off":
      return `$dumpoff stopped the recording at ${from}${to === null ? ", and the waveform ends before it resumes" : `, and it resumes at ${to + 1}`}.`;
    case "no_value":
      return `${clip(signal)} has no recorded value ${to === null ? `from ${from} on` : `from ${from} to ${to}`}.`;
    case "event_unknown":
      return `The dump does not tell whether ${clip(signal)} fired at ${from}, as recording started or resumed.`;
    case "unreadable":
      return `The file cannot be read from ${from} on: it has a time that is not whole or runs backwards, or a word that is no value change. Download it, and open it in a viewer.`;
    case "cut":
    case "dump_limit":
    case "time_limit":
    case "after_end":
      return describeEnd(recording);
  }
}
