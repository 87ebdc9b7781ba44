import { CallError } from "../errors.ts";

type Row = Record<string, SqlStorageValue>;
type Parameter = SqlStorageValue | Uint8Array;

const VERSION_KEY = "schemaVersion";

/** A Durable Object's SQLite database. Opening it applies the migrations that it lacks. */
export class Database {
  readonly #storage: DurableObjectStorage;
  readonly #sql: SqlStorage;

  /** `migrations[n]` takes the schema from version n to n + 1. A released one is never edited. */
  constructor(storage: DurableObjectStorage, migrations: string[]) {
    this.#storage = storage;
    this.#sql = storage.sql;
    const version = storage.kv.get<number>(VERSION_KEY) ?? 0;
    if (version > migrations.length) {
      throw new CallError(
        "UNAVAILABLE",
        "This data was written by a newer Bondpad. Upgrade the deployment to open it.",
      );
    }
    if (version === migrations.length) return;
    this.transaction(() => {
      for (const migration of migrations.slice(version)) this.run(migration);
      storage.kv.put(VERSION_KEY, migrations.length);
    });
  }

  static exists(storage: DurableObjectStorage): boolean {
    return storage.kv.get(VERSION_KEY) !== undefined;
  }

  /** Rolls back if `work` throws. Transactions nest. */
  transaction<T>(work: () => T): T {
    return this.#storage.transactionSync(work);
  }

  run(query: string, ...parameters: Parameter[]): void {
    this.#sql.exec(query, ...parameters);
  }

  all<T extends Row>(query: string, ...parameters: Parameter[]): T[] {
    return this.#sql.exec<T>(query, ...parameters).toArray();
  }

  /** For a query that gives one row or none. */
  find<T extends Row>(query: string, ...parameters: Parameter[]): T | undefined {
    return this.all<T>(query, ...parameters)[0];
  }

  /** For a query that always gives one row. */
  one<T extends Row>(query: string, ...parameters: Parameter[]): T {
    return this.#sql.exec<T>(query, ...parameters).one();
  }
}
