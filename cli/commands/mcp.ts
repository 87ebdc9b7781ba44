import { realpathSync, statSync } from "node:fs";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { formatBytes, MAX_REQUEST_BYTES } from "../../shared/base/limits.ts";
import { mcpServer } from "../../shared/edge/mcp/server.ts";
import { CliError } from "../base/errors.ts";
import { say } from "../base/terminal.ts";
import { type LocalOptions, LocalService } from "../local/service.ts";
import { openToolFolders } from "../runner/sandbox/tool-folders.ts";

/** A longer line ends the connection. Twice the request limit lets a call that is too large get a proper error. */
const MAX_MESSAGE_BYTES = 2 * MAX_REQUEST_BYTES;

/** Standard output carries only the protocol. */
export function mcp(dir: string, options: LocalOptions & { tools?: string[] }): void {
  if (!statSync(dir, { throwIfNoEntry: false })?.isDirectory())
    throw new CliError(`${dir} is not a folder. Give the folder of your design.`);
  const toolFolders = options.tools && openToolFolders(options.tools);
  const service = new LocalService(realpathSync.native(dir), { ...options, toolFolders });
  serveStdio(() => mcpServer(service), {
    transport: new StdioServerTransport(process.stdin, process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES }),
    // An error's message can quote what was sent.
    onerror: ({ name }) =>
      say(`bondpad: a message was not JSON-RPC, or was over ${formatBytes(MAX_MESSAGE_BYTES)} (${name}).`),
  });

  // A handler runs between calls, so a signal never cuts a change in two.
  const stop = () => void service.close().finally(() => process.exit());
  process.once("SIGINT", stop).once("SIGTERM", stop);
  process.stdin.once("end", () => void service.close());
}
