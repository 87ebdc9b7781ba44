// Stateless Streamable HTTP through the SDK, with JSON replies, for every protocol version on one route.
import {
  createMcpHandler,
  INVALID_REQUEST,
  isLegacyRequest,
  PARSE_ERROR,
  PROTOCOL_VERSION_META_KEY,
  WebStandardStreamableHTTPServerTransport,
} from "@modelcontextprotocol/server";
import type { Failure } from "../../base/errors.ts";
import { isObject } from "../../base/json.ts";
import { MAX_BATCH } from "./batch.ts";
import { OneCallServer, plainCall, type PlainCall } from "./one-call.ts";
import { mcpServer, type ToolService } from "./server.ts";

/** A reply repeats its request's ID, which must leave room for the result under the response cap. */
export const MAX_ID_LENGTH = 128;

export async function serveStreamableHttp(
  service: ToolService,
  request: Request,
  body: unknown,
): Promise<Response> {
  const parsedBody = body ?? null;
  if (isObject(body) && typeof body.id === "string" && body.id.length > MAX_ID_LENGTH) {
    return protocolError(INVALID_REQUEST, `A request's id can have ${MAX_ID_LENGTH} characters. Shorten it.`);
  }
  if (Array.isArray(body) && body.length > MAX_BATCH) {
    return protocolError(INVALID_REQUEST, `A batch can have ${MAX_BATCH} messages. Split it.`);
  }
  if (
    Array.isArray(body) &&
    body.some((message) => isObject(message) && message.method === "resources/read")
  ) {
    return protocolError(INVALID_REQUEST, "A resource can fill a response. Send resources/read alone.");
  }
  const call = plainCall(body);
  const server = call ? new OneCallServer(service, call) : mcpServer(service);
  if (await isModern(request, parsedBody, call)) {
    return createMcpHandler(() => server, { legacy: "reject" }).fetch(request, { parsedBody });
  }
  // The SDK's own fallback for the 2025 versions always answers with an event stream.
  const transport = new WebStandardStreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  await server.connect(transport);
  return transport.handleRequest(acceptingBoth(request), { parsedBody });
}

/**
 * Whether a request uses the 2026 protocol. Both handlers check the message again, so the SDK's slow
 * classifier is asked only in unclear cases.
 */
async function isModern(request: Request, body: unknown, call?: PlainCall): Promise<boolean> {
  if ((request.headers.get("mcp-protocol-version") ?? "") >= "2026") return true;
  if (call && !(PROTOCOL_VERSION_META_KEY in call.meta)) return false;
  return !(await isLegacyRequest(request, body));
}

/** The transport answers 406 unless a client accepts event streams too, though it will send none. */
function acceptingBoth(request: Request): Request {
  const accept = request.headers.get("accept") ?? "";
  if (accept.includes("application/json") && accept.includes("text/event-stream")) return request;
  const headers = new Headers(request.headers);
  headers.set("accept", "application/json, text/event-stream");
  return new Request(request.url, { method: request.method, headers });
}

/** Answers a body that is not JSON in a form that both JSON-RPC clients and Bondpad's own callers read. */
export function unreadableMessage(failure: Failure): Response {
  return protocolError(PARSE_ERROR, failure.message, failure);
}

function protocolError(code: number, message: string, data?: Failure): Response {
  return Response.json({ jsonrpc: "2.0", id: null, error: { code, message, data } }, { status: 400 });
}
