import type { Offer } from "../../shared/jobs/protocol/messages.ts";
import { errorMessage } from "../base/errors.ts";
import { HttpClient } from "../client/http.ts";
import type { RunnerEndpoint } from "../client/socket.ts";
import { pairsOf, type ReadyEngine } from "./engines/available.ts";
import { Link } from "./link.ts";
import { runJob } from "./run-job.ts";
import type { RuntimeSetup } from "./runtime/environment.ts";
import { Runtimes } from "./runtime/runtimes.ts";

export interface Runner {
  /** Resolves when the gateway first knows of it. */
  online: Promise<void>;
  /** Rejects when the gateway refuses its token. */
  ended: Promise<void>;
  /** Hands back the current job, for another runner to take, and saves and wipes its runtimes. */
  stop(): Promise<void>;
}

/** Runs one job at a time, and with a `runtimeSetup` holds runtimes. `log` hears of connections and jobs, never of their content. */
export function startRunner(
  endpoint: RunnerEndpoint,
  engines: ReadyEngine[],
  log: (line: string) => void,
  runtimeSetup?: RuntimeSetup,
): Runner {
  const client = new HttpClient(endpoint);
  const shutdown = new AbortController();
  const online = Promise.withResolvers<void>();
  const runtimes = runtimeSetup && new Runtimes(endpoint, runtimeSetup, log);
  let currentJob: Promise<void> | undefined;

  async function take(offer: Offer): Promise<void> {
    const outcome = await runJob(client, engines, offer, shutdown.signal).catch(
      (error: unknown) => `dropped: ${errorMessage(error)}`,
    );
    log(`Job ${offer.ticket.slice(0, 8)}: ${outcome}`);
    currentJob = undefined;
    link.announce();
  }

  const link = new Link(endpoint, {
    presence: () => ({
      runs: pairsOf(engines),
      idle: currentJob === undefined,
      runtimes: runtimes?.room(),
      tellsVersions: true,
    }),
    versions: async () =>
      Object.fromEntries(
        await Promise.all(engines.map(async (engine) => [engine.name, await engine.version()] as const)),
      ),
    online() {
      log(`Connected to ${endpoint.url}`);
      online.resolve();
    },
    offline: (cause) => log(`No connection to ${endpoint.url} (${cause}). Trying again…`),
    offered: (offer) => void (currentJob ??= take(offer)),
    offeredRuntime: (offer) => runtimes?.take(offer, () => link.announce(false)),
  });

  const ended = link.keepOpen(shutdown.signal).finally(async () => {
    const wasAsked = shutdown.signal.aborted;
    shutdown.abort();
    await Promise.all([currentJob, runtimes?.endAll(wasAsked)]);
  });
  return {
    online: Promise.race([online.promise, ended]),
    ended,
    stop() {
      shutdown.abort();
      return ended.catch(() => {});
    },
  };
}
