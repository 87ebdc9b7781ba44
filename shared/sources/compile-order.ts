import { filter, type Work } from "../base/pacer.ts";

/** Where nothing gives an order, the files without a module go first, since they define what the others use. */
export function* inLikelyOrder(paths: string[], textOf: (path: string) => string): Work<string[]> {
  const first = yield* filter(paths, (path) => !/\bendmodule\b/.test(textOf(path)));
  return [...new Set([...first, ...paths])];
}
