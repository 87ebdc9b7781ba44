import { CallError } from "../../base/errors.ts";
import type { Admission } from "../../call/messages.ts";
import type { FileChanges, FileEntry, Files } from "../../files/files.ts";
import { DRAFT_REFS } from "../../git/objects/names.ts";
import { headOf, type Repository } from "../../git/objects/repository.ts";
import type { Blobs } from "../../storage/blobs.ts";
import type { Database } from "../../storage/database.ts";
import { overQuota, type Quota, type Usage } from "../../storage/quota.ts";
import type { ClosedDrafts } from "./closed.ts";
import { type Draft, draftAuthorOf } from "./draft.ts";
import { DraftFiles, notBegun } from "./draft-files.ts";
import { LeftConflicts } from "./left-conflicts.ts";
import { DraftLookup, requireAuthor } from "./lookup.ts";
import { Merges } from "./merges.ts";

export const MAX_OPEN_DRAFTS = 100;

/** A row serves the drafts whose base comes after the path's previous row, and no later than its own. */
const UNUSED_BASE_FILES = `
  DELETE FROM base_files AS kept WHERE NOT EXISTS (
    SELECT 1 FROM drafts WHERE closed_at IS NULL AND base <= kept.base
      AND base > (SELECT coalesce(max(base), 0) FROM base_files WHERE path = kept.path AND base < kept.base))`;

/** Takes a draft from its first change to its closing. */
export class Drafts extends DraftLookup {
  readonly merges: Merges;
  readonly conflicts: LeftConflicts;
  readonly #closed: ClosedDrafts;
  readonly #blobs: Blobs;
  readonly #repository: Repository;

  constructor(database: Database, blobs: Blobs, repository: Repository, closed: ClosedDrafts) {
    super(database);
    this.conflicts = new LeftConflicts(database);
    this.merges = new Merges(database);
    this.#closed = closed;
    this.#blobs = blobs;
    this.#repository = repository;
  }

  gitIdOf({ version }: FileEntry): string {
    return this.#blobs.gitIdOf(version);
  }

  filesOf({ id }: Draft): DraftFiles {
    return new DraftFiles(this.database, this.#blobs, this.#repository.files, () => this.withId(id));
  }

  /** The files that a change in this draft goes to. It creates the draft, unless the change is a dry run. */
  filesToChange(name: string, principal: Admission, quota: Quota, dryRun = false): Files {
    const found = this.named(name);
    const open = found?.closedAt === null ? found : undefined;
    if (!open) this.#requireRoom();
    const saved = this.#repository.files;
    if (!open && dryRun) return new DraftFiles(this.database, this.#blobs, saved, () => notBegun(saved));
    const draft = open ?? this.#create(name, principal);
    requireAuthor(draft, principal);
    return this.#changeableFilesOf(draft, quota, principal);
  }

  #changeableFilesOf({ id }: Draft, quota: Quota, editor?: Admission): DraftFiles {
    const saved = this.#repository.files;
    const used = () => saved.usage().byteLength + quota.bytesBesideFiles();
    const before = used();
    const afterChange = () => {
      if (used() > Math.max(quota.byteLength, before)) throw overQuota(quota, used());
      if (editor) this.#addEditor(this.withId(id), editor);
    };
    return new DraftFiles(this.database, this.#blobs, saved, () => this.withId(id), afterChange);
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

  /** Makes the saved files its base. `changes` are from there, and name every path that it has changed so far. */
  rebase(draft: Draft, changes: FileChanges, usage: Usage, quota: Quota): void {
    const query = `UPDATE drafts SET base = ?, base_version = ?, base_file_count = ?, base_byte_length = ?,
                   base_branch = ?, base_commit = ? WHERE id = ?`;
    this.database.run(query, ...this.#newBase(), draft.id);
    this.#changeableFilesOf(draft, quota).commit(changes, usage);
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

  #addEditor({ id, author, editors }: Draft, principal: Admission): void {
    const isKnown = [author, ...editors].some(
      ({ user, via }) => user.id === principal.userId && via === principal.via,
    );
    if (isKnown) return;
    const all = JSON.stringify([...editors, draftAuthorOf(principal)]);
    this.database.run("UPDATE drafts SET editors = ? WHERE id = ?", all, id);
  }

  #requireRoom(): void {
    if (this.database.number("SELECT count(*) FROM drafts WHERE closed_at IS NULL") >= MAX_OPEN_DRAFTS) {
      const message = `A project can have ${MAX_OPEN_DRAFTS} open drafts. Merge or discard one, or use one of your own.`;
      throw new CallError("COMPLEXITY_LIMIT_EXCEEDED", message);
    }
  }

  #create(name: string, principal: Admission): Draft {
    const id = this.database.number(
      `INSERT INTO drafts (name, author, base, base_version, version, base_file_count, file_count, base_byte_length,
                           byte_length, base_branch, base_commit, created_at, updated_at)
       VALUES (?1, ?2, ?3, ?4, ?4, ?5, ?5, ?6, ?6, ?7, ?8, ?9, ?9) RETURNING id`,
      name,
      JSON.stringify(draftAuthorOf(principal)),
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
