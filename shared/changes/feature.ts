import { nothing, type Store, type WorkspaceFeature } from "../call/feature.ts";
import { ChangeLog } from "./log.ts";
import { ChangeRecorder } from "./recorder.ts";

export function openChanges({ database, timers }: Store<"expireChanges">) {
  const changes = new ChangeLog(database, timers);
  return {
    modules: { changes, recorder: new ChangeRecorder(database, changes) },
    timers: { expireChanges: () => changes.expire() },
    contentTables: ["change_files"],
    reset: () => void changes.clear(),
    protect: nothing,
    restore: nothing,
    delete: nothing,
  } satisfies WorkspaceFeature<"expireChanges">;
}
