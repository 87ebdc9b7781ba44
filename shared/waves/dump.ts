// What a job asks a simulator to record.
import { z } from "zod";
import { CallError } from "../base/errors.ts";
import { formatCount } from "../base/text.ts";
import { timeIn, waveTime, type WaveTime } from "./time.ts";

/** A larger array is not recorded. */
export const MAX_ARRAY_WORDS = 256;
export const MAX_ARRAY_BITS = 8192;
/** The time that Icarus takes to begin a dump grows with the square of the words in it. */
export const MAX_ICARUS_WORDS = 2048;

export const ARRAY_LIMITS = `An array is recorded only up to ${MAX_ARRAY_WORDS} words and ${formatCount(MAX_ARRAY_BITS)} bits, and by Icarus only with one dimension.`;

const MAX_SCOPES = 32;
const isScope = (name: string) =>
  name.split(".").every((part) => /^[A-Za-z_][\w$]*(?:\[-?\d+\])*$/.test(part));

export const dumpChoice = z.strictObject({
  scopes: z
    .array(
      z
        .string()
        .max(300)
        .refine(isScope, "must be an instance's dotted name, such as tb.dut or tb.lane[0].fifo"),
    )
    .max(MAX_SCOPES)
    .optional(),
  from: waveTime.optional(),
  to: waveTime.optional(),
});
export type DumpChoice = z.output<typeof dumpChoice>;

export const dumpRequest = z.union([z.boolean(), dumpChoice], "must be true, false or {scopes, from, to}");

/** Every precision that a simulation can have, from 100 s down, each a tenth of the one before. */
export const PRECISIONS = ["s", "ms", "us", "ns", "ps", "fs"].flatMap((unit) =>
  [100, 10, 1].map((size) => `${size}${unit}`),
);

/** A time that is too late to count in these units becomes the latest that is not. */
export function stepOf(time: WaveTime, precision: string): number {
  try {
    return timeIn(precision, time, "dump");
  } catch (error) {
    if (error instanceof CallError) return Number.MAX_SAFE_INTEGER;
    throw error;
  }
}

/** Whether `to` lies before `from`, whatever the precision turns out to be. */
export function isBackwards({ from, to }: DumpChoice): boolean {
  if (from === undefined || to === undefined) return false;
  const lengths = PRECISIONS.map((precision) => stepOf(to, precision) - stepOf(from, precision));
  return lengths.every((length) => length <= 0) && lengths.some((length) => length < 0);
}

/** The whole names that a scope may mean, since it may leave out the top. */
export const meaningsOf = (scope: string, top: string): string[] => [scope, `${top}.${scope}`];
