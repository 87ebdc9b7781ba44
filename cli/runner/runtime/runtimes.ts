import { setTimeout as sleep } from "node:timers/promises";
import { CallError } from "../../../shared/base/errors.ts";
import { MINUTE, SECOND } from "../../../shared/base/limits.ts";
import type { RuntimeOffer } from "../../../shared/jobs/protocol/messages.ts";
import { LEASE_ENDED, RUNTIME_ROUTE } from "../../../shared/runtime/protocol.ts";
import { errorMessage } from "../../base/errors.ts";
import { dial, type GatewaySocket, type RunnerEndpoint } from "../../client/socket.ts";
import { createEnvironment, type RuntimeSetup } from "./environment.ts";
import { HostedRuntime } from "./hosted-runtime.ts";

/** A folder is wiped once its gateway has been away for this long, since the project may be protected by now. */
const LONGEST_ABSENCE = MINUTE;

interface Held {
  runtime?: HostedRuntime;
  abort: AbortController;
  ended?: Promise<void>;
}

/** The runtimes that this runner holds. Each has a WebSocket of its own, to its workspace. */
export class Runtimes {
  readonly #endpoint: RunnerEndpoint;
  readonly #setup: RuntimeSetup;
  readonly #log: (line: string) => void;
  readonly #held = new Set<Held>();

  constructor(endpoint: RunnerEndpoint, setup: RuntimeSetup, log: (line: string) => void) {
    this.#endpoint = endpoint;
    this.#setup = setup;
    this.#log = log;
  }

  /** How many more runtimes this runner can take. A stopped one does not count, since it can be dropped. */
  room(): number {
    const live = [...this.#held].filter(
      ({ runtime, abort }) => !abort.signal.aborted && runtime?.stoppedAt === undefined,
    );
    return Math.max(this.#setup.maxRuntimes - live.length, 0);
  }

  /** `onChange` is called whenever `room()` may have changed. */
  take(offer: RuntimeOffer, onChange: () => void): void {
    const kept = [...this.#held].filter(({ abort }) => !abort.signal.aborted);
    const stopped = kept.filter(({ runtime }) => runtime?.stoppedAt !== undefined);
    const [oldest] = stopped.toSorted((a, b) => Number(a.runtime?.stoppedAt) - Number(b.runtime?.stoppedAt));
    if (kept.length >= this.#setup.maxRuntimes) oldest?.abort.abort();

    const held: Held = { abort: new AbortController() };
    const name = `Runtime ${offer.leaseId.slice(0, 8)}`;
    this.#held.add(held);
    this.#log(`${name}: started`);
    held.ended = this.#hold(offer, held, onChange)
      .catch((error: unknown) => `failed: ${errorMessage(error)}`)
      .then((outcome) => {
        this.#held.delete(held);
        this.#log(`${name}: ${outcome}`);
        onChange();
      });
    onChange();
  }

  /** With `saving`, what the shells changed is saved first. */
  async endAll(saving: boolean): Promise<void> {
    const ending = [...this.#held].map(async ({ runtime, abort, ended }) => {
      if (saving)
        await Promise.race([runtime?.stop().catch(() => {}), sleep(10 * SECOND, undefined, { ref: false })]);
      await runtime?.fail("Its runner was shut down.");
      abort.abort();
      await ended;
    });
    await Promise.all(ending);
  }

  async #hold({ projectId, leaseId }: RuntimeOffer, held: Held, onChange: () => void): Promise<string> {
    const { signal } = held.abort;
    let connection: GatewaySocket | undefined;
    const runtime = new HostedRuntime(await createEnvironment(this.#setup), this.#setup, (text) => {
      if (!connection?.send(text))
        throw new CallError("UNAVAILABLE", "There is no connection to the gateway.");
    });
    held.runtime = runtime;
    const route = `${RUNTIME_ROUTE}?${new URLSearchParams({ projectId, leaseId }).toString()}`;
    try {
      for (
        let lastSeen = Date.now();
        !signal.aborted && Date.now() < lastSeen + LONGEST_ABSENCE;
        await sleep(SECOND / 2)
      ) {
        connection = dial(this.#endpoint, route, signal, {
          open: () => void runtime.connected(),
          message: (text) => void runtime.peer.hear(text).then(onChange, () => {}),
        });
        const { code, status, wasOpen } = await connection.closed;
        runtime.peer.hangUp();
        if (wasOpen) lastSeen = Date.now();
        if (signal.aborted || code === LEASE_ENDED || [401, 403, 404, 409].includes(status ?? 0)) break;
      }
      return "wiped";
    } finally {
      await runtime.wipe();
    }
  }
}
