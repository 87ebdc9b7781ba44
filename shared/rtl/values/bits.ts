// Verilog's operators on four-state values, with a fifth state for what a recording does not tell.

/** Most significant first: `0`, `1`, `x`, `z`, or `?` for a bit that could be any of those. */
export type Bits = string;

export const unknownBits = (width: number): Bits => "?".repeat(width);
export const isPlain = (bits: Bits): boolean => /^[01]+$/.test(bits);
export const hasXz = (bits: Bits): boolean => /[xz]/.test(bits);

/** Cuts or extends to a width. */
export function resize(bits: Bits, width: number, signed = false): Bits {
  if (bits.length >= width) return bits.slice(bits.length - width);
  return bits.padStart(width, signed ? bits.charAt(0) : "0");
}

export const fromInteger = (value: bigint, width: number): Bits =>
  BigInt.asUintN(width, value).toString(2).padStart(width, "0");

export function toInteger(bits: Bits, signed: boolean): bigint | undefined {
  if (!isPlain(bits)) return undefined;
  const value = BigInt(`0b${bits}`);
  return signed ? BigInt.asIntN(bits.length, value) : value;
}

const not = (bit: string) => (bit === "0" ? "1" : bit === "1" ? "0" : bit === "?" ? "?" : "x");
export const invert = (bits: Bits): Bits => Array.from(bits, not).join("");

/** As `|bits`, which is also a value's truth. */
export const any = (bits: Bits): string =>
  bits.includes("1") ? "1" : bits.includes("?") ? "?" : hasXz(bits) ? "x" : "0";
export const all = (bits: Bits): string => not(any(invert(bits)));
export const parity = (bits: Bits): string =>
  hasXz(bits) ? "x" : bits.includes("?") ? "?" : String(bits.replaceAll("0", "").length % 2);

/** Joins each pair of bits, of two values of one width. */
export const bitwise = (a: Bits, b: Bits, join: (pair: Bits) => string): Bits =>
  Array.from(a, (bit, index) => join(bit + b.charAt(index))).join("");

/** What `?:` gives when its condition is `x`, or is not known. */
export const blend = (a: Bits, b: Bits, condition: string): Bits =>
  bitwise(a, b, (pair) =>
    pair === "00" || pair === "11" ? pair.charAt(0) : pair.includes("?") ? "?" : condition,
  );

export const equal = (a: Bits, b: Bits): string => not(any(bitwise(a, b, parity)));

/** As `===`, or as `casez` and `casex` match, to which the bits in `wild` mean anything. */
export function identical(a: Bits, b: Bits, wild = ""): string {
  const differs = ([left = "", right = ""]: Bits) => {
    if (wild.includes(left) || wild.includes(right)) return "0";
    return left === "?" || right === "?" ? "?" : left === right ? "0" : "1";
  };
  return not(any(bitwise(a, b, differs)));
}

/** As `==?`, where `x` and `z` on the right mean anything. */
export const matches = (a: Bits, b: Bits): string =>
  not(
    any(bitwise(a, b, (pair) => (hasXz(pair.charAt(1)) ? "0" : pair.charAt(1) === "?" ? "?" : parity(pair)))),
  );

/** The result of arithmetic on operands that are not all 0 and 1. */
export const spoilt = (operands: Bits, width: number): Bits => (hasXz(operands) ? "x" : "?").repeat(width);

function power(base: bigint, exponent: bigint, width: number): bigint | undefined {
  if (exponent < 0n) {
    if (base === 0n) return undefined;
    return base === 1n ? 1n : base === -1n ? (exponent % 2n === 0n ? 1n : -1n) : 0n;
  }
  let result = 1n;
  for (let [factor, rest] = [base, exponent]; rest > 0n; rest >>= 1n) {
    if (rest & 1n) result = BigInt.asUintN(width, result * factor);
    factor = BigInt.asUintN(width, factor * factor);
  }
  return result;
}

/** Each gives undefined where Verilog gives `x`. */
export const ARITHMETIC = new Map<string, (a: bigint, b: bigint, width: number) => bigint | undefined>([
  ["+", (a, b) => a + b],
  ["-", (a, b) => a - b],
  ["*", (a, b) => a * b],
  ["/", (a, b) => (b === 0n ? undefined : a / b)],
  ["%", (a, b) => (b === 0n ? undefined : a % b)],
  ["**", power],
]);

export const ORDERINGS = new Map<string, (a: bigint, b: bigint) => boolean>([
  ["<", (a, b) => a < b],
  ["<=", (a, b) => a <= b],
  [">", (a, b) => a > b],
  [">=", (a, b) => a >= b],
]);

export function shift(operator: string, bits: Bits, amount: Bits, signed: boolean): Bits {
  const [width, distance] = [bits.length, toInteger(amount, false)];
  if (distance === undefined) return spoilt(amount, width);
  const by = Math.min(Number(distance), width);
  if (operator.startsWith("<")) return bits.slice(by) + "0".repeat(by);
  return bits.slice(0, width - by).padStart(width, signed && operator === ">>>" ? bits.charAt(0) : "0");
}
