import type { ConflictKind } from "../../git/merge/terms.ts";
import { Tables } from "../../storage/module.ts";
import type { Draft } from "./draft.ts";

export type LeftConflict = { path: string; kind: ConflictKind };

/** The conflicts that an update left in a draft, until their files change or someone calls them resolved. */
export class LeftConflicts extends Tables {
  of({ id }: Draft): LeftConflict[] {
    const query = "SELECT path, kind FROM draft_conflicts WHERE draft = ? ORDER BY path";
    return this.database.all<LeftConflict>(query, id);
  }

  add({ id }: Draft, { path, kind }: LeftConflict): void {
    this.database.replace("draft_conflicts", id, path, kind);
  }

  remove({ id }: Draft, path: string): void {
    this.database.run("DELETE FROM draft_conflicts WHERE draft = ? AND path = ?", id, path);
  }
}
