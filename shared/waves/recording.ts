// Which times a waveform covers, and the words for those that it does not.
import { z } from "zod";
import { clip } from "../base/text.ts";

export const STOPS = ["after_end", "cut", "dump_limit", "time_limit"] as const;

/** Times without values, with both ends included. Without `signal` it holds for all of them. */
export const unrecorded = z.object({
  signal: z.string().optional(),
  from: z.int(),
  to: z.int().nullable(),
  why: z.enum(["before_start", "dump_off", "no_value", "event_unknown", "unreadable", ...STOPS]),
});
export type Unrecorded = z.output<typeof unrecorded>;

export type Recording = { startTime: number | null; endTime: number; stop: (typeof STOPS)[number] };

export function describeEnd({ startTime, endTime, stop }: Recording): string {
  const end = startTime !== null ? `The waveform ends at ${endTime}` : "The waveform holds no values";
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
      return `Recording starts at ${recording.startTime}, so earlier values are unknown.`;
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
