// The targets that start from a module: testbenches, and the lint of each design.
import { CallError } from "../../base/errors.ts";
import { forEach, type Work } from "../../base/pacer.ts";
import type { FileEntry } from "../../files/files.ts";
import { attemptWork } from "../../rtl/manifests/source.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import { stemOf } from "../../rtl/testbenches.ts";
import { isModuleFile, type Sources } from "../../sources/design-files.ts";
import { ListSource } from "../../sources/manifests.ts";
import type { Surveyed } from "../../sources/survey.ts";
import { narrowed } from "../../sources/testbench.ts";
import { type Candidate, withoutCommand } from "./candidate.ts";
import { inheritedSettings, type Tops } from "./inherit.ts";
import { Modules } from "./modules.ts";
import { Needs } from "./needs.ts";
import { findRoots } from "./roots.ts";
import type { Target } from "./target.ts";
import type { Benches } from "./testbenches.ts";

/** Gives undefined, with a warning, for sources that are too many to read. The other tests can still run. */
export function* readModules(sources: Sources, warnings: string[]): Work<Modules | undefined> {
  try {
    return yield* Modules.read(sources, warnings);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    warnings.push(`The Verilog was not searched for testbenches. ${error.message}`);
    return undefined;
  }
}

export class ModuleTargets {
  readonly #modules: Modules;
  readonly #tops: Benches & Tops;
  readonly #needs: Needs;

  static *of(modules: Modules, benches: Benches, scripts: FileEntry[]): Work<ModuleTargets> {
    const roots = yield* findRoots(modules, benches);
    return new ModuleTargets(modules, { ...benches, roots }, yield* Needs.of(modules, scripts));
  }

  private constructor(modules: Modules, tops: Benches & Tops, needs: Needs) {
    this.#modules = modules;
    this.#tops = tops;
    this.#needs = needs;
  }

  /** All but those that one of the `manifests` targets stands for. `withNeeds` completes them. */
  *find(manifests: Target[]): Work<Candidate[]> {
    const { testbenches, idle, roots } = this.#tops;
    const byTop = Map.groupBy(manifests, ({ operation, top }) => `${operation} ${top}`);
    const variants = yield* this.#variants();
    const whole = testbenches.filter(({ path }) => isModuleFile(path) || !variants.has(path));
    const found = [...variants.values()].flat();
    for (const [units, operation] of [
      [whole, "simulate"],
      [idle, "simulate"],
      [roots, "analyze"],
    ] as const) {
      for (const unit of units) {
        yield;
        const candidate = yield* this.#candidate(unit, operation, units === idle);
        const rivals: Target[] = [];
        for (const rival of byTop.get(`${operation} ${unit.name}`) ?? [])
          if (yield* this.#compiles(rival, unit)) rivals.push(rival);
        // One that cannot run from its manifest may still run alone.
        const isCovered =
          rivals.some(({ needs }) => needs.length === 0) ||
          (rivals.length > 0 && (units === idle || !(yield* this.#wants(unit, candidate)).isWhole));
        if (!isCovered) found.push(candidate);
      }
    }
    return found;
  }

  /** Whether a manifest's target means this module, and not one of the same name. */
  *#compiles({ path, rtl }: Target, unit: Surveyed): Work<boolean> {
    if (this.#modules.named(unit.name).length === 1) return true;
    const { files, outlines } = this.#modules.sources;
    const list = yield* attemptWork(new ListSource(files, outlines.manifests).list(path ?? "", rtl));
    return !(list instanceof CallError) && list.files.includes(unit.source);
  }

  /** By a testbench's file, the tests that include it and add their own stimulus or defines. No top names those. */
  *#variants(): Work<Map<string, Candidate[]>> {
    const benches = new Set(this.#tops.testbenches.map(({ path }) => path));
    const variants = new Map<string, Candidate[]>();
    yield* forEach(this.#modules.survey.includes.read, ([path, { outline, targets }]) => {
      if (!isModuleFile(path) || outline.units.length > 0 || benches.has(path)) return;
      const bench = targets
        .values()
        .flatMap(({ files }) => files)
        .find(({ file }) => benches.has(file.path))?.file.path;
      if (bench === undefined) return;
      const why = `it includes its testbench from ${bench}`;
      const test = withoutCommand(stemOf(path), path, why, `iverilog -y rtl ${path} && vvp a.out`);
      variants.set(bench, [...(variants.get(bench) ?? []), test]);
    });
    return variants;
  }

  *#candidate(unit: Surveyed, operation: string, isIdle: boolean): Work<Candidate> {
    const { name, path } = unit;
    const isLint = operation === "analyze";
    const idleFor = unit.ports.length > 0 ? "drives its inputs" : "gives it a clock or a stimulus";
    return {
      name: isLint ? `lint:${name}` : name,
      operation,
      origin: isLint ? "design" : "testbench",
      top: name,
      path,
      rtl: yield* inheritedSettings(this.#modules, this.#tops, unit, operation),
      ...(this.#modules.index.declaring(name).length > 1 && { paths: [path] }),
      needs: isIdle ? [`a command in bondpad.json that ${idleFor}`] : [],
      lacks: [],
    };
  }

  /** The module of a name, if the name and `paths` leave one. */
  #unit(name: string, paths: string[] = []): Surveyed | undefined {
    const units = narrowed(this.#modules.named(name), ({ path }) => paths.includes(path));
    return units.length === 1 ? units[0] : undefined;
  }

  declares(name: string): boolean {
    return this.#modules.named(name).length > 0;
  }

  /** The settings that a target of `bondpad.json` inherits for its top. */
  *settingsFor(top: string, paths: string[] | undefined, operation: string): Work<RtlSettings | undefined> {
    const unit = this.#unit(top, paths);
    return unit && (yield* inheritedSettings(this.#modules, this.#tops, unit, operation));
  }

  /** It comes last, since `bondpad.json` may give a found target the defines or blackboxes that it needs. */
  *withNeeds(target: Target): Work<Target> {
    const { origin, top, paths, command, rtl } = target;
    const isOwn = (origin === "testbench" || origin === "design") && !command && target.needs.length === 0;
    const hasOtherList =
      rtl.fileList !== undefined && rtl.fileList !== this.#modules.sources.settings.rtl().fileList;
    const unit = isOwn && !hasOtherList && top !== null ? this.#unit(top, paths) : undefined;
    if (!unit) return target;
    const { needs, lacks } = yield* this.#wants(unit, target);
    return { ...target, needs, lacks };
  }

  /** A top that is too much to follow is left to its job, which says so. */
  *#wants(unit: Surveyed, target: Target) {
    try {
      return yield* this.#needs.of(unit, target);
    } catch (error) {
      if (!(error instanceof CallError)) throw error;
      return { needs: [], lacks: [], isWhole: false };
    }
  }
}
