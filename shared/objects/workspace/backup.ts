// A workspace's part of a backup and of a restore.
import type { WorkspaceState } from "../../call/messages.ts";
import type { Pauses } from "../../call/perform.ts";
import type { JobReport } from "../../jobs/protocol/terms.ts";
import type { DumpPosition, DumpRules } from "../../storage/dump.ts";
import { findDamage } from "./damage.ts";
import type { WorkspaceModules } from "./modules.ts";

export const WORKSPACE_DUMP: DumpRules = {
  // The plus keeps SQLite from an index, so that it reads on from the last page's row.
  inPlace: {
    chunks: "+blob_id IN (SELECT id FROM backup_blobs WHERE NOT is_hollow)",
    git_pack_chunks: "+pack IN (SELECT id FROM backup_git_packs WHERE expires_at IS NULL)",
  },
  hold: "UPDATE blobs SET pins = pins + 1",
  release: "UPDATE blobs SET pins = pins - 1 WHERE id IN (SELECT id FROM backup_blobs)",
};

export async function dumpWorkspace(
  { dump, database, guard }: WorkspaceModules,
  after: DumpPosition | undefined,
  pauses: Pauses,
) {
  if (after) return { ...dump.page(after), damage: [] };
  guard.read();
  const damage = await findDamage(database);
  return { ...dump.page(await pauses.change(dump.beginning())), damage };
}

export interface LoadEnd {
  restoreId: string;
  rowCount: number;
  /** The project's guard before it was erased. */
  before: WorkspaceState;
}

export interface RestoredWorkspace extends WorkspaceState {
  /** Of all its jobs: the Organization's ledger was backed up a moment earlier, and may lack the latest. */
  reports: JobReport[];
  damage: string[];
}

/** Ends what was under way when the backup was made, and starts a generation that the project never had. */
export function adjustRestoredWorkspace(workspace: WorkspaceModules, before: WorkspaceState) {
  const { database, guard, jobs, runtime, snapshots, receipts, estimates, editors, deliveries } = workspace;
  for (const part of [runtime, snapshots, receipts, estimates, editors]) part.clear();
  database.run("DELETE FROM git_packs WHERE expires_at IS NOT NULL");
  jobs.cancelAll("The project was restored from a backup.");
  deliveries.dropPending();
  guard.nextGeneration(before.generation);
  if (before.ndaProtected) guard.setProtected(true);
  workspace.timers.setAlarm();
  return { ...guard.state(), reports: jobs.reports() };
}
