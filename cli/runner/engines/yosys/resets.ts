// The front end makes a flip-flop only of the bits that a block assigns at its clock edge. One that is assigned
// only under an asynchronous reset is left undriven, with no warning, and its reset value is lost.
import { decode } from "../../../../shared/base/text.ts";
import { tokenize } from "../../../../shared/rtl/tokenize.ts";
import { after, statementEnd, type Tokens } from "./assertions/tokens.ts";
import type { Netlist } from "./model/netlist.ts";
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

/** Whether a text may have a block with an asynchronous reset that `withResetsRepeated` leaves as it is. */
export function mayLoseResets(text: string): boolean {
  const { texts, directives } = tokenize(text, true);
  const isInMacro = directives.some((directive) => directive.text.split(/\b(?:pos|neg)edge\b/).length > 2);
  return isInMacro || texts.some((_, at) => resetBranchesAt(texts, at).length < edgesAt(texts, at) - 1);
}

/** A signal with a bit that is read and never driven. The front end ties such a bit to `x`, through a buffer. */
export function undrivenIn({ ports, cells, netnames }: Netlist): string | undefined {
  const tied = Object.values(cells).flatMap(({ type, connections: { A = [], Y = [] } }) =>
    type === "$buf" ? Y.filter((_, at) => A[at] === "x") : [],
  );
  const inputs = Object.values(cells).flatMap(({ connections, port_directions: directions }) =>
    Object.entries(connections).flatMap(([port, bits]) => (directions?.[port] === "output" ? [] : bits)),
  );
  const read = new Set([...inputs, ...Object.values(ports).flatMap(({ bits }) => bits)]);
  const undriven = new Set(tied.filter((bit) => read.has(bit)));
  return Object.entries(netnames).find(
    ([, net]) => !net.hide_name && net.bits.some((bit) => undriven.has(bit)),
  )?.[0];
}

/** On how many edges the block that starts here waits. */
function edgesAt(tokens: Tokens, at: number): number {
  if (!/^always(?:_ff)?$/.test(tokens[at] ?? "") || tokens[at + 1] !== "@") return 0;
  return tokens.slice(at, after(tokens, at + 2)).filter((token) => /^(?:pos|neg)edge$/.test(token)).length;
}

/** The places of an `if`, of its first statement, and of its `else`. */
interface Branch {
  from: number;
  body: number;
  to: number;
}

/** If a block with several edges starts here, a branch for each of them but the clock. */
function resetBranchesAt(tokens: Tokens, at: number): Branch[] {
  const edges = edgesAt(tokens, at);
  if (edges < 2) return [];
  let from = after(tokens, at + 2);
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
