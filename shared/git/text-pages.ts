import { CallError } from "../base/errors.ts";
import { fitText, PAGE_BUDGET } from "../base/response-budget.ts";
import { splitsPair } from "../base/text.ts";

/** One page of each text, all over the same range. The page ends where all of them fit, and splits no surrogate pair. */
export function pageOfEach(
  texts: string[],
  offset: number,
  { most = 8192, budget = PAGE_BUDGET, argument = "offset" } = {},
) {
  const longest = Math.max(0, ...texts.map((text) => text.length));
  const splitsAny = (at: number) => texts.some((text) => splitsPair(text, at));
  const refusal = (cause: string) =>
    new CallError("INVALID_ARGUMENT", `${argument} ${cause}. Use 0, or the next offset of the page before.`, {
      argument,
    });
  if (offset > longest) throw refusal("is past the end of the text");

  let end = Math.min(offset + most, longest);
  for (const text of texts) {
    const wanted = text.slice(offset, end);
    const fitting = fitText(wanted, budget / texts.length);
    if (fitting.length < wanted.length) end = offset + fitting.length;
  }
  let cut = end;
  while (cut > offset && splitsAny(cut)) cut--;
  if (cut > offset || end === offset) {
    if (splitsAny(offset) && !splitsAny(offset - 1)) throw refusal("falls inside a character");
    end = cut;
  }
  // Two long runs of emoji that lie one unit apart have no common cut. Each side then keeps its own pairs whole.
  const whole = (text: string, at: number) => at - Number(splitsPair(text, at));
  return {
    pages: texts.map((text) => text.slice(whole(text, offset), whole(text, end))),
    nextOffset: end < longest ? end : null,
  };
}
