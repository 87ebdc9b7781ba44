import type { Offer } from "../../shared/jobs/protocol/messages.ts";
import { errorMessage } from "../base/errors.ts";
import { HttpClient } from "../client/http.ts";
import type { RunnerEndpoint } from "../client/socket.ts";
import { pairsOf, type ReadyEngine } from "./engines/available.ts";
import { KeptBuilds } from "./engines/common/kept-builds.ts";
import { Link } from "./link.ts";
import { runJob } from "./run-job.ts";
import type { RuntimeSetup } from "./runtime/environment.ts";
import { Runtimes } from "./runtime/runtimes.ts";
import { Slots } from "./slots.ts";

export interface Runner {
  /** Resolves when the gateway first knows of it. */
  online: Promise<void>;
  /** Rejects when the gateway refuses its token. */
  ended: Promise<void>;
  /** Hands back its jobs, for other runners to take, and saves and wipes its runtimes. */
  stop(): Promise<void>;
}

/** Runs `slotCount` jobs at once, and with a `runtimeSetup` holds runtimes. `log` hears of connections and jobs, never of their content. */
export function startRunner(
  endpoint: RunnerEndpoint,
  engines: ReadyEngine[],
  log: (line: string) => void,
  runtimeSetup?: RuntimeSetup,
  slotCount = 1,
): Runner {
  const client = new HttpClient({ ...endpoint, waitsWhenLimited: false });
  const shutdown = new AbortController();
  const online = Promise.withResolvers<void>();
  const runtimes = runtimeSetup && new Runtimes(endpoint, runtimeSetup, log);
  const kept = new KeptBuilds();
  const slots = new Slots(slotCount, () => link.announce());

  async function perform(offer: Offer, onResult: () => void): Promise<void> {
    if (shutdown.signal.aborted) return;
    const builds = link.hearsOfWipes ? kept.of(offer.projectId) : undefined;
    const outcome = await runJob(client, engines, offer, shutdown.signal, { builds, onResult }).catch(
      (error: unknown) => `dropped: ${errorMessage(error)}`,
    );
    log(`Job ${offer.ticket.slice(0, 8)}: ${outcome}`);
  }

  const link = new Link(endpoint, {
    presence: () => ({
      runs: pairsOf(engines),
      idle: slots.taken < slots.count,
      load: { slots: slots.count, jobs: slots.taken },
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
    // The next job can start while a result is on its way.
    offered: (offer) => void slots.run((vacate) => perform(offer, vacate)),
    wipeBuilds: (owner) => kept.wipe(owner),
    offeredRuntime: (offer) => runtimes?.take(offer, () => link.announce()),
  });

  const ended = link.keepOpen(shutdown.signal).finally(async () => {
    const wasAsked = shutdown.signal.aborted;
    shutdown.abort();
    await Promise.all([slots.allEnded(), runtimes?.endAll(wasAsked)]);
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
