// The Organization's part of a delivery to an inbound hook.
import { unwrap } from "../../base/errors.ts";
import { since as guardRecord } from "../../call/guard.ts";
import { invoke } from "../../call/invoke.ts";
import { unauthenticated } from "../../call/tokens.ts";
import type { HookModules } from "./feature.ts";
import { hookCaller } from "./hooks.ts";
import type { ParsedPayload } from "./payloads.ts";
import { runIdOf } from "./runs.ts";
import type { Fingerprints } from "./signatures.ts";

export interface InboundDelivery {
  id: string;
  reading: ParsedPayload;
  fingerprints: Fingerprints;
  origin: string;
  requestId: string;
}

export type DeliveryReply = {
  outcome: "accepted" | "duplicate" | "ignored";
  message: string;
  runId?: string;
};

export const getHookSecret = ({ hooks }: HookModules, id: string) => hooks.sealedSecret(id);

/** Starts a run for a delivery whose signature the edge has checked. */
export async function receiveDelivery(
  { hooks, hookRuns, timers, database, catalog, env }: HookModules,
  { id, reading, fingerprints, origin, requestId }: InboundDelivery,
): Promise<DeliveryReply> {
  const { organizationId, preset } = hooks.get(id);
  if (hooks.hasEnded(id)) {
    throw unauthenticated(
      "This hook has ended: it was revoked or has expired, or its maker has signed out everywhere or no longer owns the project. An owner can make a new one.",
    );
  }
  if ("ignored" in reading) return { outcome: "ignored", message: reading.ignored };
  const { branch = preset.branch, commit } = reading.push;
  if (preset.branch !== undefined && branch !== preset.branch)
    return { outcome: "ignored", message: "This hook runs only for another branch." };

  const caller = { ...hookCaller(env, organizationId, id, origin), requestId };
  const since = guardRecord.parse(unwrap(await invoke(caller, catalog.internal("hooks.guard"), {})).since);
  // Nothing awaits from here on, so of two copies of a delivery only one counts as new.
  if (hookRuns.hasSeen(id, fingerprints))
    return { outcome: "duplicate", message: "This delivery came before, and does not run again." };
  const runId = runIdOf(id, fingerprints);
  const stage = preset.fetch ? "fetch" : "estimate";
  const start = { stage, credits: 0, attempts: 0, notBefore: 0 } as const;
  database.transaction(() => {
    const createdAt = Date.now();
    hookRuns.add({ id: runId, hookId: id, createdAt, origin, since, branch, commit, ...start }, fingerprints);
    timers.schedule("advanceHookRun", createdAt, runId);
  });
  return { outcome: "accepted", message: "The project's Hooks page shows this run.", runId };
}
