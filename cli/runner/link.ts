import { setTimeout as sleep } from "node:timers/promises";
import { WebSocket } from "ws";
import { SECOND } from "../../shared/limits.ts";
import {
  gatewayMessage,
  KEEP_ALIVE,
  LINK_ROUTE,
  type Offer,
  type Presence,
  TOKEN_REFUSED,
} from "../../shared/runner/messages.ts";
import type { Endpoint } from "../client/replies.ts";
import { CliError } from "../errors.ts";
import { parseJson } from "../json.ts";

const PING_EVERY = 20 * SECOND;
const LONGEST_PAUSE = 10 * SECOND;

export type RunnerEndpoint = Endpoint & { token: string };

export class TokenRefused extends CliError {}

export interface LinkListener {
  presence(): Presence;
  online(): void;
  /** Told once for each outage. */
  offline(cause: string): void;
  offered(offer: Offer): void;
}

/** The runner's one WebSocket, which it dials out and dials again. */
export class Link {
  readonly #endpoint: RunnerEndpoint;
  readonly #listener: LinkListener;
  #socket: WebSocket | undefined;
  #failures = 0;

  constructor(endpoint: RunnerEndpoint, listener: LinkListener) {
    this.#endpoint = endpoint;
    this.#listener = listener;
  }

  /** Ends when `signal` aborts, and throws once the gateway refuses the token. */
  async keepOpen(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const cause = await this.#dial(signal);
      if (signal.aborted) return;
      if (this.#failures++ === 0) this.#listener.offline(cause);
      await sleep(Math.min(100 * 2 ** this.#failures, LONGEST_PAUSE), undefined, { signal }).catch(() => {});
    }
  }

  announce(): void {
    if (this.#socket?.readyState === WebSocket.OPEN)
      this.#socket.send(JSON.stringify(this.#listener.presence()));
  }

  /** Resolves, with the cause, when the socket has closed. */
  #dial(signal: AbortSignal): Promise<string> {
    const { url, token, tokenAdvice } = this.#endpoint;
    const headers = { authorization: `Bearer ${token}` };
    const socket = (this.#socket = new WebSocket(url.replace(/^http/, "ws") + LINK_ROUTE, {
      headers,
      handshakeTimeout: 10 * SECOND,
    }));
    let [cause, refused, heard] = ["the connection closed", false, true];
    const hangUp = () => socket.terminate();
    signal.addEventListener("abort", hangUp);
    // A connection that a network dropped never closes by itself.
    const pinging = setInterval(() => {
      if (!heard) return hangUp();
      heard = false;
      if (socket.readyState === WebSocket.OPEN) socket.send(KEEP_ALIVE.ping);
    }, PING_EVERY);

    socket.on("open", () => this.announce());
    socket.on("error", (error) => (cause = error.message));
    socket.on("unexpected-response", (_, { statusCode }) => {
      refused = statusCode === 401;
      socket.once("error", () => (cause = `HTTP ${statusCode}`));
      hangUp();
    });
    socket.on("message", (data) => {
      heard = true;
      const message = gatewayMessage.safeParse(Buffer.isBuffer(data) && parseJson(data.toString())).data;
      if (message?.type === "offer")
        this.#listener.offered({ projectId: message.projectId, ticket: message.ticket });
      if (message?.type !== "welcome") return;
      this.#failures = 0;
      this.#listener.online();
    });

    return new Promise((resolve, reject) => {
      socket.on("close", (code) => {
        clearInterval(pinging);
        signal.removeEventListener("abort", hangUp);
        if (refused || code === TOKEN_REFUSED)
          reject(new TokenRefused(`The gateway refuses this runner's token. ${tokenAdvice ?? ""}`));
        else resolve(cause);
      });
    });
  }
}
