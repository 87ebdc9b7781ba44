// Turns a search's condition into a test. The usual forms are tested on the recorded text, without the evaluator.
import type { Work } from "../../base/pacer.ts";
import type { Expression, ExpressionOf } from "../../rtl/logic/syntax.ts";
import { any, hasXz, invert, isPlain, resize } from "../../rtl/values/bits.ts";
import { chooseEach } from "../choose.ts";
import type { Waveform } from "../waveform.ts";
import { evaluated, lookBack, type OperandOf } from "./evaluated.ts";
import type { Operand, Probe, Test } from "./probe.ts";
import { sieved } from "./sieve.ts";
import { fourState } from "./track.ts";
import { digitsOf, lookBackOf, nameOf, namesIn, partsOf, refusal } from "./when.ts";

export interface Condition {
  test: Test;
  operands: Operand[];
}

export function* conditionOf(waveform: Waveform, expression: Expression): Work<Condition> {
  const names = namesIn(expression);
  const earlier = partsOf(expression).flatMap((part) => lookBackOf(part)?.argument ?? []);
  const lookedBackAt = new Set(earlier.flatMap(namesIn));
  const operands = (yield* chooseEach(waveform, names, "when")).map((chosen, at) => {
    if (chosen.signal.type === "event")
      throw refusal(`${chosen.name} is an event, which has no value`, "Search for a signal that it changes.");
    return { chosen, looksBack: lookedBackAt.has(names[at] ?? "") };
  });
  const operandOf: OperandOf = (part) => {
    const index = names.indexOf(nameOf(part) ?? "");
    const chosen = operands[index]?.chosen;
    return chosen && { index, chosen };
  };
  return { test: sieved(testOf(expression, operandOf), expression, operandOf, waveform), operands };
}

function testOf(expression: Expression, operandOf: OperandOf): Test {
  if (expression.kind === "unary" && expression.operator === "!") {
    const inner = testOf(expression.operand, operandOf);
    return (probe) => {
      const truth = inner(probe);
      return truth === "0" ? "1" : truth === "1" ? "0" : invert(truth);
    };
  }
  if (expression.kind === "binary" && (expression.operator === "&&" || expression.operator === "||")) {
    const [left, right] = [testOf(expression.left, operandOf), testOf(expression.right, operandOf)];
    const [decisive, neutral] = expression.operator === "&&" ? ["0", "1"] : ["1", "0"];
    return (probe) => {
      const first = left(probe);
      if (first === decisive) return first;
      const second = right(probe);
      return second === decisive || second === "?" || first === neutral ? second : first;
    };
  }
  const direct =
    expression.kind === "binary" ? compared(expression, operandOf) : alone(expression, operandOf);
  return direct ?? evaluated(expression, operandOf);
}

/** A signal by itself, or as a function's argument. */
function alone(expression: Expression, operandOf: OperandOf): Test | undefined {
  const call = expression.kind === "call" ? expression : undefined;
  const subject = operandOf(call?.args[0]?.value ?? expression);
  if (!subject) return undefined;
  const { index, chosen } = subject;
  const cost = 1 + (chosen.width >> 6);
  const name = call && nameOf(call.callee);
  const onBits =
    (judge: (bits: string) => string, onText: (text: string) => string): Test =>
    (probe) => {
      probe.spend(cost);
      const value = probe.value(index);
      return value === undefined ? "?" : value[0] === "=" ? onText(value.slice(1)) : judge(fourState(value));
    };
  if (!call) return onBits(any, (text) => (chosen.signal.type ? bitOf(Number(text) !== 0) : "?"));
  if (name === "$isunknown")
    return onBits(
      (bits) => bitOf(hasXz(bits)),
      () => "0",
    );
  if (!name || name === "$past" || !lookBackOf(call)) return undefined;
  const isWhole = name === "$changed" || name === "$stable";
  if (chosen.signal.type && !isWhole) return undefined;
  const plain = (value = "?") =>
    value[0] === "=" ? (isWhole ? value : "?") : value === "?" ? value : fourState(value);
  return (probe) => {
    probe.spend(2 * cost);
    return lookBack(name, plain(probe.value(index, true)), plain(probe.value(index)));
  };
}

