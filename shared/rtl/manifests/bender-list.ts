// A Bender package and its dependencies as one file list, as `bender script flist-plus` writes it.
import { posix } from "node:path";
import { glob, globMatcher } from "../../base/glob.ts";
import type { Work } from "../../base/pacer.ts";
import { fileName, isInside } from "../../base/paths.ts";
import { type FileList, readFileList } from "../file-list.ts";
import type { RtlSettings } from "../settings.ts";
import { type Group, type Package, unreadKeysOf } from "./bender.ts";
import { type BenderSource, withPackages } from "./bender-packages.ts";
import { holds } from "./bender-targets.ts";
import { ListBuilder } from "./list-builder.ts";

export function* readBenderList(path: string, rtl: RtlSettings, source: BenderSource): Work<FileList> {
  const builder = new ListBuilder(source, rtl.variables);
  const packages = yield* withPackages(source.package(path), rtl.benderTargets ?? ["rtl"], source, builder);
  const overrides = new Map<string, string>();
  for (const { manifest, targets } of packages)
    yield* new PackageReader(manifest, targets, builder, overrides, rtl.variables ?? {}).read();
  const { list } = builder;
  list.files = [...new Set(list.files.map((each) => overrides.get(fileName(each)) ?? each))];
  list.workingFolder = posix.dirname(path);
  list.isCatalog = true;
  if (rtl.testbench !== undefined) list.tops = [rtl.testbench];
  return list;
}

class PackageReader {
  readonly #manifest: Package;
  readonly #targets: Set<string>;
  readonly #builder: ListBuilder;
  /** By file name, the files that take the place of their namesakes in any package. */
  readonly #overrides: Map<string, string>;
  readonly #variables: Record<string, string>;

  constructor(
    manifest: Package,
    targets: Set<string>,
    builder: ListBuilder,
    overrides: Map<string, string>,
    variables: Record<string, string>,
  ) {
    this.#manifest = manifest;
    this.#targets = targets;
    this.#builder = builder;
    this.#overrides = overrides;
    this.#variables = variables;
  }

  *read(): Work<void> {
    const { sources, export_include_dirs } = this.#manifest.content;
    for (const target of this.#targets)
      this.#define(`TARGET_${target.toUpperCase().replaceAll(/\W/g, "_")}`, "1");
    yield* this.#addEntries(sources, false);
    this.#addFolders(export_include_dirs);
  }

  *#addEntries(entries: Group["files"], overrides: boolean): Work<void> {
    for (const entry of entries) {
      if (typeof entry === "string") for (const path of this.#expand(entry)) this.#addFile(path, overrides);
      else if (holds(entry.target, this.#targets)) yield* this.#addGroup(entry, overrides);
      yield;
    }
  }

  *#addGroup(group: Group, inOverrides: boolean): Work<void> {
    const { path, lines } = this.#manifest;
    for (const key of unreadKeysOf(group))
      this.#builder.omit(
        "detail",
        `${key} in ${path}`,
        `Bondpad does not read this key, at line ${lines.get(key)}.`,
      );
    this.#addFolders(group.include_dirs);
    for (const [name, { target, value }] of group.defines)
      if (holds(target, this.#targets)) this.#define(name, value ?? "1");
    const typed = [group.sv, group.v, group.vhd].filter((each) => typeof each === "string");
    yield* this.#addEntries(
      [...typed, ...group.files],
      inOverrides || /^true$/i.test(group.override_files ?? ""),
    );
    for (const list of group.external_flists) this.#addList(this.#builder.pathFrom(path, list));
  }

  #addFolders(folders: Group["include_dirs"]): void {
    for (const { target, dir } of folders)
      if (holds(target, this.#targets))
        this.#builder.addIncludeDir(this.#builder.pathFrom(this.#manifest.path, dir));
  }

  #define(name: string, value: string): void {
    const { defines } = this.#builder.list;
    if ((defines.get(name) ?? value) !== value) {
      const why = "Groups of sources give it different values. All are compiled together, with the last.";
      this.#builder.omit("detail", `a value of the define ${name}`, why);
    }
    defines.set(name, value);
  }

  /** A glob that matches nothing stays as it is, and is then reported as missing. */
  #expand(written: string): string[] {
    const path = this.#builder.pathFrom(this.#manifest.path, written);
    const start = path.search(/[*?[]/);
    if (!/[*?]/.test(written) || !glob.safeParse(path).success) return [path];
    const all = this.#builder.source.paths(path.slice(0, start));
    this.#builder.count(all.length >> 5);
    const found = all.filter(globMatcher(`./${path}`));
    this.#builder.count(found.length);
    return found.length > 0 ? found : [path];
  }

  #addFile(path: string, overrides: boolean): void {
    const builder = this.#builder;
    const found = builder.find(path);
    if (found === undefined) this.#addMissing(path);
    else if (overrides) this.#overrides.set(fileName(found), found);
    else builder.addFile(found);
  }

  #addMissing(path: string): void {
    const builder = this.#builder;
    const vendored = this.#manifest.content.vendor_package.find(({ target_dir }) => {
      const folder = builder.pathFrom(this.#manifest.path, target_dir);
      return isInside(path, folder) && !builder.source.isFolder(folder);
    });
    const why = "Its folder is not in the project. Run `bender vendor init`, and add the files.";
    if (vendored) builder.omit("elsewhere", `the vendored package ${vendored.name}`, why);
    else builder.addMissing(path);
  }

  /** The paths in such a list start from its own folder, as they do after `-F`. */
  #addList(path: string): void {
    const builder = this.#builder;
    const { source } = builder;
    if (builder.find(path) !== path) return this.#addMissing(path);
    const text = (each: string) => (each === "" ? `-F "${path}"` : source.text(each));
    const read = readFileList("", this.#variables, {
      isFile: (each) => source.isFile(each),
      isFolder: (each) => source.isFolder(each),
      text,
    });
    builder.count(read.files.length + read.missing.length + read.ignored.length);
    for (const file of read.files) builder.addFile(file);
    for (const folder of read.includeDirs) builder.addIncludeDir(folder);
    for (const [name, value] of read.defines) this.#define(name, value);
    for (const each of read.missing) builder.addMissing(each);
    builder.list.ignored.push(...read.ignored, ...read.libraries.map((folder) => `-y ${folder}`));
  }
}
