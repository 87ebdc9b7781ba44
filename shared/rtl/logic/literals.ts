import type { NumberLiteral } from "./syntax.ts";

/** The least limit on a vector's width that the standard allows a tool. */
export const MAX_WIDTH = 65_536;
const BITS_IN_DIGIT: Record<string, number> = { b: 1, o: 3, h: 4 };

/** Reads `12`, `'hff`, `8'sd3` or `'1`. Gives nothing for a malformed or too wide number. */
export function readNumber(written: string): NumberLiteral | undefined {
  if (written.length > 2 * MAX_WIDTH) return undefined;
  const text = written.toLowerCase().replaceAll("_", "").replaceAll("?", "z");
  if (/^\d+$/.test(text)) return { kind: "number", signed: true, bits: BigInt(text).toString(2) };
  if (/^'[01xz]$/.test(text)) return { kind: "number", signed: false, bits: text.slice(1), fills: true };

  const [, size, sign, base = "", digits = ""] = /^(\d*)'(s?)([bodh])([\da-fxz]+)$/.exec(text) ?? [];
  const bits = bitsOf(base, digits);
  if (!bits) return undefined;
  const signed = sign === "s";
  if (!size) return { kind: "number", signed, bits };
  const width = Number(size);
  if (width < 1 || width > MAX_WIDTH) return undefined;
  const filler = /^[xz]/.exec(bits)?.[0] ?? "0";
  return { kind: "number", width, signed, bits: bits.padStart(width, filler).slice(-width) };
}

function bitsOf(base: string, digits: string): string | undefined {
  if (base === "d") return /^\d+$/.test(digits) ? BigInt(digits).toString(2) : /^[xz]$/.exec(digits)?.[0];
  const size = BITS_IN_DIGIT[base] ?? 0;
  let bits = "";
  for (const digit of digits) {
    bits += digit >= "x" ? digit.repeat(size) : parseInt(digit, 16).toString(2).padStart(size, "0");
  }
  return bits.length === size * digits.length ? bits : undefined;
}
