// Where a removed folder went: to the folder that took most of its files.
import { ancestors, fileName } from "../../base/paths.ts";
import type { Moves, Removed } from "./compare-trees.ts";
import { inHashOrder } from "./hash-order.ts";
import { folderOf } from "./terms.ts";

export class FolderVotes {
  readonly #folders: Moves["folders"];
  readonly #votes = new Map<string, Map<string, number>>();

  constructor(folders: Moves["folders"]) {
    this.#folders = new Map(folders);
  }

  /** Counts one rename. `a/x/f` to `b/x/f` is a vote for `a/x` to `b/x`, and for `a` to `b`. */
  count(oldPath: string, newPath: string): void {
    let [from, to] = [folderOf(oldPath), folderOf(newPath)];
    for (let isNearest = true; this.#folders.has(from); isNearest = false) {
      if (isNearest || this.#folders.get(from) === "added to") {
        const votes = this.#votes.get(from) ?? new Map<string, number>();
        this.#votes.set(from, votes.set(to, (votes.get(to) ?? 0) + 1));
      }
      if (!this.#matters(from) || to === "" || fileName(from) !== fileName(to)) return;
      [from, to] = [folderOf(from), folderOf(to)];
    }
  }

  /** The leading target of each folder so far. */
  guesses(): Map<string, string | undefined> {
    return new Map(Array.from(this.#votes.keys(), (folder) => [folder, this.#ranking(folder)[0]?.to]));
  }

  /** Leaves out the files that are sought only for a vote which they can no longer turn. */
  stillSought(files: Removed[]): Removed[] {
    const holders = new Map(files.map((file) => [file, this.#mattering(file.path)]));
    const uncounted = new Map<string, number>();
    for (const folder of holders.values().flatMap((folders) => folders))
      uncounted.set(folder, (uncounted.get(folder) ?? 0) + 1);
    for (const folder of this.#votes.keys()) {
      const [first, second] = this.#ranking(folder);
      const isDecided = (first?.count ?? 0) > (second?.count ?? 0) + (uncounted.get(folder) ?? 0);
      if (isDecided && this.#folders.get(folder) === "added to") this.#folders.set(folder, "below");
    }
    const isOpen = (folder: string) => this.#folders.get(folder) === "added to";
    return files.filter((file) => file.sought === "content" || holders.get(file)?.some(isOpen));
  }

  /** The new path of each folder whose move matters. Undefined stands for a tie. */
  results(): Map<string, string | undefined> {
    const results = new Map<string, string | undefined>();
    for (const folder of this.#votes.keys().filter((each) => this.#matters(each))) {
      const [first, second] = this.#ranking(folder);
      results.set(folder, first?.count === second?.count ? undefined : first?.to);
    }
    return results;
  }

  #matters(folder: string): boolean {
    return (this.#folders.get(folder) ?? "untouched") !== "untouched";
  }

  /** The folders around a path, as far up as each matters. */
  #mattering(path: string): string[] {
    const folders = ancestors(path);
    return folders.slice(folders.findLastIndex((folder) => !this.#matters(folder)) + 1);
  }

  #ranking(folder: string) {
    const votes = Array.from(this.#votes.get(folder) ?? [], ([to, count]) => [to, { to, count }] as const);
    return inHashOrder(new Map(votes)).toSorted((a, b) => b.count - a.count);
  }
}
