import { DatabaseSync, type SQLOutputValue, type StatementSync } from "node:sqlite";
import { SECOND } from "../../shared/base/limits.ts";
import type { Row, SqlParameter, Storage } from "../../shared/storage/database.ts";

/** What `Database` needs, in a file that several `bondpad mcp` processes may have open. */
export function openSqlite(file: string): Storage {
  const database = new DatabaseSync(file);
  database.exec(
    `PRAGMA busy_timeout = ${30 * SECOND}; PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL`,
  );
  const statements = new Map<string, StatementSync>();
  let depth = 0;

  /** As on workerd, the caller vouches for the columns of its query. */
  function rowsOf<T extends Row>(query: string, parameters: SqlParameter[]): T[];
  function rowsOf(query: string, parameters: SqlParameter[]): Row[] {
    if (parameters.length === 0 && query.includes(";")) {
      database.exec(query);
      return [];
    }
    // Not every Node that Bondpad runs on binds `?1` by position.
    const bound: SqlParameter[] = [];
    const plain = query.replaceAll(/\?(\d*)/g, (_, number: string) => {
      bound.push(parameters[number ? Number(number) - 1 : bound.length] ?? null);
      return "?";
    });
    const statement = statements.get(plain) ?? database.prepare(plain);
    statements.set(plain, statement);
    return statement
      .all(...bound.map((value) => (value instanceof ArrayBuffer ? new Uint8Array(value) : value)))
      .map((row) => Object.fromEntries(Object.entries(row).map(([name, value]) => [name, column(value)])));
  }

  return {
    sql: {
      exec<T extends Row>(query: string, ...parameters: SqlParameter[]) {
        const rows = rowsOf<T>(query, parameters);
        const one = () => {
          if (rows[0]) return rows[0];
          throw new Error("A query gave no row");
        };
        return { toArray: () => rows, one };
      },
    },
    // The schema's version is all that `Database` keeps here.
    kv: {
      get: () => rowsOf<{ user_version: number }>("PRAGMA user_version", [])[0]?.user_version,
      put: (_, version) => database.exec(`PRAGMA user_version = ${version}`),
    },
    transactionSync(work) {
      const outermost = depth === 0;
      // Taking the lock at once also makes the processes' changes to the folder wait for each other.
      database.exec(outermost ? "BEGIN IMMEDIATE" : "SAVEPOINT inner_work");
      depth++;
      try {
        const result = work();
        database.exec(outermost ? "COMMIT" : "RELEASE inner_work");
        return result;
      } catch (error) {
        if (database.isTransaction)
          database.exec(outermost ? "ROLLBACK" : "ROLLBACK TO inner_work; RELEASE inner_work");
        throw error;
      } finally {
        depth--;
      }
    },
  };
}

function column(value: SQLOutputValue): SqlStorageValue {
  if (typeof value === "bigint") return Number(value);
  return value instanceof Uint8Array ? new Uint8Array(value).buffer : value;
}
