// VHDL is never read as a design. Its files are found so that every answer can say so.
import { posix } from "node:path";
import { anyPathMatcher, globMatcher, globPrefix } from "../base/glob.ts";
import { MiB } from "../base/limits.ts";
import { clip } from "../base/text.ts";
import { type FileEntry, type Files, filesStartingWith } from "../files/files.ts";
import { MAX_TEXT_BYTES } from "../files/size-rules.ts";
import type { FileList } from "../rtl/file-list.ts";
import type { RtlSettings } from "../rtl/settings.ts";
import { firstOf } from "./gaps.ts";
import { sourceText } from "./source-text.ts";

export const isVhdlFile = (path: string): boolean => /\.(?:vhdl?|vh[ot])$/i.test(path);

/** The most VHDL that is read. Past it, an entity is found only by its file's name. */
const MAX_BYTES = 16 * MiB;

export const NOT_READ = "VHDL is not read";

export class Vhdl {
  /** The VHDL files that the settings would choose, if they were Verilog. */
  readonly chosen: string[];
  readonly #files: Files;
  readonly #all: FileEntry[];
  #entities: Map<string, string> | undefined;

  constructor(files: Files, rtl: RtlSettings, { list, glob }: { list?: FileList; glob?: string }) {
    const isExcluded = anyPathMatcher(rtl.exclude ?? []);
    const inGlob = glob === undefined ? () => true : globMatcher(glob);
    const [inSources, listed] = [anyPathMatcher(rtl.sources ?? []), new Set(list?.files)];
    const found = Iterator.from(filesStartingWith(files, globPrefix(glob ?? "")))
      .filter(({ path }) => isVhdlFile(path) && !isExcluded(path))
      .toArray();
    const takesAll = !list && !rtl.sources?.length;
    const chosen = found.filter(
      ({ path }) => (takesAll || listed.has(path) || inSources(path)) && inGlob(path),
    );
    this.#files = files;
    this.#all = [...chosen, ...found];
    this.chosen = chosen.map(({ path }) => path);
  }

  /** Takes the sources that turned out to hold VHDL under another extension. */
  add(misnamed: FileEntry[]): this {
    const known = new Set(this.chosen);
    for (const file of misnamed.filter(({ path }) => !known.has(path))) {
      this.#all.push(file);
      this.chosen.push(file.path);
      this.#entities = undefined;
    }
    return this;
  }

  get exists(): boolean {
    return this.#all.length > 0;
  }

  /** The file that declares an entity. VHDL ignores letter case. */
  declaring(name: string): string | undefined {
    this.#entities ??= this.#readEntities();
    return this.#entities.get(name.toLowerCase());
  }

  /** A sentence for the error when no module has this name, if an entity has. */
  whyMissing(name: string): string | undefined {
    const path = this.declaring(name);
    return path && `${clip(name)} is an entity in ${clip(path, 200)}, and ${NOT_READ}.`;
  }

  /** Warnings about the chosen VHDL files, and about those that declare what the design lacks. */
  warnings(missing: Iterable<string>): string[] {
    const entities = this.among(missing).map(({ name, path }) => `${clip(name)} (${path})`);
    return [
      entities.length > 0 &&
        `${NOT_READ}, so these entities count as missing, with all that is under them: ${firstOf(entities)}`,
      this.chosen.length > 0 &&
        `${NOT_READ}, so the entities and instances in these files do not show: ${firstOf(this.chosen)}`,
    ].filter((warning) => warning !== false);
  }

  among(names: Iterable<string>): { name: string; path: string }[] {
    return [...new Set(names)].flatMap((name) => {
      const path = this.declaring(name);
      return path === undefined ? [] : [{ name, path }];
    });
  }

  #readEntities(): Map<string, string> {
    const entities = new Map<string, string>();
    let bytes = 0;
    for (const file of new Set(this.#all)) {
      const isRead = file.byteLength <= MAX_TEXT_BYTES && (bytes += file.byteLength) <= MAX_BYTES;
      const text = isRead ? sourceText(this.#files.bytes(file)).replaceAll(/--.*/g, "") : "";
      const names = isRead
        ? Array.from(text.matchAll(/\bentity\s+(\w+)\s+is\b/gi), ([, name = ""]) => name)
        : [posix.parse(file.path).name];
      for (const name of names.map((each) => each.toLowerCase()))
        if (!entities.has(name)) entities.set(name, file.path);
    }
    return entities;
  }
}
