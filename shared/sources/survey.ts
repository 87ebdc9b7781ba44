// What some source files declare, once their includes and the macros that name modules are followed.
import { posix } from "node:path";
import { forEach, map, type Work } from "../base/pacer.ts";
import { comparePaths } from "../base/paths.ts";
import type { Declaration } from "../rtl/hierarchy.ts";
import type { Instance, Outline, Unit } from "../rtl/outline.ts";
import type { Gap } from "./gaps.ts";
import { type Includes, MAX_NESTING, type ReadFile } from "./includes.ts";

export interface Surveyed extends Declaration {
  /** The chosen file that declares it, or includes the file that does. */
  source: string;
  /** The instances as they are written. In `instances`, a macro is replaced by the module that it stands for. */
  written: Instance[];
  gaps: Gap[];
  hasIncludes: boolean;
  /** Its header is broken, so it goes by the name of its file. */
  isGuessed?: true;
}

/** What a module's body holds, or a file outside its modules. */
type Body = Pick<Surveyed, "written" | "hidden" | "gaps" | "hasIncludes">;

/** The most work spent on following includes. Past it they are not followed, and a warning says so. */
const MAX_COST = 500_000;

export class Survey {
  /** Every declared unit, sorted by path and position. */
  readonly declarations: Surveyed[] = [];
  readonly binds: (Outline["binds"][number] & { path: string })[] = [];
  /** The gaps outside any unit. */
  readonly gaps: (Gap & { source: string })[] = [];
  /** The modules that macros outside any unit instantiate or bind. */
  readonly hidden: string[] = [];
  readonly includes: Includes;
  readonly #names = new Set<string>();
  /** The files that are part of some unit's body. */
  readonly #inBody = new Set<ReadFile>();
  readonly #parts = new Map<ReadFile, ReturnType<typeof partsOf>>();
  #cost = 0;

  static *of(includes: Includes): Work<Survey> {
    const survey = new Survey(includes);
    yield* survey.#read();
    return survey;
  }

  private constructor(includes: Includes) {
    this.includes = includes;
  }

