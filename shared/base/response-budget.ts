// MCP sends a result twice: as JSON, and as that JSON inside a string. Every way in budgets for both,
// so that a page ends at the same place on each.
import { Buffer } from "node:buffer";
import { KiB, MAX_RESPONSE_BYTES } from "./limits.ts";
import { head } from "./text.ts";

/** What a page's entries or a chunk's text may cost. The rest is for the envelope, a path and a cursor. */
export const PAGE_BUDGET = MAX_RESPONSE_BYTES - 10 * KiB;

/** The bytes that a value adds to a response, both copies and its separators counted. */
export const wireCost = (value: unknown): number => jsonWireCost(JSON.stringify(value));

export const jsonWireCost = (json: string): number =>
  Buffer.byteLength(json) + Buffer.byteLength(JSON.stringify(json));

/** The first entries that fit, and at least one. `more` says whether any were left. */
export function takeFitting<T>(entries: Iterable<T>, limit = Infinity, budget = PAGE_BUDGET) {
  const taken: T[] = [];
  let cost = 0;
  for (const entry of entries) {
    cost += wireCost(entry);
    if (taken.length === limit || (cost > budget && taken.length > 0)) return { taken, more: true };
    taken.push(entry);
  }
  return { taken, more: false };
}

/** A control character costs the most: `\u0001` in one copy and `\\u0001` in the other. */
const MAX_CODE_UNIT_COST = 13;

/** The longest start of a text that fits. */
export function fitText(text: string, budget = PAGE_BUDGET): string {
  if (text.length * MAX_CODE_UNIT_COST < budget || wireCost(text) <= budget) return text;
  let [fits, tooLong] = [0, Math.min(text.length, budget)];
  while (tooLong - fits > 1) {
    const middle = (fits + tooLong) >>> 1;
    if (wireCost(head(text, middle)) <= budget) fits = middle;
    else tooLong = middle;
  }
  return head(text, fits);
}
