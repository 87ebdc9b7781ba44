import type { Emit } from "../call/events.ts";
import { nothing, type Store, type WorkspaceFeature } from "../call/feature.ts";
import { Diagnostics } from "./diagnostics.ts";

export function openDiagnostics({ database, timers, emit }: Store<"expireDiagnostics"> & { emit: Emit }) {
  const diagnostics = new Diagnostics(database, timers, emit);
  return {
    modules: { diagnostics },
    timers: { expireDiagnostics: () => diagnostics.expire() },
    reset: () => diagnostics.clear(),
    protect: nothing,
    restore: nothing,
    delete: nothing,
  } satisfies WorkspaceFeature<"expireDiagnostics">;
}
