import { type Cursor, isIdentifier } from "./cursor.ts";
import { readExpression } from "./expressions.ts";
import type { DataType, Declaration, Dimension, Direction, Expression } from "./syntax.ts";

const DIRECTIONS = ["input", "output", "inout", "ref"] as const;
const NETS = [
  "wire",
  "tri",
  "tri0",
  "tri1",
  "wand",
  "wor",
  "triand",
  "trior",
  "trireg",
  "uwire",
  "supply0",
  "supply1",
];
const QUALIFIERS = [
  "const",
  "var",
  "static",
  "automatic",
  "rand",
  "randc",
  "virtual",
  "vectored",
  "scalared",
];
const VERILOG_TYPES = ["reg", "integer", "real", "realtime", "time", "event"];
const KINDS = new Map<string, Declaration["kind"]>([
  ["parameter", "parameter"],
  ["localparam", "localparam"],
  ["specparam", "localparam"],
  ["genvar", "genvar"],
  ["typedef", "type"],
]);
const STARTS = new Set([...KINDS.keys(), "input", "output", "inout", "automatic", ...NETS, ...VERILOG_TYPES]);

export const IMPLICIT: DataType = { name: "logic", isImplicit: true, packed: [] };

/** How far ahead the name stands, if a type's name comes first, as in `pkg::word_t [3:0] name` or `bus.master name`. */
export function afterTypeName(cursor: Cursor): number | undefined {
  if (!isIdentifier(cursor.peek())) return undefined;
  let ahead = cursor.peek(1) === "::" || cursor.peek(1) === "." ? 3 : 1;
  if (cursor.peek(ahead) === "#" && cursor.peek(ahead + 1) === "(") ahead = cursor.after(ahead + 1);
  while (cursor.peek(ahead) === "[") ahead = cursor.after(ahead);
  return isIdentifier(cursor.peek(ahead)) ? ahead : undefined;
}

/** The keywords of SystemVerilog are names in Verilog, so what follows them tells. */
function startsType(cursor: Cursor): boolean {
  const [word, next] = [cursor.peek(), cursor.peek(1)];
  if (VERILOG_TYPES.includes(word) || afterTypeName(cursor) !== undefined) return true;
  if (word === "enum" || word === "struct" || word === "union")
    return next === "{" || VERILOG_TYPES.includes(next);
  return isIdentifier(word) && (next === "signed" || next === "unsigned");
}

export const startsDeclaration = (cursor: Cursor): boolean =>
  STARTS.has(cursor.peek()) ||
  startsType(cursor) ||
  (QUALIFIERS.includes(cursor.peek()) && STARTS.has(cursor.peek(1)));

export function readDimensions(cursor: Cursor): Dimension[] {
  const dimensions: Dimension[] = [];
  while (cursor.accept("[")) {
    const left = cursor.peek() === "]" || cursor.accept("*") ? undefined : readExpression(cursor);
    dimensions.push({ left, right: cursor.accept(":") ? readExpression(cursor) : undefined });
    cursor.expect("]");
  }
  return dimensions;
}

const readSigning = (cursor: Cursor) =>
  cursor.accept("signed") ? true : cursor.accept("unsigned") ? false : undefined;

/** Gives `IMPLICIT` itself where nothing of a type is written. With `isNamed`, a name here is surely a type's. */
export function readType(cursor: Cursor, isNamed = startsType(cursor)): DataType {
  const type: DataType = { name: isNamed ? cursor.take() : "logic", isImplicit: !isNamed, packed: [] };
  if (isNamed && cursor.accept("::")) [type.package, type.name] = [type.name, cursor.name()];
  if (isNamed && cursor.accept(".")) cursor.name();
  if (isNamed && cursor.peek(1) === "(" && cursor.accept("#")) cursor.skip();
  if (type.name === "struct" || type.name === "union") cursor.accept("packed");
  type.signed = readSigning(cursor);
  if (type.name === "enum") cursor.nested(() => readEnum(cursor, type));
  else if (type.name === "struct" || type.name === "union") {
    cursor.expect("{");
    const members: Declaration[][] = [];
    while (!cursor.accept("}")) members.push(cursor.nested(() => readDeclarations(cursor)));
    type.members = members.flat();
  }
  type.packed = readDimensions(cursor);
  return isNamed || type.signed !== undefined || type.packed.length > 0 ? type : IMPLICIT;
}

