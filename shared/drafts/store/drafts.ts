import { CallError } from "../../base/errors.ts";
import type { Admission } from "../../call/messages.ts";
import type { FileChanges, FileEntry, Files } from "../../files/files.ts";
import { type FileRow, toEntry } from "../../files/saved-files.ts";
import { DRAFT_REFS } from "../../git/objects/names.ts";
import { type Change, headOf, type Repository } from "../../git/objects/repository.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database } from "../../storage/database.ts";
import { Tables } from "../../storage/module.ts";
import { overQuota, type Quota, type Usage } from "../../storage/quota.ts";
import type { ClosedDrafts } from "./closed.ts";
import { DraftFiles, notBegun } from "./draft-files.ts";
import { type Draft, DRAFT_ROWS, type DraftRow, type DraftState, toDraft } from "./draft.ts";
import { LeftConflicts } from "./left-conflicts.ts";

export const MAX_OPEN_DRAFTS = 100;

/** A row serves the drafts whose base comes after the path's previous row, and no later than its own. */
const UNUSED_BASE_FILES = `
  DELETE FROM base_files AS kept WHERE NOT EXISTS (
    SELECT 1 FROM drafts WHERE closed_at IS NULL AND base <= kept.base
      AND base > (SELECT coalesce(max(base), 0) FROM base_files WHERE path = kept.path AND base < kept.base))`;

/** A project's drafts. A name is free again once its draft has been merged or discarded. */
export class Drafts extends Tables {
  readonly withId: (id: number) => Draft;
  readonly conflicts: LeftConflicts;
  readonly #closed: ClosedDrafts;
  readonly #named: (name: string) => Draft | undefined;
  readonly #blobs: Blobs;
  readonly #repository: Repository;

  constructor(database: Database, blobs: Blobs, repository: Repository, closed: ClosedDrafts) {
    super(database);
    this.conflicts = new LeftConflicts(database);
    this.#closed = closed;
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

  findWithId(id: number): Draft | undefined {
    return this.database.has("SELECT 1 FROM drafts WHERE id = ?", id) ? this.withId(id) : undefined;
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

  gitIdOf({ version }: FileEntry): string {
    return this.#blobs.gitIdOf(version);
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

  /** Without a new `body` it keeps the one that it has. */
  submit({ id }: Draft, title: string, body: string | undefined): Draft {
    const query = `UPDATE drafts SET state = 'submitted', title = ?, body = coalesce(?, body),
                   submitted_version = version, updated_at = ? WHERE id = ?`;
    this.database.run(query, title, body ?? null, Date.now(), id);
    return this.withId(id);
  }

  /** Hands a submitted draft back to its author. */
  reopen({ id }: Draft): void {
    this.database.run("UPDATE drafts SET state = 'open', updated_at = ? WHERE id = ?", Date.now(), id);
  }

  countSubmitted(): number {
    return this.database.number(
      "SELECT count(*) FROM drafts WHERE closed_at IS NULL AND state = 'submitted'",
    );
  }

  /** Makes the saved files its base. `changes` are from there, and name every path that it has changed so far. */
  rebase(draft: Draft, changes: FileChanges, usage: Usage, quota: Quota): void {
    const query = `UPDATE drafts SET base = ?, base_version = ?, base_file_count = ?, base_byte_length = ?,
                   base_branch = ?, base_commit = ? WHERE id = ?`;
    this.database.run(query, ...this.#newBase(), draft.id);
    this.changeableFilesOf(draft, quota).commit(changes, usage);
    this.database.run(UNUSED_BASE_FILES);
  }

  setTipBase({ id }: Draft): void {
    this.database.run("UPDATE drafts SET tip_base = base_commit WHERE id = ?", id);
  }

  setMerged({ id }: Draft, commit: string | null): void {
    this.database.run("UPDATE drafts SET merge_commit = ? WHERE id = ?", commit, id);
  }

  close({ id, name }: Draft, state: "merged" | "discarded"): void {
    const query = "UPDATE drafts SET state = ?1, closed_at = ?2, updated_at = ?2 WHERE id = ?3";
    this.database.run(query, state, Date.now(), id);
    this.database.run("DELETE FROM draft_conflicts WHERE draft = ?", id);
    this.#repository.refs.set(DRAFT_REFS + name, undefined);
    this.#closed.add(id);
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
    const id = this.database.number(
      `INSERT INTO drafts (name, author, base, base_version, version, base_file_count, file_count, base_byte_length,
                           byte_length, base_branch, base_commit, created_at, updated_at)
       VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?5, ?6, ?6, ?7, ?8, ?9, ?9) RETURNING id`,
      name,
      JSON.stringify({ user: { id: userId, ...author }, via }),
      ...this.#newBase(),
      Date.now(),
    );
    return this.withId(id);
  }

  /** A number for the saved files as they are now, and what a draft notes of them. */
  #newBase() {
    const { files, refs } = this.#repository;
    const { fileCount, byteLength } = files.usage();
    const base = this.database.number("UPDATE last_base SET last = last + 1 RETURNING last");
    return [
      base,
      files.manifestVersion(),
      fileCount,
      byteLength,
      refs.branch(),
      headOf(this.#repository) ?? null,
    ];
  }
}

export function requireAuthor({ name, author }: Draft, { userId, ownsProject }: Admission): void {
  if (author.user.id === userId || ownsProject) return;
  const message = `The draft ${name} is someone else's, and only they and the project's owners can change it. Use a draft with another name.`;
  throw new CallError("ROLE_REQUIRED", message, { role: "owner", draft: name });
}
