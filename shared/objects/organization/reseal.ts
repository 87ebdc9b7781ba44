// Encrypts every stored secret anew under BONDPAD_SECRET, after which BONDPAD_PREVIOUS_SECRET can go.
import pMap from "p-map";
import { unwrap } from "../../base/errors.ts";
import { type Env, workspaceOf } from "../../call/env.ts";
import { addCounts, reseal, type SealCount, SEALED } from "../../storage/secrets.ts";
import type { OrganizationModules } from "./modules.ts";
import { auditOperator, defineOperatorStep } from "./operator.ts";

const { subscription: _inWorkspaces, ...IN_ORGANIZATION } = SEALED;

export async function resealOrganization(
  { database, policy, projects }: OrganizationModules,
  env: Env,
  requestId: string,
): Promise<SealCount> {
  const own = Object.values(IN_ORGANIZATION).map((column) => reseal(env, database, column));
  const workspaces = await pMap(
    projects.active(),
    async ({ projectId }) => unwrap(await workspaceOf(env, policy.record().id, projectId).reseal(requestId)),
    { concurrency: 4 },
  );
  return addCounts([...own, ...workspaces]);
}

export const resealStep = defineOperatorStep({
  path: "secrets/reseal",
  input: {},
  run(_, { ifFounded, env, request }) {
    const organization = ifFounded();
    if (!organization) return addCounts([]);
    organization.restoration.requireNone();
    auditOperator(organization, "admin.secrets.rotate", request);
    return resealOrganization(organization, env, request.requestId);
  },
});
