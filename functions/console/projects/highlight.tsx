import type { Child } from "hono/jsx";
import { isKeyword } from "../../../shared/rtl/keywords.ts";

const TOKEN =
  /(?<comment>\/\/.*|\/\*.*?(?:\*\/|$))|(?<literal>"(?:\\.|[^"\\])*"?|\d*'s?[bodh][\da-fxz_?]+|'[01xz]\b|\d[\d_.]*)|(?<directive>[`$]\w+)|[\w$]+/gis;

/** Colours one line of Verilog. `inComment` says whether a block comment is open, before the line and after it. */
export function highlight(line: string, inComment: boolean): { pieces: Child[]; inComment: boolean } {
  // An open comment is read as if it began on this line.
  const opening = inComment ? "/*" : "";
  const text = opening + line;
  const pieces: Child[] = [];
  let shown = opening.length;
  let open = false;
  for (const { 0: token, index, groups = {} } of text.matchAll(TOKEN)) {
    const kind = isKeyword(token) ? "keyword" : Object.keys(groups).find((name) => groups[name]);
    if (!kind) continue;
    const end = index + token.length;
    pieces.push(
      text.slice(shown, index),
      <span class={kind}>{text.slice(Math.max(index, shown), end)}</span>,
    );
    shown = end;
    open = token.startsWith("/*") && !token.includes("*/", 2);
  }
  return { pieces: [...pieces, text.slice(shown)], inComment: open };
}
