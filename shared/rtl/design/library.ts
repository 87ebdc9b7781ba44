// The modules and packages of a list of files, which are compiled in order and share their macros.
import { isolateCache } from "../../base/isolate-cache.ts";
import { MiB } from "../../base/limits.ts";
import type { Work } from "../../base/pacer.ts";
import type { PlacedTokens } from "../logic/cursor.ts";
import { type FileLogic, readModules } from "../logic/modules.ts";
import { MAX_TOKENS, Preprocessor } from "../logic/preprocess.ts";
import { skim, type Skimmed } from "../logic/skim.ts";
import type { Block, Module } from "../logic/syntax.ts";

export interface Compilation {
  /** In the order of compiling. */
  sources: string[];
  defines: Record<string, string>;
  /** `version` is a hash of the content. */
  file(path: string): { version: string; text(): string } | undefined;
  /** The path that an `include means. */
  include(name: string, from: string): string | undefined;
  /** Lower wins where several files declare a name, and then the earlier file. */
  rank?(path: string, name: string): number;
}

/** What a file declares and uses. It holds for as long as its `macros` and `includes` are the same. */
interface Survey extends Skimmed {
  macros: Map<string, string | undefined>;
  includes: { name: string; from: string; found: string | undefined }[];
  changes: Map<string, string | undefined>;
  cut: PlacedTokens["cut"];
  tokens: number;
  /** Of the file with its includes. A syntax tree keeps their texts in memory. */
  characters: number;
}

const MAX_SURVEYED_TOKENS = 8_000_000;
const sizeOf = ({ macros, changes, uses }: Survey) =>
  [...macros.values(), ...changes.values()].reduce(
    (size, text) => size + 100 + (text?.length ?? 0),
    500 + 60 * uses.size,
  );
// A key holds the hash of a file, so only a project that has the file can find its entry.
const surveys = isolateCache<Survey>({ maxSize: 8 * MiB, sizeCalculation: sizeOf })();
const trees = isolateCache<{ survey: Survey; logic: FileLogic }>({
  maxSize: MAX_TOKENS / 2,
  sizeCalculation: ({ survey }) => Math.ceil(survey.tokens + survey.characters / 50 + 20),
})();

export class Library {
  /** What stands outside the modules of the files that were loaded. */
  readonly outside: Block[] = [];
  /** Whether a limit left files unread. */
  isCut = false;
  readonly #compilation: Compilation;
  readonly #surveys = new Map<string, Survey>();
  /** By name, the file that gives it. */
  readonly #homes = new Map<string, string>();
  readonly #loaded = new Set<string>();
  readonly #modules = new Map<string, Module>();
  #tokens = 0;

  private constructor(compilation: Compilation) {
    this.#compilation = compilation;
  }

  static *of(compilation: Compilation): Work<Library> {
    const library = new Library(compilation);
    const macros = new Map<string, string | undefined>(
      Object.entries(compilation.defines).map(([name, value]) => [name, ` ${value}`]),
    );
    const rank = (path: string, name: string) => compilation.rank?.(path, name) ?? 0;
    let tokens = 0;
    for (const path of compilation.sources) {
      if ((library.isCut = tokens > MAX_SURVEYED_TOKENS)) break;
      const survey = yield* library.#survey(path, macros);
      library.#surveys.set(path, survey);
      tokens += survey.tokens;
      for (const [name, text] of survey.changes) macros.set(name, text);
      for (const name of survey.declares) {
        const home = library.#homes.get(name);
        if (rank(path, name) < (home === undefined ? Infinity : rank(home, name)))
          library.#homes.set(name, path);
      }
      yield;
    }
    return library;
  }

