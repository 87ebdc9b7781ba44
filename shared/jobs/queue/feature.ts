import { type OrganizationFeature, type Store } from "../../call/feature.ts";
import type { ProviderModules } from "../../providers/feature.ts";
import { Ledger } from "./ledger.ts";
import { JobPolicies } from "./policy.ts";
import { Runners, type RunnerSockets } from "./runners.ts";

export function openQueue(parts: ProviderModules & Store<"dispatchJobs"> & { sockets: RunnerSockets }) {
  const ledger = new Ledger(parts.database);
  const runners = new Runners({ ...parts, ledger });
  return {
    modules: { ledger, runners, jobPolicy: new JobPolicies(parts.database) },
    timers: { dispatchJobs: () => runners.dispatch() },
    restore: () => runners.wipeBuilds(),
    deleteProject(projectId) {
      ledger.settleAll(projectId);
      runners.wipeBuilds(projectId);
    },
  } satisfies OrganizationFeature<"dispatchJobs">;
}

export type QueueModules = ProviderModules & ReturnType<typeof openQueue>["modules"];
