// A trace's values, as text in each radix.
export const RADIXES = ["hex", "binary", "unsigned", "signed", "ascii"] as const;
export type Radix = (typeof RADIXES)[number];

/** How a value is drawn. */
export function kindOf(value: string | null): "none" | "known" | "z" | "x" {
  if (value === null) return "none";
  return value === "bz" ? "z" : value.startsWith("b") ? "x" : "known";
}

function bitsOf(value: string, width: number): string {
  const digits = value.slice(1);
  if (value.startsWith("b")) return digits.padStart(width, digits[0]);
  return BigInt(`0x${digits}`).toString(2).padStart(width, "0");
}

/** As Verilog prints it: a small letter if all bits are that one, and a capital if only some are. */
function unknownDigit(bits: string): string | undefined {
  if (/^[01]+$/.test(bits)) return undefined;
  if (/^(.)\1*$/.test(bits)) return bits[0];
  return /[^01z]/.test(bits) ? "X" : "Z";
}

function groupsOf(bits: string, size: number): string[] {
  const groups = [];
  for (let end = bits.length; end > 0; end -= size) groups.push(bits.slice(Math.max(end - size, 0), end));
  return groups.reverse();
}

function character(bits: string): string {
  if (unknownDigit(bits)) return "?";
  const code = parseInt(bits, 2);
  return code >= 32 && code < 127 ? String.fromCharCode(code) : "·";
}

export function formatValue(value: string | null, width: number, radix: Radix): string {
  if (value === null) return "unrecorded";
  if (value.startsWith("=")) return value.slice(1);
  const bits = bitsOf(value, width);
  if (width === 1 || radix === "binary") return bits;
  if (radix === "hex") {
    return groupsOf(bits, 4)
      .map((group) => unknownDigit(group) ?? parseInt(group, 2).toString(16))
      .join("");
  }
  if (radix === "ascii") {
    // Verilog pads a short string with zeros on the left.
    const text = groupsOf(bits, 8).map(character).join("");
    const padding = groupsOf(bits, 8).findIndex((group) => /[^0]/.test(group));
    return unknownDigit(bits)?.match(/[a-z-]/)?.[0] ?? text.slice(padding);
  }
  const unknown = unknownDigit(bits);
  if (unknown) return unknown;
  const number = BigInt(`0b${bits}`);
  return String(radix === "signed" ? BigInt.asIntN(width, number) : number);
}
