// A large source is nearly all repetition: cells, wires, the words of a ROM. Without it, the usual readers can
// tell what the file declares and needs. Every line keeps its number. No engine is ever given the result.
import type { Work } from "../base/pacer.ts";
import { isKeyword } from "./keywords.ts";
import { tokenize } from "./tokenize.ts";

const TOKENS_AT_ONCE = 20_000;
/** A longer statement, such as a table of constants, is taken in parts that end at a comma. */
const PART_TOKENS = 1000;
const MAX_PART_TOKENS = 200_000;
const MAX_NUMBER_LENGTH = 100;

/** A statement with any other keyword may declare something, or give the file its structure. */
const PLAIN_KEYWORDS = new Set(
  `always always_comb always_ff always_latch and assign begin buf bufif0 bufif1 defparam else end if initial logic
   nand negedge nor not notif0 notif1 or posedge reg repeat signed supply0 supply1 tri wire xnor xor`.split(
    /\s+/,
  ),
);
const NESTING = new Map([
  ...["(", "[", "{", "begin"].map((text) => [text, 1] as const),
  ...[")", "]", "}", "end"].map((text) => [text, -1] as const),
]);
/** After one of these tokens, a repeated statement may mean something new, so it is kept again. */
const STARTS_AFRESH =
  /^(?:`(?:ifn?def|els(?:if|e)|endif|define|undef|include)\b|(?:end|macro)?module$|end(?:interface|package|program)$)/;

const isName = (text = "") => /^[A-Za-z_\\]/.test(text) && !isKeyword(text);

/** The source without its repetition. Undefined if more than `maxLength` characters remain. */
export function* condense(source: string, maxLength: number): Work<string | undefined> {
  const kept: string[] = [];
  const said = new Set<string>();
  /** The instances that are kept, whose `defparam` statements must be kept too. */
  const instances = new Set<string>();
  let [texts, starts]: [string[], number[]] = [[], []];
  let [length, keptEnd, lastEnding] = [0, 0, ";"];

  function endPart(): void {
    const ending = texts.at(-1) ?? "";
    const { facts, isPlain } = readPart(texts);
    if (texts[0] === "defparam" && instances.has(texts[1] ?? "")) facts.push(texts.slice(1, 4).join(""));
    if (!isPlain && texts.some((text) => STARTS_AFRESH.test(text))) said.clear();
    else if (isPlain && ending === lastEnding && facts.every((fact) => said.has(fact))) return;
    else for (const fact of facts) said.add(fact);
    lastEnding = ending;
    for (const [index, text] of texts.entries()) if (texts[index + 1] === "(") instances.add(text);
    const pieces = texts.map((text, index) => {
      const start = starts[index] ?? 0;
      const gap = start === keptEnd ? "" : "\n".repeat(lineFeedsIn(source.slice(keptEnd, start))) || " ";
      const shown = /^[\d']/.test(text) ? text.slice(0, MAX_NUMBER_LENGTH) : text;
      keptEnd = start + text.length;
      length += shown.length + 1;
      return gap + shown;
    });
    kept.push(pieces.join(""));
  }

  for (let from = 0; ;) {
    const tokens = tokenize(source, true, { from, most: TOKENS_AT_ONCE });
    if (tokens.texts.length === 0) break;
    for (const [index, text] of tokens.texts.entries()) {
      const start = tokens.starts[index] ?? 0;
      from = start + text.length;
      texts.push(text);
      starts.push(start);
      if (text !== ";" && (text !== "," || texts.length < PART_TOKENS)) continue;
      endPart();
      [texts, starts] = [[], []];
    }
    if (length > maxLength || texts.length > MAX_PART_TOKENS) return undefined;
    yield;
  }
  endPart();
  return length > maxLength ? undefined : kept.join("");
}

/** What a part says about other files. A plain part can be dropped if earlier parts have said all of that. */
function readPart(texts: string[]): { facts: string[]; isPlain: boolean } {
  const facts: string[] = [];
  let [isPlain, inAttribute, depth, cell, commas] = [true, false, 0, "", 0];
  for (const [index, text] of texts.entries()) {
    const [before, after] = [texts[index - 1], texts[index + 1]];
    depth += NESTING.get(text) ?? 0;
    if (text === "*" && (before === "(") !== (after === ")")) inAttribute = before === "(";
    if (inAttribute) continue;
    if (text === "," && depth === 1) commas++;
    else if (text.startsWith('"')) facts.push(/\.\w{1,10}"$/.test(text.slice(-12)) ? text : '"');
    else if (text.startsWith("$"))
      facts.push(/^\$(?:read|fopen)/.test(text) ? texts.slice(index, index + 5).join(" ") : text);
    else if (text.startsWith("`")) {
      isPlain &&= !STARTS_AFRESH.test(text);
      facts.push(after === "(" ? texts.slice(index).filter(isName).join(" ") : "", text);
    } else if (isKeyword(text)) isPlain &&= PLAIN_KEYWORDS.has(text);
    else if (!isName(text)) continue;
    // A stub gets the ports and parameters that its instances name.
    else if (before === ".") facts.push(after === "(" ? `${cell}.${text}` : "");
    else if (after === "." || after === "::")
      facts.push(texts[0] === "defparam" && after === "." ? "defparam" : text + after);
    else if (after === "#" || after?.startsWith("`") || isName(after)) {
      cell = text;
      facts.push(`${text} ${after === "#" ? after : texts[index + 2]}`);
    }
  }
  if (cell) facts.push(`${cell} ${commas}`);
  return { facts, isPlain: isPlain && depth === 0 };
}

function lineFeedsIn(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) count++;
  return count;
}
