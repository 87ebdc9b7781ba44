import { isolateCache } from "../../base/isolate-cache.ts";
import { collect, filter, type Work } from "../../base/pacer.ts";
import { type Commit, type Objects, parseCommit } from "./formats.ts";

type Node = Pick<Commit, "tree" | "parents" | "commitTime">;

const cacheSection = isolateCache<Node>({ maxSize: 20_000, sizeCalculation: () => 1 });

/** The graph of commits. Their clocks may be wrong, so times decide only the order of a history. */
export class Commits {
  readonly #objects: Objects;
  readonly #nodes = cacheSection();

  constructor(objects: Objects) {
    this.#objects = objects;
  }

  read(id: string): Commit {
    return parseCommit(this.#objects.read(id).bytes);
  }

  node(id: string): Node {
    const cached = this.#nodes.get(id);
    if (cached) return cached;
    const { tree, parents, commitTime } = this.read(id);
    // A copy, since a slice of a commit's text would keep all of it in memory.
    return this.#nodes.keep(id, structuredClone({ tree, parents, commitTime }));
  }

  treeOf(id: string | undefined): string | undefined {
    return id && this.node(id).tree;
  }

  /** The tips and their ancestors, nearest first. The walk does not enter `outside`, nor go past `edge`. */
  *walk(tips: Iterable<string>, outside?: Set<string>, edge?: Set<string>): Generator<string> {
    const reached = new Set(tips);
    for (const id of reached) {
      if (outside?.has(id)) continue;
      yield id;
      if (!edge?.has(id)) for (const parent of this.node(id).parents) reached.add(parent);
    }
  }

  *contains(tips: string[], ancestor: string): Work<boolean> {
    return (yield* filter(this.walk(tips), (id) => id === ancestor, 1)).length > 0;
  }

  /** How many commits `tip` has that `others` lack. */
  *countBeyond(tip: string, others: string[]): Work<number> {
    // Most often `tip` leads straight to the one other commit, whose history then need not be read.
    let [id, count] = [tip, 0];
    for (; others.length === 1; count++) {
      if (id === others[0]) return count;
      const [parent, ...more] = this.node(id).parents;
      if (parent === undefined || more.length > 0) break;
      id = parent;
      yield;
    }
    const outside = new Set(yield* collect(this.walk(others)));
    return (yield* collect(this.walk([tip], outside))).length;
  }

  /** The common ancestors that are no other's ancestor, oldest first. */
  *mergeBases(ours: string[], theirs: string): Work<string[]> {
    const own = new Set(yield* collect(this.walk(ours)));
    const met = yield* filter(this.walk([theirs], undefined, own), (id) => own.has(id));
    if (met.length < 2) return met;
    const older = new Set(yield* collect(this.walk(met.flatMap((id) => this.node(id).parents))));
    return met
      .filter((id) => !older.has(id))
      .toSorted((a, b) => this.node(a).commitTime - this.node(b).commitTime);
  }
}
