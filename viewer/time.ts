// Times as people write them. A waveform's own times are whole numbers of its timescale.
const UNITS = ["fs", "ps", "ns", "us", "ms", "s"];

/** The power of ten of a timescale, in femtoseconds. */
function exponentOf(timescale: string | null): number | undefined {
  const [, zeros = "", unit = ""] = /^1(0*)\s*(\w+)$/.exec(timescale ?? "") ?? [];
  return UNITS.includes(unit) ? zeros.length + 3 * UNITS.indexOf(unit) : undefined;
}

/** Exact, in the unit that suits `size`. */
export function formatTime(time: number, timescale: string | null, size = time): string {
  const exponent = exponentOf(timescale);
  if (exponent === undefined) return String(time);
  const magnitude = String(Math.abs(size)).length - 1 + exponent;
  const unit = Math.min(Math.floor(magnitude / 3), UNITS.length - 1);
  const digits = (Math.abs(time) + "0".repeat(exponent)).padStart(3 * unit + 1, "0");
  const point = digits.length - 3 * unit;
  const fraction = digits.slice(point).replace(/0+$/, "");
  const whole = BigInt(digits.slice(0, point));
  return `${time < 0 ? "−" : ""}${whole}${fraction && `.${fraction}`} ${UNITS[unit]?.replace("u", "µ")}`;
}

/** A number without a unit counts the timescale's units. A time between two of them gives the earlier. */
export function parseTime(text: string, timescale: string | null): number | undefined {
  const [, whole, fraction = "", unit] =
    /^(\d+)(?:\.(\d+))?\s*([fpnum]?s)?$/.exec(text.trim().toLowerCase().replace(/[µμ]/, "u")) ?? [];
  const exponent = exponentOf(timescale);
  if (whole === undefined || (unit && exponent === undefined)) return undefined;
  const shift = (unit ? 3 * UNITS.indexOf(unit) - (exponent ?? 0) : 0) - fraction.length;
  const [digits, scale] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  const time = Number(shift < 0 ? digits / scale : digits * scale);
  return Number.isSafeInteger(time) ? time : undefined;
}

/** Round times, at most `count` of them. */
export function ticksBetween(from: number, to: number, count: number): number[] {
  const least = Math.max((to - from) / count, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.floor(to / step) - first + 1 }, (_, index) => (first + index) * step);
}
