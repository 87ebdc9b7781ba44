// The commands of a restore, in order: check; begin, write and finish for the Organization, then for each
// project; open. From `begin` to `open` nobody gets in, and a restore that is cut short can be started again.
import { z } from "zod";
import { CallError, settle } from "../../base/errors.ts";
import { uuid } from "../../base/fields.ts";
import { workspaceOf } from "../../call/env.ts";
import { registerOrganization } from "../../call/organizations.ts";
import { ask } from "../../call/procedure.ts";
import { newerData } from "../../storage/database.ts";
import { Load, restoreReplaced } from "../../storage/load.ts";
import { tableRows } from "../../storage/rows.ts";
import { WORKSPACE_MIGRATIONS } from "../workspace/migrations.ts";
import { beginLoad, finishLoad, loadRows } from "../workspace/procedures.ts";
import { guardOf, lastGuard, saveLastGuard } from "./last-guards.ts";
import { ORGANIZATION_MIGRATIONS } from "./migrations.ts";
import type { OrganizationModules } from "./modules.ts";
import { defineOperatorCommand, grantOwnerAccess, type OperatorContext } from "./operator.ts";
import { resealOrganization } from "./reseal.ts";

const part = { restoreId: uuid, projectId: uuid.optional() };
const version = z.int().min(1);

const loadOf = ({ storage }: OperatorContext) => new Load(storage, ORGANIZATION_MIGRATIONS);

/** Only a project that this restore awaits can be overwritten. */
function awaitedWorkspace(
  ids: { organizationId: string; restoreId: string },
  projectId: string,
  context: OperatorContext,
) {
  if (!context.open().restoration.awaited(ids.restoreId).includes(projectId)) throw restoreReplaced();
  return workspaceOf(context.env, ids.organizationId, projectId);
}

const check = defineOperatorCommand({
  path: "restore/check",
  input: { organizationVersion: version, workspaceVersion: version },
  async run({ organizationId, organizationVersion, workspaceVersion }, context) {
    if (
      organizationVersion > ORGANIZATION_MIGRATIONS.length ||
      workspaceVersion > WORKSPACE_MIGRATIONS.length
    )
      throw newerData();
    if (loadOf(context).isUnderWay()) return { exists: true, projects: [] };
    const organization = context.ifCreated();
    const projects = organization?.projects.active() ?? [];
    // This fails on a workspace of a newer release, while nothing has been changed yet.
    for (const { projectId } of projects) await guardOf(context.env, organizationId, projectId);
    return { exists: organization !== undefined, projects };
  },
});

const begin = defineOperatorCommand({
  path: "restore/begin",
  input: { ...part, schemaVersion: version },
  async run({ projectId, schemaVersion, ...ids }, context) {
    const start = { restoreId: ids.restoreId, schemaVersion };
    if (projectId) {
      const workspace = awaitedWorkspace(ids, projectId, context);
      await saveLastGuard(context.env, ids.organizationId, projectId);
      await ask(workspace, beginLoad, start, context.request.requestId);
      return {};
    }
    await registerOrganization(context.env, ids.organizationId);
    const load = loadOf(context);
    const features = load.isUnderWay() ? [] : (context.ifCreated()?.features ?? []);
    load.begin(start, features.flatMap(({ beforeRestore }) => beforeRestore ?? []).join(";"));
    await context.close();
    return {};
  },
});

const write = defineOperatorCommand({
  path: "restore/write",
  input: { ...part, tables: z.array(tableRows) },
  async run({ projectId, tables, ...ids }, context) {
    const workspace = projectId && awaitedWorkspace(ids, projectId, context);
    if (workspace) await ask(workspace, loadRows, { ...ids, tables }, context.request.requestId);
    else loadOf(context).write(ids.restoreId, tables);
    return {};
  },
});

const finish = defineOperatorCommand({
  path: "restore/finish",
  input: { ...part, rowCount: z.int() },
  async run({ projectId, rowCount, ...ids }, context) {
    const { restoreId, organizationId } = ids;
    if (!projectId) {
      loadOf(context).finish(restoreId, rowCount, () => adjustOrganization(context.openAfresh(), restoreId));
      return {};
    }
    const before = await lastGuard(context.env, organizationId, projectId);
    const workspace = awaitedWorkspace(ids, projectId, context);
    const end = { restoreId, rowCount, before };
    const { reports, lock, ...restored } = await ask(workspace, finishLoad, end, context.request.requestId);
    const { database, ledger, projects, restoration } = context.open();
    database.transaction(() => {
      for (const report of reports) ledger.record(report);
      ledger.settleAll(projectId);
      if (restored.reviewRequired) projects.requireReview(projectId, true);
      projects.copyLock(projectId, lock);
      restoration.markRestored(restoreId, projectId);
    });
    return restored;
  },
});

function adjustOrganization(
  { features, restoration, projects, timers }: OrganizationModules,
  restoreId: string,
) {
  for (const feature of features) feature.restore();
  const projectIds = projects.active().map(({ projectId }) => projectId);
  restoration.setAwaited(restoreId, projectIds);
  timers.setAlarm();
}

const open = defineOperatorCommand({
  path: "restore/open",
  input: { restoreId: uuid },
  async run({ organizationId, restoreId }, { open: opened, request }) {
    const organization = opened();
    const { database, restoration, features } = organization;
    if (restoration.awaited(restoreId).length > 0)
      throw new CallError("OPERATION_CONFLICT", "The restore lacks some projects. Start it again.");

    // Another organization of this deployment may have taken a name or a Slack workspace. The rest still works.
    const wanted = features.flatMap((feature) => feature.reclaim?.(organizationId) ?? []);
    const claims = await Promise.all(wanted.map((claim) => settle(request.requestId, claim)));
    const { unreadable } = await resealOrganization(organization, request.requestId);
    return database.transaction(() => {
      restoration.end();
      return {
        ...grantOwnerAccess(organization, undefined, "admin.restore", request),
        unreadableSecrets: unreadable,
        conflicts: claims.flatMap(({ error }) => error?.message ?? []),
      };
    });
  },
});

export const restoreCommands = [check, begin, write, finish, open];
