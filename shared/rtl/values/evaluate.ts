// Evaluates expressions by Verilog's rules of width and sign, and keeps the inputs that decided each result.
import { MAX_WIDTH } from "../logic/literals.ts";
import type { Expression, ExpressionOf } from "../logic/syntax.ts";
import { operandsOf } from "../logic/walk.ts";
import { any, type Bits, blend, fromInteger, resize, toInteger, unknownBits } from "./bits.ts";
import { binary, isAmong, unary } from "./operators.ts";
import { decidedBy, fixed, own, type Term, unsized, widest } from "./term.ts";

/** Gives the term for a name, a select, a member or a call of the design's own function, if it can. */
export type Operands<Input> = (expression: Expression) => Term<Input> | undefined;

export function termOf<Input>(expression: Expression, operands: Operands<Input>): Term<Input> {
  const term = (operand: Expression) => termOf(operand, operands);
  return operate(expression, operands, term) ?? unsized(operandsOf(expression).map(term));
}

/** Undefined unless every bit is 0 or 1. */
export function integerOf<Input>(term: Term<Input>): number | undefined {
  const value = toInteger(own(term).bits, term.signed);
  return value === undefined ? undefined : Number(value);
}

function operate<Input>(
  expression: Expression,
  operands: Operands<Input>,
  term: (operand: Expression) => Term<Input>,
): Term<Input> | undefined {
  switch (expression.kind) {
    case "number":
      return literal(expression);
    case "string":
      return /^[ -[\]-~]*$/.test(expression.text) ? text(expression.text) : undefined;
    case "unary":
      return unary(expression.operator, term(expression.operand));
    case "binary":
      return binary(expression.operator, term(expression.left), term(expression.right));
    case "conditional":
      return choice(term(expression.condition), term(expression.whenTrue), term(expression.whenFalse));
    case "concatenation":
      return joined(expression.parts.map(term), 1);
    case "replication":
      return joined(expression.parts.map(term), integerOf(term(expression.count)));
    case "inside":
      return isAmong(
        term(expression.operand),
        expression.set.map((member) =>
          member.kind === "interval" ? [term(member.low), term(member.high)] : [term(member)],
        ),
      );
    case "cast": {
      const [operand, name] = [term(expression.operand), expression.to.kind === "name" && expression.to.name];
      if (name === "signed" || name === "unsigned") return system(`$${name}`, operand);
      return operands(expression) ?? converted(operand, integerOf(term(expression.to)), operand.signed);
    }
    case "call": {
      const [{ callee }, argument] = [expression, expression.args[0]?.value];
      if (callee.kind !== "name" || !callee.name.startsWith("$")) return operands(expression);
      return operands(expression) ?? (argument && system(callee.name, term(argument)));
    }
    default:
      return operands(expression);
  }
}

function literal<Input>({ bits, width, signed, fills }: ExpressionOf<"number">): Term<Input> {
  const spreads = fills || (width === undefined && /^[xz]/.test(bits));
  if (spreads) {
    const at = (size: number) => ({ bits: resize(bits, size, true), inputs: [] });
    return { width: fills ? 1 : Math.max(32, bits.length), signed, at };
  }
  const size = width ?? Math.max(32, bits.length + Number(signed));
  return fixed(size, signed, () => ({ bits: resize(bits, size), inputs: [] }));
}

function text<Input>(letters: string): Term<Input> {
  const bits = Array.from(letters || "\0", (letter) => fromInteger(BigInt(letter.charCodeAt(0)), 8)).join("");
  return fixed(bits.length, false, () => ({ bits, inputs: [] }));
}

function choice<Input>(condition: Term<Input>, whenTrue: Term<Input>, whenFalse: Term<Input>): Term<Input> {
  return {
    ...widest([whenTrue, whenFalse]),
    at(width, signed) {
      const asked = own(condition);
      const truth = any(asked.bits);
      if (truth === "0" || truth === "1") {
        const taken = (truth === "1" ? whenTrue : whenFalse).at(width, signed);
        return decidedBy(taken.bits, [taken, asked]);
      }
      const [first, second] = [whenTrue.at(width, signed), whenFalse.at(width, signed)];
      return decidedBy(blend(first.bits, second.bits, truth), [asked, first, second]);
    },
  };
}

function joined<Input>(parts: Term<Input>[], count: number | undefined): Term<Input> {
  const width = parts.reduce((sum, part) => sum + (part.width ?? NaN), 0) * (count ?? NaN);
  if (count === undefined || !(width >= 0 && width <= MAX_WIDTH)) return unsized(parts);
  return fixed(width, false, () => {
    const values = parts.map(own);
    const once = values.map(({ bits }) => bits).join("");
    return decidedBy(once.repeat(count), values);
  });
}

/** A term as it is once assigned to something of this width. */
export function converted<Input>(term: Term<Input>, width: number | undefined, signed: boolean): Term<Input> {
  if (width === undefined || width < 1 || width > MAX_WIDTH) return unsized([term]);
  return fixed(width, signed, () => {
    const { bits, inputs } = term.at(Math.max(width, term.width ?? 0), term.signed);
    return { bits: term.width === undefined ? unknownBits(width) : resize(bits, width), inputs };
  });
}

function system<Input>(name: string, argument: Term<Input>): Term<Input> | undefined {
  const counted = (count: (bits: Bits) => number | undefined, width = 32) =>
    fixed(width, width === 32, () => {
      const { bits, inputs } = own(argument);
      const result = bits.includes("?") ? undefined : count(bits);
      return { bits: result === undefined ? unknownBits(width) : fromInteger(BigInt(result), width), inputs };
    });
  const ones = (bits: Bits) => bits.split("1").length - 1;
  switch (name) {
    case "$signed":
    case "$unsigned":
      return converted(argument, argument.width, name === "$signed");
    case "$clog2":
      return counted((bits) => {
        const value = toInteger(bits, false);
        return value === undefined ? undefined : value <= 1n ? 0 : (value - 1n).toString(2).length;
      });
    case "$countones":
      return counted(ones);
    case "$onehot":
      return counted((bits) => Number(ones(bits) === 1), 1);
    case "$onehot0":
      return counted((bits) => Number(ones(bits) <= 1), 1);
    case "$isunknown":
      return counted((bits) => Number(/[xz]/.test(bits)), 1);
    default:
      return undefined;
  }
}
