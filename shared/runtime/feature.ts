import { complete, workOf } from "../base/pacer.ts";
import type { AuditOutbox } from "../call/audit-outbox.ts";
import type { Store, WorkspaceFeature } from "../call/feature.ts";
import { auditRecord } from "../call/perform.ts";
import { unnamedAuthor } from "../changes/author.ts";
import type { ChangeRecorder } from "../changes/recorder.ts";
import type { SavedFiles } from "../files/saved-files.ts";
import type { Blobs } from "../storage/blobs.ts";
import { workspaceQuota } from "../storage/quota.ts";
import { Journal } from "./journal.ts";
import { RuntimeRecord } from "./record.ts";
import { Runtime, type RuntimeParts } from "./runtime.ts";
import { Terminals } from "./terminals.ts";
import { Unsaved } from "./unsaved.ts";

interface Parts
  extends Store<"checkRuntime">, Pick<RuntimeParts, "env" | "sockets" | "guard" | "reviewLock"> {
  audit: AuditOutbox;
  blobs: Blobs;
  files: SavedFiles;
  recorder: ChangeRecorder;
  bytesBesideFiles: () => number;
}

export function openRuntime(parts: Parts) {
  const { database, env, audit, blobs, files, recorder, bytesBesideFiles } = parts;
  const record = new RuntimeRecord(database);
  const modules = {
    journal: new Journal(database, files, blobs),
    terminals: new Terminals(database),
    unsaved: new Unsaved(database, files),
  };
  const asShell: RuntimeParts["asShell"] = ({ lease, workspaceBytes, by, unit }, change) =>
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
      const quota = workspaceQuota(env, origin, workspaceBytes, bytesBesideFiles);
      const save = workOf(() => change(quota));
      return complete(recorder.record(author, files.announcing(by?.author.user.id ?? null, save), unit));
    });
  const runtime = new Runtime({ ...parts, ...modules, record, asShell });
  const clear = () => runtime.clear();
  return {
    modules: { ...modules, runtime, runtimeRecord: record },
    timers: { checkRuntime: () => runtime.check() },
    reset: clear,
    protect: () => runtime.end("The project was put under NDA protection.", "stopped"),
    restore: clear,
    delete: clear,
    close: clear,
  } satisfies WorkspaceFeature<"checkRuntime">;
}

export type RuntimeModules = ReturnType<typeof openRuntime>["modules"];
