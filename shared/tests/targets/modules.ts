// Every module of the project, whatever `rtl.sources` and `rtl.fileList` choose, since tests often lie outside those.
import { CallError } from "../../base/errors.ts";
import { anyPathMatcher } from "../../base/glob.ts";
import { forEach, type ResultOf, type Work } from "../../base/pacer.ts";
import { ancestors } from "../../base/paths.ts";
import { clip, formatCount } from "../../base/text.ts";
import { Compilation } from "../../jobs/selection/compilation.ts";
import { withLargeSources } from "../../jobs/selection/large-sources.ts";
import { reach } from "../../jobs/selection/reach.ts";
import { contextOf } from "../../jobs/selection/select.ts";
import { SourceIndex } from "../../jobs/selection/source-index.ts";
import { childrenOf } from "../../rtl/hierarchy.ts";
import type { RtlSettings } from "../../rtl/settings.ts";
import { readDesign } from "../../sources/design.ts";
import { designFiles, type Sources } from "../../sources/design-files.ts";
import { MAX_PARTS } from "../../sources/includes.ts";
import { PRECEDENCE } from "../../sources/list-order.ts";
import type { Survey, Surveyed } from "../../sources/survey.ts";
import { type Behaviour, behaviours, type Trait } from "./behaviour.ts";

type Choice = ResultOf<typeof designFiles>;

export class Modules {
  readonly sources: Sources;
  readonly index: SourceIndex;
  readonly survey: Survey;
  /** The project's own file list, if it can be read. */
  readonly list: Choice["list"];
  /** Whether the project's `rtl.sources` cover a path. Without them, they cover all. */
  readonly isInSources: (path: string) => boolean;
  /** The name of every module that anything instantiates. */
  readonly instantiated = new Set<string>();
  readonly #byName: Map<string, Surveyed[]>;
  readonly #children = new Map<Surveyed, Surveyed[]>();
  readonly #precedence: Choice["precedence"];

  static *read(project: Sources, warnings: string[]): Work<Modules> {
    const { sources, whyUnread } = yield* withLargeSources(project, () => false);
    const rtl = sources.settings.rtl();
    const everything = { ...rtl, sources: ["**"] };
    const { chosen, warnings: unread } = yield* designFiles(
      sources,
      { ...everything, fileList: undefined },
      undefined,
      whyUnread,
    );
    warnings.push(...unread);
    const choice = yield* withList(sources, everything, warnings);
    const index = yield* SourceIndex.read(sources, choice?.chosen ?? chosen, choice?.list);
    const { list, precedence = () => PRECEDENCE.unlisted } = choice ?? {};
    const request = { includeTestbenches: true };
    const { survey } = yield* readDesign(sources, index.files, { list, precedence }, request);
    if (!survey.includes.isComplete)
      warnings.push(
        `The sources have more than ${formatCount(MAX_PARTS)} instances, ports and macros, and the rest were not searched for tests. Narrow them with rtl.exclude.`,
      );
    const modules = new Modules(sources, index, survey, { list, precedence });
    yield* forEach(survey.declarations, (unit) => modules.#link(unit));
    for (const setting of ["testbench", "top"] as const) {
      const name = rtl[setting];
      if (name !== undefined && modules.named(name).length === 0)
        warnings.push(
          `No file declares ${clip(name)}, which rtl.${setting} names. Correct or remove that setting.`,
        );
    }
    return modules;
  }

  private constructor(
    sources: Sources,
    index: SourceIndex,
    survey: Survey,
    { list, precedence }: Pick<Choice, "list" | "precedence">,
  ) {
    const { sources: globs = [] } = sources.settings.rtl();
    this.sources = sources;
    this.index = index;
    this.survey = survey;
    this.list = list;
    this.isInSources = globs.length > 0 ? anyPathMatcher(globs) : () => true;
    this.#precedence = precedence;
    this.#byName = Map.groupBy(survey.declarations, ({ name }) => name);
  }

  #link(unit: Surveyed): void {
    for (const name of childrenOf(unit)) this.instantiated.add(name);
    const children = [...new Set(childrenOf(unit))].flatMap((name) => this.nearest(name, unit.path));
    this.#children.set(
      unit,
      children.filter((child) => child !== unit),
    );
  }

  named(name: string): Surveyed[] {
    return this.#byName.get(name) ?? [];
  }

  /** The modules that a file most likely means by a name: its own, or those that share most folders with it. */
  nearest(name: string, from: string): Surveyed[] {
    const all = this.named(name);
    if (all.length < 2) return all;
    for (const start of [
      from,
      ...ancestors(from)
        .map((folder) => `${folder}/`)
        .toReversed(),
    ]) {
      const near = all.filter(({ path }) => path.startsWith(start));
      const beside = near.filter(({ path }) => !path.includes("/", start.length));
      if (near.length > 0) return beside.length > 0 ? beside : near;
    }
    return all;
  }

  children(unit: Surveyed): Surveyed[] {
    return this.#children.get(unit) ?? [];
  }

  behaviour({ name, path }: { name: string; path: string }): Behaviour {
    const file = this.sources.files.find(path);
    const all = file ? behaviours(this.sources, file) : [];
    // A macro may give its name.
    return all.find((each) => each.name === name) ?? all[0] ?? { name, traits: [], certain: [] };
  }

  has(unit: Surveyed, trait: Trait): boolean {
    return this.behaviour(unit).traits.includes(trait);
  }

  /** Whether it keeps its own time and ends by itself, and so needs nothing to drive it. */
  runsAlone(unit: Surveyed): boolean {
    return unit.ports.length === 0 && this.has(unit, "waits") && this.has(unit, "ends");
  }

  /** What a job would read for a top, with these defines and include folders. It is cheaper than the job's plan. */
  *follow({ name, path }: Surveyed, operation: string, rtl: RtlSettings) {
    const list = rtl.fileList === undefined ? undefined : this.list;
    const context = contextOf(
      { ...this.sources, settings: { rtl: () => rtl } },
      { operation },
      {
        index: this.index,
        list,
        precedence: (each, module) =>
          (list ? this.#precedence(each, module) : PRECEDENCE.unlisted) + Number(!this.isInSources(each)),
        isPreferred: (each) => each === path,
        isNamed: () => false,
      },
    );
    const compilation = new Compilation(context);
    for (const file of list?.files.flatMap((each) => this.sources.files.find(each) ?? []) ?? [])
      yield* compilation.compile(file);
    return { context, compilation, ...(yield* reach(context, compilation, [name])) };
  }
}

/** A list that cannot be read must not hide the testbenches that need none. */
function* withList(sources: Sources, rtl: RtlSettings, warnings: string[]): Work<Choice | undefined> {
  try {
    return rtl.fileList === undefined ? undefined : yield* designFiles(sources, rtl);
  } catch (error) {
    if (!(error instanceof CallError)) throw error;
    warnings.push(`No target uses rtl.fileList, which cannot be read. ${error.message}`);
    return undefined;
  }
}
