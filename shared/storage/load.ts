import { CallError } from "../base/errors.ts";
import { LOADING, newerData, type Storage, VERSION_KEY } from "./database.ts";
import { BACKUP_TABLES, COLUMNS, fromCell, OWN_TABLES, type TableRows } from "./rows.ts";

export interface LoadStart {
  restoreId: string;
  /** The schema version that the backup was made with. */
  schemaVersion: number;
}

export const restoreReplaced = (): CallError =>
  new CallError("OPERATION_CONFLICT", "This restore has ended, or another took its place. Start it again.");

/**
 * Fills a database from a backup. The rows go into the schema that they came from, without its triggers,
 * whose work they already show. Until `finish` the database cannot be opened, however often its object restarts.
 */
export class Load {
  readonly #storage: Storage;
  readonly #migrations: string[];

  constructor(storage: Storage, migrations: string[]) {
    this.#storage = storage;
    this.#migrations = migrations;
  }

  isUnderWay(): boolean {
    return this.#storage.kv.get(VERSION_KEY) === LOADING;
  }

  /** Empties the database. `save` can first copy what must last into tables named `restore_…`. */
  begin({ restoreId, schemaVersion }: LoadStart, save?: string): void {
    const { sql, kv } = this.#storage;
    const current = this.isUnderWay() ? 0 : (kv.get(VERSION_KEY) ?? 0);
    if (Math.max(current, schemaVersion) > this.#migrations.length) throw newerData();
    this.#storage.transactionSync(() => {
      if (save) sql.exec(save);
      this.#dropTriggers();
      const copies = this.#names(BACKUP_TABLES);
      for (const name of [...copies, ...this.#names(OWN_TABLES).toReversed()]) sql.exec(`DROP TABLE ${name}`);

      for (const migration of this.#migrations.slice(0, schemaVersion)) sql.exec(migration);
      const triggers = this.#dropTriggers();
      for (const name of this.#names(OWN_TABLES)) sql.exec(`DELETE FROM ${name}`);
      sql.exec("DROP TABLE IF EXISTS restore_state");
      sql.exec("CREATE TABLE restore_state (id TEXT, version INTEGER, triggers TEXT)");
      sql.exec("INSERT INTO restore_state VALUES (?, ?, ?)", restoreId, schemaVersion, triggers.join(";"));
      kv.put(VERSION_KEY, LOADING);
    });
  }

  write(restoreId: string, tables: TableRows[]): void {
    this.#state(restoreId);
    const known = this.#names(OWN_TABLES);
    this.#storage.transactionSync(() => {
      for (const { table, columns, rows } of tables) {
        if (!known.includes(table) || this.#names(COLUMNS, table).join() !== columns.join())
          throw invalidBackup("has a table that its schema version lacks");
        const insert = `INSERT INTO ${table} VALUES (${columns.map(() => "?").join()})`;
        for (const row of rows) this.#storage.sql.exec(insert, ...row.map(fromCell));
      }
    });
  }

  /** Checks that every row arrived. `adjust` opens the database, which migrates it, in the same transaction. */
  finish<T>(restoreId: string, rowCount: number, adjust: () => T): T {
    const { sql, kv } = this.#storage;
    const { version, triggers } = this.#state(restoreId);
    const stored = this.#names(OWN_TABLES)
      .map((table) => sql.exec<{ count: number }>(`SELECT count(*) AS count FROM ${table}`).one().count)
      .reduce((sum, count) => sum + count, 0);
    if (stored !== rowCount) throw invalidBackup(`has ${rowCount} rows here, but ${stored} were stored`);
    return this.#storage.transactionSync(() => {
      sql.exec(`${triggers}; DROP TABLE restore_state`);
      kv.put(VERSION_KEY, version);
      return adjust();
    });
  }

  #state(restoreId: string) {
    type State = { version: number; triggers: string };
    const query = "SELECT version, triggers FROM restore_state WHERE id = ?";
    const [state] = this.isUnderWay() ? this.#storage.sql.exec<State>(query, restoreId).toArray() : [];
    if (!state) throw restoreReplaced();
    return state;
  }

  /** Drops every trigger, and gives the statements that create them again. */
  #dropTriggers(): string[] {
    const { sql } = this.#storage;
    const query = "SELECT name, sql FROM sqlite_master WHERE type = 'trigger' ORDER BY rowid";
    const triggers = sql.exec<{ name: string; sql: string }>(query).toArray();
    for (const { name } of triggers) sql.exec(`DROP TRIGGER ${name}`);
    return triggers.map((trigger) => trigger.sql);
  }

  #names(query: string, ...parameters: string[]): string[] {
    const rows = this.#storage.sql.exec<{ name: string }>(query, ...parameters).toArray();
    return rows.map(({ name }) => name);
  }
}

const invalidBackup = (cause: string) =>
  new CallError("INVALID_ARGUMENT", `The backup ${cause}. Restore it again, or use another one.`);
