import type { Variables } from "../base/variables.ts";
import type { DirectoryApi, OrganizationApi, WorkspaceApi } from "./messages.ts";
import { type Namespace, placed } from "./placement.ts";

/** The Worker's bindings and variables. */
export interface Env extends Variables {
  DIRECTORY: { getByName(name: string): DirectoryApi };
  ORGANIZATION: Namespace<OrganizationApi>;
  WORKSPACE: Namespace<WorkspaceApi>;
  /** Inside an Organization: the object itself, if the ID is its own. */
  ownOrganization?(organizationId: string): OrganizationApi | undefined;
}

export const directoryOf = (env: Env) => env.DIRECTORY.getByName("directory");

export const organizationOf = (env: Env, organizationId: string) =>
  env.ownOrganization?.(organizationId) ?? placed(env.ORGANIZATION, organizationId, organizationId);

/** The name holds the organization, so that no project ID can reach into another one. */
export const workspaceOf = (env: Env, organizationId: string, projectId: string) =>
  placed(env.WORKSPACE, organizationId, `${organizationId}/${projectId}`);
