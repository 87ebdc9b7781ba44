import type { Variables } from "../base/variables.ts";
import type { DirectoryApi, OrganizationApi, WorkspaceApi } from "./messages.ts";

/** The Worker's bindings and variables. */
export interface Env extends Variables {
  DIRECTORY: { getByName(name: string): DirectoryApi };
  ORGANIZATION: { getByName(name: string): OrganizationApi };
  WORKSPACE: { getByName(name: string): WorkspaceApi };
}

export const directoryOf = (env: Env) => env.DIRECTORY.getByName("directory");

export const organizationOf = (env: Env, organizationId: string) =>
  env.ORGANIZATION.getByName(organizationId);

/** The name holds the organization, so that no project ID can reach into another one. */
export const workspaceOf = (env: Env, organizationId: string, projectId: string) =>
  env.WORKSPACE.getByName(`${organizationId}/${projectId}`);
