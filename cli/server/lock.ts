import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { SECOND } from "../../shared/limits.ts";
import { CliError } from "../errors.ts";
import { runningServers } from "./registry.ts";

const SQLITE_BUSY = 5;

/**
 * Claims a data folder until this process ends. SQLite is Node's only way to a lock that the system
 * itself releases, so none is left stale by `kill -9`.
 */
export function lockDataFolder(dataFolder: string): void {
  // The wait lets a server that is stopping finish.
  const lock = new DatabaseSync(join(dataFolder, "serve.lock"), { timeout: 2 * SECOND });
  try {
    lock.exec("PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
  } catch (error) {
    if (!(error instanceof Error && "errcode" in error && error.errcode === SQLITE_BUSY)) throw error;
    const other = runningServers().find((server) => server.dataFolder === dataFolder);
    throw new CliError(
      `Another \`bondpad serve\`${other ? ` (process ${other.pid}, at ${other.url})` : ""} is using ${dataFolder}. ` +
        "Stop it, or give this one its own folder with --data.",
    );
  }
  // The listener also keeps the connection from being collected.
  process.once("exit", () => lock.close());
}
