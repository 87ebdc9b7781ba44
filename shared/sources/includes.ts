// Source files with all that they include, on both sides of every `ifdef.
import { posix } from "node:path";
import { anyPathMatcher } from "../base/glob.ts";
import { MiB } from "../base/limits.ts";
import { forEach, type Work } from "../base/pacer.ts";
import type { FileEntry } from "../files/files.ts";
import type { FileList } from "../rtl/file-list.ts";
import { type Macro, Macros } from "../rtl/macros.ts";
import { includedName, type Outline, readOutline, type Unit } from "../rtl/outline.ts";
import { tokenize } from "../rtl/tokenize.ts";
import { hasSource, includeDirsOf, mergeDefines, type Sources } from "./design-files.ts";
import { bestFirst, Locator } from "./locator.ts";
import { outlineSize } from "./outlines.ts";
import { sourceText } from "./source-text.ts";

export interface ReadFile {
  file: FileEntry;
  outline: Outline;
  /** The chosen file that this is, or that first led to it. */
  source: FileEntry;
  /** What each name that it includes leads to. */
  targets: Map<string, Target>;
}

export interface Target {
  /** More than one where a macro names the file. */
  files: ReadFile[];
  problem?: "include" | "unread" | "ambiguous";
}

/** The most bytes of files that are read only as includes. */
const MAX_BYTES = 32 * MiB;
/** Look-ups have a limit of their own, since one in storage costs far more than work in memory. */
const MAX_LOOKUPS = 200_000;
/** The greatest length of a file with its includes written out. */
const MAX_SPLICED = 4 * MiB;
/** The most parts in all the outlines, which are held at once. They come to about 45 MB. */
export const MAX_PARTS = 300_000;
export const MAX_NESTING = 32;

export class Includes {
  /** The files that have been read, by path. */
  readonly read = new Map<string, ReadFile>();
  readonly macros: Macros;
  readonly #sources: Sources;
  readonly #locator: Locator;
  readonly #folders: string[];
  readonly #located = new Map<string, { file?: FileEntry; isAmbiguous: boolean }>();
  #bytes = 0;
  #lookups = 0;
  #parts = 0;

