import { openAccess } from "../../access/feature.ts";
import { openAi } from "../../ai/feature.ts";
import type { Catalog } from "../../call/catalog.ts";
import { type Env, workspaceOf } from "../../call/env.ts";
import { nothing, type OrganizationFeature, type Store } from "../../call/feature.ts";
import { ask } from "../../call/procedure.ts";
import { Receipts } from "../../call/receipts.ts";
import { openInboundHooks } from "../../hooks/inbound/feature.ts";
import { openQueue } from "../../jobs/queue/feature.ts";
import { openProviders } from "../../providers/feature.ts";
import { openRuntimeLeases } from "../../runtime/leases.ts";
import { openSlack } from "../../slack/feature.ts";
import { Database } from "../../storage/database.ts";
import { Dump } from "../../storage/dump.ts";
import { Timers } from "../../storage/timers.ts";
import { destroy } from "../workspace/procedures.ts";
import { saveLastGuard } from "./last-guards.ts";
import { ORGANIZATION_MIGRATIONS } from "./migrations.ts";

type CoreTask = "expireReceipts" | "expireDump";

/** The tables of the call path and of backups. */
function openCore({ database, timers }: Store<CoreTask>) {
  const receipts = new Receipts(database, timers);
  const dump = new Dump(database, timers, { inPlace: { audit: "true" } });
  return {
    modules: { receipts, dump },
    timers: { expireReceipts: () => receipts.expire(), expireDump: () => dump.expire() },
    restore: nothing,
    deleteProject: nothing,
  } satisfies OrganizationFeature<CoreTask>;
}

export function openOrganization(state: DurableObjectState, env: Env, catalog: Catalog) {
  const database = new Database(state.storage, ORGANIZATION_MIGRATIONS);
  const timers = Timers.open(database, state.storage);
  const core = openCore({ database, timers });
  const access = openAccess({ database, timers, env, catalog, eraseProject });
  const providers = openProviders(access.modules);
  const parts = { timers, ...access.modules, ...providers.modules };
  const queue = openQueue({ ...parts, sockets: state });
  const [runtimes, hooks, ai] = [openRuntimeLeases(parts), openInboundHooks(parts), openAi(parts)];
  const slack = openSlack({ ...parts, ...queue.modules });
  const features: OrganizationFeature[] = [core, access, providers, queue, runtimes, hooks, ai, slack];

  async function eraseProject(projectId: string): Promise<void> {
    const organizationId = access.modules.policy.record().id;
    await saveLastGuard(env, organizationId, projectId);
    await ask(workspaceOf(env, organizationId, projectId), destroy, undefined);
    // Backwards, so that the project's own row goes last.
    database.transaction(() => features.toReversed().forEach((feature) => feature.deleteProject(projectId)));
  }

  return {
    features,
    ...parts,
    ...core.modules,
    ...queue.modules,
    ...runtimes.modules,
    ...hooks.modules,
    ...ai.modules,
    ...slack.modules,
  };
}

export type OrganizationModules = ReturnType<typeof openOrganization>;
