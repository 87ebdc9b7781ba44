// What an action gets in each home.
import type { InOrganization } from "../../access/feature.ts";
import type { Project } from "../../access/projects.ts";
import type { InWorkspace } from "../../call/action.ts";
import type { Env } from "../../call/env.ts";
import type { OrganizationModules } from "../../objects/organization/modules.ts";
import type { WorkspaceModules } from "../../objects/workspace/modules.ts";

export type OrganizationContext = InOrganization<OrganizationModules>;
export type ProjectContext = OrganizationContext & { project: Project };
export type WorkspaceContext = InWorkspace<WorkspaceModules> & { env: Env };

export interface Contexts {
  organization: OrganizationContext;
  project: ProjectContext;
  workspace: WorkspaceContext;
}
