import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { KiB } from "../limits.ts";
import { fitText } from "../response-budget.ts";
import { decode } from "../text.ts";

const DIFF_BUDGET = 16 * KiB;
/** The search for a diff takes the square of this. More changed lines would not fit in the reply anyway. */
const MAX_CHANGED_LINES = 1000;

/** A unified diff of one file, cut to a size that a model can afford after every edit. */
export function boundedDiff(path: string, before: Uint8Array, after: Uint8Array) {
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES, headerOptions: FILE_HEADERS_ONLY };
  const patch = (a: string, b: string) =>
    createTwoFilesPatch(`a/${path}`, `b/${path}`, a, b, undefined, undefined, options);
  const texts = [decode(before), decode(after)] as const;
  const whole = patch(...texts);
  const diff = fitText(whole ?? patch(...upToFirstChanges(...texts)) ?? "", DIFF_BUDGET);
  return { diff, ...(diff !== whole && { diffTruncated: true }) };
}

/** Both texts, ended so soon after their first difference that a diff is sure to be found. */
function upToFirstChanges(a: string, b: string): [string, string] {
  const [linesA, linesB] = [a.split(/(?<=\n)/), b.split(/(?<=\n)/)];
  const differing = linesA.findIndex((line, index) => line !== linesB[index]);
  const end = (differing === -1 ? linesA.length : differing) + MAX_CHANGED_LINES / 2;
  return [linesA.slice(0, end).join(""), linesB.slice(0, end).join("")];
}
