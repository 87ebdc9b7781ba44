import { Outlines } from "../sources/outlines.ts";
import { Database } from "../storage/database.ts";
import { Receipts } from "../storage/receipts.ts";
import { Timers } from "../storage/timers.ts";
import { AuditOutbox } from "./audit-outbox.ts";
import { Blobs } from "./blobs.ts";
import { Diagnostics } from "./diagnostics.ts";
import { Guard } from "./guard.ts";
import { Manifest } from "./manifest.ts";
import { MIGRATIONS } from "./migrations.ts";
import { SavedFiles } from "./saved-files.ts";
import { Settings } from "./settings.ts";
import { Snapshots } from "./snapshots.ts";

export function openWorkspace(storage: DurableObjectStorage) {
  const database = new Database(storage, MIGRATIONS);
  const timers = new Timers<"deliverAudit" | "expireDiagnostics" | "expireReceipts" | "expireSnapshots">(
    database,
    storage,
  );
  const files = new SavedFiles(database, new Blobs(database), new Manifest(database));
  return {
    database,
    timers,
    receipts: new Receipts(database, timers),
    audit: new AuditOutbox(database, timers),
    guard: new Guard(database),
    files,
    outlines: new Outlines(files),
    diagnostics: new Diagnostics(database, timers),
    snapshots: new Snapshots(database, timers),
    settings: new Settings(database),
  };
}

export type WorkspaceModules = ReturnType<typeof openWorkspace>;

/** Empties a workspace and starts its next generation. NDA protection stays as it was. */
export function resetWorkspace({
  guard,
  files,
  snapshots,
  settings,
  diagnostics,
  receipts,
}: WorkspaceModules): void {
  for (const part of [files, snapshots, settings, diagnostics, receipts]) part.clear();
  guard.nextGeneration();
}
