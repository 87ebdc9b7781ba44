import { McpServer } from "@modelcontextprotocol/server";
import type { Outcome } from "../../base/errors.ts";
import type { JsonObject } from "../../base/json.ts";
import { VERSION } from "../../base/version.ts";
import type { ListedTool } from "./listing.ts";
import { getPrompt, listPrompts, type Reach } from "./prompts.ts";
import { toolResult } from "./result.ts";
import { serveViews, type ViewPages } from "./views.ts";

export interface ToolService {
  instructions: string;
  list(): Omit<ListedTool, "securitySchemes" | "_meta">[];
  /** Decides which prompts are offered. */
  reach(): Reach;
  call(name: string, args: unknown): Promise<Outcome<JsonObject>>;
  /** Only a gateway has views. */
  viewPages?: ViewPages;
}

export const SERVER_INFO = { name: "bondpad", title: "Bondpad", version: VERSION };

/** The SDK serves the protocol. Tools are dispatched, not registered, so a request pays for one tool only. */
export function mcpServer(service: ToolService): McpServer {
  const mcp = new McpServer(SERVER_INFO, { instructions: service.instructions });
  mcp.server.registerCapabilities({ tools: {}, prompts: {} });
  mcp.server.setRequestHandler("tools/list", () => ({ tools: service.list() }));
  mcp.server.setRequestHandler("tools/call", async ({ params }) =>
    toolResult(await service.call(params.name, params.arguments)),
  );
  mcp.server.setRequestHandler("prompts/list", () => ({ prompts: listPrompts(service.reach()) }));
  mcp.server.setRequestHandler("prompts/get", ({ params }) =>
    getPrompt(service.reach(), params.name, params.arguments),
  );
  if (service.viewPages) serveViews(mcp, service.viewPages);
  return mcp;
}
