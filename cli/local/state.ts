import { join } from "node:path";
import { CallError } from "../../shared/base/errors.ts";
import { nothing } from "../../shared/call/feature.ts";
import { Guard } from "../../shared/call/guard.ts";
import { Receipts } from "../../shared/call/receipts.ts";
import { ReviewLock } from "../../shared/call/review.ts";
import { openDiagnostics } from "../../shared/diagnostics/feature.ts";
import { Settings } from "../../shared/files/settings.ts";
import { openJobs } from "../../shared/jobs/feature.ts";
import type { JobQueue } from "../../shared/jobs/protocol/terms.ts";
import { WORKSPACE_MIGRATIONS } from "../../shared/objects/workspace/migrations.ts";
import { RuntimeRecord } from "../../shared/runtime/record.ts";
import { Blobs } from "../../shared/storage/blobs.ts";
import { Database } from "../../shared/storage/database.ts";
import { Timers } from "../../shared/storage/timers.ts";
import { openTests } from "../../shared/tests/feature.ts";
import { errorCode, errorMessage } from "../base/errors.ts";
import { makePrivateFolder, stateFolder } from "../base/storage.ts";
import { openSqlite } from "./sqlite.ts";

/** A Workspace's settings, receipts and jobs, kept outside the folder so that it stays as its user has it. */
export function openState(projectId: string, queue: JobQueue, setAlarm: (due: number) => void) {
  const database = openDatabase(projectId);
  const timers = new Timers(database, { setAlarm: async (due) => setAlarm(Number(due)) });
  const parts = { database, timers, emit: nothing };
  const receipts = new Receipts(database, timers);
  const diagnostics = openDiagnostics(parts);
  const jobs = openJobs({ ...parts, ...diagnostics.modules, blobs: new Blobs(database), queue });
  const tests = openTests(parts);
  return {
    database,
    receipts,
    ...jobs.modules,
    ...tests.modules,
    guard: new Guard(database),
    runtimeRecord: new RuntimeRecord(database),
    settings: new Settings(database, new ReviewLock(database)),
    runTimers: () =>
      timers.runDue([diagnostics, jobs, tests, { timers: { expireReceipts: () => receipts.expire() } }]),
  };
}

export type LocalState = ReturnType<typeof openState>;

function openDatabase(projectId: string): Database {
  const folder = join(stateFolder(), "local");
  const file = join(folder, `${projectId}.sqlite`);
  try {
    makePrivateFolder(folder);
    const storage = openSqlite(file);
    // Two processes that start together must not both migrate it.
    return storage.transactionSync(() => new Database(storage, WORKSPACE_MIGRATIONS));
  } catch (error) {
    if (!errorCode(error)) throw error;
    const advice = "Delete it if it is damaged, or set XDG_STATE_HOME to a folder that can be written.";
    throw new CallError("UNAVAILABLE", `${file} cannot be opened (${errorMessage(error)}). ${advice}`);
  }
}
