import { CallError } from "../base/errors.ts";
import { formatBytes, MiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import {
  type FileEntry,
  type FileMode,
  type Files,
  type PendingFile,
  sameFile,
  type VersionAndMode,
} from "../files/files.ts";
import { PendingChanges } from "../files/pending-changes.ts";
import type { ChangeLog, LoggedChange, LoggedFile } from "./log.ts";
import { restored, type Reverted, reverted } from "./revert.ts";

/** Merged files stay in memory until they are saved. */
const MAX_MERGED_BYTES = 16 * MiB;

export type UndoConflict = { path: string; cause: string; isClash?: true };

const stateOf = (version: string | null, mode: FileMode | null): VersionAndMode | undefined =>
  version !== null && mode !== null ? { version, mode } : undefined;
const stateBefore = (file: LoggedFile) => stateOf(file.before, file.beforeMode);
const stateAfter = (file: LoggedFile) => stateOf(file.after, file.afterMode);

/** What taking a change back would save, and what stands in its way. It stores nothing. */
export class UndoPlan {
  readonly pending: PendingChanges;
  readonly conflicts: UndoConflict[] = [];
  /** Renames of which `paths` names only one end. */
  readonly partialRenames: { from: string; to: string }[] = [];
  readonly #log: ChangeLog;
  readonly #files: Files;
  readonly #change: LoggedChange;
  readonly #wanted = new Map<string, PendingFile | null>();
  #mergedBytes = 0;

  constructor(log: ChangeLog, files: Files, change: LoggedChange) {
    this.#log = log;
    this.#files = files;
    this.#change = change;
    this.pending = new PendingChanges(files);
  }

  *workOut(paths: string[] = [""]): Work<void> {
    const chosen = new Map<string, LoggedFile>();
    for (const path of new Set(paths)) {
      let isInChange = false;
      for (const file of this.#log.filesOf(this.#change, path)) {
        chosen.set(file.path, file);
        isInChange = true;
        yield;
      }
      if (!isInChange) throw notInChange(path);
    }

    const renamed = new Set<string>();
    for (const { path: from, renamedTo: to } of this.#log.filesOf(this.#change)) {
      yield;
      if (to === null) continue;
      const [source, target] = [chosen.get(from), chosen.get(to)];
      if (source && target) {
        renamed.add(from).add(to);
        yield* this.#moveBack(source, target);
      } else if (source ?? target) this.partialRenames.push({ from, to });
    }
    for (const file of chosen.values()) {
      if (!renamed.has(file.path)) yield* this.#takeBack(file);
      yield;
    }

    // Removals come first, since they can make room for a file or a folder.
    for (const [path, file] of this.#wanted) {
      if (!file) this.pending.remove(path);
      yield;
    }
    for (const [path, file] of this.#wanted) {
      const obstacle = file && !this.pending.find(path) ? this.pending.obstacleTo(path) : undefined;
      if (obstacle !== undefined) {
        const cause =
          obstacle === path ? "is a folder now" : `cannot come back, since ${obstacle} is a file now`;
        this.conflicts.push({ path, cause, isClash: true });
      } else if (file) this.pending.set(path, file);
      yield;
    }
  }

  *#takeBack(logged: LoggedFile): Work<void> {
    const { path } = logged;
    const [before, after] = [stateBefore(logged), stateAfter(logged)];
    const [current, other] = after ? this.#followed(path) : [this.pending.saved(path)];
    if (other) return this.#refuseTwo(path, other);
    if (!before) {
      if (!current) return;
      if (current.path !== path) this.#refuse(path, `has been renamed to ${current.path} since`);
      else if (sameFile(current, after)) this.#want(path, null);
      else this.#refuse(path, "was created by that change, and has changed since");
    } else if (!after) {
      if (!current) this.#take(path, restored(this.#log, path, before));
      else if (!sameFile(current, before))
        this.#refuse(path, "was deleted by that change, and has been made anew");
    } else if (current)
      this.#take(current.path, yield* reverted(this.#log, this.#files, current, before, after));
    else this.#refuse(path, "has been deleted since");
  }

  /** Undoes a rename. The file keeps the edits that were made to it since. */
  *#moveBack(source: LoggedFile, target: LoggedFile): Work<void> {
    const [before, after] = [stateBefore(source), stateAfter(target)];
    const [[current, other], occupant] = [this.#followed(target.path), this.pending.saved(source.path)];
    if (!before || !after) throw new TypeError("A logged rename lacks an end");
    if (other) return this.#refuseTwo(target.path, other);
    if (current ? current.path === source.path : sameFile(occupant, before)) return;
    if (!current) return this.#refuse(target.path, "has been deleted since");
    if (current.path !== target.path)
      return this.#refuse(target.path, `has been renamed to ${current.path} since`);
    if (occupant && !sameFile(occupant, current))
      return this.#refuse(source.path, "was renamed by that change, and has been made anew");
    if (current.version !== after.version && this.#log.wasMadeAnew(this.#change, target.path))
      return this.#refuse(target.path, "has been deleted since, and another file has its path");
    this.#want(target.path, null);
    this.#take(source.path, yield* reverted(this.#log, this.#files, current, before, after));
  }

  /** The file at a path, and the one where later renames have taken it, as far as they exist. */
  #followed(path: string): FileEntry[] {
    const places = new Set([path, this.#log.renamedSince(this.#change, path)]);
    return [...places].flatMap((place) => this.pending.saved(place) ?? []);
  }

  /** Either may be the one that is meant: the file may have been moved, or set aside as a backup. */
  #refuseTwo(path: string, renamed: FileEntry): void {
    this.#refuse(path, `has been renamed to ${renamed.path} since, and another file has its path`);
  }

  #take(path: string, outcome: Reverted): void {
    if ("conflict" in outcome) return this.#refuse(path, outcome.conflict);
    if ("bytes" in outcome.file) this.#mergedBytes += outcome.file.byteLength;
    if (this.#mergedBytes > MAX_MERGED_BYTES) {
      const message = `One undo can merge ${formatBytes(MAX_MERGED_BYTES)} of files that were edited since. Undo a part at a time, with paths.`;
      throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
    }
    this.#want(path, outcome.file);
  }

  #want(path: string, file: PendingFile | null): void {
    if (this.#wanted.has(path))
      this.#refuse(path, "holds another of that change's files now, by a later rename");
    else this.#wanted.set(path, file);
  }

  #refuse(path: string, cause: string): void {
    this.conflicts.push({ path, cause });
  }
}

const notInChange = (path: string) =>
  new CallError(
    "FILE_NOT_FOUND",
    `That change did not touch ${path}. workspace.changes.list with its changeId shows its files.`,
    { path },
  );
