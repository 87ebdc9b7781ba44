// Times as callers give them: a number in the timescale's units, or text with a unit.
import { z } from "zod";
import { invalidArgument } from "../base/errors.ts";

const UNITS = ["fs", "ps", "ns", "us", "ms", "s"];
const TIME = /^\s*(\d+)(?:\.(\d+))?\s*([fpnum]?s)?\s*$/;
const FORMS = 'must be a whole number in the timescale\'s units, or text such as "231us"';

/** A time with a unit is in femtoseconds. It is a fraction, so that no digit is rounded away. */
function read(text: string) {
  const plain = text.toLowerCase().replace(/[µμ]/, "u").replaceAll("_", "");
  const [, whole, fraction = "", unit] = TIME.exec(plain) ?? [];
  if (whole === undefined || (!unit && /[1-9]/.test(fraction))) return undefined;
  const scale = unit ? 1000n ** BigInt(UNITS.indexOf(unit)) : 1n;
  return { hasUnit: !!unit, above: BigInt(whole + fraction) * scale, below: 10n ** BigInt(fraction.length) };
}

export const waveTime = z.union([z.int().min(0, FORMS), z.string().max(40).refine(read, FORMS)], FORMS);
export type WaveTime = z.output<typeof waveTime>;

/**
 * A time in units of the timescale. Nothing changes between two units, so a time between them has the values
 * of the one before. The start of a range is rounded `up`, to leave that one out.
 */
export function timeIn(
  timescale: string | null,
  given: WaveTime,
  argument: string,
  round: "down" | "up" = "down",
): number {
  if (typeof given === "number") return given;
  const time = read(given);
  if (!time) throw invalidArgument(argument, `${argument} ${FORMS}.`);
  const unit = time.hasUnit ? read(timescale ?? "") : { hasUnit: true, above: 1n, below: 1n };
  if (!unit?.hasUnit || unit.above === 0n)
    throw invalidArgument(argument, `The waveform states no unit of time. Give ${argument} as a number.`);
  const [above, below] = [time.above * unit.below, time.below * unit.above];
  const units = Number((above + (round === "up" ? below - 1n : 0n)) / below);
  if (Number.isSafeInteger(units)) return units;
  throw invalidArgument(argument, `${argument} is later than any waveform reaches. Check its unit.`);
}
