import { KiB } from "../../base/limits.ts";
import { takeFitting } from "../../base/response-budget.ts";
import { clip, listSome } from "../../base/text.ts";
import { countSkipped } from "./count-skipped.ts";
import { MAX_SKIPPED, type Skip } from "./plan.ts";

export { countSkipped } from "./count-skipped.ts";

/** The list is not paged, and must fit in a job's status beside a page of diagnostics. */
const BUDGET = 24 * KiB;
const MAX_MENTIONED = 3;

/** An entry of `skipped`, cut to the lengths that a job stores. */
export const skipping = (what: string, why: string): Skip => ({ what: clip(what, 199), why: clip(why, 599) });

/** Drops repeats. Where the list is too long, its last entry counts the rest. */
export function withinLimit(skipped: Skip[]): Skip[] {
  const distinct = [...new Map(skipped.map((each) => [JSON.stringify(each), each])).values()];
  const { taken, more } = takeFitting(distinct, MAX_SKIPPED, BUDGET);
  if (!more) return distinct;
  const rest = distinct.splice(Math.min(taken.length, MAX_SKIPPED - 1));
  return [...distinct, skipping(`${countSkipped(rest)} more`, rest.map(({ what }) => what).join("; "))];
}

/** Adds what was skipped to a summary, so that no summary reads as clean when something was left out. */
export function mentionSkipped(summary: string, skipped: Skip[]): string {
  if (skipped.length === 0) return summary;
  const first = skipped.slice(0, MAX_MENTIONED);
  const rest = countSkipped(skipped.slice(MAX_MENTIONED));
  const names = [...first.map(({ what }) => clip(what)), ...(rest > 0 ? [`and ${rest} more`] : [])];
  return `${summary}${/[.?!…]$/.test(summary) ? "" : "."} Skipped: ${names.join("; ")}.`;
}

/** The first few names, short enough for an entry's `what`. */
export const someOf = (names: string[]): string => listSome(names, MAX_MENTIONED, 120);
