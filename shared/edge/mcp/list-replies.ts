// Every client starts with `tools/list`, and its reply is large. The SDK judges and answers each
// distinct request once, and a repeat gets the same bytes under its own ID.
import { Buffer } from "node:buffer";
import { isObject } from "../../base/json.ts";
import { MAX_ID_LENGTH } from "./streamable-http.ts";

const MAX_REPLIES = 32;
const MAX_KEY_LENGTH = 8192;
const HEADERS_THE_SDK_READS = ["content-type", "mcp-protocol-version", "mcp-method", "mcp-name"];

const replyEnds = new Map<string, Uint8Array>();

/** `offer` is all that the list depends on, and must come from this request's own token check. */
export async function withListReplies(
  request: Request,
  body: unknown,
  offer: unknown,
  serve: () => Promise<Response>,
): Promise<Response> {
  if (!isObject(body) || body.method !== "tools/list") return serve();
  const { id, ...message } = body;
  const key = JSON.stringify([
    offer,
    message,
    HEADERS_THE_SDK_READS.map((name) => request.headers.get(name)),
  ]);
  const idIsValid = Number.isSafeInteger(id) || (typeof id === "string" && id.length <= MAX_ID_LENGTH);
  if (!idIsValid || key.length > MAX_KEY_LENGTH) return serve();

  const end = replyEnds.get(key);
  if (end) {
    const start = Buffer.from(`{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":`);
    return new Response(Buffer.concat([start, end]), { headers: { "content-type": "application/json" } });
  }
  const response = await serve();
  const reply: unknown = response.status === 200 && (await response.clone().json());
  if (isObject(reply) && reply.result) {
    if (replyEnds.size === MAX_REPLIES) replyEnds.clear();
    replyEnds.set(key, Buffer.from(`${JSON.stringify(reply.result)}}`));
  }
  return response;
}
