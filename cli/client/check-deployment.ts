// For `bondpad doctor`: whether the server answers, and whether something in front of it would stop its clients.
import * as z from "zod/mini";
import { SECOND } from "../../shared/base/limits.ts";
import { errorMessage } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { findServer } from "./find-server.ts";
import { USER_AGENT } from "./replies.ts";

export interface Check {
  name: string;
  ok: boolean;
  /** What was found, or how to get what was not. */
  detail: string;
}

const TIMEOUT = 5 * SECOND;
const health = z.object({ status: z.literal("ok"), version: z.string() });

/** Firewalls know Claude by the first word. The rest says who is really asking. */
const LIKE_CLAUDE = "Claude-User (bondpad doctor)";

export async function checkDeployment(): Promise<Check[]> {
  const failed = (detail: string) => [{ name: "Server", ok: false, detail }];
  let url: string | undefined;
  try {
    url = findServer().url;
    const reply = await fetch(`${url}/health`, { headers: USER_AGENT, signal: AbortSignal.timeout(TIMEOUT) });
    const body = tryParseJson(await reply.text());
    if (reply.status === 403 && body === undefined)
      return failed(
        `A firewall in front of ${url} refuses this program. At Cloudflare, turn off Browser Integrity Check and Bot Fight Mode for that host.`,
      );
    const server = { name: "Server", ok: true, detail: `${health.parse(body).version} (${url})` };
    return [server, await checkAssistants(url)];
  } catch (error) {
    return failed(
      url ? `Bondpad does not answer at ${url}. Start it, or correct BONDPAD_URL.` : errorMessage(error),
    );
  }
}

/** An assistant starts without a token, and needs Bondpad's own challenge to find the sign-in. */
async function checkAssistants(url: string): Promise<Check> {
  const name = "Access for assistants";
  const reply = await fetch(`${url}/mcp`, {
    method: "POST",
    headers: { "user-agent": LIKE_CLAUDE },
    redirect: "manual",
    signal: AbortSignal.timeout(TIMEOUT),
  }).catch(() => undefined);
  await reply?.body?.cancel();
  if (reply?.status === 401 && reply.headers.get("www-authenticate")?.includes("resource_metadata"))
    return {
      name,
      ok: true,
      detail: "Claude's user agent reaches /mcp. A rule by address would not show here.",
    };
  const got = reply ? `HTTP ${reply.status}` : "no answer";
  return {
    name,
    ok: false,
    detail: `Claude's user agent gets ${got} at /mcp, without Bondpad's challenge. Let it through the firewall: at Cloudflare, turn off "Block AI bots" for that host.`,
  };
}