  names(): string[] {
    return [...this.#homes.keys()];
  }

  /** Where and why files were not read to their ends. */
  cuts(): string[] {
    return [...this.#surveys.values()].flatMap(({ cut }) =>
      cut ? `${cut.at.path}:${cut.at.line} (${cut.reason})` : [],
    );
  }

  /** The file that declares a name, loaded or not. */
  homeOf(name: string): string | undefined {
    return this.#homes.get(name);
  }

  /** Only what `load` has reached. */
  module(name: string): Module | undefined {
    return this.#modules.get(name);
  }

  /** What the files declare that may instantiate a module. */
  mayUse(name: string): string[] {
    return [...this.#surveys].flatMap(([path, { uses, declares }]) =>
      uses.has(name) ? declares.filter((each) => this.#homes.get(each) === path) : [],
    );
  }

  /** Reads the logic of these modules, and of all that they use. */
  *load(names: string[]): Work<void> {
    yield* this.#loadFiles(new Set(names.flatMap((name) => this.#homes.get(name) ?? [])));
    yield* this.#loadFiles(
      new Set(this.#surveys.keys().filter((path) => this.#surveys.get(path)?.hasOutside)),
    );
  }

  *#loadFiles(paths: Set<string>): Work<void> {
    for (const path of paths) {
      const survey = this.#surveys.get(path);
      if (!survey || this.#loaded.has(path)) continue;
      if (this.#tokens + survey.tokens > MAX_TOKENS + 1) {
        this.isCut = true;
        continue;
      }
      this.#tokens += survey.tokens;
      this.#loaded.add(path);
      const { modules, outside } = yield* this.#logic(path, survey);
      this.outside.push(outside);
      for (const module of modules)
        if (this.#homes.get(module.name) === path) this.#modules.set(module.name, module);
      for (const name of survey.uses) paths.add(this.#homes.get(name) ?? path);
    }
  }

  #key = (path: string) => `${this.#compilation.file(path)?.version} ${path}`;

  #holds({ macros, includes }: Survey, defined: Map<string, string | undefined>): boolean {
    const isSame = ({ name, from, found }: Survey["includes"][number]) => {
      const path = this.#compilation.include(name, from);
      return found === (path && this.#key(path));
    };
    return macros.entries().every(([name, text]) => defined.get(name) === text) && includes.every(isSame);
  }

  *#preprocess(path: string, defined: Map<string, string | undefined>) {
    const compilation = this.#compilation;
    const needs: Pick<Survey, "macros" | "includes"> = { macros: new Map(), includes: [] };
    const included = new Map<string, { path: string; text: string } | undefined>();
    const preprocessor = new Preprocessor({
      macro: (name) => needs.macros.set(name, defined.get(name)).get(name),
      include: (name, from) => {
        const key = `${from}\n${name}`;
        if (!included.has(key)) {
          const found = compilation.include(name, from);
          needs.includes.push({ name, from, found: found && this.#key(found) });
          included.set(
            key,
            found === undefined ? undefined : { path: found, text: compilation.file(found)?.text() ?? "" },
          );
        }
        return included.get(key);
      },
    });
    const text = compilation.file(path)?.text() ?? "";
    yield* preprocessor.file(path, text);
    const characters = included.values().reduce((sum, file) => sum + (file?.text.length ?? 0), text.length);
    return { preprocessor, needs: { ...needs, characters } };
  }

  *#survey(path: string, defined: Map<string, string | undefined>): Work<Survey> {
    const known = surveys.get(this.#key(path));
    if (known && this.#holds(known, defined)) return known;
    const { preprocessor, needs } = yield* this.#preprocess(path, defined);
    const { tokens, changes } = preprocessor;
    const survey = {
      ...needs,
      ...(yield* skim(tokens.texts)),
      changes,
      tokens: tokens.texts.length,
      cut: tokens.cut,
    };
    // A slice of a text would keep all of it in memory.
    return surveys.keep(this.#key(path), structuredClone(survey));
  }

  *#logic(path: string, survey: Survey): Work<FileLogic> {
    const known = trees.get(this.#key(path));
    if (known?.survey === survey) return known.logic;
    const { preprocessor } = yield* this.#preprocess(path, survey.macros);
    const logic = yield* readModules(preprocessor.tokens);
    const { cut } = preprocessor.tokens;
    if (cut) (logic.modules.at(-1) ?? logic.outside).unread.push({ kind: "unread", ...cut, names: [] });
    return trees.keep(this.#key(path), { survey, logic }).logic;
  }
}
