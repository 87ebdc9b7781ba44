// Which modules are testbenches, by what they do and by their names.
import { filter, forEach, type Work } from "../../base/pacer.ts";
import { childrenOf } from "../../rtl/hierarchy.ts";
import { isTestbench, isTestbenchName, stemOf } from "../../rtl/testbenches.ts";
import { isVendorCell } from "../../rtl/vendor-cells.ts";
import type { Surveyed } from "../../sources/survey.ts";
import { type Driven, folderOf } from "./candidate.ts";
import type { Modules } from "./modules.ts";

/** The most modules under a top that are searched for its stimulus. */
const MAX_SEARCHED = 200;

const soundsLikeTest = (name: string) => /^(?:tb|test)|(?:tb|tests?|bench)\d*$|_(?:tb|test)_/i.test(name);
const VERIFICATION_FOLDER =
  /(?:^|[/_-])(?:tbs?|tests?|testbench(?:es)?|bench|dv|sims?|sim_1|simulation|formal|fpv|sva|verif\w*)\//i;
const VERIFICATION_NAME = /^test_bench|_(?:assertions|sva|fpv|bind)$/i;

export const servesTests = (unit: Pick<Surveyed, "name" | "path">): boolean =>
  isTestbench(unit) || VERIFICATION_FOLDER.test(unit.path) || VERIFICATION_NAME.test(unit.name);

export interface Benches {
  testbenches: Surveyed[];
  /** What is named as a testbench, and has nothing that would make it start. */
  idle: Surveyed[];
  /** The tops that cocotb, a C++ harness or a proof drives. */
  wrappers: Set<Surveyed>;
}

/** `pythonFolders` hold tests that could drive any module beside them. */
export function* findBenches(modules: Modules, driven: Driven[], pythonFolders: Set<string>): Work<Benches> {
  const has = modules.has.bind(modules);
  const wrappers = new Set(driven.flatMap((top) => wrappersOf(modules, top)));
  const tops = yield* filter(yield* uninstantiated(modules), (unit) => {
    if (wrappers.has(unit) || (isVendorCell(unit.name) && !soundsLikeTest(unit.name))) return false;
    // Nothing is known of the ports of a module whose header is broken.
    return !unit.isGuessed || soundsLikeTest(unit.name) || servesTests(unit);
  });
  const isPythons = (unit: Surveyed) =>
    has(unit, "foreign") ||
    (pythonFolders.has(folderOf(unit.path)) &&
      !has(unit, "ends") &&
      !(has(unit, "reports") && has(unit, "waits")));
  const closed = new Set(yield* filter(tops, (unit) => isClosed(modules, unit) && !isPythons(unit)));
  const referred = yield* referredTops(modules, closed);

  function isTest(unit: Surveyed): boolean {
    if (childrenOf(unit).length > 0) return isActive(modules, unit);
    // With no design of its own, it tests a package or a function, or reaches into a harness by name.
    if (referred.has(unit) || /dump|monitor|watchdog|timeout/i.test(unit.name)) return false;
    if (!has(unit, "starts") || !(has(unit, "reports") || has(unit, "ends"))) return false;
    return [unit.name, stemOf(unit.path)].some(soundsLikeTest) || (servesTests(unit) && has(unit, "ends"));
  }
  const tests = new Set(yield* filter(closed, isTest));
  const isHarness = (unit: Surveyed) =>
    !has(unit, "ends") &&
    referred
      .get(unit)
      ?.some((other) => tests.has(other) && has(other, "ends") && childrenOf(other).length === 0);
  const testbenches = new Set([...tests].filter((unit) => !isHarness(unit)));
  const { testbench } = modules.sources.settings.rtl();
  if (testbench !== undefined && !testbenches.values().some(({ name }) => name === testbench))
    for (const unit of modules.named(testbench)) testbenches.add(unit);

  const isIdle = (unit: Surveyed) =>
    isTestbenchName(unit.name) &&
    !isPythons(unit) &&
    (childrenOf(unit).length > 0 || (closed.has(unit) && !referred.has(unit)));
  const idle = yield* filter(tops, (unit) => !tests.has(unit) && !testbenches.has(unit) && isIdle(unit));
  return { testbenches: [...testbenches], idle, wrappers };
}

/** On its name alone, a testbench in another folder is not taken for a wrapper if it can run by itself. */
function wrappersOf(modules: Modules, { name, by, files = [] }: Driven): Surveyed[] {
  const listed = modules.named(name).filter(({ source }) => files.includes(source));
  if (listed.length > 0) return listed;
  return modules
    .nearest(name, by)
    .filter((unit) => folderOf(unit.path) === folderOf(by) || !modules.runsAlone(unit));
}

function* uninstantiated(modules: Modules): Work<Surveyed[]> {
  const { declarations, binds, hidden } = modules.survey;
  const [used, mentioned] = [new Set(binds.flatMap(({ module }) => modules.named(module))), new Set(hidden)];
  yield* forEach(declarations, (parent) => {
    const instantiated = new Set(parent.instances.map(({ module }) => module));
    for (const child of modules.children(parent)) {
      if (instantiated.has(child.name)) used.add(child);
      else mentioned.add(child.name);
    }
  });
  // A macro that is given a testbench's name more likely dumps it than instantiates it.
  return declarations.filter(
    (unit) =>
      unit.kind === "module" && !used.has(unit) && (!mentioned.has(unit.name) || soundsLikeTest(unit.name)),
  );
}

/** Whether it takes nothing from outside. Some testbenches show their signals as outputs. */
function isClosed(modules: Modules, unit: Surveyed): boolean {
  const { name, path, ports } = unit;
  if (ports.length > 0) return soundsLikeTest(name) && ports.every(({ direction }) => direction === "output");
  const file = modules.has(unit, "includesPorts") ? modules.sources.files.find(path) : undefined;
  return !file || modules.index.isPortless(file, name);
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
