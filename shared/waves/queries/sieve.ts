// Rules out whole slices for a condition such as `valid && addr == 'h40`: those in which `addr` never has that value.
import type { Expression } from "../../rtl/logic/syntax.ts";
import { resize } from "../../rtl/values/bits.ts";
import type { Slice, Waveform } from "../waveform.ts";
import type { OperandOf } from "./evaluated.ts";
import type { Test } from "./probe.ts";
import { digitsOf } from "./when.ts";

/** How many slices are ruled out without a pause, and what one look at a slice costs. */
const SLICES_AT_ONCE = 8;
const COST = 2000;

/** False only if the condition is true at no time in the slice. */
type Sieve = (slice: Slice) => boolean;

/** The same test, which reads no change in a slice that is ruled out. There it gives 0 for x too. */
export function sieved(test: Test, expression: Expression, operandOf: OperandOf, waveform: Waveform): Test {
  let looks = 0;
  const sieve = sieveOf(expression, operandOf, (net, bits, slice) => {
    looks++;
    return waveform.mayHave(net, bits, slice);
  });
  if (!sieve) return test;
  let known = { from: 0, to: -1, isOpen: true };
  return (probe) => {
    const { time } = probe;
    if (time < known.from || time > known.to) {
      known = { from: time, to: time, isOpen: true };
      for (looks = 0; looks < SLICES_AT_ONCE;) {
        const next = known.isOpen ? time : known.to + 1;
        const [slice] = waveform.slices(next, next);
        if (!slice) break;
        const isOpen = sieve(slice);
        if (known.isOpen || !isOpen) known = { from: time, to: slice.to, isOpen };
        if (isOpen) break;
      }
      probe.spend(looks * COST);
    }
    if (known.isOpen) return test(probe);
    probe.skipTo(known.to + 1);
    return "0";
  };
}

function sieveOf(
  expression: Expression,
  operandOf: OperandOf,
  mayHave: Waveform["mayHave"],
): Sieve | undefined {
  if (expression.kind !== "binary") return undefined;
  const { operator, left, right } = expression;
  if (operator === "&&" || operator === "||") {
    const [first, second] = [sieveOf(left, operandOf, mayHave), sieveOf(right, operandOf, mayHave)];
    if (!first || !second) return operator === "&&" ? (first ?? second) : undefined;
    return operator === "&&"
      ? (slice) => first(slice) && second(slice)
      : (slice) => first(slice) || second(slice);
  }
  const [chosen, digits] = [(operandOf(left) ?? operandOf(right))?.chosen, digitsOf(left) ?? digitsOf(right)];
  if ((operator !== "==" && operator !== "===") || !chosen || !digits) return undefined;
  const { net, width, type } = chosen.signal;
  return type || chosen.width !== width ? undefined : (slice) => mayHave(net, resize(digits, width), slice);
}
