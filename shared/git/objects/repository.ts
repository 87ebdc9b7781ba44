// All that the Git tools need of a place that keeps a repository.
import { CallError } from "../../base/errors.ts";
import { listSome } from "../../base/text.ts";
import type { FileEntry, FileMode, Files } from "../../files/files.ts";
import type { Commits } from "./commits.ts";
import type { Objects, TreeEntry } from "./formats.ts";
import { BRANCHES } from "./names.ts";

/** What a tree or the index holds at a path. A submodule's `id` is a commit of another repository. */
export interface Entry {
  id: string;
  mode: FileMode;
}

/** An entry that can also give its content, for content that is not stored as a Git object. */
export interface Version extends Entry {
  bytes?: () => Uint8Array;
  size?: number;
}

export interface Change<Side = Entry> {
  path: string;
  before: Side | undefined;
  after: Side | undefined;
}

export interface Refs {
  /** The current branch, which may have no commit yet. */
  branch(): string;
  switchTo(branch: string): void;
  get(name: string): string | undefined;
  /** Every ref, sorted by its full name. */
  all(): { name: string; id: string }[];
  set(name: string, id: string | undefined): void;
  /** The commit whose merge awaits its conflicts' resolution. */
  merging(): string | undefined;
  setMerging(commit: string | undefined): void;
}

/** A `scope` is a file, a folder, or the empty text for all. Lists are in path order. */
export interface Index {
  find(path: string): Entry | undefined;
  pathsIn(folder: string): string[];
  /** The changes from the current commit to the index. */
  staged(scope: string): Change[];
  /** The changes from the index to the saved files, which may include ignored files. */
  unstaged(scope: string): Change[];
  conflicts(): string[];
  /** Stages an entry, and resolves any conflict at its path. Content that is no object yet is taken from the saved file. */
  set(path: string, entry: Entry | undefined): void;
  /** `sides` are the base, ours and theirs. A checkout on disk keeps them in its index. */
  markConflict(path: string, sides: (Version | undefined)[]): void;
  /** Takes note that the current commit has moved by these changes. */
  follow(changes: Change[]): void;
}

export interface Repository {
  objects: Objects;
  commits: Commits;
  refs: Refs;
  index: Index;
  files: Files;
  entryOf(file: FileEntry): Entry;
  /** A checkout on disk has more sources of attributes than its `.gitattributes` files. */
  attributesOf?(path: string, names: readonly string[]): Map<string, boolean | string>;
  /** Whether a shallow checkout lacks this commit's parents. */
  endsAt?(commit: string): boolean;
}

export const headOf = ({ refs }: Repository): string | undefined => refs.get(BRANCHES + refs.branch());

export const sameEntry = (a?: Entry | TreeEntry, b?: Entry | TreeEntry): boolean =>
  a?.id === b?.id && a?.mode === b?.mode;

export function savedEntry(repository: Repository, path: string): Entry | undefined {
  const file = repository.files.find(path);
  return file && repository.entryOf(file);
}

type ConflictReason =
  | "nothing_staged"
  | "head_moved"
  | "uncommitted_changes"
  | "unresolved_conflicts"
  | "merge_in_progress"
  | "no_merge"
  | "unrelated_histories"
  | "path_conflict"
  | "other_branch"
  | "branch_exists"
  | "no_commits"
  | "empty_draft"
  | "draft_conflicts"
  | "request_closed"
  | "request_merged"
  | "non_fast_forward"
  | "push_rejected";

export function gitConflict(reason: ConflictReason, message: string, details?: object): CallError {
  return new CallError("GIT_CONFLICT", message, { reason, ...details });
}

/** A conflict error about some paths. `message` gets the first few of them as one text. */
export function conflictOver(reason: ConflictReason, paths: string[], message: (named: string) => string) {
  return gitConflict(reason, message(listSome(paths, 5, 200)), { paths: paths.slice(0, 20) });
}
