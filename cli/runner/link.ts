import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../shared/base/limits.ts";
import {
  type GatewayMessage,
  gatewayMessage,
  LINK_ROUTE,
  type Offer,
  type RuntimeOffer,
  TOKEN_REFUSED,
} from "../../shared/jobs/protocol/messages.ts";
import { type Load, type Presence, writePresence } from "../../shared/jobs/protocol/presence.ts";
import { CliError } from "../base/errors.ts";
import { tryParseJson } from "../base/json.ts";
import { dial, type GatewaySocket, type RunnerEndpoint } from "../client/socket.ts";

const MAX_BACKOFF = 10 * SECOND;

export class TokenRefused extends CliError {}

export interface LinkListener {
  presence(): Omit<Presence, "load"> & { load?: Omit<Load, "offersHeard"> };
  versions(): Promise<Record<string, string>>;
  online(): void;
  /** Called once for each outage. */
  offline(cause: string): void;
  offered(offer: Offer): void;
  offeredRuntime(offer: RuntimeOffer): void;
  /** With no owner when all must go, as when the connection ends, since a wipe could then be missed. */
  wipeBuilds(owner?: string): void;
}

/** The WebSocket on which a runner hears of work. It dials out, and dials again. */
export class Link {
  readonly #endpoint: RunnerEndpoint;
  readonly #listener: LinkListener;
  #connection: GatewaySocket | undefined;
  #announced = "";
  #failures = 0;
  #offersHeard = 0;
  /** What the gateway on this connection does, once it has said so. */
  #gateway: { countsOffers?: boolean; wipesBuilds?: boolean } = {};

  constructor(endpoint: RunnerEndpoint, listener: LinkListener) {
    this.#endpoint = endpoint;
    this.#listener = listener;
  }

  /** Whether the runner would now hear that a project's builds must go. */
  get hearsOfWipes(): boolean {
    return this.#gateway.wipesBuilds ?? false;
  }

  /** Ends when `signal` aborts, and throws once the gateway refuses the token. */
  async keepOpen(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const cause = await this.#dial(signal);
      if (signal.aborted) return;
      if (this.#failures++ === 0) this.#listener.offline(cause);
      await sleep(Math.min(100 * 2 ** this.#failures, MAX_BACKOFF), undefined, { signal }).catch(() => {});
    }
  }

  /**
   * Sends the runner's presence if it has changed. A gateway that counts no offers makes one for each `idle`
   * that it hears. It is told no load, so that it hears no second `idle` before its offer has arrived.
   */
  announce(): void {
    const { load, ...state } = this.#listener.presence();
    const counted = load &&
      this.#gateway.countsOffers && { load: { ...load, offersHeard: this.#offersHeard } };
    const presence = writePresence({ ...state, ...counted });
    if (presence !== this.#announced && this.#connection?.send(presence)) this.#announced = presence;
  }

  /** Resolves, with the cause, when the socket has closed. */
  async #dial(signal: AbortSignal): Promise<string> {
    [this.#announced, this.#offersHeard] = ["", 0];
    this.#connection = dial(this.#endpoint, LINK_ROUTE, signal, {
      open: () => this.announce(),
      message: (text) => this.#onMessage(gatewayMessage.safeParse(tryParseJson(text)).data),
    });
    const { code, status, cause } = await this.#connection.closed;
    this.#gateway = {};
    this.#listener.wipeBuilds();
    if (status !== 401 && code !== TOKEN_REFUSED) return cause;
    throw new TokenRefused(`The gateway refuses this runner's token. ${this.#endpoint.tokenAdvice ?? ""}`);
  }

  async #tellVersions(id: string): Promise<void> {
    const [connection, versions] = [this.#connection, await this.#listener.versions().catch(() => ({}))];
    connection?.send(JSON.stringify({ id, versions }));
  }

  #onOffer({ projectId, ticket }: Offer): void {
    this.#offersHeard++;
    // The gateway has overwritten `idle` with its offer.
    this.#announced = "";
    this.#listener.offered({ projectId, ticket });
    if (!this.#gateway.countsOffers) this.announce();
  }

  #onMessage(message: GatewayMessage | undefined): void {
    if (message?.type === "offer") this.#onOffer(message);
    if (message?.type === "runtime") this.#listener.offeredRuntime(message);
    if (message?.type === "wipeBuilds") this.#listener.wipeBuilds(message.owner);
    if (message?.type === "askVersions") void this.#tellVersions(message.id);
    if (message?.type !== "welcome") return;
    this.#failures = 0;
    this.#gateway = message;
    this.announce();
    this.#listener.online();
  }
}
