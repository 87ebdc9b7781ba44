import { CliError } from "../errors.ts";
import { readDataFile } from "../server/data-file.ts";
import { type LocalServer, runningServers } from "../server/registry.ts";
import type { Endpoint } from "./replies.ts";

const CREDENTIAL_VARIABLES = {
  token: "BONDPAD_TOKEN",
  adminToken: "BONDPAD_ADMIN_TOKEN",
  secret: "BONDPAD_SECRET",
};

export interface Server {
  url: string;
  /** Set when the server is a `bondpad serve` of this user. */
  local?: LocalServer;
}

/** The server that BONDPAD_URL names, else the local one that started last. */
export function findServer(): Server {
  const servers = runningServers();
  if (process.env.BONDPAD_URL) {
    const url = parseServerUrl(process.env.BONDPAD_URL);
    return { url, local: servers.find((server) => server.url === url) };
  }
  const [local] = servers;
  if (local) return { url: local.url, local };
  throw new CliError(
    "No server is running. Start one with `bondpad serve`, or name one in BONDPAD_URL and BONDPAD_TOKEN.",
  );
}

/** A server with a credential: the environment's, else the one that a local server keeps. */
export function authorize({ url, local }: Server, credential: keyof typeof CREDENTIAL_VARIABLES): Endpoint {
  const variable = CREDENTIAL_VARIABLES[credential];
  const given = process.env[variable]?.trim();
  if (given) {
    // An HTTP library's own complaint might quote the value.
    if (/[^ -~]/.test(given))
      throw new CliError(`${variable} holds a character that no token has. Copy it again.`);
    return { url, token: given, tokenAdvice: `Check that ${variable} is current, and meant for ${url}.` };
  }
  const stored = local && readDataFile(local.dataFolder)[credential];
  if (!stored) throw new CliError(`${url} needs a credential. Set ${variable}.`);
  return {
    url,
    token: stored,
    tokenAdvice: `Restart \`bondpad serve\` to renew its tokens, or set ${variable}.`,
  };
}

function parseServerUrl(text: string): string {
  const url = URL.parse(text);
  if (url && /^https?:$/.test(url.protocol)) return url.origin;
  throw new CliError("BONDPAD_URL is not an HTTP address. Write it as in http://127.0.0.1:8787.");
}
