import { type Cursor, isIdentifier } from "./cursor.ts";
import {
  declare,
  IMPLICIT,
  readDeclarationList,
  readDeclarations,
  readType,
  skipDelay,
  startsDeclaration,
} from "./declarations.ts";
import { readExpression, readLabel, readTarget } from "./expressions.ts";
import { isAtCloser, recovering, skipStatement } from "./recovery.ts";
import type {
  Assignment,
  Declaration,
  Expression,
  Routine,
  Statement,
  StatementOf,
  TimingEvent,
} from "./syntax.ts";

const COMPOUND = /^(?:[-+*/%&|^]|<<<?|>>>?)=$/;

export const readStatement = (cursor: Cursor): Statement => recovering(cursor, () => statement(cursor));

function statement(cursor: Cursor): Statement {
  const label = isIdentifier(cursor.peek()) && cursor.peek(1) === ":" ? cursor.name() : undefined;
  if (label) cursor.expect(":");
  if (/^(?:if|case[xz]?)$/.test(cursor.peek(1))) cursor.acceptAny(["unique", "unique0", "priority"]);
  const { at } = cursor;
  const [word, next] = [cursor.peek(), cursor.peek(1)];
  if (cursor.accept(";")) return { kind: "empty", at };
  if (word === "begin" || word === "fork") return block(cursor, label);
  if (word === "if") {
    const { branches, otherwise } = readIfChain(cursor, readStatement);
    return { kind: "if", at, branches, otherwise };
  }
  if (/^case[xz]?$/.test(word)) return { kind: "case", at, ...readCase(cursor, readStatement) };
  const keyword = cursor.acceptAny(["for", "while", "do", "repeat", "forever", "foreach"]);
  if (keyword) return loop(cursor, { kind: "loop", at, keyword, declarations: [], start: [], step: [] });
  if (word === "@") return { kind: "event", at, events: readEvents(cursor), body: readStatement(cursor) };
  if (skipDelay(cursor)) return { kind: "delay", at, body: readStatement(cursor) };
  if (next === "(" && cursor.accept("wait"))
    return { kind: "wait", at, condition: bracketed(cursor), body: readStatement(cursor) };
  if (/^(?:assert|assume|cover)$/.test(word) && /^(?:\(|#|final)$/.test(next)) return assertion(cursor);
  if (
    /^(?:assert|assume|cover|restrict|wait|release|deassign|import|->)$/.test(word) &&
    !/^(?:<?=|\[)$/.test(next)
  ) {
    skipStatement(cursor);
    return { kind: "empty", at };
  }
  const jump = /^<?=$/.test(next) ? undefined : cursor.acceptAny(["return", "break", "continue", "disable"]);
  let read: Statement;
  if (jump) {
    const value = cursor.accept("fork") || cursor.peek() === ";" ? undefined : readExpression(cursor);
    read = { kind: "jump", at, keyword: jump, value };
  } else if (cursor.acceptAny(["force", "assign"])) read = { ...readAssignment(cursor), isForced: true };
  else read = simple(cursor);
  cursor.expect(";");
  return read;
}

export function bracketed(cursor: Cursor): Expression {
  cursor.expect("(");
  const inner = readExpression(cursor);
  cursor.expect(")");
  return inner;
}

export function readIfChain<Body>(cursor: Cursor, readBody: (cursor: Cursor) => Body) {
  const branches = [];
  for (let { at } = cursor; cursor.accept("if"); { at } = cursor) {
    branches.push({ at, condition: bracketed(cursor), body: readBody(cursor) });
    if (!cursor.accept("else")) return { branches };
  }
  return { branches, otherwise: readBody(cursor) };
}

export function readCase<Body>(cursor: Cursor, readBody: (cursor: Cursor) => Body) {
  const written = cursor.acceptAny(["case", "casez", "casex"]) ?? cursor.fail();
  const subject = bracketed(cursor);
  const keyword = cursor.acceptAny(["inside"]) ?? written;
  const items = [];
  let otherwise: Body | undefined;
  while (!cursor.accept("endcase")) {
    if (cursor.accept("default")) {
      cursor.accept(":");
      otherwise = readBody(cursor);
    } else {
      const [{ at }, labels] = [cursor, cursor.list(() => readLabel(cursor))];
      cursor.expect(":");
      items.push({ at, labels, body: readBody(cursor) });
    }
  }
  return { keyword, subject, items, otherwise };
}

/** An immediate assertion chooses between two statements, as an `if` does. */
function assertion(cursor: Cursor): Statement {
  const { at } = cursor;
  cursor.skip();
  if (!cursor.accept("final")) skipDelay(cursor);
  const condition = bracketed(cursor);
  const body: Statement = cursor.peek() === "else" ? { kind: "empty", at } : readStatement(cursor);
  return {
    kind: "if",
    at,
    branches: [{ at, condition, body }],
    otherwise: cursor.accept("else") ? readStatement(cursor) : undefined,
  };
}

/** The assignments that give variables the values with which they are declared. */
export const firstValues = (declarations: Declaration[]): Assignment[] =>
  declarations.flatMap(({ kind, at, name, value }) =>
    value && (kind === "net" || kind === "variable")
      ? {
          kind: "assignment",
          at,
          endLine: at.line,
          target: { kind: "name", at, name },
          value,
          isBlocking: true,
        }
      : [],
  );

function contents(cursor: Cursor, given: Declaration[] = []) {
  const declarations = new Map(given.map((each) => [each.name, each]));
  const body: Statement[] = [];
  while (!isAtCloser(cursor)) {
    const isKeyword = /^(?:return|do|assert|assume|cover|restrict|import)$/.test(cursor.peek());
    const read =
      !isKeyword && startsDeclaration(cursor)
        ? recovering(cursor, () => readDeclarations(cursor))
        : readStatement(cursor);
    for (const each of Array.isArray(read) ? firstValues(read) : [read]) body.push(each);
    if (Array.isArray(read)) for (const each of read) declare(declarations, each);
  }
  return { declarations: [...declarations.values()], body };
}

function block(cursor: Cursor, label: string | undefined): Statement {
  const [{ at }, isParallel, name] = [{ at: cursor.at }, cursor.take() === "fork", cursor.label() ?? label];
  const inside = contents(cursor);
  if (!cursor.acceptAny(isParallel ? ["join", "join_any", "join_none"] : ["end"])) cursor.fail();
  cursor.label();
  return { kind: "block", at, name, isParallel, ...inside };
}

function loop(cursor: Cursor, head: Omit<StatementOf<"loop">, "body">): Statement {
  if (head.keyword === "do") {
    const body = readStatement(cursor);
    cursor.expect("while");
    head.condition = bracketed(cursor);
    cursor.expect(";");
    return { ...head, body };
  }
  if (head.keyword === "for") {
    cursor.expect("(");
    if (startsDeclaration(cursor)) head.declarations = readDeclarationList(cursor, "variable");
    else if (cursor.peek() !== ";") head.start = cursor.list(() => simple(cursor));
    head.start = head.start.concat(firstValues(head.declarations));
    cursor.expect(";");
    if (cursor.peek() !== ";") head.condition = readExpression(cursor);
    cursor.expect(";");
    if (cursor.peek() !== ")") head.step = cursor.list(() => simple(cursor));
    cursor.expect(")");
  } else if (head.keyword === "foreach") {
    cursor.expect("(");
    const { at } = cursor;
    head.condition = { kind: "name", at, name: cursor.name() };
    while (cursor.accept("[") || cursor.accept(",") || cursor.accept("]") || cursor.accept(".")) {
      if (!isIdentifier(cursor.peek())) continue;
      if (cursor.peek(-1) === ".") cursor.skip();
      else
        head.declarations.push({
          kind: "variable",
          at,
          name: cursor.name(),
          type: { name: "int", packed: [] },
          unpacked: [],
        });
    }
    cursor.expect(")");
  } else if (head.keyword !== "forever") head.condition = bracketed(cursor);
  return { ...head, body: readStatement(cursor) };
}

export function readEvents(cursor: Cursor): TimingEvent[] {
  cursor.expect("@");
  if (cursor.accept("*")) return [];
  if (!cursor.accept("(")) return [{ value: readTarget(cursor) }];
  const events: TimingEvent[] = [];
  if (!cursor.accept("*")) {
    do {
      const [edge, value] = [cursor.acceptAny(["posedge", "negedge", "edge"]), readExpression(cursor)];
      events.push({ edge, value, guard: cursor.accept("iff") ? readExpression(cursor) : undefined });
    } while (cursor.acceptAny(["or", ","]));
  }
  cursor.expect(")");
  return events;
}

/** An assignment or a call, without its semicolon. */
function simple(cursor: Cursor): Statement {
  const { at } = cursor;
  if (cursor.peek() === "++" || cursor.peek() === "--") return readAssignment(cursor);
  const first = readTarget(cursor);
  if (!/^[;,)]$/.test(cursor.peek())) return readAssignment(cursor, first);
  const call = first.kind === "cast" ? first.operand : first;
  return {
    kind: "call",
    at,
    call: call.kind === "call" ? call : { kind: "call", at, callee: call, args: [] },
  };
}

export function readAssignment(cursor: Cursor, given?: Expression): Assignment {
  const prefix = given ? undefined : cursor.acceptAny(["++", "--"]);
  const target = given ?? readTarget(cursor);
  const { at } = target;
  const step = prefix ?? cursor.acceptAny(["++", "--"]);
  if (!step && !/^<?=$/.test(cursor.peek()) && !COMPOUND.test(cursor.peek())) cursor.fail();
  const operator = step ?? cursor.take();
  const isDelayed = skipDelay(cursor) || (cursor.peek() === "@" && Boolean(readEvents(cursor)));
  const right: Expression = step ? { kind: "number", at, signed: true, bits: "1" } : readExpression(cursor);
  const value: Expression = /^<?=$/.test(operator)
    ? right
    : { kind: "binary", at, operator: operator.slice(0, -1), left: target, right };
  const last = cursor.placeOf(cursor.index - 1);
  const endLine = last.path === at.path ? last.line : at.line;
  return {
    kind: "assignment",
    at,
    endLine,
    target,
    value,
    isBlocking: operator !== "<=",
    ...(isDelayed && { isDelayed }),
  };
}

export function readRoutine(cursor: Cursor): Routine {
  const { at } = cursor;
  const kind = cursor.acceptAny(["function", "task"]) ?? cursor.fail();
  cursor.acceptAny(["automatic", "static"]);
  const returns = kind === "function" ? readType(cursor) : IMPLICIT;
  const name = cursor.name();
  let args: Declaration[] = [];
  if (cursor.accept("(")) {
    if (cursor.peek() !== ")") args = readDeclarationList(cursor, "variable", "input");
    cursor.expect(")");
  }
  cursor.expect(";");
  const inside = contents(cursor, args);
  cursor.expect(`end${kind}`);
  cursor.label();
  return { kind, at, name, returns, ...inside };
}
