import { DatabaseSync } from "node:sqlite";

const SQLITE_BUSY = 5;

/**
 * Locks a file against other processes, or gives undefined if one still holds it after `timeout`.
 * SQLite is Node's only way to a lock that the system itself releases, so none is left stale by `kill -9`.
 */
export function takeLock(file: string, timeout: number): { close(): void } | undefined {
  const lock = new DatabaseSync(file, { timeout });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if (error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY) return undefined;
    throw error;
  }
}
