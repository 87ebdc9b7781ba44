// Reads files one after another as a compiler's preprocessor would, with one set of macros for all.
import type { Work } from "../../base/pacer.ts";
import type { FileEntry } from "../../files/files.ts";
import type { FileList } from "../../rtl/file-list.ts";
import { isDeclaration, type Mention } from "../../rtl/mentions.ts";
import { hasSource } from "../../sources/design-files.ts";
import { MAX_NESTING } from "../../sources/includes.ts";
import type { Precedence } from "../../sources/list-order.ts";
import { bestFirst, type Locator } from "../../sources/locator.ts";
import { Conditions } from "./conditions.ts";
import { isCondensed } from "./large-sources.ts";
import type { SourceIndex } from "./source-index.ts";

export interface SelectionContext {
  index: SourceIndex;
  locator: Locator;
  defines: Record<string, string>;
  includeDirs: string[];
  list: FileList | undefined;
  precedence: Precedence;
  isPreferred: (path: string) => boolean;
  /** Whether the request's `paths` name the file itself, and not just its folder. */
  isNamed: (path: string) => boolean;
  /** Whether the settings or the request say that a macro is defined, or that it is not. */
  isDecided: (macro: string) => boolean;
  isExcluded: (path: string) => boolean;
  isInSources: (path: string) => boolean;
  isBlackbox: (name: string) => boolean;
  /** Counts work, and throws once there has been too much. */
  spend: (cost: number) => void;
}

export interface Use {
  mention: Mention;
  file: FileEntry;
}

export interface Declared extends Use {
  /** The compiled file, which declares it or includes the file that does. */
  source: FileEntry;
  uses: Use[];
}

export interface Ambiguity {
  use: Use | undefined;
  name: string;
  /** The files that fit the name, the chosen one first. */
  candidates: FileEntry[];
}

export class Compilation {
  /** The compiled files, each with all that it and its includes use. */
  readonly sources = new Map<string, { file: FileEntry; uses: Use[] }>();
  readonly files = new Map<string, FileEntry>();
  readonly declared = new Map<string, Declared>();
  /** The declarations that lost to the one in `declared`. */
  readonly rivals: Declared[] = [];
  readonly includeDirs: Set<string>;
  readonly includes: { use: Use; file: FileEntry }[] = [];
  /** The files whose units came in by an include. */
  readonly inlined = new Set<string>();
  /** Uses outside any unit, which hold whichever units are reached. */
  readonly loose: Use[] = [];
  readonly choices = new Map<string, Ambiguity>();
  readonly missingIncludes = new Map<string, Use>();
  /** For each macro used before any definition, the unread files that define it. */
  readonly undefinedMacros = new Map<string, Ambiguity>();
  /** The first test of each macro that a conditional found undefined, and the file that defined it afterwards. */
  readonly failedTests = new Map<string, Use & { source: FileEntry; definedLater?: FileEntry }>();
  readonly #context: SelectionContext;
  readonly #macros: Map<string, Mention[]>;
  /** The files and macros being read, which must not be entered again. */
  readonly #inside = new Set<string>();
  #units: Declared[] = [];
  #awaitsName = false;

  constructor(context: SelectionContext) {
    this.#context = context;
    this.#macros = new Map(Object.keys(context.defines).map((name) => [name, valueOf(context, name)]));
    this.includeDirs = new Set(context.includeDirs);
  }

  *compile(file: FileEntry): Work<void> {
    if (this.sources.has(file.path)) return;
    this.sources.set(file.path, { file, uses: [] });
    this.#units = [];
    yield* this.#enter(file, file);
  }

  rank(candidates: FileEntry[], from: string): FileEntry[] {
    const { isPreferred, spend } = this.#context;
    spend(candidates.length);
    // A netlist, which is read condensed, declares the same modules as the sources that it was made from.
    return bestFirst(candidates, from, (file) => [
      isPreferred(file.path),
      this.files.has(file.path),
      !isCondensed(file),
    ]);
  }

  /** The package that a use such as `pkg::name` refers to. */
  packageOf({ mention }: Use): Declared | undefined {
    const unit = mention.kind === "scope" ? this.declared.get(mention.name) : undefined;
    return unit?.mention.kind === "package" ? unit : undefined;
  }

  /** Lower wins: the request's `paths` first, then the file list's order of libraries. */
  precedence(path: string, name: string): number {
    return this.#context.isPreferred(path) ? -1 : this.#context.precedence(path, name);
  }

  /** An included unit has the precedence of the file that includes it, if that is better. */
  precedenceOf({ file, source, mention }: Declared): number {
    return Math.min(this.precedence(file.path, mention.name), this.precedence(source.path, mention.name));
  }

