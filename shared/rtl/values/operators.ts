// Which operands of each operator take their width from their surroundings, and which of them decide its result.
import {
  all,
  any,
  ARITHMETIC,
  type Bits,
  bitwise,
  equal,
  fromInteger,
  identical,
  invert,
  matches,
  ORDERINGS,
  parity,
  shift,
  spoilt,
  toInteger,
  unknownBits,
} from "./bits.ts";
import { decidedBy, fixed, own, type Result, type Term, unsized, widest } from "./term.ts";

/** Wider products and quotients would take too long, and are left unknown. */
const MAX_ARITHMETIC_WIDTH = 4096;

const REDUCTIONS = new Map([
  ["&", all],
  ["|", any],
  ["^", parity],
]);
const EQUALITIES = new Map([
  ["=", equal],
  ["==", identical],
  ["=?", matches],
]);

export function unary<Input>(operator: string, operand: Term<Input>): Term<Input> {
  if (operator === "+") return operand;
  if (operator === "-" || operator === "~") {
    const at = (width: number, signed: boolean) => {
      const { bits, inputs } = operand.at(width, signed);
      return {
        bits: operator === "~" ? invert(bits) : calculate("-", "0", bits, width, false, false),
        inputs,
      };
    };
    return { ...operand, at };
  }
  const reduce = REDUCTIONS.get(operator.replace("~", "")) ?? any;
  return fixed(1, false, () => {
    const { bits, inputs } = own(operand);
    return { bits: /[~!]/.test(operator) ? invert(reduce(bits)) : reduce(bits), inputs };
  });
}

export function binary<Input>(operator: string, left: Term<Input>, right: Term<Input>): Term<Input> {
  if (operator === "&&" || operator === "||") {
    const truths = () => [left, right].map(own).map(({ bits, inputs }) => ({ bits: any(bits), inputs }));
    return fixed(1, false, () => gate(operator.charAt(0), truths()));
  }
  if (/^(?:[=!]=|[<>]=?$)/.test(operator)) return comparison(operator, left, right);
  if (/^(?:<<|>>|\*\*)/.test(operator)) {
    const at = (width: number, signed: boolean) => {
      const [a, b] = [left.at(width, signed), own(right)];
      if (operator !== "**") return decidedBy(shift(operator, a.bits, b.bits, signed), [a, b]);
      return decidedBy(calculate(operator, a.bits, b.bits, width, signed, right.signed), [a, b]);
    };
    return { ...left, at };
  }
  if (!ARITHMETIC.has(operator) && !/^[&|^~]+$/.test(operator)) return unsized([left, right]);
  return {
    ...widest([left, right]),
    at(width, signed) {
      const [a, b] = [left.at(width, signed), right.at(width, signed)];
      if (operator === "&" || operator === "|") return gate(operator, [a, b]);
      if (ARITHMETIC.has(operator))
        return decidedBy(calculate(operator, a.bits, b.bits, width, signed, signed), [a, b]);
      const bits = bitwise(a.bits, b.bits, parity);
      return decidedBy(operator === "^" ? bits : invert(bits), [a, b]);
    },
  };
}

/** An operand of only 0 decides an AND alone, and one of only 1 an OR. */
function gate<Input>(operator: string, operands: Result<Input>[]): Result<Input> {
  const [join, decisive] = operator === "&" ? [all, /^0+$/] : [any, /^1+$/];
  const bits = operands.map((operand) => operand.bits).reduce((a, b) => bitwise(a, b, join));
  const deciding = operands.filter((operand) => decisive.test(operand.bits));
  return decidedBy(bits, deciding.length > 0 ? deciding : operands);
}

function calculate(operator: string, a: Bits, b: Bits, width: number, aSigned: boolean, bSigned: boolean) {
  const [first, second] = [toInteger(a, aSigned), toInteger(b, bSigned)];
  if (first === undefined || second === undefined) return spoilt(a + b, width);
  if (Math.max(width, b.length) > MAX_ARITHMETIC_WIDTH) return unknownBits(width);
  const result = ARITHMETIC.get(operator)?.(first, second, width);
  return result === undefined ? "x".repeat(width) : fromInteger(result, width);
}

function comparison<Input>(operator: string, left: Term<Input>, right: Term<Input>): Term<Input> {
  return fixed(1, false, () => {
    const { width, signed } = widest([left, right]);
    if (width === undefined) return decidedBy("?", [own(left), own(right)]);
    const [a, b] = [left.at(width, signed), right.at(width, signed)];
    const holds = ORDERINGS.get(operator);
    if (!holds) {
      const same = EQUALITIES.get(operator.slice(1))?.(a.bits, b.bits) ?? "?";
      return decidedBy(operator.startsWith("!") ? invert(same) : same, [a, b]);
    }
    const [first, second] = [toInteger(a.bits, signed), toInteger(b.bits, signed)];
    const isSpoilt = first === undefined || second === undefined;
    return decidedBy(isSpoilt ? spoilt(a.bits + b.bits, 1) : String(Number(holds(first, second))), [a, b]);
  });
}

/** `inside`. A member of the set is one value, or the two ends of an interval. */
export function isAmong<Input>(subject: Term<Input>, set: [Term<Input>, Term<Input>?][]): Term<Input> {
  const tests = set.map(([low, high]) =>
    high
      ? binary("&&", binary(">=", subject, low), binary("<=", subject, high))
      : binary("==?", subject, low),
  );
  return fixed(1, false, () => gate("|", tests.map(own)));
}
