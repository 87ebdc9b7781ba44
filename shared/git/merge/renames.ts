// Pairs the files that one side removed with those that it added, in Git's three rounds.
import type { Work } from "../../base/pacer.ts";
import { fileName } from "../../base/paths.ts";
import { formatCount } from "../../base/text.ts";
import { objectId } from "../objects/formats.ts";
import type { Added, Moves, Removed } from "./compare-trees.ts";
import { FolderVotes } from "./folder-votes.ts";
import { FULL_SCORE, type Similarity } from "./similarity.ts";
import { folderOf, mergeTooComplex } from "./terms.ts";

const EMPTY = objectId("blob", new Uint8Array());
const LEAST_SCORE = FULL_SCORE / 2;
/** From this score on, a file of the same name is taken without comparing the others. */
const NAMESAKE_SCORE = (3 * FULL_SCORE) / 4;
/** Among how many equal files Git looks for one of the same name. */
const MAX_EQUALS = 100;
const CANDIDATES = 4;
/** The most pairs of files to compare, which is Git's own limit. */
const MAX_PAIRS = 7000 ** 2;

export interface Renames {
  /** New paths by old ones. */
  files: Map<string, string>;
  /** New folders by old ones. Undefined for a folder whose files went to several in equal numbers. */
  folders: Map<string, string | undefined>;
}

export function* findRenames(moves: Moves, similarity: () => Similarity): Work<Renames> {
  if (!moves.removed.some(({ sought }) => sought)) return { files: new Map(), folders: new Map() };
  return yield* new Pairing(moves, similarity()).run();
}

class Pairing {
  /** The removed and added files that are not paired yet. */
  readonly #removed: Set<Removed>;
  readonly #added: Set<Added>;
  readonly #files = new Map<string, string>();
  readonly #votes: FolderVotes;
  readonly #similarity: Similarity;

  constructor({ removed, added, folders }: Moves, similarity: Similarity) {
    this.#removed = new Set(removed.filter(({ id }) => id !== EMPTY));
    this.#added = new Set(added.filter(({ id }) => id !== EMPTY));
    this.#votes = new FolderVotes(folders);
    this.#similarity = similarity;
  }

  *run(): Work<Renames> {
    yield* this.#pairEquals();
    yield* this.#pairNamesakes();
    yield* this.#pairSimilar(this.#votes.stillSought([...this.#removed].filter(({ sought }) => sought)));
    return { files: this.#files, folders: this.#votes.results() };
  }

  #pair(old: Removed, next: Added): void {
    this.#removed.delete(old);
    this.#added.delete(next);
    this.#files.set(old.path, next.path);
    this.#votes.count(old.path, next.path);
  }

  *#pairEquals(): Work<void> {
    const key = (file: Added) => file.id + (file.mode === "executable" ? "file" : file.mode);
    const byContent = Map.groupBy(this.#removed, key);
    for (const next of this.#added) {
      const equals = byContent.get(key(next));
      if (!equals) continue;
      const namesake = equals.slice(0, MAX_EQUALS).findIndex((old) => sameName(old, next));
      const [old] = equals.splice(Math.max(0, namesake), 1);
      if (old) this.#pair(old, next);
      if (this.#files.size % 64 === 0) yield;
    }
  }

  /** A name that is not unique is looked for where most of its folder has gone. */
  *#pairNamesakes(): Work<void> {
    const byName = (files: Set<Added>) => Map.groupBy(files, ({ path }) => fileName(path));
    const [oldNames, newNames] = [byName(this.#removed), byName(this.#added)];
    const byPath = new Map(Array.from(this.#added, (file) => [file.path, file]));
    const guesses = this.#votes.guesses();
    for (const old of this.#removed) {
      const name = fileName(old.path);
      const namesakes = newNames.get(name);
      if (!old.sought || !namesakes) continue;
      const isUnique = namesakes.length === 1 && oldNames.get(name)?.length === 1;
      const next = isUnique ? namesakes[0] : byPath.get(`${guesses.get(folderOf(old.path)) ?? ""}/${name}`);
      if (!next || !this.#added.has(next)) continue;
      if ((yield* this.#similarity.score(old, next, NAMESAKE_SCORE)) >= NAMESAKE_SCORE) this.#pair(old, next);
    }
  }

  /** Each new file keeps its best few candidates, and the best of all those are paired first. */
  *#pairSimilar(sought: Removed[]): Work<void> {
    if (sought.length * this.#added.size > MAX_PAIRS) {
      const counts = `${formatCount(sought.length)} removed and ${formatCount(this.#added.size)} added files`;
      throw mergeTooComplex(`${counts} are too many to look for renames among them.`);
    }
    const names = sought.map(({ path }) => fileName(path));
    const candidates: Candidate[] = [];
    for (const next of this.#added) {
      const [best, name]: [Candidate[], string] = [[], fileName(next.path)];
      let worst = 0;
      for (const [at, old] of sought.entries()) {
        // The same name breaks a tie.
        const rank = 2 * (yield* this.#similarity.score(old, next, LEAST_SCORE)) + Number(names[at] === name);
        if (best.length < CANDIDATES) best.push({ old, next, rank });
        else if (rank > (best[worst]?.rank ?? 0)) best[worst] = { old, next, rank };
        else continue;
        const lowest = Math.min(...best.map((each) => each.rank));
        worst = best.findIndex((each) => each.rank === lowest);
      }
      candidates.push(...best.filter(({ rank }) => rank >= 2 * LEAST_SCORE));
    }
    for (const { old, next } of candidates.toSorted((a, b) => b.rank - a.rank))
      if (this.#removed.has(old) && this.#added.has(next)) this.#pair(old, next);
  }
}

interface Candidate {
  old: Removed;
  next: Added;
  rank: number;
}

const sameName = (a: Added, b: Added) => fileName(a.path) === fileName(b.path);
