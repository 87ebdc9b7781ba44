// Which modules are testbenches, and which are the roots of a design.
import { filter, forEach, type Work } from "../../base/pacer.ts";
import { isCondensed } from "../../jobs/selection/large-sources.ts";
import { childrenOf } from "../../rtl/hierarchy.ts";
import { isTestbench, isTestbenchName, stemOf } from "../../rtl/testbenches.ts";
import type { Surveyed } from "../../sources/survey.ts";
import { type Driven, folderOf } from "./candidate.ts";
import type { Modules } from "./modules.ts";
import { isVendorCell } from "./vendor-cells.ts";

/** A file with more roots than this is a library of cells. */
const MAX_ROOTS_IN_FILE = 20;
/** The most modules under a top that are searched for its stimulus. */
const MAX_SEARCHED = 200;

const soundsLikeTest = (name: string) => /^(?:tb|test)|(?:tb|tests?|bench)\d*$|_(?:tb|test)_/i.test(name);
const VERIFICATION_FOLDER =
  /(?:^|[/_-])(?:tbs?|tests?|testbench(?:es)?|bench|dv|sims?|sim_1|simulation|formal|fpv|verif\w*)\//i;
const servesTests = (unit: Surveyed) => isTestbench(unit) || VERIFICATION_FOLDER.test(unit.path);

export interface Tops {
  testbenches: Surveyed[];
  /** What looks like a testbench and has nothing that would make it start. */
  idle: Surveyed[];
  roots: Surveyed[];
}

/** `driven` are the tops of other kinds of test, and `pythonFolders` hold tests that could drive any wrapper. */
export function* findTops(modules: Modules, driven: Driven[], pythonFolders: Set<string>): Work<Tops> {
  const all = modules.survey.declarations.filter(({ kind }) => kind === "module");
  const used = yield* usedBy(modules, modules.survey.declarations);
  const wrappers = new Set(driven.flatMap(({ name, by }) => modules.nearest(name, by)));
  const tops = yield* filter(all, (unit) => !used.has(unit) && !isVendorCell(unit.name));
  const closed = new Set(yield* filter(tops, (unit) => isClosed(modules, unit)));
  const referred = yield* referredTops(modules, closed);
  const has = (unit: Surveyed, trait: string) =>
    modules.behaviour(unit).traits.some((each) => each === trait);

  function isTest(unit: Surveyed): boolean {
    if (wrappers.has(unit) || has(unit, "foreign")) return false;
    const speaks = has(unit, "reports") || has(unit, "ends");
    if (!speaks && pythonFolders.has(folderOf(unit.path))) return false;
    if (childrenOf(unit).length > 0) return isActive(modules, unit);
    // With no design of its own, it tests a package or a function, or reaches into a harness by name.
    if (referred.has(unit) || !has(unit, "starts") || !speaks) return false;
    if (/dump|monitor|watchdog|timeout/i.test(unit.name)) return false;
    return [unit.name, stemOf(unit.path)].some(soundsLikeTest) || (servesTests(unit) && has(unit, "ends"));
  }
  const tests = new Set(yield* filter(closed, isTest));
  const isHarness = (unit: Surveyed) =>
    !has(unit, "ends") && referred.get(unit)?.some((other) => tests.has(other) && has(other, "ends"));
  const { testbench, top } = modules.sources.settings.rtl();
  const testbenches = new Set([...tests].filter((unit) => !isHarness(unit)));
  if (testbench !== undefined && !testbenches.values().some(({ name }) => name === testbench))
    for (const unit of modules.named(testbench)) testbenches.add(unit);

  const isIdle = (unit: Surveyed) =>
    isTestbenchName(unit.name) && childrenOf(unit).length > 0 && !wrappers.has(unit) && !has(unit, "foreign");
  const idle = tops.filter(
    (unit) =>
      !tests.has(unit) && !testbenches.has(unit) && !pythonFolders.has(folderOf(unit.path)) && isIdle(unit),
  );

  const isDesign = (unit: Surveyed) =>
    !servesTests(unit) &&
    !tests.has(unit) &&
    !testbenches.has(unit) &&
    !(
      unit.ports.length === 0 &&
      (wrappers.has(unit) || childrenOf(unit).length === 0 || has(unit, "foreign"))
    );
  const roots = yield* rootsAmong(modules, yield* filter(modules.survey.declarations, isDesign));
  if (top !== undefined && !roots.some(({ name }) => name === top)) roots.push(...modules.named(top));
  return { testbenches: [...testbenches], idle, roots };
}

