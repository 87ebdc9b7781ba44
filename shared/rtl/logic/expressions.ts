import { type Cursor, isIdentifier } from "./cursor.ts";
import { readNumber } from "./literals.ts";
import type { Argument, Expression } from "./syntax.ts";
import { heightOf } from "./walk.ts";

export const MAX_HEIGHT = 600;
const MAX_BITS = 8_000_000;

const LEVELS = [
  "||",
  "&&",
  "|",
  "^ ~^ ^~",
  "&",
  "== != === !== ==? !=?",
  "< <= > >= inside",
  "<< >> <<< >>>",
  "+ -",
  "* / %",
  "**",
];
const PRECEDENCE = new Map(
  LEVELS.flatMap((level, rank) => level.split(" ").map((operator) => [operator, rank])),
);
const UNARY = ["+", "-", "!", "~", "&", "~&", "|", "~|", "^", "~^", "^~"];
/** Keywords that can stand where a name does: in a cast, as a pattern's key, or as a type that is passed. */
const NAME_LIKE = new Set(["signed", "unsigned", "integer", "real", "reg", "time", "default"]);

export const readExpression = (cursor: Cursor): Expression => bounded(cursor, conditional);

/** What can be assigned to. It stops before `<=`, which an expression would take for a comparison. */
export const readTarget = (cursor: Cursor): Expression => bounded(cursor, selected);

/** A member of a set, or a case's label. */
export const readLabel = (cursor: Cursor): Expression => bounded(cursor, label);

/** A chain such as `a | b | …` is read in a loop, so its height shows only afterwards. */
function bounded(cursor: Cursor, read: (cursor: Cursor) => Expression): Expression {
  const from = cursor.index;
  const expression = read(cursor);
  if (cursor.index - from <= MAX_HEIGHT || heightOf(expression) <= MAX_HEIGHT) return expression;
  return cursor.unread(from, `an expression is more than ${MAX_HEIGHT} operators deep`);
}

function conditional(cursor: Cursor): Expression {
  return cursor.nested(() => {
    const condition = binary(cursor, 0);
    if (!cursor.accept("?")) return condition;
    const whenTrue = conditional(cursor);
    cursor.expect(":");
    return { kind: "conditional", at: condition.at, condition, whenTrue, whenFalse: conditional(cursor) };
  });
}

function binary(cursor: Cursor, lowest: number): Expression {
  for (let left = unary(cursor); ;) {
    const rank = PRECEDENCE.get(cursor.peek()) ?? -1;
    if (rank < lowest) return left;
    const [{ at }, operator] = [left, cursor.take()];
    if (operator === "inside") left = { kind: "inside", at, operand: left, set: braced(cursor, label) };
    else left = { kind: "binary", at, operator, left, right: cursor.nested(() => binary(cursor, rank + 1)) };
  }
}

function unary(cursor: Cursor): Expression {
  const { at } = cursor;
  const operator = cursor.acceptAny(UNARY);
  return operator
    ? { kind: "unary", at, operator, operand: cursor.nested(() => unary(cursor)) }
    : selected(cursor);
}

/** A primary with its selects, members, arguments and casts. */
function selected(cursor: Cursor): Expression {
  const { at } = cursor;
  for (let of = primary(cursor); ;) {
    if (cursor.accept("[")) {
      const left = conditional(cursor);
      const operator = cursor.acceptAny([":", "+:", "-:"]);
      of = operator
        ? { kind: "slice", at, of, operator, left, right: conditional(cursor) }
        : { kind: "index", at, of, index: left };
      cursor.expect("]");
    } else if (cursor.accept(".")) of = { kind: "member", at, of, name: cursor.name() };
    else if (cursor.peek() === "(" && (of.kind === "name" || of.kind === "member")) {
      of = { kind: "call", at, callee: of, args: readArguments(cursor, conditional) };
    } else if (cursor.accept("'") || (cursor.peek() === "'{" && of.kind === "name")) {
      of = { kind: "cast", at, to: of, operand: cursor.nested(() => primary(cursor)) };
    } else return of;
  }
}

