// Reads a search's condition, and refuses what a waveform cannot answer.
import { invalidArgument } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import { Cursor, Unreadable } from "../../rtl/logic/cursor.ts";
import { readExpression } from "../../rtl/logic/expressions.ts";
import { Preprocessor } from "../../rtl/logic/preprocess.ts";
import type { Expression } from "../../rtl/logic/syntax.ts";
import { operandsOf } from "../../rtl/logic/walk.ts";
import { isPlain } from "../../rtl/values/bits.ts";

export const MAX_LENGTH = 2000;
const MAX_SIGNALS = 50;
const EXAMPLE = "Write it as in valid && !ready && dut.addr[7:0] == 8'h1f.";

/** The functions that also read their argument's earlier value. */
const LOOKING_BACK = ["$rose", "$fell", "$changed", "$stable", "$past"];
const FUNCTIONS = [
  ...LOOKING_BACK,
  "$isunknown",
  "$signed",
  "$unsigned",
  "$countones",
  "$onehot",
  "$onehot0",
];

export const refusal = (cause: string, advice = EXAMPLE) => invalidArgument("when", `${cause}. ${advice}`);

/** The name of the signal or the bits that an expression stands for, if it is no more than that. */
export function nameOf(expression: Expression): string | undefined {
  if (expression.kind === "name") return [expression.package ?? [], expression.name].flat().join(".");
  if (!("of" in expression)) return undefined;
  const base = nameOf(expression.of);
  if (base === undefined) throw refusal("In when, only a signal can have a select");
  if (expression.kind === "member") return `${base}.${expression.name}`;
  if (expression.kind === "index") return `${base}[${indexOf(expression.index)}]`;
  if (expression.operator !== ":") throw refusal(`In when, a select cannot use ${expression.operator}`);
  return `${base}[${indexOf(expression.left)}:${indexOf(expression.right)}]`;
}

function indexOf(index: Expression): number {
  if (index.kind === "unary" && index.operator === "-") return -indexOf(index.operand);
  if (index.kind === "number" && /^[01]{1,32}$/.test(index.bits)) return Number.parseInt(index.bits, 2);
  throw refusal("In when, an index must be a number");
}

/** A literal's bits without leading zeros, if all are 0 or 1. Beside a signal it is unsigned. */
export const digitsOf = (side: Expression): string | undefined =>
  side.kind === "number" && !side.fills && isPlain(side.bits) ? side.bits.replace(/^0+(?=.)/, "") : undefined;

/** A call of one of the functions that look back. */
export function lookBackOf(expression: Expression): { name: string; argument: Expression } | undefined {
  if (expression.kind !== "call" || expression.callee.kind !== "name") return undefined;
  const [{ name }, argument] = [expression.callee, expression.args[0]?.value];
  return argument && LOOKING_BACK.includes(name) ? { name, argument } : undefined;
}

/** An expression and all that is in it, down to whole names. */
export function partsOf(expression: Expression): Expression[] {
  const parts = [expression];
  for (const part of parts) if (nameOf(part) === undefined) parts.push(...operandsOf(part));
  return parts;
}

export const namesIn = (expression: Expression): string[] => [
  ...new Set(partsOf(expression).flatMap((part) => nameOf(part) ?? [])),
];

export function* readWhen(text: string, hasClock: boolean): Work<Expression> {
  const [foreign] = /[^\s!-~]|`|\/[/*]|\(\*/u.exec(text) ?? [];
  if (foreign) throw refusal(`when cannot hold "${foreign}"`);
  const preprocessor = new Preprocessor({ macro: () => undefined, include: () => undefined });
  yield* preprocessor.file("when", text);
  const cursor = new Cursor(preprocessor.tokens);
  let expression: Expression;
  try {
    expression = readExpression(cursor);
    if (!cursor.isAtEnd) cursor.fail();
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    throw refusal(`when cannot be read: ${error.reason.replace("the file", "it")}`);
  }
  for (const part of partsOf(expression)) check(part, hasClock);
  if (namesIn(expression).length > MAX_SIGNALS)
    throw refusal(`when names more than ${MAX_SIGNALS} signals`, "Search for a part of it.");
  return expression;
}

function check(part: Expression, hasClock: boolean): void {
  if (part.kind === "unread") throw refusal(`when cannot be read: ${part.reason}`);
  if (part.kind === "cast" || part.kind === "stream" || part.kind === "pattern")
    throw refusal(`when cannot hold a ${part.kind}`);
  if (part.kind === "binary" && part.operator === "**") throw refusal("when cannot hold **");
  if (part.kind === "replication") indexOf(part.count);
  if (part.kind !== "call") return;
  if (part.callee.kind !== "name" || !FUNCTIONS.includes(part.callee.name))
    throw refusal("when calls an unknown function", `It may call ${FUNCTIONS.join(", ")}.`);
  const { name } = part.callee;
  if (part.args.length !== 1 || !part.args[0]?.value)
    throw refusal(`In when, ${name} takes one argument`, "Give the clock as clock.");
  if (!hasClock && (name === "$past" || name === "$stable"))
    throw refusal(`${name} compares with the edge before`, "Give a clock.");
  const inner = lookBackOf(part)?.argument;
  if (inner && partsOf(inner).some(lookBackOf))
    throw refusal(`In when, ${name} cannot hold another function that looks back`, "Search for one of them.");
}
