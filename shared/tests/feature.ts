import { nothing, type Store, type WorkspaceFeature } from "../call/feature.ts";
import { DraftChecks } from "./draft-checks.ts";
import { TestRuns } from "./runs.ts";

/** Where a run's jobs are ended, its results follow them. */
export function openTests({ database, timers }: Store<"expireTestRuns">) {
  const testRuns = new TestRuns(database, timers);
  return {
    modules: { testRuns, draftChecks: new DraftChecks(database) },
    timers: { expireTestRuns: () => testRuns.expire() },
    reset: () => testRuns.clear(),
    protect: nothing,
    restore: nothing,
    delete: nothing,
  } satisfies WorkspaceFeature<"expireTestRuns">;
}
