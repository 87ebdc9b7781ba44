import { WebSocket } from "ws";
import { SECOND } from "../../shared/base/limits.ts";
import { KEEP_ALIVE } from "../../shared/jobs/protocol/messages.ts";
import { type Endpoint, USER_AGENT } from "./replies.ts";

const PING_EVERY = 20 * SECOND;

export type RunnerEndpoint = Endpoint & { token: string };

export interface GatewaySocket {
  /** Returns false if the socket is not open. */
  send(text: string): boolean;
  /** `status` is the HTTP status, if the server refused the upgrade. */
  closed: Promise<{ code: number; status: number | undefined; cause: string; wasOpen: boolean }>;
}

/** Dials one WebSocket to the gateway, and hangs up when `signal` aborts or the other side falls silent. */
export function dial(
  { url, token }: RunnerEndpoint,
  route: string,
  signal: AbortSignal,
  on: { open(): void; message(text: string): void },
): GatewaySocket {
  const socket = new WebSocket(url.replace(/^http/, "ws") + route, {
    headers: { ...USER_AGENT, authorization: `Bearer ${token}` },
    handshakeTimeout: 10 * SECOND,
    perMessageDeflate: false,
  });
  let [cause, wasOpen, heard] = ["the connection closed", false, true];
  let status: number | undefined;
  const hangUp = () => socket.terminate();
  function send(text: string): boolean {
    if (socket.readyState === WebSocket.OPEN) socket.send(text);
    return socket.readyState === WebSocket.OPEN;
  }
  signal.addEventListener("abort", hangUp);
  // A connection that a network dropped never closes by itself.
  const pinging = setInterval(() => {
    if (!heard) return hangUp();
    heard = false;
    send(KEEP_ALIVE.ping);
  }, PING_EVERY);

  socket.on("open", () => {
    wasOpen = true;
    on.open();
  });
  socket.on("error", (error) => (cause = status ? `HTTP ${status}` : error.message));
  socket.on("unexpected-response", (_, { statusCode }) => {
    status = statusCode;
    hangUp();
  });
  socket.on("message", (data) => {
    heard = true;
    const text = Buffer.isBuffer(data) ? data.toString() : "";
    if (text !== KEEP_ALIVE.pong) on.message(text);
  });
  const closed: GatewaySocket["closed"] = new Promise((resolve) => {
    socket.on("close", (code) => {
      clearInterval(pinging);
      signal.removeEventListener("abort", hangUp);
      resolve({ code, status, cause, wasOpen });
    });
  });
  return { send, closed };
}
