// GitLab, through an OAuth application. Its word for a repository is a project.
import { z } from "zod";
import {
  type Client,
  idText,
  PAGE_SIZE,
  type ProviderApi,
  providerPage,
  repositoryPath,
  shortText,
} from "./api.ts";
import { requestProvider } from "./http.ts";

const project = z
  .object({ id: idText, path_with_namespace: repositoryPath, default_branch: shortText.nullish() })
  .transform((found) => ({
    repositoryId: found.id,
    fullName: found.path_with_namespace,
    defaultBranch: found.default_branch ?? null,
  }));

const getProject = async (client: Client, idOrPath: string) =>
  (await client(`/projects/${encodeURIComponent(idOrPath)}`, project)).result;

export const gitlab: ProviderApi = {
  root: (host) => `${host.url}/api/v4`,
  headers: {},
  authorizePath: "/oauth/authorize",
  authorizeParameters: { response_type: "code", scope: "api" },
  tokenPath: "/oauth/token",
  gitUser: "oauth2",
  revoke: (host, token) =>
    requestProvider(host, `${host.url}/oauth/revoke`, {
      method: "POST",
      body: new URLSearchParams({ client_id: host.clientId, client_secret: host.clientSecret, token }),
    }),
  accountName: async (client) => (await client("/user", z.object({ username: shortText }))).result.username,
  repositoryWithId: getProject,
  repositoryAt: getProject,
};

/** Oldest first, so that a new project does not shift the pages. */
export async function listGitlabProjects(client: Client, page: number) {
  const { result, headers } = await client(
    `/projects?membership=true&simple=true&order_by=id&sort=asc&per_page=${PAGE_SIZE}&page=${page}`,
    z.array(project).max(PAGE_SIZE),
  );
  return providerPage(result, page, headers);
}
