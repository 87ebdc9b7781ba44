import { readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { ignoreFileTooLarge, ignoreMatcher, MAX_IGNORE_BYTES } from "../../../shared/git/objects/ignore.ts";
import { ifPossible } from "../../base/files.ts";
import { checkoutRoot, gitOutput, trackedPaths } from "../../git/checkout.ts";
import { stampOf, statsOf } from "./disk.ts";

/** What the listing leaves out: all that Git's ignore rules cover, unless Git tracks it. */
export class Ignored {
  readonly #root: string;
  readonly #indexFile: string | undefined;
  readonly #excludeFiles: string[];
  /** For each path that a rule covers, whether it was tracked. */
  readonly #covered = new Map<string, boolean>();
  #covers: ((path: string) => boolean) | undefined;
  #tracked: Set<string> | undefined;
  #indexStamp: string;
  #excludeStamp: string;

  constructor(root: string) {
    this.#root = root;
    const ask = (...args: string[]) => (checkoutRoot(root) ? gitOutput(root, ...args) : undefined);
    const places = ask("rev-parse", "--git-path", "index", "--git-path", "info/exclude")?.split("\n") ?? [];
    const [index, exclude] = places.map((place) => resolve(root, place));
    const byDefault = join(process.env.XDG_CONFIG_HOME || join(homedir(), ".config"), "git", "ignore");
    this.#indexFile = index;
    this.#excludeFiles = exclude
      ? [resolve(root, ask("config", "--path", "core.excludesFile") ?? byDefault), exclude]
      : [];
    [this.#indexStamp, this.#excludeStamp] = this.#stamps();
  }

  has(path: string, isFolder: boolean): boolean {
    this.#covers ??= ignoreMatcher((file) => this.#rulesIn(file));
    if (!this.#covers(isFolder ? `${path}/` : path)) return false;
    const tracked = this.#isTracked(path);
    this.#covered.set(path, tracked);
    return !tracked;
  }

  /** Call this after a `.gitignore` has changed. */
  forgetRules(): void {
    this.#covers = undefined;
  }

  /** The paths that a change to Git's index or exclude files may have ignored or uncovered. */
  changedPaths(): string[] {
    const [index, exclude] = this.#stamps();
    const [indexChanged, rulesChanged] = [index !== this.#indexStamp, exclude !== this.#excludeStamp];
    [this.#indexStamp, this.#excludeStamp] = [index, exclude];
    if (indexChanged) this.#tracked = undefined;
    if (rulesChanged) return [""];
    if (!indexChanged) return [];
    const changedPaths = [...this.#covered]
      .filter(([path, was]) => this.#isTracked(path) !== was)
      .map(([path]) => path);
    for (const path of changedPaths) this.#covered.delete(path);
    return changedPaths;
  }

  #stamps(): [string, string] {
    const stamp = (file: string | undefined) => stampOf(file ? statsOf(file) : undefined);
    return [stamp(this.#indexFile), this.#excludeFiles.map(stamp).join()];
  }

  #rulesIn(file: string): string {
    const own = join(this.#root, file);
    if ((statsOf(own)?.size ?? 0) > MAX_IGNORE_BYTES) throw ignoreFileTooLarge(file);
    const places = [
      ...(file === ".gitignore" ? this.#excludeFiles : []),
      ...(statsOf(own)?.isFile() ? [own] : []),
    ];
    return places
      .map((place) => ifPossible(() => readFileSync(place, "utf8").replace(/^\ufeff/, "")) ?? "")
      .join("\n");
  }

  #isTracked(path: string): boolean {
    this.#tracked ??= this.#indexFile ? trackedPaths(this.#root) : new Set();
    return this.#tracked.has(path);
  }
}
