import { table } from "../base/terminal.ts";

export interface Welcome {
  url: string;
  token: string;
  signInUrl: string;
  projectId: string | null;
  cloneUrl: string | null;
  dataFolder: string;
}

/** What a person needs to connect a first client. */
export function welcome({ url, token, signInUrl, projectId, cloneUrl, dataFolder }: Welcome): string {
  const bondpad = { type: "http", url: `${url}/mcp`, headers: { Authorization: `Bearer ${token}` } };
  const facts = table([
    ["  MCP, every tool", `${url}/mcp`],
    ["  MCP, read only", `${url}/mcp/read`],
    ["  MCP, edit and run", `${url}/mcp/execute`],
    ["  ChatGPT plugin", `${url}/mcp/plugin`],
    ["  HTTP API", `${url}/api/openapi.json`],
    ["  Token", token],
    ...(projectId ? [["  Project", projectId]] : []),
    ...(cloneUrl ? [["  Git clone", `${cloneUrl} (the token is the password)`]] : []),
    ["  Data", dataFolder],
  ]);
  const program = process.env.npm_lifecycle_event === "start" ? "npm run -s bondpad --" : "bondpad";
  return [
    `Bondpad is running at ${url}`,
    facts,
    `Sign in to the console with this link, which works once:\n\n  ${signInUrl}`,
    "To connect an MCP client, paste this into its configuration:",
    JSON.stringify({ mcpServers: { bondpad } }, null, 2),
    `Try \`${program} call projects.list\` in another terminal. Ctrl-C stops the server.`,
  ].join("\n\n");
}
