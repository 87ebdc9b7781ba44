import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { KiB } from "../limits.ts";
import { fitText } from "../response-budget.ts";
import { decode } from "../text.ts";

const DIFF_BUDGET = 16 * KiB;
/** The search for a diff takes the square of this. More changed lines would not fit in the reply anyway. */
const MAX_CHANGED_LINES = 1000;

/** A unified diff of one file, cut to a size that a model can afford after every edit. */
export function boundedDiff(path: string, before: Uint8Array, after: Uint8Array) {
  const whole = createTwoFilesPatch(
    `a/${path}`,
    `b/${path}`,
    decode(before),
    decode(after),
    undefined,
    undefined,
    {
      context: 3,
      maxEditLength: MAX_CHANGED_LINES,
      headerOptions: FILE_HEADERS_ONLY,
    },
  );
  const diff = fitText(whole ?? `--- a/${path}\n+++ b/${path}\n`, DIFF_BUDGET);
  return { diff, ...(diff !== whole && { diffTruncated: true }) };
}
