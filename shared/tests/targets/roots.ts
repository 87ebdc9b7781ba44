// The roots of a project's designs. A design under a testbench is still one.
import { filter, map, type Work } from "../../base/pacer.ts";
import { isCondensed } from "../../jobs/selection/large-sources.ts";
import { childrenOf } from "../../rtl/hierarchy.ts";
import { isVendorCell } from "../../rtl/vendor-cells.ts";
import type { Surveyed } from "../../sources/survey.ts";
import { VENDORED } from "./candidate.ts";
import type { Modules } from "./modules.ts";
import { type Benches, servesTests } from "./testbenches.ts";

/** A file with more roots than this is a library of cells. */
const MAX_ROOTS_IN_FILE = 20;

export function* findRoots(modules: Modules, { testbenches, wrappers }: Benches): Work<Surveyed[]> {
  const { survey, sources, index, list, isInSources } = modules;
  const tests = new Set(testbenches);
  const isScaffold = (unit: Surveyed) =>
    unit.ports.length === 0 &&
    (wrappers.has(unit) || childrenOf(unit).length === 0 || modules.has(unit, "foreign"));
  const design = yield* filter(
    survey.declarations,
    (unit) => !servesTests(unit) && !tests.has(unit) && !isScaffold(unit),
  );
  // By name, since a module's second version for another FPGA or process is no design of its own.
  const children = yield* map(design, (unit) => childrenOf(unit).filter((name) => name !== unit.name));
  const used = new Set([...children.flat(), ...survey.binds.map(({ module }) => module), ...survey.hidden]);
  const listed = new Set(list?.files);
  const unused = yield* filter(design, ({ kind, name, path }) => {
    const isChosen =
      kind === "module" && !used.has(name) && !VENDORED.test(path) && (isInSources(path) || listed.has(path));
    const file = isChosen ? sources.files.find(path) : undefined;
    return file && !isCondensed(file) && !isVendorCell(name) && index.declaring(name).length > 0;
  });
  const roots = [...Map.groupBy(unused, ({ path }) => path).values()]
    .filter((units) => units.length <= MAX_ROOTS_IN_FILE)
    .flat();
  const { top } = sources.settings.rtl();
  return top === undefined || roots.some(({ name }) => name === top)
    ? roots
    : [...roots, ...modules.named(top)];
}
