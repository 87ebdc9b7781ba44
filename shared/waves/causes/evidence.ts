// What replaying a piece of logic leaves behind: each assignment, with what it read and why it ran.
import { type Named, pathOf } from "../../rtl/design/scope.ts";
import type { Expression, Place } from "../../rtl/logic/syntax.ts";
import { operandsOf } from "../../rtl/logic/walk.ts";
import type { Bits } from "../../rtl/values/bits.ts";

/** Some bits of a variable. `word` is an array's indexes, as in `[3]`, or the empty text. */
export interface Part {
  variable: Named;
  word: string;
  /** From the least significant bit. */
  offset: number;
  bits: Bits;
}

export interface Read extends Part {
  time: number;
  /** Where the bits came from, if not from the waveform: a parameter's value, or the same replay. */
  via?: Write[];
  /** Set if the bits are `x` because the select lies outside the variable. */
  outOfRange?: string;
}

/** Lines that were evaluated. */
export interface Site {
  at: Place;
  endLine: number;
  inputs: Read[];
}

/** A condition, a case's subject or a case's labels. */
export interface Decision extends Site {
  outcome: Bits;
}

export interface Write extends Part, Site {
  /** The decisions on the way to it, outermost first. */
  guards: Decision[];
  /** False if it only may have run, or may have gone to other bits. */
  isCertain: boolean;
  /** Whether it passes one whole variable on, as a port mostly does. */
  isCopy?: boolean;
}

export const nameOf = ({ variable, word }: Pick<Part, "variable" | "word">): string =>
  pathOf(variable) + word;

/** The word of a write whose index is not known. */
export const ANY_WORD = "[?]";

export const overlaps = (a: Part, b: Part): boolean =>
  (a.variable === b.variable || pathOf(a.variable) === pathOf(b.variable)) &&
  (a.word === b.word || a.word === ANY_WORD || b.word === ANY_WORD) &&
  a.offset < b.offset + b.bits.length &&
  b.offset < a.offset + a.bits.length;

/** Of writes in the order in which they took effect, those that are left in a part, last first. */
export function survivors(writes: Write[], part: Part): Write[] {
  const open = new Uint8Array(part.bits.length).fill(1);
  return writes.toReversed().filter((write) => {
    if (!overlaps(write, part)) return false;
    const start = write.offset - part.offset;
    const covered = open.subarray(Math.max(start, 0), start + write.bits.length);
    const isLeft = covered.includes(1);
    if (write.isCertain) covered.fill(0);
    return isLeft;
  });
}

export const inputsOf = (write: Write): Read[] => [
  ...write.inputs,
  ...write.guards.toReversed().flatMap(({ inputs }) => inputs),
];

export const lastLineOf = (expression: Expression): number =>
  operandsOf(expression).reduce((last, operand) => Math.max(last, lastLineOf(operand)), expression.at.line);
