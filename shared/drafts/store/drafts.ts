import { CallError } from "../../base/errors.ts";
import { MiB } from "../../base/limits.ts";
import type { Admission } from "../../call/messages.ts";
import type { Files } from "../../files/files.ts";
import { headOf, type Repository } from "../../git/objects/repository.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { overQuota, type Quota } from "../../storage/quota.ts";
import { DraftFiles, notBegun } from "./draft-files.ts";
import { type Draft, DRAFT_ROWS, type DraftRow, type DraftState, toDraft } from "./draft.ts";

export const MAX_OPEN_DRAFTS = 100;
/** Closed drafts are outside the quota, so only the latest stay to be looked at. */
const MAX_CLOSED = { count: 500, bytes: 128 * MiB };

const NOTE_KEPT_BYTES = `
  UPDATE drafts SET kept_bytes = (
    SELECT total(blobs.byte_length) FROM draft_files JOIN blobs ON blobs.id IN (blob_id, base_blob_id) WHERE draft = ?1)
  WHERE id = ?1`;

const OLD_CLOSED_DRAFTS = `
  DELETE FROM drafts WHERE id != ?1 AND id IN (
    SELECT id FROM (
      SELECT id, count(*) OVER latest AS count, sum(kept_bytes) OVER latest AS bytes FROM drafts
      WHERE closed_at IS NOT NULL WINDOW latest AS (ORDER BY closed_at DESC, id DESC))
    WHERE count > ${MAX_CLOSED.count} OR bytes > ${MAX_CLOSED.bytes})`;

/** A row serves the drafts whose base comes after the path's previous row, and no later than its own. */
const UNUSED_BASE_FILES = `
  DELETE FROM base_files AS kept WHERE NOT EXISTS (
    SELECT 1 FROM drafts WHERE closed_at IS NULL AND base <= kept.base
      AND base > (SELECT coalesce(max(base), 0) FROM base_files WHERE path = kept.path AND base < kept.base))`;

/** A project's drafts. A name is free again once its draft has been merged or discarded. */
export class Drafts extends Tables {
  readonly withId: (id: number) => Draft;
  readonly #named: (name: string) => Draft | undefined;
  readonly #blobs: Blobs;
  readonly #repository: Repository;

  constructor(database: Database, blobs: Blobs, repository: Repository) {
    super(database);
    this.#blobs = blobs;
    this.#repository = repository;
    const byId = database.remember((id: string) =>
      toDraft(database.one<DraftRow>(`${DRAFT_ROWS} WHERE id = ?`, Number(id))),
    );
    this.withId = (id) => byId(String(id));
    this.#named = database.remember((name: string) => {
      const row = database.find<DraftRow>(`${DRAFT_ROWS} WHERE name = ? ORDER BY id DESC LIMIT 1`, name);
      return row && toDraft(row);
    });
  }

  /** The latest draft with this name, in any state. */
  get(name: string): Draft {
    const draft = this.#named(name);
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

  filesOf({ id }: Draft): DraftFiles {
    return new DraftFiles(this.database, this.#blobs, this.#repository.files, () => this.withId(id));
  }

  /** The files that a change in this draft goes to. It creates the draft, unless the change is a dry run. */
  filesToChange(name: string, principal: Admission, quota: Quota, dryRun = false): Files {
    const found = this.#named(name);
    const open = found?.closedAt === null ? found : undefined;
    if (!open) this.#requireRoom();
    const saved = this.#repository.files;
    if (!open && dryRun) return new DraftFiles(this.database, this.#blobs, saved, () => notBegun(saved));
    const draft = open ?? this.#create(name, principal);
    requireAuthor(draft, principal);
    return this.changeableFilesOf(draft, quota);
  }

  changeableFilesOf({ id }: Draft, quota: Quota): DraftFiles {
    const saved = this.#repository.files;
    const used = () => saved.usage().byteLength + quota.bytesBesideFiles();
    const before = used();
    const requireRoom = () => {
      if (used() > Math.max(quota.byteLength, before)) throw overQuota(quota, used());
    };
    return new DraftFiles(this.database, this.#blobs, saved, () => this.withId(id), requireRoom);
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

  close({ id }: Draft, state: "merged" | "discarded"): void {
    const query = "UPDATE drafts SET state = ?1, closed_at = ?2, updated_at = ?2 WHERE id = ?3";
    this.database.run(query, state, Date.now(), id);
    this.database.run(NOTE_KEPT_BYTES, id);
    this.database.run(OLD_CLOSED_DRAFTS, id);
    this.database.run(UNUSED_BASE_FILES);
  }

  clear(): void {
    this.database.run("DELETE FROM drafts; DELETE FROM base_files");
  }

  #requireRoom(): void {
    if (this.database.number("SELECT count(*) FROM drafts WHERE closed_at IS NULL") >= MAX_OPEN_DRAFTS) {
      const message = `A project can have ${MAX_OPEN_DRAFTS} open drafts. Merge or discard one, or use one of your own.`;
      throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
    }
  }

  #create(name: string, { userId, author, via }: Admission): Draft {
    const { files, refs } = this.#repository;
    const { fileCount, byteLength } = files.usage();
    const id = this.database.number(
      `INSERT INTO drafts (name, author, base, base_version, version, base_file_count, file_count, base_byte_length,
                           byte_length, base_branch, base_commit, created_at, updated_at)
       VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?5, ?6, ?6, ?7, ?8, ?9, ?9) RETURNING id`,
      name,
      JSON.stringify({ user: { id: userId, ...author }, via }),
      this.database.number("UPDATE last_base SET last = last + 1 RETURNING last"),
      files.manifestVersion(),
      fileCount,
      byteLength,
      refs.branch(),
      headOf(this.#repository) ?? null,
      Date.now(),
    );
    return this.withId(id);
  }
}

export function requireAuthor({ name, author }: Draft, { userId, ownsProject }: Admission): void {
  if (author.user.id === userId || ownsProject) return;
  const message = `The draft ${name} is someone else's, and only they and the project's owners can change it. Use a draft with another name.`;
  throw new CallError("ROLE_REQUIRED", message, { role: "owner", draft: name });
}
