import { get, type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { serveHttp } from "../support/listen.ts";

export interface Meddler {
  before?(url: string, body: string): Promise<void>;
  after?(url: string, reply: Buffer): Buffer;
}

/** Stands between the program and a server, to act at an exact moment or spoil a reply. */
export async function meddle(server: { url: string; token: string }, meddler: Meddler) {
  async function relay(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = "", method } = request;
    const body = await text(request);
    await meddler.before?.(url, body);
    const headers = { authorization: `Bearer ${server.token}`, "content-type": "application/json" };
    const reply = await fetch(server.url + url, { method, headers, body: body || undefined });
    const bytes = Buffer.from(await reply.arrayBuffer());
    response.writeHead(reply.status, { "content-type": reply.headers.get("content-type") ?? "text/plain" });
    response.end(meddler.after?.(url, bytes) ?? bytes);
  }
  const url = await serveHttp(
    (request, response) => void relay(request, response).catch(() => response.destroy()),
  );
  return { BONDPAD_URL: url, BONDPAD_TOKEN: server.token };
}

/** Unlike `fetch`, this sends the path and the Host header exactly as given. */
export function statusOf(
  origin: string,
  path: string,
  headers: OutgoingHttpHeaders = {},
): Promise<number | undefined> {
  return new Promise((resolve, reject) => {
    get(origin, { path, headers }, (reply) => resolve(reply.resume().statusCode)).on("error", reject);
  });
}
