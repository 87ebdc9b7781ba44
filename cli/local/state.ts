import { join } from "node:path";
import { CallError } from "../../shared/base/errors.ts";
import { Guard } from "../../shared/call/guard.ts";
import { Receipts } from "../../shared/call/receipts.ts";
import { Diagnostics } from "../../shared/diagnostics/diagnostics.ts";
import { Settings } from "../../shared/files/settings.ts";
import { Artifacts } from "../../shared/jobs/artifacts.ts";
import { Estimates } from "../../shared/jobs/estimates.ts";
import { Jobs, type JobTask } from "../../shared/jobs/jobs.ts";
import { Leases } from "../../shared/jobs/leases.ts";
import { Results } from "../../shared/jobs/results.ts";
import { MIGRATIONS } from "../../shared/objects/workspace/migrations.ts";
import { RuntimeRecord } from "../../shared/runtime/record.ts";
import { Blobs } from "../../shared/storage/blobs.ts";
import { Database } from "../../shared/storage/database.ts";
import { Timers } from "../../shared/storage/timers.ts";
import { errorCode, errorMessage } from "../base/errors.ts";
import { makePrivateFolder, stateFolder } from "../base/storage.ts";
import { openSqlite } from "./sqlite.ts";

/** A Workspace's settings, receipts and jobs, kept outside the folder so that it stays as its user has it. */
export function openState(projectId: string, setAlarm: (due: number) => void) {
  const database = openDatabase(projectId);
  const timers = new Timers<"expireDiagnostics" | "expireReceipts" | JobTask>(database, {
    setAlarm: async (due) => setAlarm(Number(due)),
  });
  const noEvents = () => undefined;
  const blobs = new Blobs(database);
  const diagnostics = new Diagnostics(database, timers, noEvents);
  const jobs = new Jobs(database, timers, blobs, noEvents);
  return {
    database,
    timers,
    diagnostics,
    jobs,
    receipts: new Receipts(database, timers),
    guard: new Guard(database),
    runtimeRecord: new RuntimeRecord(database),
    settings: new Settings(database),
    estimates: new Estimates(database),
    leases: new Leases(database, timers, jobs, blobs),
    results: new Results(database, diagnostics),
    artifacts: new Artifacts(database, blobs),
  };
}

export type State = ReturnType<typeof openState>;

function openDatabase(projectId: string): Database {
  const folder = join(stateFolder(), "local");
  const file = join(folder, `${projectId}.sqlite`);
  try {
    makePrivateFolder(folder);
    const storage = openSqlite(file);
    // Two processes that start together must not both migrate it.
    return storage.transactionSync(() => new Database(storage, MIGRATIONS));
  } catch (error) {
    if (!errorCode(error)) throw error;
    const advice = "Delete it if it is damaged, or set XDG_STATE_HOME to a folder that can be written.";
    throw new CallError("UNAVAILABLE", `${file} cannot be opened (${errorMessage(error)}). ${advice}`);
  }
}
