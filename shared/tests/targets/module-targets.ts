// The targets that start from a module: testbenches, and the lint of each design.
import { CallError } from "../../base/errors.ts";
import type { Work } from "../../base/pacer.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import type { Sources } from "../../sources/design-files.ts";
import type { Surveyed } from "../../sources/survey.ts";
import { narrowed } from "../../sources/testbench.ts";
import type { Candidate, Driven } from "./candidate.ts";
import { inheritedSettings } from "./inherit.ts";
import { Modules } from "./modules.ts";
import { Needs } from "./needs.ts";
import type { Target } from "./target.ts";
import { findTops, type Tops } from "./tops.ts";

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
  readonly #tops: Tops;
  readonly #needs: Needs;

  static *of(modules: Modules, driven: Driven[], pythonFolders: Set<string>): Work<ModuleTargets> {
    return new ModuleTargets(
      modules,
      yield* findTops(modules, driven, pythonFolders),
      yield* Needs.of(modules),
    );
  }

  private constructor(modules: Modules, tops: Tops, needs: Needs) {
    this.#modules = modules;
    this.#tops = tops;
    this.#needs = needs;
  }

  /** All but those that one of the `manifests` targets stands for. `withNeeds` completes them. */
  *find(manifests: Target[]): Work<Candidate[]> {
    const { testbenches, idle, roots } = this.#tops;
    const byTop = Map.groupBy(manifests, ({ operation, top }) => `${operation} ${top}`);
    const found: Candidate[] = [];
    for (const unit of [...testbenches, ...idle, ...roots]) {
      yield;
      const candidate = yield* this.#candidate(unit);
      const rivals = (byTop.get(`${candidate.operation} ${unit.name}`) ?? []).filter(({ path }) =>
        this.#modules.nearest(unit.name, path ?? "").includes(unit),
      );
      // One that cannot run from its manifest may still run alone.
      const isCovered =
        rivals.some(({ needs }) => needs.length === 0) ||
        (rivals.length > 0 && (candidate.needs.length > 0 || !(yield* this.#wants(unit, candidate)).isWhole));
      if (!isCovered) found.push(candidate);
    }
    return found;
  }

  *#candidate(unit: Surveyed): Work<Candidate> {
    const { name, path } = unit;
    const [isIdle, isRoot] = [this.#tops.idle.includes(unit), this.#tops.roots.includes(unit)];
    const operation = isRoot ? "analyze" : "simulate";
    const idleFor = unit.ports.length > 0 ? "drives its inputs" : "gives it a clock or a stimulus";
    return {
      name: isRoot ? `lint:${name}` : name,
      operation,
      origin: isRoot ? "design" : "testbench",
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
