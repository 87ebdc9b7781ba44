import { sha256 } from "../base/hash.ts";
import { KiB } from "../base/limits.ts";
import type { Work } from "../base/pacer.ts";
import { fileName } from "../base/paths.ts";
import type { FileChanges } from "../files/files.ts";
import type { Database } from "../storage/database.ts";
import { Tables } from "../storage/module.ts";
import type { ChangeAuthor } from "./author.ts";
import { type ChangeLog, KEPT_BYTES } from "./log.ts";

/** The least size that a file is counted as, which bounds the log's rows as well as its content. */
const ROW_BYTES = KiB;

const EMPTY = sha256("");

const SAVED_VERSIONS = "SELECT after FROM change_files WHERE change = ?1 AND after IS NOT NULL";

type OpenChange = { id: string; number: number; start: number; saves: number };
type Recording = { open?: OpenChange; unit: string | undefined };
type RenameEnd = { path: string; version: string; isNew: number };

/** Writes the change log: one change for all that a call or a terminal saves in one transaction. */
export class ChangeRecorder extends Tables {
  readonly #log: ChangeLog;
  #recording: Recording | undefined;
  /** The latest change that was logged with a `unit`, which further saves of that unit may join. */
  #lastUnit: { unit: string; id: string } | undefined;

  constructor(database: Database, log: ChangeLog) {
    super(database);
    this.#log = log;
  }

  /** Runs `work`, inside the caller's transaction, and logs what it saves. A shell's saves of one `unit` are joined. */
  *record<T>(author: ChangeAuthor, work: Work<T>, unit?: string): Work<T> {
    if (this.#recording) return yield* work;
    const recording: Recording = { unit };
    this.#recording = recording;
    try {
      const result = yield* work;
      if (recording.open) yield* this.#close(recording.open, author);
      if (unit && recording.open) this.#lastUnit = { unit, id: recording.open.id };
      return result;
    } finally {
      this.#recording = undefined;
    }
  }

  /** The ID of the change that is being made, once it has saved something. */
  currentId(): string | null {
    return this.#recording?.open?.id ?? null;
  }

  /** Keeps what these changes are about to replace. */
  keep(changes: FileChanges): void {
    if (!this.#recording) throw new TypeError("Files were saved outside a recorded change");
    const open = (this.#recording.open ??= this.#reopen(this.#recording.unit, changes) ?? {
      id: crypto.randomUUID(),
      ...this.#log.next(),
      saves: 0,
    });
    open.saves++;
    for (const [path, file] of changes) {
      this.database.run(
        `INSERT INTO change_files SELECT ?1, ?2, sha256, mode, ?3, ?4, NULL, blob_id
         FROM (SELECT 1) LEFT JOIN files ON path = +?2 LEFT JOIN blobs ON blobs.id = blob_id WHERE true
         ON CONFLICT DO UPDATE SET after = ?3, after_mode = ?4`,
        open.number,
        path,
        file?.version ?? null,
        file?.mode ?? null,
      );
    }
  }

  /**
   * Reopens the newest change if it belongs to this unit. A path that it already holds starts a new change,
   * so that the version in between is kept.
   */
  #reopen(unit: string | undefined, changes: FileChanges): OpenChange | undefined {
    if (unit === undefined || unit !== this.#lastUnit?.unit) return undefined;
    return this.database.find<OpenChange>(
      `DELETE FROM changes WHERE id = ? AND is_whole AND number = (SELECT max(number) FROM changes)
         AND NOT EXISTS (SELECT 1 FROM change_files WHERE change = number AND path IN (SELECT value FROM json_each(?)))
       RETURNING id, number, start, 0 AS steps`,
      this.#lastUnit.id,
      JSON.stringify([...changes.keys()]),
    );
  }

  *#close({ id, number, start, saves }: OpenChange, author: ChangeAuthor): Work<void> {
    const database = this.database;
    if (saves > 1) {
      const unchanged = "before IS after AND before_mode IS after_mode";
      database.run(`DELETE FROM change_files WHERE change = ? AND ${unchanged}`, number);
    }
    const { fileCount, staying, replaced } = database.one<
      Record<"fileCount" | "staying" | "replaced", number>
    >(
      `SELECT count(*) AS fileCount, total(before IN (${SAVED_VERSIONS})) AS staying,
         (SELECT total(byte_length) FROM blobs WHERE id IN (
           SELECT blob_id FROM change_files WHERE change = ?1 AND before NOT IN (${SAVED_VERSIONS}))) AS replaced
       FROM change_files WHERE change = ?1`,
      number,
    );
    if (fileCount === 0) return;
    if (saves > 1) yield;

    const isWhole = replaced <= KEPT_BYTES;
    const release = "UPDATE change_files SET blob_id = NULL WHERE change = ?1";
    if (!isWhole) database.run(release, number);
    // Content that only moved, or changed its mode, is still a saved file's.
    else if (staying > 0) database.run(`${release} AND before IN (${SAVED_VERSIONS})`, number);
    if (staying > 0) yield* this.#noteRenames(number);

    const end = start + Math.min(Math.max(isWhole ? replaced : 0, fileCount * ROW_BYTES), KEPT_BYTES);
    database.insert(
      "changes",
      number,
      id,
      Date.now(),
      JSON.stringify(author),
      fileCount,
      Number(isWhole),
      start,
      end,
    );
    this.#log.planExpiry();
  }

  /**
   * A removed and an added file count as a rename if only those two share their content, or their content and
   * name. Empty files must share their name.
   */
  *#noteRenames(number: number): Work<void> {
    yield;
    const ends = this.database.all<RenameEnd>(
      `SELECT path, coalesce(before, after) AS version, before IS NULL AS isNew FROM change_files
       WHERE change = ? AND (before IS NULL OR after IS NULL)`,
      number,
    );
    const groups = Map.groupBy(ends, ({ version }) => version)
      .values()
      .flatMap((alike) =>
        alike.length > 2 || alike[0]?.version === EMPTY
          ? Map.groupBy(alike, ({ path }) => fileName(path)).values()
          : [alike],
      );
    for (const group of groups) {
      const [gone, added] = [group.find(({ isNew }) => !isNew), group.find(({ isNew }) => isNew)];
      if (group.length !== 2 || !gone || !added) continue;
      const query = "UPDATE change_files SET renamed_to = ? WHERE change = ? AND path = +?";
      this.database.run(query, added.path, number, gone.path);
      yield;
    }
  }
}
