// A project's FuseSoC cores and Bender packages. Each version of a file is parsed once.
import { CallError } from "../base/errors.ts";
import { isolateCache } from "../base/isolate-cache.ts";
import { formatBytes, KiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { clip } from "../base/text.ts";
import { type FileEntry, type Files, filesStartingWith } from "../files/files.ts";
import { isLink, readableFile } from "../files/refusals.ts";
import { respeller } from "../files/spelling.ts";
import { missingSubmodules } from "../files/submodules.ts";
import { type FileList, readFileList } from "../rtl/file-list.ts";
import { readOverrides, readPackage } from "../rtl/manifests/bender.ts";
import { readBenderList } from "../rtl/manifests/bender-list.ts";
import type { BenderSource } from "../rtl/manifests/bender-packages.ts";
import { looksLikeCore, readCore } from "../rtl/manifests/core.ts";
import { type CoreLibrary, type CoreSource, readLibrary } from "../rtl/manifests/core-library.ts";
import { readCoreList } from "../rtl/manifests/core-list.ts";
import { isBenderPath, isCorePath, mistakeIn } from "../rtl/manifests/source.ts";
import { Mistake } from "../rtl/manifests/yaml.ts";
import { readSbyList } from "../rtl/sby/list.ts";
import { isSbyPath } from "../rtl/sby/tasks.ts";
import type { RtlSettings } from "../rtl/settings.ts";
import { olderText, sourceText } from "./source-text.ts";

const MAX_MANIFEST_BYTES = 512 * KiB;
/** In YAML values, for each kind of manifest. It holds some thousand cores. */
const CAPACITY = 200_000;

function cacheOf<T extends { size: number }>(parse: (text: string) => T) {
  const section = isolateCache<T | Mistake>({
    maxSize: CAPACITY,
    sizeCalculation: (read) => (read instanceof Mistake ? 10 : Math.min(read.size + 10, CAPACITY)),
  });
  return () => {
    const cache = section();
    return (file: FileEntry, text: () => string): T => {
      let read = cache.get(file.version);
      try {
        read ??= cache.keep(file.version, parse(text()));
      } catch (error) {
        if (!(error instanceof Mistake)) throw error;
        read = cache.keep(file.version, error);
      }
      if (read instanceof Mistake) throw mistakeIn(file.path, read.line, read.message);
      return read;
    };
  };
}

const [cores, packages, overrides] = [cacheOf(readCore), cacheOf(readPackage), cacheOf(readOverrides)];

/** One workspace's parsers, which remember what they read. */
export const manifestParsers = () => ({ core: cores(), package: packages(), overrides: overrides() });
export type ManifestParsers = ReturnType<typeof manifestParsers>;

/** A project as the readers of lists and manifests see it, for one call that changes nothing. */
export class ListSource implements CoreSource, BenderSource {
  readonly respell: (path: string) => string | undefined;
  readonly #files: Files;
  readonly #parse: ManifestParsers;
  #library: CoreLibrary | undefined;
  #submodules: string[] | undefined;

  constructor(files: Files, parsers: ManifestParsers) {
    this.#files = files;
    this.#parse = parsers;
    this.respell = respeller(files);
  }

  /** A `.f` file, a core, a Bender package or a SymbiYosys task, by its name. */
  *list(path: string, rtl: RtlSettings): Work<FileList> {
    if (isCorePath(path)) return yield* readCoreList(path, rtl, this);
    if (isBenderPath(path)) return yield* readBenderList(path, rtl, this);
    if (isSbyPath(path)) return readSbyList(path, rtl.coreTarget, this);
    return readFileList(path, rtl.variables ?? {}, this);
  }

  isFile(path: string): boolean {
    return this.#files.find(path) !== undefined;
  }

  isFolder(path: string): boolean {
    const files = this.#files;
    return path === "" || files.countIn(path) > 0 || (!files.find(path) && Boolean(files.isIgnored?.(path)));
  }

  text(path: string): string {
    return sourceText(this.#files.bytes(this.#file(path)));
  }

  paths(prefix: string): string[] {
    return Array.from(filesStartingWith(this.#files, prefix), ({ path }) => path);
  }

  missingSubmodules(): string[] {
    return (this.#submodules ??= missingSubmodules(this.#files));
  }

  isCore(path: string): boolean {
    const file = this.#files.find(path);
    const start = file && this.#files.bytes(file, 0, Math.min(file.byteLength, KiB));
    return start !== undefined && looksLikeCore(olderText(start) ?? "");
  }

  core(path: string) {
    return { ...this.#read(path, this.#parse.core), path };
  }

  package(path: string) {
    return { ...this.#read(path, this.#parse.package), path };
  }

  overrides(path: string) {
    return this.#read(path, this.#parse.overrides).content?.overrides;
  }

  *library(): Work<CoreLibrary> {
    return (this.#library ??= yield* readLibrary(this));
  }

  #file(path: string): FileEntry {
    const file = readableFile(this.#files, path);
    if (file.mode === "symlink") throw isLink(path);
    return file;
  }

  #read<T>(path: string, parse: (file: FileEntry, text: () => string) => T): T {
    const file = this.#file(path);
    if (file.byteLength <= MAX_MANIFEST_BYTES) return parse(file, () => this.text(path));
    const message = `${clip(path, 200)} is over ${formatBytes(MAX_MANIFEST_BYTES)}, the most for a manifest. Split it into several.`;
    throw new CallError("FILE_TOO_LARGE", message, { path });
  }
}
