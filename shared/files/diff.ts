import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import { KiB } from "../base/limits.ts";
import { fitText } from "../base/response-budget.ts";
import { decode } from "../base/text.ts";
import { unifiedHunks } from "../diff/hunks.ts";

const DIFF_BUDGET = 16 * KiB;

/** A unified diff of one file, cut to a size that a model can afford after every edit. */
export function* boundedDiff(path: string, before: Uint8Array, after: Uint8Array) {
  const options = { headerOptions: FILE_HEADERS_ONLY };
  const header = createTwoFilesPatch(`a/${path}`, `b/${path}`, "", "", undefined, undefined, options);
  const { bytes, isCoarse } = yield* unifiedHunks(before, after, { fullRanges: true });
  const whole = header + decode(bytes);
  const diff = fitText(whole, DIFF_BUDGET);
  return { diff, ...((diff !== whole || isCoarse) && { diffTruncated: true }) };
}
