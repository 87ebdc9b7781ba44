// A workspace's NDA record and required review are erased with it, by a deletion or a restore. The Directory keeps
// their last state, so that no restore can bring a project back with less protection, or with an earlier generation.
import { z } from "zod";
import { CallError, settle } from "../../base/errors.ts";
import { directoryOf, type Env, workspaceOf } from "../../call/env.ts";
import type { LastingState } from "../../call/messages.ts";
import { ask } from "../../call/procedure.ts";
import { isBeingRestored } from "../../storage/database.ts";
import { workspaceState } from "../workspace/procedures.ts";

const guardState = z.object({
  generation: z.int(),
  ndaProtected: z.boolean(),
  reviewRequired: z.boolean().optional(),
  locked: z.boolean().optional(),
});

const keyOf = (organizationId: string, projectId: string) => `last-guard:${organizationId}/${projectId}`;

export async function lastGuard(env: Env, organizationId: string, projectId: string): Promise<LastingState> {
  const stored = await directoryOf(env).getRecord(keyOf(organizationId, projectId));
  return stored === null ? { generation: 0, ndaProtected: false } : guardState.parse(JSON.parse(stored));
}

/** A workspace's NDA record, or undefined if a restore erased it. An unreadable one counts as protected. */
export async function guardOf(
  env: Env,
  organizationId: string,
  projectId: string,
): Promise<Partial<LastingState> | undefined> {
  const workspace = workspaceOf(env, organizationId, projectId);
  const outcome = await settle(crypto.randomUUID(), () => ask(workspace, workspaceState, undefined));
  if (!outcome.error) return { ...outcome.value, locked: outcome.value.lock.locked };
  if (outcome.error.code === "NDA_PROTECTION_UNVERIFIED")
    return { ndaProtected: true, reviewRequired: true, locked: true };
  if (isBeingRestored(outcome.error)) return undefined;
  throw CallError.from(outcome.error);
}

/**
 * Saves a workspace's NDA record in the Directory. It is safe to repeat after the erasure, when the workspace
 * shows a first generation without protection.
 */
export async function saveLastGuard(env: Env, organizationId: string, projectId: string): Promise<void> {
  const noted = await lastGuard(env, organizationId, projectId);
  const present = await guardOf(env, organizationId, projectId);
  if (!present) return;
  const { generation, ndaProtected, reviewRequired, locked } = { ...noted, ...present };
  if (generation < noted.generation) return;
  const state = {
    generation,
    ndaProtected: ndaProtected || (generation === noted.generation && noted.ndaProtected),
    reviewRequired: reviewRequired || (generation === noted.generation && noted.reviewRequired),
    locked: locked || (generation === noted.generation && noted.locked),
  };
  const key = keyOf(organizationId, projectId);
  await directoryOf(env).putRecord({ key, value: JSON.stringify(state), expiresAt: null });
}
