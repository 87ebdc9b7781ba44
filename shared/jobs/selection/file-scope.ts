// Files of functions, types and constants outside any module, which `iverilog *.sv` would compile.
import { forEach, map, type Work } from "../../base/pacer.ts";
import { fileName } from "../../base/paths.ts";
import type { FileEntry } from "../../files/files.ts";
import { Code } from "../../rtl/code.ts";
import { tokenize } from "../../rtl/tokenize.ts";
import { isModuleFile } from "../../sources/design-files.ts";
import type { Compilation, SelectionContext } from "./compilation.ts";

/** The unread files that declare what the read ones use and lack. Of several for one name, the nearest. */
export function* fileScopeFiles(
  { index, spend }: SelectionContext,
  compilation: Compilation,
): Work<FileEntry[]> {
  const candidates = index.files.filter(
    (file) => isModuleFile(file.path) && !compilation.files.has(file.path) && !index.declaresUnits(file),
  );
  if (candidates.length === 0) return [];
  // What another file includes is a part of that file, such as a package's class.
  const included = new Set<string>();
  yield* forEach(index.files, (file) => {
    for (const { kind, name } of index.mentions(file)) if (kind === "include") included.add(fileName(name));
  });
  const whole = candidates.filter(({ path }) => !included.has(fileName(path)));
  const codeOf = (file: FileEntry) => new Code(tokenize(index.text(file)));
  const offersOf = (file: FileEntry) => Array.from(declared(codeOf(file), false), (name) => ({ name, file }));
  const offers = (yield* map(whole, offersOf)).flat();
  if (offers.length === 0) return [];

  const offered = Map.groupBy(offers, ({ name }) => name);
  const users = new Map<string, string>();
  const known = new Set<string>();
  for (const file of compilation.files.values()) {
    yield;
    const code = codeOf(file);
    spend(code.length / 100);
    for (const name of declared(code, true)) known.add(name);
    for (let at = 0; at < code.length; at++) {
      const name = code.at(at);
      if (!offered.has(name) || /^(?:\.|::|:)$/.test(code.at(at - 1))) continue;
      // After a type or a range, it is a signal or an instance of the same name.
      const isOwn =
        /^(?:\]|wire|reg|logic|input|output|integer|int)$/.test(code.at(at - 1)) && !code.isName(at + 1);
      if (isOwn || compilation.declared.has(name) || compilation.declared.has(code.at(at - 1)))
        known.add(name);
      else users.set(name, file.path);
    }
  }
  const needed = [...users].flatMap(([name, user]) => {
    const files = known.has(name) ? [] : (offered.get(name) ?? []).map(({ file }) => file);
    const ranked = compilation.rank([...new Set(files)], user);
    if (ranked.length > 1) compilation.choices.set(name, { use: undefined, name, candidates: ranked });
    return ranked.slice(0, 1);
  });
  return [...new Set(needed)];
}

function* declared(code: Code, withMembers: boolean): Iterable<string> {
  for (let at = 0, isInClass = false; at < code.length; at++) {
    const keyword = code.at(at);
    if (keyword === "class") yield code.at(at + 1);
    if (/^(?:end)?class$/.test(keyword)) isInClass = keyword === "class" && code.at(at - 1) !== "typedef";
    const end = ENDS.get(keyword);
    if (!end || (isInClass && !withMembers)) continue;
    for (let next = at + 1; next < code.length && code.at(next - 1) !== ";"; next = code.next(next)) {
      if (code.isName(next) && code.at(next - 1) !== "::" && end.test(code.at(next + 1))) yield code.at(next);
      if (code.at(next) === ")" || ENDS.has(code.at(next))) break;
    }
  }
}

/** What follows the name that each keyword declares. */
const ENDS = new Map([
  ["function", /^[(;]$/],
  ["task", /^[(;]$/],
  ["typedef", /^;$/],
  ["parameter", /^=$/],
  ["localparam", /^=$/],
]);
