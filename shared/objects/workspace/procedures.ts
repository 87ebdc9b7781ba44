// What the Organization and the edge ask of a Workspace as a whole: its state, its end, backups and restores.
import { HOUR } from "../../base/limits.ts";
import type { Env } from "../../call/env.ts";
import type { LastingState } from "../../call/messages.ts";
import { pausesOf } from "../../call/pauses.ts";
import type { DumpPosition } from "../../storage/dump.ts";
import type { Load, LoadStart } from "../../storage/load.ts";
import type { TableRows } from "../../storage/rows.ts";
import { reseal } from "../../storage/secrets.ts";
import { findDamage } from "./damage.ts";
import { openWorkspace, type WorkspaceModules } from "./modules.ts";

export interface WorkspaceHandle {
  state: DurableObjectState;
  env: Env;
  load: Load;
  open: () => WorkspaceModules;
  /** Stops the features' work, and hands over the modules, which the object forgets. */
  close: () => WorkspaceModules | undefined;
  erase: () => Promise<void>;
}

export function workspaceState({ open }: WorkspaceHandle) {
  const { guard, reviewLock, files, git, drafts } = open();
  const usage = { ...files.usage(), gitByteLength: git.byteLength(), draftByteLength: drafts.byteLength() };
  return { ...guard.state(), reviewRequired: reviewLock.isRequired(), lock: guard.lock(), usage };
}

export function setReviewLock({ open }: WorkspaceHandle, required: boolean) {
  open().reviewLock.setRequired(required);
}

export async function destroy({ state, env, load, open, erase }: WorkspaceHandle) {
  if (load.isUnderWay()) await erase();
  const { guard, audit, features } = open();
  guard.markDeleted();
  await Promise.all(features.map(async (feature) => feature.delete()));
  await audit.deliver(env);
  await erase();
  // A call admitted just before the deletion may still arrive, and must not start a new workspace.
  open().guard.markDeleted();
  await state.storage.setAlarm(Date.now() + HOUR);
}

export const resealWorkspace = ({ open, env }: WorkspaceHandle) => reseal(env, open());

export async function dumpWorkspace({ state, open }: WorkspaceHandle, after: DumpPosition | undefined) {
  const { dump, database, guard } = open();
  if (after) return { ...dump.page(after), damage: [] };
  guard.read();
  const damage = await findDamage(database);
  return { ...dump.page(await pausesOf(state, database).change(dump.beginInSteps())), damage };
}

export async function beginLoad({ state, env, load, open, close }: WorkspaceHandle, start: LoadStart) {
  if (!load.isUnderWay()) await open().audit.deliver(env);
  close()?.database.close();
  load.begin(start);
  await state.storage.deleteAlarm();
}

export function loadRows({ load }: WorkspaceHandle, sent: { restoreId: string; tables: TableRows[] }) {
  return load.write(sent.restoreId, sent.tables);
}

interface LoadEnd {
  restoreId: string;
  rowCount: number;
  /** The project's guard before it was erased. */
  before: LastingState;
}

/** Ends what was under way when the backup was made, and starts a generation that the project never had. */
export async function finishLoad(
  { state, env, load, open }: WorkspaceHandle,
  { restoreId, rowCount, before }: LoadEnd,
) {
  const restored = load.finish(restoreId, rowCount, () => {
    const { features, guard, reviewLock, timers, jobs } = openWorkspace(state, env);
    for (const feature of features) feature.restore();
    guard.nextGeneration(before.generation);
    if (before.ndaProtected) guard.setProtected(true);
    if (before.locked) guard.setLocked(true);
    if (before.reviewRequired) reviewLock.setRequired(true);
    timers.setAlarm();
    // The Organization's ledger was backed up a moment earlier, and may lack the latest jobs.
    return {
      ...guard.state(),
      ...(reviewLock.isRequired() && { reviewRequired: true }),
      lock: guard.lock(),
      reports: jobs.reports(),
    };
  });
  return { ...restored, damage: await findDamage(open().database) };
}
