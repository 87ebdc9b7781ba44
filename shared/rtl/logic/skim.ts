// What tokens tell of a file before it is read, so that only the files that a design needs are.
import type { Work } from "../../base/pacer.ts";
import { isIdentifier } from "./cursor.ts";
import { unitAt } from "./modules.ts";

export interface Skimmed {
  declares: string[];
  /** The names that stand as those of modules, interfaces and packages do. */
  uses: Set<string>;
  /** Whether it starts with types, constants or functions that are outside any module or class. */
  hasOutside: boolean;
}

export function* skim(texts: string[]): Work<Skimmed> {
  const [declares, uses]: [string[], Set<string>] = [[], new Set()];
  let [index, hasOutside, isAtStart] = [0, false, true];
  const peek = (ahead: number) => texts[index + ahead] ?? "";
  for (; index < texts.length; index++) {
    if (index % 16_384 === 16_383) yield;
    const text = peek(0);
    if (text.length === 1 && !isIdentifier(text)) continue;
    const unit = unitAt(peek);
    if (unit) declares.push(unit);
    isAtStart &&= !unit && text !== "class";
    hasOutside ||=
      isAtStart &&
      /^(?:typedef|parameter|localparam|function|task|import)$/.test(text) &&
      peek(1) !== "class";
    const next = peek(1) === "." ? peek(3) : peek(1);
    if ((next === "::" || next === "#" || isIdentifier(next)) && isIdentifier(text))
      uses.add(text.replace(/^\\/, ""));
  }
  return { declares, uses, hasOutside };
}
