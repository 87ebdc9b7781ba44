import type { Hono } from "hono";
import { httpPath, type Tool, type UngroupedTool } from "../../call/tool.ts";
import { serveAction } from "./api-call.ts";
import { type EdgeEnv, edgeHandler } from "./edge.ts";

/** A stateless handler for one group's HTTP routes, which also tells the catalog its tools. */
export type ToolGroup = Hono<EdgeEnv> & { tools: Tool[] };

export function defineGroup(group: string, definitions: UngroupedTool[]): ToolGroup {
  const tools = definitions.map((tool) => ({ ...tool, group }));
  const handler = edgeHandler();
  for (const tool of tools) handler.all(httpPath(tool), (c) => serveAction(c, tool, "tools"));
  return Object.assign(handler, { tools });
}
