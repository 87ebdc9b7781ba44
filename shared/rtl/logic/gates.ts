import type { Cursor } from "./cursor.ts";
import { readDimensions, skipDelay, skipStrength } from "./declarations.ts";
import { readArguments } from "./expressions.ts";
import type { Expression, Place, Process } from "./syntax.ts";

const JOINS = new Map(Object.entries({ and: "&", nand: "&", or: "|", nor: "|", xor: "^", xnor: "^" }));

export const isGate = (word: string): boolean => JOINS.has(word) || /^(?:buf|not)(?:if[01])?$/.test(word);

/** Reads gates as the assignments that do the same. */
export function readGates(cursor: Cursor): Process[] {
  const gate = cursor.take();
  skipStrength(cursor);
  skipDelay(cursor);
  const gates = cursor.list(() => {
    const { at } = cursor;
    if (cursor.peek() !== "(") cursor.name();
    readDimensions(cursor);
    const terminals = readArguments(cursor).flatMap(({ value }) => value ?? []);
    if (terminals.length < 2 || terminals.length > 100)
      cursor.fail("a gate has too few or too many terminals");
    const outputs = terminals.splice(0, gate === "buf" || gate === "not" ? terminals.length - 1 : 1);
    const value = outputOf(gate, terminals, at);
    return outputs.map((target): Process => ({
      kind: "gate",
      at,
      body: { kind: "assignment", at, endLine: at.line, target, value, isBlocking: true },
    }));
  });
  cursor.expect(";");
  return gates.flat();
}

function outputOf(gate: string, inputs: Expression[], at: Place): Expression {
  const invert = (operand: Expression): Expression => ({ kind: "unary", at, operator: "~", operand });
  const operator = JOINS.get(gate);
  const data = inputs.reduce((left, right) =>
    operator ? { kind: "binary", at, operator, left, right } : left,
  );
  // A buffer turns z into x, as two inversions do.
  const value = /^(?:n|xn)/.test(gate) ? invert(data) : operator ? data : invert(invert(data));
  const [, enable] = inputs;
  if (operator || !enable) return value;
  const whenFalse: Expression = { kind: "number", at, signed: false, bits: "z", fills: true };
  return {
    kind: "conditional",
    at,
    condition: gate.endsWith("0") ? invert(enable) : enable,
    whenTrue: value,
    whenFalse,
  };
}
