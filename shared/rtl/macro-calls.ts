// The uses of macros that may stand for an instance, or for a part of one.
import type { Code } from "./code.ts";
import { isKeyword } from "./keywords.ts";

export interface MacroCall {
  /** The macro's name, without its backtick. */
  name: string;
  /** Whether it stands where a statement can start, and not in an expression. */
  isStatement: boolean;
  /** Names that stand as an instance's module does, in its arguments or just before it. */
  modules: string[];
  /** The arguments that are one name. */
  words: string[];
}

export type FoundCall = MacroCall & { offset: number };

/** The most names that are kept in each list of one call. */
const MAX_NAMES = 32;

export function followsStatement(code: Code, index: number): boolean {
  const before = code.at(index - 1);
  if (before === "" || before === ";" || before === ")" || code.isMacro(index - 1)) return true;
  const word = code.at(index - 2) === ":" ? code.at(index - 3) : before;
  return /^(?:begin|end|generate|else)/.test(word) && isKeyword(word);
}

/** Reads a use at a macro, or at a name that a macro completes, as in `fifo u `CONNECTIONS`. */
export function readCall(code: Code, index: number): FoundCall | undefined {
  if (!code.isMacro(index)) return completedInstance(code, index);
  const hasArguments = code.at(index + 1) === "(" && code.isClosed(index + 1);
  const end = hasArguments ? code.next(index + 1) : index + 1;
  const goesOn = code.isWord(end) || ["", ";", "#"].includes(code.at(end));
  const isStatement =
    goesOn && (followsStatement(code, index) || (hasArguments && code.at(index - 1) === ":"));
  const call = callAt(code, index, isStatement);
  for (let at = index + 2; at < end - 1; at = code.next(at)) {
    const starts = at === index + 2 || code.at(at - 1) === "," || code.at(at - 1) === ";";
    if (!starts || !code.isWord(at) || isKeyword(code.at(at))) continue;
    const isWhole = at === end - 2 || code.at(at + 1) === ",";
    const list = isWhole ? call.words : leadsInstance(code, at) ? call.modules : undefined;
    if (list && list.length < MAX_NAMES) list.push(code.name(at));
  }
  return call;
}

const leadsInstance = (code: Code, index: number) =>
  code.at(index + 1) === "#" || (code.isWord(index + 1) && !isKeyword(code.at(index + 1)));

function completedInstance(code: Code, index: number): FoundCall | undefined {
  let at = code.at(index + 1) === "#" ? code.next(index + 2) : index + 1;
  if (code.isName(at)) at++;
  if (!code.isMacro(at) || !followsStatement(code, index)) return undefined;
  return { ...callAt(code, at, false), modules: [code.name(index)] };
}

function callAt(code: Code, index: number, isStatement: boolean): FoundCall {
  return { name: code.name(index).slice(1), isStatement, modules: [], words: [], offset: code.offset(index) };
}
