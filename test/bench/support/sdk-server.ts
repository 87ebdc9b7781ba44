// The baseline: the SDK's documented stateless server, with tools that do nothing and no authentication.
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

// Built once, so that a request pays only for what the pattern demands. There are no output schemas,
// which would make it slower.
const tools = Array.from({ length: 65 }, (_, index) => ({
  name: `tool_${index}`,
  description:
    "Do nothing with a saved file, a chunk at a time. Keep project, path and encoding, and pass nextOffset as offset until it is null.",
  inputSchema: z.object({
    projectId: z.string(),
    path: z.string().min(1).max(1024),
    offset: z.int().min(0).max(16_777_216).default(0),
    encoding: z.enum(["utf-8", "base64"]).default("utf-8"),
    operationId: z.string().optional(),
  }),
}));

const doNothing = () => ({ content: [{ type: "text", text: "done" }] });

const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "baseline", version: "1" });
  for (const { name, ...definition } of tools) server.registerTool(name, definition, doNothing);
  return server;
});

export default { fetch: (request) => handler.fetch(request) };

// It starts with the gateway's bindings, which name these classes.
export class Organization {}
export class Workspace {}
export class Directory {}
