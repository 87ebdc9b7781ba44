// Apart from skipped.ts, so that a browser can have it too.
import type { Skip } from "./plan.ts";

/** How many things were skipped, including those that `withinLimit` folded into one entry. */
export const countSkipped = (skipped: Skip[]): number =>
  skipped.reduce((count, { what }) => count + Number(/^(\d{1,9}) more$/.exec(what)?.[1] ?? 1), 0);
