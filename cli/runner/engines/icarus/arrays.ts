// Which arrays a dump gets. Icarus records a word only if a `$dumpvars` names it.
import { MAX_ARRAY_BITS, MAX_ARRAY_WORDS, MAX_ICARUS_WORDS } from "../../../../shared/waves/dump.ts";
import { codeOf } from "../simulators/source-edits.ts";
import type { Memory } from "./program.ts";

/** The smallest first, until the dump has no room. `sources` are the design's texts. */
export function chooseArrays(wanted: Memory[], sources: Iterable<string>) {
  const small = wanted.filter(
    ({ words, width }) => words <= MAX_ARRAY_WORDS && words * width <= MAX_ARRAY_BITS,
  );
  const flattened = small.length > 0 ? multidimensional(sources) : new Set();
  let room = MAX_ICARUS_WORDS;
  const { chosen = [], crowdedOut = [] } = Object.groupBy(
    small
      .filter(({ scope, name }) => !flattened.has(`${scope.module} ${name}`) && !flattened.has(` ${name}`))
      .toSorted((a, b) => a.words - b.words),
    ({ words }) => ((room -= words) >= 0 ? "chosen" : "crowdedOut"),
  );
  return { chosen, crowdedOut };
}

export const wordsOf = ({ label, words, nets }: Memory): string[] =>
  nets ?? Array.from({ length: words }, (_, address) => `&A<${label}, ${address}>`);

const BEFORE_A_USE =
  /^(?:assign|force|begin|end\w*|else|return|default|initial|always\w*|forever|fork|join\w*|do|or|\d\w*)$/;
const MODULE_OR_ARRAY =
  /\b(?:(?:macro)?module|interface|program)\s+(?:automatic\s+)?([\w$]+)|\bendmodule\b|(?<![\w$])([A-Za-z_][\w$]*)\s*(\[[^[\]]{1,200}\])(?=\s*\[)/g;

/**
 * Icarus numbers the words of `m[2][4]` from 0 to 7, so its `m[1]` would not be the source's. Only the source
 * tells such an array from a plain one. Each is "module name", and outside a module, as in an include, " name".
 */
function multidimensional(sources: Iterable<string>): Set<string> {
  const found = new Set<string>();
  for (const source of sources) {
    if (!/\]\s*\[/.test(source)) continue;
    const code = codeOf(source);
    let module = "";
    for (const { 1: opened, 2: name, 3: first = "", index } of code.matchAll(MODULE_OR_ARRAY)) {
      if (name === undefined) {
        module = opened ?? "";
        continue;
      }
      const before = /[\w$]+$|.$/.exec(code.slice(Math.max(0, index - 200), index).trimEnd())?.[0] ?? "";
      // A declaration follows its type, or a comma if it is not the first in its list.
      const isDeclared =
        before === ","
          ? first.includes(":") || isInDeclaration(code, index)
          : /^[\w\]]/.test(before) && !BEFORE_A_USE.test(before);
      if (isDeclared) found.add(`${module} ${name}`);
    }
  }
  return found;
}

function isInDeclaration(code: string, index: number): boolean {
  const statement =
    code
      .slice(Math.max(0, index - 1000), index)
      .split(";")
      .at(-1) ?? "";
  return /\b(?:reg|wire|logic|bit|byte|int|integer)\b[^=({]*$/.test(statement);
}
