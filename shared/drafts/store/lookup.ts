import { CallError } from "../../base/errors.ts";
import type { Admission } from "../../call/messages.ts";
import type { FileEntry } from "../../files/files.ts";
import { type FileRow, toEntry } from "../../files/saved-files.ts";
import type { Change } from "../../git/objects/repository.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { type Draft, DRAFT_ROWS, type DraftRow, type DraftState, toDraft } from "./draft.ts";

/** Reads a project's drafts. A name is free again once its draft has been merged or discarded. */
export class DraftLookup extends Tables {
  readonly withId: (id: number) => Draft;
  protected readonly named: (name: string) => Draft | undefined;

  constructor(database: Database) {
    super(database);
    const byId = database.remember((id: string) =>
      toDraft(database.one<DraftRow>(`${DRAFT_ROWS} WHERE id = ?`, Number(id))),
    );
    this.withId = (id) => byId(String(id));
    this.named = database.remember((name: string) => {
      const row = database.find<DraftRow>(`${DRAFT_ROWS} WHERE name = ? ORDER BY id DESC LIMIT 1`, name);
      return row && toDraft(row);
    });
  }

  findWithId(id: number): Draft | undefined {
    return this.database.has("SELECT 1 FROM drafts WHERE id = ?", id) ? this.withId(id) : undefined;
  }

  /** The latest draft with this name, in any state. */
  get(name: string): Draft {
    const draft = this.named(name);
    if (draft) return draft;
    const message = `There is no draft ${name}. The first change that names a draft creates it, so until then leave draft out. drafts.list shows those that there are.`;
    throw new CallError("NOT_FOUND", message, { draft: name });
  }

  /** A draft that has been neither merged nor discarded. */
  getOpen(name: string): Draft {
    const draft = this.get(name);
    if (draft.closedAt === null) return draft;
    const message = `The draft ${name} has been ${draft.state}. Leave draft out to read the saved files, or change a file to begin a new draft.`;
    throw new CallError("NOT_FOUND", message, { draft: name, state: draft.state });
  }

  /** An open draft that the caller may change. */
  getOwn(name: string, principal: Admission): Draft {
    const draft = this.getOpen(name);
    requireAuthor(draft, principal);
    return draft;
  }

  /** Where a draft differs from its base, in path order. It also serves a closed draft, which has no files. */
  changesOf({ id, hasDiff }: Draft): Change<FileEntry>[] {
    const side = (prefix: string) => {
      const query = `SELECT path, sha256 AS version, byte_length AS byteLength, ${prefix}mode AS mode, is_utf8 AS isUtf8,
          coalesce(updated_at, 0) AS updatedAt FROM draft_files JOIN blobs ON blobs.id = ${prefix}blob_id WHERE draft = ?`;
      return new Map(this.database.all<FileRow>(query, id).map((row) => [row.path, toEntry(row)]));
    };
    if (!hasDiff) return [];
    const [before, after] = [side("base_"), side("")];
    return this.database
      .column<string>("SELECT path FROM draft_files WHERE draft = ? ORDER BY path", id)
      .map((path) => ({ path, before: before.get(path), after: after.get(path) }));
  }

  /** What the open drafts take of the quota. */
  byteLength(): number {
    return this.database.number("SELECT total(changed_bytes) FROM drafts WHERE closed_at IS NULL");
  }

  /** Newest first, starting before a draft's ID. */
  list(state: DraftState | undefined, before: number | undefined, count: number): Draft[] {
    const query = `${DRAFT_ROWS} WHERE state = coalesce(?, state) AND id < ? ORDER BY id DESC LIMIT ?`;
    return this.database
      .all<DraftRow>(query, state ?? null, before ?? Number.MAX_SAFE_INTEGER, count)
      .map(toDraft);
  }

  countSubmitted(): number {
    return this.database.number(
      "SELECT count(*) FROM drafts WHERE closed_at IS NULL AND state = 'submitted'",
    );
  }
}

export function requireAuthor({ name, author }: Draft, { userId, ownsProject }: Admission): void {
  if (author.user.id === userId || ownsProject) return;
  const message = `The draft ${name} is someone else's, and only they and the project's owners can change it. Use a draft with another name.`;
  throw new CallError("ROLE_REQUIRED", message, { role: "owner", draft: name });
}
