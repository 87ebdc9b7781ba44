// Miniflare believes headers and serves routes that are meant for its own tooling. Whenever other machines
// can reach the server, this proxy stands in front and lets none of that through.
import { once } from "node:events";
import {
  Agent,
  createServer,
  type IncomingHttpHeaders,
  type IncomingMessage,
  request,
  type ServerResponse,
} from "node:http";
import type { BlockList } from "node:net";
import { unescape } from "node:querystring";
import { type Duplex, pipeline } from "node:stream";
import { SECOND } from "../../shared/base/limits.ts";
import { LINK_ROUTE } from "../../shared/jobs/protocol/messages.ts";
import { RUNTIME_ROUTE } from "../../shared/runtime/protocol.ts";
import { listenFailure, localOrigin } from "../base/address.ts";
import { errorCode } from "../base/errors.ts";
import { clientAddress } from "./client-address.ts";

const FORGEABLE = /^(?:mf-|cf-|x-forwarded-|forwarded$|x-real-ip$)/;
// Transfer-Encoding is kept: Node decodes and encodes the chunks, and a body must never go on unframed.
const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|trailer|upgrade|expect)$/;

const isRunnerSocket = ({ url = "" }: IncomingMessage) =>
  url === LINK_ROUTE || url.startsWith(`${RUNTIME_ROUTE}?`);

export interface Proxy {
  origin: string;
  stop(): void;
}

interface Upstream {
  origin: string;
  agent: Agent;
  trusted: BlockList;
}

/** `trusted` are the operator's own proxies, whose X-Forwarded-For is believed. */
export async function startProxy(
  host: string,
  port: number,
  origin: string,
  trusted: BlockList,
): Promise<Proxy> {
  // workerd closes a connection after five idle seconds. Letting go sooner avoids sending into one.
  const agent = new Agent({ keepAlive: true, timeout: 3 * SECOND });
  const upstream = { origin, agent, trusted };
  const server = createServer(
    { shouldUpgradeCallback: (incoming) => incoming.method === "CONNECT" || isRunnerSocket(incoming) },
    (incoming, outgoing) => forward(incoming, outgoing, upstream),
  );
  server.on("connect", (_, socket) => {
    socket.on("error", () => socket.destroy());
    endWith(socket, "405 Method Not Allowed");
  });
  const tunnels = new Set<Duplex>();
  server.on("upgrade", (incoming, socket, head) => {
    tunnels.add(socket.on("close", () => tunnels.delete(socket)));
    tunnel(incoming, socket, head, upstream);
  });

  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw listenFailure(errorCode(error), host, port);
  });
  const bound = server.address();
  return {
    origin: localOrigin(host, bound && typeof bound === "object" ? bound.port : port),
    stop() {
      server.close().closeAllConnections();
      for (const socket of tunnels) socket.destroy();
      agent.destroy();
    },
  };
}

function forward(
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  { origin, agent, trusted }: Upstream,
): void {
  const path = publicPath(incoming.url);
  if (!path) return refuse(outgoing, 404, "NOT_FOUND", "There is no such route. Check the address.");

  const headers = onwardHeaders(incoming, trusted);
  const onward = request(origin, { method: incoming.method, path, headers, agent }, (reply) => {
    outgoing.writeHead(reply.statusCode ?? 502, without(reply.headers, HOP_BY_HOP, /^transfer-encoding$/));
    // If the reply breaks off, this destroys the client's too, so that half a download never looks whole.
    pipeline(reply, outgoing, () => {});
  });
  onward.on("error", () => {
    if (!outgoing.headersSent)
      refuse(
        outgoing,
        503,
        "UNAVAILABLE",
        "The server did not answer. Look at the state before you try again.",
      );
  });
  // The Worker may answer before it has read the whole body. The client must be able to finish sending.
  onward.on("close", () => incoming.unpipe(onward).resume());
  outgoing.on("close", () => onward.destroy());
  incoming.pipe(onward);
}

/** Passes a runner's WebSocket, and only once workerd has accepted it: until then its bytes could be a request. */
function tunnel(
  incoming: IncomingMessage,
  socket: Duplex,
  head: Buffer,
  { origin, trusted }: Upstream,
): void {
  socket.on("error", () => socket.destroy());
  if (incoming.method !== "GET" || !isRunnerSocket(incoming))
    return void endWith(socket, "400 Only a runner can upgrade");

  const headers = {
    ...without(onwardHeaders(incoming, trusted), /^(?:content-length|transfer-encoding)$/),
    connection: "upgrade",
    upgrade: "websocket",
  };
  request(origin, { path: incoming.url, headers, agent: false })
    .on("response", (reply) => endWith(socket, `${reply.resume().statusCode} Refused`))
    .on("error", () => endWith(socket, "503 Unavailable"))
    .on("upgrade", (reply, onward, onwardHead) => {
      const lines = Object.entries(reply.headers).map(([name, value]) => `${name}: ${String(value)}\r\n`);
      socket.write(
        Buffer.concat([Buffer.from(`HTTP/1.1 101 Switching Protocols\r\n${lines.join("")}\r\n`), onwardHead]),
      );
      onward.write(head);
      pipeline(socket, onward, socket, () => {});
    })
    .end();
}

const endWith = (socket: Duplex, status: string) =>
  socket.end(`HTTP/1.1 ${status}\r\nConnection: close\r\nContent-Length: 0\r\n\r\n`);

function onwardHeaders({ headers, socket }: IncomingMessage, trusted: BlockList): IncomingHttpHeaders {
  const client = clientAddress(socket.remoteAddress ?? "", String(headers["x-forwarded-for"] ?? ""), trusted);
  return { ...without(headers, FORGEABLE, HOP_BY_HOP), "cf-connecting-ip": client };
}

/** The request's target, resolved so that workerd sees the very path that was checked. */
function publicPath(target = ""): string | undefined {
  const url = target.startsWith("/") ? URL.parse(`http://proxy${target}`) : null;
  if (!url || /^\/+cdn-cgi(?:\/|$)/i.test(unescape(url.pathname))) return undefined;
  return url.pathname + url.search;
}

function without(headers: IncomingHttpHeaders, ...names: RegExp[]): IncomingHttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).filter(([header]) => !names.some((name) => name.test(header))),
  );
}

function refuse(outgoing: ServerResponse, status: 404 | 503, code: string, message: string): void {
  const error = { code, message, applied: status === 503 ? "maybe" : "no" };
  outgoing.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
}
