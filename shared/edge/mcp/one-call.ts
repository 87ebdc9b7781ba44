// Nearly every request is one ordinary tool call, for which a lighter server will do.
import { McpServer, type Transport } from "@modelcontextprotocol/server";
import { isObject, type JsonObject } from "../../base/json.ts";
import { toolResult } from "./result.ts";
import { SERVER_INFO, type ToolService } from "./server.ts";

export interface PlainCall {
  name: string;
  args: JsonObject;
  meta: JsonObject;
}

/** Undefined for any other message, and for a call with more in it, which the full server judges. */
export function plainCall(message: unknown): PlainCall | undefined {
  if (!isObject(message) || message.method !== "tools/call" || !isObject(message.params)) return undefined;
  const { name, arguments: args, _meta: meta = {}, ...others } = message.params;
  const isPlain = typeof name === "string" && isObject(args) && isObject(meta);
  return isPlain && Object.keys(others).length === 0 ? { name, args, meta } : undefined;
}

/** The SDK still checks the envelope and the headers, and writes the reply. */
export class OneCallServer extends McpServer {
  constructor(service: ToolService, { name, args }: PlainCall) {
    super(SERVER_INFO);
    // A named handler would have the call's shape checked twice more, and the result's once: 4% of a call.
    this.server.fallbackRequestHandler = async () => toolResult(await service.call(name, args));
  }

  /** The server is dropped with its request. Closing it, with an unused error and abort, took 6% of a call. */
  override async connect(transport: Transport): Promise<void> {
    await super.connect(transport);
    transport.onclose = undefined;
  }
}
