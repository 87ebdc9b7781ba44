// Merges two commits in memory, as `git merge` does. Nothing is stored.
import type { Work } from "../../base/pacer.ts";
import { comparePaths } from "../../base/paths.ts";
import { GitDialect } from "../../diff/dialect.ts";
import type { Sides } from "../../diff/merge-text.ts";
import { type Change, type Entry, type Repository, sameEntry, type Version } from "../objects/repository.ts";
import { writeTree } from "../objects/trees.ts";
import type { Attributes } from "./attributes.ts";
import { type Ancestry, basesOf } from "./bases.ts";
import { mergeThreeTrees } from "./resolve.ts";
import { ScratchObjects } from "./scratch.ts";
import { type ConflictKind, mapSides, mergeTooComplex, type Resolutions, type Side } from "./terms.ts";

export interface CommitMerge {
  ours: string;
  theirs: string;
  /** The merge bases, in the order that `basesOf` gives. */
  bases: string[];
  names: Record<Side, string>;
  attributes: Attributes;
}

export interface MergeConflict {
  path: string;
  kind: ConflictKind;
  /** What ours has at the path. */
  before: Version | undefined;
  /** The versions that met here, which may have come from other paths. */
  sides: Sides<Version | undefined>;
}

export interface MergedCommits {
  /** The changes from our commit to the result. */
  changes: Change<Version>[];
  conflicts: MergeConflict[];
}

type History = Pick<Repository, "objects" | "commits">;

/** A step takes up to a millisecond, and the project's own calls wait meanwhile. */
const MAX_STEPS = 20_000;
const MAX_BASE_MERGES = 200;
/** Git's names in the conflict markers of a merged base. They must match, since the markers are compared as content. */
const BASE_NAMES = { ours: "Temporary merge branch 1", theirs: "Temporary merge branch 2" };

export function* mergeCommits(history: History, request: CommitMerge): Work<MergedCommits> {
  const work = inBothDialects(history, request);
  for (let steps = 0; steps < MAX_STEPS; steps++) {
    const step = work.next();
    if (step.done) return step.value;
    yield;
  }
  throw mergeTooComplex("Comparing these commits takes too long.");
}

/** A result counts as clean only if old and recent versions of Git both give it. */
function* inBothDialects(history: History, request: CommitMerge): Work<MergedCommits> {
  const dialect = new GitDialect("old");
  const merged = yield* new Merger(history, request.attributes, dialect).run(request);
  if (!dialect.asked || merged.conflicts.length > 0) return merged;

  const recent = yield* new Merger(history, request.attributes, new GitDialect("recent")).run(request);
  if (recent.conflicts.length > 0) return recent;
  const lacking = ({ changes }: MergedCommits, other: MergedCommits) => {
    const entries = new Map(other.changes.map(({ path, after }) => [path, after]));
    return changes.filter(({ path, after }) => !entries.has(path) || !sameEntry(entries.get(path), after));
  };
  const differing = new Map(
    [...lacking(merged, recent), ...lacking(recent, merged)].map((each) => [each.path, each]),
  );
  const conflicts = Array.from(differing.values(), ({ path, before, after }): MergeConflict => {
    return {
      path,
      before,
      kind: "git_versions_differ",
      sides: { base: undefined, ours: before, theirs: after },
    };
  });
  return { ...recent, conflicts };
}

class Merger {
  readonly #history: History;
  readonly #context;
  /** The merges of several bases, under names that no commit has. */
  readonly #madeBases = new Map<string, Ancestry & { tree: string }>();
  #baseMerges = 0;

  constructor(history: History, attributes: Attributes, dialect: GitDialect) {
    this.#history = history;
    this.#context = { objects: new ScratchObjects(history.objects), attributes, dialect };
  }

  *run({ ours, theirs, bases, names }: CommitMerge): Work<MergedCommits> {
    const resolutions = yield* this.#merge(ours, theirs, bases, names, 0);
    const { objects } = this.#context;
    const changes = changesOf(resolutions)
      .map((change) => ({ ...change, after: change.after && objects.versionOf(change.after) }))
      .toSorted((a, b) => comparePaths(a.path, b.path));
    const versionOf = (entry?: Entry) => entry && objects.versionOf(entry);
    const conflicts = [...resolutions].flatMap(([path, { conflict, before, sides }]) =>
      conflict ? { path, kind: conflict, before, sides: mapSides(sides, versionOf) } : [],
    );
    return { changes, conflicts };
  }

  readonly #node = (id: string) => this.#madeBases.get(id) ?? this.#history.commits.node(id);

  *#merge(
    ours: string,
    theirs: string,
    bases: string[],
    names: Record<Side, string>,
    depth: number,
  ): Work<Resolutions> {
    // Branches that were merged into each other have several bases, whose own merge stands in for them.
    let [base] = bases;
    for (const next of bases.slice(1)) base = yield* this.#mergeBases(base ?? next, next, depth + 1);
    const trees = {
      base: base && this.#node(base).tree,
      ours: this.#node(ours).tree,
      theirs: this.#node(theirs).tree,
    };
    return yield* mergeThreeTrees({ ...this.#context, names, depth }, trees);
  }

  *#mergeBases(first: string, second: string, depth: number): Work<string> {
    const id = `base ${++this.#baseMerges}`;
    if (this.#baseMerges > MAX_BASE_MERGES)
      throw mergeTooComplex(
        `These branches were merged into each other over ${MAX_BASE_MERGES} times in a row.`,
      );
    const bases = yield* basesOf(this.#node, first, second);
    const changes = changesOf(yield* this.#merge(first, second, bases, BASE_NAMES, depth));
    const tree = yield* writeTree(this.#context.objects, this.#node(first).tree, changes);
    this.#madeBases.set(id, { tree, parents: [first, second], commitTime: 0 });
    return id;
  }
}

const changesOf = (resolutions: Resolutions): Change[] =>
  [...resolutions].flatMap(([path, { before, entry }]) =>
    sameEntry(before, entry) ? [] : { path, before, after: entry },
  );
