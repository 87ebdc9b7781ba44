// An expression whose width is known, and whose value waits for the width of what surrounds it.
import { type Bits, resize, unknownBits } from "./bits.ts";

export interface Result<Input> {
  bits: Bits;
  /** What decided it. Had these been the same, so would the result. */
  inputs: Input[];
}

export interface Term<Input> {
  /** Undefined if not even that is known. */
  width: number | undefined;
  signed: boolean;
  at(width: number, signed: boolean): Result<Input>;
}

export const decidedBy = <Input>(bits: Bits, operands: { inputs: Input[] }[]): Result<Input> => ({
  bits,
  inputs: operands.flatMap(({ inputs }) => inputs),
});

/** A term's value at its own width. */
export function own<Input>(term: Term<Input>): Result<Input> {
  const result = term.at(term.width ?? 1, term.signed);
  return term.width === undefined ? { ...result, bits: "?" } : result;
}

/** A term whose value does not depend on its surroundings, which only extend it. */
export function fixed<Input>(width: number, signed: boolean, compute: () => Result<Input>): Term<Input> {
  let result: Result<Input> | undefined;
  return {
    width,
    signed,
    at(size, isSigned) {
      result ??= compute();
      return { bits: resize(result.bits, size, isSigned), inputs: result.inputs };
    },
  };
}

/** What cannot be evaluated may depend on all of its operands. */
export const unsized = <Input>(operands: Term<Input>[]): Term<Input> => ({
  width: undefined,
  signed: false,
  at: (width) => decidedBy(unknownBits(width), operands.map(own)),
});

export function widest(terms: Term<unknown>[]): { width: number | undefined; signed: boolean } {
  const width = terms.reduce((most, term) => Math.max(most, term.width ?? NaN), 0);
  return { width: Number.isNaN(width) ? undefined : width, signed: terms.every(({ signed }) => signed) };
}
