import { join } from "node:path";
import { SECOND } from "../../shared/base/limits.ts";
import { CliError } from "../base/errors.ts";
import { takeLock } from "../base/lock.ts";
import { runningServers } from "../client/registry.ts";

/** Claims a data folder until this process ends. */
export function lockDataFolder(dataFolder: string): void {
  // The wait lets a server that is stopping finish.
  const lock = takeLock(join(dataFolder, "serve.lock"), 2 * SECOND);
  if (!lock) {
    const other = runningServers().find((server) => server.dataFolder === dataFolder);
    throw new CliError(
      `Another \`bondpad serve\`${other ? ` (process ${other.pid}, at ${other.url})` : ""} is using ${dataFolder}. ` +
        "Stop it, or give this one its own folder with --data.",
    );
  }
  // The listener also keeps the connection from being collected.
  process.once("exit", () => lock.close());
}
