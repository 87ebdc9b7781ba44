import { join } from "node:path";
import type { FileChanges, FileEntry, Files } from "../../../shared/files/files.ts";
import { objectId } from "../../../shared/git/objects/formats.ts";
import type { Usage } from "../../../shared/storage/quota.ts";
import { parentOf } from "../../base/files.ts";
import { notSupportedHere } from "../../base/unsupported.ts";
import { statsOf } from "../files/disk.ts";
import { asCheckedOut, attributeOf, keptWithCrlf } from "./line-ends.ts";
import type { Git } from "./program.ts";

/** The folder's files as Git sees them: without those of submodules and other checkouts inside it. */
export class WorkTree implements Files {
  readonly #root: string;
  readonly #files: Files;
  readonly #git: Git;
  readonly #nested = new Map([["", false]]);

  constructor(root: string, files: Files, git: Git) {
    this.#root = root;
    this.#files = files;
    this.#git = git;
  }

  manifestVersion = () => this.#files.manifestVersion();
  usage = () => this.#files.usage();
  countIn = (folder: string) => this.#files.countIn(folder);
  namesakes = (path: string) => this.#files.namesakes(path);
  bytes = (file: FileEntry, start?: number, end?: number) => this.#files.bytes(file, start, end);
  text = (file: FileEntry, start: number, end: number) => this.#files.text(file, start, end);

  find(path: string): FileEntry | undefined {
    return this.#isNested(parentOf(path)) ? undefined : this.#files.find(path);
  }

  scan(from: string): Iterable<FileEntry> {
    return Iterator.from(this.#files.scan(from)).filter(({ path }) => !this.#isNested(parentOf(path)));
  }

  /** As in Git, only the index follows a submodule. */
  commit(changes: FileChanges, usage: Usage): void {
    const own = new Map([...changes].filter(([, file]) => file?.mode !== "submodule"));
    const nested = own.keys().find((path) => this.#isNested(parentOf(path)));
    if (nested)
      throw notSupportedHere(`${nested} lies in another checkout inside this one. Use Git itself for this.`);
    const written = [...own].filter(([, file]) => file).map(([path]) => path);
    this.requireUnfiltered(written);
    this.#refuseAttribute(
      "working-tree-encoding",
      written,
      (value) => !/^(?:unspecified|unset|utf-?8)$/i.test(value),
    );
    this.#files.commit(asCheckedOut(this.#git, own), usage);
  }

  /** The IDs that Git gives files, by path, after its own conversion of line ends. `store` makes them objects. */
  idsOf(files: FileEntry[], tracked: Map<string, unknown>, store = false): Map<string, string> {
    const plain = files.filter(({ mode }) => mode !== "symlink").map(({ path }) => path);
    const hash = (paths: string[], ...options: string[]) => {
      const input = paths.map((path) => `./${path}\n`).join("");
      const args = ["hash-object", ...(store ? ["-w"] : []), ...options, "--stdin-paths"];
      const ids = input ? this.#git.run(args, { input }).split("\n") : [];
      return paths.map((path, at): [string, string] => [path, ids[at] ?? ""]);
    };
    const verbatim = keptWithCrlf(
      this.#git,
      plain.filter((path) => tracked.has(path)),
    );
    const byPath = new Map([...hash(plain), ...hash(verbatim, "--no-filters")]);
    for (const file of files)
      if (file.mode === "symlink") byPath.set(file.path, objectId("blob", this.bytes(file)));
    return byPath;
  }

  /** Without its filter, a file would be stored or checked out in the wrong form. */
  requireUnfiltered(paths: string[]): void {
    const { filters } = this.#git;
    if (filters.size > 0) this.#refuseAttribute("filter", paths, (value) => filters.has(value));
  }

  #refuseAttribute(name: string, paths: string[], converts: (value: string) => boolean): void {
    const [path, value] =
      attributeOf(this.#git, name, paths)
        .entries()
        .find(([, each]) => converts(each)) ?? [];
    if (path === undefined) return;
    throw notSupportedHere(
      `${path} needs the ${name} ${value}, which Bondpad does not apply. Use Git itself for this.`,
    );
  }

  #isNested(folder: string): boolean {
    const isNested =
      this.#nested.get(folder) ??
      (this.#isNested(parentOf(folder)) || statsOf(join(this.#root, folder, ".git")) !== undefined);
    this.#nested.set(folder, isNested);
    return isNested;
  }
}
