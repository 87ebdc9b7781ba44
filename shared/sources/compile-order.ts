import { filter, type Work } from "../base/pacer.ts";
import { isTestbenchPath } from "../rtl/testbenches.ts";

/** Where nothing gives an order: first the files without a module, which define what others use, and testbenches last. */
export function* inLikelyOrder(paths: string[], hasModule: (path: string) => boolean): Work<string[]> {
  const first = yield* filter(paths, (path) => !hasModule(path));
  const { design = [], tests = [] } = Object.groupBy(new Set([...first, ...paths]), (path) =>
    isTestbenchPath(path) ? "tests" : "design",
  );
  return [...design, ...tests];
}