  /** `others` are read for their macros alone, if the files use one that they do not define. */
  static *of(
    sources: Sources,
    list: FileList | undefined,
    files: FileEntry[],
    others: FileEntry[] = [],
  ): Work<Includes> {
    const includes = new Includes(sources, list);
    yield* forEach(files, (file) => includes.isComplete && includes.#add(file, file));
    // First those named outright, since they may define the macros that name the rest.
    for (const each of includes.read.values()) yield* includes.#follow(each, (name) => !name.startsWith("`"));
    if (includes.#lacksMacros()) yield* includes.#addMacrosOf(others);
    for (const each of includes.read.values()) yield* includes.#follow(each, () => true);
    return includes;
  }

  private constructor(sources: Sources, list: FileList | undefined) {
    const rtl = sources.settings.rtl();
    this.#sources = sources;
    this.#locator = new Locator(sources.files, anyPathMatcher(rtl.exclude ?? []));
    this.#folders = includeDirsOf(rtl, list);
    this.macros = new Macros(
      Object.entries(mergeDefines(Object.fromEntries(list?.defines ?? []), rtl.defines)),
    );
  }

  /** False once the outlines have outgrown `MAX_PARTS`. Further files are then left unread. */
  get isComplete(): boolean {
    return this.#parts <= MAX_PARTS;
  }

  /** The files that turned out to hold VHDL. */
  vhdl(): FileEntry[] {
    return [...this.read.values()].filter(({ outline }) => outline.isVhdl).map(({ file }) => file);
  }

  /** The units of a file, with the parameters and ports that its includes give them. */
  unitsOf(path: string): Unit[] | undefined {
    const start = this.read.get(path);
    let length = 0;
    const inside = new Set<ReadFile>();
    const splice = (each: ReadFile): string => {
      if (inside.has(each) || inside.size >= MAX_NESTING || length > MAX_SPLICED) return "";
      const text = sourceText(this.#sources.files.bytes(each.file));
      length += text.length + 1000;
      inside.add(each);
      let [spliced, from] = ["", 0];
      for (const directive of tokenize(text).directives) {
        if (directive.name !== "include") continue;
        const files = each.targets.get(includedName(directive))?.files ?? [];
        spliced += [text.slice(from, directive.offset), ...files.map(splice), ""].join("\n");
        from = directive.offset + directive.text.length;
      }
      inside.delete(each);
      return spliced + text.slice(from);
    };
    const text = start && splice(start);
    return text === undefined || length > MAX_SPLICED ? undefined : readOutline(text).units;
  }

  #add(file: FileEntry, source: FileEntry): ReadFile {
    const known = this.read.get(file.path);
    if (known) return known;
    const added: ReadFile = { file, source, outline: this.#sources.outlines.of(file), targets: new Map() };
    this.read.set(file.path, added);
    this.#parts += outlineSize(added.outline);
    for (const macro of added.outline.macros) this.macros.add(macro);
    return added;
  }

  *#follow(from: ReadFile, isDue: (name: string) => boolean): Work<void> {
    for (const { name } of from.outline.includes) {
      if (from.targets.has(name) || !isDue(name)) continue;
      const names = name.startsWith("`")
        ? this.macros.values(name).map((value) => value.replace(/^"(.*)"$/s, "$1"))
        : [name];
      const target: Target = { files: [], ...(names.length === 0 && { problem: "include" }) };
      from.targets.set(name, target);
      for (const each of new Set(names)) {
        yield;
        const { file, isAmbiguous } = this.#locate(each, from.file.path);
        if (file && (this.read.has(file.path) || this.#affords(file))) {
          target.files.push(this.#add(file, from.source));
          if (isAmbiguous) target.problem ??= "ambiguous";
        } else target.problem = file || this.#lookups > MAX_LOOKUPS ? "unread" : "include";
      }
    }
  }

  #affords(file: FileEntry): boolean {
    return this.isComplete && hasSource(file) && (this.#bytes += file.byteLength) <= MAX_BYTES;
  }

  #locate(name: string, from: string): { file?: FileEntry; isAmbiguous: boolean } {
    const key = `${posix.dirname(from)}\n${name}`;
    const known = this.#located.get(key);
    if (known) return known;
    if ((this.#lookups += 2 + this.#folders.length) > MAX_LOOKUPS) return { isAmbiguous: false };
    let isAmbiguous = false;
    const file = this.#locator.include(name, from, this.#folders, (candidates) => {
      this.#lookups += candidates.length;
      isAmbiguous = new Set(candidates.map(({ version }) => version)).size > 1;
      return bestFirst(candidates, from)[0];
    })?.file;
    this.#located.set(key, { file, isAmbiguous });
    return { file, isAmbiguous };
  }

  #lacksMacros(): boolean {
    const lacks = (word: string) => word.startsWith("`") && !this.macros.has(word.slice(1));
    return this.read
      .values()
      .some(
        ({ outline: { calls, includes, units, loose } }) =>
          calls.some(({ name, isStatement }) => isStatement && !this.macros.has(name)) ||
          includes.some(({ name }) => lacks(name)) ||
          [loose, ...units.map(({ instances }) => instances)].some((instances) =>
            instances.some(({ module }) => lacks(module)),
          ),
      );
  }

  *#addMacrosOf(files: FileEntry[]): Work<void> {
    const macros: Macro[] = [];
    for (const file of files) {
      if (this.read.has(file.path) || macros.length > MAX_PARTS / 4 || !this.#affords(file)) continue;
      for (const macro of this.#sources.outlines.of(file).macros)
        if (!this.macros.has(macro.name)) macros.push(macro);
      yield;
    }
    for (const macro of macros) this.macros.add(macro);
  }
}
