// The parts of a search's condition that need Verilog's rules of width, sign and x in full.
import { CallError } from "../../base/errors.ts";
import type { Expression } from "../../rtl/logic/syntax.ts";
import { any, type Bits, unknownBits } from "../../rtl/values/bits.ts";
import { type Operands, termOf } from "../../rtl/values/evaluate.ts";
import { fixed, own } from "../../rtl/values/term.ts";
import type { Chosen } from "../choose.ts";
import type { Test, Truth } from "./probe.ts";
import { fourState } from "./track.ts";
import { lookBackOf, partsOf, refusal } from "./when.ts";

/** The most operators times bits in one such part, since a search cannot pause within it. */
const MAX_SIZE = 100_000;
const MAX_REMEMBERED_TEXT = 32_768;

/** The signal that a name in the condition stands for, and its place among the condition's operands. */
export type OperandOf = (expression: Expression) => { index: number; chosen: Chosen } | undefined;

/** As in an assertion, `$rose` and `$fell` look at the last bit, and take x or z for a value like any other. */
export function lookBack(name: string, past: Bits, now: Bits): Truth {
  if (name === "$rose" || name === "$fell") {
    const [level, before, after] = [name === "$rose" ? "1" : "0", past.at(-1), now.at(-1)];
    if (before === level || (after !== level && after !== "?")) return "0";
    return before === "?" || after === "?" ? "?" : "1";
  }
  if ([past, now].some((value) => value[0] !== "=" && value.includes("?"))) return "?";
  return (past === now) === (name === "$stable") ? "1" : "0";
}

export function evaluated(expression: Expression, operandOf: OperandOf): Test {
  const parts = partsOf(expression);
  const signals = new Map(parts.map((part) => [part, operandOf(part)]));
  const indexes = [...new Set(parts.flatMap((part) => signals.get(part)?.index ?? []))];
  const looksBack = parts.some(lookBackOf);
  const operandsWith = (read: (index: number, isPast: boolean) => string | undefined, isPast = false) => {
    const operands: Operands<never> = (part) => {
      const signal = signals.get(part);
      if (signal) {
        const { width, signal: declared } = signal.chosen;
        if (declared.type) return undefined;
        return fixed(width, false, () => {
          const value = read(signal.index, isPast);
          return { bits: !value || value[0] === "=" ? unknownBits(width) : fourState(value), inputs: [] };
        });
      }
      const call = lookBackOf(part);
      if (!call) return undefined;
      const past = termOf(call.argument, operandsWith(read, true));
      if (past.width === undefined) return undefined;
      if (call.name === "$past") return fixed(past.width, past.signed, () => own(past));
      const now = termOf(call.argument, operands);
      return fixed(1, false, () => ({
        bits: lookBack(call.name, own(past).bits, own(now).bits),
        inputs: [],
      }));
    };
    return operands;
  };

  const unread = operandsWith(() => undefined);
  const widths = parts.map((part) => (part.kind === "interval" ? 1 : termOf(part, unread).width));
  if (widths.includes(undefined)) {
    const advice = "Compare a real only with a number or another signal, and keep values within 65,536 bits.";
    throw refusal("A part of when cannot be evaluated", advice);
  }
  const size = parts.length * Math.max(...widths.map((width = 0) => width), 32);
  if (size > MAX_SIZE) {
    const message =
      "when has too many operators on wide values. Select fewer bits, or search for a part of it.";
    throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message, { argument: "when" });
  }

  // Control signals take few values, so most results are known from before.
  const remembered = new Map<string, Truth>();
  return (probe) => {
    let key = "";
    for (const index of indexes) key += `${probe.value(index)} ${looksBack ? probe.value(index, true) : ""} `;
    probe.spend(4 + (key.length >> 4));
    let truth = remembered.get(key);
    if (truth) return truth;
    probe.spend(size);
    const operands = operandsWith((index, isPast) => probe.value(index, isPast));
    truth = any(own(termOf(expression, operands)).bits);
    if (remembered.size * key.length > MAX_REMEMBERED_TEXT) remembered.clear();
    remembered.set(key, truth);
    return truth;
  };
}