  *#read(): Work<void> {
    const files = [...this.includes.read.values()].toSorted((a, b) => comparePaths(a.file.path, b.file.path));
    yield* forEach(files, ({ outline }) => {
      for (const { name, kind } of outline.units)
        if (isModule(kind)) for (const meaning of this.#meanings(name)) this.#names.add(meaning);
    });
    const declared: Surveyed[][] = [];
    for (const each of files)
      declared.push(yield* map(each.outline.units, (unit) => this.#declare(each, unit)));
    yield* forEach(files.entries(), ([index, each]) => {
      for (const declaration of declared[index] ?? [])
        for (const name of this.#meanings(declaration.name)) this.declarations.push({ ...declaration, name });
      for (const bind of each.outline.binds.flatMap((written) => this.#resolved(written)))
        this.binds.push({ ...bind, path: each.file.path });
      if (!this.#inBody.has(each)) this.#outsideUnits(each);
    });
  }

  #declare(from: ReadFile, unit: Unit, scope: string | null = unit.name): Surveyed {
    const body: Body = { written: [], hidden: [], gaps: [], hasIncludes: false };
    const [inside, spent] = [new Set<ReadFile>(), new Set<ReadFile>()];
    const walk = (each: ReadFile, name: string | undefined, instances: Instance[]) => {
      const { path } = each.file;
      const includes = this.#noteGaps(each, name, body);
      let taken = 0;
      const takeUpTo = (end: number) => {
        for (const instance of instances.slice(taken, end))
          body.written.push(each === from ? instance : { ...instance, path });
        taken = end;
      };
      inside.add(each);
      for (const include of includes) {
        body.hasIncludes = true;
        takeUpTo(include.after);
        for (const target of each.targets.get(include.name)?.files ?? []) {
          this.#cost++;
          if (inside.has(target) || spent.has(target)) continue;
          this.#inBody.add(target);
          const { loose, calls, isGuarded } = target.outline;
          if ((this.#cost += loose.length + calls.length) > MAX_COST || inside.size > MAX_NESTING) {
            body.gaps.push({ kind: "unread", name: include.name, path, line: include.line });
            continue;
          }
          const count = body.written.length;
          walk(target, undefined, loose);
          if (isGuarded || body.written.length === count) spent.add(target);
        }
      }
      inside.delete(each);
      takeUpTo(instances.length);
    };
    walk(from, scope ?? undefined, unit.instances);

    const { path } = from.file;
    const instances = body.written.flatMap((instance) => this.#resolved(instance));
    for (const { module, line, ...instance } of instances) {
      if (!module.startsWith("`")) continue;
      const call = { name: module.slice(1), isStatement: true, modules: [], words: [] };
      const { modules, lacks } = this.includes.macros.hiddenBy(call, (name) => this.#names.has(name));
      body.hidden.push(...modules);
      body.gaps.push({
        kind: lacks ? "undefined" : "macro",
        name: module,
        path: instance.path ?? path,
        line,
      });
    }
    return { ...unit, ...body, hidden: [...new Set(body.hidden)], instances, path, source: from.source.path };
  }

  /** Notes the gaps in one unit of a file, or in what lies outside its units. Gives that part's includes. */
  #noteGaps(from: ReadFile, unit: string | undefined, body: Pick<Body, "hidden" | "gaps">) {
    const parts = this.#parts.get(from) ?? partsOf(from.outline);
    this.#parts.set(from, parts);
    const { path } = from.file;
    for (const { line, ...call } of parts.calls.get(unit) ?? []) {
      const { modules, declares, lacks } = this.includes.macros.hiddenBy(call, (name) =>
        this.#names.has(name),
      );
      body.hidden.push(...modules);
      if (declares && lacks !== call.name)
        body.gaps.push({ kind: "macro", name: `\`${call.name}`, path, line });
      else if (lacks) body.gaps.push({ kind: "undefined", name: `\`${lacks}`, path, line });
    }
    const includes = parts.includes.get(unit) ?? [];
    for (const { name, line } of includes) {
      const { problem, files = [] } = from.targets.get(name) ?? {};
      const shown = problem === "ambiguous" ? `${name}, taken from ${files[0]?.file.path}` : name;
      if (problem && !COMES_WITH_SIMULATOR.test(name))
        body.gaps.push({ kind: problem, name: shown, path, line });
    }
    return includes;
  }

  #outsideUnits(from: ReadFile): void {
    const { path } = from.file;
    const { units, loose, hasEnd } = from.outline;
    const [first] = loose;
    if (first && units.length === 0 && hasEnd) {
      // A top with a broken header must not lose its place to one of its children.
      const { name } = posix.parse(path);
      const unit: Unit = {
        name,
        kind: "module",
        line: 1,
        endLine: 1,
        parameters: [],
        ports: [],
        instances: loose,
      };
      const declaration = this.#declare(from, unit, null);
      declaration.gaps.push({ kind: "header", name, path, line: 1 });
      return void this.declarations.push({ ...declaration, isGuessed: true });
    }
    const gaps: Gap[] = first ? [{ kind: "loose", name: first.instance, path, line: first.line }] : [];
    this.#noteGaps(from, undefined, { gaps, hidden: this.hidden });
    for (const gap of gaps) this.gaps.push({ ...gap, source: from.source.path });
  }

  /** If a macro names the instance's module, gives one instance for each module that the macro can stand for. */
  #resolved<T extends Instance>(instance: T): T[] {
    if (!instance.module.startsWith("`")) return [instance];
    return this.#meanings(instance.module).map((module) => ({ ...instance, module }));
  }

  /** A macro that stands for no known name stays as it is written. */
  #meanings(name: string): string[] {
    const values = name.startsWith("`") ? this.includes.macros.values(name) : [];
    return values.length > 0 ? values : [name];
  }
}

const COMES_WITH_SIMULATOR = /^[uo]vm_macros\.svh$/;

const isModule = (kind: Unit["kind"]) => kind !== "package" && kind !== "primitive";

const partsOf = ({ calls, includes }: Outline) => ({
  calls: Map.groupBy(calls, ({ unit }) => unit),
  includes: Map.groupBy(includes, ({ unit }) => unit),
});
