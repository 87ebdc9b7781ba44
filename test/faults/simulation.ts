// Rounds in which all parts work at once, under faults. After each, the gateway comes to rest and they are checked.
import { setTimeout as sleep } from "node:timers/promises";
import { launchKillable } from "../support/killable.ts";
import { openBackup } from "./parts/backup.ts";
import { openCalls } from "./parts/calls.ts";
import { openDrafts } from "./parts/drafts.ts";
import { openEvents } from "./parts/events.ts";
import { openInbound } from "./parts/inbound.ts";
import { openMerges } from "./parts/merges.ts";
import { openSync } from "./parts/sync.ts";
import { openTerminals } from "./parts/terminals.ts";
import { openWire } from "./parts/wire.ts";
import { randomFor } from "./random.ts";
import { Site } from "./site.ts";

/** Each sets a part up on a site, and gives what `Site.play` and `Site.check` take. */
export const PARTS = {
  calls: openCalls,
  wire: openWire,
  merges: openMerges,
  drafts: openDrafts,
  sync: openSync,
  terminals: openTerminals,
  events: openEvents,
  inbound: openInbound,
  backup: openBackup,
};

/** The calls in a round. Each round pays for a cold workerd, so shorter ones are much slower. */
const ROUND = 2000;
/** Every so many rounds end without help, which takes as long as a lease. */
const UNAIDED_EVERY = 10;
/** After so many rounds a part other than `calls` starts afresh, so that its history stays short. */
const LIFE = 8;

/** `scratch` holds the test Worker's bundle. Stops after the first round that has violations. */
export async function simulate(scratch, { seed, operations, only = Object.keys(PARTS), onRound = () => {} }) {
  await using resources = new AsyncDisposableStack();
  const gateway = resources.adopt(
    await launchKillable(scratch, { BONDPAD_ALLOWED_HOSTS: "127.0.0.1" }),
    ({ stop }) => stop(),
  );
  const sites = new Map();
  const everywhere = async (work) => (await Promise.all(sites.values().map(work))).flat();
  resources.defer(() => everywhere((site) => site.close()));
  const counts = Object.fromEntries(only.map((name) => [name, { operations: 0 }]));
  const made = () => Object.values(counts).reduce((sum, part) => sum + part.operations, 0);

  async function renew(name, round) {
    const old = sites.get(name);
    if (old && (name === "calls" || round % LIFE !== 1)) return [];
    const violations = (await old?.erase()) ?? [];
    await old?.close();
    const site = new Site(name, counts[name], seed, round);
    sites.set(name, site);
    await site.open(gateway.origin, PARTS[name]);
    return violations;
  }

  /** The part `calls` sets the pace. A kill comes once a round. */
  async function play(round) {
    const size = Math.min(ROUND, Math.max(operations - made(), ROUND / 8));
    const [leader] = sites.values();
    async function reached(fraction) {
      while (leader.progress() < fraction) await sleep(40);
    }
    const playing = everywhere((site) =>
      site.play(round, size, size / ROUND, site === leader ? async () => {} : reached),
    );
    await reached(0.2 + randomFor(seed, "kill", round).below(50) / 100);
    const restarted = gateway.killAndRestart();
    await Promise.all([playing, everywhere((site) => site.suffer(restarted))]);
  }

  for (let round = 1; made() < operations; round++) {
    const violations = (await Promise.all(only.map((name) => renew(name, round)))).flat();
    await play(round);
    violations.push(...(await everywhere((site) => site.check(round % UNAIDED_EVERY === 0))));
    onRound(made());
    if (violations.length > 0) return { counts, violations };
  }
  return { counts, violations: [] };
}
