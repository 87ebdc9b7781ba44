// What a runtime has to say about files that are not in sync.
import { ancestors, MAX_PATH_BYTES } from "../../../shared/base/paths.ts";
import { clip } from "../../../shared/base/text.ts";
import { MAX_UNSAVED, type UnsavedFile } from "../../../shared/runtime/protocol.ts";

/** What happened while one command ran. */
export interface Observer {
  saved: Set<string>;
  noted: Set<UnsavedFile>;
}

export const problemAt = (path: string, reason: UnsavedFile["reason"], message: string): UnsavedFile => ({
  path: clip(path, MAX_PATH_BYTES - 1),
  reason,
  message,
});

export const MESSAGES = {
  conflict:
    "A tool and the shell both changed it. The tool's version kept the path: merge the shell's from keptAs, then delete that.",
  undeleted:
    "A shell deleted or moved it while a tool changed it, so the tool's version is back at this path. A moved copy may lack that change. Delete it again, or touch it to keep it.",
  writing: "A program was still at work on it, so this change has not been saved.",
  unfinished:
    "Its writer was ended half-way or ran out of room, so it stays in the runtime's folder only. Write it again, or touch it to save it as it is.",
  tainted:
    "A program of a user who has lost access may have changed it, so it stays in the runtime's folder only. Check it, and touch it to save it.",
  denied:
    "Its user lost access before this change was saved, or the project began to require review, so it was taken back in the runtime's folder.",
  early: "It was saved while a program that may add to it was running, so it may be only a part.",
  doubtful:
    "It was saved as it was when a program that may have been writing it was ended, so it may be only a part. Write it again, or touch it if it is whole.",
  reverted:
    "A shell saved it without the lines that a tool had last changed. If that was not meant, workspace.changes.undo brings the tool's version back.",
};

export class SyncNotes {
  readonly observers = new Set<Observer>();
  /** Why the folder's file is not saved, or the saved file not in the folder. */
  readonly problems = new Map<string, UnsavedFile>();
  /** Conflicts, by the path of the shell's copy. */
  readonly conflicts = new Map<string, UnsavedFile>();
  /** Ignored places that saved files were moved to. */
  readonly moves = new Map<string, UnsavedFile>();
  /** Changes of users who lost access, until the path is next saved. */
  readonly takenBack = new Map<string, UnsavedFile>();
  /** Doubts about a saved file. Each stands until the folder's file has another stamp. */
  readonly marks = new Map<string, { note: UnsavedFile; stamp: string | undefined }>();

  add(kind: "problems" | "conflicts" | "moves", key: string, note: UnsavedFile): void {
    this[kind].set(key, note);
    for (const { noted } of this.observers) noted.add(note);
  }

  mark(path: string, note: UnsavedFile, stamp: string | undefined): void {
    this.marks.set(path, { note, stamp });
    for (const { noted } of this.observers) noted.add(note);
  }

  forgetProblemsIn(scopes: string[]): void {
    const rescanned = new Set(scopes);
    for (const [path, { reason }] of this.problems)
      if (reason !== "not_written" && ["", ...ancestors(path), path].some((scope) => rescanned.has(scope)))
        this.problems.delete(path);
  }

  /** Every note, the most serious first. */
  all(): UnsavedFile[] {
    const { waiting = [], lasting = [] } = Object.groupBy(this.problems.values(), ({ reason }) =>
      reason === "writing" ? "waiting" : "lasting",
    );
    return [
      ...[...this.conflicts.values()].toReversed(),
      ...this.moves.values(),
      ...lasting,
      ...this.takenBack.values(),
      ...this.marks.values().map(({ note }) => note),
      ...waiting,
    ];
  }
}

/** A gateway of the first release knows fewer reasons. */
export function forReport(notes: UnsavedFile[], isCurrent: boolean) {
  const later = new Set(["writing", "incomplete", "ignored", "replaced"]);
  return {
    unsaved: notes
      .slice(0, MAX_UNSAVED)
      .map((note): UnsavedFile =>
        isCurrent || !later.has(note.reason) ? note : { ...note, reason: "refused" },
      ),
    unsavedCount: notes.length,
  };
}
