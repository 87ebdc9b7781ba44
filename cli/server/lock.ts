import { join } from "node:path";
import { SECOND } from "../../shared/limits.ts";
import { CliError } from "../errors.ts";
import { takeLock } from "../lock.ts";
import { runningServers } from "./registry.ts";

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
