// Gathers what manifests name into a file list.
import { posix } from "node:path";
import { CallError } from "../../base/errors.ts";
import { fileName, isWithin } from "../../base/paths.ts";
import { clip, formatCount } from "../../base/text.ts";
import { emptyFileList, type Omission } from "../file-list.ts";
import type { ManifestSource } from "./source.ts";

const MAX_ENTRIES = 50_000;
const MAX_PATH_LENGTH = 4096;

export class ListBuilder {
  readonly list = emptyFileList();
  readonly source: ManifestSource;
  readonly #variables: Map<string, string>;
  readonly #seen = new Set<string>();
  #entries = 0;

  constructor(source: ManifestSource, variables: Record<string, string> = {}) {
    this.source = source;
    this.#variables = new Map(Object.entries(variables));
  }

  count(entries: number): void {
    if ((this.#entries += entries) <= MAX_ENTRIES) return;
    const message = `The manifest leads to more than ${formatCount(MAX_ENTRIES)} entries. Name a smaller one.`;
    throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
  }

  /** A path that a manifest gives from its own folder. A leading variable starts at the project's root. */
  pathFrom(manifest: string, written: string): string {
    this.count(1);
    const expanded = clip(written, MAX_PATH_LENGTH)
      .replaceAll(
        /\$\{?([A-Za-z_]\w*)\}?/g,
        (whole, name: string) => (this.#variables.get(name) ?? whole) || ".",
      )
      .replaceAll("\\", "/");
    if (/^[/$]/.test(expanded)) return clip(expanded, MAX_PATH_LENGTH);
    const base = written.startsWith("$") ? "." : posix.dirname(manifest);
    return posix.join(base, clip(expanded, MAX_PATH_LENGTH)).replace(/^\.\/?$|\/$/, "");
  }

  /** The project's own spelling of a file's path, if it has the file. */
  find(path: string): string | undefined {
    if (isOutside(path)) return undefined;
    const found = this.source.isFile(path) ? path : this.source.respell?.(path);
    return found !== undefined && this.source.isFile(found) ? found : undefined;
  }

  addFile(path: string): void {
    if (this.#isNew(`file ${path}`)) this.list.files.push(path);
  }

  /** A simulator minds no missing folder. */
  addIncludeDir(path: string): void {
    if (isOutside(path) || !this.#isNew(`folder ${path}`) || !this.source.isFolder(path)) return;
    this.list.includeDirs.push(path);
    this.list.searchFolders.push(path);
  }

  addMissing(path: string): void {
    const submodule = this.submoduleAt(path);
    if (submodule) this.lackSubmodule(submodule);
    else if (this.#isNew(`missing ${path}`)) this.list.missing.push(path);
  }

  omit(kind: Omission["kind"], what: string, why: string): void {
    if (this.#isNew(`omission ${what}`)) this.list.omissions.push({ kind, what: clip(what, 200), why });
  }

  submoduleAt(path: string): string | undefined {
    return this.source.missingSubmodules().find((folder) => isWithin(path, folder));
  }

  /** For a dependency that the project has no manifest of. A submodule with one of `names` is taken to hold it. */
  lackDependency(what: string, names: string[], why: string): void {
    const fold = (name: string) => name.toLowerCase().replaceAll("-", "_");
    const submodule = this.source
      .missingSubmodules()
      .find((folder) => names.some((name) => fold(name) === fold(fileName(folder))));
    if (submodule) this.lackSubmodule(submodule);
    else this.omit("elsewhere", what, why);
  }

  lackSubmodule(folder: string): void {
    const why =
      "The project holds only a submodule's commit, not its files. Add them to the project as ordinary files.";
    this.omit("absent", `the submodule ${folder}`, why);
  }

  #isNew(key: string): boolean {
    return this.#seen.size < this.#seen.add(key).size;
  }
}

export const isOutside = (path: string): boolean => /^(?:[/$]|\.\.(?:\/|$))/.test(path);
