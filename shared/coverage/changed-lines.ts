// The lines that a test should reach after a change: those that are new, and hold code.
import { Buffer } from "node:buffer";
import { Lines } from "../base/lines.ts";
import type { Work } from "../base/pacer.ts";
import { keptLines, NOT_KEPT } from "../diff/kept-lines.ts";
import { within } from "../diff/lines.ts";
import { tokenize } from "../rtl/tokenize.ts";
import { sourceText } from "../sources/source-text.ts";

const MAX_COMPARISONS = 2e7;
const TOKENS_PER_STEP = 20_000;
/** A line with only these has nothing to run. */
const FRAMING =
  /^(?:begin|end(?:case|module|function|task|generate|package|interface)?|else|generate|[();,])$/;

/** Line ends and encodings are no change. */
function plainText(bytes: Uint8Array): string {
  return sourceText(bytes)
    .replace(/^\ufeff/, "")
    .replaceAll(/\r\n?/g, "\n");
}

/** In order. Where too many lines moved to be traced, all count as changed. */
export function* changedCodeLines(before: Uint8Array | undefined, after: Uint8Array): Work<number[]> {
  const text = plainText(after);
  const kept =
    before && (yield* within(MAX_COMPARISONS, keptLines(Buffer.from(plainText(before)), Buffer.from(text))));
  const [lines, changed] = [new Lines(text), new Set<number>()];
  for (let from = 0; ;) {
    const { texts, starts } = tokenize(text, true, { from, most: TOKENS_PER_STEP });
    for (const [at, token] of texts.entries()) {
      const start = starts[at] ?? 0;
      const line = lines.numberAt(start);
      if ((kept?.[line - 1] ?? NOT_KEPT) === NOT_KEPT && !FRAMING.test(token)) changed.add(line);
      from = start + token.length;
    }
    if (texts.length < TOKENS_PER_STEP) return [...changed];
    yield;
  }
}
