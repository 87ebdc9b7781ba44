import { CallError } from "../../base/errors.ts";
import { uuid } from "../../base/fields.ts";
import { workspaceOf } from "../../call/env.ts";
import { ask } from "../../call/procedure.ts";
import { dumpPosition } from "../../storage/dump.ts";
import { dumpWorkspace } from "../workspace/procedures.ts";
import { auditOperator, defineOperatorCommand } from "./operator.ts";

export const readBackupPage = defineOperatorCommand({
  path: "backup/read",
  input: { projectId: uuid.optional(), after: dumpPosition.optional() },
  async run({ organizationId, projectId, after }, { open, env, request }) {
    const organization = open();
    const { dump, policy, projects, restoration } = organization;
    restoration.requireNone();
    if (projectId) {
      if (!projects.active().some((project) => project.projectId === projectId))
        throw new CallError("PROJECT_NOT_FOUND", "A project was deleted during the backup. Start it again.");
      return ask(workspaceOf(env, organizationId, projectId), dumpWorkspace, after, request.requestId);
    }
    if (after) return dump.page(after);
    auditOperator(organization, "admin.backup", request);
    return { name: policy.record().name, projects: projects.active(), ...dump.page(dump.begin()) };
  },
});
