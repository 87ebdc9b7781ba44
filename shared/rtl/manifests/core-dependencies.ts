// Which of the project's cores a core depends on, and the order in which FuseSoC compiles them.
import type { Work } from "../../base/pacer.ts";
import { ancestors, comparePaths, isInside } from "../../base/paths.ts";
import { clip, listSome } from "../../base/text.ts";
import { stemOf } from "../testbenches.ts";
import type { Core } from "./core.ts";
import type { CoreLibrary, CoreSource } from "./core-library.ts";
import { CoreView, type Flags } from "./core-view.ts";
import type { ListBuilder } from "./list-builder.ts";
import { compareVersions, readVlnv, satisfies, type Vlnv } from "./vlnv.ts";

type Dependency = Vlnv & { written: string; of: CoreView };

/** Each core comes after those that it depends on, and `top` is last. */
export function* withDependencies(
  top: CoreView,
  flags: Flags,
  source: CoreSource,
  builder: ListBuilder,
): Work<CoreView[]> {
  if (dependenciesOf(top).length === 0) return [top];
  const resolver = new Resolver(top, flags, yield* source.library(), builder);
  while (!resolver.tryToChoose()) yield;
  return yield* inOrder(resolver.graph(), top);
}

function dependenciesOf(view: CoreView): Dependency[] {
  const all = view.filesets().flatMap(({ depend }) => depend);
  return all.flatMap((written) => {
    const text = view.text(written);
    const vlnv = readVlnv(text);
    if (vlnv || text === "") return vlnv ? { ...vlnv, written: text, of: view } : [];
    throw view.mistake(written, `${clip(text)} is not a dependency such as >=vendor:library:name:1.0.`);
  });
}

class Resolver {
  readonly #top: CoreView;
  readonly #flags: Flags;
  readonly #library: CoreLibrary;
  readonly #builder: ListBuilder;
  /** The demands that an earlier choice did not meet, which every later one must. */
  readonly #learned: Dependency[] = [];
  /** The cores that were asked for by their own names. Each is the first choice for its virtual names. */
  readonly #named = new Set<string>();
  #chosen = new Map<string, CoreView>();
  #edges = new Map<Dependency, CoreView | undefined>();

  constructor(top: CoreView, flags: Flags, library: CoreLibrary, builder: ListBuilder) {
    this.#top = top;
    this.#flags = flags;
    this.#library = library;
    this.#builder = builder;
  }

