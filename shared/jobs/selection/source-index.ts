import { CallError } from "../../base/errors.ts";
import { type CacheSection, isolateCache } from "../../base/isolate-cache.ts";
import { formatBytes, MiB } from "../../base/limits.ts";
import { complete, forEach, type Work } from "../../base/pacer.ts";
import { formatCount } from "../../base/text.ts";
import type { FileEntry } from "../../files/files.ts";
import type { FileList } from "../../rtl/file-list.ts";
import { isDeclaration, type Mention, readMentions } from "../../rtl/mentions.ts";
import { stemOf } from "../../rtl/testbenches.ts";
import { isModuleFile, type Sources } from "../../sources/design-files.ts";
import { Includes } from "../../sources/includes.ts";
import type { Outlines } from "../../sources/outlines.ts";
import { sourceText } from "../../sources/source-text.ts";

const MAX_FILES = 20_000;
const MAX_BYTES = 128 * MiB;
/** The most mentions that are held at once, about 40 MB. A large chip has a third as many. */
const MAX_MENTIONS = 400_000;

const sizeOf = (mentions: Mention[]) =>
  mentions.reduce((size, { body }) => size + 1 + (body?.length ?? 0), 1);

const cacheSection = isolateCache<Mention[]>({ maxSize: MAX_MENTIONS / 2, sizeCalculation: sizeOf });

/** A workspace's mentions go with its outlines, and like them are kept by file version. */
const caches = new WeakMap<Outlines, CacheSection<Mention[]>>();

export function selectionTooComplex(what: string): CallError {
  return new CallError(
    "COMPLEXITY_LIMIT_EXCEEDED",
    `Choosing the sources met more than ${what}. Narrow the design with the setting rtl.sources or rtl.exclude.`,
  );
}

/** Which of the design's files declare each unit and define each macro, under any defines. */
export class SourceIndex {
  readonly files: FileEntry[];
  readonly units = new Map<string, FileEntry[]>();
  readonly macros = new Map<string, FileEntry[]>();
  /** The files that hold a bind, by the module that they bind into. */
  readonly binds = new Map<string, FileEntry[]>();
  readonly #sources: Sources;
  readonly #list: FileList | undefined;
  readonly #cache: CacheSection<Mention[]>;
  readonly #read = new Map<string, Mention[]>();
  /** The module files that declare nothing, by their names without the extension. */
  readonly #empty = new Map<string, FileEntry[]>();
  #size = 0;

  static *read(sources: Sources, chosen: FileEntry[], list?: FileList): Work<SourceIndex> {
    const index = new SourceIndex(sources, chosen, list);
    yield* forEach(chosen, (file) => index.#add(file));
    return index;
  }

  private constructor(sources: Sources, chosen: FileEntry[], list?: FileList) {
    this.#list = list;
    this.#sources = sources;
    this.#cache = caches.get(sources.outlines) ?? cacheSection();
    caches.set(sources.outlines, this.#cache);
    this.files = chosen;
    if (this.files.length > MAX_FILES) throw selectionTooComplex(`${formatCount(MAX_FILES)} files`);
    if (this.files.reduce((bytes, file) => bytes + file.byteLength, 0) > MAX_BYTES)
      throw selectionTooComplex(`${formatBytes(MAX_BYTES)} of source`);
  }

  #add(file: FileEntry): void {
    for (const mention of this.mentions(file)) {
      if (isDeclaration(mention)) add(this.units, mention.name, file);
      else if (mention.kind === "define") add(this.macros, mention.name, file);
      else if (mention.kind === "bind") add(this.binds, mention.name, file);
    }
    if (isModuleFile(file.path) && !this.declaresUnits(file)) add(this.#empty, stemOf(file.path), file);
  }

  mentions(file: FileEntry): Mention[] {
    const known = this.#read.get(file.version);
    if (known) return known;
    // A name is a slice that keeps its whole source in memory, until it is copied.
    const mentions = this.#cache.get(file.version) ?? structuredClone(readMentions(this.text(file)));
    if ((this.#size += sizeOf(mentions)) > MAX_MENTIONS)
      throw selectionTooComplex(`${formatCount(MAX_MENTIONS)} names and directives`);
    this.#cache.keep(file.version, mentions);
    this.#read.set(file.version, mentions);
    return mentions;
  }

  text(file: FileEntry): string {
    return sourceText(this.#sources.files.bytes(file));
  }

  declaresUnits(file: FileEntry): boolean {
    return this.mentions(file).some(isDeclaration);
  }

  /** A unit's outline, with the parameters and ports that its includes give it. */
  unit(file: FileEntry, name: string) {
    const { units, includes } = this.#sources.outlines.of(file);
    const whole =
      includes.length > 0 && complete(Includes.of(this.#sources, this.#list, [file])).unitsOf(file.path);
    return (whole || units).find((unit) => unit.name === name);
  }

  isPortless(file: FileEntry, name: string): boolean {
    const unit = this.unit(file, name);
    return unit?.kind === "module" && unit.ports.length === 0;
  }

  /** A file that bears a unit's name and declares nothing most likely has a broken header. */
  declaring(name: string): FileEntry[] {
    return this.units.get(name) ?? this.#empty.get(name) ?? [];
  }
}

function add(index: Map<string, FileEntry[]>, name: string, file: FileEntry): void {
  const files = index.get(name);
  if (!files) index.set(name, [file]);
  else if (files.at(-1) !== file) files.push(file);
}
