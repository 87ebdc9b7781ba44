import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished } from "vitest";
import { post } from "./gateway.ts";

const identity = { name: "bondpad-tests", version: "1" };

async function connect(client, Transport, { origin, token }, route = "/mcp") {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  await client.connect(new Transport(new URL(origin + route), { requestInit }));
  onTestFinished(() => client.close());
  // A client checks results against output schemas only once it has listed the tools.
  await client.listTools();
  return client;
}

/** Both lines of the official SDK. */
export const officialClients = {
  "@modelcontextprotocol/sdk": (who, route) => connect(new SdkClient(identity), SdkTransport, who, route),
  "@modelcontextprotocol/client": (who, route) =>
    connect(
      new Client(identity, { versionNegotiation: { mode: "auto" } }),
      StreamableHTTPClientTransport,
      who,
      route,
    ),
};

export const mcpClient = officialClients["@modelcontextprotocol/sdk"];

/** What a client that shows only text blocks would see. */
export async function callTool(client, name, args) {
  return JSON.parse((await client.callTool({ name, arguments: args })).content[0].text);
}

/** One JSON-RPC request, as `curl` would send it. */
export function rpc({ origin, token }, method, params, { route = "/mcp", headers } = {}) {
  return post(origin + route, token, { jsonrpc: "2.0", id: 1, method, params }, headers);
}
