import { CallError } from "../base/errors.ts";
import { logFault } from "../base/log.ts";
import { KEEP_ALIVE } from "../jobs/protocol/messages.ts";
import { type Handlers, Peer } from "./peer.ts";
import { GATEWAY_METHODS, LEASE_ENDED, RUNNER_METHODS } from "./protocol.ts";

export type RuntimeSockets = Pick<
  DurableObjectState,
  "acceptWebSocket" | "getWebSockets" | "setWebSocketAutoResponse"
>;

/** The WebSocket to the lease's runner. It is tagged with the lease's ID, so that the object can hibernate. */
export class RunnerLink {
  readonly peer: Peer<typeof GATEWAY_METHODS, typeof RUNNER_METHODS>;
  readonly #sockets: RuntimeSockets;
  readonly #leaseId: () => string | undefined;

  constructor(
    sockets: RuntimeSockets,
    leaseId: () => string | undefined,
    handlers: Handlers<typeof GATEWAY_METHODS>,
  ) {
    this.#sockets = sockets;
    this.#leaseId = leaseId;
    this.peer = new Peer(GATEWAY_METHODS, handlers, RUNNER_METHODS, (text) => {
      const socket = this.#current();
      if (!socket)
        throw new CallError(
          "UNAVAILABLE",
          "The runtime's runner is not connected. Try again in a few seconds.",
        );
      socket.send(text);
    });
  }

  isConnected(): boolean {
    return this.#current() !== undefined;
  }

  accept(leaseId: string): Response {
    if (leaseId !== this.#leaseId()) return new Response(null, { status: 404 });
    this.#closeAll(1012, "The runner has connected again.");
    const { 0: theirs, 1: ours } = new WebSocketPair();
    this.#sockets.setWebSocketAutoResponse(
      new WebSocketRequestResponsePair(KEEP_ALIVE.ping, KEEP_ALIVE.pong),
    );
    this.#sockets.acceptWebSocket(ours, [leaseId]);
    const upgrade = { status: 101, webSocket: theirs };
    return new Response(null, upgrade);
  }

  async hear(socket: HibernatableSocket, message: string | ArrayBuffer): Promise<void> {
    if (socket !== this.#current() || typeof message !== "string") return;
    await this.peer.hear(message).catch((error: unknown) => {
      if (!(error instanceof CallError)) logFault(error, { task: "runtime message" });
    });
  }

  closed(): void {
    if (!this.isConnected()) this.peer.hangUp();
  }

  /** Tells the runner to wipe the folder. */
  end(): void {
    this.#closeAll(LEASE_ENDED, "The lease has ended.");
  }

  #closeAll(code: number, reason: string): void {
    for (const socket of this.#sockets.getWebSockets())
      if (socket.readyState === WebSocket.OPEN) socket.close(code, reason);
    this.peer.hangUp();
  }

  #current(): HibernatableSocket | undefined {
    const leaseId = this.#leaseId();
    return leaseId === undefined
      ? undefined
      : this.#sockets.getWebSockets(leaseId).find(({ readyState }) => readyState === WebSocket.OPEN);
  }
}
