// Some bits of a value. Offsets count from the least significant bit.

/** `width` bits from `offset` up. Those that a value lacks are `x`. */
export function extract(bits: string, offset: number, width: number): string {
  const end = bits.length - offset;
  const inside = bits.slice(Math.max(end - width, 0), Math.max(end, 0));
  return (inside + "x".repeat(Math.min(Math.max(-offset, 0), width))).padStart(width, "x");
}

/** Puts `part` at `offset`, without the bits that do not fit. */
export function insert(bits: string, offset: number, part: string): string {
  const [low, high] = [Math.max(offset, 0), Math.min(offset + part.length, bits.length)];
  if (low >= high) return bits;
  const fitting = extract(part, low - offset, high - low);
  return bits.slice(0, bits.length - high) + fitting + bits.slice(bits.length - low);
}
