// The system functions of assertions that the front end lacks, in terms of those that it has.
import { after, inside, split, type Tokens } from "./tokens.ts";

export const HERE = "bondpad$here";

/** Wires that are added to each module that uses them. The model knows them by their names or attributes. */
export const SPECIAL_WIRES = new Map([
  [HERE, `wire ${HERE};`],
  ["bondpad$initstate", "(* initstate *) wire bondpad$initstate;"],
  ["bondpad$gclk", "(* gclk *) wire bondpad$gclk;"],
]);

const NAMES = new Map([
  ["$initstate", "bondpad$initstate"],
  ["$global_clock", "posedge bondpad$gclk"],
]);

const CALLS = new Map<string, (value: string) => string>([
  ["$rose", (value) => `(1'(${value}) && !$past(1'(${value})))`],
  ["$fell", (value) => `(!1'(${value}) && $past(1'(${value})))`],
  ["$stable", (value) => `($past(${value}) == (${value}))`],
  ["$changed", (value) => `($past(${value}) != (${value}))`],
  // The cast keeps the operand at its own width, whatever surrounds the call.
  ["$sampled", (value) => `(type(${value})'(${value}))`],
  ["$onehot", (value) => `($countones(${value}) == 1)`],
  ["$onehot0", (value) => `($countones(${value}) <= 1)`],
]);

/** What takes the place of the call at `from`, if it is one of these. One with a clock of its own stays. */
export function replacementAt(tokens: Tokens, from: number): { text: string; to: number } | undefined {
  const token = tokens[from] ?? "";
  const name = NAMES.get(token);
  if (name) return { text: name, to: from + (tokens[from + 1] === "(" && tokens[from + 2] === ")" ? 3 : 1) };
  const call = tokens[from + 1] === "(" ? CALLS.get(token) : undefined;
  const [value, ...more] = call ? split(inside(tokens, from + 1), ",") : [];
  return call && value && more.length === 0
    ? { text: call(textOf(value)), to: after(tokens, from + 1) }
    : undefined;
}

export function textOf(tokens: Tokens): string {
  const parts = [];
  for (let at = 0; at < tokens.length;) {
    const replacement = replacementAt(tokens, at);
    parts.push(replacement?.text ?? tokens[at]);
    at = replacement?.to ?? at + 1;
  }
  return `${parts.join(" ")} `;
}