function primary(cursor: Cursor): Expression {
  const { at, index: from } = cursor;
  const text = cursor.peek();
  if (isIdentifier(text)) {
    const name = cursor.name();
    return cursor.accept("::")
      ? { kind: "name", at, package: name, name: cursor.name() }
      : { kind: "name", at, name };
  }
  if (text[0] === "$" || NAME_LIKE.has(text)) return { kind: "name", at, name: cursor.take() };
  if (text[0] === '"') return { kind: "string", at, text: cursor.take().slice(1, -1) };
  if (text === "'{") return pattern(cursor);
  if (text === "{") return concatenation(cursor);
  if (cursor.accept("(")) {
    const inner = conditional(cursor);
    cursor.expect(")");
    return inner;
  }
  if (text[0] === "`") {
    const reason = cursor.whyUnexpected();
    cursor.skip();
    if (cursor.peek() === "(" || /^'[sbodh]/i.test(cursor.peek())) cursor.skip();
    return cursor.unread(from, reason);
  }
  if (/^\d[\d_]*(?:\.\d|e|[munpf]?s$)/i.test(text)) return { kind: "real", at, text: cursor.take() };
  const number = readNumber(text) ?? cursor.fail();
  if ((cursor.bits += number.bits.length) > MAX_BITS) cursor.fail("the file's numbers have too many bits");
  cursor.skip();
  return { ...number, at };
}

function braced(cursor: Cursor, read: (cursor: Cursor) => Expression): Expression[] {
  cursor.expect("{");
  const parts = cursor.list(() => read(cursor));
  cursor.expect("}");
  return parts;
}

function concatenation(cursor: Cursor): Expression {
  const { at } = cursor;
  cursor.expect("{");
  if (cursor.accept("}")) return { kind: "concatenation", at, parts: [] };
  const operator = cursor.acceptAny(["<<", ">>"]);
  let whole: Expression;
  if (operator) {
    const size = cursor.peek() === "{" ? undefined : conditional(cursor);
    whole = { kind: "stream", at, operator, size, parts: braced(cursor, conditional) };
  } else {
    const parts = cursor.list(() => conditional(cursor));
    const count = parts.length === 1 && cursor.peek() === "{" ? parts[0] : undefined;
    whole = count
      ? { kind: "replication", at, count, parts: braced(cursor, conditional) }
      : { kind: "concatenation", at, parts };
  }
  cursor.expect("}");
  return whole;
}

function pattern(cursor: Cursor): Expression {
  const { at } = cursor;
  cursor.expect("'{");
  if (cursor.accept("}")) return { kind: "pattern", at, entries: [] };
  let entries = cursor.list(() => {
    const first = conditional(cursor);
    return cursor.accept(":") ? { key: first, value: conditional(cursor) } : { value: first };
  });
  const count = entries.length === 1 && cursor.peek() === "{" ? entries[0]?.value : undefined;
  if (count) entries = braced(cursor, conditional).map((value) => ({ value }));
  cursor.expect("}");
  return { kind: "pattern", at, count, entries };
}

function label(cursor: Cursor): Expression {
  const { at } = cursor;
  if (!cursor.accept("[")) return conditional(cursor);
  const low = conditional(cursor);
  cursor.expect(":");
  const high = conditional(cursor);
  cursor.expect("]");
  return { kind: "interval", at, low, high };
}

/** Reads `(a, , .b(c), .d)`. A `.*` is given as an argument named `*`. */
export function readArguments(cursor: Cursor, read = readExpression): Argument[] {
  cursor.expect("(");
  if (cursor.accept(")")) return [];
  const args = cursor.list((): Argument => {
    const { at } = cursor;
    if (cursor.peek() === "," || cursor.peek() === ")") return { at };
    if (!cursor.accept(".")) return { at, value: read(cursor) };
    if (cursor.accept("*")) return { at, name: "*" };
    const name = cursor.name();
    if (!cursor.accept("(")) return { at, name, value: { kind: "name", at, name } };
    const value = cursor.peek() === ")" ? undefined : read(cursor);
    cursor.expect(")");
    return { at, name, value };
  });
  cursor.expect(")");
  return args;
}
