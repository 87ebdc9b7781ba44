// Encrypts every stored secret anew under BONDPAD_SECRET, after which BONDPAD_PREVIOUS_SECRET can go.
import pMap from "p-map";
import { workspaceOf } from "../../call/env.ts";
import { ask } from "../../call/procedure.ts";
import { addCounts, reseal, type SealCount } from "../../storage/secrets.ts";
import { resealWorkspace } from "../workspace/procedures.ts";
import type { OrganizationModules } from "./modules.ts";
import { auditOperator, defineOperatorCommand } from "./operator.ts";

export async function resealOrganization(
  organization: OrganizationModules,
  requestId: string,
): Promise<SealCount> {
  const { env, policy, projects } = organization;
  const own = reseal(env, organization);
  const workspaces = await pMap(
    projects.active(),
    ({ projectId }) =>
      ask(workspaceOf(env, policy.record().id, projectId), resealWorkspace, undefined, requestId),
    { concurrency: 4 },
  );
  return addCounts([own, ...workspaces]);
}

export const resealSecrets = defineOperatorCommand({
  path: "secrets/reseal",
  input: {},
  run(_, { ifCreated, request }) {
    const organization = ifCreated();
    if (!organization) return addCounts([]);
    organization.restoration.requireNone();
    auditOperator(organization, "admin.secrets.rotate", request);
    return resealOrganization(organization, request.requestId);
  },
});
