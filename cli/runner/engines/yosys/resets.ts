// The front end makes a flip-flop only of the bits that a block assigns at its clock edge. One that is assigned
// only under an asynchronous reset is left undriven, with no warning, and its reset value is lost.
import { decode } from "../../../../shared/base/text.ts";
import { tokenize } from "../../../../shared/rtl/tokenize.ts";
import { after, statementEnd, type Tokens } from "./assertions/tokens.ts";
import type { YosysResult } from "./yosys-thread.ts";

export const RESET_BITS = "resets~";
export const COUNT_RESET_BITS = `tee -q -o ${RESET_BITS} stat -width -json`;

/** Grows with the bits that had an asynchronous reset at `COUNT_RESET_BITS`, which lists each more than once. */
export function resetBitsIn({ outputs }: YosysResult): number {
  const counts = decode(outputs.get(RESET_BITS) ?? new Uint8Array()).matchAll(/"\$al?dff_(\d+)": +(\d+)/g);
  return Array.from(counts).reduce((sum, [, width, cells]) => sum + Number(width) * Number(cells), 0);
}

/**
 * Repeats each reset branch in the clocked one: `if (c) R else S` becomes `if (c) R else if (c) R else S`.
 * That means the same, and every line stays where it is.
 */
export function withResetsRepeated(text: string): string {
  const { texts, starts } = tokenize(text, true);
  const endOf = (at: number) => (starts[at] ?? 0) + (texts[at]?.length ?? 0);
  const onOneLine = (from: number, to: number) =>
    texts
      .slice(from, to)
      .map((token, at) => (starts[from + at] === endOf(from + at - 1) ? token : ` ${token}`))
      .join("");

  let [rewritten, copied] = ["", 0];
  for (let at = 0; at < texts.length; at++) {
    const branches = resetBranchesAt(texts, at);
    const last = branches.at(-1);
    if (!last) continue;
    // A block of its own keeps the names that the branch declares apart from the first ones.
    const copies = branches.map(
      ({ from, body, to }) =>
        ` ${onOneLine(from, body)} begin : bondpad$reset${from} ${onOneLine(body, to)} end else `,
    );
    rewritten += text.slice(copied, endOf(last.to)) + copies.join("");
    [at, copied] = [last.to, endOf(last.to)];
  }
  return rewritten + text.slice(copied);
}

/** The places of an `if`, of its first statement, and of its `else`. */
interface Branch {
  from: number;
  body: number;
  to: number;
}

/** If a block with several edges starts here, a branch for each of them but the clock. */
function resetBranchesAt(tokens: Tokens, at: number): Branch[] {
  if (!/^always(?:_ff)?$/.test(tokens[at] ?? "") || tokens[at + 1] !== "@") return [];
  let from = after(tokens, at + 2);
  const edges = tokens.slice(at, from).filter((token) => /^(?:pos|neg)edge$/.test(token)).length;
  if (edges < 2) return [];
  while (!/^(?:if|end|endmodule)$/.test(tokens[from] ?? "end")) from++;
  const branches: Branch[] = [];
  while (branches.length < edges - 1 && tokens[from] === "if") {
    const body = after(tokens, from + 1);
    // A macro may be a whole statement, with no semicolon after it.
    const isMacro = tokens[body]?.startsWith("`");
    const macroEnd = tokens[body + 1] === "(" ? after(tokens, body + 1) : body + 1;
    const to = isMacro && tokens[macroEnd] === "else" ? macroEnd : statementEnd(tokens, body);
    if (tokens[to] !== "else" || !canBeCopied(tokens.slice(from, to))) break;
    branches.push({ from, body, to });
    from = to + 1;
  }
  return branches;
}

/** Whether some tokens mean the same on one line, and close each `ifdef that they open. */
function canBeCopied(tokens: Tokens): boolean {
  let depth = 0;
  for (const token of tokens) {
    if (/^`(?:define|line|pragma)\b|\n/.test(token)) return false;
    if (depth === 0 && /^`(?:else|elsif|endif)\b/.test(token)) return false;
    depth += Number(/^`ifn?def\b/.test(token)) - Number(token === "`endif");
  }
  return depth === 0;
}
