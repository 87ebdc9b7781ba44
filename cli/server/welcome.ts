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
  const bondpad = { type: "http", url: `${url}/mcp/assist`, headers: { Authorization: `Bearer ${token}` } };
  const facts = table([
    ["  MCP, for a chat", `${url}/mcp/assist`],
    ["  MCP, read only", `${url}/mcp/read`],
    ["  MCP, edit and run", `${url}/mcp/execute`],
    ["  MCP, browse only", `${url}/mcp/plugin`],
    ["  MCP, every tool", `${url}/mcp`],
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
    "To let an assistant find, fix, test and submit drafts, paste this into its MCP configuration:",
    JSON.stringify({ mcpServers: { bondpad } }, null, 2),
    `Try \`${program} call projects.list\` in another terminal. Ctrl-C stops the server.`,
  ].join("\n\n");
}
