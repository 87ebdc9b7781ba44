import { Tables } from "../../storage/module.ts";
import type { Draft } from "./draft.ts";

type Row = { draft: number; undoes: number; name: string; mergeCommit: string | null };

/** Follows a draft's merge through the change log, so that an undo of it is told. */
export class Merges extends Tables {
  /** A merge that changed no saved file has no change. */
  add({ id }: Draft, changeId: string | null): void {
    if (changeId !== null) this.database.insert("draft_merges", changeId, id, 0);
  }

  /** Whether an undo has taken any of the merge out of the saved files, and has not been undone in turn. */
  isUndone({ id }: Draft): boolean {
    return this.database.number("SELECT total(undoes) FROM draft_merges WHERE draft = ?", id) > 0;
  }

  /** Takes note of an undo, whose own change is null in a dry run. Gives what to tell whoever undid a merge. */
  followUndo(undone: { changeId: string; paths?: string[] }, changeId: string | null): string | undefined {
    const found = this.database.find<Row>(
      `SELECT draft, undoes, name, merge_commit AS mergeCommit FROM draft_merges JOIN drafts ON id = draft
       WHERE change = ?`,
      undone.changeId,
    );
    if (!found) return undefined;
    const bringsBack = found.undoes === 1;
    const undoes = bringsBack ? (undone.paths ? 0 : -1) : 1;
    if (changeId !== null) this.database.insert("draft_merges", changeId, found.draft, undoes);
    if (bringsBack) return undefined;
    const commit =
      found.mergeCommit && ` Its commit ${found.mergeCommit.slice(0, 10)} stays, so commit the undo too.`;
    return `That change merged the draft ${found.name}, which still counts as merged after an undo.${commit ?? ""}`;
  }
}
