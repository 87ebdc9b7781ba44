// Follows lines back through commits, merges and renames, to the commit that wrote each.
import { CallError } from "../base/errors.ts";
import type { Work } from "../base/pacer.ts";
import { GitDialect } from "../diff/dialect.ts";
import { keptLines, NOT_KEPT } from "../diff/kept-lines.ts";
import { within } from "../diff/lines.ts";
import { attributesFrom } from "./merge/attributes.ts";
import type { Added } from "./merge/compare-trees.ts";
import { findRenames } from "./merge/renames.ts";
import { Similarity } from "./merge/similarity.ts";
import { sameKind } from "./merge/terms.ts";
import type { Commits } from "./objects/commits.ts";
import type { Objects } from "./objects/formats.ts";
import { diffTrees, fileIn } from "./objects/trees.ts";

/** The most comparisons of lines, and bytes of versions, for one call: about fifteen seconds. */
const MAX_COST = 1e9;

/** A file in a commit or, without one, as it is saved. */
export interface Origin extends Added {
  commit: string | undefined;
}

export interface History {
  objects: Objects;
  commits: Commits;
  /** The commits that the saved files stand on. */
  heads: string[];
  /** The files of a head that have since been deleted. */
  goneFrom(head: string): Work<Added[]>;
}

/** The lines that have been followed as far as one version, by their numbers in the first. */
interface Pending {
  origin: Origin;
  lines: number[];
}

export class LineOrigins {
  readonly #history: History;
  readonly #pending = new Map<string, Pending>();
  /** Where each line stands in the version that it has been followed to. */
  #places: number[] = [];
  #left = MAX_COST;

  constructor(history: History) {
    this.#history = history;
  }

  /** The origin of each line from `start` up to `end`, which count from 0. */
  *of(file: Origin, start: number, end: number): Work<Origin[]> {
    this.#places = Array.from({ length: end - start }, (_, at) => start + at);
    const origins = this.#places.map(() => file);
    this.#passTo(file, [...this.#places.keys()]);
    for (let next = this.#takeNewest(); next; next = this.#takeNewest()) {
      for (const line of yield* this.#passOn(next)) origins[line] = next.origin;
      yield;
    }
    return origins;
  }

  /** Newest first, so that lines which come by two branches go on together. The result is the same in any order. */
  #takeNewest(): Pending | undefined {
    let newest: { key: string; time: number; pending: Pending } | undefined;
    for (const [key, pending] of this.#pending) {
      const { commit } = pending.origin;
      const time = commit === undefined ? Infinity : this.#history.commits.node(commit).commitTime;
      if (!newest || time > newest.time) newest = { key, time, pending };
    }
    if (newest) this.#pending.delete(newest.key);
    return newest?.pending;
  }

  #passTo(origin: Origin, lines: number[]): void {
    if (lines.length === 0) return;
    const key = `${origin.commit} ${origin.path}`;
    this.#pending.set(key, { origin, lines: this.#pending.get(key)?.lines.concat(lines) ?? lines });
  }

  /** Passes each line to the first parent that has it, and gives those that none has. */
  *#passOn({ origin, lines }: Pending): Work<number[]> {
    const { objects } = this.#history;
    let left = lines;
    for (const earlier of yield* this.#earlierVersions(origin)) {
      if (left.length === 0) break;
      if (earlier.id === origin.id) {
        this.#passTo(earlier, left);
        return [];
      }
      const kept = yield* this.#compare(objects.read(earlier.id).bytes, objects.read(origin.id).bytes);
      const placeBefore = (line: number) => kept[this.#places[line] ?? 0] ?? NOT_KEPT;
      const passed = left.filter((line) => placeBefore(line) !== NOT_KEPT);
      left = left.filter((line) => placeBefore(line) === NOT_KEPT);
      for (const line of passed) this.#places[line] = placeBefore(line);
      this.#passTo(earlier, passed);
    }
    return left;
  }

  *#compare(before: Uint8Array, after: Uint8Array): Work<Int32Array> {
    this.#left -= before.length + after.length;
    const kept = yield* within(this.#left, keptLines(before, after), (reported) => {
      // Infinity warns that Git may search further here. The lines that are kept are equal all the same.
      const cost = reported === Infinity ? 0 : reported;
      this.#left -= cost;
      return cost;
    });
    if (kept) return kept;
    throw tooComplex("These lines lead through too many large versions. Ask for fewer, or");
  }

  /** The file in each parent. One that is the same as this stands alone, since it explains every line. */
  *#earlierVersions(origin: Origin): Work<Origin[]> {
    const { objects, commits, heads } = this.#history;
    const { path } = origin;
    const parents = origin.commit === undefined ? heads : commits.node(origin.commit).parents;
    const found = new Map<string, Origin | undefined>();
    for (const commit of parents) {
      const entry = fileIn(objects, commits.treeOf(commit), path);
      if (!entry) continue;
      const earlier = sameKind(entry, origin) ? { ...entry, path, commit } : undefined;
      if (earlier?.id === origin.id) return [earlier];
      found.set(commit, earlier);
    }
    for (const commit of parents.filter((parent) => !found.has(parent))) {
      const earlier = yield* this.#beforeRename(origin, commit);
      if (earlier?.id === origin.id) return [earlier];
      found.set(commit, earlier);
    }
    return parents.flatMap((parent) => found.get(parent) ?? []);
  }

  *#beforeRename(origin: Origin, parent: string): Work<Origin | undefined> {
    const similarity = () =>
      new Similarity(
        this.#history.objects,
        attributesFrom(() => undefined),
        new GitDialect("recent"),
      );
    try {
      const gone = yield* this.#gone(parent, origin.commit);
      const removed = gone.map((file) => ({ ...file, sought: "content" as const }));
      const { files } = yield* findRenames({ added: [origin], removed, folders: new Map() }, similarity);
      const old = gone.find(({ path }) => files.has(path));
      return old && { ...old, commit: parent };
    } catch (error) {
      if (!(error instanceof CallError) || error.failure.code !== "COMPLEXITY_LIMIT_EXCEEDED") throw error;
      throw tooComplex(`Too much changed after ${parent} to tell if this file was renamed. Instead,`);
    }
  }

  *#gone(parent: string, commit: string | undefined): Work<Added[]> {
    if (commit === undefined) return yield* this.#history.goneFrom(parent);
    const { objects, commits } = this.#history;
    const changes = yield* diffTrees(objects, commits.treeOf(parent), commits.treeOf(commit));
    return changes.flatMap(({ path, before, after }) => (before && !after ? { ...before, path } : []));
  }
}

const tooComplex = (cause: string) =>
  new CallError("COMPLEXITY_LIMIT_EXCEEDED", `${cause} run git blame in a clone.`);
