// Operations on words of equal width, as gates.
import { type Bit, FALSE, type Graph, not, TRUE, type Word } from "./graph.ts";

export const resized = (word: Word, width: number, isSigned = false): Word =>
  Array.from({ length: width }, (_, at) => word[at] ?? (isSigned ? word.at(-1) : undefined) ?? FALSE);

export const pairwise = (a: Word, b: Word, join: (a: Bit, b: Bit) => Bit): Word =>
  a.map((bit, at) => join(bit, b[at] ?? FALSE));

export const chosen = (graph: Graph, select: Bit, ifTrue: Word, ifFalse: Word): Word =>
  pairwise(ifTrue, ifFalse, (a, b) => graph.mux(select, a, b));

export const equal = (graph: Graph, a: Word, b: Word): Bit =>
  not(graph.any(pairwise(a, b, (x, y) => graph.xor(x, y))));

/** Starts at the top, so that the tests for neighbouring values share their gates. */
export const hasValue = (graph: Graph, word: Word, value: number): Bit =>
  value >= 2 ** word.length
    ? FALSE
    : graph.all(word.map((bit, at) => (Math.floor(value / 2 ** at) % 2 ? bit : not(bit))).toReversed());

export function sum(graph: Graph, a: Word, b: Word, carryIn: Bit = FALSE): Word {
  let carry = carryIn;
  return pairwise(a, b, (x, y) => {
    const differs = graph.xor(x, y);
    const bit = graph.xor(differs, carry);
    carry = graph.or(graph.and(x, y), graph.and(differs, carry));
    return bit;
  });
}

export const difference = (graph: Graph, a: Word, b: Word): Word => sum(graph, a, b.map(not), TRUE);

export const negated = (graph: Graph, word: Word): Word => difference(graph, resized([], word.length), word);

export function less(graph: Graph, a: Word, b: Word, isSigned = false): Bit {
  return a.reduce((below, x, at) => {
    const y = b[at] ?? FALSE;
    return graph.mux(graph.xor(x, y), isSigned && at === a.length - 1 ? x : y, below);
  }, FALSE);
}

export function product(graph: Graph, a: Word, b: Word): Word {
  const row = (bit: Bit, by: number) => a.map((_, at) => graph.and(bit, a[at - by] ?? FALSE));
  return b.reduce((total, bit, by) => sum(graph, total, row(bit, by)), resized([], a.length));
}

export function power(graph: Graph, base: Word, exponent: Word): Word {
  const one = resized([TRUE], base.length);
  let [result, square] = [one, base];
  for (const bit of exponent.slice(0, exponent.findLastIndex((each) => each !== FALSE) + 1)) {
    result = product(graph, result, chosen(graph, bit, square, one));
    square = product(graph, square, square);
  }
  return result;
}

/** Rounds toward zero, and the remainder has the sign of `a`. */
export function divided(graph: Graph, a: Word, b: Word, isSigned: boolean) {
  const signOf = (word: Word) => (isSigned ? (word.at(-1) ?? FALSE) : FALSE);
  const signed = (sign: Bit, word: Word) => chosen(graph, sign, negated(graph, word), word);
  const divisor = [...signed(signOf(b), b), FALSE];
  const digits: Word = [];
  let rest = resized([], a.length);
  for (const bit of signed(signOf(a), a).toReversed()) {
    const part = [bit, ...rest];
    const fits = not(less(graph, part, divisor));
    digits.unshift(fits);
    rest = chosen(graph, fits, difference(graph, part, divisor), part).slice(0, -1);
  }
  return { quotient: signed(graph.xor(signOf(a), signOf(b)), digits), remainder: signed(signOf(a), rest) };
}

/** `direction` is 1 toward the least significant bit, or -1. `fill` gives each bit that comes in. */
export function shifted(graph: Graph, word: Word, by: Word, direction: number, fill: () => Bit): Word {
  const stages = Math.ceil(Math.log2(word.length + 1));
  const selects = [...by.slice(0, stages), graph.any(by.slice(stages))];
  return selects.reduce((value, select, stage) => {
    if (select === FALSE) return value;
    const moved = value.map((_, at) => value[at + direction * 2 ** stage] ?? fill());
    return chosen(graph, select, moved, value);
  }, word);
}