const bitOf = (holds: boolean) => (holds ? "1" : "0");

type Comparison = <Value extends string | number>(a: Value, b: Value) => boolean;
const COMPARISONS = new Map<string, Comparison>([
  ["==", (a, b) => a === b],
  ["===", (a, b) => a === b],
  ["!=", (a, b) => a !== b],
  ["!==", (a, b) => a !== b],
  ["<", (a, b) => a < b],
  ["<=", (a, b) => a <= b],
  [">", (a, b) => a > b],
  [">=", (a, b) => a >= b],
]);

/** A comparison of a signal with another or with a literal. */
function compared(expression: ExpressionOf<"binary">, operandOf: OperandOf): Test | undefined {
  const holds = COMPARISONS.get(expression.operator);
  const sides = [expression.left, expression.right];
  const signals = sides.flatMap((side) => operandOf(side) ?? []);
  if (!holds || signals.length === 0) return undefined;
  if (signals.some(({ chosen }) => chosen.signal.type) || sides.some((side) => isReal(side))) {
    const [left, right] = sides.map((side) => numberOf(side, operandOf));
    if (!left || !right) return undefined;
    return (probe) => {
      probe.spend(8);
      const [a, b] = [left(probe), right(probe)];
      return a === undefined || b === undefined ? "?" : bitOf(holds(a, b));
    };
  }

  const width = Math.max(
    ...sides.map((side) => operandOf(side)?.chosen.width ?? digitsOf(side)?.length ?? 0),
  );
  const [left, right] = sides.map((side): ((probe: Probe) => string | undefined) | undefined => {
    const signal = operandOf(side);
    if (signal) return (probe) => probe.value(signal.index);
    const digits = digitsOf(side);
    const constant = side.kind === "string" ? `=${side.text}` : digits && resize(digits, width);
    return constant ? () => constant : undefined;
  });
  if (!left || !right) return undefined;
  const inGeneral = evaluated(expression, operandOf);
  return (probe) => {
    probe.spend(2 + (width >> 5));
    const [a = "?", b = "?"] = [left(probe), right(probe)];
    if (a[0] === "=" && b[0] === "=") return bitOf(holds(a, b));
    if (!isPlain(a) || !isPlain(b)) return inGeneral(probe);
    // Binary numbers of one length are in the order of their texts.
    return bitOf(holds(a.padStart(width, "0"), b.padStart(width, "0")));
  };
}

const isNegated = (side: Expression): side is ExpressionOf<"unary"> =>
  side.kind === "unary" && side.operator === "-";
const isReal = (side: Expression): boolean => (isNegated(side) ? isReal(side.operand) : side.kind === "real");

/** A signal or a literal as a real, in which Verilog takes x and z for 0. */
function numberOf(side: Expression, operandOf: OperandOf) {
  const fromBits = (bits: string) => Number.parseInt(fourState(bits).replaceAll(/[xz]/g, "0"), 2);
  const signal = operandOf(side);
  if (signal) {
    return (probe: Probe) => {
      const value = probe.value(signal.index);
      return value === undefined ? value : value[0] === "=" ? realOf(value.slice(1)) : fromBits(value);
    };
  }
  const literal = isNegated(side) ? side.operand : side;
  const size =
    literal.kind === "real"
      ? Number(literal.text.replaceAll("_", ""))
      : literal.kind === "number"
        ? fromBits(literal.bits)
        : NaN;
  return Number.isNaN(size) ? undefined : () => (literal === side ? size : -size);
}

const realOf = (text: string) => Number(text.replace(/inf$/i, "Infinity"));