function* usedBy(modules: Modules, parents: Surveyed[]): Work<Set<Surveyed>> {
  const { binds, hidden } = modules.survey;
  const used = new Set(
    [...binds.map(({ module }) => module), ...hidden].flatMap((name) => modules.named(name)),
  );
  yield* forEach(parents, (parent) => {
    for (const child of modules.children(parent)) used.add(child);
  });
  return used;
}

/** Whether it takes nothing from outside. Some testbenches show their signals as outputs. */
function isClosed({ index, sources }: Modules, { name, path, ports, hasIncludes }: Surveyed): boolean {
  if (ports.length > 0) return soundsLikeTest(name) && ports.every(({ direction }) => direction === "output");
  const file = hasIncludes ? sources.files.find(path) : undefined;
  return !file || (index.unit(file, name)?.ports.length ?? 0) === 0;
}

/** Whether time would pass in it. A design's `initial` only sets values, so under the top it takes a delay too. */
function isActive(modules: Modules, top: Surveyed): boolean {
  const { traits } = modules.behaviour(top);
  if (traits.includes("waits") || traits.includes("ends") || top.isGuessed) return true;
  const mayStart = traits.includes("starts") || top.hasIncludes || top.gaps.length > 0;
  if (mayStart && (soundsLikeTest(top.name) || servesTests(top) || traits.includes("reports"))) return true;
  const under = new Set(modules.children(top));
  for (const unit of under) {
    const own = modules.behaviour(unit).traits;
    if (own.includes("waits") && (own.includes("starts") || own.includes("ends"))) return true;
    if (under.size < MAX_SEARCHED) for (const child of modules.children(unit)) under.add(child);
  }
  return false;
}

/** For each top at which a hierarchical name in another file starts, the tops of those files. */
function* referredTops(modules: Modules, tops: Set<Surveyed>): Work<Map<Surveyed, Surveyed[]>> {
  const byPath = Map.groupBy(tops, ({ path }) => path);
  const referred = new Map<Surveyed, Surveyed[]>();
  yield* forEach(modules.index.files, (file) => {
    for (const { kind, name } of modules.index.mentions(file)) {
      for (const unit of kind === "reference" ? modules.nearest(name, file.path) : []) {
        const others = (byPath.get(file.path) ?? []).filter((other) => other !== unit);
        if (tops.has(unit) && (unit.path !== file.path || others.length > 0))
          referred.set(unit, [...(referred.get(unit) ?? []), ...others]);
      }
    }
  });
  return referred;
}

function* rootsAmong(modules: Modules, design: Surveyed[]): Work<Surveyed[]> {
  // By name, since a module's second version for another FPGA or process is no design of its own.
  const used = new Set(Array.from(yield* usedBy(modules, design), ({ name }) => name));
  const roots = design.filter(({ kind, name, path }) => {
    const file = kind === "module" && !used.has(name) ? modules.sources.files.find(path) : undefined;
    return file && !isCondensed(file) && !isVendorCell(name) && modules.index.declaring(name).length > 0;
  });
  const { list, isInSources } = modules;
  return [...Map.groupBy(roots, ({ path }) => path)]
    .filter(
      ([path, units]) =>
        units.length <= MAX_ROOTS_IN_FILE && (isInSources(path) || list?.files.includes(path)),
    )
    .flatMap(([, units]) => units);
}
