import { CallError, type Failure } from "../base/errors.ts";

export type Row = Record<string, SqlStorageValue>;
export type SqlParameter = SqlStorageValue | Uint8Array;

/** What a database needs of a Durable Object's storage. */
export interface Storage {
  sql: { exec<T extends Row>(query: string, ...parameters: SqlParameter[]): { toArray(): T[]; one(): T } };
  kv: { get(key: string): number | undefined; put(key: string, value: number): void };
  transactionSync<T>(work: () => T): T;
}

export const VERSION_KEY = "schemaVersion";
/** The version while a backup is being loaded. It is so high that a release which knows no backups refuses it too. */
export const LOADING = 1_000_000;
const MAX_REMEMBERED = 1000;

export const newerData = (): CallError =>
  new CallError(
    "UNAVAILABLE",
    "This data was written by a newer Bondpad. Upgrade the deployment to open it.",
  );

export const beingRestored = (): CallError =>
  new CallError(
    "UNAVAILABLE",
    "This organization is being restored from a backup. Wait for that, or have the operator start it again if it was cut short.",
    { reason: "restoring" },
  );

export const isBeingRestored = ({ details }: Pick<Failure, "details">): boolean =>
  details?.reason === "restoring";

/** A Durable Object's SQLite database. Opening it applies the migrations that it lacks. */
export class Database {
  readonly version: number;
  readonly #storage: Storage;
  readonly #sql: Storage["sql"];
  #writes = 0;
  #closed = false;

  /** `migrations[n]` takes the schema from version n to n + 1. A released one is never edited. */
  constructor(storage: Storage, migrations: string[]) {
    this.#storage = storage;
    this.#sql = storage.sql;
    this.version = migrations.length;
    const version = storage.kv.get(VERSION_KEY) ?? 0;
    if (version > migrations.length) throw version === LOADING ? beingRestored() : newerData();
    if (version === migrations.length) return;
    this.transaction(() => {
      for (const migration of migrations.slice(version)) this.run(migration);
      storage.kv.put(VERSION_KEY, migrations.length);
    });
  }

  static exists(storage: Storage): boolean {
    return storage.kv.get(VERSION_KEY) !== undefined;
  }

  /** Called before a restore replaces the tables, so that work still under way cannot touch the new ones. */
  close(): void {
    this.#closed = true;
    this.#writes++;
  }

  /** Rolls back if `work` throws. Transactions nest. */
  transaction<T>(work: () => T): T {
    try {
      return this.#storage.transactionSync(work);
    } finally {
      this.#writes++;
    }
  }

  /** Drops the remembered answers, after a transaction begun elsewhere that may have been rolled back. */
  forget(): void {
    this.#writes++;
  }

  run(query: string, ...parameters: SqlParameter[]): void {
    this.#execute(query, parameters);
  }

  all<T extends Row>(query: string, ...parameters: SqlParameter[]): T[] {
    return this.#execute<T>(query, parameters).toArray();
  }

  /** For a query that gives one row or none. */
  find<T extends Row>(query: string, ...parameters: SqlParameter[]): T | undefined {
    return this.all<T>(query, ...parameters)[0];
  }

  /** Whether a query gives any row. */
  has(query: string, ...parameters: SqlParameter[]): boolean {
    return this.all(query, ...parameters).length > 0;
  }

  /** The values of a query that has one column. */
  column<T extends SqlStorageValue>(query: string, ...parameters: SqlParameter[]): T[] {
    return this.all<Record<string, T>>(query, ...parameters).flatMap((row) => Object.values(row));
  }

  /** For a query that always gives one number, such as a count. */
  number(query: string, ...parameters: SqlParameter[]): number {
    return Number(Object.values(this.one(query, ...parameters))[0]);
  }

  /** Adds a row, whose values stand in the order of the table's columns. */
  insert(table: string, ...values: SqlParameter[]): void {
    this.run(`INSERT INTO ${table} VALUES (${values.map(() => "?").join()})`, ...values);
  }

  /** Like `insert`, but takes the place of a row with the same key. */
  replace(table: string, ...values: SqlParameter[]): void {
    this.run(`REPLACE INTO ${table} VALUES (${values.map(() => "?").join()})`, ...values);
  }

  hasTable(name: string): boolean {
    return this.has("SELECT 1 FROM sqlite_master WHERE name = ?", name);
  }

  /** For a query that always gives one row. */
  one<T extends Row>(query: string, ...parameters: SqlParameter[]): T {
    return this.#execute<T>(query, parameters).one();
  }

  /**
   * Keeps what `read` finds until the next write of any kind. Only this object writes to its database,
   * so a kept answer is never stale. For the rows that calls ask for again and again.
   */
  remember<Key extends string[], T>(read: (...key: Key) => T): (...key: Key) => T {
    const kept = new Map<string, { value: T }>();
    let keptAt = this.#writes;
    return (...key) => {
      if (keptAt !== this.#writes || kept.size > MAX_REMEMBERED) kept.clear();
      keptAt = this.#writes;
      const id = key.join(" ");
      const entry = kept.get(id) ?? { value: read(...key) };
      kept.set(id, entry);
      return entry.value;
    };
  }

  #execute<T extends Row>(query: string, parameters: SqlParameter[]) {
    if (this.#closed) throw beingRestored();
    if (!query.trimStart().startsWith("SELECT")) this.#writes++;
    return this.#sql.exec<T>(query, ...parameters);
  }
}
