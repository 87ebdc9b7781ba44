import { posix } from "node:path";
import { ancestors, foldPath } from "../base/paths.ts";
import { clip } from "../base/text.ts";
import type { FileEntry, Files } from "../files/files.ts";
import { spellingDifference, whyAbsent } from "../files/spelling.ts";
import { isTestbenchPath } from "../rtl/testbenches.ts";

const isAbsolute = (name: string) => /^(?:[/\\~]|[a-z]:)/i.test(name);

/** Finds the files that a source names. It only ever looks among the project's files. */
export class Locator {
  readonly #files: Files;
  readonly #isExcluded: (path: string) => boolean;

  constructor(files: Files, isExcluded: (path: string) => boolean) {
    this.#files = files;
    this.#isExcluded = isExcluded;
  }

  /** Looks for an include beside the including file, in the include folders, by the end of a path, then in the folders above. */
  include(
    name: string,
    from: string,
    includeDirs: Iterable<string>,
    choose: (candidates: FileEntry[]) => FileEntry | undefined,
  ): { file: FileEntry; folder: string } | undefined {
    const near = this.within([posix.dirname(from), ...includeDirs], name);
    if (near) return near;
    const file = choose(this.bySuffix(name));
    if (file) return { file, folder: searchFolderOf(file, name) };
    // A name such as `../inc/a.vh` starts from wherever the simulator used to run.
    return this.within(ancestors(from).toReversed(), name);
  }

  /** Finds a name in the first of the folders that has it. The project's root is ".". */
  within(folders: Iterable<string>, name: string): { file: FileEntry; folder: string } | undefined {
    if (name === "" || isAbsolute(name)) return undefined;
    for (const folder of folders) {
      const path = posix.join(folder, name);
      const file = path.startsWith("../") ? undefined : this.#regular(path);
      if (file) return { file, folder };
    }
    return undefined;
  }

  /** The files whose path ends in this name. */
  bySuffix(name: string): FileEntry[] {
    const suffix = posix.normalize(name);
    if (isAbsolute(name) || suffix.startsWith("../")) return [];
    return this.#files
      .namesakes(suffix)
      .filter((path) => `/${path}`.endsWith(`/${suffix}`) && !this.#isExcluded(path))
      .toSorted()
      .flatMap((path) => this.#regular(path) ?? []);
  }

  /** Explains why a name finds nothing, if the project has a file that it seems to mean. */
  whyMissed(name: string): string | undefined {
    const suffix = posix.normalize(name.replaceAll("\\", "/")).replace(/^(?:\.\.\/)+/, "");
    if (isAbsolute(name)) return undefined;
    const path = this.#files
      .namesakes(suffix)
      .find((each) => foldPath(`/${each}`).endsWith(foldPath(`/${suffix}`)));
    if (path === undefined) return whyAbsent(this.#files, suffix);
    if (path.endsWith(suffix) && !name.includes("\\")) return whyAbsent(this.#files, path);
    const difference = spellingDifference(name.includes("\\") ? name : suffix, path);
    return `The project has ${clip(path, 200)}, with ${difference}. Write it as it is there.`;
  }

  #regular(path: string): FileEntry | undefined {
    const file = this.#files.find(path);
    return file?.mode === "file" || file?.mode === "executable" ? file : undefined;
  }
}

/**
 * Orders the files that fit one name, best first: by the caller's `merits`, then no testbench's, then a generic one,
 * then the nearest to the file `from`. Files that tie stay in the order given.
 */
export function bestFirst(
  candidates: FileEntry[],
  from: string,
  merits: (file: FileEntry) => boolean[] = () => [],
): FileEntry[] {
  if (candidates.length < 2) return candidates;
  const scored = candidates.map((file) => {
    const folders = file.path.split("/").slice(0, -1);
    const shared = sharedFolders(file.path, from);
    const all = [...merits(file), !isTestbenchPath(file.path), /generic/i.test(file.path)];
    const merit = all.reduce((sum, holds) => 2 * sum + Number(holds), 0);
    // A path has fewer than a thousand folders, so each term outweighs all that follow it.
    return { file, score: merit * 1e6 + shared * 1e3 - folders.length };
  });
  return scored.toSorted((a, b) => b.score - a.score).map(({ file }) => file);
}

/** How many folders two files' paths have in common, from the root on. */
export function sharedFolders(path: string, other: string): number {
  let shared = 0;
  for (let at = 0; at < path.length && path[at] === other[at]; at++) if (path[at] === "/") shared++;
  return shared;
}

/** The folder from which `name` leads to a file that `bySuffix` found. */
const searchFolderOf = ({ path }: FileEntry, name: string): string =>
  path.slice(0, -posix.normalize(name).length).replace(/\/$/, "") || ".";
