import type { Work } from "../../base/pacer.ts";
import { Cursor, isIdentifier, type PlacedTokens } from "./cursor.ts";
import { readDeclarationList, startsDeclaration } from "./declarations.ts";
import { addDeclarations, readImports, readItem } from "./items.ts";
import { recovering } from "./recovery.ts";
import { type Block, emptyBlock, type Module } from "./syntax.ts";

export interface FileLogic {
  modules: Module[];
  /** What stands outside any module, which the whole design can use. */
  outside: Block;
}

const KINDS = ["module", "interface", "program", "package", "primitive"] as const;

/** The name of the unit that starts at a token. */
export function unitAt(peek: (ahead: number) => string): string | undefined {
  if (!/^(?:(?:macro)?module|interface|program|package|primitive)$/.test(peek(0))) return undefined;
  const ahead = /^(?:automatic|static)$/.test(peek(1)) ? 2 : 1;
  const isHeader = /^(?:[;(#]|import)$/.test(peek(ahead + 1)) || peek(ahead + 1)[0] === "`";
  return isHeader && isIdentifier(peek(ahead)) && !/^(?:virtual|extern)$/.test(peek(-1))
    ? peek(ahead).replace(/^\\/, "")
    : undefined;
}

/** Any tokens give a result. */
export function* readModules(tokens: PlacedTokens): Work<FileLogic> {
  const cursor = new Cursor(tokens);
  const logic: FileLogic = { modules: [], outside: emptyBlock() };
  const startsUnit = () => unitAt((ahead) => cursor.peek(ahead));
  for (let count = 1; !cursor.isAtEnd; count++) {
    if (count % 64 === 0) yield;
    const name = startsUnit();
    if (name === undefined) {
      readItem(cursor, logic.outside);
      continue;
    }
    const { at, index: from } = cursor;
    const kind = cursor.acceptAny(KINDS) ?? "module";
    const module: Module = { ...emptyBlock(), kind, at, name, ports: [], dotted: [] };
    const broken = recovering(cursor, () => readHeader(cursor, module));
    if (broken) module.unread.push(broken);
    while (!cursor.accept(`end${kind}`)) {
      if (cursor.isAtEnd || startsUnit()) {
        module.unread.push(cursor.unread(from, `${name} has no end${kind} where one is expected`));
        break;
      }
      readItem(cursor, module);
      if (++count % 64 === 0) yield;
    }
    cursor.label();
    module.dotted = dottedNames(cursor, from);
    logic.modules.push(module);
  }
  return logic;
}

function readHeader(cursor: Cursor, module: Module): undefined {
  cursor.accept("macromodule");
  cursor.acceptAny(["automatic", "static"]);
  cursor.name();
  while (cursor.peek() === "import") readImports(cursor, module);
  if (cursor.accept("#")) {
    cursor.expect("(");
    if (cursor.peek() !== ")") addDeclarations(module, readDeclarationList(cursor, "parameter"));
    cursor.expect(")");
  }
  if (cursor.accept("(")) {
    if (startsDeclaration(cursor)) {
      const ports = readDeclarationList(cursor, "variable", "inout");
      addDeclarations(module, ports);
      module.ports = ports.map(({ name }) => name);
    } else if (cursor.peek() !== ")") module.ports = cursor.list(() => cursor.name());
    cursor.expect(")");
  }
  cursor.expect(";");
}

function dottedNames(cursor: Cursor, from: number): string[] {
  const names = new Set<string>();
  for (let back = from - cursor.index; back < 0; back++) {
    let next = back + 1;
    if (cursor.peek(back - 1) === "." || !isIdentifier(cursor.peek(back))) continue;
    while (cursor.peek(next) === "[") next = cursor.after(next);
    if (cursor.peek(next) === ".") names.add(cursor.peek(back).replace(/^\\/, ""));
  }
  return [...names];
}
