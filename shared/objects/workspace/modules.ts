import { complete, type Work, workOf } from "../../base/pacer.ts";
import { AuditOutbox } from "../../call/audit-outbox.ts";
import type { Env } from "../../call/env.ts";
import { Guard } from "../../call/guard.ts";
import { auditRecord } from "../../call/perform.ts";
import { Receipts } from "../../call/receipts.ts";
import { unnamedAuthor } from "../../changes/author.ts";
import { ChangeLog } from "../../changes/log.ts";
import { ChangeRecorder } from "../../changes/recorder.ts";
import { Diagnostics } from "../../diagnostics/diagnostics.ts";
import { Editors } from "../../files/editors.ts";
import { Manifest } from "../../files/manifest.ts";
import { SavedFiles } from "../../files/saved-files.ts";
import { Settings } from "../../files/settings.ts";
import { Snapshots } from "../../files/snapshots.ts";
import { StoredRepository } from "../../git/store/repository.ts";
import { Deliveries } from "../../hooks/outbound/deliveries.ts";
import { Outbox } from "../../hooks/outbound/outbox.ts";
import { Subscriptions } from "../../hooks/outbound/subscriptions.ts";
import { Artifacts } from "../../jobs/artifacts.ts";
import { Estimates } from "../../jobs/estimates.ts";
import { Jobs, type JobTask } from "../../jobs/jobs.ts";
import { Leases } from "../../jobs/leases.ts";
import { Results } from "../../jobs/results.ts";
import { Journal } from "../../runtime/journal.ts";
import { RuntimeRecord } from "../../runtime/record.ts";
import { Runtime } from "../../runtime/runtime.ts";
import { Terminals } from "../../runtime/terminals.ts";
import { Unsaved } from "../../runtime/unsaved.ts";
import { Outlines } from "../../sources/outlines.ts";
import { Blobs } from "../../storage/blobs.ts";
import { Database } from "../../storage/database.ts";
import { Dump } from "../../storage/dump.ts";
import { workspaceQuota } from "../../storage/quota.ts";
import { Timers } from "../../storage/timers.ts";
import { WORKSPACE_DUMP } from "./backup.ts";
import { MIGRATIONS } from "./migrations.ts";

export function openWorkspace(state: DurableObjectState, env: Env) {
  const { storage } = state;
  const database = new Database(storage, MIGRATIONS);
  const timers = new Timers<
    | "checkRuntime"
    | "deliverAudit"
    | "deliverEvents"
    | "expireChanges"
    | "expireDiagnostics"
    | "expireDump"
    | "expirePacks"
    | "expireReceipts"
    | "expireSnapshots"
    | "packHistory"
    | JobTask
  >(database, storage);
  // A migration may have left work to a timer.
  if (database.wasMigrated) timers.setAlarm();
  const guard = new Guard(database);
  const subscriptions = new Subscriptions(database);
  const deliveries = new Deliveries(database);
  const outbox = new Outbox({ subscriptions, deliveries, guard, timers });
  const blobs: Blobs = new Blobs(database, (gitId) => git.objects.read(gitId).bytes);
  const changes = new ChangeLog(database, timers);
  const recorder = new ChangeRecorder(database, changes);
  const files = new SavedFiles(database, blobs, new Manifest(database), recorder);
  const diagnostics = new Diagnostics(database, timers, outbox.emit);
  const jobs = new Jobs(database, timers, blobs, outbox.emit);
  const audit = new AuditOutbox(database, timers);
  const git = new StoredRepository(database, timers, blobs, files, outbox.emit);
  const [record, journal, terminals] = [
    new RuntimeRecord(database),
    new Journal(database, files, blobs),
    new Terminals(database),
  ];
  const unsaved = new Unsaved(database, files);
  const runtime = new Runtime({
    env,
    sockets: state,
    database,
    timers,
    guard,
    record,
    journal,
    terminals,
    unsaved,
    asShell: ({ lease, workspaceBytes, by, unit }, change) =>
      database.transaction(() => {
        const { origin, projectId, organizationId } = lease;
        // A runner of the first release names nobody, and then it is whoever sent the last input.
        const author = by?.author ?? lease.author ?? unnamedAuthor(lease.userId);
        const principal = {
          organizationId,
          userId: author.user.id,
          connectionId: by?.connectionId ?? lease.id,
        };
        const call = { action: "runtime.save", requestId: crypto.randomUUID(), projectId, args: {} };
        audit.add(auditRecord({ call, principal }, "ok"));
        const quota = workspaceQuota(env, origin, workspaceBytes, () => git.byteLength());
        const work = announcingChanges(
          { files, outbox },
          by?.author.user.id ?? null,
          workOf(() => change(quota)),
        );
        return complete(recorder.record(author, work, unit));
      }),
  });
  return {
    database,
    timers,
    receipts: new Receipts(database, timers),
    audit,
    guard,
    subscriptions,
    deliveries,
    outbox,
    files,
    changes,
    recorder,
    git,
    runtime,
    runtimeRecord: record,
    journal,
    terminals,
    unsaved,
    outlines: new Outlines(files),
    diagnostics,
    estimates: new Estimates(database),
    jobs,
    leases: new Leases(database, timers, jobs, blobs),
    results: new Results(database, diagnostics),
    artifacts: new Artifacts(database, blobs),
    snapshots: new Snapshots(database, timers),
    settings: new Settings(database),
    editors: new Editors(database),
    dump: new Dump(database, timers, WORKSPACE_DUMP),
  };
}

export type WorkspaceModules = ReturnType<typeof openWorkspace>;

/** Empties a workspace and starts its next generation. NDA protection stays as it was. */
export function* resetWorkspace(workspace: WorkspaceModules): Work<void> {
  // The parts would empty these too, but each in one statement that frees all of its content.
  for (const table of [
    "snapshot_files",
    "change_files",
    "job_blobs",
    "files",
    "git_objects",
    "git_pack_chunks",
  ]) {
    while (workspace.database.find(`SELECT 1 FROM ${table} LIMIT 1`)) {
      workspace.database.run(`DELETE FROM ${table} LIMIT 16`);
      yield;
    }
  }
  const parts = [
    "dump",
    "runtime",
    "files",
    "changes",
    "git",
    "snapshots",
    "settings",
    "diagnostics",
    "receipts",
    "estimates",
    "jobs",
    "editors",
  ] as const;
  for (const part of parts) workspace[part].clear();
  workspace.guard.nextGeneration();
}

/** Ends all that could still carry a project's content out. */
export function protectWorkspace(workspace: WorkspaceModules): void {
  workspace.guard.setProtected(true);
  workspace.snapshots.clear();
  workspace.jobs.cancelAll("The project was put under NDA protection.");
  workspace.runtime.end("The project was put under NDA protection.", "stopped");
  workspace.deliveries.dropPending();
}

/** One event for all the files that a change saves, in however many steps. */
export function* announcingChanges<T>(
  { files, outbox }: { files: SavedFiles; outbox: Outbox },
  userId: string | null,
  change: Work<T>,
): Work<T> {
  const before = files.changeCount;
  const result = yield* change;
  const count = files.changeCount - before;
  if (count > 0)
    outbox.emit("files.changed", () => ({ userId, count, manifestVersion: files.manifestVersion() }));
  return result;
}
