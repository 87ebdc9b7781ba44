import { CliError } from "../base/errors.ts";
import { readDataFile } from "./data-file.ts";
import { type LocalServer, runningServers } from "./registry.ts";
import type { Endpoint } from "./replies.ts";
import { accessTokens, type Login, logInAgain, readLogin } from "./saved-login.ts";

const CREDENTIAL_VARIABLES = {
  token: "BONDPAD_TOKEN",
  adminToken: "BONDPAD_ADMIN_TOKEN",
  secret: "BONDPAD_SECRET",
};

const WAY_TO_GET = {
  token: (url: string) => `Set BONDPAD_TOKEN, or run \`bondpad login ${url}\`.`,
  adminToken: (url: string) => `Set BONDPAD_ADMIN_TOKEN to an admin token from ${url}/console/devices.`,
  secret: () => "Set BONDPAD_SECRET.",
};

export interface Server {
  url: string;
  /** Set when the server is a `bondpad serve` of this user. */
  local?: LocalServer;
  /** Set when this user has logged in to it. */
  login?: Login;
}

/** The server that BONDPAD_URL names, else that of the saved login, else the local one that started last. */
export function findServer(): Server {
  const servers = runningServers();
  const login = readLogin();
  const named = process.env.BONDPAD_URL;
  const url = named ? parseServerUrl(named, "BONDPAD_URL") : (login?.url ?? servers[0]?.url);
  const limit = named && limitOf(named);
  if (limit && (limit !== login?.limitedTo || process.env.BONDPAD_TOKEN)) {
    throw new CliError(
      `BONDPAD_URL cannot limit a command to a profile, groups or a project: only a token or a login can. Set it to ${url} and use a token with those limits, or run \`bondpad login\` with BONDPAD_TOKEN unset.`,
    );
  }
  if (url) {
    const local = servers.find((server) => server.url === url);
    return { url, local, login: login?.url === url ? login : undefined };
  }
  throw new CliError(
    "No server is running. Start one with `bondpad serve`, log in to one with `bondpad login URL`, or name one in BONDPAD_URL and BONDPAD_TOKEN.",
  );
}

/** A server with a credential: the environment's, else the login's, else the one that a local server keeps. */
export function authorize(
  { url, local, login }: Server,
  credential: keyof typeof CREDENTIAL_VARIABLES,
): Endpoint {
  const variable = CREDENTIAL_VARIABLES[credential];
  const given = process.env[variable]?.trim();
  if (given) {
    // An HTTP library's own complaint might quote the value.
    if (/[^ -~]/.test(given))
      throw new CliError(`${variable} holds a character that no token has. Copy it again.`);
    return { url, token: given, tokenAdvice: `Check that ${variable} is current, and meant for ${url}.` };
  }
  if (login && credential === "token")
    return { url, token: accessTokens(login), tokenAdvice: logInAgain(login) };
  const stored = local && readDataFile(local.dataFolder)[credential];
  if (!stored) throw new CliError(`${url} needs a credential. ${WAY_TO_GET[credential](url)}`);
  return {
    url,
    token: stored,
    tokenAdvice: `Restart \`bondpad serve\` to renew its tokens, or set ${variable}.`,
  };
}

export function parseServerUrl(text: string, source: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new CliError(`${source} is not an HTTP address. Write it as in http://127.0.0.1:8787.`);
}

/** The address in one spelling, if it is an MCP address that opens less than the whole server. */
export function limitOf(address: string): string | undefined {
  const { origin, pathname, search } = new URL(address);
  const path = pathname.replace(/\/+$/, "");
  return path.startsWith("/mcp/") || search ? origin + (path || "/mcp") + search : undefined;
}
