import type { AccessModules } from "../../access/feature.ts";
import { nothing, type OrganizationFeature, type Store } from "../../call/feature.ts";
import { HookDriver } from "./driver.ts";
import { InboundHooks } from "./hooks.ts";
import { HookRuns } from "./runs.ts";
import { SEALED_HOOK_SECRET } from "./tables.ts";

export function openInboundHooks(parts: AccessModules & Store<"advanceHookRun">) {
  const { database, connections, env } = parts;
  const [hooks, hookRuns] = [new InboundHooks(database, connections, env), new HookRuns(database)];
  const hookDriver = new HookDriver({ ...parts, hooks, runs: hookRuns });
  return {
    modules: { hooks, hookRuns },
    timers: { advanceHookRun: (runId) => hookDriver.wake(runId) },
    sealed: [SEALED_HOOK_SECRET],
    restore: nothing,
    deleteProject: nothing,
  } satisfies OrganizationFeature<"advanceHookRun">;
}

export type HookModules = AccessModules &
  Store<"advanceHookRun"> &
  ReturnType<typeof openInboundHooks>["modules"];
