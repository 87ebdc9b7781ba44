import type { Work } from "../../base/pacer.ts";
import { AuditOutbox } from "../../call/audit-outbox.ts";
import type { Env } from "../../call/env.ts";
import { nothing, type Store, type WorkspaceFeature } from "../../call/feature.ts";
import { Guard } from "../../call/guard.ts";
import { pausesOf } from "../../call/pauses.ts";
import { Receipts } from "../../call/receipts.ts";
import { ReviewLock } from "../../call/review.ts";
import { openChanges } from "../../changes/feature.ts";
import { openDiagnostics } from "../../diagnostics/feature.ts";
import { openPublications } from "../../drafts/publish/feature.ts";
import { openReviews } from "../../drafts/review/feature.ts";
import { openDrafts } from "../../drafts/store/feature.ts";
import { openFiles } from "../../files/feature.ts";
import { openGit } from "../../git/store/feature.ts";
import { openSubscriptions } from "../../hooks/outbound/feature.ts";
import { openJobs } from "../../jobs/feature.ts";
import { organizationQueue } from "../../jobs/queue/client.ts";
import { openRuntime } from "../../runtime/feature.ts";
import { sendToChannel } from "../../slack/notifications.ts";
import { Outlines } from "../../sources/outlines.ts";
import { Blobs } from "../../storage/blobs.ts";
import { Database } from "../../storage/database.ts";
import { Dump, type DumpRules } from "../../storage/dump.ts";
import { Timers } from "../../storage/timers.ts";
import { openTests } from "../../tests/feature.ts";
import { WORKSPACE_MIGRATIONS } from "./migrations.ts";

const DUMP_RULES: DumpRules = {
  // The plus keeps SQLite from an index, so that it reads on from the last page's row.
  inPlace: {
    chunks: "+blob_id IN (SELECT id FROM backup_blobs WHERE NOT is_hollow)",
    git_pack_chunks: "+pack IN (SELECT id FROM backup_git_packs WHERE expires_at IS NULL)",
  },
  hold: "UPDATE blobs SET pins = pins + 1",
  release: "UPDATE blobs SET pins = pins - 1 WHERE id IN (SELECT id FROM backup_blobs)",
};

type CoreTask = "deliverAudit" | "expireReceipts" | "expireDump";

/** The tables of the call path and of backups. */
function openCore({ database, timers, env }: Store<CoreTask> & { env: Env }) {
  const [receipts, audit] = [new Receipts(database, timers), new AuditOutbox(database, timers)];
  const dump = new Dump(database, timers, DUMP_RULES);
  return {
    modules: { guard: new Guard(database), reviewLock: new ReviewLock(database), receipts, audit, dump },
    timers: {
      deliverAudit: () => audit.deliver(env),
      expireReceipts: () => receipts.expire(),
      expireDump: () => dump.expire(),
    },
    reset: () => [dump, receipts].forEach((module) => module.clear()),
    protect: nothing,
    restore: () => receipts.clear(),
    delete: nothing,
  } satisfies WorkspaceFeature<CoreTask>;
}

export function openWorkspace(state: DurableObjectState, env: Env) {
  const database = new Database(state.storage, WORKSPACE_MIGRATIONS);
  const timers = Timers.open(database, state.storage);
  const core = openCore({ database, timers, env });
  const blobs: Blobs = new Blobs(database, (gitId) => git.modules.git.objects.read(gitId).bytes);
  const store = { database, timers, env, blobs, ...core.modules };
  const subscriptions = openSubscriptions({ ...store, senders: { slack: sendToChannel } });
  const changes = openChanges(store);
  const parts = { ...store, ...changes.modules, emit: subscriptions.modules.outbox.emit };
  const files = openFiles(parts);
  const git = openGit({ ...parts, ...files.modules });
  const drafts = openDrafts({ ...parts, ...git.modules });
  const bytesBesideFiles = () => git.modules.git.byteLength() + drafts.modules.drafts.byteLength();
  const diagnostics = openDiagnostics(parts);
  const jobs = openJobs({ ...parts, ...diagnostics.modules, queue: organizationQueue(env) });
  const runtime = openRuntime({ ...parts, ...files.modules, bytesBesideFiles, sockets: state });
  const tests = openTests(parts);
  const reviews = openReviews(parts);
  const publications = openPublications({ ...parts, pauses: pausesOf(state, database) });
  // Drafts come before the files, so that a reset keeps no file for them.
  // Subscriptions come last, so that a restore also drops the events that the others have just emitted.
  const features: WorkspaceFeature[] = [
    core,
    changes,
    drafts,
    files,
    git,
    diagnostics,
    jobs,
    runtime,
    tests,
    reviews,
    publications,
    subscriptions,
  ];
  return {
    database,
    timers,
    features,
    bytesBesideFiles,
    ...core.modules,
    ...changes.modules,
    ...files.modules,
    ...git.modules,
    ...drafts.modules,
    ...diagnostics.modules,
    ...jobs.modules,
    ...runtime.modules,
    ...tests.modules,
    ...reviews.modules,
    ...publications.modules,
    ...subscriptions.modules,
    outlines: new Outlines(files.modules.files),
  };
}

export type WorkspaceModules = ReturnType<typeof openWorkspace>;

/** Empties a workspace and starts its next generation. NDA protection and required review stay as they were. */
export function* resetWorkspace({ database, features, guard, reviewLock }: WorkspaceModules): Work<void> {
  reviewLock.requireUnlocked();
  // One statement would free all of a table's content without a pause.
  for (const table of features.flatMap(({ contentTables = [] }) => contentTables)) {
    while (database.has(`SELECT 1 FROM ${table} LIMIT 1`)) {
      database.run(`DELETE FROM ${table} LIMIT 16`);
      yield;
    }
  }
  for (const feature of features) feature.reset();
  guard.nextGeneration();
}

export function protectWorkspace({ features, guard }: WorkspaceModules): void {
  guard.setProtected(true);
  for (const feature of features) feature.protect();
}