  /** Chooses a core for every dependency. False if it learned something that calls for another try. */
  tryToChoose(): boolean {
    this.#chosen = new Map([[this.#top.core.vlnv.id, this.#top]]);
    this.#edges = new Map();
    this.#named.add(this.#top.core.vlnv.id);
    for (const view of this.#chosen.values()) {
      for (const dependency of dependenciesOf(view)) {
        this.#builder.count(1);
        if (this.#library.byId.has(dependency.id)) this.#named.add(dependency.id);
        const [core] = this.#candidates(dependency);
        const known = this.#chosen.get(core?.vlnv.id ?? "");
        if (core && known && core.vlnv.id === dependency.id && !satisfies(known.core.vlnv, dependency)) {
          if (known === this.#top)
            throw view.mistake(dependency.written, "This is a version of the top core.");
          this.#learned.push(dependency, ...this.#edges.keys().filter(({ id }) => id === dependency.id));
          return false;
        }
        const taken = core && (known ?? new CoreView(core, this.#flags));
        if (taken) this.#chosen.set(taken.core.vlnv.id, taken);
        this.#edges.set(dependency, taken);
      }
    }
    return this.#edges
      .entries()
      .every(([dependency, view]) => this.#candidates(dependency)[0]?.vlnv.id === view?.core.vlnv.id);
  }

  /** What each chosen core depends on. Whatever is missing, or was a guess, is reported. */
  graph(): Map<CoreView, CoreView[]> {
    const graph = new Map(this.#chosen.values().map((view): [CoreView, CoreView[]] => [view, []]));
    for (const [dependency, view] of this.#edges) {
      if (view) this.#reportRivals(dependency, view.core);
      else this.#reportMissing(dependency);
      if (view && view !== dependency.of) graph.get(dependency.of)?.push(view);
    }
    return graph;
  }

  /** The best first: the highest version, and of its copies the nearest to the top core. */
  #candidates(dependency: Dependency): Core[] {
    const demands = [dependency, ...this.#learned.filter(({ id }) => id === dependency.id)];
    const real = this.#library.byId.get(dependency.id);
    const fitting = real
      ? real.filter(({ vlnv }) => demands.every((each) => satisfies(vlnv, each)))
      : [...(this.#library.providers.get(dependency.id) ?? [])];
    this.#builder.count(((real ?? fitting).length * demands.length) >> 3);
    // A vendor's primitives need its libraries, and the generic ones need nothing.
    const fitness = ({ vlnv: { id } }: Core) => (this.#named.has(id) ? 2 : Number(id.includes("generic")));
    const nearness = ({ path }: Core) =>
      ancestors(this.#top.core.path).filter((each) => isInside(path, each));
    return fitting.toSorted(
      (a, b) =>
        fitness(b) - fitness(a) ||
        comparePaths(a.vlnv.id, b.vlnv.id) ||
        compareVersions(b.vlnv, a.vlnv) ||
        nearness(b).length - nearness(a).length,
    );
  }

  /** FuseSoC's solver may take any core that fits, though it most often takes the highest version. */
  #reportRivals(dependency: Dependency, core: Core): void {
    const fitting =
      this.#library.byId.get(dependency.id)?.filter(({ vlnv }) => satisfies(vlnv, dependency)) ??
      this.#candidates(dependency).filter(
        ({ vlnv }) => this.#named.has(vlnv.id) || !this.#named.has(core.vlnv.id),
      );
    const rivals = fitting.filter(({ path }) => path !== core.path);
    if (rivals.length === 0) return;
    const paths = rivals.map(({ path }) => path);
    const why = `${core.path} is taken, not ${listSome(paths, 3, 120)}. To settle it, depend on one by its own name and version, or put a file FUSESOC_IGNORE beside the others.`;
    this.#builder.omit("detail", `other cores for ${dependency.id}`, why);
  }

  #reportMissing({ id, name, written, of }: Dependency): void {
    const what = `the core ${written}`;
    this.#builder.count(this.#library.unread.size >> 5);
    const versions = this.#library.byId.get(id)?.map(({ vlnv }) => vlnv.version);
    const mistake = this.#library.unread.entries().find(([path]) => stemOf(path) === name)?.[1];
    const why = `${of.core.path} depends on it, and ${versions ? `no version in the project (${listSome(versions, 5, 40)}) fits all that ask for it` : "it is not in the project"}. Add that core and its files.`;
    if (mistake && !versions) this.#builder.omit("absent", `${what} (${mistake})`, mistake);
    else this.#builder.lackDependency(what, id.split(":"), why);
  }
}

/** As FuseSoC's solver has it: the cores that need no other, then those that need only them, each round by name. */
function* inOrder(graph: Map<CoreView, CoreView[]>, top: CoreView): Work<CoreView[]> {
  const key = ({ core }: CoreView) =>
    core.vlnv.id.replaceAll(":", "_").replace(/^_+/, "").replaceAll("-", "__");
  const ordered = new Set<CoreView>();
  let waiting = [...graph.keys()].sort((a, b) => comparePaths(key(a), key(b)));
  while (waiting.length > 0) {
    const ready = waiting.filter((view) => graph.get(view)?.every((each) => ordered.has(each)));
    if (ready.length === 0) {
      const names = waiting.map(({ core }) => core.vlnv.id);
      throw top.mistake(top.core.content.name, `Dependencies form a circle among ${listSome(names, 5, 80)}.`);
    }
    for (const view of ready) ordered.add(view);
    waiting = waiting.filter((view) => !ordered.has(view));
    yield;
  }
  return [...ordered];
}
