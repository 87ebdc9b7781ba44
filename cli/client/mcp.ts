import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import {
  CallToolResultSchema,
  ListToolsResultSchema,
  McpError,
  type Tool,
} from "@modelcontextprotocol/sdk/types.js";
import type * as z from "zod/mini";
import { VERSION } from "../../shared/base/version.ts";
import { CliError } from "../base/errors.ts";
import type { JsonObject } from "../base/json.ts";
import {
  connectionFailure,
  requestHeaders,
  type Endpoint,
  parseFailure,
  parseReply,
  type ToolCaller,
  withinRateLimit,
} from "./replies.ts";

export class McpClient implements ToolCaller {
  readonly #client = new Client({ name: "bondpad", version: VERSION });
  readonly #endpoint: Endpoint;

  constructor(endpoint: Endpoint) {
    this.#endpoint = endpoint;
  }

  connect(): Promise<void> {
    const transport = new StreamableHTTPClientTransport(new URL(`${this.#endpoint.url}/mcp`), {
      fetch: (url, init) => this.#fetch(url, init),
    });
    return this.#exchange(() => this.#client.connect(transport));
  }

  /** The tools that this connection may call, under their dotted names. */
  async tools(): Promise<Tool[]> {
    // The SDK's `listTools` would also compile a validator for every tool's result.
    const { tools } = await this.#exchange(() =>
      this.#client.request({ method: "tools/list" }, ListToolsResultSchema),
    );
    return tools.map((tool) => ({ ...tool, name: dottedName(tool.name) }));
  }

  call<T>(name: string, args: JsonObject, result: z.ZodMiniType<T>): Promise<T> {
    return this.#exchange(async () => {
      const params = { name, arguments: args };
      const reply = await this.#client.request({ method: "tools/call", params }, CallToolResultSchema);
      if (!reply.isError) return parseReply(reply.structuredContent, result, this.#endpoint);
      throw parseFailure(
        reply.content.find((block) => block.type === "text")?.text ?? "",
        200,
        this.#endpoint,
      );
    });
  }

  close(): Promise<void> {
    return this.#client.close();
  }

  #exchange<T>(send: () => Promise<T>): Promise<T> {
    return withinRateLimit(send).catch((error: unknown) => {
      throw error instanceof McpError ? new CliError(error.message) : error;
    });
  }

  /** Keeps the server's own explanation of a refused request, which the SDK would bury in its message. */
  async #fetch(url: string | URL, init?: RequestInit): Promise<Response> {
    const headers = {
      ...Object.fromEntries(new Headers(init?.headers)),
      ...(await requestHeaders(this.#endpoint)),
    };
    const response = await fetch(url, { ...init, headers }).catch((error: unknown) => {
      throw connectionFailure(error, this.#endpoint);
    });
    if (response.ok || init?.method !== "POST") return response;
    throw parseFailure(await response.text(), response.status, this.#endpoint);
  }
}

export const dottedName = (tool: string): string => tool.replaceAll("_", ".").replace(/^altifigence\./, "");
