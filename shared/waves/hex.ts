// Values as results show them.
import { clip } from "../base/text.ts";

const MAX_TEXT = 1000;

/**
 * A `Change`'s value in hex. A digit whose bits are all `x`, all `z` or all another of VHDL's values is that
 * letter. Any other digit with an unknown bit is its bits in brackets, as in `a[01xx]`. A real or a string is
 * its text.
 */
export function hexOf(value: string): string {
  if (value.startsWith("=")) return clip(value.slice(1), MAX_TEXT);
  let hex = "";
  for (let start = 0, end = value.length % 4 || 4; start < value.length; start = end, end += 4) {
    const bits = value.slice(start, end);
    if (/^[01]+$/.test(bits)) hex += Number.parseInt(bits, 2).toString(16);
    else hex += /^(.)\1*$/.test(bits) ? bits.charAt(0) : `[${bits}]`;
  }
  return hex;
}
