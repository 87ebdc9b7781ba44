// What lies in the folder and is never saved: mostly build output, but a saved file can be moved there.
import { ifPossible } from "../../base/files.ts";
import type { DiskState, Folder } from "./folder.ts";

/** How many entries are searched for moved files. Beyond that, a stop still names the folder as ignored. */
const MAX_SEARCHED = 20_000;

export class LeftOut {
  /** Files and whole folders. */
  readonly #paths = new Set<string>();
  readonly #folder: Folder;
  /** Paths by their file's identity. */
  readonly #deleted = new Map<string, string>();
  /** The saved files that were moved here, by their present paths. */
  readonly #moved = new Map<string, { from: string; top: string }>();

  constructor(folder: Folder) {
    this.#folder = folder;
  }

  set(path: string, isLeftOut: boolean): void {
    if (isLeftOut) this.#paths.add(path);
    else this.#paths.delete(path);
  }

  /** The shallowest first. */
  list(): string[] {
    for (const path of this.#paths) if (!this.#folder.stateOf(path)) this.#paths.delete(path);
    const depth = (path: string) => path.split("/").length;
    return [...this.#paths].toSorted((a, b) => depth(a) - depth(b) || (a < b ? -1 : 1));
  }

  /** A saved file is gone from its path, perhaps by a move. */
  deleted(path: string, { identity }: DiskState): void {
    this.#deleted.set(identity, path);
  }

  /** The saved paths that were moved, by the place that still holds them, but for those that are saved again. */
  moved(isSaved: (path: string) => boolean): Map<string, string[]> {
    if (this.#deleted.size > 0) this.#search();
    this.#deleted.clear();
    for (const [path, { from, top }] of this.#moved)
      if (isSaved(from) || !this.#paths.has(top) || !this.#folder.stateOf(path)) this.#moved.delete(path);
    const places = Map.groupBy(this.#moved.values(), ({ top }) => top);
    return new Map(places.entries().map(([top, files]) => [top, files.map(({ from }) => from)]));
  }

  #search(): void {
    // Breadth first, so that one large build folder does not hide the rest.
    const queue = this.list().map((path) => ({ path, top: path }));
    for (const { path, top } of queue.values().take(MAX_SEARCHED)) {
      const state = this.#folder.stateOf(path);
      const from = state && this.#deleted.get(state.identity);
      if (from !== undefined) this.#moved.set(path, { from, top });
      if (state?.isFolder && queue.length < MAX_SEARCHED)
        for (const name of ifPossible(() => this.#folder.names(path)) ?? [])
          queue.push({ path: `${path}/${name}`, top });
    }
  }
}
