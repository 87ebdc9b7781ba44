// Tells the `$stop` that ends a testbench from one that a failed check calls, by the code around it.
import { Lines } from "../../../../shared/base/lines.ts";
import { Code } from "../../../../shared/rtl/code.ts";
import { tokenize } from "../../../../shared/rtl/tokenize.ts";
import type { Stop } from "../../judge/judge.ts";

const OPENS = /^(?:begin|fork|case[xz]?|task|function|initial|always\w*)$/;
const CLOSES = /^(?:end|join\w*|endcase)$/;
/** A statement that begins with one of these may or may not run. */
const CHOOSES = /^(?:if|else|assert|assume|default|:|`\w+)$/;
const JUMPS = /^(?:return|continue|break|disable)$/;
const CONDITIONAL: Stop = { isUnconditional: false, follows: () => false };

/** The `$stop` on that line. Of several on one line, nobody can say which was called. */
export function stopAt(text: string, line: number): Stop | undefined {
  const code = new Code(tokenize(text, true));
  const lines = new Lines(text);
  const [only, other] = stopsIn(code).filter((at) => lines.numberAt(code.offset(at)) === line);
  return only === undefined || other !== undefined ? undefined : readStop(code, only);
}

/** Whether a run that calls neither `$finish` nor `$stop` has fallen short of its end. */
export function endsWithStop(text: string): boolean {
  if (!text.includes("$stop")) return false;
  const code = new Code(tokenize(text, true));
  return stopsIn(code)
    .slice(-20)
    .some((at) => readStop(code, at).isUnconditional);
}

const stopsIn = (code: Code) =>
  Array.from({ length: code.length }, (_, at) => at).filter((at) => code.at(at) === "$stop");

/** Walks back from the call to the start of its block. */
function readStop(code: Code, call: number): Stop {
  let at = call - 1;
  for (; at >= 0 && code.at(at) !== ";" && !OPENS.test(code.at(at)) && !CLOSES.test(code.at(at)); at--) {
    const isLabel = code.at(at) === ":" && /^(?:begin|end)$/.test(code.at(at - 1));
    if (CHOOSES.test(code.at(at)) && !isLabel) return CONDITIONAL;
  }
  const formats: string[] = [];
  for (let depth = 0; at >= 0; at--) {
    const token = code.at(at);
    // If an earlier statement can jump past the call, the call belongs to a check.
    if (JUMPS.test(token) && code.at(at + 1) !== "fork") return CONDITIONAL;
    if (CLOSES.test(token)) depth++;
    else if (
      OPENS.test(token) &&
      code.at(at - 1) !== "disable" &&
      code.at(at - 1) !== "wait" &&
      depth-- === 0
    )
      break;
    else if (token.startsWith('"') && /^\$(?:display|write|info)/.test(code.at(at - 2))) formats.push(token);
  }
  const isBlock = code.at(at) === "begin";
  return {
    isUnconditional: isBlock && code.at(at - 1) === "initial",
    follows: (printed) => isBlock && formats.some((format) => couldPrint(format, printed)),
  };
}

function couldPrint(format: string, printed: string): boolean {
  const pieces = format
    .slice(1, -1)
    .split(/%[-\d.]*[a-z%]|\\(?:\d{3}|.)/i)
    .filter((piece) => /\w/.test(piece));
  return pieces.length > 0 && pieces.every((piece) => printed.includes(piece.trim()));
}
