// The blocks and subroutines that an assertion may lie in.
import { actionEnd, after, conditionOf, outermost, past, statementEnd, type Tokens } from "./tokens.ts";

export interface Process {
  tokens: Tokens;
  to: number;
  /** Why an assertion in it cannot be checked. */
  obstacle?: string;
  /** For an `initial` block, where it assigns with `<=`. */
  deferred?: Set<number>;
}

/** The system tasks that change nothing in a circuit. */
export const PRINTS =
  /^\$(?:f?(?:display|write|strobe|monitor)[bho]?|dump\w+|info|warning|error|fatal|finish|stop|fflush|fclose|timeformat)$/;

export function processAt(all: Tokens, at: number): Process | undefined {
  const [word = "", before = ""] = [all[at], all[at - 1]];
  const hasNoBody = /^(?:".*|context|pure|extern|import|export|typedef)$/.test(before);
  const isUnit = /^(?:function|task|class|checker|program)$/.test(word) && !hasNoBody;
  if (!isUnit && !/^(?:always(?:_comb|_ff|_latch)?|initial|final)$/.test(word)) return undefined;
  const to = isUnit ? past(all, at, `end${word}`) : statementEnd(all, at + 1);
  const tokens = all.slice(at, to);
  if (/^(?:final|class|checker|program)$/.test(word))
    return { tokens, to, obstacle: `it lies in a ${word} block` };
  if (word !== "initial" || checksOnly(tokens)) return { tokens, to };
  const marks = outermost(tokens).filter((each) => /^(?:;|<?=)$/.test(tokens[each] ?? ""));
  const deferred = marks.filter(
    (each, index) => tokens[each] === "<=" && (tokens[marks[index - 1] ?? -1] ?? ";") === ";",
  );
  const obstacle = "its initial block also assigns, waits or calls. Give it a block of its own";
  return { tokens, to, obstacle, deferred: new Set(deferred.map((each) => at + each)) };
}

function checksOnly(block: Tokens): boolean {
  let hasCheck = false;
  for (let at = 1; at < block.length;) {
    const [token = "", condition] = [block[at], conditionOf(block, at)];
    const isLabel = block[at + 1] === ":" || block[at - 1] === ":";
    hasCheck ||= condition !== undefined;
    if (condition !== undefined) at = actionEnd(block, after(block, condition));
    else if (isLabel || PRINTS.test(token) || /^(?:begin|end|if|else|for|[(:;])$/.test(token))
      at = after(block, at);
    else return false;
  }
  return hasCheck;
}
