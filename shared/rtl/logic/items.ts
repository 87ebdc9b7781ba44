// What stands in a module, a package or a generate block.
import { type Cursor, isIdentifier } from "./cursor.ts";
import {
  afterTypeName,
  declare,
  readDeclarations,
  readDimensions,
  skipDelay,
  skipStrength,
  startsDeclaration,
} from "./declarations.ts";
import { readArguments, readExpression } from "./expressions.ts";
import { isGate, readGates } from "./gates.ts";
import { isAtCloser, recovering, skipPast, skipStatement } from "./recovery.ts";
import {
  firstValues,
  readAssignment,
  readCase,
  readIfChain,
  readRoutine,
  readStatement,
} from "./statements.ts";
import { type Block, type Declaration, emptyBlock, type Generate, type GenerateBlock } from "./syntax.ts";

/** What drives no signal of the design, by the keyword that ends it. */
const PASSIVE_BLOCKS = new Map(
  Object.entries({
    specify: "endspecify",
    property: "endproperty",
    sequence: "endsequence",
    covergroup: "endgroup",
    checker: "endchecker",
  }),
);
const PASSIVE = /^(?:assert|assume|cover|restrict|modport|timeunit|timeprecision|export|default|bind|\$\w+)$/;

export function readItem(cursor: Cursor, block: Block): void {
  const unread = recovering(cursor, () => item(cursor, block));
  if (unread) block.unread.push(unread);
}

export function addDeclarations(block: Block, declarations: Declaration[]): void {
  for (const each of declarations) {
    declare(block.declarations, each);
    for (const body of firstValues([each]))
      block.processes.push({ kind: each.kind === "net" ? "assign" : "initial", at: each.at, body });
  }
}

function item(cursor: Cursor, block: Block): undefined {
  if (cursor.acceptAny([";", "generate", "endgenerate"])) return;
  if (isIdentifier(cursor.peek()) && cursor.peek(1) === ":" && cursor.peek(2) !== "begin") cursor.index += 2;
  const { at, index: from } = cursor;
  const [word, next] = [cursor.peek(), cursor.peek(1)];
  const kind = cursor.acceptAny(["always", "always_comb", "always_ff", "always_latch", "initial", "final"]);
  const closer = PASSIVE_BLOCKS.get(word);
  if (kind) {
    const body = readStatement(cursor);
    const isTriggered = body.kind === "event" && kind.startsWith("always");
    block.processes.push(
      isTriggered ? { kind, at, events: body.events, body: body.body } : { kind, at, body },
    );
  } else if (cursor.acceptAny(["assign", "defparam"])) {
    skipStrength(cursor);
    const isDelayed = skipDelay(cursor);
    for (const body of cursor.list(() => readAssignment(cursor))) {
      if (word === "defparam") block.defparams.push(body);
      else
        block.processes.push({
          kind: "assign",
          at: body.at,
          body: isDelayed ? { ...body, isDelayed } : body,
        });
    }
    cursor.expect(";");
  } else if (word === "function" || word === "task") {
    const routine = readRoutine(cursor);
    block.routines.set(routine.name, routine);
  } else if (/^(?:if|case|for|begin)$/.test(word) || (isIdentifier(word) && next === ":"))
    block.generates.push(generate(cursor));
  else if (isGate(word)) for (const gate of readGates(cursor)) block.processes.push(gate);
  else if (word === "import") readImports(cursor, block);
  else if (closer) skipPast(cursor, closer);
  else if (word === "class" || next === "class" || word === "clocking" || next === "clocking") {
    const name = word === "class" || next === "class" ? "class" : "clocking";
    if (word === "typedef" || (word === "default" && cursor.peek(3) === ";")) {
      skipStatement(cursor);
      return;
    }
    skipPast(cursor, `end${name}`);
    block.unread.push(cursor.unread(from, `a ${name} block is not read`));
  } else if (PASSIVE.test(word)) skipStatement(cursor);
  else if (startsInstance(cursor)) instances(cursor, block);
  else if (startsDeclaration(cursor)) addDeclarations(block, readDeclarations(cursor));
  else cursor.fail();
}

export function readImports(cursor: Cursor, block: Block): void {
  // What comes through the DPI has no source here.
  if (cursor.peek(1)[0] === '"') {
    while (!cursor.isAtEnd && !cursor.accept(";")) cursor.skip();
    return;
  }
  cursor.expect("import");
  cursor.list(() => {
    const from = cursor.name();
    cursor.expect("::");
    return block.imports.push({ package: from, name: cursor.accept("*") ? undefined : cursor.name() });
  });
  cursor.expect(";");
}

function startsInstance(cursor: Cursor): boolean {
  let ahead = cursor.peek(1) === "#" && cursor.peek(2) !== "(" ? 3 : afterTypeName(cursor);
  if (ahead === undefined || !isIdentifier(cursor.peek())) return false;
  for (ahead++; cursor.peek(ahead) === "[";) ahead = cursor.after(ahead);
  return cursor.peek(ahead) === "(";
}

function instances(cursor: Cursor, block: Block): void {
  const { at } = cursor;
  const module = cursor.name();
  const hasParameters = cursor.accept("#");
  const parameters = !hasParameters
    ? []
    : cursor.peek() === "("
      ? readArguments(cursor)
      : [{ at, value: readExpression(cursor) }];
  cursor.list(() => {
    const [name, dimensions, all] = [cursor.name(), readDimensions(cursor), readArguments(cursor)];
    const connections = all.filter((each) => each.name !== "*");
    const wildcard = all.find((each) => each.name === "*")?.at;
    return block.instances.push({ at, module, name, dimensions, parameters, connections, wildcard });
  });
  cursor.expect(";");
}

function generate(cursor: Cursor): Generate {
  const { at } = cursor;
  if (cursor.peek() === "if") {
    const { branches, otherwise } = readIfChain(cursor, generateBlock);
    return {
      kind: "if",
      at,
      branches: branches.map(({ condition, body }) => ({ condition, block: body })),
      otherwise,
    };
  }
  if (cursor.peek() === "case") {
    const { subject, items, otherwise } = readCase(cursor, generateBlock);
    return {
      kind: "case",
      at,
      subject,
      items: items.map(({ labels, body }) => ({ labels, block: body })),
      otherwise,
    };
  }
  if (!cursor.accept("for")) return { kind: "block", at, block: generateBlock(cursor) };
  cursor.expect("(");
  cursor.accept("genvar");
  const genvar = cursor.name();
  cursor.expect("=");
  const start = readExpression(cursor);
  cursor.expect(";");
  const condition = readExpression(cursor);
  cursor.expect(";");
  const next = readAssignment(cursor).value;
  cursor.expect(")");
  return {
    kind: "for",
    at,
    genvar,
    start,
    condition,
    next,
    block: { ...generateBlock(cursor), isBare: false },
  };
}

function generateBlock(cursor: Cursor): GenerateBlock {
  const block: GenerateBlock = {
    ...emptyBlock(),
    at: cursor.at,
    isBare: /^(?:if|case)$/.test(cursor.peek()),
  };
  if (cursor.peek(1) === ":" && cursor.peek(2) === "begin") {
    block.label = cursor.name();
    cursor.skip();
  }
  if (!cursor.accept("begin")) {
    readItem(cursor, block);
    return block;
  }
  block.label = cursor.label() ?? block.label;
  while (!isAtCloser(cursor)) readItem(cursor, block);
  cursor.expect("end");
  cursor.label();
  return block;
}
