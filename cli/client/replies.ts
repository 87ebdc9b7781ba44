// What the HTTP and MCP clients share: reading a reply, and explaining a failure.
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod/mini";
import { SECOND } from "../../shared/base/limits.ts";
import { VERSION } from "../../shared/base/version.ts";
import { CliError, errorCode, errorMessage, isRefusal, ServerError } from "../base/errors.ts";
import { JsonObject, tryParseJson } from "../base/json.ts";
import { say } from "../base/terminal.ts";

export interface Endpoint {
  url: string;
  /** A function, for a token that is renewed while a command runs. */
  token?: string | (() => Promise<string>);
  /** What to do if the server refuses the token. */
  tokenAdvice?: string;
  /** False for a caller that holds a lease, which a wait could outlast. */
  waitsWhenLimited?: boolean;
}

/** Cloudflare's Browser Integrity Check, which is on by default, challenges a request that names no agent. */
export const USER_AGENT = { "user-agent": `Bondpad/${VERSION}` };

export async function requestHeaders({ token }: Endpoint): Promise<Record<string, string>> {
  if (!token) return USER_AGENT;
  return { ...USER_AGENT, authorization: `Bearer ${typeof token === "string" ? token : await token()}` };
}

export interface ToolCaller {
  call<T>(tool: string, args: JsonObject, result: z.ZodMiniType<T>): Promise<T>;
}

/** Each page of a list tool that takes its cursor as `after`. */
export async function* pagesOf<Page extends { nextCursor: string | null }>(
  client: ToolCaller,
  tool: string,
  args: JsonObject,
  schema: z.ZodMiniType<Page>,
): AsyncGenerator<Page> {
  let after: string | null = null;
  do {
    const page: Page = await client.call(tool, { ...args, after }, schema);
    yield page;
    after = page.nextCursor;
  } while (after !== null);
}

const ErrorReply = z.object({
  error: z.looseObject({
    code: z.string(),
    message: z.string(),
    applied: z.optional(z.string()),
    details: z.optional(JsonObject),
  }),
});

export function parseReply<T>(reply: unknown, schema: z.ZodMiniType<T>, { url }: Endpoint): T {
  const parsed = schema.safeParse(reply);
  if (parsed.success) return parsed.data;
  throw new CliError(`${url} sent an unexpected reply. Check that it is a Bondpad server of this version.`);
}

export function parseFailure(body: string, status: number, endpoint: Endpoint): CliError {
  const reply = ErrorReply.safeParse(tryParseJson(body));
  if (reply.success)
    return new ServerError(reply.data.error, status === 401 ? endpoint.tokenAdvice : undefined);
  if (status === 403)
    return new CliError(
      `Something in front of ${endpoint.url} refused the request (HTTP 403), such as a firewall or Cloudflare's bot settings. Its operator must let it through.`,
    );
  return new CliError(
    `${endpoint.url} failed without saying why (HTTP ${status}). Check that it is a Bondpad server, and read its log.`,
  );
}

export function connectionFailure(error: unknown, { url }: Endpoint): CliError {
  const cause = error instanceof Error && error.cause ? error.cause : error;
  if (errorCode(cause) === "ECONNREFUSED") {
    return new CliError(
      `No server is running at ${url}. Start one with \`bondpad serve\`, or name another with BONDPAD_URL or \`bondpad login\`.`,
    );
  }
  return new CliError(
    `The connection to ${url} failed: ${errorMessage(cause)}. Check that the server is up. ` +
      "A change that was under way may have been made.",
  );
}

/** Repeats a call that a rate limit or an overload refused before it ran, after the wait that the server asks for. */
export async function withinRateLimit<T>(attempt: () => Promise<T>): Promise<T> {
  for (let retries = 3; ; retries--) {
    try {
      return await attempt();
    } catch (error) {
      if (retries === 0 || !isRefusal(error, "cloud_rate_limited") || error.refusal.applied !== "no")
        throw error;
      const seconds = Number(error.refusal.details?.retryAfterSeconds ?? 60);
      const isOverload = error.refusal.details?.reason === "overloaded";
      const cause = isOverload
        ? "The server is overloaded"
        : "This token has used up its calls for the minute";
      say(`${cause}. Waiting ${seconds} seconds…`);
      await sleep(seconds * SECOND);
    }
  }
}