function readEnum(cursor: Cursor, type: DataType): void {
  type.base = cursor.peek() === "{" ? { name: "int", packed: [] } : readType(cursor, true);
  cursor.expect("{");
  type.labels = cursor.list(() => ({
    at: cursor.at,
    name: cursor.name(),
    value: cursor.accept("=") ? readExpression(cursor) : undefined,
  }));
  cursor.expect("}");
}

export function skipDelay(cursor: Cursor): boolean {
  if (!cursor.accept("#")) return false;
  cursor.skip();
  if (cursor.accept("::") || cursor.accept(".")) cursor.skip();
  return true;
}

export function skipStrength(cursor: Cursor): void {
  if (
    cursor.peek() === "(" &&
    /^(?:(?:supply|strong|pull|weak|highz)[01]|small|medium|large)$/.test(cursor.peek(1))
  )
    cursor.skip();
}

type Head = Pick<Declaration, "kind" | "direction" | "type">;

/** All before a name. What is not written is as for the name before it. */
function readHead(cursor: Cursor, before: Head): Head {
  const from = cursor.index;
  const isModifier = (words: readonly string[]) =>
    words.includes(cursor.peek()) && !/^[,;=)]/.test(cursor.peek(1));
  let kind = KINDS.get(cursor.peek());
  if (kind) cursor.skip();
  if (cursor.peek() === "const" && cursor.peek(1) === "ref") cursor.skip();
  const direction = isModifier(DIRECTIONS) ? cursor.acceptAny(DIRECTIONS) : undefined;
  if (cursor.acceptAny(NETS)) kind = "net";
  skipStrength(cursor);
  while (isModifier(QUALIFIERS)) cursor.skip();
  const type = readType(cursor);
  skipDelay(cursor);
  if (cursor.index === from) return before;
  kind ??= before.kind === "net" || before.kind === "variable" ? "variable" : before.kind;
  return { kind, direction: direction ?? before.direction, type };
}

/** A list of names with their types, as in a declaration, or in a list of ports, arguments or parameters. */
export function readDeclarationList(
  cursor: Cursor,
  kind: Declaration["kind"],
  direction?: Direction,
): Declaration[] {
  let head: Head = { kind, direction, type: IMPLICIT };
  return cursor.list(() => {
    head = readHead(cursor, head);
    const declaration: Declaration = {
      ...head,
      at: cursor.at,
      name: cursor.name(),
      unpacked: readDimensions(cursor),
    };
    if (!cursor.accept("=")) return declaration;
    // A type parameter's default stands as its type.
    if (head.type.name === "type") return { ...declaration, kind: "type", type: readType(cursor, true) };
    return { ...declaration, value: readExpression(cursor) };
  });
}

export function readDeclarations(cursor: Cursor): Declaration[] {
  const declarations = readDeclarationList(cursor, "variable");
  cursor.expect(";");
  return declarations;
}

/** An enum's labels are constants of the scope around it. Without a value, each is one more than the last. */
function declareLabels(
  declarations: Map<string, Declaration>,
  { labels = [], base = IMPLICIT }: DataType,
): void {
  if (declarations.has(labels[0]?.name ?? "")) return;
  for (const [index, { at, name, value }] of labels.entries()) {
    const last = labels[index - 1]?.name;
    const right: Expression = { kind: "number", at, signed: true, bits: last ? "1" : "0" };
    const next: Expression = last
      ? { kind: "binary", at, operator: "+", left: { kind: "name", at, name: last }, right }
      : right;
    declarations.set(name, { kind: "localparam", at, name, type: base, unpacked: [], value: value ?? next });
  }
}

/** `output q; reg [3:0] q;` declares one signal. */
export function declare(declarations: Map<string, Declaration>, added: Declaration): void {
  if (added.type.labels) declareLabels(declarations, added.type);
  const known = declarations.get(added.name);
  if (!known) return void declarations.set(added.name, added);
  const [port, typed] = added.direction ? [added, known] : [known, added];
  const packed =
    typed.type.packed.length > 0 || typed.type.name === "integer" ? typed.type.packed : port.type.packed;
  const type = { ...typed.type, packed, signed: typed.type.signed ?? port.type.signed };
  declarations.set(added.name, { ...typed, at: port.at, direction: port.direction, type });
}