  *#enter(file: FileEntry, source: FileEntry): Work<void> {
    this.files.set(file.path, file);
    if (hasSource(file)) yield* this.#replay(file.path, this.#context.index.mentions(file), file, source);
  }

  *#replay(
    key: string,
    mentions: Mention[],
    file: FileEntry,
    source: FileEntry,
    offset?: number,
  ): Work<void> {
    if (this.#inside.has(key) || this.#inside.size >= MAX_NESTING) return;
    this.#inside.add(key);
    this.#context.spend(1 + mentions.length);
    yield;
    const conditions = new Conditions((mention) => {
      const isDefined = this.#macros.has(mention.name);
      if (!isDefined && !this.failedTests.has(mention.name))
        this.failedTests.set(mention.name, { mention, file, source });
      return isDefined;
    });
    for (const mention of mentions) {
      if (!conditions.admits(mention)) continue;
      // What a macro mentions counts as written where the macro is used.
      const inner = this.#take(
        { mention: offset === undefined ? mention : { ...mention, offset }, file },
        source,
      );
      if (inner) yield* inner;
    }
    this.#inside.delete(key);
  }

  /** Handles one mention. For an include or a macro, it returns the work of reading that. */
  #take(use: Use, source: FileEntry): Work<void> | undefined {
    const { mention, file } = use;
    // After an include with no name of its own, a macro gives the name.
    const namesInclude = this.#awaitsName && mention.kind === "string";
    this.#awaitsName =
      mention.kind === "macro" ? this.#awaitsName : mention.kind === "include" && !mention.name;
    if (namesInclude) return this.#include(use, source);
    if (mention.kind === "define") this.#define(use, source);
    else if (mention.kind === "undef") this.#macros.delete(mention.name);
    else if (mention.kind === "include") return this.#include(use, source);
    else if (mention.kind === "macro") return this.#expand(use, source);
    else if (mention.kind === "end") this.#units.pop();
    else if (isDeclaration(mention)) {
      // Both sides of a conditional may have been followed, each with a header for the same unit.
      if (this.#units.at(-1)?.mention.name === mention.name) return undefined;
      const unit: Declared = { ...use, source, uses: [] };
      if (file !== source) this.inlined.add(file.path);
      // A unit in another is nested, or follows one whose end is missing.
      this.#units.at(-1)?.uses.push({ mention: { ...mention, kind: "name" }, file });
      this.#units.push(unit);
      this.#declare(unit);
    } else {
      (this.#units.at(-1)?.uses ?? this.loose).push(use);
      this.sources.get(source.path)?.uses.push(use);
    }
    return undefined;
  }

  #define({ mention, file }: Use, source: FileEntry): void {
    this.#macros.set(mention.name, mention.body ?? []);
    const test = this.failedTests.get(mention.name);
    if (test && test.source !== source && test.file.path !== file.path) test.definedLater ??= file;
  }

  #declare(unit: Declared): void {
    const { name } = unit.mention;
    const known = this.declared.get(name);
    const wins = !known || this.precedenceOf(unit) < this.precedenceOf(known);
    if (wins) this.declared.set(name, unit);
    if (known && known.file.path !== unit.file.path) this.rivals.push(wins ? known : unit);
  }

  *#expand(use: Use, source: FileEntry): Work<void> {
    const { name, offset } = use.mention;
    const body = this.#macros.get(name);
    if (body) return yield* this.#replay(`\`${name}`, body, use.file, source, offset);
    if (this.undefinedMacros.has(name)) return;
    const { index } = this.#context;
    const unread = (index.macros.get(name) ?? []).filter(({ path }) => !this.files.has(path));
    const headers = unread.filter((file) => !index.declaresUnits(file));
    const candidates = this.rank(headers.length > 0 ? headers : unread, use.file.path);
    this.undefinedMacros.set(name, { use, name, candidates });
  }

  *#include(use: Use, source: FileEntry): Work<void> {
    yield;
    const { name } = use.mention;
    const { locator, list, spend } = this.#context;
    if (name === "") return;
    // A look-up in storage costs far more than work in memory.
    spend(50 + 5 * this.includeDirs.size);
    // No simulator looks beside the including file unless it is told to.
    const listed = list && locator.within([...this.#context.includeDirs, list.workingFolder ?? "."], name);
    const found =
      listed ??
      locator.include(name, use.file.path, this.includeDirs, (namesakes) => {
        const candidates = this.rank(namesakes, use.file.path);
        if (candidates.length > 1) this.choices.set(`"${name}`, { use, name, candidates });
        return candidates[0];
      });
    if (!found) return void this.missingIncludes.set(name, this.missingIncludes.get(name) ?? use);
    this.includeDirs.add(found.folder);
    this.includes.push({ use, file: found.file });
    yield* this.#enter(found.file, source);
  }
}

/** A define from the settings may name a module or an include. */
function valueOf({ defines, index }: SelectionContext, macro: string): Mention[] {
  const name = defines[macro] ?? "";
  if (/^".+"$/.test(name)) return [{ kind: "string", name: name.slice(1, -1), offset: 0 }];
  return index.units.has(name) ? [{ kind: "name", name, offset: 0 }] : [];
}
