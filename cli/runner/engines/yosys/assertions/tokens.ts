// Steps through SystemVerilog whose macros have been expanded.
export type Tokens = string[];

/** A form that cannot be checked. The message is a clause that says why. */
export class Unsupported extends Error {}

const OPENERS = new Set(["(", "[", "{", "'{"]);
const CLOSERS = new Set([")", "]", "}"]);

/** The token after this one, or after the whole bracket that it opens. */
export function after(tokens: Tokens, from: number): number {
  let [at, depth] = [from, 0];
  do {
    const token = tokens[at++] ?? "";
    depth += Number(OPENERS.has(token)) - Number(CLOSERS.has(token));
  } while (depth > 0 && at < tokens.length);
  return at;
}

export const inside = (tokens: Tokens, open: number): Tokens =>
  tokens.slice(open + 1, after(tokens, open) - 1);

/** Where the tokens outside all brackets are. */
export function outermost(tokens: Tokens): number[] {
  const found = [];
  for (let at = 0; at < tokens.length; at = after(tokens, at)) found.push(at);
  return found;
}

export function split(tokens: Tokens, separator: string): Tokens[] {
  const cuts = outermost(tokens).filter((at) => tokens[at] === separator);
  return [-1, ...cuts].map((cut, index) => tokens.slice(cut + 1, cuts[index]));
}

/** The place after the next `closer`, and after its label if it has one. */
export function past(tokens: Tokens, from: number, closer: string): number {
  let at = from;
  while (at < tokens.length && tokens[at] !== closer) at = after(tokens, at);
  return at + (closer !== ";" && tokens[at + 1] === ":" ? 3 : 1);
}

export const isName = (token = ""): boolean => /^[A-Za-z_\\]/.test(token);

const BLOCKS: [RegExp, RegExp][] = [
  [/^begin$/, /^end$/],
  [/^fork$/, /^join(?:_any|_none)?$/],
  [/^case[xz]?$/, /^endcase$/],
];

export function statementEnd(tokens: Tokens, from: number): number {
  const word = tokens[from] ?? "";
  const block = BLOCKS.find(([opener]) => opener.test(word));
  if (block) {
    let [at, depth] = [from, 0];
    do {
      const token = tokens[at++] ?? "";
      depth += Number(block[0].test(token)) - Number(block[1].test(token));
    } while (depth > 0 && at < tokens.length);
    return tokens[at] === ":" ? at + 2 : at;
  }
  if (word === "if") {
    const end = statementEnd(tokens, after(tokens, from + 1));
    return tokens[end] === "else" ? statementEnd(tokens, end + 1) : end;
  }
  const condition = conditionOf(tokens, from);
  if (condition !== undefined) return actionEnd(tokens, after(tokens, condition));
  if (/^(?:[@#]|for|foreach|while|repeat|wait)$/.test(word))
    return statementEnd(tokens, after(tokens, from + 1));
  if (/^(?:\(|forever|unique0?|priority)$/.test(word)) return statementEnd(tokens, after(tokens, from));
  return isName(word) && tokens[from + 1] === ":" ? statementEnd(tokens, from + 2) : past(tokens, from, ";");
}

/** If an assertion, an assumption or a cover starts here, the bracket that holds its condition. */
export function conditionOf(tokens: Tokens, from: number): number | undefined {
  if (!/^(?:assert|assume|restrict|cover|expect)$/.test(tokens[from] ?? "")) return undefined;
  // In Verilog-2005 these words can be names.
  if (/^(?:\.|task|function|module)$/.test(tokens[from - 1] ?? "")) return undefined;
  const next = tokens[from + 1] ?? "";
  const open = from + (next === "#" ? 3 : /^(?:property|sequence|final)$/.test(next) ? 2 : 1);
  return tokens[open] === "(" ? open : undefined;
}

/** The end of what an assertion does when it passes or fails. After a bare `;`, an `else` is not its own. */
export function actionEnd(tokens: Tokens, from: number): number {
  if (tokens[from] === ";") return from + 1;
  const end = tokens[from] === "else" ? from : statementEnd(tokens, from);
  return tokens[end] === "else" ? statementEnd(tokens, end + 1) : end;
}

/** Whether some statements may change a variable. */
export const assigns = (tokens: Tokens): boolean =>
  outermost(tokens).some((at) =>
    /^(?:(?:[-+*/%&|^<]|<<<?|>>>?)?=|\+\+|--|\$readmem[bh])$/.test(tokens[at] ?? ""),
  );
